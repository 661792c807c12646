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

memref.global "private" @fallback : !m = dense<0>

// Only a flag tells the new buffer from the manual argument.
func.func @replace(%m: !m, %replaces: i1, %falls_back: i1) -> !m {
  cf.cond_br %replaces, ^replace, ^keep
^replace:
  memref.dealloc %m : !m
  %new = memref.alloc() : !m
  return %new : !m
^keep:
  %global = memref.get_global @fallback : !m
  %r = arith.select %falls_back, %global, %m : !m
  return %r : !m
}

func.func @main() {
  %true = arith.constant true
  %false = arith.constant false
  %a = memref.alloc() : !m
  %new = call @manual_or(%a, %true) : (!m, i1) -> !m
  %same = call @manual_or(%a, %false) : (!m, i1) -> !m
  %manual = memref.alloc() {bufferization.manual_deallocation} : !m
  %replaced = call @replace(%manual, %true, %false) : (!m, i1, i1) -> !m
  return
}
