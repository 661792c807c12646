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
// CHECK: {{writes what a parallel iteration reads|reads what a parallel iteration writes}}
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
// CHECK: {{writes what a parallel iteration reads|reads what a parallel iteration writes}}
func.func @main() {
  %c1 = arith.constant 1 : index
  %m = memref.alloca() : memref<2xindex>
  scf.forall (%i) in (2) {
    %last = memref.load %m[%c1] : memref<2xindex>
    memref.store %i, %m[%i] : memref<2xindex>
  }
  return
}

// -----
// CHECK: divides by zero
func.func @main() {
  %c0 = arith.constant 0 : index
  %q = arith.divui %c0, %c0 : index
  return
}

// -----
// CHECK: uses an undefined buffer
func.func @main() {
  %box = memref.alloca() : memref<memref<i32>>
  %m = memref.load %box[] : memref<memref<i32>>
  %v = memref.load %m[] : memref<i32>
  return
}

// -----
// CHECK: uses a buffer after it was freed
func.func @main() {
  %old = memref.alloc() : memref<2xi32>
  %new = memref.realloc %old : memref<2xi32> to memref<4xi32>
  %v = affine.load %old[0] : memref<2xi32>
  return
}

// -----
// CHECK: uses a buffer after it was freed
func.func @main() {
  %m = memref.alloca_scope -> memref<i32> {
    %inner = memref.alloca() : memref<i32>
    memref.alloca_scope.return %inner : memref<i32>
  }
  %v = memref.load %m[] : memref<i32>
  return
}

// -----
// CHECK: 'llvm.load' op uses a buffer after it was freed
func.func @main() {
  %m = memref.alloc() : memref<i32>
  %address = memref.extract_aligned_pointer_as_index %m : memref<i32> -> index
  memref.dealloc %m : memref<i32>
  %next = memref.alloc() : memref<i32>
  %bits = arith.index_cast %address : index to i64
  %pointer = "llvm.inttoptr"(%bits) : (i64) -> !llvm.ptr
  %v = "llvm.load"(%pointer) : (!llvm.ptr) -> i32
  return
}

// -----
// CHECK: 'func.call' op uses a buffer after it was freed
func.func private @extern_keep(memref<i32>)
func.func private @extern_read() -> i32
func.func @main() {
  %m = memref.alloc() : memref<i32>
  call @extern_keep(%m) : (memref<i32>) -> ()
  memref.dealloc %m : memref<i32>
  %v = call @extern_read() : () -> i32
  return
}

// -----
// A shifted view has another address than its allocation, so retaining it does not save that.
// CHECK: uses a buffer after it was freed
func.func @main() {
  %true = arith.constant true
  %c4 = arith.constant 4 : index
  %bytes = memref.alloc() : memref<8xi8>
  %view = memref.view %bytes[%c4][] : memref<8xi8> to memref<i32>
  %owned = bufferization.dealloc (%bytes : memref<8xi8>) if (%true) retain (%view : memref<i32>)
  %v = memref.load %view[] : memref<i32>
  return
}

// -----
// CHECK: takes a view that goes out of bounds
func.func @main() {
  %c6 = arith.constant 6 : index
  %bytes = memref.alloca() : memref<8xi8>
  %view = memref.view %bytes[%c6][] : memref<8xi8> to memref<i32>
  return
}

// -----
// Only the late schedule shows it.
// CHECK: 'memref.load' op uses a buffer after it was freed
func.func @main() {
  %m = memref.alloc() : memref<i32>
  %token = "async.execute"() <{operandSegmentSizes = array<i32: 0, 0>}> ({
    %v = memref.load %m[] : memref<i32>
    "async.yield"() : () -> ()
  }) : () -> !async.token
  memref.dealloc %m : memref<i32>
  "async.await"(%token) : (!async.token) -> ()
  return
}

// -----
// CHECK: 'memref.dma_start' op uses a buffer after it was freed
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %from = memref.alloc() : memref<1xi32>
  %to = memref.alloca() : memref<1xi32>
  %tag = memref.alloca() : memref<1xi32>
  memref.dma_start %from[%c0], %to[%c0], %c1, %tag[%c0] : memref<1xi32>, memref<1xi32>, memref<1xi32>
  memref.dealloc %from : memref<1xi32>
  memref.dma_wait %tag[%c0], %c1 : memref<1xi32>
  return
}

