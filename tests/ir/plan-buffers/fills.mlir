// RUN: bufd-opt %s --plan-buffers >%t
// RUN: FileCheck %s <%t
// RUN: mlir-opt %t -o /dev/null

!row = memref<4xf32>
!pair = memref<8xf32>
!low = memref<4xf32, strided<[1]>>
!high = memref<4xf32, strided<[1], offset: 4>>
func.func private @use(!row)

memref.global "private" constant @ones : !row = dense<1.0>
memref.global "private" @variable : !row = dense<1.0>

// CHECK-LABEL: func.func @splat
// CHECK-NEXT: %[[ONE:.*]] = arith.constant 1.0
// CHECK-NEXT: linalg.fill ins(%[[ONE]] : f32) outs(%arg0
// CHECK-NEXT: memref.get_global @variable
// CHECK-NEXT: memref.copy
func.func @splat(%a: !row, %b: !row) {
  %ones = memref.get_global @ones : !row
  memref.copy %ones, %a : !row to !row
  %variable = memref.get_global @variable : !row
  memref.copy %variable, %b : !row to !row
  return
}

// CHECK-LABEL: func.func @shared_fill
// CHECK-NEXT: linalg.fill ins(%arg2 : f32) outs(%arg0
// CHECK-NEXT: linalg.fill ins(%arg2 : f32) outs(%arg1
// CHECK-NEXT: return
func.func @shared_fill(%a: !row, %b: !row, %v: f32) {
  %z = memref.alloc() : !row
  linalg.fill ins(%v : f32) outs(%z : !row)
  memref.copy %z, %a : !row to !row
  memref.copy %z, %b : !row to !row
  memref.dealloc %z : !row
  return
}

// CHECK-LABEL: func.func @changed_by_an_earlier_iteration
// CHECK: scf.for
// CHECK-NEXT: memref.copy
func.func @changed_by_an_earlier_iteration(%a: !row, %v: f32, %n: index) {
  %z = memref.alloc() : !row
  linalg.fill ins(%v : f32) outs(%z : !row)
  scf.for %i = %n to %n step %n {
    memref.copy %z, %a : !row to !row
    linalg.exp ins(%z : !row) outs(%z : !row)
  }
  return
}

// CHECK-LABEL: func.func @other_space
// CHECK-NEXT: memref.get_global
// CHECK-NEXT: memref.copy
func.func @other_space(%a: memref<4xf32, 1>) {
  %ones = memref.get_global @ones : !row
  memref.copy %ones, %a : !row to memref<4xf32, 1>
  return
}

// CHECK-LABEL: func.func @overwritten
// CHECK-NEXT: memref.alloc
// CHECK-NEXT: linalg.exp
// CHECK-NEXT: return
func.func @overwritten(%a: !row) -> !row {
  %t = memref.alloc() : !row
  memref.copy %a, %t : !row to !row
  linalg.exp ins(%a : !row) outs(%t : !row)
  return %t : !row
}

// CHECK-LABEL: func.func @read_through_another_argument
// CHECK-NEXT: linalg.fill
func.func @read_through_another_argument(%a: !row, %b: !row, %v: f32) {
  linalg.fill ins(%v : f32) outs(%a : !row)
  linalg.exp ins(%b : !row) outs(%a : !row)
  return
}
