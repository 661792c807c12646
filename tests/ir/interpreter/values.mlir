// What the interpreter prints for programs that the generator does not write.
// RUN: csplit --quiet --prefix=%t %s '/^\/\/ -----$/' '{*}' && rm %t00
// RUN: for program in %t*; do differential --file $program --values --no-leaks | paste -s -d ' ' | FileCheck $program --match-full-lines || exit; done

// -----
// Views that overlap spoil each other's bytes. Freeing any view frees the allocation.
// CHECK: 131073 2 2
func.func @main() {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %one = arith.constant 1 : i32
  %two = arith.constant 2 : i32
  %bytes = memref.alloc() : memref<8xi8>
  %low = memref.view %bytes[%c0][] : memref<8xi8> to memref<i32>
  %high = memref.view %bytes[%c2][] : memref<8xi8> to memref<i32>
  memref.store %one, %low[] : memref<i32>
  memref.store %two, %high[] : memref<i32>
  %x = memref.load %low[] : memref<i32>
  %y = memref.load %high[] : memref<i32>
  vector.print %x : i32
  vector.print %y : i32
  %p = memref.extract_aligned_pointer_as_index %low : memref<i32> -> index
  %q = memref.extract_aligned_pointer_as_index %high : memref<i32> -> index
  %distance = arith.subi %q, %p : index
  vector.print %distance : index
  memref.dealloc %high : memref<i32>
  return
}

// -----
// A list of base buffers that starts empty, grows, and is freed through what it holds.
// CHECK: 2
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %empty = memref.alloc(%c0) : memref<?xmemref<i32>>
  %full = scf.for %i = %c0 to %c2 step %c1 iter_args(%list = %empty) -> memref<?xmemref<i32>> {
    %room = memref.alloc(%c2) : memref<?xmemref<i32>>
    %old = memref.reinterpret_cast %room to offset: [0], sizes: [%i], strides: [1] : memref<?xmemref<i32>> to memref<?xmemref<i32>>
    memref.copy %list, %old : memref<?xmemref<i32>> to memref<?xmemref<i32>>
    memref.dealloc %list : memref<?xmemref<i32>>
    %count = arith.addi %i, %c1 : index
    %longer = memref.reinterpret_cast %old to offset: [0], sizes: [%count], strides: [1] : memref<?xmemref<i32>> to memref<?xmemref<i32>>
    %m = memref.alloc(%i) : memref<?xi32>
    %base = memref.reinterpret_cast %m to offset: [0], sizes: [], strides: [] : memref<?xi32> to memref<i32>
    memref.store %base, %longer[%i] : memref<?xmemref<i32>>
    scf.yield %longer : memref<?xmemref<i32>>
  }
  %count = memref.dim %full, %c0 : memref<?xmemref<i32>>
  scf.for %i = %c0 to %count step %c1 {
    %base = memref.load %full[%i] : memref<?xmemref<i32>>
    memref.dealloc %base : memref<i32>
  }
  memref.dealloc %full : memref<?xmemref<i32>>
  vector.print %count : index
  return
}

// -----
// A buffer in an arena stays one until some of its bytes are overwritten.
// CHECK: 7
func.func @main() {
  %c0 = arith.constant 0 : index
  %seven = arith.constant 7 : i32
  %bytes = memref.alloca() : memref<24xi8>
  %box = memref.view %bytes[%c0][] : memref<24xi8> to memref<memref<i32>>
  %m = memref.alloca() : memref<i32>
  memref.store %seven, %m[] : memref<i32>
  memref.store %m, %box[] : memref<memref<i32>>
  %back = memref.load %box[] : memref<memref<i32>>
  %v = memref.load %back[] : memref<i32>
  vector.print %v : i32
  return
}

// -----
// A tensor is a snapshot, and a writable one takes its buffer.
// CHECK: 1 2 ?
func.func @main() {
  %one = arith.constant 1 : i32
  %two = arith.constant 2 : i32
  %m = memref.alloca() : memref<i32>
  memref.store %one, %m[] : memref<i32>
  %first = bufferization.to_tensor %m : memref<i32> to tensor<i32>
  memref.store %two, %m[] : memref<i32>
  %second = bufferization.to_tensor %m restrict writable : memref<i32> to tensor<i32>
  %x = tensor.extract %first[] : tensor<i32>
  %y = tensor.extract %second[] : tensor<i32>
  %z = memref.load %m[] : memref<i32>
  vector.print %x : i32
  vector.print %y : i32
  vector.print %z : i32
  return
}

// -----
// MLIR cannot run these. The gather drops the dimension that it indexes, and the scatter keeps it.
// CHECK: 3 6 1 4 4 1 6 0 3 0
func.func @main() {
  %c0 = arith.constant 0 : index
  %pad = arith.constant -1 : i32
  %table = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>
  %columns = arith.constant dense<[[2], [0]]> : tensor<2x1xindex>
  %picked = tensor.gather %table[%columns] gather_dims([1]) : (tensor<2x3xi32>, tensor<2x1xindex>) -> tensor<2x2xi32>
  %v = vector.transfer_read %picked[%c0, %c0], %pad : tensor<2x2xi32>, vector<2x2xi32>
  vector.print %v : vector<2x2xi32>
  %zeros = arith.constant dense<0> : tensor<2x3xi32>
  %values = arith.constant dense<[[[3]], [[6]], [[1]], [[4]]]> : tensor<4x1x1xi32>
  %places = arith.constant dense<[[1, 1], [0, 2], [0, 1], [0, 0]]> : tensor<4x2xi32>
  %spread = tensor.scatter %values into %zeros[%places] scatter_dims([0, 1]) unique : (tensor<4x1x1xi32>, tensor<2x3xi32>, tensor<4x2xi32>) -> tensor<2x3xi32>
  %w = vector.transfer_read %spread[%c0, %c0], %pad : tensor<2x3xi32>, vector<2x3xi32>
  vector.print %w : vector<2x3xi32>
  return
}
