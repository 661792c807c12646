// RUN: tests/round-trip %s
// The irregular syntax of linalg, on tensors.

!row = tensor<8xf32>
!grid = tensor<4x8xf32>
#same = affine_map<(i, j) -> (i, j)>
#columns = affine_map<(i, j) -> (j)>
#sum = {indexing_maps = [#same, #columns], iterator_types = ["reduction", "parallel"]}

func.func @generic(%grid: !grid, %row: !row, %scale: f32, %lanes: vector<2xf32>,
                   %cell: memref<vector<2xf32>>) {
  %0 = linalg.generic #sum ins(%grid : !grid) outs(%row : !row) {
  ^bb0(%x: f32, %total: f32):
    %next = arith.addf %x, %total : f32
    linalg.yield %next : f32
  } -> !row
  %1:2 = linalg.generic {doc = "two \"results\"", library_call = "both", inline,
      indexing_maps = [#columns, affine_map<(i, j) -> ()>, #same, #same],
      iterator_types = ["parallel", "parallel"]}
      ins(%row, %scale : !row, f32) outs(%grid, %grid : !grid, !grid) attrs = {tag = 1} {
  ^bb0(%x: f32, %s: f32, %a: f32, %b: f32):
    %j = linalg.index 1 {tag} : index
    linalg.yield %x, %s {tag} : f32, f32
  } -> (!grid, !grid)
  linalg.generic {indexing_maps = [affine_map<() -> ()>, affine_map<() -> ()>], iterator_types = []}
      ins(%lanes : vector<2xf32>) outs(%cell : memref<vector<2xf32>>) {
  ^bb0(%x: vector<2xf32>, %old: vector<2xf32>):
    linalg.yield %x : vector<2xf32>
  }
  linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (7 - i)>],
                  iterator_types = ["parallel"]} ins(%row, %row : !row, !row) {
  ^bb0(%x: f32, %y: f32):
    linalg.yield
  }
  return
}

