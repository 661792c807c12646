// @first_row returns a row of a box or of a global, and so never the box, which @row must free.
// RUN: bufd-opt %s --buffer-deallocation-pipeline -o %t.once
// RUN: bufd-opt %t.once --buffer-deallocation-pipeline | diff - %t.once
// RUN: (sed '/^}/d' %t.once; sed -n 's|^// CALLER: *||p' %s; echo '}') >%t
// RUN: differential --file %t --passes symbol-dce --no-leaks | grep '0 failed, 0 refused'

!row = memref<4xi32>
!box = memref<!row>

memref.global @shared : !box = uninitialized

func.func private @first_row(%boxes: memref<!box>, %is_shared: i1) -> !row {
  %own = memref.load %boxes[] : memref<!box>
  %row = scf.if %is_shared -> !row {
    %shared = memref.get_global @shared : !box
    %theirs = memref.load %shared[] : !box
    scf.yield %theirs : !row
  } else {
    %ours = memref.load %own[] : !box
    scf.yield %ours : !row
  }
  return %row : !row
}

func.func @row(%is_shared: i1) -> !row {
  %seven = arith.constant 7 : i32
  %row = memref.alloc() : !row
  linalg.fill ins(%seven : i32) outs(%row : !row)
  %box = memref.alloc() : !box
  memref.store %row, %box[] : !box
  %boxes = memref.alloc() : memref<!box>
  memref.store %box, %boxes[] : memref<!box>
  %first = call @first_row(%boxes, %is_shared) : (memref<!box>, i1) -> !row
  return %first : !row
}

// CALLER: func.func @main() {
// CALLER:   %false = arith.constant false
// CALLER:   %row = call @row(%false) : (i1) -> memref<4xi32>
// CALLER:   %x = affine.load %row[0] : memref<4xi32>
// CALLER:   vector.print %x : i32
// CALLER:   memref.dealloc %row : memref<4xi32>
// CALLER:   return
// CALLER: }