// -----
// CHECK: reads what another task writes
func.func @main() {
  %c1 = arith.constant 1 : index
  %from = memref.alloca() : memref<1xi32>
  %to = memref.alloca() : memref<1xi32>
  %tag = memref.alloca() : memref<1xi32>
  affine.dma_start %from[0], %to[0], %tag[0], %c1 : memref<1xi32>, memref<1xi32>, memref<1xi32>
  %v = affine.load %to[0] : memref<1xi32>
  affine.dma_wait %tag[0], %c1 : memref<1xi32>
  return
}

// -----
// CHECK: waits for a tag that no transfer has
func.func @main() {
  %c1 = arith.constant 1 : index
  %tag = memref.alloca() : memref<1xi32>
  affine.dma_wait %tag[0], %c1 : memref<1xi32>
  return
}

// -----
// CHECK: writes what another task reads
func.func @main() {
  %c0 = arith.constant 0 : index
  %m = memref.alloca() : memref<index>
  "omp.task"() <{operandSegmentSizes = array<i32: 0, 0, 0, 0, 0, 0, 0, 0, 0>}> ({
    %v = memref.load %m[] : memref<index>
    "omp.terminator"() : () -> ()
  }) : () -> ()
  memref.store %c0, %m[] : memref<index>
  "omp.taskwait"() : () -> ()
  return
}

// -----
// No order of the two whole tasks shows that they share their scratch buffer.
// CHECK: writes what another task writes
func.func private @start(%scratch: memref<index>, %x: index) -> !async.token {
  %token = "async.execute"() <{operandSegmentSizes = array<i32: 0, 0>}> ({
    memref.store %x, %scratch[] : memref<index>
    "async.yield"() : () -> ()
  }) : () -> !async.token
  return %token : !async.token
}
func.func @main() {
  %c0 = arith.constant 0 : index
  %m = memref.alloca() : memref<index>
  %first = call @start(%m, %c0) : (memref<index>, index) -> !async.token
  %second = call @start(%m, %c0) : (memref<index>, index) -> !async.token
  "async.await"(%first) : (!async.token) -> ()
  "async.await"(%second) : (!async.token) -> ()
  return
}

// -----
// CHECK: starts work that nothing waits for
func.func @main() {
  %token = "async.execute"() <{operandSegmentSizes = array<i32: 0, 0>}> ({
    "async.yield"() : () -> ()
  }) : () -> !async.token
  return
}

// -----
// The second store comes after the lock is released.
// CHECK: writes what a parallel iteration writes (line 14)
func.func @main() {
  %free = arith.constant 0 : i32
  %taken = arith.constant 1 : i32
  %lock = memref.alloca() : memref<i32>
  %m = memref.alloca() : memref<2xindex>
  memref.store %free, %lock[] : memref<i32>
  scf.forall (%i) in (2) {
    func.call @take(%lock) : (memref<i32>) -> ()
    affine.store %i, %m[0] : memref<2xindex>
    %was = memref.atomic_rmw assign %free, %lock[] : (i32, memref<i32>) -> i32
    affine.store %i, %m[1] : memref<2xindex>
  }
  return
}
func.func private @take(%lock: memref<i32>) {
  %taken = arith.constant 1 : i32
  scf.while : () -> () {
    %was = memref.atomic_rmw assign %taken, %lock[] : (i32, memref<i32>) -> i32
    %busy = arith.cmpi eq, %was, %taken : i32
    scf.condition(%busy)
  } do {
    scf.yield
  }
  return
}

// -----
// What a global holds at the end is no leak, but what it held before is.
// CHECK: leaks 1 of 3 allocations (line 7)
memref.global "private" @slot : memref<memref<memref<i32>>> = uninitialized
func.func @main() {
  %slot = memref.get_global @slot : memref<memref<memref<i32>>>
  %replaced = memref.alloc() : memref<memref<i32>>
  %box = memref.alloc() : memref<memref<i32>>
  %m = memref.alloc() : memref<i32>
  memref.store %m, %box[] : memref<memref<i32>>
  memref.store %replaced, %slot[] : memref<memref<memref<i32>>>
  memref.store %box, %slot[] : memref<memref<memref<i32>>>
  return
}

// -----
// The verifier accepts it, but nothing can lower it.
// CHECK: 'arith.index_cast' op has no meaning on buffers
func.func @main() {
  %m = memref.alloca() : memref<2xi32>
  %wide = arith.index_cast %m : memref<2xi32> to memref<2xindex>
  return
}
