// A global holds tables of rows. Rows and whole tables are replaced, and only what it leads to at the
// end is left.
// RUN: differential --file %s --passes buffer-deallocation-pipeline --no-leaks --check | grep '0 failed, 0 refused.* 0 not freed'
// RUN: differential --file %s --count 20 | grep ' 0 failed'
// RUN: bufd-opt %s --buffer-deallocation-pipeline -o %t
// RUN: bufd-opt %t --buffer-deallocation-pipeline | diff - %t

!row = memref<4xi32>
!table = memref<?x!row>
!tables = memref<2x!table>

memref.global "private" @tables : !tables = uninitialized

func.func private @new_row(%k: i32) -> !row {
  %row = memref.alloc() : !row
  linalg.fill ins(%k : i32) outs(%row : !row)
  return %row : !row
}

// Most of its elements are never set.
func.func private @new_table(%n: index) -> !table {
  %table = memref.alloc(%n) : !table
  return %table : !table
}

// The caller sees only the front of this one, until it looks behind that.
func.func private @new_front() -> !table {
  %c1 = arith.constant 1 : index
  %table = memref.alloc() : memref<3x!row>
  %front = memref.reinterpret_cast %table to offset: [0], sizes: [%c1], strides: [1] : memref<3x!row> to !table
  return %front : !table
}

func.func private @table(%t: index) -> !table {
  %tables = memref.get_global @tables : !tables
  %table = memref.load %tables[%t] : !tables
  return %table : !table
}

func.func private @put(%t: index, %table: !table) {
  %tables = memref.get_global @tables : !tables
  memref.store %table, %tables[%t] : !tables
  return
}

func.func @reset(%t: index) {
  %c5 = arith.constant 5 : index
  %table = call @new_table(%c5) : (index) -> !table
  call @put(%t, %table) : (index, !table) -> ()
  return
}

func.func @reset_to_front(%t: index) {
  %front = call @new_front() : () -> !table
  call @put(%t, %front) : (index, !table) -> ()
  return
}

func.func @widen(%t: index) {
  %c3 = arith.constant 3 : index
  %front = call @table(%t) : (index) -> !table
  %all = memref.reinterpret_cast %front to offset: [0], sizes: [%c3], strides: [1] : !table to !table
  call @put(%t, %all) : (index, !table) -> ()
  return
}

func.func @set(%t: index, %i: index, %k: i32) {
  %table = call @table(%t) : (index) -> !table
  %row = call @new_row(%k) : (i32) -> !row
  memref.store %row, %table[%i] : !table
  return
}

func.func @show(%t: index, %i: index) {
  %table = call @table(%t) : (index) -> !table
  %row = memref.load %table[%i] : !table
  %x = affine.load %row[3] : !row
  vector.print %x : i32
  return
}

// No pool has this table, so no scan may run while it lasts.
func.func @on_the_stack(%t: index, %k: i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %table = memref.alloca(%c1) : !table
  call @put(%t, %table) : (index, !table) -> ()
  call @set(%t, %c0, %k) : (index, index, i32) -> ()
  call @show(%t, %c0) : (index, index) -> ()
  return
}

// The global goes on naming the table, which a scan must not read.
func.func @destroy(%t: index) {
  %table = call @table(%t) : (index) -> !table
  memref.dealloc %table : !table
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %k1 = arith.constant 1 : i32
  %k2 = arith.constant 2 : i32
  %k3 = arith.constant 3 : i32
  call @reset(%c0) : (index) -> ()
  call @set(%c0, %c2, %k1) : (index, index, i32) -> ()
  call @set(%c0, %c1, %k2) : (index, index, i32) -> ()
  call @set(%c0, %c2, %k3) : (index, index, i32) -> ()
  call @on_the_stack(%c1, %k1) : (index, i32) -> ()
  call @reset_to_front(%c1) : (index) -> ()
  call @widen(%c1) : (index) -> ()
  call @set(%c1, %c2, %k1) : (index, index, i32) -> ()
  call @show(%c0, %c1) : (index, index) -> ()
  call @show(%c0, %c2) : (index, index) -> ()
  call @destroy(%c0) : (index) -> ()
  call @set(%c1, %c0, %k2) : (index, index, i32) -> ()
  call @show(%c1, %c2) : (index, index) -> ()
  return
}
