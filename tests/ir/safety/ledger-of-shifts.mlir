// Bytes of many sizes are freed through views at their start, in their middle and at their last
// byte, or not at all. The pass frees the rest, and none twice.
// RUN: differential --file %s --passes buffer-deallocation-pipeline --no-leaks --check | grep '0 failed, 0 refused.* 0 not freed'
// RUN: bufd-opt %s --buffer-deallocation-pipeline -o %t
// RUN: bufd-opt %t --buffer-deallocation-pipeline | diff - %t
// The interpreter's addresses are all round, and malloc's are not.
// RUN: tests/execute <%t | grep -x 60

!bytes = memref<?xi8>
!byte = memref<1xi8>
!boxes = memref<?x!byte>

func.func private @tail(%size: index, %shift: index) -> !byte {
  %bytes = memref.alloc(%size) : !bytes
  %tail = memref.view %bytes[%shift][] : !bytes to !byte
  return %tail : !byte
}

func.func @destroy(%boxes: !boxes, %i: index) {
  %view = memref.load %boxes[%i] : !boxes
  %base, %offset, %size, %stride = memref.extract_strided_metadata %view : !byte -> memref<i8>, index, index, index
  memref.dealloc %base : memref<i8>
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %count = arith.constant 60 : index
  %boxes = memref.alloca(%count) : !boxes
  scf.for %i = %c0 to %count step %c1 {
    %size = affine.apply affine_map<(i) -> (i * 74 + 1)>(%i)
    %halves = affine.apply affine_map<(i) -> (i mod 3)>(%i)
    %half = arith.divui %size, %c2 : index
    %shift = arith.muli %half, %halves : index
    %view = func.call @tail(%size, %shift) : (index, index) -> !byte
    memref.store %view, %boxes[%i] : !boxes
  }
  scf.for %i = %c0 to %count step %c2 {
    func.call @destroy(%boxes, %i) : (!boxes, index) -> ()
  }
  vector.print %count : index
  return
}
