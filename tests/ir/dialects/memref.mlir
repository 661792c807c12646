// RUN: tests/round-trip %s

memref.global "private" constant @weights : memref<3xi16> = dense<[5, -6, 7]> {alignment = 32 : i64}
memref.global @state : memref<2x2xf32, 3> = uninitialized
memref.global "private" @elsewhere : memref<f64>

func.func @allocation(%n: index) -> index {
  %heap = memref.alloc(%n) {alignment = 64 : i64} : memref<?xf32>
  %laid_out = memref.alloc()[%n, %n] : memref<5xf32, strided<[?], offset: ?>>
  %grown = memref.realloc %heap(%n) : memref<?xf32> to memref<?xf32>
  %fixed = memref.realloc %grown {alignment = 8 : i64} : memref<?xf32> to memref<9xf32>
  memref.dealloc %fixed : memref<9xf32>
  %weights = memref.get_global @weights : memref<3xi16>
  memref.alloca_scope {
    %stack = memref.alloca() : memref<4xi1>
  }
  %result = memref.alloca_scope -> index {
    memref.alloca_scope.return %n : index
  } {note}
  return %result : index
}

func.func @access(%grid: memref<3x?xi32>, %any: memref<*xi32>, %cell: memref<f32>, %i: index) {
  %x = memref.load %grid[%i, %i] : memref<3x?xi32>
  %y = memref.load %cell[] {alignment = 4 : i64, nontemporal = true} : memref<f32>
  memref.store %x, %grid[%i, %i] : memref<3x?xi32>
  memref.copy %grid, %any : memref<3x?xi32> to memref<*xi32>
  memref.prefetch %grid[%i, %i], read, locality<2>, data : memref<3x?xi32>
  memref.prefetch %cell[], write, locality<0>, instr : memref<f32>
  %old = memref.atomic_rmw xori %x, %grid[%i, %i] : (i32, memref<3x?xi32>) -> i32
  %least = memref.atomic_rmw minnumf %y, %cell[] : (f32, memref<f32>) -> f32
  %squared = memref.generic_atomic_rmw %cell[] : memref<f32> {
  ^bb0(%current: f32):
    %next = arith.mulf %current, %current : f32
    memref.atomic_yield %next : f32
  } {note}
  return
}

func.func @transfers(%far: memref<8x8xf32>, %near: memref<64xf32, 2>, %tag: memref<1xi32>, %i: index) {
  memref.dma_start %far[%i, %i], %near[%i], %i, %tag[%i] : memref<8x8xf32>, memref<64xf32, 2>, memref<1xi32>
  memref.dma_start %near[%i], %far[%i, %i], %i, %tag[%i], %i, %i : memref<64xf32, 2>, memref<8x8xf32>, memref<1xi32>
  memref.dma_wait %tag[%i], %i : memref<1xi32>
  return
}

func.func @queries(%grid: memref<3x?xi32, 1>, %line: memref<4xi8>, %cell: memref<f32>, %any: memref<*xi32>, %i: index) {
  %size = memref.dim %grid, %i : memref<3x?xi32, 1>
  %rank = memref.rank %any : memref<*xi32>
  %address = memref.extract_aligned_pointer_as_index %any : memref<*xi32> -> index
  %base, %offset, %sizes:2, %strides:2 = memref.extract_strided_metadata %grid : memref<3x?xi32, 1> -> memref<i32, 1>, index, index, index, index, index
  %of_line:4 = memref.extract_strided_metadata %line : memref<4xi8> -> memref<i8>, index, index, index
  %of_cell:2 = memref.extract_strided_metadata %cell : memref<f32> -> memref<f32>, index {note}
  %sum = arith.addi %sizes#1, %strides#0 : index
  return
}

