// RUN: bufd-opt %s --split-input-file --verify-diagnostics

func.func @f() {
  // expected-error @+1 {{has 0 dynamic sizes}}
  %0 = memref.alloc() : memref<?xf32>
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{has 0 symbols}}
  %0 = memref.alloc() : memref<4xf32, strided<[1], offset: ?>>
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{power of two}}
  %0 = memref.alloca() {alignment = 24} : memref<4xf32>
  return
}

// -----

// expected-error @+1 {{ends stack allocations}}
%0 = memref.alloca() : memref<4xf32>

// -----

func.func @f() {
  // expected-error @+1 {{returns the types of its results}}
  %0 = memref.alloca_scope -> index { }
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{region without arguments}}
  memref.alloca_scope { ^bb0(%i: index): memref.alloca_scope.return }
  return
}

// -----

func.func @f(%a: memref<4x4xf32>) {
  // expected-error @+1 {{memrefs of rank 1}}
  %0 = memref.realloc %a : memref<4x4xf32> to memref<32xf32>
  return
}

// -----

func.func @f(%a: memref<4xf32>) {
  // expected-error @+1 {{needs the identity layout}}
  %0 = memref.realloc %a : memref<4xf32> to memref<8xf32, strided<[2]>>
  return
}

// -----

func.func @f(%a: memref<4xf32>) {
  // expected-error @+1 {{needs one memory space}}
  %0 = memref.realloc %a : memref<4xf32> to memref<8xf32, 1>
  return
}

// -----

// expected-error @+1 {{static shape}}
memref.global @g : memref<?xf32>

// -----

// expected-error @+1 {{static shape}}
memref.global @g : memref<?xf32> = dense<1.0>

// -----

// expected-error @+1 {{needs an initial value}}
"memref.global"() <{sym_name = "g", type = memref<2xi8>, initial_value = dense<1> : tensor<3xi8>}> : () -> ()

// -----

func.func @f() {
  // expected-error @+1 {{cannot find a 'memref.global' 'f'}}
  %0 = memref.get_global @f : memref<2xi8>
  return
}

// -----

memref.global @g : memref<2xi8>
// expected-error @+1 {{needs the result type 'memref<2xi8>'}}
%0 = memref.get_global @g : memref<3xi8>

// -----

func.func @f(%a: memref<4xf32>) {
  // expected-error @+1 {{has 0 indices}}
  %0 = memref.load %a[] : memref<4xf32>
  return
}

// -----

func.func @f(%a: f32, %b: memref<4xf32>) {
  // expected-error @+1 {{has 0 indices}}
  memref.store %a, %b[] : memref<4xf32>
  return
}

// -----

func.func @f(%a: memref<4xf32>, %b: memref<5xf32>) {
  // expected-error @+1 {{needs compatible shapes}}
  memref.copy %a, %b : memref<4xf32> to memref<5xf32>
  return
}

// -----

func.func @f(%a: memref<f32>) {
  // expected-error @+1 {{locality from 0 to 3}}
  memref.prefetch %a[], read, locality<4>, data : memref<f32>
  return
}

// -----

func.func @f(%a: memref<f32>) {
  // expected-error @+1 {{expected 'write' or 'read'}}
  memref.prefetch %a[], fetch, locality<1>, data : memref<f32>
  return
}

// -----

func.func @f(%a: f32, %b: memref<f32>) {
  // expected-error @+1 {{cannot apply 'addi' to 'f32'}}
  %0 = memref.atomic_rmw addi %a, %b[] : (f32, memref<f32>) -> f32
  return
}

// -----

func.func @f(%a: i8, %b: memref<i8>) {
  // expected-error @+1 {{cannot apply 'mulf' to 'i8'}}
  %0 = memref.atomic_rmw mulf %a, %b[] : (i8, memref<i8>) -> i8
  return
}

// -----

func.func @f(%a: f32, %b: memref<f32>) {
  // expected-error @+1 {{takes and yields one 'f32'}}
  %0 = memref.generic_atomic_rmw %b[] : memref<f32> { memref.atomic_yield %a : f32 }
  return
}

// -----

func.func @f(%a: memref<f32>) {
  // expected-error @+1 {{cannot be in an atomic update}}
  %0 = memref.generic_atomic_rmw %a[] : memref<f32> { ^bb0(%x: f32): %y = memref.load %a[] : memref<f32> memref.atomic_yield %y : f32 }
  return
}

// -----

func.func @f(%a: memref<f32>) {
  // expected-error @+1 {{needs a ranked memref as operand 1}}
  "memref.dma_start"(%a) : (memref<f32>) -> ()
  return
}

// -----

func.func @f(%a: memref<f32>, %b: index) {
  // expected-error @+1 {{needs an index as operand 5}}
  memref.dma_start %a[], %a[], %b, %a[], %b : memref<f32>, memref<f32>, memref<f32>
  return
}

// -----

func.func @f(%a: memref<f32>, %b: index) {
  // expected-error @+1 {{more than the 6 operands}}
  memref.dma_start %a[], %a[], %b, %a[], %b, %b, %b : memref<f32>, memref<f32>, memref<f32>
  return
}

// -----

func.func @f(%a: memref<2xi32>, %b: index) {
  // expected-error @+1 {{has 0 indices}}
  memref.dma_wait %a[], %b : memref<2xi32>
  return
}

// -----

func.func @f(%a: memref<4xf32>) {
  // expected-error @+1 {{power of two}}
  %0 = memref.assume_alignment %a, 0 : memref<4xf32>
  return
}

// -----

