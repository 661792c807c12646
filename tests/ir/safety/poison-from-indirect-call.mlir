// A function that is called indirectly may give poison, so nothing may copy what the call gives.
// RUN: bufd-opt %s --buffer-results-to-out-params 2>&1 | grep -F 'result 0 of @chosen stays a result: it may be poison'
// RUN: differential --file %s --passes 'buffer-results-to-out-params,buffer-deallocation-pipeline' --no-leaks | grep '0 failed, 0 refused'

!m = memref<4xi32>

func.func private @chosen() -> !m {
  %f = func.constant @nothing : () -> !m
  %m = func.call_indirect %f() : () -> !m
  return %m : !m
}

func.func private @nothing() -> !m {
  %m = ub.poison : !m
  return %m : !m
}

func.func @main() {
  %m = call @chosen() : () -> !m
  %k7 = arith.constant 7 : i32
  vector.print %k7 : i32
  return
}
