// Each callee loads a box as if it were a row: from a holder that it or unknown code has cast, or from
// bytes under another view. Its caller returns that, and so must not free the box.
// RUN: bufd-opt %s --buffer-deallocation-pipeline -o %t
// RUN: differential --file %t --passes symbol-dce | grep '0 failed, 0 refused'

!row = memref<4xi32>
!box = memref<4x!row>

func.func private @by_a_cast(%boxes: memref<!box>) -> !row {
  %rows = builtin.unrealized_conversion_cast %boxes : memref<!box> to memref<!row>
  %row = memref.load %rows[] : memref<!row>
  return %row : !row
}

func.func private @extern_same(memref<!box>) -> memref<!row>

func.func private @by_a_call(%boxes: memref<!box>) -> !row {
  %rows = call @extern_same(%boxes) : (memref<!box>) -> memref<!row>
  %row = memref.load %rows[] : memref<!row>
  return %row : !row
}

func.func private @by_bytes(%boxes: memref<!box>) -> !row {
  %c0 = arith.constant 0 : index
  %bytes = memref.alloca() : memref<64xi8>
  %slot = memref.view %bytes[%c0][] : memref<64xi8> to memref<!box>
  %box = memref.load %boxes[] : memref<!box>
  memref.store %box, %slot[] : memref<!box>
  %rows = memref.view %bytes[%c0][] : memref<64xi8> to memref<!row>
  %row = memref.load %rows[] : memref<!row>
  return %row : !row
}

func.func private @box_by_a_cast(%element: !row) -> !row {
  %box = memref.alloc() : !box
  affine.store %element, %box[0] : !box
  %boxes = memref.alloca() : memref<!box>
  memref.store %box, %boxes[] : memref<!box>
  %row = call @by_a_cast(%boxes) : (memref<!box>) -> !row
  return %row : !row
}

func.func private @box_by_bytes(%element: !row) -> !row {
  %box = memref.alloc() : !box
  affine.store %element, %box[0] : !box
  %boxes = memref.alloca() : memref<!box>
  memref.store %box, %boxes[] : memref<!box>
  %row = call @by_bytes(%boxes) : (memref<!box>) -> !row
  return %row : !row
}

func.func private @box_by_a_call(%element: !row) -> !row {
  %box = memref.alloc() : !box
  affine.store %element, %box[0] : !box
  %boxes = memref.alloca() : memref<!box>
  memref.store %box, %boxes[] : memref<!box>
  %row = call @by_a_call(%boxes) : (memref<!box>) -> !row
  return %row : !row
}

func.func private @show(%row: !row) {
  %box = builtin.unrealized_conversion_cast %row : !row to !box
  %element = affine.load %box[0] : !box
  %x = affine.load %element[0] : !row
  vector.print %x : i32
  return
}

func.func @main() {
  %seven = arith.constant 7 : i32
  %element = memref.alloca() : !row
  affine.store %seven, %element[0] : !row
  %first = call @box_by_a_cast(%element) : (!row) -> !row
  call @show(%first) : (!row) -> ()
  %second = call @box_by_bytes(%element) : (!row) -> !row
  call @show(%second) : (!row) -> ()
  %third = call @box_by_a_call(%element) : (!row) -> !row
  call @show(%third) : (!row) -> ()
  return
}
