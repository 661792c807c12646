// The callee is chosen at run time. It returns a global, a view or a new buffer, and the caller
// could tell a clone from the first two.
// RUN: differential --file %s --passes 'buffer-deallocation-pipeline' --no-leaks | grep '0 failed, 0 refused'
// RUN: differential --file %s --passes 'buffer-deallocation-pipeline{private-function-dynamic-ownership}' --no-leaks | grep '0 failed, 0 refused'

!m = memref<4xi32>
!f = (!m) -> !m
memref.global "private" @state : !m = dense<1>
func.func private @extern_copy(!m) -> !m

func.func private @global(%m: !m) -> !m {
  %g = memref.get_global @state : !m
  return %g : !m
}

func.func @same(%m: !m) -> !m {
  return %m : !m
}

func.func private @choose(%c: i1) -> !f {
  %same = func.constant @same : !f
  %copy = func.constant @extern_copy : !f
  %f = arith.select %c, %same, %copy : !f
  return %f : !f
}

func.func private @set(%f: !f, %m: !m, %x: i32) {
  %c0 = arith.constant 0 : index
  %r = func.call_indirect %f(%m) : !f
  memref.store %x, %r[%c0] : !m
  %g = memref.get_global @state : !m
  %p1 = memref.load %g[%c0] : !m
  vector.print %p1 : i32
  %p2 = memref.load %m[%c0] : !m
  vector.print %p2 : i32
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %k9 = arith.constant 9 : i32
  %a = memref.alloc() : !m
  linalg.fill ins(%k9 : i32) outs(%a : !m)
  %first = func.constant @global : !f
  scf.for %i = %c0 to %c3 step %c1 iter_args(%f = %first) -> (!f) {
    %x = arith.index_cast %i : index to i32
    func.call @set(%f, %a, %x) : (!f, !m, i32) -> ()
    %c = arith.cmpi eq, %i, %c0 : index
    %next = func.call @choose(%c) : (i1) -> !f
    scf.yield %next : !f
  }
  return
}
