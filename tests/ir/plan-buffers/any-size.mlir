// A callee may take slices of slices to any depth, and a nest may have any number of ops. Each
// marked line is repeated 400 times, and then takes the result of the one before it.
// RUN: awk '/NEXT$/ && !/RUN/ { for (i = 0; i < 400; i++) { s = $0; gsub(/%link/, "%link" i, s); gsub(/%first/, i ? "%link" (i - 1) : "%first", s); print s }; next } { gsub(/%link/, "%link399"); print }' %s >%t
// RUN: bufd-opt %t -p 'plan-buffers' 2>&1 | FileCheck %s --implicit-check-not=memref.copy --implicit-check-not=warning:
// RUN: bufd-opt %t -p 'plan-buffers' | tests/execute | xargs | grep -x '1203'
// CHECK: func.func @main

!m = memref<4xi32>
!s = memref<4xi32, strided<[?], offset: ?>>
func.func private @set(%first: !s) {
  %k3 = arith.constant 3 : i32
  %link = memref.subview %first[0] [4] [1] : !s to !s // NEXT
  linalg.fill ins(%k3 : i32) outs(%link : !s)
  return
}
func.func private @set_by_way_of_temporary(%out: !s) {
  %t = memref.alloc() : !m
  %any = memref.cast %t : !m to !s
  call @set(%any) : (!s) -> ()
  memref.copy %t, %out : !m to !s
  memref.dealloc %t : !m
  return
}
func.func private @scale(%out: !s) {
  %t = memref.alloc() : !m
  affine.for %i = 0 to 4 {
    %x = affine.load %out[%i] : !s
    %first = affine.load %out[%i] : !s
    %link = arith.addi %first, %x : i32 // NEXT
    affine.store %link, %t[%i] : !m
  }
  memref.copy %t, %out : !m to !s
  memref.dealloc %t : !m
  return
}
func.func @main() {
  %c1 = arith.constant 1 : index
  %a = memref.alloca() : !m
  %any = memref.cast %a : !m to !s
  call @set_by_way_of_temporary(%any) : (!s) -> ()
  call @scale(%any) : (!s) -> ()
  %x = memref.load %a[%c1] : !m
  vector.print %x : i32
  return
}
