// Each free is turned into a call that prints the number in the buffer.
// RUN: bufd-opt %s --bufferization-lower-deallocations >%t
// RUN: FileCheck %s <%t
// RUN: sed -E 's/memref.dealloc (%[a-z0-9_]+) : (memref<1xi32>)/func.call @freed(\1) : (\2) -> ()/' %t | tests/execute | xargs | FileCheck %s --check-prefix=VALUES --match-full-lines
// RUN: bufd-opt %s --buffer-deallocation-simplification --bufferization-lower-deallocations | sed -E 's/memref.dealloc (%[a-z0-9_]+) : (memref<1xi32>)/func.call @freed(\1) : (\2) -> ()/' | tests/execute | xargs | FileCheck %s --check-prefix=VALUES --match-full-lines

// VALUES: 11 1 0 11 14 1 0

// CHECK-LABEL: func.func @few
// CHECK-NOT: {{memref.alloc|scf.for}}
func.func @few(%m0: memref<1xi32>, %m1: memref<1xi32>, %m2: memref<1xi32>, %m3: memref<1xi32>, %m4: memref<1xi32>, %m5: memref<1xi32>, %r0: memref<1xi32>, %r1: memref<1xi32>, %yes: i1, %no: i1) {
  %true = arith.constant true
  %false = arith.constant false
  %owned:2 = bufferization.dealloc (%m0, %m1, %m2, %m3, %m4, %m5 : memref<1xi32>, memref<1xi32>, memref<1xi32>, memref<1xi32>, memref<1xi32>, memref<1xi32>)
      if (%no, %yes, %true, %yes, %no, %false) retain (%r0, %r1 : memref<1xi32>, memref<1xi32>)
  vector.print %owned#0 : i1
  vector.print %owned#1 : i1
  return
}

// CHECK-LABEL: func.func @many
// CHECK: %[[TABLE:.*]] = memref.alloc() : memref<22xindex>
// CHECK: scf.for
// CHECK: memref.dealloc %[[TABLE]]
func.func @many(%m0: memref<1xi32>, %m1: memref<1xi32>, %m2: memref<1xi32>, %m3: memref<1xi32>, %m4: memref<1xi32>, %m5: memref<1xi32>, %m6: memref<1xi32>, %m7: memref<1xi32>, %m8: memref<1xi32>, %m9: memref<1xi32>, %m10: memref<1xi32>, %m11: memref<1xi32>, %m12: memref<1xi32>, %m13: memref<1xi32>, %m14: memref<1xi32>, %m15: memref<1xi32>, %m16: memref<1xi32>, %m17: memref<1xi32>, %m18: memref<1xi32>, %m19: memref<1xi32>, %m20: memref<1xi32>, %r0: memref<1xi32>, %r1: memref<1xi32>, %yes: i1, %no: i1) {
  %true = arith.constant true
  %false = arith.constant false
  %owned:2 = bufferization.dealloc (%m0, %m1, %m2, %m3, %m4, %m5, %m6, %m7, %m8, %m9, %m10, %m11, %m12, %m13, %m14, %m15, %m16, %m17, %m18, %m19, %m20 : memref<1xi32>, memref<1xi32>, memref<1xi32>, memref<1xi32>, memref<1xi32>, memref<1xi32>, memref<1xi32>, memref<1xi32>, memref<1xi32>, memref<1xi32>, memref<1xi32>, memref<1xi32>, memref<1xi32>, memref<1xi32>, memref<1xi32>, memref<1xi32>, memref<1xi32>, memref<1xi32>, memref<1xi32>, memref<1xi32>, memref<1xi32>)
      if (%no, %yes, %true, %yes, %no, %false, %yes, %yes, %yes, %yes, %yes, %yes, %yes, %yes, %yes, %yes, %yes, %yes, %yes, %yes, %yes) retain (%r0, %r1 : memref<1xi32>, memref<1xi32>)
  vector.print %owned#0 : i1
  vector.print %owned#1 : i1
  return
}

func.func @freed(%m: memref<1xi32>) {
  %c0 = arith.constant 0 : index
  %v = memref.load %m[%c0] : memref<1xi32>
  vector.print %v : i32
  return
}

func.func @numbered(%v: i32) -> memref<1xi32> {
  %m = memref.alloc() : memref<1xi32>
  linalg.fill ins(%v : i32) outs(%m : memref<1xi32>)
  return %m : memref<1xi32>
}

func.func @main() {
  %yes = arith.constant true
  %no = arith.constant false
  %va = arith.constant 11 : i32
  %a = call @numbered(%va) : (i32) -> memref<1xi32>
  %vb = arith.constant 12 : i32
  %b = call @numbered(%vb) : (i32) -> memref<1xi32>
  %vc = arith.constant 13 : i32
  %c = call @numbered(%vc) : (i32) -> memref<1xi32>
  %vd = arith.constant 14 : i32
  %d = call @numbered(%vd) : (i32) -> memref<1xi32>
  call @few(%a, %a, %a, %b, %c, %d, %b, %c, %yes, %no) : (memref<1xi32>, memref<1xi32>, memref<1xi32>, memref<1xi32>, memref<1xi32>, memref<1xi32>, memref<1xi32>, memref<1xi32>, i1, i1) -> ()
  call @many(%a, %a, %a, %b, %c, %d, %d, %a, %b, %d, %a, %b, %d, %a, %b, %d, %a, %b, %d, %a, %b, %b, %c, %yes, %no) : (memref<1xi32>, memref<1xi32>, memref<1xi32>, memref<1xi32>, memref<1xi32>, memref<1xi32>, memref<1xi32>, memref<1xi32>, memref<1xi32>, memref<1xi32>, memref<1xi32>, memref<1xi32>, memref<1xi32>, memref<1xi32>, memref<1xi32>, memref<1xi32>, memref<1xi32>, memref<1xi32>, memref<1xi32>, memref<1xi32>, memref<1xi32>, memref<1xi32>, memref<1xi32>, i1, i1) -> ()
  return
}
