// A result that is a box may lie in bytes that are an argument, or another result.
// RUN: differential --file %s --passes buffer-deallocation-pipeline --no-leaks | grep '0 failed, 0 refused'
// RUN: differential --file %s --passes 'buffer-deallocation-pipeline,buffer-results-to-out-params{hoist-static-allocs}' | grep ' 0 failed'

!m = memref<4xi32>
!box = memref<!m>
!bytes = memref<64xi8>

func.func private @in_either(%c: i1, %a: !bytes, %b: !bytes) -> !box {
  %c0 = arith.constant 0 : index
  %bytes = arith.select %c, %a, %b : !bytes
  %box = memref.view %bytes[%c0][] : !bytes to !box
  return %box : !box
}

func.func private @both() -> (!bytes, !box) {
  %c0 = arith.constant 0 : index
  %bytes = memref.alloc() : !bytes
  %box = memref.view %bytes[%c0][] : !bytes to !box
  return %bytes, %box : !bytes, !box
}

func.func private @use(%box: !box) {
  %k = arith.constant 3 : i32
  %m = memref.alloc() : !m
  affine.store %k, %m[0] : !m
  memref.store %m, %box[] : !box
  %loaded = memref.load %box[] : !box
  %x = affine.load %loaded[0] : !m
  vector.print %x : i32
  return
}

func.func @main() {
  %true = arith.constant true
  %a = memref.alloc() : !bytes
  %b = memref.alloc() : !bytes
  %box = call @in_either(%true, %a, %b) : (i1, !bytes, !bytes) -> !box
  call @use(%box) : (!box) -> ()
  %pair:2 = call @both() : () -> (!bytes, !box)
  call @use(%pair#1) : (!box) -> ()
  return
}
