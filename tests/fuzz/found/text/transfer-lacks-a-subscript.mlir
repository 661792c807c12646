func.func @f(%go: i1, %t: tensor<index>, %k: index, %a: memref<4xi32>, %b: memref<4xi32, 1>,
             %tag: memref<1xi32>) {
  scf.if %go {
    %n = scf.for %i = %k to %k step %k iter_args(%old = %k) -> index {
      %v = tensor.extract %t[] : tensor<index>
      scf.yield %v : index
    }
    affine.dma_start %a[], %b[symbol(%n)], %tag[0], %k : memref<4xi32>, memref<4xi32, 1>, memref<1xi32>
  }
  return
}
