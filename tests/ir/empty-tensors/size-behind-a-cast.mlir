// The insertion never runs, and the empty tensor has another size than its slice.
// RUN: differential --file %s | grep ' 0 failed, 0 refused'
// RUN: differential --file %s --values | xargs | grep -x '1 1 1 1 7 7 0 0'

!t = tensor<4xi32>
!h = tensor<2xi32>
!d = tensor<?xi32>

func.func @main() {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %k0 = arith.constant 0 : i32
  %k7 = arith.constant 7 : i32
  %big = arith.constant dense<1> : tensor<8xi32>
  %e = tensor.empty() : !h
  %f = linalg.fill ins(%k7 : i32) outs(%e : !h) -> !h
  %d = tensor.cast %f : !h to !d
  %n = tensor.dim %d, %c0 : !d
  %four = arith.cmpi eq, %n, %c4 : index
  %r = scf.if %four -> tensor<8xi32> {
    %s = tensor.cast %d : !d to !t
    %i = tensor.insert_slice %s into %big[0] [4] [1] : !t into tensor<8xi32>
    scf.yield %i : tensor<8xi32>
  } else {
    scf.yield %big : tensor<8xi32>
  }
  %v0 = vector.transfer_read %r[%c0], %k0 : tensor<8xi32>, vector<4xi32>
  vector.print %v0 : vector<4xi32>
  %v1 = vector.transfer_read %d[%c0], %k0 : !d, vector<4xi32>
  vector.print %v1 : vector<4xi32>
  return
}
