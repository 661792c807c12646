// RUN: bufd-opt %s --split-input-file --verify-diagnostics

func.func @f(%v: tensor<4xf32>) {
  // expected-error @+1 {{has 1 indexing map(s) for 2 operand(s)}}
  %0 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>],
      iterator_types = ["parallel"]}
      ins(%v : tensor<4xf32>) outs(%v : tensor<4xf32>) {
  ^bb0(%a: f32, %b: f32):
    linalg.yield %a : f32
  } -> tensor<4xf32>
  return
}

// -----

func.func @f(%v: tensor<4xf32>) {
  // expected-error @+1 {{has symbols in indexing map #0}}
  %0 = linalg.generic {indexing_maps = [affine_map<(i)[s] -> (i + s)>, affine_map<(i) -> (i)>],
      iterator_types = ["parallel"]}
      ins(%v : tensor<4xf32>) outs(%v : tensor<4xf32>) {
  ^bb0(%a: f32, %b: f32):
    linalg.yield %a : f32
  } -> tensor<4xf32>
  return
}

// -----

func.func @f(%v: tensor<4xf32>) {
  // expected-error @+1 {{has 1 loop(s), but indexing map #1 has 2 dimension(s)}}
  %0 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i, j) -> (i)>],
      iterator_types = ["parallel"]}
      ins(%v : tensor<4xf32>) outs(%v : tensor<4xf32>) {
  ^bb0(%a: f32, %b: f32):
    linalg.yield %a : f32
  } -> tensor<4xf32>
  return
}

// -----

func.func @f(%v: tensor<4xf32>, %m: tensor<4x4xf32>) {
  // expected-error @+1 {{indexes operand #0 of type 'tensor<4x4xf32>' with 1 subscript(s)}}
  %0 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
      iterator_types = ["parallel"]}
      ins(%m : tensor<4x4xf32>) outs(%v : tensor<4xf32>) {
  ^bb0(%a: f32, %b: f32):
    linalg.yield %a : f32
  } -> tensor<4xf32>
  return
}

// -----

func.func @f(%v: tensor<4xf32>) {
  // expected-error @+1 {{has no operand dimension that gives the size of loop 1}}
  %0 = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i + j)>, affine_map<(i, j) -> (i)>],
      iterator_types = ["parallel", "parallel"]}
      ins(%v : tensor<4xf32>) outs(%v : tensor<4xf32>) {
  ^bb0(%a: f32, %b: f32):
    linalg.yield %a : f32
  } -> tensor<4xf32>
  return
}

// -----

func.func @f(%v: tensor<4xf32>, %w: tensor<5xf32>) {
  // expected-error @+1 {{has size 4 in dimension 0 of operand #1, but loop 0 has size 5}}
  %0 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
      iterator_types = ["parallel"]}
      ins(%w : tensor<5xf32>) outs(%v : tensor<4xf32>) {
  ^bb0(%a: f32, %b: f32):
    linalg.yield %a : f32
  } -> tensor<4xf32>
  return
}

// -----

func.func @f(%v: tensor<4xf32>) {
  // expected-error @+1 {{indexes it from 1 to 4}}
  %0 = linalg.generic {indexing_maps = [affine_map<(i) -> (i + 1)>, affine_map<(i) -> (i)>],
      iterator_types = ["parallel"]}
      ins(%v : tensor<4xf32>) outs(%v : tensor<4xf32>) {
  ^bb0(%a: f32, %b: f32):
    linalg.yield %a : f32
  } -> tensor<4xf32>
  return
}

// -----

func.func @f(%v: tensor<4xf32>) {
  // expected-error @+1 {{indexes it from 2 to -1}}
  %0 = linalg.generic {indexing_maps = [affine_map<(i) -> (2 - i)>, affine_map<(i) -> (i)>],
      iterator_types = ["parallel"]}
      ins(%v : tensor<4xf32>) outs(%v : tensor<4xf32>) {
  ^bb0(%a: f32, %b: f32):
    linalg.yield %a : f32
  } -> tensor<4xf32>
  return
}

// -----

