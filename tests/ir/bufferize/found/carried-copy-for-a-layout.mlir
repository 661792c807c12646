// The buffer that the loop hands on is a copy that only a layout asks for.
// RUN: differential --file %s | grep ' 0 failed, 0 refused'
// RUN: differential --file %s --values | xargs | grep -x '0 1 2 3 1 2 4 5 3 4 5 6 2 3 5 6'

!t = tensor<4xi32>
!d = tensor<?xi32>
!q = tensor<2x2xi32>
#id = affine_map<(i) -> (i)>
#rev = affine_map<(i) -> (3 - i)>
#flip = {indexing_maps = [#rev, #id], iterator_types = ["parallel"]}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %k0 = arith.constant 0 : i32
  %k1 = arith.constant 1 : i32
  %t = tensor.generate {
  ^bb0(%v0: index):
    %v1 = arith.index_cast %v0 : index to i32
    %v2 = arith.addi %v1, %k0 : i32
    tensor.yield %v2 : i32
  } : !t
  %big = arith.constant dense<[[1,2,3],[4,5,6]]> : tensor<2x3xi32>
  %e = tensor.empty() : tensor<2x3xi32>
  %b = linalg.copy ins(%big : tensor<2x3xi32>) outs(%e : tensor<2x3xi32>) -> tensor<2x3xi32>
  %od = tensor.cast %t : !t to !d
  %t2 = tensor.generate {
  ^bb0(%v3: index):
    %v4 = arith.index_cast %v3 : index to i32
    %v5 = arith.addi %v4, %k1 : i32
    tensor.yield %v5 : i32
  } : !t
  %r:2 = scf.for %i = %c0 to %c2 step %c1 iter_args(%a = %t2, %keep = %od) -> (!t, !d) {
    %v6 = tensor.empty() : !t
    %n = linalg.generic #flip ins(%a : !t) outs(%v6 : !t) {
    ^bb0(%v7: i32, %v8: i32):
      %v9 = arith.addi %v7, %k1 : i32
      linalg.yield %v9 : i32
    } -> !t
    %s = tensor.extract_slice %b[0, %i] [2, 2] [1, 1] : tensor<2x3xi32> to !q
    %f = tensor.collapse_shape %s [[0, 1]] : !q into !t
    %v10 = vector.transfer_read %keep[%c0], %k0 : !d, vector<4xi32>
    vector.print %v10 : vector<4xi32>
    %fd = tensor.cast %f : !t to !d
    scf.yield %n, %fd : !t, !d
  }
  %v11 = vector.transfer_read %r#0[%c0], %k0 : !t, vector<4xi32>
  vector.print %v11 : vector<4xi32>
  %v12 = vector.transfer_read %r#1[%c0], %k0 : !d, vector<4xi32>
  vector.print %v12 : vector<4xi32>
  return
}
