// Poison reaches both results of a cycle of calls, so nothing may copy either.
// RUN: differential --file %s --passes 'buffer-results-to-out-params,buffer-deallocation-pipeline' --no-leaks | grep '0 failed, 0 refused'

!m = memref<4xi32>

func.func private @build(%n: index) -> !m {
  %c0 = arith.constant 0 : index
  %z = arith.cmpi eq, %n, %c0 : index
  %r = scf.if %z -> !m {
    %a = ub.poison : !m
    scf.yield %a : !m
  } else {
    %p = func.call @again(%n) : (index) -> !m
    scf.yield %p : !m
  }
  return %r : !m
}

func.func private @again(%n: index) -> !m {
  %c1 = arith.constant 1 : index
  %k = arith.subi %n, %c1 : index
  %p = func.call @build(%k) : (index) -> !m
  return %p : !m
}

func.func @main() {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %k1 = arith.constant 1 : i32
  %r = func.call @build(%c2) : (index) -> !m
  %q = func.call @again(%c1) : (index) -> !m
  vector.print %k1 : i32
  return
}
