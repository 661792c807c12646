func.func @f(%a: memref<0xf32>, %b: memref<?xf32>, %c: memref<8xf32>)
    -> (memref<0xf32>, memref<0xf32>, memref<2xf32>) {
  %0 = memref.realloc %a : memref<0xf32> to memref<0xf32>
  %1 = memref.realloc %b : memref<?xf32> to memref<0xf32>
  %2 = memref.realloc %c : memref<8xf32> to memref<2xf32>
  return %0, %1, %2 : memref<0xf32>, memref<0xf32>, memref<2xf32>
}
