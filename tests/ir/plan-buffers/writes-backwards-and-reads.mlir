// Each op writes a temporary backwards, and also reads it forwards. In the place of its input, it would
// overwrite elements that it has yet to read.
// RUN: differential --file %s --passes plan-buffers | grep '0 failed, 0 refused'

!pair = memref<2xi32>
!backwards = memref<2xi32, strided<[-1], offset: 1>>

func.func private @reverse(%input: !pair, %output: !backwards, %again: !pair) {
  affine.for %i = 0 to 2 {
    %x = affine.load %input[%i] : !pair
    %y = arith.addi %x, %x : i32
    affine.store %y, %output[%i] : !backwards
  }
  %first = affine.load %again[0] : !pair
  affine.store %first, %output[1] : !backwards
  return
}

func.func @main() {
  %one = arith.constant 1 : i32
  %ten = arith.constant 10 : i32
  %a = memref.alloc() : !pair
  affine.store %one, %a[0] : !pair
  affine.store %ten, %a[1] : !pair

  %t = memref.alloc() : !pair
  %r = memref.subview %t[1] [2] [-1] : !pair to !backwards
  affine.for %i = 0 to 2 {
    %x = affine.load %a[%i] : !pair
    affine.store %x, %r[%i] : !backwards
    %unused = affine.load %t[1] : !pair
  }
  memref.copy %t, %a : !pair to !pair
  %x = affine.load %a[0] : !pair
  vector.print %x : i32

  %u = memref.alloc() : !pair
  %s = memref.subview %u[1] [2] [-1] : !pair to !backwards
  call @reverse(%a, %s, %u) : (!pair, !backwards, !pair) -> ()
  memref.copy %u, %a : !pair to !pair
  %y = affine.load %a[0] : !pair
  vector.print %y : i32
  return
}
