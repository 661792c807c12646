// An unknown op may store a box in a box of boxes, and an unknown branch may hand on a pointer.
// The output runs with the ops that they stand for.
// RUN: bufd-opt %s --allow-unregistered-dialect --buffer-deallocation-pipeline | sed 's/x\.store/memref.store/; s/x\.br/cf.br/' | differential --file /dev/stdin --passes symbol-dce | grep '0 failed, 0 refused'

!m = memref<1xi32>
!box = memref<!m>

func.func private @new(%k: i32) -> !m {
  %m = memref.alloc() : !m
  linalg.fill ins(%k : i32) outs(%m : !m)
  return %m : !m
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %k = arith.constant 7 : i32
  %outer = memref.alloca() : memref<!box>
  scf.execute_region {
    %m = func.call @new(%k) : (i32) -> !m
    %box = memref.alloc() : !box
    memref.store %m, %box[] : !box
    "x.store"(%box, %outer) : (!box, memref<!box>) -> ()
    scf.yield
  }
  %found = memref.load %outer[] : memref<!box>
  %held = memref.load %found[] : !box
  %x = memref.load %held[%c0] : !m
  vector.print %x : i32

  %pointer = scf.execute_region -> !llvm.ptr {
    %m = func.call @new(%k) : (i32) -> !m
    %index = memref.extract_aligned_pointer_as_index %m : !m -> index
    %address = arith.index_cast %index : index to i64
    %p = "llvm.inttoptr"(%address) : (i64) -> !llvm.ptr
    "x.br"(%p)[^next] : (!llvm.ptr) -> ()
  ^next(%q: !llvm.ptr):
    scf.yield %q : !llvm.ptr
  }
  %y = "llvm.load"(%pointer) : (!llvm.ptr) -> i32
  vector.print %y : i32
  return
}
