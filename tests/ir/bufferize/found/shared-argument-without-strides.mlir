// Each iteration updates a tile of an argument whose layout has no strides.
// RUN: differential --file %s | grep ' 0 failed, 0 refused'
// RUN: differential --file %s --values | xargs | grep -x '9 9 2 3'

!t = tensor<4xi32>
!h = tensor<2xi32>
#odd = affine_map<(i) -> ((i + 1) mod 4)>

func.func private @f(%t: !t {bufferization.buffer_layout = #odd}) -> !t {
  %c0 = arith.constant 0 : index
  %k9 = arith.constant 9 : i32
  %r = scf.forall (%i) in (2) shared_outs(%s = %t) -> !t {
    %p = tensor.extract_slice %s[%i] [2] [2] : !t to !h
    %x = tensor.insert %k9 into %p[%c0] : !h
    scf.forall.in_parallel { tensor.parallel_insert_slice %x into %s[%i] [2] [2] : !h into !t }
  }
  return %r : !t
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %k0 = arith.constant 0 : i32
  %t = tensor.generate {
  ^bb0(%v0: index):
    %v1 = arith.index_cast %v0 : index to i32
    %v2 = arith.addi %v1, %k0 : i32
    tensor.yield %v2 : i32
  } : !t
  %r = call @f(%t) : (!t) -> !t
  %v3 = vector.transfer_read %r[%c0], %k0 : !t, vector<4xi32>
  vector.print %v3 : vector<4xi32>
  return
}
