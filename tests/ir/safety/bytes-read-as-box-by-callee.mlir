// Bytes that are viewed as a buffer of buffers hold those across a call.
// RUN: differential --file %s --passes 'buffer-deallocation-pipeline' --no-leaks | grep '0 failed, 0 refused'

!m = memref<4xi32>
!env = memref<64xi8>

func.func private @body(%env: !env) {
  %c0 = arith.constant 0 : index
  %slot = memref.view %env[%c0][] : !env to memref<1x!m>
  %a = memref.load %slot[%c0] : memref<1x!m>
  %p1 = memref.load %a[%c0] : !m
  vector.print %p1 : i32
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %k7 = arith.constant 7 : i32
  %env = memref.alloc() : !env
  %a = memref.alloc() : !m
  linalg.fill ins(%k7 : i32) outs(%a : !m)
  %slot = memref.view %env[%c0][] : !env to memref<1x!m>
  memref.store %a, %slot[%c0] : memref<1x!m>
  call @body(%env) : (!env) -> ()
  return
}
