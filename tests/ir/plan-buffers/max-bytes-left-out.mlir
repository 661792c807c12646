// A limit says nothing of the temporaries outside the arena, so they fail it.
// RUN: bufd-opt %s --plan-buffers=max-bytes=1000 --verify-diagnostics
// RUN: bufd-opt %s --plan-buffers=arena

func.func private @use(memref<?xf32> {bufd.no_capture})
func.func private @make() -> memref<4xf32>

// expected-error @below {{max-bytes cannot be shown to hold for @dynamic: 1 temporary cannot be packed}}
func.func @dynamic(%n: index) {
  // expected-note @below {{'memref<?xf32>' stays outside the arena, because its size is not known}}
  %a = memref.alloc(%n) : memref<?xf32>
  call @use(%a) : (memref<?xf32>) -> ()
  return
}

// expected-error @below {{2 temporaries cannot be packed}}
func.func @other_ops(%in: memref<?xf32>) {
  // expected-note @below {{because its op cannot be replaced by a view}}
  %a = bufferization.clone %in : memref<?xf32> to memref<?xf32>
  call @use(%a) : (memref<?xf32>) -> ()
  // expected-note @below {{because a callee allocates it}}
  %b = call @make() : () -> memref<4xf32>
  memref.dealloc %b : memref<4xf32>
  return
}

// expected-error @below {{1 temporary cannot be packed}}
func.func @parallel() {
  scf.forall (%i) in (2) {
    // expected-note @below {{because several may exist at once}}
    %a = memref.alloc() : memref<4xf32>
    %any = memref.cast %a : memref<4xf32> to memref<?xf32>
    func.call @use(%any) : (memref<?xf32>) -> ()
  }
  return
}

func.func @results_and_the_stack(%n: index) -> memref<?xf32> {
  %a = memref.alloca(%n) : memref<?xf32>
  call @use(%a) : (memref<?xf32>) -> ()
  %b = memref.alloc(%n) : memref<?xf32>
  return %b : memref<?xf32>
}
