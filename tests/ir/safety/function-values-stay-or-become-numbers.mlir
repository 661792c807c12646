// Values that pass through blocks become numbers. One of the same type that leaves the module stays.
// RUN: differential --file %s --passes buffer-deallocation-pipeline --no-leaks | grep '0 failed, 0 refused'
// RUN: bufd-opt %s --buffer-deallocation-pipeline | mlir-opt | FileCheck %s
// RUN: differential --file %s --passes 'func.func(buffer-deallocation-pipeline)' --no-leaks | grep '0 failed, 0 refused'

// CHECK: func.func private @dispatch(%{{.*}}: index) -> memref<4xi32>
// CHECK: func.func @callback() -> (() -> memref<4xi32>)
// CHECK: func.func private @pick(%{{.*}}: i1) -> index

!m = memref<4xi32>
!f = () -> !m
memref.global "private" @a : !m = dense<1>
memref.global "private" @b : !m = dense<2>

func.func private @get_a() -> !m {
  %g = memref.get_global @a : !m
  return %g : !m
}

func.func private @get_b() -> !m {
  %g = memref.get_global @b : !m
  return %g : !m
}

func.func @callback() -> !f {
  %f = func.constant @get_a : !f
  return %f : !f
}

func.func private @pick(%c: i1) -> !f {
  %a = func.constant @get_a : !f
  %b = func.constant @get_b : !f
  cf.cond_br %c, ^out(%a : !f), ^out(%b : !f)
^out(%f: !f):
  return %f : !f
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %k9 = arith.constant 9 : i32
  affine.for %i = 0 to 2 {
    %c = arith.cmpi eq, %i, %c0 : index
    %f = func.call @pick(%c) : (i1) -> !f
    %r = func.call_indirect %f() : !f
    memref.store %k9, %r[%c0] : !m
    %b = memref.get_global @b : !m
    %x = memref.load %b[%c0] : !m
    vector.print %x : i32
  }
  return
}
