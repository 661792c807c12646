// RUN: bufd-opt %s --buffer-deallocation-pipeline --plan-buffers=arena >%t
// RUN: FileCheck %s <%t
// RUN: differential --file %t --no-leaks --values | xargs | FileCheck %s --check-prefix=VALUES --match-full-lines
// RUN: tests/execute <%t | xargs | FileCheck %s --check-prefix=VALUES --match-full-lines
// RUN: differential --file %s --no-leaks --cut --passes 'plan-buffers{arena},buffer-deallocation-pipeline'
// RUN: bufd-opt %s --plan-buffers=arena --explain -o /dev/null 2>&1 | FileCheck %s --check-prefix=EXPLAIN

// VALUES: 7 9 7 7 9 7

// EXPLAIN: because it is a pool that holds 3 buffers of dynamic size [arena]

// CHECK-LABEL: func.func @chain
// CHECK: %[[POOL:.*]] = memref.alloc(%{{.*}}) {alignment = 16 : i64} : memref<?xi8>
// CHECK: memref.view %[[POOL]][%[[LOW:.*]]][%arg0] : memref<?xi8> to memref<?x16xi32>
// CHECK: memref.view %[[POOL]][%{{.*}}][%arg0] : memref<?xi8> to memref<?x16xi8>
// CHECK: memref.view %[[POOL]][%[[LOW]]][%arg0] : memref<?xi8> to memref<?x16xi16>
// CHECK: memref.dealloc %[[POOL]]
// CHECK-NOT: alloc
func.func @chain(%n: index, %i: index) {
  %seven = arith.constant 7 : i32
  %a = memref.alloc(%n) : memref<?x16xi32>
  linalg.fill ins(%seven : i32) outs(%a : memref<?x16xi32>)
  %b = memref.alloc(%n) : memref<?x16xi8>
  linalg.copy ins(%a : memref<?x16xi32>) outs(%b : memref<?x16xi8>)
  %c = memref.alloc(%n) : memref<?x16xi16>
  linalg.copy ins(%b : memref<?x16xi8>) outs(%c : memref<?x16xi16>)
  %v = memref.load %c[%i, %i] : memref<?x16xi16>
  vector.print %v : i16
  return
}

// An offset that may not be aligned is rounded up.
// CHECK-LABEL: func.func @odd_sizes
// CHECK: %[[MASK:.*]] = arith.constant -64 : index
// CHECK: arith.andi %{{.*}}, %[[MASK]]
// CHECK: memref.alloc(%{{.*}}) {alignment = 64 : i64} : memref<?xi8>
// CHECK-NOT: memref.alloc
func.func @odd_sizes(%n: index, %i: index) {
  %four = arith.constant 4 : i8
  %five = arith.constant 5 : i8
  %a = memref.alloc(%n) {alignment = 64} : memref<?xi8>
  %b = memref.alloc(%n) {alignment = 64} : memref<?xi8>
  linalg.fill ins(%four : i8) outs(%a : memref<?xi8>)
  linalg.fill ins(%five : i8) outs(%b : memref<?xi8>)
  %x = memref.load %a[%i] : memref<?xi8>
  %y = memref.load %b[%i] : memref<?xi8>
  %sum = arith.addi %x, %y : i8
  vector.print %sum : i8
  return
}

// A pool of %a and %b would still hold the bytes of %a when the result is allocated.
// CHECK-LABEL: func.func @peak_would_rise
// CHECK-NOT: memref.view
// CHECK: return
func.func @peak_would_rise(%n: index) -> memref<?x16xi32> {
  %seven = arith.constant 7 : i32
  %a = memref.alloc(%n) : memref<?x16xi32>
  linalg.fill ins(%seven : i32) outs(%a : memref<?x16xi32>)
  %b = memref.alloc(%n) : memref<?x16xi8>
  linalg.copy ins(%a : memref<?x16xi32>) outs(%b : memref<?x16xi8>)
  %c = memref.alloc(%n) : memref<?x16xi32>
  linalg.copy ins(%b : memref<?x16xi8>) outs(%c : memref<?x16xi32>)
  return %c : memref<?x16xi32>
}

func.func @all(%n: index, %i: index) {
  func.call @chain(%n, %i) : (index, index) -> ()
  func.call @odd_sizes(%n, %i) : (index, index) -> ()
  %m = func.call @peak_would_rise(%n) : (index) -> memref<?x16xi32>
  %v = memref.load %m[%i, %i] : memref<?x16xi32>
  vector.print %v : i32
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %c5 = arith.constant 5 : index
  func.call @all(%c1, %c0) : (index, index) -> ()
  func.call @all(%c5, %c4) : (index, index) -> ()
  return
}
