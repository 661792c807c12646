// Each index is computed from the one before, and the first that a map uses is the last of them.
// RUN: (sed '/^ *affine.for/q' %s; seq 100000 | awk '{ print "%" $1 " = arith.addi %" $1 - 1 ", %0 : index" }'; sed '1,/^ *affine.for/d' %s) >%t
// RUN: bufd-opt %t | FileCheck %s

// CHECK: affine.load %arg1[symbol(%99999)]
func.func @chain(%0: index, %values: memref<?xf32>) {
  affine.for %i = 0 to 4 {
    %x = affine.load %values[symbol(%100000)] : memref<?xf32>
  }
  return
}
