// A caller frees each result, whatever its mark. Inlined, this one would be freed by nothing.
// RUN: differential --file %s --passes inline-private-functions,buffer-deallocation-pipeline --no-leaks | grep '0 failed, 0 refused'

func.func private @new() -> memref<4xi32> {
  %m = memref.alloc() {bufferization.manual_deallocation} : memref<4xi32>
  return %m : memref<4xi32>
}

func.func @main() {
  %m = call @new() : () -> memref<4xi32>
  return
}
