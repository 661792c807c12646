// The notes account for all of the arena.
// RUN: bufd-opt %s --plan-buffers=max-bytes=128 --verify-diagnostics

func.func private @use_pair(memref<16xf32>, memref<16xf32>)

// expected-error @below {{the arena of @padded needs 320 bytes, but max-bytes is 128; fitting is impossible, since the search has ruled out every packing}}
func.func @padded() {
  // expected-note @below {{live at the peak: 64 bytes}}
  %a = memref.alloc() {alignment = 256} : memref<16xf32>
  // expected-note @below {{live at the peak: 64 bytes}}
  %b = memref.alloc() {alignment = 256} : memref<16xf32>
  // expected-note @+2 {{the peak is here, with 128 bytes live}}
  // expected-note @+1 {{alignment and gaps between buffers add 192 bytes}}
  call @use_pair(%a, %b) : (memref<16xf32>, memref<16xf32>) -> ()
  return
}
