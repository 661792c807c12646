// The inner box is a global, so what is stored there outlives the function.
// RUN: differential --file %s --passes buffer-deallocation-pipeline --no-leaks | grep '0 failed, 0 refused'

!m = memref<4xi32>
!box = memref<!m>

memref.global @latest : !box = uninitialized

func.func private @where() -> memref<!box> {
  %latest = memref.get_global @latest : !box
  %outer = memref.alloc() : memref<!box>
  memref.store %latest, %outer[] : memref<!box>
  return %outer : memref<!box>
}

func.func private @set(%k: i32) {
  %outer = call @where() : () -> memref<!box>
  %box = memref.load %outer[] : memref<!box>
  %m = memref.alloc() : !m
  affine.store %k, %m[0] : !m
  memref.store %m, %box[] : !box
  return
}

func.func @main() {
  %k = arith.constant 7 : i32
  call @set(%k) : (i32) -> ()
  %latest = memref.get_global @latest : !box
  %m = memref.load %latest[] : !box
  %x = affine.load %m[0] : !m
  vector.print %x : i32
  return
}
