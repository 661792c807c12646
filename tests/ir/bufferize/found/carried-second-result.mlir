// The buffer that the loop hands on is the copy of a call's argument, as its second result.
// RUN: differential --file %s | grep ' 0 failed, 0 refused'
// RUN: differential --file %s --values | xargs | grep -x '7 8 9 10 1 1 2 3 5 3 2 1 6 5 4 3 3 3 4 5'

!t = tensor<4xi32>
!d = tensor<?xi32>
#id = affine_map<(i) -> (i)>
#rev = affine_map<(i) -> (3 - i)>
#flip = {indexing_maps = [#rev, #id], iterator_types = ["parallel"]}

func.func private @twice(%t: !t) -> (!t, !t) {
  %c0 = arith.constant 0 : index
  %k1 = arith.constant 1 : i32
  %x = tensor.extract %t[%c0] : !t
  %y = arith.addi %x, %k1 : i32
  %u = tensor.insert %y into %t[%c0] : !t
  return %u, %u : !t, !t
}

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
  %o = tensor.generate {
  ^bb0(%v3: index):
    %v4 = arith.index_cast %v3 : index to i32
    %v5 = arith.addi %v4, %k7 : i32
    tensor.yield %v5 : i32
  } : !t
  %od = tensor.cast %o : !t to !d
  %r:2 = scf.for %i = %c0 to %c3 step %c1 iter_args(%a = %t, %keep = %od) -> (!t, !d) {
    %p:2 = func.call @twice(%a) : (!t) -> (!t, !t)
    %v6 = tensor.empty() : !t
    %n = linalg.generic #flip ins(%a : !t) outs(%v6 : !t) {
    ^bb0(%v7: i32, %v8: i32):
      %v9 = arith.addi %v7, %k1 : i32
      linalg.yield %v9 : i32
    } -> !t
    %v10 = vector.transfer_read %keep[%c0], %k0 : !d, vector<4xi32>
    vector.print %v10 : vector<4xi32>
    %fd = tensor.cast %p#1 : !t to !d
    scf.yield %n, %fd : !t, !d
  }
  %v11 = vector.transfer_read %r#0[%c0], %k0 : !t, vector<4xi32>
  vector.print %v11 : vector<4xi32>
  %v12 = vector.transfer_read %r#1[%c0], %k0 : !d, vector<4xi32>
  vector.print %v12 : vector<4xi32>
  return
}
