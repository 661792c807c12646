// The ledger does not know an argument's range, so it would go on listing this one after the free. A
// later buffer at that address would then be taken for the argument.
// RUN: bufd-opt %s --buffer-deallocation-pipeline --split-input-file --verify-diagnostics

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

// -----

// One callee makes the shift, in memory, and its caller has the free.
func.func private @skip_header(%box: memref<memref<?xi8>>, %size: index) {
  %c8 = arith.constant 8 : index
  %bytes = memref.load %box[] : memref<memref<?xi8>>
  %rest = memref.view %bytes[%c8][%size] : memref<?xi8> to memref<?xi8>
  memref.store %rest, %box[] : memref<memref<?xi8>>
  return
}

func.func private @consume(%bytes: memref<?xi8>, %size: index) {
  %box = memref.alloca() : memref<memref<?xi8>>
  memref.store %bytes, %box[] : memref<memref<?xi8>>
  call @skip_header(%box, %size) : (memref<memref<?xi8>>, index) -> ()
  %rest = memref.load %box[] : memref<memref<?xi8>>
  memref.dealloc %rest : memref<?xi8>
  return
}

func.func @replace(%old: memref<?xi8>, %size: index, %does: i1, %cache: memref<memref<?xi8>>) -> memref<?xi8> {
  %new = scf.if %does -> memref<?xi8> {
    func.call @consume(%old, %size) : (memref<?xi8>, index) -> ()
    %cached = memref.load %cache[] : memref<memref<?xi8>>
    scf.yield %cached : memref<?xi8>
  } else {
    scf.yield %old : memref<?xi8>
  }
  // expected-error @below {{may give back an argument that the function may free}}
  return %new : memref<?xi8>
}
