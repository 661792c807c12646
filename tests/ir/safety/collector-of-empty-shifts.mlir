// The global's buffer has its aligned pointer just behind the allocation, and its elements in front.
// RUN: differential --file %s --passes buffer-deallocation-pipeline --no-leaks | grep '0 failed, 0 refused'

!tail = memref<4xi8, strided<[1], offset: ?>>
memref.global "private" @tail : memref<!tail> = uninitialized

func.func @update(%k: i8) {
  %c32 = arith.constant 32 : index
  %back = arith.constant -4 : index
  %bytes = memref.alloc() : memref<32xi8>
  linalg.fill ins(%k : i8) outs(%bytes : memref<32xi8>)
  %end = memref.view %bytes[%c32][] : memref<32xi8> to memref<0xi8>
  %last = memref.reinterpret_cast %end to offset: [%back], sizes: [4], strides: [1] : memref<0xi8> to !tail
  %tail = memref.get_global @tail : memref<!tail>
  memref.store %last, %tail[] : memref<!tail>
  return
}

func.func @show() {
  %tail = memref.get_global @tail : memref<!tail>
  %last = memref.load %tail[] : memref<!tail>
  %x = affine.load %last[3] : !tail
  vector.print %x : i8
  return
}

func.func @main() {
  %k1 = arith.constant 1 : i8
  %k2 = arith.constant 2 : i8
  call @update(%k1) : (i8) -> ()
  call @update(%k2) : (i8) -> ()
  call @show() : () -> ()
  return
}
