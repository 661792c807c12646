// RUN: bufd-opt %s --expand-realloc | FileCheck %s --check-prefix=FREES --implicit-check-not=memref.realloc
// RUN: bufd-opt %s --expand-realloc=emit-deallocs=false | FileCheck %s --check-prefix=KEEPS
// RUN: bufd-opt %s --buffer-deallocation-pipeline -o %t && tests/execute <%t | FileCheck %s --check-prefix=PRINTS --match-full-lines
// RUN: FileCheck %s --check-prefix=PIPELINE --implicit-check-not=memref.dealloc <%t

// FREES-LABEL: func @grow
// FREES: scf.if
// FREES: memref.copy %alloc
// FREES-NEXT: memref.dealloc %alloc :
// KEEPS-LABEL: func @grow
// KEEPS-NOT: memref.dealloc
// KEEPS: return
// PIPELINE-LABEL: func @grow
// PIPELINE: memref.dealloc %alloc :
// PIPELINE: memref.load
// PIPELINE: memref.dealloc
func.func @grow(%n: index, %v: i32) -> i32 {
  %c1 = arith.constant 1 : index
  %a = memref.alloc() : memref<4xi32>
  memref.store %v, %a[%c1] : memref<4xi32>
  %b = memref.realloc %a(%n) : memref<4xi32> to memref<?xi32>
  %r = memref.load %b[%c1] : memref<?xi32>
  return %r : i32
}

// PIPELINE-LABEL: func @freed_by_hand
// PIPELINE-NOT: scf.if
// PIPELINE: memref.dealloc %alloc :
// PIPELINE-NEXT: memref.dealloc %alloc_0 :
func.func @freed_by_hand() {
  %a = memref.alloc() : memref<4xi32>
  %b = memref.realloc %a : memref<4xi32> to memref<8xi32>
  memref.dealloc %b : memref<8xi32>
  return
}

// PRINTS: 2
// PRINTS-NEXT: 9
func.func @main() {
  %small = arith.constant 2 : index
  %large = arith.constant 9 : index
  %two = arith.constant 2 : i32
  %nine = arith.constant 9 : i32
  %x = call @grow(%small, %two) : (index, i32) -> i32
  %y = call @grow(%large, %nine) : (index, i32) -> i32
  vector.print %x : i32
  vector.print %y : i32
  call @freed_by_hand() : () -> ()
  return
}
