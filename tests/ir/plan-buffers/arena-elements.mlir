// Elements that take more room than their bits do not run into their neighbours.
// RUN: bufd-opt %s --plan-buffers=arena -o %t
// RUN: FileCheck %s --check-prefix=PACKED <%t
// RUN: tests/execute <%t | FileCheck %s

// PACKED: memref.alloc() {alignment = 32 : i64
// PACKED-COUNT-5: memref.view
// CHECK: 1
// CHECK-NEXT: 5
// CHECK-NEXT: 70000
// CHECK-NEXT: ( ( 3, 3, 3, 3, 3 ), ( 3, 3, 3, 3, 3 ) )
// CHECK-NEXT: 0
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c31 = arith.constant 31 : index
  %c32 = arith.constant 32 : index
  %true = arith.constant true
  %five = arith.constant 5 : i4
  %large = arith.constant 70000 : i24
  %threes = arith.constant dense<3> : vector<2x5xi32>
  %zero = arith.constant 0 : i64
  %bits = memref.alloc() : memref<32xi1>
  %nibbles = memref.alloc() : memref<32xi4>
  %odd = memref.alloc() : memref<32xi24>
  %vectors = memref.alloc() : memref<32xvector<2x5xi32>>
  %words = memref.alloc() : memref<32xi64>
  scf.for %i = %c0 to %c32 step %c1 {
    %j = arith.subi %c31, %i : index
    memref.store %true, %bits[%j] : memref<32xi1>
    memref.store %five, %nibbles[%j] : memref<32xi4>
    memref.store %large, %odd[%j] : memref<32xi24>
    memref.store %threes, %vectors[%j] : memref<32xvector<2x5xi32>>
    memref.store %zero, %words[%j] : memref<32xi64>
  }
  %0 = memref.load %bits[%c31] : memref<32xi1>
  %1 = memref.load %nibbles[%c31] : memref<32xi4>
  %2 = memref.load %odd[%c31] : memref<32xi24>
  %3 = memref.load %vectors[%c31] : memref<32xvector<2x5xi32>>
  %4 = memref.load %words[%c31] : memref<32xi64>
  vector.print %0 : i1
  vector.print %1 : i4
  vector.print %2 : i24
  vector.print %3 : vector<2x5xi32>
  vector.print %4 : i64
  return
}
