// A call is planned as the op that its callee wraps.
// RUN: bufd-opt %s --plan-buffers | FileCheck %s
// RUN: bufd-opt %s --buffer-deallocation-pipeline --plan-buffers >%t
// RUN: differential --file %t --no-leaks --values | xargs | FileCheck %s --check-prefix=VALUES --match-full-lines
// RUN: tests/execute <%t | xargs | FileCheck %s --check-prefix=VALUES --match-full-lines

// VALUES: 16 1 0 4 1 4 4

!m = memref<4xi32>
!any = memref<4xi32, strided<[?], offset: ?>>
#same = affine_map<(i) -> (i)>
#reversed = affine_map<(i) -> (3 - i)>

func.func private @square(%in: !any, %out: !any) {
  linalg.mul ins(%in, %in : !any, !any) outs(%out : !any)
  return
}

func.func private @square_dense(%in: !m, %out: !m) {
  linalg.mul ins(%in, %in : !m, !m) outs(%out : !m)
  return
}

func.func private @square_apart(%in: !m {llvm.noalias}, %out: !m {llvm.noalias}) {
  linalg.mul ins(%in, %in : !m, !m) outs(%out : !m)
  return
}

func.func private @reverse(%in: !m, %out: !m) {
  linalg.generic {indexing_maps = [#reversed, #same], iterator_types = ["parallel"]}
      ins(%in : !m) outs(%out : !m) {
  ^bb0(%x: i32, %old: i32):
    linalg.yield %x : i32
  }
  return
}

// It counts on strides that its type does not promise.
func.func private @square_by_cast(%in: !any, %out: !any) {
  %dense = memref.cast %out : !any to !m
  linalg.mul ins(%in, %in : !any, !any) outs(%dense : !m)
  return
}

// CHECK-LABEL: func.func @in_place
// CHECK: %[[A:.*]] = memref.alloc
// CHECK-NOT: memref.alloc
// CHECK-COUNT-2: call @square_dense(%[[A]], %[[A]])
func.func @in_place(%x: i32) {
  %c0 = arith.constant 0 : index
  %a = memref.alloc() : !m
  linalg.fill ins(%x : i32) outs(%a : !m)
  %b = memref.alloc() : !m
  func.call @square_dense(%a, %b) : (!m, !m) -> ()
  %c = memref.alloc() : !m
  func.call @square_dense(%b, %c) : (!m, !m) -> ()
  %v = memref.load %c[%c0] : !m
  vector.print %v : i32
  return
}

// CHECK-LABEL: func.func @not_elementwise
// CHECK: call @reverse(%alloc, %alloc_
// CHECK: call @square_apart(%alloc_{{[0-9]+}}, %alloc)
func.func @not_elementwise(%x: i32) {
  %c0 = arith.constant 0 : index
  %c3 = arith.constant 3 : index
  %one = arith.constant 1 : i32
  %a = memref.alloc() : !m
  linalg.fill ins(%x : i32) outs(%a : !m)
  memref.store %one, %a[%c0] : !m
  %b = memref.alloc() : !m
  func.call @reverse(%a, %b) : (!m, !m) -> ()
  %c = memref.alloc() : !m
  func.call @square_apart(%b, %c) : (!m, !m) -> ()
  %v = memref.load %c[%c3] : !m
  vector.print %v : i32
  return
}

// CHECK-LABEL: func.func @into_slice
// CHECK: %[[SLICE:.*]] = memref.subview
// CHECK: %[[OUT:.*]] = memref.cast %[[SLICE]]
// CHECK: call @square(%arg0, %[[OUT]])
// CHECK-NOT: memref.copy
func.func @into_slice(%in: !any) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i32
  %t = memref.alloc() : !m
  %out = memref.cast %t : !m to !any
  func.call @square(%in, %out) : (!any, !any) -> ()
  %wide = memref.alloc() : memref<8xi32>
  linalg.fill ins(%zero : i32) outs(%wide : memref<8xi32>)
  %odd = memref.subview %wide[1] [4] [2] : memref<8xi32> to memref<4xi32, strided<[2], offset: 1>>
  memref.copy %t, %odd : !m to memref<4xi32, strided<[2], offset: 1>>
  %v = memref.load %wide[%c0] : memref<8xi32>
  %w = memref.load %wide[%c1] : memref<8xi32>
  vector.print %v : i32
  vector.print %w : i32
  return
}

// CHECK-LABEL: func.func @not_into_slice
// CHECK: call @square_by_cast
// CHECK: memref.copy
func.func @not_into_slice(%in: !any) {
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %one = arith.constant 1 : i32
  %t = memref.alloc() : !m
  %out = memref.cast %t : !m to !any
  func.call @square_by_cast(%in, %out) : (!any, !any) -> ()
  %wide = memref.alloc() : memref<8xi32>
  linalg.fill ins(%one : i32) outs(%wide : memref<8xi32>)
  %odd = memref.subview %wide[1] [4] [2] : memref<8xi32> to memref<4xi32, strided<[2], offset: 1>>
  memref.copy %t, %odd : !m to memref<4xi32, strided<[2], offset: 1>>
  %v = memref.load %wide[%c2] : memref<8xi32>
  %w = memref.load %wide[%c3] : memref<8xi32>
  vector.print %v : i32
  vector.print %w : i32
  return
}

// CHECK-LABEL: func.func @into_argument
// CHECK-NEXT: call @square_dense(%arg0, %arg0)
// CHECK-NEXT: return
func.func @into_argument(%m: !m) {
  %t = memref.alloc() : !m
  func.call @square_dense(%m, %t) : (!m, !m) -> ()
  memref.copy %t, %m : !m to !m
  return
}

// CHECK-LABEL: func.func @main
func.func @main() {
  %c0 = arith.constant 0 : index
  %two = arith.constant 2 : i32
  func.call @in_place(%two) : (i32) -> ()
  func.call @not_elementwise(%two) : (i32) -> ()
  %m = memref.alloc() : !m
  linalg.fill ins(%two : i32) outs(%m : !m)
  %in = memref.cast %m : !m to !any
  func.call @into_slice(%in) : (!any) -> ()
  func.call @not_into_slice(%in) : (!any) -> ()
  func.call @into_argument(%m) : (!m) -> ()
  %v = memref.load %m[%c0] : !m
  vector.print %v : i32
  return
}
