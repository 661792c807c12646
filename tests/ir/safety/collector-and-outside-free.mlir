// A caller outside the module takes bytes from a global and frees them. malloc then gives their address
// to a buffer that the program frees, so the ledger must no longer have their range.
// RUN: bufd-opt %s --buffer-deallocation-pipeline -o %t.once
// RUN: (sed '/^}/d' %t.once; sed -n 's|^// CALLER: *||p' %s; echo '}') | tests/execute | grep -x 16

!bytes = memref<32xi8>
!words = memref<8xi32>

memref.global "private" @latest : memref<!bytes> = uninitialized

func.func @update(%shift: index) {
  %zero = arith.constant 0 : i32
  %bytes = memref.alloc() : !bytes
  %word = memref.view %bytes[%shift][] : !bytes to memref<i32>
  memref.store %zero, %word[] : memref<i32>
  %latest = memref.get_global @latest : memref<!bytes>
  memref.store %bytes, %latest[] : memref<!bytes>
  return
}

func.func @take(%box: memref<!bytes>) {
  %latest = memref.get_global @latest : memref<!bytes>
  memref.copy %latest, %box : memref<!bytes> to memref<!bytes>
  return
}

func.func @destroy(%box: memref<!words>) {
  %words = memref.load %box[] : memref<!words>
  memref.dealloc %words : !words
  return
}

func.func @work(%frees: i1) {
  %box = memref.alloca() : memref<!words>
  %words = memref.alloc() : !words
  memref.store %words, %box[] : memref<!words>
  scf.if %frees {
    func.call @destroy(%box) : (memref<!words>) -> ()
  }
  return
}

// Each round keeps one allocation, so that the next has another address.
// CALLER: func.func @main() {
// CALLER:   %true = arith.constant true
// CALLER:   %rounds = arith.constant 16 : index
// CALLER:   %box = memref.alloca() : memref<memref<32xi8>>
// CALLER:   affine.for %i = 0 to %rounds {
// CALLER:     func.call @update(%rounds) : (index) -> ()
// CALLER:     func.call @take(%box) : (memref<memref<32xi8>>) -> ()
// CALLER:     %bytes = memref.load %box[] : memref<memref<32xi8>>
// CALLER:     memref.dealloc %bytes : memref<32xi8>
// CALLER:     func.call @work(%true) : (i1) -> ()
// CALLER:     func.call @update(%rounds) : (index) -> ()
// CALLER:   }
// CALLER:   vector.print %rounds : index
// CALLER:   return
// CALLER: }
