// A global holds views with byte shifts, whose addresses are not those of their allocations.
// RUN: differential --file %s --passes buffer-deallocation-pipeline --no-leaks --check | grep '0 failed, 0 refused.* 0 not freed'
// RUN: differential --file %s --count 20 | grep ' 0 failed'
// RUN: bufd-opt %s --buffer-deallocation-pipeline -o %t
// RUN: bufd-opt %t --buffer-deallocation-pipeline | diff - %t
// The interpreter's addresses are all round, and malloc's are not.
// RUN: MALLOC_PERTURB_=165 tests/execute <%t | uniq -c | xargs | grep -x '40 1 1 2 1 1'

!bytes = memref<?xi8>
!slots = memref<2x!bytes>

memref.global "private" @slots : !slots = uninitialized

func.func private @new(%n: index, %k: i8) -> !bytes {
  %bytes = memref.alloc(%n) : !bytes
  linalg.fill ins(%k : i8) outs(%bytes : !bytes)
  return %bytes : !bytes
}

func.func private @drop(%bytes: !bytes, %n: index) -> !bytes {
  %c0 = arith.constant 0 : index
  %size = memref.dim %bytes, %c0 : !bytes
  %left = arith.subi %size, %n : index
  %tail = memref.view %bytes[%n][%left] : !bytes to !bytes
  return %tail : !bytes
}

func.func private @new_pair(%k: i8) -> (!bytes, !bytes) {
  %c3 = arith.constant 3 : index
  %c40 = arith.constant 40 : index
  %bytes = call @new(%c40, %k) : (index, i8) -> !bytes
  %tail = call @drop(%bytes, %c3) : (!bytes, index) -> !bytes
  return %tail, %bytes : !bytes, !bytes
}

func.func private @put(%i: index, %bytes: !bytes) {
  %slots = memref.get_global @slots : !slots
  memref.store %bytes, %slots[%i] : !slots
  return
}

func.func @fill(%i: index, %n: index, %k: i8) {
  %bytes = call @new(%n, %k) : (index, i8) -> !bytes
  call @put(%i, %bytes) : (index, !bytes) -> ()
  return
}

func.func @fill_both(%k: i8) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %pair:2 = call @new_pair(%k) : (i8) -> (!bytes, !bytes)
  call @put(%c0, %pair#0) : (index, !bytes) -> ()
  call @put(%c1, %pair#1) : (index, !bytes) -> ()
  return
}

func.func @consume(%i: index, %n: index) {
  %slots = memref.get_global @slots : !slots
  %bytes = memref.load %slots[%i] : !slots
  %tail = call @drop(%bytes, %n) : (!bytes, index) -> !bytes
  memref.store %tail, %slots[%i] : !slots
  return
}

func.func @show(%i: index) {
  %slots = memref.get_global @slots : !slots
  %bytes = memref.load %slots[%i] : !slots
  %x = affine.load %bytes[0] : !bytes
  vector.print %x : i8
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %step = arith.constant 111 : index
  %size = arith.constant 4441 : index
  %steps = arith.constant 40 : index
  %k1 = arith.constant 1 : i8
  %k2 = arith.constant 2 : i8
  call @fill(%c0, %size, %k1) : (index, index, i8) -> ()
  // The view moves through the allocation, up to its last byte.
  scf.for %i = %c0 to %steps step %c1 {
    func.call @consume(%c0, %step) : (index, index) -> ()
    func.call @fill(%c1, %step, %k2) : (index, index, i8) -> ()
    func.call @show(%c0) : (index) -> ()
  }
  call @fill_both(%k2) : (i8) -> ()
  call @fill(%c0, %step, %k1) : (index, index, i8) -> ()
  call @show(%c1) : (index) -> ()
  call @fill_both(%k1) : (i8) -> ()
  call @fill(%c1, %step, %k2) : (index, index, i8) -> ()
  call @show(%c0) : (index) -> ()
  return
}
