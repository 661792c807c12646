// In each module some allocation's range is not known, so the ledger must keep none.
// RUN: echo '{"version": 1, "dialect": "my", "ops": [{"name": "my.skip", "pure": true, "operands": [{"name": "source", "viewed_by": "view", "reads": false}, {"name": "mask"}], "results": [{"name": "view"}]}, {"name": "my.new", "pure": true, "results": [{"name": "new", "buffer": "uninitialized"}]}]}' >%t.json
// RUN: bufd-opt %s --dialect-file=%t.json --split-input-file --buffer-deallocation-pipeline | FileCheck %s --implicit-check-not='?x4xindex'
// With no attribute, my.new can be padded.
// RUN: sed 's/ {size = 64}//' %s | bufd-opt --dialect-file=%t.json --split-input-file --buffer-deallocation-pipeline | grep '"my.new"() : () -> memref<65xi8>'
// Without the last function, the first does get them, unless a policy gives the addresses.
// RUN: sed '/^func.func @other_elements/,$d' %s | bufd-opt --buffer-deallocation-pipeline | grep '?x4xindex'
// RUN: echo '{"version": 1, "policies": {"address": [{"when": {"element": "i8"}, "op": "my.id"}]}}' >%t.policy
// RUN: sed '/^func.func @other_elements/,$d' %s | bufd-opt --dialect-file=%t.policy --allow-unregistered-dialect --buffer-deallocation-pipeline | grep '?x2xindex'

func.func @destroy(%box: memref<memref<8xi8>>) {
  %m = memref.load %box[] : memref<memref<8xi8>>
  memref.dealloc %m : memref<8xi8>
  return
}

// CHECK: @ledger_table : memref<memref<?x2xindex>>
func.func @watched(%shift: index, %bytes: memref<64xi8>, %frees: i1) {
  %view = memref.view %bytes[%shift][] : memref<64xi8> to memref<8xi8>
  %box = memref.alloca() : memref<memref<8xi8>>
  %m = memref.alloc() : memref<8xi8>
  %manual = memref.alloc() {bufferization.manual_deallocation} : memref<8xi8>
  %either = arith.select %frees, %m, %manual : memref<8xi8>
  memref.store %either, %box[] : memref<memref<8xi8>>
  scf.if %frees {
    func.call @destroy(%box) : (memref<memref<8xi8>>) -> ()
  }
  return
}

func.func @other_elements(%words: memref<16xi32>, %mask: memref<4xi8>) {
  %view = "my.skip"(%words, %mask) : (memref<16xi32>, memref<4xi8>) -> memref<8xi32>
  return
}

// -----

func.func @destroy(%box: memref<memref<8xi8>>) {
  %m = memref.load %box[] : memref<memref<8xi8>>
  memref.dealloc %m : memref<8xi8>
  return
}

// CHECK: @ledger_table : memref<memref<?x2xindex>>
func.func @watched(%shift: index, %bytes: memref<64xi8>, %frees: i1) {
  %view = memref.view %bytes[%shift][] : memref<64xi8> to memref<8xi8>
  %box = memref.alloca() : memref<memref<8xi8>>
  %m = memref.alloc() : memref<8xi8>
  %manual = memref.alloc() {bufferization.manual_deallocation} : memref<8xi8>
  %either = arith.select %frees, %m, %manual : memref<8xi8>
  memref.store %either, %box[] : memref<memref<8xi8>>
  scf.if %frees {
    func.call @destroy(%box) : (memref<memref<8xi8>>) -> ()
  }
  return
}

func.func @cannot_be_padded(%shift: index, %size: index) {
  %bytes = "my.new"() {size = 64} : () -> memref<64xi8>
  %view = memref.view %bytes[%shift][%size] : memref<64xi8> to memref<?xi8>
  return
}

// -----

func.func @destroy(%box: memref<memref<8xi8>>) {
  %m = memref.load %box[] : memref<memref<8xi8>>
  memref.dealloc %m : memref<8xi8>
  return
}

// CHECK: @ledger_table : memref<memref<?x2xindex>>
func.func @watched(%shift: index, %bytes: memref<64xi8>, %frees: i1) {
  %view = memref.view %bytes[%shift][] : memref<64xi8> to memref<8xi8>
  %box = memref.alloca() : memref<memref<8xi8>>
  %m = memref.alloc() : memref<8xi8>
  %manual = memref.alloc() {bufferization.manual_deallocation} : memref<8xi8>
  %either = arith.select %frees, %m, %manual : memref<8xi8>
  memref.store %either, %box[] : memref<memref<8xi8>>
  scf.if %frees {
    func.call @destroy(%box) : (memref<memref<8xi8>>) -> ()
  }
  return
}

func.func private @front() -> memref<8xi8>

func.func @from_unknown_code() {
  %front = call @front() : () -> memref<8xi8>
  return
}
