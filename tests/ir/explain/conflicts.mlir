// Each kind of refusal names its cause, points at what conflicts, and says what would help.
// RUN: bufd-opt %s --one-shot-bufferize=bufferize-function-boundaries --explain --verify-diagnostics --split-input-file
// RUN: tests/with-daemon $BUFD_BIN/bufd $BUFD_BIN/bufd-opt %s --one-shot-bufferize=bufferize-function-boundaries --explain --verify-diagnostics --split-input-file

// Explaining changes nothing in the module, not even its locations.
// RUN: bufd-opt %s --one-shot-bufferize=bufferize-function-boundaries --split-input-file --mlir-print-debuginfo > %t
// RUN: bufd-opt %s --one-shot-bufferize=bufferize-function-boundaries --split-input-file --mlir-print-debuginfo --explain 2> /dev/null | diff - %t

// expected-note @below {{the contents are defined here}}
func.func @later_read(%t: tensor<4xf32>, %x: f32, %i: index) -> (tensor<4xf32>, f32) {
  // expected-remark @below {{allocates 16 bytes (memref<4xf32>), because writing operand #1}}
  // expected-remark @below {{copies 16 bytes (memref<4xf32>), because writing operand #1 of 'tensor.insert' would overwrite contents that are needed later [conflict]}}
  // expected-note @below {{the write is here}}
  %new = tensor.insert %x into %t[%i] : tensor<4xf32>
  // expected-note @below {{and they are read here, after the write}}
  // expected-note @below {{to avoid the copy, move this read before the write}}
  %old = tensor.extract %t[%i] : tensor<4xf32>
  return %new, %old : tensor<4xf32>, f32
}

// -----

// A read that needs the write's result cannot be moved before it.
// expected-note @below {{the contents are defined here}}
func.func @dependent_read(%t: tensor<?xindex>, %i: index) -> index {
  // expected-remark @below {{allocates an unknown number of bytes (memref<?xindex>)}}
  // expected-remark @below {{copies an unknown number of bytes}}
  // expected-note @below {{the write is here}}
  %new = tensor.insert %i into %t[%i] : tensor<?xindex>
  %j = tensor.extract %new[%i] : tensor<?xindex>
  // expected-note @below {{read here}}
  // expected-note @below {{to avoid the copy, use the new contents here}}
  %old = tensor.extract %t[%j] : tensor<?xindex>
  return %old : index
}

// -----

// expected-note @below {{the contents are defined here}}
func.func @next_iteration(%t: tensor<4xf32>, %x: f32, %n: index) {
  scf.for %i = %n to %n step %n {
    // expected-remark @below {{allocates 16 bytes (memref<4xf32>) in a loop}}
    // expected-remark @below {{in a loop, because writing operand #1 of 'tensor.insert' would overwrite contents that are needed in the next iteration}}
    // expected-note @below {{the write is here}}
    // expected-note @below {{again in each iteration}}
    // expected-note @below {{define the tensor inside the loop}}
    %new = tensor.insert %x into %t[%i] : tensor<4xf32>
    %e = tensor.extract %new[%n] : tensor<4xf32>
    vector.print %e : f32
  }
  return
}

// -----

// expected-note @below {{the contents are defined here}}
func.func @same_op(%t: tensor<2x2xf32>) -> tensor<2x2xf32> {
  // expected-remark @below {{allocates 16 bytes}}
  // expected-remark @below {{needed by that same op [conflict]}}
  // expected-note @below {{the write is here}}
  // expected-note @below {{the same op reads them while it writes}}
  // expected-note @below {{a destination that it does not also read}}
  %r = linalg.matmul ins(%t, %t : tensor<2x2xf32>, tensor<2x2xf32>) outs(%t : tensor<2x2xf32>) -> tensor<2x2xf32>
  return %r : tensor<2x2xf32>
}

// -----

// With nothing to copy, the allocation has the notes, and no change would spare it.
func.func @shared_empty(%x: f32) -> (tensor<4xf32>, tensor<4xf32>) {
  // expected-remark @below {{because 'tensor.empty' makes a new tensor [new-tensor]}}
  %e = tensor.empty() : tensor<4xf32>
  // expected-remark @below {{because if 'linalg.fill' used operand #1 in place, 'linalg.fill' would overwrite contents that are needed later}}
  // expected-note @below {{the contents are defined here}}
  %a = linalg.fill ins(%x : f32) outs(%e : tensor<4xf32>) -> tensor<4xf32>
  // expected-note @below {{the write is here}}
  %b = linalg.fill ins(%x : f32) outs(%e : tensor<4xf32>) -> tensor<4xf32>
  // expected-note @below {{and they are returned here}}
  return %a, %b : tensor<4xf32>, tensor<4xf32>
}

// -----

func.func @constant(%x: i8, %i: index) -> tensor<1xi8> {
  // expected-note @below {{the read-only tensor is defined here}}
  // expected-note @below {{to avoid the copy, compute the tensor}}
  %t = arith.constant dense<1> : tensor<1xi8>
  // expected-remark @below {{allocates 1 byte (}}
  // expected-remark @below {{would overwrite a constant [read-only]}}
  %new = linalg.generic {indexing_maps = [affine_map<(d) -> (d)>], iterator_types = ["parallel"]} outs(%t : tensor<1xi8>) {
  ^bb0(%old: i8):
    %sum = arith.addi %old, %x : i8
    linalg.yield %sum : i8
  } -> tensor<1xi8>
  return %new : tensor<1xi8>
}

// -----

// expected-note @below {{the read-only tensor is defined here}}
// expected-note @below {{remove 'bufferization.writable = false'}}
func.func @argument(%t: tensor<4xf32> {bufferization.writable = false}, %x: f32, %i: index) -> tensor<4xf32> {
  // expected-remark @below {{allocates}}
  // expected-remark @below {{would overwrite an argument that is not writable [read-only]}}
  %new = tensor.insert %x into %t[%i] : tensor<4xf32>
  return %new : tensor<4xf32>
}

// -----

// expected-note @below {{the shared tensor is defined here}}
func.func @parallel(%t: tensor<4xf32>, %x: f32) {
  scf.forall (%i) in (4) {
    // expected-remark @below {{allocates 16 bytes (memref<4xf32>) in a loop}}
    // expected-remark @below {{memory that parallel iterations share [parallel]}}
    // expected-note @below {{the write is here}}
    // expected-note @below {{write only to the slice}}
    %new = tensor.insert %x into %t[%i] : tensor<4xf32>
    %e = tensor.extract %new[%i] : tensor<4xf32>
    vector.print %e : f32
  }
  return
}

// -----

// expected-note @below {{the contents are defined here}}
func.func @escape(%t: tensor<4xf32>, %x: f32, %i: index) -> (tensor<4xf32>, f32) {
  // expected-remark @below {{allocates}}
  // expected-remark @below {{a buffer that 'bufferization.to_buffer' gives access to [escape]}}
  // expected-note @below {{handed out here}}
  // expected-note @below {{finish with this op's result before the write}}
  %m = bufferization.to_buffer %t read_only : tensor<4xf32> to memref<4xf32, strided<[?], offset: ?>>
  // expected-note @below {{the write is here}}
  %new = tensor.insert %x into %t[%i] : tensor<4xf32>
  %old = memref.load %m[%i] : memref<4xf32, strided<[?], offset: ?>>
  return %new, %old : tensor<4xf32>, f32
}
