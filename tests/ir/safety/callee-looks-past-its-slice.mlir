// The callee reaches the rest of the allocation, so the copy beside its slice has to stay.
// RUN: differential --file %s --passes 'func.func(plan-buffers)' | grep '0 failed, 0 refused'

!m = memref<4xi32>
!h = memref<2xi32, strided<[1]>>
!t = memref<2xi32, strided<[1], offset: 2>>

func.func private @peek(%h: !h) {
  %c2 = arith.constant 2 : index
  %all = memref.reinterpret_cast %h to offset: [0], sizes: [4], strides: [1] : !h to !m
  %p1 = memref.load %all[%c2] : !m
  vector.print %p1 : i32
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %k1 = arith.constant 1 : i32
  %k7 = arith.constant 7 : i32
  %a = memref.alloc() : !m
  linalg.fill ins(%k1 : i32) outs(%a : !m)
  %h = memref.subview %a[0] [2] [1] : !m to !h
  %t = memref.subview %a[2] [2] [1] : !m to !t
  %n = memref.alloc() : memref<2xi32>
  memref.store %k7, %n[%c0] : memref<2xi32>
  memref.store %k7, %n[%c1] : memref<2xi32>
  call @peek(%h) : (!h) -> ()
  memref.copy %n, %t : memref<2xi32> to !t
  %p2 = memref.load %a[%c2] : !m
  vector.print %p2 : i32
  return
}
