// RUN: bufd-opt %s --convert-bufferization-to-memref >%t
// RUN: FileCheck %s --implicit-check-not=bufferization. <%t
// RUN: tests/execute <%t | xargs | FileCheck %s --check-prefix=VALUES --match-full-lines

// VALUES: 7 7

// CHECK-LABEL: func.func @main
// CHECK-COUNT-2: memref.copy
func.func @main() {
  %c0 = arith.constant 0 : index
  %c3 = arith.constant 3 : index
  %seven = arith.constant 7 : i32
  %zero = arith.constant 0 : i32
  %true = arith.constant true
  %a = memref.alloc(%c3) : memref<?xi32>
  linalg.fill ins(%seven : i32) outs(%a : memref<?xi32>)
  %u = memref.cast %a : memref<?xi32> to memref<*xi32>
  %b = bufferization.clone %a : memref<?xi32> to memref<?xi32>
  %c = bufferization.clone %u : memref<*xi32> to memref<*xi32>
  linalg.fill ins(%zero : i32) outs(%a : memref<?xi32>)
  %ranked = memref.cast %c : memref<*xi32> to memref<?xi32>
  %x = memref.load %b[%c0] : memref<?xi32>
  %y = memref.load %ranked[%c0] : memref<?xi32>
  vector.print %x : i32
  vector.print %y : i32
  %view = memref.subview %a[1] [1] [1] : memref<?xi32> to memref<1xi32, strided<[1], offset: 1>>
  bufferization.dealloc (%view, %u, %b, %c : memref<1xi32, strided<[1], offset: 1>>, memref<*xi32>, memref<?xi32>, memref<*xi32>) if (%true, %true, %true, %true)
  return
}
