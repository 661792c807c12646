// The next iteration reads a buffer that reaches the yield through the body of a while loop.
// RUN: differential --file %s | grep ' 0 failed, 0 refused'
// RUN: differential --file %s --values | xargs | grep -x '6 5 4 3 13 12 11 10'

!t = tensor<4xi32>
!d = tensor<?xi32>
#id = affine_map<(i) -> (i)>
#rev = affine_map<(i) -> (3 - i)>
#flip = {indexing_maps = [#rev, #id], iterator_types = ["parallel"]}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %k0 = arith.constant 0 : i32
  %k1 = arith.constant 1 : i32
  %k7 = arith.constant 7 : i32
  %t = tensor.generate {
  ^bb0(%v0: index):
    %v1 = arith.index_cast %v0 : index to i32
    %v2 = arith.addi %v1, %k0 : i32
    tensor.yield %v2 : i32
  } : !t
  %o1 = tensor.generate {
  ^bb0(%v3: index):
    %v4 = arith.index_cast %v3 : index to i32
    %v5 = arith.addi %v4, %k7 : i32
    tensor.yield %v5 : i32
  } : !t
  %od = tensor.cast %o1 : !t to !d
  %r:2 = scf.for %i = %c0 to %c3 step %c1 iter_args(%a = %t, %keep = %od) -> (!t, !d) {
    %v6 = tensor.empty() : !t
    %n = linalg.generic #flip ins(%a : !t) outs(%v6 : !t) {
    ^bb0(%v7: i32, %v8: i32):
      %v9 = arith.addi %v7, %k1 : i32
      linalg.yield %v9 : i32
    } -> !t
    %ks = tensor.cast %keep : !d to !t
    %v10 = tensor.empty() : !t
    %n2 = linalg.generic #flip ins(%ks : !t) outs(%v10 : !t) {
    ^bb0(%v11: i32, %v12: i32):
      %v13 = arith.addi %v11, %k1 : i32
      linalg.yield %v13 : i32
    } -> !t
    %nd = tensor.cast %n2 : !t to !d
    %s:2 = scf.while (%j = %c0, %x = %od) : (index, !d) -> (index, !d) {
      %go = arith.cmpi slt, %j, %c1 : index
      scf.condition(%go) %j, %x : index, !d
    } do {
    ^bb0(%j: index, %x: !d):
      scf.yield %c1, %nd : index, !d
    }
    scf.yield %n, %s#1 : !t, !d
  }
  %v14 = vector.transfer_read %r#0[%c0], %k0 : !t, vector<4xi32>
  vector.print %v14 : vector<4xi32>
  %v15 = vector.transfer_read %r#1[%c0], %k0 : !d, vector<4xi32>
  vector.print %v15 : vector<4xi32>
  return
}
