memref.global "private" @slots : memref<9223372036854775807xmemref<i8>> = uninitialized
func.func @set(%i: index) {
  %slots = memref.get_global @slots : memref<9223372036854775807xmemref<i8>>
  %m = memref.alloc() : memref<i8>
  memref.store %m, %slots[%i] : memref<9223372036854775807xmemref<i8>>
  return
}
