// Buffers of a dialect's own type keep their copies, are reused and stay out of arenas.
// RUN: bufd-opt %s --dialect-file=tests/ir/policies/tiles.json --one-shot-bufferize=bufferize-function-boundaries --buffer-deallocation-pipeline --plan-buffers | FileCheck %s --check-prefixes=CHECK,REUSED
// RUN: bufd-opt %s --dialect-file=tests/ir/policies/tiles.json --one-shot-bufferize=bufferize-function-boundaries --buffer-deallocation-pipeline --plan-buffers=arena | FileCheck %s --implicit-check-not=memref.view

!t = !tile.value<4>

// CHECK-LABEL: @two_copies
// CHECK: %[[ZERO:.*]] = "tile.zero"
// CHECK-NEXT: %[[COPY:.*]] = "tile.new"
// CHECK-NEXT: "tile.copy"(%[[ZERO]], %[[COPY]])
// CHECK-NEXT: "tile.step"(%[[COPY]])
// CHECK-NEXT: "tile.show"(%[[COPY]])
// REUSED-NEXT: "tile.copy"(%[[ZERO]], %[[COPY]])
// CHECK: "tile.delete"(%[[COPY]])

// CHECK: "tile.delete"(%[[ZERO]])
func.func @two_copies() {
  %zero = "tile.zero"() : () -> !t
  %0 = "tile.step"(%zero) : (!t) -> !t
  "tile.show"(%0) : (!t) -> ()
  %1 = "tile.step"(%zero) : (!t) -> !t
  "tile.show"(%1) : (!t) -> ()
  "tile.show"(%zero) : (!t) -> ()
  return
}

// Each gives contents, so the second cannot take over the first.
// CHECK-LABEL: @two_zeros
// CHECK-COUNT-2: "tile.zero"
func.func @two_zeros() {
  %0 = "tile.zero"() : () -> !t
  %1 = "tile.step"(%0) : (!t) -> !t
  "tile.show"(%1) : (!t) -> ()
  %2 = "tile.zero"() : () -> !t
  "tile.show"(%2) : (!t) -> ()
  return
}
