// A callee stores a buffer in what its caller knows only as bytes.
// RUN: differential --file %s --passes 'buffer-deallocation-pipeline' --no-leaks | grep '0 failed, 0 refused'

!m = memref<4xi32>
!env = memref<64xi8>

func.func private @set(%env: !env, %a: !m) {
  %c0 = arith.constant 0 : index
  %slot = memref.view %env[%c0][] : !env to memref<1x!m>
  memref.store %a, %slot[%c0] : memref<1x!m>
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %k7 = arith.constant 7 : i32
  %env = memref.alloc() : !env
  %a = memref.alloc() : !m
  linalg.fill ins(%k7 : i32) outs(%a : !m)
  call @set(%env, %a) : (!env, !m) -> ()
  %slot = memref.view %env[%c0][] : !env to memref<1x!m>
  %b = memref.load %slot[%c0] : memref<1x!m>
  %p1 = memref.load %b[%c0] : !m
  vector.print %p1 : i32
  return
}
