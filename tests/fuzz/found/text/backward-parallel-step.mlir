func.func @f(%go: i1, %t: tensor<index>, %k: index, %m: memref<4xindex>) {
  scf.if %go {
    %n = scf.for %i = %k to %k step %k iter_args(%old = %k) -> index {
      %v = tensor.extract %t[] : tensor<index>
      scf.yield %v : index
    }
    affine.parallel (%i) = (0) to (symbol(%n)) step (-1) {
      affine.store %k, %m[%i] : memref<4xindex>
    }
  }
  return
}
