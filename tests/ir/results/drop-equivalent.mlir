// RUN: bufd-opt %s --drop-equivalent-buffer-results | FileCheck %s
!m = memref<4xi32>

// CHECK-LABEL: func private @outer(%arg0: memref<4xi32>, %arg1: index) {
// CHECK-NEXT: call @inner(%arg0, %arg1) : (memref<4xi32>, index) -> index
// CHECK-NEXT: return
func.func private @outer(%m: !m, %n: index) -> memref<?xi32> {
  %r, %k = call @inner(%m, %n) : (!m, index) -> (memref<?xi32>, index)
  return %r : memref<?xi32>
}
// CHECK-LABEL: func private @inner(%arg0: memref<4xi32>, %arg1: index) -> (index {a.kept})
func.func private @inner(%m: !m, %n: index) -> (memref<?xi32> {a.gone}, index {a.kept}) {
  %r = scf.for %i = %n to %n step %n iter_args(%it = %m) -> !m {
    scf.yield %it : !m
  }
  %cast = memref.cast %r : !m to memref<?xi32>
  return %cast, %n : memref<?xi32>, index
}
// CHECK-LABEL: func private @swaps({{.*}}) -> memref<4xi32>
func.func private @swaps(%a: !m, %b: !m, %n: index) -> !m {
  %r:2 = scf.for %i = %n to %n step %n iter_args(%x = %a, %y = %b) -> (!m, !m) {
    scf.yield %y, %x : !m, !m
  }
  return %r#0 : !m
}
// CHECK-LABEL: func private @either({{.*}}) -> memref<4xi32>
func.func private @either(%a: !m, %b: !m, %c: i1) -> !m {
  cf.cond_br %c, ^first, ^second
^first:
  return %a : !m
^second:
  return %b : !m
}
// CHECK-LABEL: func private @pointed_at({{.*}}) -> memref<4xi32>
func.func private @pointed_at(%m: !m) -> !m {
  return %m : !m
}
// CHECK-LABEL: func @public({{.*}}) -> memref<4xi32>
func.func @public(%m: !m) -> !m {
  %f = func.constant @pointed_at : (!m) -> !m
  return %m : !m
}
