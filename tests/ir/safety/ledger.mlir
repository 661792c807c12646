// These frees have to stay, and only the run can tell which buffers they leave.
// RUN: differential --file %s --passes buffer-deallocation-pipeline --no-leaks --check | grep '0 failed, 0 refused'
// RUN: differential --file %s --passes ownership-based-buffer-deallocation,inline-private-functions,canonicalize,buffer-deallocation-pipeline --no-leaks --cut | grep '0 failed, 0 refused'
// RUN: bufd-opt %s --buffer-deallocation-pipeline | FileCheck %s

!m = memref<?xi32>
!box = memref<!m>
!release = (!m) -> ()

func.func private @new() -> !m {
  %c4 = arith.constant 4 : index
  %k = arith.constant 7 : i32
  %m = memref.alloc(%c4) : !m
  linalg.fill ins(%k : i32) outs(%m : !m)
  return %m : !m
}

func.func private @show(%box: !box) {
  %c0 = arith.constant 0 : index
  %m = memref.load %box[] : !box
  %x = memref.load %m[%c0] : !m
  vector.print %x : i32
  return
}

// CHECK-LABEL: func.func private @destroy(
// CHECK: call @ledger_update(
// CHECK-NEXT: memref.dealloc
// CHECK: func.func private @ledger_update({{.*}}bufd.ledger
func.func private @destroy(%box: !box) {
  %m = memref.load %box[] : !box
  memref.dealloc %m : !m
  return
}

func.func private @grow(%box: !box, %size: index) {
  %old = memref.load %box[] : !box
  %new = memref.realloc %old(%size) : !m to !m
  memref.store %new, %box[] : !box
  return
}

func.func private @object(%destroys: i1) {
  %box = memref.alloca() : !box
  %m = func.call @new() : () -> !m
  memref.store %m, %box[] : !box
  affine.for %size = 3 to 8 {
    func.call @grow(%box, %size) : (!box, index) -> ()
  }
  func.call @show(%box) : (!box) -> ()
  scf.if %destroys {
    func.call @destroy(%box) : (!box) -> ()
  }
  return
}

// The inner pool has an entry with the address that the caller's buffer has been given since.
func.func private @address_given_out_again(%box: !box) {
  %own = memref.alloca() : !box
  %first = func.call @new() : () -> !m
  memref.store %first, %own[] : !box
  func.call @destroy(%own) : (!box) -> ()
  %second = func.call @new() : () -> !m
  memref.store %second, %box[] : !box
  return
}

func.func private @release(%m: !m) {
  memref.dealloc %m : !m
  return
}

func.func private @keep(%m: !m) {
  return
}

func.func @apply(%f: !release, %m: !m) {
  func.call_indirect %f(%m) : !release
  return
}

func.func private @by_callback(%releases: i1) {
  %release = func.constant @release : !release
  %keep = func.constant @keep : !release
  %f = arith.select %releases, %release, %keep : !release
  %m = func.call @new() : () -> !m
  func.call @apply(%f, %m) : (!release, !m) -> ()
  return
}

// CHECK-LABEL: func.func private @temporary(
// CHECK-NOT: ledger
// CHECK: return
func.func private @temporary() {
  %m = memref.alloc() : memref<4xi32>
  memref.dealloc %m : memref<4xi32>
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  affine.for %i = 0 to 2 {
    %c = arith.cmpi eq, %i, %c0 : index
    func.call @object(%c) : (i1) -> ()
    func.call @by_callback(%c) : (i1) -> ()
    %box = memref.alloca() : !box
    func.call @address_given_out_again(%box) : (!box) -> ()
    func.call @show(%box) : (!box) -> ()
  }
  func.call @temporary() : () -> ()
  return
}
