// An out-parameter would have only the base buffer's one element.
// RUN: differential --file %s --passes 'buffer-results-to-out-params,buffer-deallocation-pipeline' --no-leaks | grep '0 failed, 0 refused'

!m = memref<4xi32>

func.func private @base(%m: !m) -> (memref<i32>, index) {
  %b, %o, %s, %t = memref.extract_strided_metadata %m : !m -> memref<i32>, index, index, index
  return %b, %s : memref<i32>, index
}

func.func private @make() -> memref<i32> {
  %k7 = arith.constant 7 : i32
  %m = memref.alloc() : !m
  linalg.fill ins(%k7 : i32) outs(%m : !m)
  %b, %o, %s, %t = memref.extract_strided_metadata %m : !m -> memref<i32>, index, index, index
  return %b : memref<i32>
}

func.func @main() {
  %c3 = arith.constant 3 : index
  %n = call @make() : () -> memref<i32>
  %w = memref.reinterpret_cast %n to offset: [0], sizes: [4], strides: [1] : memref<i32> to !m
  %p1 = memref.load %w[%c3] : !m
  vector.print %p1 : i32
  return
}