func.func @f(%v: tensor<4xf32>) {
  // expected-error @+1 {{iterator_types}}
  %0 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
      iterator_types = ["window"]}
      ins(%v : tensor<4xf32>) outs(%v : tensor<4xf32>) {
  ^bb0(%a: f32, %b: f32):
    linalg.yield %a : f32
  } -> tensor<4xf32>
  return
}

// -----

func.func @f(%v: tensor<4xf32>) {
  // expected-error @+1 {{has 1 payload argument(s) for 2 operand(s)}}
  %0 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
      iterator_types = ["parallel"]}
      ins(%v : tensor<4xf32>) outs(%v : tensor<4xf32>) {
  ^bb0(%a: f32):
    linalg.yield %a : f32
  } -> tensor<4xf32>
  return
}

// -----

func.func @f(%v: tensor<4xf32>, %n: tensor<4xi32>) {
  // expected-error @+1 {{has payload argument #0 of type 'f32' for an operand of type 'tensor<4xi32>'}}
  %0 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
      iterator_types = ["parallel"]}
      ins(%n : tensor<4xi32>) outs(%v : tensor<4xf32>) {
  ^bb0(%a: f32, %b: f32):
    linalg.yield %a : f32
  } -> tensor<4xf32>
  return
}

// -----

func.func @f(%v: tensor<4xf32>) {
  %0 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>],
      iterator_types = ["parallel"]}
      outs(%v : tensor<4xf32>) {
  ^bb0(%a: f32):
    // expected-error @+1 {{yields 2 value(s) for 1 init(s)}}
    linalg.yield %a, %a : f32, f32
  } -> tensor<4xf32>
  return
}

// -----

func.func @f(%v: tensor<4xf32>, %n: tensor<4xi32>) {
  %0 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
      iterator_types = ["parallel"]}
      ins(%n : tensor<4xi32>) outs(%v : tensor<4xf32>) {
  ^bb0(%a: i32, %b: f32):
    // expected-error @+1 {{yields 'i32' for an init of type 'tensor<4xf32>'}}
    linalg.yield %a : i32
  } -> tensor<4xf32>
  return
}

// -----

func.func @f(%v: tensor<4xf32>) {
  %0 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>],
      iterator_types = ["parallel"]}
      outs(%v : tensor<4xf32>) {
  ^bb0(%a: f32):
    // expected-error @+1 {{asks for loop 1 of 1}}
    %i = linalg.index 1 : index
    linalg.yield %a : f32
  } -> tensor<4xf32>
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{must be directly in the payload of a linalg op}}
  %0 = linalg.index 0 : index
  return
}

// -----

func.func @f(%x: f32) {
  // expected-error @+1 {{has neither a tensor nor a memref}}
  linalg.generic {indexing_maps = [affine_map<() -> ()>],
      iterator_types = []}
      ins(%x : f32) {
  ^bb0(%a: f32):
    linalg.yield
  }
  return
}

// -----

func.func @f(%v: tensor<4xf32>, %buffer: memref<4xf32>) {
  // expected-error @+1 {{mixes tensors and memrefs}}
  linalg.copy ins(%v : tensor<4xf32>) outs(%buffer : memref<4xf32>)
  return
}

// -----

func.func @f(%v: tensor<4xf32>) {
  // expected-error @+1 {{has 0 result(s) for 1 tensor init(s)}}
  linalg.copy ins(%v : tensor<4xf32>) outs(%v : tensor<4xf32>)
  return
}

// -----

func.func @f(%v: tensor<4xf32>) {
  // expected-error @+1 {{has result #0 of type 'tensor<?xf32>' for an init of type 'tensor<4xf32>'}}
  %0 = linalg.copy ins(%v : tensor<4xf32>) outs(%v : tensor<4xf32>) -> tensor<?xf32>
  return
}

// -----

func.func @f(%v: tensor<4xf32>, %u: tensor<*xf32>) {
  // expected-error @+1 {{has operand #0 of unranked type}}
  %0 = linalg.copy ins(%u : tensor<*xf32>) outs(%v : tensor<4xf32>) -> tensor<4xf32>
  return
}

// -----

func.func @f(%buffer: memref<4xf32>, %lanes: vector<4xf32>) {
  // expected-error @+1 {{not a tensor or a memref}}
  linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> ()>],
      iterator_types = ["parallel"]}
      ins(%buffer : memref<4xf32>) outs(%lanes : vector<4xf32>) {
  ^bb0(%a: f32, %b: vector<4xf32>):
    linalg.yield %b : vector<4xf32>
  }
  return
}

