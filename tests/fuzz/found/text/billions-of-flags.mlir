func.func @f(%m: memref<1xi32>, %c: i1) {
  %all:3000000000 = bufferization.dealloc (%m : memref<1xi32>) if (%c) retain (%m : memref<1xi32>)
  return
}
