// The caller frees the result on one path only.
// RUN: differential --file %s --passes buffer-deallocation-pipeline --no-leaks | grep '0 failed, 0 refused'

!m = memref<4xi32>

func.func private @make() -> !m {
  %k = arith.constant 7 : i32
  %variable = memref.alloca() : memref<!m>
  %new = memref.alloc() : !m
  linalg.fill ins(%k : i32) outs(%new : !m)
  memref.store %new, %variable[] : memref<!m>
  %loaded = memref.load %variable[] : memref<!m>
  return %loaded : !m
}

func.func private @use(%frees: i1) {
  %c0 = arith.constant 0 : index
  %m = call @make() : () -> !m
  %x = memref.load %m[%c0] : !m
  vector.print %x : i32
  scf.if %frees {
    memref.dealloc %m : !m
  }
  return
}

func.func @main() {
  %true = arith.constant true
  %false = arith.constant false
  call @use(%true) : (i1) -> ()
  call @use(%false) : (i1) -> ()
  return
}
