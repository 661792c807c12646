// The result's type does not show that it holds a buffer.
// RUN: bufd-opt %s --buffer-deallocation-pipeline -o %t
// RUN: differential --file %t --passes symbol-dce | grep '0 failed, 0 refused'

!m = memref<4xi32>
!box = memref<!m>

func.func private @hide(%m: !m) -> memref<index> {
  %box = memref.alloc() : !box
  memref.store %m, %box[] : !box
  %hidden = builtin.unrealized_conversion_cast %box : !box to memref<index>
  return %hidden : memref<index>
}

func.func @main() {
  %k = arith.constant 3 : i32
  %m = memref.alloc() : !m
  affine.store %k, %m[0] : !m
  %hidden = call @hide(%m) : (!m) -> memref<index>
  %box = builtin.unrealized_conversion_cast %hidden : memref<index> to !box
  %loaded = memref.load %box[] : !box
  %x = affine.load %loaded[0] : !m
  vector.print %x : i32
  return
}
