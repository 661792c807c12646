// A callee leaves views in a global that do not have the addresses of their allocations. Those must
// stay, while the buffers of the other global are collected.
// RUN: differential --file %s --passes buffer-deallocation-pipeline --no-leaks | grep '0 failed, 0 refused'

!m = memref<4xi32>
!box = memref<!m>
!bytes = memref<64xi8>

memref.global "private" @left : !box = uninitialized
memref.global "private" @returned : !box = uninitialized
memref.global "private" @reduced : !box = uninitialized

func.func private @store_view(%bytes: !bytes, %box: !box) {
  %c16 = arith.constant 16 : index
  %k = arith.constant 5 : i32
  %view = memref.view %bytes[%c16][] : !bytes to !m
  affine.store %k, %view[0] : !m
  memref.store %view, %box[] : !box
  return
}

func.func private @leave(%box: !box) {
  %bytes = memref.alloc() : !bytes
  call @store_view(%bytes, %box) : (!bytes, !box) -> ()
  return
}

func.func private @leave_and_return(%box: !box) -> !bytes {
  %bytes = memref.alloc() : !bytes
  call @store_view(%bytes, %box) : (!bytes, !box) -> ()
  return %bytes : !bytes
}

func.func private @start() {
  %left = memref.get_global @left : !box
  %returned = memref.get_global @returned : !box
  call @leave(%left) : (!box) -> ()
  %bytes = call @leave_and_return(%returned) : (!box) -> !bytes
  return
}

// What a reduction yields keeps its address.
func.func private @reduce() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %init = memref.alloc() : !m
  %last = scf.parallel (%i) = (%c0) to (%c3) step (%c1) init (%init) -> !m {
    %m = memref.alloc() : !m
    scf.reduce(%m : !m) {
    ^bb0(%a: !m, %b: !m):
      scf.reduce.return %b : !m
    }
  }
  %reduced = memref.get_global @reduced : !box
  memref.store %last, %reduced[] : !box
  return
}

func.func private @print(%box: !box) {
  %m = memref.load %box[] : !box
  %x = affine.load %m[0] : !m
  vector.print %x : i32
  return
}

func.func private @show() {
  %left = memref.get_global @left : !box
  %returned = memref.get_global @returned : !box
  call @print(%left) : (!box) -> ()
  call @print(%returned) : (!box) -> ()
  return
}

func.func @main() {
  call @start() : () -> ()
  call @reduce() : () -> ()
  call @reduce() : () -> ()
  call @show() : () -> ()
  return
}