func.func @f(%a: memref<4xf32>) {
  // expected-error @+1 {{cannot cast}}
  %0 = memref.cast %a : memref<4xf32> to memref<4xf32, strided<[2]>>
  return
}

// -----

func.func @f(%a: memref<4xf32>) {
  // expected-error @+1 {{cannot cast}}
  %0 = memref.cast %a : memref<4xf32> to memref<4xf32, strided<[1], offset: 1>>
  return
}

// -----

func.func @f(%a: memref<*xf32>) {
  // expected-error @+1 {{cannot cast}}
  %0 = memref.cast %a : memref<*xf32> to memref<*xf32>
  return
}

// -----

func.func @f(%a: memref<4xf32>) {
  // expected-error @+1 {{only the memory space}}
  %0 = memref.memory_space_cast %a : memref<4xf32> to memref<?xf32, 1>
  return
}

// -----

func.func @f(%a: memref<2x3xf32, strided<[4, 1]>>) {
  // expected-error @+1 {{not contiguous}}
  %0 = memref.collapse_shape %a [[0, 1]] : memref<2x3xf32, strided<[4, 1]>> into memref<6xf32>
  return
}

// -----

func.func @f(%a: memref<2x?xf32, strided<[?, 1]>>) {
  // expected-error @+1 {{result type 'memref<?xf32, strided<[?]>>'}}
  %0 = memref.collapse_shape %a [[0, 1]] : memref<2x?xf32, strided<[?, 1]>> into memref<?xf32>
  return
}

// -----

func.func @f(%a: memref<?xf32>) {
  // expected-error @+1 {{rank 0 with unit dimensions}}
  %0 = memref.collapse_shape %a [] : memref<?xf32> into memref<f32>
  return
}

// -----

func.func @f(%a: memref<6xf32>) {
  // expected-error @+1 {{differs from its result in dimension 0}}
  %0 = memref.expand_shape %a [[0, 1]] output_shape [3, 2] : memref<6xf32> into memref<2x3xf32>
  return
}

// -----

func.func @f(%a: memref<6xf32, strided<[2]>>) {
  // expected-error @+1 {{result type 'memref<2x3xf32, strided<[6, 2]>>'}}
  %0 = memref.expand_shape %a [[0, 1]] output_shape [2, 3] : memref<6xf32, strided<[2]>> into memref<2x3xf32>
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{at least one operand}}
  "memref.distinct_objects"() : () -> ()
  return
}

// -----

func.func @f(%a: memref<4xf32>) {
  // expected-error @+1 {{a size and a stride for each dimension}}
  %0:2 = memref.extract_strided_metadata %a : memref<4xf32> -> memref<f32>, index
  return
}

// -----

func.func @f(%a: memref<f32, 1>) {
  // expected-error @+1 {{result type 'memref<f32, 1>'}}
  %0:2 = memref.extract_strided_metadata %a : memref<f32, 1> -> memref<f32>, index
  return
}

// -----

func.func @f(%a: memref<4xf32>) {
  // expected-error @+1 {{another offset}}
  %0 = memref.reinterpret_cast %a to offset: [1], sizes: [2], strides: [1] : memref<4xf32> to memref<2xf32>
  return
}

// -----

func.func @f(%a: memref<4xf32>) {
  // expected-error @+1 {{another size or stride}}
  %0 = memref.reinterpret_cast %a to offset: [0], sizes: [2], strides: [2] : memref<4xf32> to memref<2xf32>
  return
}

// -----

func.func @f(%a: memref<4xf32, strided<[2]>>, %b: memref<1xi32>) {
  // expected-error @+1 {{needs the identity layout}}
  %0 = memref.reshape %a(%b) : (memref<4xf32, strided<[2]>>, memref<1xi32>) -> memref<4xf32>
  return
}

// -----

func.func @f(%a: memref<4x4xf32>) {
  // expected-error @+1 {{result type 'memref<2x2xf32, strided<[4, 1], offset: 5>>'}}
  %0 = memref.subview %a[1, 1] [2, 2] [1, 1] : memref<4x4xf32> to memref<2x2xf32, strided<[4, 1]>>
  return
}

// -----

func.func @f(%a: memref<4x4xf32>) {
  // expected-error @+1 {{result type 'memref<4x1xf32, strided<[4, 1]>>'}}
  %0 = memref.subview %a[0, 0] [4, 1] [1, 1] : memref<4x4xf32> to memref<4xf32>
  return
}

// -----

func.func @f(%a: memref<2x3xf32>) {
  // expected-error @+1 {{permutation of 2 dimensions}}
  %0 = memref.transpose %a (i, j) -> (i, i) : memref<2x3xf32> to memref<2x2xf32>
  return
}

// -----

func.func @f(%a: memref<2x3xf32>) {
  // expected-error @+1 {{no dimension 'k'}}
  %0 = memref.transpose %a (i, j) -> (k, i) : memref<2x3xf32> to memref<3x2xf32>
  return
}

// -----

func.func @f(%a: memref<2x3xf32>) {
  // expected-error @+1 {{result type 'memref<3x2xf32, strided<[1, 3]>>'}}
  %0 = memref.transpose %a (i, j) -> (j, i) : memref<2x3xf32> to memref<3x2xf32>
  return
}

// -----

func.func @f(%a: memref<8x8xi8>, %b: index) {
  // expected-error @+1 {{source of rank 1}}
  %0 = memref.view %a[%b][] : memref<8x8xi8> to memref<2xf32>
  return
}

// -----

func.func @f(%a: memref<64xi8>, %b: index) {
  // expected-error @+1 {{has 0 dynamic sizes}}
  %0 = memref.view %a[%b][] : memref<64xi8> to memref<?xf32>
  return
}
