// The ledger does not know an argument's range, so it would go on listing this one after the free. A
// later buffer at that address would then be taken for the argument.
// RUN: bufd-opt %s --buffer-deallocation-pipeline --verify-diagnostics

!bytes = memref<64xi8>

func.func @reserve(%old: !bytes, %grows: i1, %cache: memref<!bytes>) -> !bytes {
  %c8 = arith.constant 8 : index
  %new = scf.if %grows -> !bytes {
    %tail = memref.view %old[%c8][] : !bytes to memref<56xi8>
    memref.dealloc %tail : memref<56xi8>
    %cached = memref.load %cache[] : memref<!bytes>
    scf.yield %cached : !bytes
  } else {
    scf.yield %old : !bytes
  }
  // expected-error @below {{may give back an argument that the function may free}}
  return %new : !bytes
}