// -----

func.func @f(%v: tensor<4xf32>) {
  // expected-error @+1 {{takes 2 input(s) and one init, but has 2 operand(s)}}
  %0 = linalg.add ins(%v : tensor<4xf32>) outs(%v : tensor<4xf32>) -> tensor<4xf32>
  return
}

// -----

func.func @f(%v: tensor<4xf32>) {
  // expected-error @+1 {{takes 2 input(s) and one init}}
  %0:2 = linalg.add ins(%v : tensor<4xf32>) outs(%v, %v : tensor<4xf32>, tensor<4xf32>)
      -> (tensor<4xf32>, tensor<4xf32>)
  return
}

// -----

func.func @f(%h: tensor<4xf16>, %bf: tensor<4xbf16>) {
  // expected-error @+1 {{cannot convert 'f16' to 'bf16'}}
  %0 = linalg.copy ins(%h : tensor<4xf16>) outs(%bf : tensor<4xbf16>) -> tensor<4xbf16>
  return
}

// -----

func.func @f(%n: tensor<4xi32>) {
  // expected-error @+1 {{cannot apply 'exp' to 'i32'}}
  %0 = linalg.exp ins(%n : tensor<4xi32>) outs(%n : tensor<4xi32>) -> tensor<4xi32>
  return
}

// -----

func.func @f(%v: tensor<4xf32>, %h: tensor<4xf16>) {
  // expected-error @+1 {{cannot apply 'add' to 'f16' and 'f32'}}
  %0 = linalg.add ins(%h, %v : tensor<4xf16>, tensor<4xf32>) outs(%v : tensor<4xf32>) -> tensor<4xf32>
  return
}

// -----

func.func @f(%v: tensor<4xf32>, %double: f64) {
  // expected-error @+1 {{cannot fill 'tensor<4xf32>' with a value of type 'f64'}}
  %0 = linalg.fill ins(%double : f64) outs(%v : tensor<4xf32>) -> tensor<4xf32>
  return
}

// -----

func.func @f(%v: tensor<4xf32>) {
  // expected-error @+1 {{cannot fill 'tensor<4xf32>' with a value of type 'tensor<4xf32>'}}
  %0 = linalg.fill ins(%v : tensor<4xf32>) outs(%v : tensor<4xf32>) -> tensor<4xf32>
  return
}

// -----

func.func @f(%v: tensor<4xf32>) {
  // expected-error @+1 {{needs a 'kind'}}
  %0 = linalg.elementwise kind=1 ins(%v : tensor<4xf32>) outs(%v : tensor<4xf32>) -> tensor<4xf32>
  return
}

// -----

