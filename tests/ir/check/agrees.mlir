// A model that is far too large to compute agrees with its forms under each kind of pipeline.
// RUN: bufd-opt %s --check --outline-and-bufferize -o %t.out 2>&1 | FileCheck %s --allow-empty --check-prefix=QUIET
// RUN: bufd check %s %t.out | FileCheck %s
// RUN: bufd-opt %s --check --eliminate-empty-tensors --convert-elementwise-to-linalg --one-shot-bufferize='bufferize-function-boundaries function-boundary-type-conversion=identity-layout-map' --buffer-results-to-out-params='modify-public-functions hoist-static-allocs' --buffer-deallocation-pipeline --plan-buffers=arena --emit=json -o %t.json 2>&1 | FileCheck %s --allow-empty --check-prefix=QUIET
// RUN: bufd check %s %t.json | FileCheck %s
// RUN: mlir-opt %s --convert-elementwise-to-linalg --one-shot-bufferize=bufferize-function-boundaries --buffer-deallocation-pipeline | bufd check %s - | FileCheck %s
// RUN: bufd-opt tests/ir/plan-buffers/accelerator.mlir --dialect-file=docs/examples/accelerator.json --plan-buffers=arena --check -o %t.npu 2>&1 | FileCheck %s --allow-empty --check-prefix=QUIET
// QUIET-NOT: {{error|warning}}
// CHECK: The modules agree: 3 functions on {{[0-9]+}} inputs, {{[1-9][0-9]*}} by fingerprints.

!x = tensor<256x1024xf32>
!w = tensor<1024x1024xf32>

func.func @layer(%x: !x, %weights: tensor<3145728xf32>, %rows: tensor<256xi32>) -> (!x, tensor<258x1026xf32>) {
  %zero = arith.constant 0.0 : f32
  %half = arith.constant dense<0.5> : !x
  %flat = tensor.extract_slice %weights[1048576] [1048576] [1] : tensor<3145728xf32> to tensor<1048576xf32>
  %w = tensor.expand_shape %flat [[0, 1]] output_shape [1024, 1024] : tensor<1048576xf32> into !w
  %ew = tensor.empty() : !w
  %wt = linalg.transpose ins(%w : !w) outs(%ew : !w) permutation = [1, 0]
  %e = tensor.empty() : !x
  %zeros = linalg.fill ins(%zero : f32) outs(%e : !x) -> !x
  %product = linalg.matmul ins(%x, %wt : !x, !w) outs(%zeros : !x) -> !x
  %bias = tensor.extract_slice %weights[7] [1024] [2] : tensor<3145728xf32> to tensor<1024xf32>
  %biases = linalg.broadcast ins(%bias : tensor<1024xf32>) outs(%e : !x) dimensions = [0]
  %sum = arith.addf %product, %biases : !x
  %scaled = arith.mulf %sum, %half : !x
  %left = tensor.extract_slice %scaled[0, 0] [256, 512] [1, 1] : !x to tensor<256x512xf32>
  %right = tensor.extract_slice %scaled[0, 512] [256, 512] [1, 1] : !x to tensor<256x512xf32>
  %negated = arith.negf %right : tensor<256x512xf32>
  %rotated = tensor.concat dim(1) %negated, %left : (tensor<256x512xf32>, tensor<256x512xf32>) -> !x
  %gathered = tensor.generate {
  ^bb0(%i: index, %j: index):
    %row = tensor.extract %rows[%i] : tensor<256xi32>
    %at = arith.index_cast %row : i32 to index
    %v = tensor.extract %rotated[%at, %j] : !x
    tensor.yield %v : f32
  } : !x
  %weighed = linalg.softmax dimension(1) ins(%gathered : !x) outs(%e : !x) -> !x
  %activated = math.tanh %weighed : !x
  %padded = tensor.pad %activated low[1, 1] high[1, 1] {
  ^bb0(%i: index, %j: index):
    tensor.yield %zero : f32
  } : !x to tensor<258x1026xf32>
  return %activated, %padded : !x, tensor<258x1026xf32>
}

func.func @tiles(%x: !x, %w: !w, %init: !x) -> !x {
  %r = scf.forall (%i, %j) = (0, 0) to (256, 1024) step (64, 128) shared_outs(%out = %init) -> !x {
    %a = tensor.extract_slice %x[%i, 0] [64, 1024] [1, 1] : !x to tensor<64x1024xf32>
    %b = tensor.extract_slice %w[0, %j] [1024, 128] [1, 1] : !w to tensor<1024x128xf32>
    %c = tensor.extract_slice %out[%i, %j] [64, 128] [1, 1] : !x to tensor<64x128xf32>
    %d = linalg.matmul ins(%a, %b : tensor<64x1024xf32>, tensor<1024x128xf32>) outs(%c : tensor<64x128xf32>) -> tensor<64x128xf32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %d into %out[%i, %j] [64, 128] [1, 1] : tensor<64x128xf32> into !x
    }
  }
  return %r : !x
}

func.func @loops(%t: tensor<9000x9000xf16>, %flag: i1) -> tensor<9000x9000xf16> {
  %0 = arith.constant 0 : index
  %1 = arith.constant 1 : index
  %n = arith.constant 9000 : index
  %r = scf.for %i = %0 to %n step %1 iter_args(%a = %t) -> tensor<9000x9000xf16> {
    %s = scf.for %j = %0 to %n step %1 iter_args(%b = %a) -> tensor<9000x9000xf16> {
      %v = tensor.extract %t[%j, %i] : tensor<9000x9000xf16>
      %is_nan = arith.cmpf uno, %v, %v : f16
      %w = scf.if %is_nan -> f16 {
        scf.yield %v : f16
      } else {
        %e = math.exp %v : f16
        scf.yield %e : f16
      }
      %c = tensor.insert %w into %b[%i, %j] : tensor<9000x9000xf16>
      scf.yield %c : tensor<9000x9000xf16>
    }
    scf.yield %s : tensor<9000x9000xf16>
  }
  return %r : tensor<9000x9000xf16>
}