func.func @casts(%grid: memref<3x5xf32>, %bytes: memref<256xi8>, %shape: memref<1xindex>, %n: index) {
  %loose = memref.cast %grid : memref<3x5xf32> to memref<?x5xf32, strided<[?, 1], offset: ?>>
  %any = memref.cast %grid : memref<3x5xf32> to memref<*xf32>
  %moved = memref.memory_space_cast %any : memref<*xf32> to memref<*xf32, 4>
  %aligned = memref.assume_alignment %grid, 32 : memref<3x5xf32>
  %apart:2 = memref.distinct_objects %grid, %bytes : memref<3x5xf32>, memref<256xi8>
  %flat = memref.reshape %grid(%shape) : (memref<3x5xf32>, memref<1xindex>) -> memref<?xf32>
  %typed = memref.view %bytes[%n][%n] : memref<256xi8> to memref<?x2xf64>
  %other = memref.reinterpret_cast %any to offset: [%n], sizes: [2, %n], strides: [7, 1] : memref<*xf32> to memref<2x?xf32, strided<[7, 1], offset: ?>>
  %turned = memref.transpose %grid (row, column) -> (column, row) : memref<3x5xf32> to memref<5x3xf32, strided<[1, 5]>>
  return
}

func.func @subviews(%cube: memref<4x6x8xf32>, %rows: memref<?x?xf32>, %mapped: memref<4x6xf32, affine_map<(i, j)[s] -> (i * s + j * 2 + 5)>>, %i: index) {
  %inner = memref.subview %cube[1, 2, 3] [2, 2, 2] [1, 3, 2] : memref<4x6x8xf32> to memref<2x2x2xf32, strided<[48, 24, 2], offset: 67>>
  %whole = memref.subview %cube[0, 0, 0] [4, 6, 8] [1, 1, 1] : memref<4x6x8xf32> to memref<4x6x8xf32>
  // Either unit dimension can be the one that is kept.
  %first = memref.subview %cube[0, 0, %i] [1, 1, 3] [1, 1, 1] : memref<4x6x8xf32> to memref<1x3xf32, strided<[48, 1], offset: ?>>
  %second = memref.subview %cube[0, 0, %i] [1, 1, 3] [1, 1, 1] : memref<4x6x8xf32> to memref<1x3xf32, strided<[8, 1], offset: ?>>
  // A zero offset cancels a dynamic stride.
  %top = memref.subview %rows[0, 2] [%i, 1] [1, 1] : memref<?x?xf32> to memref<?xf32, strided<[?], offset: 2>>
  %of_map = memref.subview %mapped[0, 1] [2, 2] [1, 1] : memref<4x6xf32, affine_map<(i, j)[s] -> (i * s + j * 2 + 5)>> to memref<2x2xf32, strided<[?, 2], offset: 7>>
  return
}

func.func @regrouping(%cube: memref<4x?x8xf32>, %column: memref<4x1xf32, strided<[9, 1], offset: 3>>, %dense: memref<6xf32, strided<[1]>>, %point: memref<f32, strided<[], offset: 2>>, %n: index) {
  %flat = memref.collapse_shape %cube [[0, 1], [2]] : memref<4x?x8xf32> into memref<?x8xf32>
  %tiled = memref.expand_shape %flat [[0, 1], [2]] output_shape [%n, 2, 8] : memref<?x8xf32> into memref<?x2x8xf32>
  %line = memref.collapse_shape %column [[0, 1]] : memref<4x1xf32, strided<[9, 1], offset: 3>> into memref<4xf32, strided<[9], offset: 3>>
  %square = memref.expand_shape %line [[0, 1]] output_shape [2, 2] : memref<4xf32, strided<[9], offset: 3>> into memref<2x2xf32, strided<[18, 9], offset: 3>>
  // strided<[1]> counts as the identity.
  %plain = memref.expand_shape %dense [[0, 1]] output_shape [2, 3] : memref<6xf32, strided<[1]>> into memref<2x3xf32>
  %unit = memref.expand_shape %point [] output_shape [1, 1] : memref<f32, strided<[], offset: 2>> into memref<1x1xf32, strided<[1, 1], offset: 2>>
  return
}
