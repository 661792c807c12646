// The callee returns a buffer, and leaves its address in a buffer that it does not read.
// RUN: differential --file %s --passes buffer-deallocation-pipeline --no-leaks | grep "0 failed, 0 refused"

func.func private @mk(%slot: memref<index>) -> memref<4xi32> {
  %alloc = memref.alloc() : memref<4xi32>
  %address = memref.extract_aligned_pointer_as_index %alloc : memref<4xi32> -> index
  memref.store %address, %slot[] : memref<index>
  return %alloc : memref<4xi32>
}
func.func @main() {
  %k = arith.constant 77 : i32
  %alloc = memref.alloc() : memref<index>
  %0 = call @mk(%alloc) : (memref<index>) -> memref<4xi32>
  %1 = memref.load %alloc[] : memref<index>
  %2 = arith.index_cast %1 : index to i64
  %3 = "llvm.inttoptr"(%2) : (i64) -> !llvm.ptr
  "llvm.store"(%k, %3) <{ordering = 0 : i64}> : (i32, !llvm.ptr) -> ()
  return
}
