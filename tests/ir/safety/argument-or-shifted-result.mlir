// A shifted view does not have the address of its allocation, so the ledger cannot tell whether the
// result is the argument, which must not be cloned, or the global, which must.
// RUN: not bufd-opt %s --buffer-deallocation-pipeline 2>&1 | FileCheck %s

memref.global "private" @fallback : memref<8xi8> = dense<0>

func.func @tail(%m: memref<8xi8>, %drops: i1) -> memref<4xi8> {
  %c4 = arith.constant 4 : index
  %r = scf.if %drops -> memref<8xi8> {
    memref.dealloc %m : memref<8xi8>
    %global = memref.get_global @fallback : memref<8xi8>
    scf.yield %global : memref<8xi8>
  } else {
    scf.yield %m : memref<8xi8>
  }
  %tail = memref.view %r[%c4][] : memref<8xi8> to memref<4xi8>
  // CHECK: :[[@LINE+1]]:{{.*}} error: {{.*}}may give back an argument that the function may free
  return %tail : memref<4xi8>
}
