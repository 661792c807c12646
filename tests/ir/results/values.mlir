// Every result here is converted, and the program prints what it did before.
// RUN: bufd-opt %s | tests/execute | FileCheck %s --match-full-lines
// RUN: bufd-opt %s --verify-diagnostics --buffer-results-to-out-params | tests/execute | FileCheck %s --match-full-lines
// RUN: bufd-opt %s --verify-diagnostics --buffer-results-to-out-params="hoist-static-allocs hoist-dynamic-allocs" | tests/execute | FileCheck %s --match-full-lines
// RUN: bufd-opt %s --drop-equivalent-buffer-results | tests/execute | FileCheck %s --match-full-lines
!m = memref<4xi32>
!any = memref<?xi32, strided<[?], offset: ?>>
!odd = memref<2xi32, strided<[2], offset: 1>>

func.func private @show(%m: !any) {
  %c0 = arith.constant 0 : index
  %pad = arith.constant -1 : i32
  %copy = memref.alloca() : memref<8xi32>
  linalg.fill ins(%pad : i32) outs(%copy : memref<8xi32>)
  %n = memref.dim %m, %c0 : !any
  %start = memref.subview %copy[0] [%n] [1] : memref<8xi32> to memref<?xi32, strided<[1]>>
  linalg.copy ins(%m : !any) outs(%start : memref<?xi32, strided<[1]>>)
  %v = vector.load %copy[%c0] : memref<8xi32>, vector<8xi32>
  vector.print %v : vector<8xi32>
  return
}
func.func private @show4(%m: !m) {
  %any = memref.cast %m : !m to !any
  call @show(%any) : (!any) -> ()
  return
}
func.func private @count(%n: index) -> !any {
  %m = memref.alloc(%n) : memref<?xi32>
  affine.for %i = 0 to %n {
    %v = arith.index_cast %i : index to i32
    memref.store %v, %m[%i] : memref<?xi32>
  }
  %any = memref.cast %m : memref<?xi32> to !any
  return %any : !any
}
func.func private @longer(%m: !any) -> !any {
  %c0 = arith.constant 0 : index
  %n = memref.dim %m, %c0 : !any
  %more = affine.apply affine_map<()[n] -> (n mod 3 + n ceildiv 2 + 2)>()[%n]
  %r = call @count(%more) : (index) -> !any
  return %r : !any
}
func.func private @flat(%rows: index) -> memref<?xi32> {
  %m = memref.alloc(%rows) : memref<?x3xi32>
  linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]} outs(%m : memref<?x3xi32>) {
  ^bb0(%old: i32):
    %i = linalg.index 0 : index
    %v = arith.index_cast %i : index to i32
    linalg.yield %v : i32
  }
  %flat = memref.collapse_shape %m [[0, 1]] : memref<?x3xi32> into memref<?xi32>
  return %flat : memref<?xi32>
}
func.func private @twice(%x: i32) -> (!m, !m) {
  %m = memref.alloc() : !m
  linalg.fill ins(%x : i32) outs(%m : !m)
  return %m, %m : !m, !m
}
func.func private @same(%m: !m) -> !m {
  return %m : !m
}
func.func private @odd(%m: !m) -> !odd {
  %v = memref.subview %m[1] [2] [2] : !m to !odd
  return %v : !odd
}
func.func private @swapped(%c: i1, %x: i32, %y: i32) -> (!m, !m) {
  %a = memref.alloc() : !m
  %b = memref.alloc() : !m
  linalg.fill ins(%x : i32) outs(%a : !m)
  linalg.fill ins(%y : i32) outs(%b : !m)
  cf.cond_br %c, ^swap, ^keep
^swap:
  return %b, %a : !m, !m
^keep:
  return %a, %b : !m, !m
}
func.func private @doubled(%m: !m, %times: i32) -> !m {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %new = memref.alloc() : !m
  linalg.add ins(%m, %m : !m, !m) outs(%new : !m)
  %left = arith.subi %times, %one : i32
  %stop = arith.cmpi eq, %left, %zero : i32
  cf.cond_br %stop, ^done, ^again
^done:
  return %new : !m
^again:
  %r = call @doubled(%new, %left) : (!m, i32) -> !m
  return %r : !m
}

func.func @main() {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %three = arith.constant 3 : i32
  %seven = arith.constant 7 : i32
  %true = arith.constant true

  // CHECK: ( 0, 1, 2, 3, 4, -1, -1, -1 )
  %short = call @count(%c2) : (index) -> !any
  %long = call @longer(%short) : (!any) -> !any
  call @show(%long) : (!any) -> ()

  // CHECK-NEXT: ( 0, 0, 0, 1, 1, 1, -1, -1 )
  %flat = call @flat(%c2) : (index) -> memref<?xi32>
  %flat_any = memref.cast %flat : memref<?xi32> to !any
  call @show(%flat_any) : (!any) -> ()

  // A write through an alias of an alias shows in the original.
  // CHECK-NEXT: ( 3, 3, 3, 7, -1, -1, -1, -1 )
  %a, %b = call @twice(%three) : (i32) -> (!m, !m)
  %c = call @same(%b) : (!m) -> !m
  memref.store %seven, %c[%c3] : !m
  call @show4(%a) : (!m) -> ()

  // CHECK-NEXT: ( 3, 7, -1, -1, -1, -1, -1, -1 )
  %odd = call @odd(%a) : (!m) -> !odd
  %odd_any = memref.cast %odd : !odd to !any
  call @show(%odd_any) : (!any) -> ()

  // CHECK-NEXT: ( 7, 7, 7, 7, -1, -1, -1, -1 )
  // CHECK-NEXT: ( 3, 3, 3, 3, -1, -1, -1, -1 )
  %d, %e = call @swapped(%true, %three, %seven) : (i1, i32, i32) -> (!m, !m)
  call @show4(%d) : (!m) -> ()
  call @show4(%e) : (!m) -> ()

  // CHECK-NEXT: ( 24, 3, 24, 56, -1, -1, -1, -1 )
  %f = call @doubled(%a, %three) : (!m, i32) -> !m
  memref.store %three, %f[%c1] : !m
  call @show4(%f) : (!m) -> ()
  return
}
