// RUN: bufd-opt %s --plan-buffers | FileCheck %s
// RUN: bufd-opt %s --plan-buffers | mlir-opt -o /dev/null

func.func private @use(memref<8xf32> {bufd.no_capture})

// CHECK-LABEL: @tight
// CHECK-NEXT: memref.alloc
// CHECK-NEXT: call @use
// CHECK-NEXT: memref.dealloc
// CHECK-NEXT: call @use(%arg0)
// CHECK-NEXT: memref.alloc
// CHECK-NEXT: call @use
// CHECK-NEXT: memref.dealloc
// CHECK-NEXT: return
func.func @tight(%x: memref<8xf32>) {
  %a = memref.alloc() : memref<8xf32>
  %b = memref.alloc() : memref<8xf32>
  %unused = memref.alloc() : memref<8xf32>
  call @use(%a) : (memref<8xf32>) -> ()
  call @use(%x) : (memref<8xf32>) -> ()
  call @use(%b) : (memref<8xf32>) -> ()
  memref.dealloc %a : memref<8xf32>
  memref.dealloc %b : memref<8xf32>
  memref.dealloc %unused : memref<8xf32>
  return
}

// CHECK-LABEL: @before_deallocation
// CHECK: %[[A:.*]] = memref.alloc
// CHECK-NOT: memref.alloc
// CHECK: return %[[A]]
func.func @before_deallocation() -> memref<8xf32> {
  %a = memref.alloc() : memref<8xf32>
  call @use(%a) : (memref<8xf32>) -> ()
  %b = memref.alloc() : memref<8xf32>
  call @use(%b) : (memref<8xf32>) -> ()
  return %b : memref<8xf32>
}

// CHECK-LABEL: @same_dynamic_size
// CHECK: memref.alloc(%arg0)
// CHECK-NOT: memref.alloc(%arg0)
// CHECK: memref.dealloc
// CHECK-NEXT: memref.alloc(%arg1)
func.func private @use_any(memref<?xf32> {bufd.no_capture})
func.func @same_dynamic_size(%n: index, %m: index) {
  %a = memref.alloc(%n) : memref<?xf32>
  call @use_any(%a) : (memref<?xf32>) -> ()
  memref.dealloc %a : memref<?xf32>
  %b = memref.alloc(%n) : memref<?xf32>
  call @use_any(%b) : (memref<?xf32>) -> ()
  memref.dealloc %b : memref<?xf32>
  %c = memref.alloc(%m) : memref<?xf32>
  call @use_any(%c) : (memref<?xf32>) -> ()
  memref.dealloc %c : memref<?xf32>
  return
}

// Keeping %a for %b would hold it while %large is allocated.
// CHECK-LABEL: @peak_would_rise
// CHECK-COUNT-3: memref.alloc
func.func @peak_would_rise(%i: index, %v: f32) -> (f32, f32, f32) {
  %a = memref.alloc() : memref<8xf32>
  memref.store %v, %a[%i] : memref<8xf32>
  %x = memref.load %a[%i] : memref<8xf32>
  memref.dealloc %a : memref<8xf32>
  %large = memref.alloc() : memref<64xf32>
  memref.store %v, %large[%i] : memref<64xf32>
  %y = memref.load %large[%i] : memref<64xf32>
  memref.dealloc %large : memref<64xf32>
  %b = memref.alloc() : memref<8xf32>
  memref.store %v, %b[%i] : memref<8xf32>
  %z = memref.load %b[%i] : memref<8xf32>
  memref.dealloc %b : memref<8xf32>
  return %x, %y, %z : f32, f32, f32
}

// CHECK-LABEL: @other_alignment
// CHECK-NEXT: memref.alloc() {alignment = 256
// CHECK-NOT: memref.alloc
func.func @other_alignment() {
  %a = memref.alloc() : memref<8xf32>
  call @use(%a) : (memref<8xf32>) -> ()
  %b = memref.alloc() {alignment = 256} : memref<8xf32>
  call @use(%b) : (memref<8xf32>) -> ()
  %c = memref.alloc() {alignment = 32} : memref<8xf32>
  call @use(%c) : (memref<8xf32>) -> ()
  return
}

// CHECK-LABEL: @address_taken
// CHECK-COUNT-2: memref.alloc
func.func @address_taken() -> index {
  %a = memref.alloc() : memref<8xf32>
  %p = memref.extract_aligned_pointer_as_index %a : memref<8xf32> -> index
  %b = memref.alloc() : memref<8xf32>
  call @use(%b) : (memref<8xf32>) -> ()
  return %p : index
}
