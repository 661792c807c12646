// The bytes are filled as integers and copied as floats, so the loops of the fill cannot be repeated.
// RUN: differential --file %s --passes 'plan-buffers' --no-leaks | grep '0 failed, 0 refused'
// RUN: bufd-opt %s -p 'plan-buffers' | tests/execute | xargs | grep -x '60'

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %a = memref.alloc() : memref<8xi8>
  %b = arith.constant 60 : i8
  scf.for %i = %c0 to %c8 step %c1 {
    memref.store %b, %a[%i] : memref<8xi8>
  }
  %v = memref.view %a[%c0][] : memref<8xi8> to memref<8xf8E5M2>
  %t = memref.alloc() : memref<8xf8E5M2>
  memref.copy %v, %t : memref<8xf8E5M2> to memref<8xf8E5M2>
  %x = memref.load %t[%c1] : memref<8xf8E5M2>
  %y = arith.bitcast %x : f8E5M2 to i8
  vector.print %y : i8
  memref.dealloc %t : memref<8xf8E5M2>
  memref.dealloc %a : memref<8xi8>
  return
}
