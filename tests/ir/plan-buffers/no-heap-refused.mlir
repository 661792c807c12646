// RUN: bufd-opt %s --split-input-file --verify-diagnostics --plan-buffers=arena-in=global -o /dev/null
// RUN: not bufd-opt %s --split-input-file --plan-buffers=arena-in=argument 2>&1 | FileCheck %s
// RUN: not bufd-opt %s --split-input-file --plan-buffers='arena-in=typed-globals max-bytes=8' 2>&1 | FileCheck %s --check-prefix=LIMIT

// CHECK: error: @recursive cannot do without the heap: its callers cannot pass it an arena
// LIMIT: error: max-bytes limits an arena of bytes

func.func @returned() -> memref<4xf32> {
  // expected-error @+2 {{@returned cannot do without the heap: 'memref<4xf32>' stays there, because it is returned}}
  // expected-note @+1 {{run buffer-results-to-out-params}}
  %m = memref.alloc() : memref<4xf32>
  return %m : memref<4xf32>
}

// -----

func.func @dynamic(%n: index, %x: f32) -> f32 {
  // expected-error @+2 {{because its size is not known before the program runs}}
  // expected-note @+1 {{give it a static shape}}
  %m = memref.alloc(%n) : memref<?xf32>
  %c0 = arith.constant 0 : index
  memref.store %x, %m[%c0] : memref<?xf32>
  %v = memref.load %m[%c0] : memref<?xf32>
  return %v : f32
}

// -----

// expected-error @+2 {{@recursive cannot do without the heap: it may be entered again while it runs}}
// expected-note @+1 {{promote-buffers-to-stack}}
func.func @recursive(%again: i1, %x: f32) -> f32 {
  %m = memref.alloc() : memref<f32>
  memref.store %x, %m[] : memref<f32>
  scf.if %again {
    %false = arith.constant false
    // expected-note @+1 {{it is called in a recursion}}
    %r = func.call @recursive(%false, %x) : (i1, f32) -> f32
  }
  %v = memref.load %m[] : memref<f32>
  return %v : f32
}

// -----

// expected-error @+2 {{@leaf cannot do without the heap: it may be entered again while it runs}}
// expected-note @+1 {{promote-buffers-to-stack}}
func.func @leaf(%x: f32) -> f32 {
  %m = memref.alloc() : memref<f32>
  memref.store %x, %m[] : memref<f32>
  %v = memref.load %m[] : memref<f32>
  return %v : f32
}

func.func @wrapper(%x: f32) -> f32 {
  %v = func.call @leaf(%x) : (f32) -> f32
  return %v : f32
}

func.func @threads(%x: f32, %out: memref<4xf32>) {
  scf.forall (%i) in (4) {
    // expected-note @+1 {{it is called where several calls may run at once}}
    %v = func.call @wrapper(%x) : (f32) -> f32
    memref.store %v, %out[%i] : memref<4xf32>
  }
  return
}

// -----

// expected-error @+2 {{@callback cannot do without the heap: it may be entered again while it runs}}
// expected-note @+1 {{promote-buffers-to-stack}}
func.func private @callback(%x: f32) -> f32 {
  %m = memref.alloc() : memref<f32>
  memref.store %x, %m[] : memref<f32>
  %v = memref.load %m[] : memref<f32>
  return %v : f32
}

func.func @address() -> ((f32) -> f32) {
  // expected-note @+1 {{it can be reached other than by direct calls}}
  %f = func.constant @callback : (f32) -> f32
  return %f : (f32) -> f32
}
