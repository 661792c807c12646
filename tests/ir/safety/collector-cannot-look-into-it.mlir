// Each module may put a box into a global that no pool has, or whose elements a scan could not all
// read. The rows that @update stores in it would seem to be garbage, so no collector may free them.
// RUN: bufd-opt %s --split-input-file --buffer-deallocation-pipeline | FileCheck %s --implicit-check-not=collector

!box = memref<memref<8xi8>>
memref.global "private" @boxes : memref<!box> = uninitialized

func.func @update() {
  %boxes = memref.get_global @boxes : memref<!box>
  %box = memref.load %boxes[] : memref<!box>
  %row = memref.alloc() : memref<8xi8>
  memref.store %row, %box[] : !box
  return
}

// CHECK: @manual
func.func @manual() {
  %box = memref.alloc() {bufferization.manual_deallocation} : !box
  %boxes = memref.get_global @boxes : memref<!box>
  memref.store %box, %boxes[] : memref<!box>
  return
}

// -----

!box = memref<memref<8xi8>>
memref.global "private" @boxes : memref<!box> = uninitialized

func.func @update() {
  %boxes = memref.get_global @boxes : memref<!box>
  %box = memref.load %boxes[] : memref<!box>
  %row = memref.alloc() : memref<8xi8>
  memref.store %row, %box[] : !box
  return
}

memref.global @shared : !box = uninitialized

// CHECK: @public
func.func @public() {
  %box = memref.get_global @shared : !box
  %boxes = memref.get_global @boxes : memref<!box>
  memref.store %box, %boxes[] : memref<!box>
  return
}

// -----

!box = memref<memref<8xi8>>
memref.global "private" @boxes : memref<!box> = uninitialized

func.func @update() {
  %boxes = memref.get_global @boxes : memref<!box>
  %box = memref.load %boxes[] : memref<!box>
  %row = memref.alloc() : memref<8xi8>
  memref.store %row, %box[] : !box
  return
}

func.func private @make() -> (!box {bufd.no_alias})

// CHECK: @of_unknown_code
func.func @of_unknown_code() {
  %box = call @make() : () -> !box
  %boxes = memref.get_global @boxes : memref<!box>
  memref.store %box, %boxes[] : memref<!box>
  return
}

// -----

!box = memref<memref<8xi8>>
memref.global "private" @boxes : memref<!box> = uninitialized

func.func @update() {
  %boxes = memref.get_global @boxes : memref<!box>
  %box = memref.load %boxes[] : memref<!box>
  %row = memref.alloc() : memref<8xi8>
  memref.store %row, %box[] : !box
  return
}

func.func private @fill(memref<!box>)

// CHECK: @put_there_by_unknown_code
func.func @put_there_by_unknown_code() {
  %boxes = memref.get_global @boxes : memref<!box>
  call @fill(%boxes) : (memref<!box>) -> ()
  return
}

// -----

!box = memref<memref<8xi8>>
memref.global "private" @boxes : memref<!box> = uninitialized

func.func @update() {
  %boxes = memref.get_global @boxes : memref<!box>
  %box = memref.load %boxes[] : memref<!box>
  %row = memref.alloc() : memref<8xi8>
  memref.store %row, %box[] : !box
  return
}

// CHECK: @with_gaps
func.func @with_gaps(%n: index) {
  %all = memref.alloc(%n) : memref<?xmemref<8xi8>, strided<[2]>>
  %box = memref.reinterpret_cast %all to offset: [0], sizes: [], strides: [] : memref<?xmemref<8xi8>, strided<[2]>> to !box
  %boxes = memref.get_global @boxes : memref<!box>
  memref.store %box, %boxes[] : memref<!box>
  return
}

// -----

!box = memref<memref<8xi8>>
memref.global "private" @boxes : memref<!box> = uninitialized

// A caller's bytes have no padding. So the view may have the address of the box, whose row its free
// would then strike off.
// CHECK: @beside_an_empty_view
func.func @beside_an_empty_view(%bytes: memref<48xi8>, %shift: index, %size: index) {
  %box = memref.alloc() : !box
  %boxes = memref.get_global @boxes : memref<!box>
  memref.store %box, %boxes[] : memref<!box>
  %view = memref.view %bytes[%shift][%size] : memref<48xi8> to memref<?xi8>
  memref.dealloc %view : memref<?xi8>
  return
}
