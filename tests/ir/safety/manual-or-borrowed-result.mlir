// A caller frees each result, also one that is manual on some paths and an argument on others.
// RUN: differential --file %s --passes buffer-deallocation-pipeline --no-leaks | grep '0 failed, 0 refused'

!m = memref<4xi32>

func.func private @manual_or(%m: !m, %c: i1) -> !m {
  %r = scf.if %c -> !m {
    %new = memref.alloc() {bufferization.manual_deallocation} : !m
    scf.yield %new : !m
  } else {
    scf.yield %m : !m
  }
  return %r : !m
}

func.func @main() {
  %true = arith.constant true
  %false = arith.constant false
  %a = memref.alloc() : !m
  %new = call @manual_or(%a, %true) : (!m, i1) -> !m
  %same = call @manual_or(%a, %false) : (!m, i1) -> !m
  return
}
