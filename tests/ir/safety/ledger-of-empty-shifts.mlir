// Bytes are freed through empty views just behind them, or not at all. Each allocation gets a byte
// more, so that no other has that address. The pass frees the rest, and none twice.
// RUN: differential --file %s --passes buffer-deallocation-pipeline --no-leaks --check | grep '0 failed, 0 refused'
// RUN: bufd-opt %s --buffer-deallocation-pipeline -o %t
// RUN: bufd-opt %t --buffer-deallocation-pipeline | diff - %t
// RUN: FileCheck %s <%t
// RUN: tests/execute <%t | grep -x 7

!bytes = memref<?xi8>
!any = memref<?xi8, strided<[?], offset: ?>>
!box = memref<!bytes>

memref.global "private" @boxes : memref<!box> = uninitialized

// CHECK-LABEL: func.func private @sized
// CHECK: %[[MORE:.*]] = arith.addi %arg0, %c1
// CHECK: %[[PADDED:.*]] = memref.alloc(%[[MORE]]) {alignment = 32 : i64} : memref<?xi8>
// CHECK: memref.view %[[PADDED]][%c0{{.*}}][%arg0]
func.func private @sized(%size: index) -> !any {
  %bytes = memref.alloc(%size) {alignment = 32} : !bytes
  %any = memref.cast %bytes : !bytes to !any
  return %any : !any
}

// CHECK-LABEL: func.func private @square_body
// CHECK: memref.alloc() : memref<17xi8>
func.func @square() -> !bytes {
  %square = memref.alloc() : memref<4x4xi8>
  %flat = memref.collapse_shape %square [[0, 1]] : memref<4x4xi8> into memref<16xi8>
  %bytes = memref.cast %flat : memref<16xi8> to !bytes
  return %bytes : !bytes
}

// CHECK-LABEL: func.func private @planes
// CHECK: memref.alloc(%{{[0-9]+}}) : memref<?xi8>
func.func private @planes(%size: index) -> !bytes {
  %planes = memref.alloc(%size, %size) : memref<?x2x?xi8>
  %bytes = memref.collapse_shape %planes [[0, 1, 2]] : memref<?x2x?xi8> into !bytes
  return %bytes : !bytes
}

// CHECK-LABEL: func.func private @unsigned
// CHECK: memref.alloc() : memref<4xui8>
// CHECK: memref.reinterpret_cast {{.*}} to memref<3xui8>
func.func private @unsigned() -> memref<3xui8> {
  %bytes = memref.alloc() : memref<3xui8>
  return %bytes : memref<3xui8>
}

func.func private @keep_end(%bytes: !bytes, %frees: i1) {
  %c0 = arith.constant 0 : index
  %size = memref.dim %bytes, %c0 : !bytes
  %end = memref.view %bytes[%size][%c0] : !bytes to !bytes
  %box = memref.alloc() : !box
  memref.store %end, %box[] : !box
  %boxes = memref.get_global @boxes : memref<!box>
  memref.store %box, %boxes[] : memref<!box>
  scf.if %frees {
    func.call @destroy() : () -> ()
  }
  return
}

func.func @destroy() {
  %boxes = memref.get_global @boxes : memref<!box>
  %box = memref.load %boxes[] : memref<!box>
  %end = memref.load %box[] : !box
  memref.dealloc %end : !bytes
  return
}

func.func @round(%size: index, %frees: i1) {
  %any = call @sized(%size) : (index) -> !any
  %bytes = memref.cast %any : !any to !bytes
  %clone = bufferization.clone %bytes : !bytes to !bytes
  %square = call @square() : () -> !bytes
  %unsigned = call @unsigned() : () -> memref<3xui8>
  call @keep_end(%bytes, %frees) : (!bytes, i1) -> ()
  call @keep_end(%clone, %frees) : (!bytes, i1) -> ()
  %planes = call @planes(%size) : (index) -> !bytes
  call @keep_end(%planes, %frees) : (!bytes, i1) -> ()
  call @keep_end(%square, %frees) : (!bytes, i1) -> ()
  return
}

func.func @main() {
  %count = arith.constant 7 : index
  affine.for %i = 0 to %count {
    %size = affine.apply affine_map<(i) -> (i * 8)>(%i)
    %frees = arith.index_cast %i : index to i1
    func.call @round(%size, %frees) : (index, i1) -> ()
  }
  %true = arith.constant true
  call @round(%count, %true) : (index, i1) -> ()
  vector.print %count : index
  return
}