func.func @named(%grid: !grid, %square: tensor<8x8xf32>, %value: f32, %image: tensor<1x10x2xf32>,
                 %filter: tensor<3x2x5xf32>, %features: tensor<1x3x5xf32>) {
  %0 = linalg.fill ins(%value : f32) outs(%grid : !grid) {after} -> !grid
  %1 = linalg.matmul {before, cast = #linalg.type_fn<cast_signed>}
      ins(%grid, %square : !grid, tensor<8x8xf32>) outs(%0 : !grid) -> (!grid)
  %2 = linalg.matmul indexing_maps = [affine_map<(m, n, k) -> (m, k)>,
      affine_map<(m, n, k) -> (k, n)>, affine_map<(m, n, k) -> (m, n)>]
      ins(%grid, %square : !grid, tensor<8x8xf32>) outs(%0 : !grid) -> !grid
  // The windows reach index 8 of 10.
  %3 = linalg.conv_1d_nwc_wcf {strides = dense<3> : tensor<1xi64>}
      ins(%image, %filter : tensor<1x10x2xf32>, tensor<3x2x5xf32>)
      outs(%features : tensor<1x3x5xf32>) -> tensor<1x3x5xf32>
  %4 = linalg.elementwise kind=#linalg.elementwise_kind<mul>
      indexing_maps = [#same, affine_map<(i, j) -> ()>, #same] {tag}
      ins(%grid, %value : !grid, f32) outs(%grid : !grid) -> !grid
  return
}

func.func @map(%row: !row, %ints: tensor<8xi32>, %flags: tensor<8xi1>, %value: f32) {
  %0 = linalg.map { arith.addf } ins(%row, %row : !row, !row) outs(%row : !row) {tag}
  %1 = linalg.map { arith.mulf {fastmath = #arith.fastmath<fast>, tag} }
      ins(%row, %row : !row, !row) outs(%row : !row)
  %2 = linalg.map { arith.addi } ins(%ints, %ints : tensor<8xi32>, tensor<8xi32>)
      outs(%ints : tensor<8xi32>)
  %3 = linalg.map { arith.cmpf {predicate = 2} } ins(%row, %row : !row, !row)
      outs(%flags : tensor<8xi1>)
  %4 = linalg.map { other.scale {by = 2} } ins(%row : !row) outs(%row : !row)
  %has_short_form = linalg.map ins(%ints : tensor<8xi32>) outs(%row : !row) (%x: i32, %old: f32) {
    %y = arith.sitofp %x : i32 to f32
    linalg.yield %y : f32
  }
  %swapped = linalg.map ins(%row, %row : !row, !row) outs(%row : !row) {tag}
      (%x: f32, %y: f32, %old: f32) {
    %z = arith.subf %y, %x : f32
    linalg.yield %z : f32
  }
  %no_inputs = linalg.map outs(%row : !row) (%old: f32) {
    %i = linalg.index 0 : index
    linalg.yield %value : f32
  }
  return
}

func.func @reduce(%grid: !grid, %row: !row) {
  %0 = linalg.reduce { arith.maximumf } ins(%grid : !grid) outs(%row : !row) dimensions = [0] {tag}
  %input_first = linalg.reduce ins(%grid : !grid) outs(%row : !row) dimensions = [0]
      (%x: f32, %total: f32) {
    %next = arith.addf %x, %total : f32
    linalg.yield %next : f32
  }
  %1:2 = linalg.reduce ins(%grid, %grid : !grid, !grid) outs(%row, %row : !row, !row)
      dimensions = [0] (%x: f32, %y: f32, %a: f32, %b: f32) {
    linalg.yield %y, %a : f32, f32
  }
  return
}

func.func @rearrange(%grid: !grid, %row: !row, %flipped: tensor<8x4xf32>) {
  %0 = linalg.transpose ins(%grid : !grid) outs(%flipped : tensor<8x4xf32>) permutation = [1, 0] {tag}
  %1 = linalg.broadcast ins(%row : !row) outs(%grid : !grid) dimensions = [0]
  %2 = linalg.broadcast ins(%row : !row) outs(%row : !row) dimensions = []
  return
}

func.func @softmax(%grid: !grid, %buffer: memref<4x?xf32>) {
  %0 = linalg.softmax {tag} dimension(1) ins(%grid : !grid) outs(%grid : !grid) -> !grid
  linalg.softmax dimension(0) ins(%buffer : memref<4x?xf32>) outs(%buffer : memref<4x?xf32>)
  return
}

func.func @tiles(%grid: !grid, %even: tensor<2x2x4x2xf32>, %padded: tensor<3x4x3xf32>,
                 %any: tensor<4x?x?xf32>, %zero: f32, %size: index) {
  %0 = linalg.pack %grid inner_dims_pos = [1, 0] inner_tiles = [4, 2] into %even {tag}
      : !grid -> tensor<2x2x4x2xf32>
  %1 = linalg.pack %grid padding_value(%zero : f32) outer_dims_perm = [1, 0] inner_dims_pos = [1]
      inner_tiles = [3] into %padded : !grid -> tensor<3x4x3xf32>
  %2 = linalg.pack %grid inner_dims_pos = [1] inner_tiles = [%size] into %any
      : !grid -> tensor<4x?x?xf32>
  %3 = linalg.unpack %1 outer_dims_perm = [1, 0] inner_dims_pos = [1] inner_tiles = [3] into %grid
      : tensor<3x4x3xf32> -> !grid
  %4 = linalg.unpack %2 inner_dims_pos = [1] inner_tiles = [%size] into %grid
      : tensor<4x?x?xf32> -> !grid
  return
}

func.func @winograd(%filter: tensor<7x3x1x5xf32>, %filters: tensor<4x1x5x7xf32>,
                    %image: tensor<1x10x14x5xf32>, %tiles: tensor<6x6x2x3x1x5xf32>,
                    %output: tensor<1x4x6x5xf32>) {
  %0 = linalg.winograd_filter_transform fmr(F_2_3) ins(%filter : tensor<7x3x1x5xf32>)
      outs(%filters : tensor<4x1x5x7xf32>) -> tensor<4x1x5x7xf32>
  %1 = linalg.winograd_input_transform {tag} fmr(F_4_3) ins(%image : tensor<1x10x14x5xf32>)
      outs(%tiles : tensor<6x6x2x3x1x5xf32>) -> tensor<6x6x2x3x1x5xf32>
  %2 = linalg.winograd_output_transform fmr(F_2_5) ins(%1 : tensor<6x6x2x3x1x5xf32>)
      outs(%output : tensor<1x4x6x5xf32>) -> tensor<1x4x6x5xf32>
  return
}
