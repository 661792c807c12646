// The size is -1 when the loop does not run.
// RUN: differential --file %s --passes 'func.func(buffer-hoisting,buffer-loop-hoisting),buffer-results-to-out-params{hoist-dynamic-allocs},buffer-deallocation-pipeline' --no-leaks | grep '0 failed, 0 refused'

!d = memref<?xi32>

func.func private @f(%m: !d, %n: index) -> !d {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %k7 = arith.constant 7 : i32
  %k = arith.subi %n, %c1 : index
  scf.for %i = %c0 to %n step %c1 {
    %t = memref.alloc(%k) : !d
    linalg.fill ins(%k7 : i32) outs(%t : !d)
    %p1 = memref.load %t[%c0] : !d
    vector.print %p1 : i32
  }
  %r = memref.alloc(%n) : !d
  return %r : !d
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %a = memref.alloc(%c2) : !d
  %r = call @f(%a, %c0) : (!d, index) -> !d
  %s = call @f(%a, %c3) : (!d, index) -> !d
  return
}
