// A caller counts on the alignment of a constant that comes through two functions.
// RUN: differential --file %s --passes 'buffer-deallocation-pipeline' --no-leaks | grep '0 failed, 0 refused'

memref.global "private" constant @table : memref<16xi32> = dense<7> {alignment = 64}

func.func private @get() -> memref<16xi32> {
  %t = memref.get_global @table : memref<16xi32>
  return %t : memref<16xi32>
}

func.func private @wrap() -> memref<16xi32> {
  %t = call @get() : () -> memref<16xi32>
  return %t : memref<16xi32>
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %v = call @wrap() : () -> memref<16xi32>
  %r = vector.load %v[%c0] {alignment = 64} : memref<16xi32>, vector<16xi32>
  vector.print %r : vector<16xi32>
  return
}
