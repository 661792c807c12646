// Both results are one buffer, so the destination gets a new one.
// RUN: differential --file %s | grep ' 0 failed, 0 refused'
// RUN: differential --file %s --values | xargs | grep -x '7 8 9 10 1 2 3 4'

!t = tensor<4xi32>

func.func private @k() -> (!t, !t) {
  %k1 = arith.constant 1 : i32
  %a = tensor.generate {
  ^bb0(%v0: index):
    %v1 = arith.index_cast %v0 : index to i32
    %v2 = arith.addi %v1, %k1 : i32
    tensor.yield %v2 : i32
  } : !t
  return %a, %a : !t, !t
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %k0 = arith.constant 0 : i32
  %k7 = arith.constant 7 : i32
  %t:2 = call @k() : () -> (!t, !t)
  %a = tensor.generate {
  ^bb0(%v3: index):
    %v4 = arith.index_cast %v3 : index to i32
    %v5 = arith.addi %v4, %k7 : i32
    tensor.yield %v5 : i32
  } : !t
  %r = bufferization.materialize_in_destination %a in %t#0 : (!t, !t) -> !t
  %v6 = vector.transfer_read %r[%c0], %k0 : !t, vector<4xi32>
  vector.print %v6 : vector<4xi32>
  %v7 = vector.transfer_read %t#1[%c0], %k0 : !t, vector<4xi32>
  vector.print %v7 : vector<4xi32>
  return
}
