// RUN: tests/round-trip %s

func.func @indices(%n: index, %k: index) {
  %0 = affine.apply affine_map<(i)[s] -> (i * 3 - s)>(%n)[%k] {note}
  %1 = affine.apply affine_map<()[s] -> (s floordiv 2)>()[%0]
  %2 = affine.min affine_map<(i) -> (i, 16)>(%1)
  %3 = affine.max affine_map<()[s] -> (s, 0)>()[%2] {note}
  %4:3 = affine.delinearize_index %n into (2, %k, 5) : index, index, index
  %5:2 = affine.delinearize_index %n into (7) : index, index
  %6 = affine.linearize_index [%4#0, %4#1] by (2, %k) : index
  %7 = affine.linearize_index disjoint [%5#0, %5#1] by (7) {note} : index
  return
}

func.func @loops(%n: index, %x: f32, %t: tensor<4xf32>) {
  affine.for %i = -2 to %n {
    affine.for %j = affine_map<(i) -> (i)>(%i) to affine_map<()[s] -> (s + 1)>()[%n] step 4 {
    } {note}
    affine.for %j = max affine_map<(i)[s] -> (i, s)>(%i)[%n] to min affine_map<() -> (9, 12)>() {
    }
  }
  %0 = affine.for %i = %n to 8 iter_args(%sum = %x) -> f32 {
    affine.yield %sum : f32
  }
  %1:2 = affine.for %i = 0 to 8 step 2 iter_args(%a = %x, %b = %t) -> (f32, tensor<4xf32>) {
    affine.yield {note} %a, %b : f32, tensor<4xf32>
  }
  affine.parallel (%i, %j) = (0, max(%n, 1)) to (min(symbol(%n), 64, symbol(%n) + 2), 10) step (1, 5) {
    affine.parallel (%k) = (%j) to (%i + %j) {
    } {note}
  }
  %2:2 = affine.parallel (%i) = (0) to (4) reduce ("addf", "maxs") -> (f32, si32) {
    %c = builtin.unrealized_conversion_cast %i : index to si32
    affine.yield %x, %c : f32, si32
  }
  affine.parallel () = () to () {
  }
  return
}

func.func @branches(%n: index, %x: f32) {
  affine.if affine_set<(i)[s] : (i - s >= 0, s mod 2 == 0)>(%n)[%n] {
  } {note}
  affine.if affine_set<() : (0 == 0)>() {
  } else {
  }
  %0 = affine.if affine_set<(i) : (i >= 0)>(%n) -> f32 {
    affine.yield %x : f32
  } else {
    affine.yield %x : f32
  }
  return
}

func.func @accesses(%m: memref<?x8xf32>, %cell: memref<f32>, %fast: memref<16xf32, 1>, %tag: memref<1xi32>, %n: index) {
  affine.for %i = 0 to 8 {
    %zero = arith.constant 0 : index
    %size = memref.dim %m, %zero : memref<?x8xf32>
    %twice = arith.addi %n, %n : index
    %0 = affine.load %m[symbol(%size) - %i - 1, %i mod 4] {note} : memref<?x8xf32>
    affine.store %0, %cell[] : memref<f32>
    affine.store %0, %m[symbol(%twice), 3] : memref<?x8xf32>
    %1 = affine.vector_load %m[%i, 0] : memref<?x8xf32>, vector<4xf32>
    affine.vector_store %1, %m[%i, 4] : memref<?x8xf32>, vector<4xf32>
    affine.prefetch %m[%i + 1, 0], read, locality<3>, data : memref<?x8xf32>
    affine.prefetch %m[%i, 0], write, locality<0>, instr {note} : memref<?x8xf32>
    affine.dma_start %m[%i, symbol(%n)], %fast[%i * 2], %tag[0], %n : memref<?x8xf32>, memref<16xf32, 1>, memref<1xi32>
    affine.dma_start %fast[0], %m[%i, 0], %tag[%zero], %n, %twice, %size : memref<16xf32, 1>, memref<?x8xf32>, memref<1xi32>
    affine.dma_wait %tag[%zero], %n : memref<1xi32>
  }
  return
}

func.func @symbols_and_dimensions(%m: memref<8xf32>, %n: index) {
  affine.for %i = 0 to 8 {
    %one = arith.constant 1 : index
    %buffer = memref.alloc(%i, %n) : memref<?x?xf32>
    %narrow = memref.cast %buffer : memref<?x?xf32> to memref<4x?xf32>
    %wide = memref.cast %narrow : memref<4x?xf32> to memref<?x?xf32>
    %columns = memref.dim %wide, %one : memref<?x?xf32>
    %window = memref.subview %buffer[0, 0] [%i, %columns] [1, 1] : memref<?x?xf32> to memref<?x?xf32, strided<[?, 1]>>
    %width = memref.dim %window, %one : memref<?x?xf32, strided<[?, 1]>>
    affine.for %j = 0 to %width {
      %flat = affine.linearize_index [%i, %j] by (8, %n) : index
      %parts:2 = affine.delinearize_index %flat into (4) : index, index
      %0 = affine.load %m[%parts#1] : memref<8xf32>
    }
    %sum = arith.addi %i, %n : index
    %1 = affine.apply affine_map<(i)[s] -> (i + s)>(%sum)[%sum]
  }
  return
}
