// No slice can be cut from this layout, so the iterations have to share a copy.
// RUN: differential --file %s | grep ' 0 failed, 0 refused'
// RUN: differential --file %s --values | xargs | grep -x '7 7 7 1'

!t = tensor<4xi32>
#odd = affine_map<(i) -> ((i + 1) mod 4)>

func.func @main() {
  %c0 = arith.constant 0 : index
  %k0 = arith.constant 0 : i32
  %k1 = arith.constant 1 : i32
  %k7 = arith.constant 7 : i32
  %m = memref.alloc() : memref<4xi32, #odd>
  linalg.fill ins(%k1 : i32) outs(%m : memref<4xi32, #odd>)
  %t = bufferization.to_tensor %m restrict writable : memref<4xi32, #odd> to !t
  %r = scf.forall (%i) in (3) shared_outs(%s = %t) -> !t {
    %x = tensor.from_elements %k7 : tensor<1xi32>
    scf.forall.in_parallel { tensor.parallel_insert_slice %x into %s[%i] [1] [1] : tensor<1xi32> into !t }
  }
  %v0 = vector.transfer_read %r[%c0], %k0 : !t, vector<4xi32>
  vector.print %v0 : vector<4xi32>
  return
}
