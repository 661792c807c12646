// RUN: bufd-opt %s --plan-buffers=max-bytes=191 --verify-diagnostics
// RUN: bufd-opt %s --plan-buffers=max-bytes=192 | FileCheck %s
// RUN: bufd-opt %s --plan-buffers=arena | not bufd-opt --plan-buffers=max-bytes=191 2>&1 | FileCheck %s --check-prefix=AGAIN

// CHECK: memref<192xi8>
// AGAIN: error: the arena of @too_large needs 192 bytes
func.func private @use(memref<16xf32> {bufd.no_capture})
func.func private @use_both(memref<16xf32> {bufd.no_capture}, memref<32xf32> {bufd.no_capture})

// expected-error @below {{the arena of @too_large needs 192 bytes, but max-bytes is 191}}
func.func @too_large() {
  %early = memref.alloc() : memref<16xf32>
  call @use(%early) : (memref<16xf32>) -> ()
  // expected-note @below {{live at the peak: 64 bytes of 'memref<16xf32>'}}
  %a = memref.alloc() : memref<16xf32>
  // expected-note @below {{live at the peak: 128 bytes of 'memref<32xf32>'}}
  %b = memref.alloc() : memref<32xf32>
  // expected-note @below {{the peak is here, with 192 bytes live in 2 buffers}}
  call @use_both(%a, %b) : (memref<16xf32>, memref<32xf32>) -> ()
  return
}
