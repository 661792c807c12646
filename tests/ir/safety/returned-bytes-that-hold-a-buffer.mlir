// A copy of the bytes would not keep the buffer alive, so they stay a result.
// RUN: differential --file %s --passes buffer-results-to-out-params,buffer-deallocation-pipeline --no-leaks | grep '0 failed, 0 refused'

!m = memref<4xi32>
!box = memref<!m>
!bytes = memref<64xi8>

func.func private @new(%k: i32) -> !m {
  %m = memref.alloc() : !m
  linalg.fill ins(%k : i32) outs(%m : !m)
  return %m : !m
}

func.func private @show(%m: !m) {
  %c0 = arith.constant 0 : index
  %x = memref.load %m[%c0] : !m
  vector.print %x : i32
  return
}

func.func private @make() -> !bytes {
  %c0 = arith.constant 0 : index
  %k = arith.constant 7 : i32
  %bytes = memref.alloc() : !bytes
  %box = memref.view %bytes[%c0][] : !bytes to !box
  %m = call @new(%k) : (i32) -> !m
  memref.store %m, %box[] : !box
  return %bytes : !bytes
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %bytes = call @make() : () -> !bytes
  %box = memref.view %bytes[%c0][] : !bytes to !box
  %m = memref.load %box[] : !box
  call @show(%m) : (!m) -> ()
  return
}
