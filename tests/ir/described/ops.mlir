// RUN: /usr/bin/jsonschema -i tests/ir/described/toy.json protocol/schemas/dialect.schema.json
// RUN: /usr/bin/jsonschema -i docs/examples/test-dialect.json protocol/schemas/dialect.schema.json
// RUN: bufd-opt --dialect-file=tests/ir/described/toy.json %s --one-shot-bufferize='bufferize-function-boundaries function-boundary-type-conversion=identity-layout-map' -o %t
// RUN: FileCheck %s --implicit-check-not=memref.copy <%t
// RUN: bufd-opt --dialect-file=tests/ir/described/toy.json %t | cmp - %t
// RUN: bufd-opt --dialect-file=tests/ir/described/toy.json %t --cse --canonicalize --buffer-deallocation-pipeline | FileCheck %s --check-prefix=FREED

// A file as an editor on Windows saves it.
// RUN: (printf '\xEF\xBB\xBF'; sed 's/$/\r/' tests/ir/described/toy.json) >%t.json
// RUN: bufd-opt --dialect-file=%t.json %t | cmp - %t

!t = tensor<4xf32>

// CHECK-LABEL: func @elementwise_in_place
// CHECK-NEXT: toy.add_into %arg0 into %arg0 by 2
// CHECK-NEXT: return %arg0
// FREED-LABEL: func @elementwise_in_place
// FREED-NEXT: toy.add_into
func.func @elementwise_in_place(%a: !t) -> !t {
  %r = toy.add %a into %a by 2 : !t
  return %r : !t
}

// CHECK-LABEL: func @overwritten_needs_no_copy
// CHECK-NEXT: %[[NEW:.*]] = memref.alloc
// CHECK-NEXT: toy.add_into %arg0 into %[[NEW]]
// FREED-LABEL: func @overwritten_needs_no_copy
// FREED: toy.show %alloc
// FREED: memref.dealloc %alloc
func.func @overwritten_needs_no_copy(%a: !t) {
  %r = toy.add %a into %a : !t
  toy.show %a : !t
  toy.show %r : !t
  return
}

// CHECK-LABEL: func @write_through_alias
// CHECK: memref.copy
// CHECK-NEXT: "toy.part"(%alloc)
// CHECK: toy.show %arg0
func.func @write_through_alias(%a: !t) {
  %p = "toy.part"(%a) : (!t) -> tensor<2xf32>
  %r = toy.bump %p : tensor<2xf32>
  toy.show %a : !t
  toy.show %r : tensor<2xf32>
  return
}

// CHECK-LABEL: func @either_operand
// CHECK: memref.copy
// CHECK: toy.show %arg1
func.func @either_operand(%a: !t, %b: !t) {
  %p = "toy.pick"(%a, %b) : (!t, !t) -> !t
  %r = toy.bump %p : !t
  toy.show %b : !t
  toy.show %r : !t
  return
}

// Only a result that is said to be new is written and freed.
// CHECK-LABEL: func @origins
// CHECK: %[[NEW:.*]] = "toy.new"() : () -> memref<4xf32>
// CHECK: toy.bump %[[NEW]]
// CHECK: %[[TABLE:.*]] = "toy.table"
// CHECK: memref.copy %[[TABLE]]
// FREED-LABEL: func @origins
// FREED: %[[NEW:.*]] = "toy.new"
// FREED: %[[TABLE:.*]] = "toy.table"
// FREED-NOT: memref.dealloc %[[TABLE]]
// FREED: memref.dealloc %[[NEW]]
// FREED-NOT: memref.dealloc %[[TABLE]]
// FREED: return
func.func @origins() {
  %n = "toy.new"() : () -> !t
  %a = toy.bump %n : !t
  %c = "toy.table"() : () -> !t
  %b = toy.bump %c : !t
  toy.show %a : !t
  toy.show %b : !t
  return
}

// CHECK-LABEL: func @payload
// CHECK-NEXT: "toy.map"(%arg0)
// CHECK: (memref<4xf32>) -> ()
func.func @payload(%a: !t) -> !t {
  %r = "toy.map"(%a) ({
  ^bb0(%x: f32):
    toy.yield %x : f32
  }) : (!t) -> !t
  return %r : !t
}

// Each iteration needs the first contents of %b.
// CHECK-LABEL: func @loop
// CHECK: toy.repeat %arg0 with(%arg1 : memref<4xf32>) -> memref<4xf32>
// CHECK: memref.copy %arg2
func.func @loop(%n: index, %a: !t, %b: !t) -> !t {
  %r = toy.repeat %n with(%a : !t) -> !t {
  ^bb0(%i: index, %x: !t):
    %c = toy.bump %b : !t
    %y = toy.add %c into %x : !t
    toy.yield %y : !t
  }
  toy.repeat %n {
    toy.show %r : !t
  }
  return %r : !t
}

// CHECK-LABEL: func @branches
// CHECK: "toy.scope"
// CHECK: "toy.either"
// CHECK: toy.bump %arg1
// CHECK: toy.bump %arg1
// CHECK: "toy.while"
// CHECK: "toy.test"(%arg0, %{{.*}}) : (i1, memref<4xf32>)
func.func @branches(%c: i1, %a: !t) -> !t {
  %s = "toy.scope"() ({
    %e = "toy.either"(%c) ({
      %x = toy.bump %a : !t
      toy.yield %x : !t
    }, {
      %x = toy.bump %a : !t
      toy.yield %x : !t
    }) : (i1) -> !t
    toy.yield %e : !t
  }) : () -> !t
  %w = "toy.while"(%s) ({
  ^bb0(%x: !t):
    "toy.test"(%c, %x) : (i1, !t) -> ()
  }, {
  ^bb0(%x: !t):
    %y = toy.add %x into %x : !t
    toy.yield %y : !t
  }) : (!t) -> !t
  return %w : !t
}

// CHECK-LABEL: toy.library @kernels
// CHECK-NEXT: toy.kernel @twice(%arg0: memref<4xf32>) -> memref<4xf32>
toy.library @kernels {
  toy.kernel @twice(%a: !t) -> !t {
    %r = toy.add %a into %a : !t
    toy.yield %r : !t
  }
}

// CHECK-LABEL: func @call
// CHECK: memref.copy %arg0
// CHECK-NEXT: toy.launch @kernels::@twice(%alloc)
func.func @call(%a: !t) {
  %r = toy.launch @kernels::@twice(%a) : (!t) -> !t
  toy.show %a : !t
  toy.show %r : !t
  return
}
