// A result on the stack must outlive its function, also where the module's callers get originals, and
// where a view of it reaches past its end.
// RUN: bufd-opt %s --buffer-deallocation-pipeline -o %t.once
// RUN: (sed '/^}/d' %t.once; sed -n 's|^// CALLER: *||p' %s; echo '}') >%t
// RUN: differential --file %t --passes symbol-dce --no-leaks | grep '0 failed, 0 refused'

!m = memref<4xi32>

func.func @peek(%box: memref<!m>) -> !m {
  %m = memref.load %box[] : memref<!m>
  return %m : !m
}

func.func @scratch_or(%m: !m, %c: i1) -> !m {
  %scratch = memref.alloca() : !m
  %r = arith.select %c, %scratch, %m : !m
  return %r : !m
}

func.func private @too_long() -> memref<8xi32> {
  %scratch = memref.alloca() : !m
  %r = memref.reinterpret_cast %scratch to offset: [0], sizes: [8], strides: [1] : !m to memref<8xi32>
  return %r : memref<8xi32>
}

func.func @with_symbol(%offset: index) -> memref<4xi32, strided<[1], offset: ?>> {
  %scratch = memref.alloca()[%offset] : memref<4xi32, strided<[1], offset: ?>>
  return %scratch : memref<4xi32, strided<[1], offset: ?>>
}

memref.global "private" @kept : memref<!m> = uninitialized

// On the heap, each call would lose one.
func.func private @in_a_global(%m: !m, %c: i1) -> !m {
  %scratch = memref.alloca() : !m
  %kept = memref.get_global @kept : memref<!m>
  memref.store %scratch, %kept[] : memref<!m>
  %r = arith.select %c, %m, %scratch : !m
  return %r : !m
}

func.func @inside(%m: !m, %c: i1) {
  %c0 = arith.constant 0 : index
  %s = call @with_symbol(%c0) : (index) -> memref<4xi32, strided<[1], offset: ?>>
  %first = call @in_a_global(%m, %c) : (!m, i1) -> !m
  %second = call @in_a_global(%m, %c) : (!m, i1) -> !m
  %r = call @scratch_or(%m, %c) : (!m, i1) -> !m
  %long = call @too_long() : () -> memref<8xi32>
  return
}

// Nothing calls this one, so no caller is owed its argument.
func.func private @unused(%m: !m, %c: i1) -> !m {
  scf.if %c {
    memref.dealloc %m : !m
  }
  %new = memref.alloc() : !m
  %r = arith.select %c, %new, %m : !m
  return %r : !m
}

// CALLER: func.func @main() {
// CALLER:   %true = arith.constant true
// CALLER:   %a = memref.alloca() : memref<4xi32>
// CALLER:   %r = call @scratch_or(%a, %true) : (memref<4xi32>, i1) -> memref<4xi32>
// CALLER:   memref.dealloc %r : memref<4xi32>
// CALLER:   %c0 = arith.constant 0 : index
// CALLER:   %s = call @with_symbol(%c0) : (index) -> memref<4xi32, strided<[1], offset: ?>>
// CALLER:   memref.dealloc %s : memref<4xi32, strided<[1], offset: ?>>
// CALLER:   call @inside(%a, %true) : (memref<4xi32>, i1) -> ()
// CALLER:   return
// CALLER: }
