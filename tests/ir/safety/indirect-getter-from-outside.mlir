// Function values of this type cross the edge of the module, so each has to return a clone. A call
// that names its callee needs no such value, and the module's own call of @getter goes to a copy.
// RUN: differential --file %s --passes 'buffer-deallocation-pipeline' --no-leaks | grep '0 failed, 0 refused'
// RUN: sed 's/call_indirect %f/call_indirect %either/' %s >%t
// RUN: differential --file %t --passes 'buffer-deallocation-pipeline' --no-leaks | grep '0 failed, 0 refused'
// RUN: sed 's/call_indirect %f/call_indirect %either/; s/call @getter/call @outside/' %s | not bufd-opt --buffer-deallocation-pipeline 2> %t
// RUN: grep 'must clone result #0' %t

!m = memref<4xi32>
!f = () -> !m
memref.global "private" @state : !m = dense<1>

func.func private @global() -> !m {
  %g = memref.get_global @state : !m
  return %g : !m
}

func.func private @outside() -> !f

func.func @getter() -> !f {
  %f = func.constant @global : !f
  return %f : !f
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %k9 = arith.constant 9 : i32
  %either = func.call @getter() : () -> !f
  %f = func.constant @global : !f
  %r = func.call_indirect %f() : !f
  memref.store %k9, %r[%c0] : !m
  %g = memref.get_global @state : !m
  %p1 = memref.load %g[%c0] : !m
  vector.print %p1 : i32
  return
}
