// The quick packing needs 320 bytes. Only the search finds that 288 are enough.
// RUN: bufd-opt %s --plan-buffers=max-bytes=288 | FileCheck %s
// RUN: not bufd-opt %s --plan-buffers='max-bytes=288 search-effort=0' 2>&1 | FileCheck %s --check-prefix=NOT-FOUND
// RUN: not bufd-opt %s --plan-buffers=max-bytes=287 2>&1 | FileCheck %s --check-prefix=TOO-MUCH
// RUN: bufd-opt %s --plan-buffers=arena | not bufd-opt --plan-buffers=max-bytes=288 2>&1 | FileCheck %s --check-prefix=AGAIN

// CHECK: memref.alloc() {{.*}} : memref<288xi8>
// CHECK-NOT: memref.alloc
// NOT-FOUND: needs 320 bytes, but max-bytes is 288; no packing that fits was found, but a higher search-effort may find one
// TOO-MUCH: max-bytes is 287; fitting is impossible, since more than that is live at once
// AGAIN: needs 320 bytes, but max-bytes is 288; an arena that is already there is not packed again
func.func private @use(memref<80xi8> {bufd.no_capture}, memref<80xi8> {bufd.no_capture}, memref<64xi8> {bufd.no_capture})

func.func @tight(%v: i8, %i: index) {
  %a = memref.alloc() : memref<80xi8>
  memref.store %v, %a[%i] : memref<80xi8>
  %b = memref.alloc() {alignment = 64} : memref<64xi8>
  memref.store %v, %b[%i] : memref<64xi8>
  %c = memref.alloc() {alignment = 64} : memref<64xi8>
  memref.store %v, %c[%i] : memref<64xi8>
  %d = memref.alloc() : memref<80xi8>
  call @use(%a, %d, %b) : (memref<80xi8>, memref<80xi8>, memref<64xi8>) -> ()
  %e = memref.alloc() : memref<80xi8>
  call @use(%d, %e, %c) : (memref<80xi8>, memref<80xi8>, memref<64xi8>) -> ()
  return
}
