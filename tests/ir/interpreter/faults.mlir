// Each program has one fault, which the differential test must report.
// RUN: csplit --quiet --prefix=%t %s '/^\/\/ -----$/' '{*}' && rm %t00
// RUN: for program in %t*; do not differential --file $program --passes cse --no-leaks | FileCheck $program || exit; done

// -----
// CHECK: leak: {{.*}} leaks 1 of 1 allocations
func.func @main() {
  %m = memref.alloc() : memref<2xi32>
  %c0 = arith.constant 0 : index
  %v = arith.constant 1 : i32
  memref.store %v, %m[%c0] : memref<2xi32>
  return
}

// -----
// CHECK: frees a buffer twice
func.func @main() {
  %m = memref.alloc() : memref<2xi32>
  memref.dealloc %m : memref<2xi32>
  memref.dealloc %m : memref<2xi32>
  return
}

// -----
// CHECK: frees what is not a heap allocation
func.func @main() {
  %m = memref.alloca() : memref<2xi32>
  memref.dealloc %m : memref<2xi32>
  return
}

// -----
// CHECK: uses a buffer after it was freed
func.func @main() {
  %c0 = arith.constant 0 : index
  %m = memref.alloc() : memref<2xi32>
  %view = memref.cast %m : memref<2xi32> to memref<?xi32>
  memref.dealloc %m : memref<2xi32>
  %v = memref.load %view[%c0] : memref<?xi32>
  return
}

// -----
// CHECK: goes out of bounds
func.func @main() {
  %c2 = arith.constant 2 : index
  %m = memref.alloca() : memref<2xi32>
  %v = memref.load %m[%c2] : memref<2xi32>
  return
}

// -----
// CHECK: gives a value that does not have its type
func.func @main() {
  %c2 = arith.constant 2 : index
  %m = memref.alloca(%c2) : memref<?xi32>
  %three = memref.cast %m : memref<?xi32> to memref<3xi32>
  return
}

// -----
// CHECK: reshapes a view that is not contiguous
func.func @main() {
  %m = memref.alloca() : memref<2x3xi32>
  %left = memref.subview %m[0, 0] [2, 2] [1, 1] : memref<2x3xi32> to memref<2x2xi32, strided<[3, 1]>>
  %any = memref.cast %left : memref<2x2xi32, strided<[3, 1]>> to memref<2x2xi32, strided<[?, 1]>>
  %flat = memref.collapse_shape %any [[0, 1]] : memref<2x2xi32, strided<[?, 1]>> into memref<4xi32, strided<[1]>>
  return
}

// -----
// CHECK: writes to a constant
memref.global "private" constant @ones : memref<2xi32> = dense<1>
func.func @main() {
  %c0 = arith.constant 0 : index
  %v = arith.constant 2 : i32
  %m = memref.get_global @ones : memref<2xi32>
  memref.store %v, %m[%c0] : memref<2xi32>
  return
}

// -----
// CHECK: writes to a read-only argument
func.func @write(%m: memref<i32> {bufferization.writable = false}) {
  %v = arith.constant 2 : i32
  memref.store %v, %m[] : memref<i32>
  return
}
func.func @main() {
  %m = memref.alloca() : memref<i32>
  call @write(%m) : (memref<i32>) -> ()
  return
}

// -----
// CHECK: copies between views that partly overlap
func.func @main() {
  %m = memref.alloca() : memref<3xi32>
  %low = memref.subview %m[0] [2] [1] : memref<3xi32> to memref<2xi32, strided<[1]>>
  %high = memref.subview %m[1] [2] [1] : memref<3xi32> to memref<2xi32, strided<[1], offset: 1>>
  memref.copy %low, %high : memref<2xi32, strided<[1]>> to memref<2xi32, strided<[1], offset: 1>>
  return
}

// -----
// CHECK: writes what a parallel iteration writes
func.func @main() {
  %m = memref.alloca() : memref<index>
  scf.forall (%i) in (2) {
    memref.store %i, %m[] : memref<index>
  }
  return
}

// -----
// CHECK: writes what a parallel iteration reads
func.func @main() {
  %c0 = arith.constant 0 : index
  %m = memref.alloca() : memref<2xindex>
  scf.forall (%i) in (2) {
    %first = memref.load %m[%c0] : memref<2xindex>
    memref.store %i, %m[%i] : memref<2xindex>
  }
  return
}

// -----
// CHECK: reads what a parallel iteration writes
func.func @main() {
  %c1 = arith.constant 1 : index
  %m = memref.alloca() : memref<2xindex>
  scf.forall (%i) in (2) {
    %last = memref.load %m[%c1] : memref<2xindex>
    memref.store %i, %m[%i] : memref<2xindex>
  }
  return
}