func.func @f(%v: tensor<4xf32>) {
  // expected-error @+1 {{has a 'fun' that is no known #linalg.unary_fn}}
  %0 = linalg.elemwise_unary {fun = #linalg.unary_fn<add>}
      ins(%v : tensor<4xf32>) outs(%v : tensor<4xf32>) -> tensor<4xf32>
  return
}

// -----

func.func @f(%c: tensor<4x4x4xf32>) {
  // expected-error @+1 {{needs 'strides' to be a dense constant of type 'tensor<1xi64>'}}
  %0 = linalg.conv_1d_nwc_wcf {strides = dense<1> : tensor<2xi64>}
      ins(%c, %c : tensor<4x4x4xf32>, tensor<4x4x4xf32>) outs(%c : tensor<4x4x4xf32>)
      -> tensor<4x4x4xf32>
  return
}

// -----

func.func @f(%v: tensor<4xf32>, %w: tensor<5xf32>) {
  // expected-error @+1 {{indexes it from 0 to 6}}
  %0 = linalg.conv_1d ins(%w, %v : tensor<5xf32>, tensor<4xf32>) outs(%v : tensor<4xf32>)
      -> tensor<4xf32>
  return
}

// -----

func.func @f(%m: tensor<4x4xf32>) {
  // expected-error @+1 {{needs indexing map #0 to be a transpose or a broadcast}}
  %0 = linalg.matmul indexing_maps = [affine_map<(m, n, k) -> (n, k)>,
      affine_map<(m, n, k) -> (k, n)>,
      affine_map<(m, n, k) -> (m, n)>]
      ins(%m, %m : tensor<4x4xf32>, tensor<4x4xf32>) outs(%m : tensor<4x4xf32>) -> tensor<4x4xf32>
  return
}

// -----

func.func @f(%v: tensor<4xf32>, %m: tensor<4x4xf32>) {
  // expected-error @+1 {{needs indexing map #1 to be a transpose or a broadcast}}
  %0 = linalg.matmul indexing_maps = [affine_map<(m, n, k) -> (m, k)>,
      affine_map<(m, n, k) -> (n)>,
      affine_map<(m, n, k) -> (m, n)>]
      ins(%m, %v : tensor<4x4xf32>, tensor<4xf32>) outs(%m : tensor<4x4xf32>) -> tensor<4x4xf32>
  return
}

// -----

func.func @f(%c: tensor<4x4x4xf32>) {
  // expected-error @+1 {{needs indexing map #0 to be a transpose or a broadcast}}
  %0 = linalg.batch_matmul indexing_maps = [affine_map<(b, m, n, k) -> (m, b, k)>,
      affine_map<(b, m, n, k) -> (b, k, n)>,
      affine_map<(b, m, n, k) -> (b, m, n)>]
      ins(%c, %c : tensor<4x4x4xf32>, tensor<4x4x4xf32>)
      outs(%c : tensor<4x4x4xf32>) -> tensor<4x4x4xf32>
  return
}

// -----

func.func @f(%m: tensor<4x4xf32>, %c: tensor<4x4x4xf32>) {
  // expected-error @+1 {{needs indexing map #2 to be}}
  %0 = linalg.batch_reduce_matmul indexing_maps = [affine_map<(b, m, n, k) -> (b, m, k)>,
      affine_map<(b, m, n, k) -> (b, k, n)>,
      affine_map<(b, m, n, k) -> (n, m)>]
      ins(%c, %c : tensor<4x4x4xf32>, tensor<4x4x4xf32>) outs(%m : tensor<4x4xf32>) -> tensor<4x4xf32>
  return
}

// -----

func.func @f(%v: tensor<4xf32>, %m: tensor<4x4xf32>) {
  // expected-error @+1 {{needs each result of indexing map #2 to be a different loop}}
  %0 = linalg.contract indexing_maps = [affine_map<(m, n, k) -> (m, k)>,
      affine_map<(m, n, k) -> (k, n)>,
      affine_map<(m, n, k) -> (m + n)>]
      ins(%m, %m : tensor<4x4xf32>, tensor<4x4xf32>) outs(%v : tensor<4xf32>) -> tensor<4xf32>
  return
}

// -----

func.func @f(%v: tensor<4xf32>, %m: tensor<4x4xf32>) {
  // expected-error @+1 {{sums over loop 1, which indexes only one input}}
  %0 = linalg.contract indexing_maps = [affine_map<(m, n, k) -> (m, k)>,
      affine_map<(m, n, k) -> (k, n)>,
      affine_map<(m, n, k) -> (m)>]
      ins(%m, %m : tensor<4x4xf32>, tensor<4x4xf32>) outs(%v : tensor<4xf32>) -> tensor<4xf32>
  return
}

// -----

func.func @f(%v: tensor<4xf32>, %m: tensor<4x4xf32>) {
  // expected-error @+1 {{needs a payload that adds the product of its inputs to its init}}
  %0 = "linalg.matvec"(%m, %v, %v) <{operandSegmentSizes = array<i32: 2, 1>}> ({
  ^bb0(%a: f32, %b: f32, %total: f32):
    %square = arith.mulf %a, %a : f32
    %sum = arith.addf %total, %square : f32
    linalg.yield %sum : f32
  }) : (tensor<4x4xf32>, tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  return
}

// -----

func.func @f(%v: tensor<4xf32>, %m: tensor<4x4xf32>) {
  // expected-error @+1 {{sums over no loop}}
  %0 = linalg.contract indexing_maps = [affine_map<(m, n) -> (m)>,
      affine_map<(m, n) -> (n)>,
      affine_map<(m, n) -> (m, n)>]
      ins(%v, %v : tensor<4xf32>, tensor<4xf32>) outs(%m : tensor<4x4xf32>) -> tensor<4x4xf32>
  return
}

// -----

func.func @f(%v: tensor<4xf32>, %d: tensor<?xf32>) {
  // expected-error @+1 {{needs dimension 0 of 'tensor<?xf32>' to equal dimension 0 of 'tensor<4xf32>'}}
  %0 = linalg.map { math.exp } ins(%d : tensor<?xf32>) outs(%v : tensor<4xf32>)
  return
}

// -----

func.func @f(%v: tensor<4xf32>) {
  // expected-error @+1 {{other.scale}}
  %0 = linalg.map { other.scale } ins(%v : tensor<4xf32>) outs(%v : tensor<4xf32>)
  return
}

// -----

func.func @f(%v: tensor<4xf32>) {
  // expected-error @+1 {{expected outs(...) with one init}}
  linalg.map { math.exp } ins(%v : tensor<4xf32>) {}
  return
}

// -----

func.func @f(%v: tensor<4xf32>, %m: tensor<4x4xf32>) {
  // expected-error @+1 {{as many inits as inputs}}
  %0 = linalg.reduce { arith.addf } ins(%m, %m : tensor<4x4xf32>, tensor<4x4xf32>) outs(%v : tensor<4xf32>) dimensions = [0]
  return
}

// -----

func.func @f(%v: tensor<4xf32>, %m: tensor<4x4xf32>) {
  // expected-error @+1 {{has 2 in 'dimensions', which is out of range for rank 2}}
  %0 = linalg.reduce { arith.addf } ins(%m : tensor<4x4xf32>) outs(%v : tensor<4xf32>) dimensions = [2]
  return
}

// -----

func.func @f(%v: tensor<4xf32>, %c: tensor<4x4x4xf32>) {
  // expected-error @+1 {{needs 'dimensions' in increasing order}}
  %0 = linalg.reduce { arith.addf } ins(%c : tensor<4x4x4xf32>) outs(%v : tensor<4xf32>)
      dimensions = [1, 0]
  return
}

// -----

func.func @f(%v: tensor<4xf32>, %r: tensor<4x6xf32>) {
  // expected-error @+1 {{needs dimension 0 of 'tensor<4xf32>' to equal dimension 1 of 'tensor<4x6xf32>'}}
  %0 = linalg.reduce { arith.addf } ins(%r : tensor<4x6xf32>) outs(%v : tensor<4xf32>) dimensions = [0]
  return
}

// -----

func.func @f(%m: tensor<4x4xf32>) {
  // expected-error @+1 {{needs a permutation of 2 dimension(s)}}
  %0 = linalg.transpose ins(%m : tensor<4x4xf32>) outs(%m : tensor<4x4xf32>) permutation = [0]
  return
}

// -----

func.func @f(%m: tensor<4x4xf32>) {
  // expected-error @+1 {{has 1 twice in 'permutation'}}
  %0 = linalg.transpose ins(%m : tensor<4x4xf32>) outs(%m : tensor<4x4xf32>) permutation = [1, 1]
  return
}

// -----

func.func @f(%r: tensor<4x6xf32>) {
  // expected-error @+1 {{needs dimension 0 of 'tensor<4x6xf32>' to equal dimension 1}}
  %0 = linalg.transpose ins(%r : tensor<4x6xf32>) outs(%r : tensor<4x6xf32>) permutation = [1, 0]
  return
}

// -----

func.func @f(%v: tensor<4xf32>, %m: tensor<4x4xf32>) {
  // expected-error @+1 {{has -1 in 'dimensions'}}
  %0 = linalg.broadcast ins(%v : tensor<4xf32>) outs(%m : tensor<4x4xf32>) dimensions = [-1]
  return
}

// -----

func.func @f(%v: tensor<4xf32>, %c: tensor<4x4x4xf32>) {
  // expected-error @+1 {{indexes operand #0 of type 'tensor<4xf32>' with 2 subscript(s)}}
  %0 = linalg.broadcast ins(%v : tensor<4xf32>) outs(%c : tensor<4x4x4xf32>) dimensions = [0]
  return
}

// -----

func.func @f(%v: tensor<4xf32>) {
  // expected-error @+1 {{has no dimension 1 in 'tensor<4xf32>'}}
  %0 = linalg.softmax dimension(1) ins(%v : tensor<4xf32>) outs(%v : tensor<4xf32>) -> tensor<4xf32>
  return
}

// -----

func.func @f(%v: tensor<4xf32>, %w: tensor<5xf32>) {
  // expected-error @+1 {{has 'tensor<4xf32>' where it needs the shape of 'tensor<5xf32>'}}
  %0 = linalg.softmax dimension(0) ins(%w : tensor<5xf32>) outs(%v : tensor<4xf32>) -> tensor<4xf32>
  return
}

// -----

func.func @f(%v: tensor<4xf32>, %h: tensor<4xf16>) {
  // expected-error @+1 {{to have one element type}}
  %0 = linalg.softmax dimension(0) ins(%h : tensor<4xf16>) outs(%v : tensor<4xf32>) -> tensor<4xf32>
  return
}

// -----

func.func @f(%v: tensor<4xf32>, %p: tensor<2x2xf32>) {
  // expected-error @+1 {{has a tile of size 0}}
  %0 = linalg.pack %v inner_dims_pos = [0] inner_tiles = [0]
      into %p : tensor<4xf32> -> tensor<2x2xf32>
  return
}

// -----

func.func @f(%v: tensor<4xf32>, %p: tensor<2x2xf32>) {
  // expected-error @+1 {{has 1 in 'inner_dims_pos'}}
  %0 = linalg.pack %v inner_dims_pos = [1] inner_tiles = [2]
      into %p : tensor<4xf32> -> tensor<2x2xf32>
  return
}

// -----

func.func @f(%v: tensor<4xf32>, %p: tensor<2x2xf32>) {
  // expected-error @+1 {{has 2 tile size(s) for 1 tiled dimension(s)}}
  %0 = linalg.pack %v inner_dims_pos = [0] inner_tiles = [2, 2]
      into %p : tensor<4xf32> -> tensor<2x2xf32>
  return
}

// -----

func.func @f(%m: tensor<4x4xf32>, %c: tensor<4x4x4xf32>) {
  // expected-error @+1 {{needs 'outer_dims_perm' to be empty or to list all 2 dimensions}}
  %0 = linalg.pack %m outer_dims_perm = [0] inner_dims_pos = [0] inner_tiles = [4]
      into %c : tensor<4x4xf32> -> tensor<4x4x4xf32>
  return
}

// -----

func.func @f(%v: tensor<4xf32>, %c: tensor<4x4x4xf32>) {
  // expected-error @+1 {{needs a packed type of rank 2}}
  %0 = linalg.unpack %c inner_dims_pos = [0] inner_tiles = [4]
      into %v : tensor<4x4x4xf32> -> tensor<4xf32>
  return
}

// -----

func.func @f(%v: tensor<4xf32>, %size: index, %p: tensor<2x2xf32>) {
  // expected-error @+1 {{needs dimension 1 of 'tensor<2x2xf32>' to be the size of tile #0}}
  %0 = linalg.pack %v inner_dims_pos = [0] inner_tiles = [%size]
      into %p : tensor<4xf32> -> tensor<2x2xf32>
  return
}

// -----

func.func @f(%v: tensor<4xf32>, %p3: tensor<2x3xf32>) {
  // expected-error @+1 {{needs dimension 1 of 'tensor<2x3xf32>' to be the size of tile #0}}
  %0 = linalg.pack %v inner_dims_pos = [0] inner_tiles = [2]
      into %p3 : tensor<4xf32> -> tensor<2x3xf32>
  return
}

// -----

func.func @f(%v: tensor<4xf32>, %p3: tensor<2x3xf32>) {
  // expected-error @+1 {{needs a padding value}}
  %0 = linalg.pack %v inner_dims_pos = [0] inner_tiles = [3]
      into %p3 : tensor<4xf32> -> tensor<2x3xf32>
  return
}

// -----

func.func @f(%v: tensor<4xf32>, %double: f64, %p3: tensor<2x3xf32>) {
  // expected-error @+1 {{cannot pad 'tensor<4xf32>' with a value of type 'f64'}}
  %0 = linalg.pack %v padding_value(%double : f64) inner_dims_pos = [0] inner_tiles = [3]
      into %p3 : tensor<4xf32> -> tensor<2x3xf32>
  return
}

// -----

func.func @f(%v: tensor<4xf32>, %p32: tensor<3x2xf32>) {
  // expected-error @+1 {{has 'tensor<3x2xf32>' where it needs the shape of 'tensor<2x2xf32>'}}
  %0 = linalg.unpack %p32 inner_dims_pos = [0] inner_tiles = [2]
      into %v : tensor<3x2xf32> -> tensor<4xf32>
  return
}

// -----

func.func @f(%v: tensor<4xf32>, %p: tensor<2x2xf32>) {
  // expected-error @+1 {{has 0 operand(s) for 1 dynamic tile size(s)}}
  %0 = "linalg.unpack"(%p, %v) <{inner_dims_pos = array<i64: 0>,
      static_inner_tiles = array<i64: -9223372036854775808>}>
      : (tensor<2x2xf32>, tensor<4xf32>) -> tensor<4xf32>
  return
}

// -----

func.func @f(%image: tensor<1x6x6x5xf32>) {
  // expected-error @+1 {{needs an input of rank 4 and an output of rank 6}}
  %0 = linalg.winograd_input_transform fmr(F_2_3) ins(%image : tensor<1x6x6x5xf32>)
      outs(%image : tensor<1x6x6x5xf32>) -> tensor<1x6x6x5xf32>
  return
}

// -----

func.func @f(%filter: tensor<2x3x3x5xf32>, %image: tensor<1x6x6x5xf32>) {
  // expected-error @+1 {{needs a filter whose height and width are 5 or 1}}
  %0 = linalg.winograd_filter_transform fmr(F_2_5) ins(%filter : tensor<2x3x3x5xf32>)
      outs(%image : tensor<1x6x6x5xf32>) -> tensor<1x6x6x5xf32>
  return
}

// -----

func.func @f(%point: tensor<2x1x1x5xf32>, %image: tensor<1x6x6x5xf32>) {
  // expected-error @+1 {{has nothing to transform in a 1x1 filter}}
  %0 = linalg.winograd_filter_transform fmr(F_2_3) ins(%point : tensor<2x1x1x5xf32>)
      outs(%image : tensor<1x6x6x5xf32>) -> tensor<1x6x6x5xf32>
  return
}

// -----

func.func @f(%filter: tensor<2x3x3x5xf32>, %image: tensor<1x6x6x5xf32>) {
  // expected-error @+1 {{needs the shape of 'tensor<4x4x5x2xf32>'}}
  %0 = linalg.winograd_filter_transform fmr(F_2_3) ins(%filter : tensor<2x3x3x5xf32>)
      outs(%image : tensor<1x6x6x5xf32>) -> tensor<1x6x6x5xf32>
  return
}

// -----

func.func @f(%image: tensor<1x6x6x5xf32>, %tiles: tensor<4x4x2x2x1x5xf32>) {
  // expected-error @+1 {{needs the shape of 'tensor<6x6x1x1x1x5xf32>'}}
  %0 = linalg.winograd_input_transform fmr(F_4_3) ins(%image : tensor<1x6x6x5xf32>)
      outs(%tiles : tensor<4x4x2x2x1x5xf32>) -> tensor<4x4x2x2x1x5xf32>
  return
}

// -----

func.func @f(%image: tensor<1x6x6x5xf32>, %tiles: tensor<4x4x2x2x1x5xf32>) {
  // expected-error @+1 {{needs tiles whose height and width are 6 or 1}}
  %0 = linalg.winograd_output_transform fmr(F_4_3) ins(%tiles : tensor<4x4x2x2x1x5xf32>)
      outs(%image : tensor<1x6x6x5xf32>) -> tensor<1x6x6x5xf32>
  return
}

// -----

func.func @f(%image: tensor<1x6x6x5xf32>, %tiles: tensor<4x4x2x2x1x5xf32>) {
  // expected-error @+1 {{needs the shape of 'tensor<1x4x4x5xf32>'}}
  %0 = linalg.winograd_output_transform fmr(F_2_3) ins(%tiles : tensor<4x4x2x2x1x5xf32>)
      outs(%image : tensor<1x6x6x5xf32>) -> tensor<1x6x6x5xf32>
  return
}
