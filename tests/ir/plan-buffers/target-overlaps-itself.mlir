// Several indices of each target name one element, so no temporary may move into it.
// RUN: differential --file %s --passes plan-buffers | grep '0 failed, 0 refused'
// RUN: bufd-opt %s --plan-buffers | FileCheck %s

!row = memref<4xi32>
!any = memref<4xi32, strided<[?], offset: ?>>

// CHECK-LABEL: @increment
// CHECK: memref.alloc
func.func @increment(%target: !any) {
  %one = arith.constant 1 : i32
  %temporary = memref.alloc() : !row
  affine.for %i = 0 to 4 {
    %x = affine.load %target[%i] : !any
    %y = arith.addi %x, %one : i32
    affine.store %y, %temporary[%i] : !row
  }
  affine.for %i = 0 to 4 {
    %y = affine.load %temporary[%i] : !row
    affine.store %y, %target[%i] : !any
  }
  return
}

// Strides that keep the elements apart are no obstacle.
// CHECK-LABEL: @increment_tile
// CHECK-NOT: memref.alloc
// CHECK: return
func.func @increment_tile(%target: memref<2x2xi32, strided<[8, 2], offset: ?>>) {
  %one = arith.constant 1 : i32
  %temporary = memref.alloc() : memref<2x2xi32>
  affine.parallel (%i, %j) = (0, 0) to (2, 2) {
    %x = affine.load %target[%i, %j] : memref<2x2xi32, strided<[8, 2], offset: ?>>
    %y = arith.addi %x, %one : i32
    affine.store %y, %temporary[%i, %j] : memref<2x2xi32>
  }
  affine.parallel (%i, %j) = (0, 0) to (2, 2) {
    %y = affine.load %temporary[%i, %j] : memref<2x2xi32>
    affine.store %y, %target[%i, %j] : memref<2x2xi32, strided<[8, 2], offset: ?>>
  }
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %one = arith.constant 1 : i32
  %row = memref.alloc() : !row
  linalg.fill ins(%one : i32) outs(%row : !row)
  %first = memref.subview %row[%c0] [4] [%c0] : !row to !any
  call @increment(%first) : (!any) -> ()
  %x = affine.load %row[0] : !row
  vector.print %x : i32
  return
}
