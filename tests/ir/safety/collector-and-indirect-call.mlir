// Until shifts are followed, nothing shows that @refill has a buffer for the collector. Its call
// must become direct all the same.
// RUN: differential --file %s --passes buffer-deallocation-pipeline --no-leaks | grep '0 failed, 0 refused'

!m = memref<4xi32>
!box = memref<!m>
memref.global "private" @latest : !box = uninitialized

func.func private @refill(%spare: !box, %uses_spare: i1) {
  %c16 = arith.constant 16 : index
  %bytes = memref.alloc() : memref<32xi8>
  %view = memref.view %bytes[%c16][] : memref<32xi8> to !m
  %own = memref.alloca() : !box
  memref.store %view, %own[] : !box
  %unused = arith.select %uses_spare, %spare, %own : !box
  %latest = memref.get_global @latest : !box
  %m = memref.load %own[] : !box
  memref.store %m, %latest[] : !box
  return
}

func.func @main() {
  %false = arith.constant false
  %spare = memref.alloca() : !box
  %f = func.constant @refill : (!box, i1) -> ()
  call_indirect %f(%spare, %false) : (!box, i1) -> ()
  call_indirect %f(%spare, %false) : (!box, i1) -> ()
  return
}
