// Each run of the payload gets a destination of its own.
// RUN: differential --file %s | grep ' 0 failed, 0 refused'
// RUN: differential --file %s --values | xargs | grep -x '7 8 9 10'

!t = tensor<4xi32>

func.func @main() {
  %c0 = arith.constant 0 : index
  %k0 = arith.constant 0 : i32
  %k7 = arith.constant 7 : i32
  %t = tensor.generate {
  ^bb0(%v0: index):
    %v1 = arith.index_cast %v0 : index to i32
    %v2 = arith.addi %v1, %k0 : i32
    tensor.yield %v2 : i32
  } : !t
  %a = tensor.generate {
  ^bb0(%v3: index):
    %v4 = arith.index_cast %v3 : index to i32
    %v5 = arith.addi %v4, %k7 : i32
    tensor.yield %v5 : i32
  } : !t
  %g = tensor.generate {
  ^bb0(%i: index):
    %r = bufferization.materialize_in_destination %a in %t : (!t, !t) -> !t
    %x = tensor.extract %r[%i] : !t
    tensor.yield %x : i32
  } : !t
  %v6 = vector.transfer_read %g[%c0], %k0 : !t, vector<4xi32>
  vector.print %v6 : vector<4xi32>
  return
}
