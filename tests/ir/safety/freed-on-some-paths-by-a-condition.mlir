// The pass that adds frees also completes those of bufferization.dealloc when it runs alone.
// RUN: differential --file %s --passes ownership-based-buffer-deallocation --no-leaks | grep '0 failed, 0 refused'

func.func @main() {
  %c0 = arith.constant 0 : index
  affine.for %i = 0 to 2 {
    %c = arith.cmpi eq, %i, %c0 : index
    %a = memref.alloc() : memref<4xi32>
    bufferization.dealloc (%a : memref<4xi32>) if (%c)
  }
  return
}
