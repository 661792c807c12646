// The callee may return a constant, so the destination gets a new buffer.
// RUN: differential --file %s | grep ' 0 failed, 0 refused'
// RUN: differential --file %s --values | xargs | grep -x '1 2 3 4'

!t = tensor<4xi32>

func.func private @k(%b: i1) -> !t {
  %k1 = arith.constant 1 : i32
  %c = arith.constant dense<[1,2,3,4]> : !t
  %a = tensor.generate {
  ^bb0(%v0: index):
    %v1 = arith.index_cast %v0 : index to i32
    %v2 = arith.addi %v1, %k1 : i32
    tensor.yield %v2 : i32
  } : !t
  %r = arith.select %b, %a, %c : !t
  return %r : !t
}

func.func private @yes() -> i1 {
  %r = arith.constant true
  return %r : i1
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %k0 = arith.constant 0 : i32
  %k1 = arith.constant 1 : i32
  %yes = call @yes() : () -> i1
  %t = call @k(%yes) : (i1) -> !t
  %a = tensor.generate {
  ^bb0(%v3: index):
    %v4 = arith.index_cast %v3 : index to i32
    %v5 = arith.addi %v4, %k1 : i32
    tensor.yield %v5 : i32
  } : !t
  %r = bufferization.materialize_in_destination %a in %t : (!t, !t) -> !t
  %v6 = vector.transfer_read %r[%c0], %k0 : !t, vector<4xi32>
  vector.print %v6 : vector<4xi32>
  return
}
