// Each function returns a buffer that it does not own, and a clone of that would change a value or
// read memory that is not there. Any one of them keeps the module's functions from cloning.
// RUN: for n in 0 1 2 3 4 5; do awk -v n=$n '/^\/\/ -----/ { part++ } part + 0 == n' %s >%t; differential --file %t --passes buffer-deallocation-pipeline --no-leaks | grep '0 failed, 0 refused' || exit 1; done

!any = memref<2xi32, strided<[?], offset: ?>>

func.func private @same(%m: !any) -> !any {
  return %m : !any
}

// Both elements are one.
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %k = arith.constant 9 : i32
  %a = memref.alloc() : memref<4xi32>
  linalg.fill ins(%k : i32) outs(%a : memref<4xi32>)
  %twice = memref.subview %a[%c1][2][%c0] : memref<4xi32> to !any
  %r = call @same(%twice) : (!any) -> !any
  %five = arith.constant 5 : i32
  memref.store %five, %r[%c0] : !any
  %x = memref.load %r[%c1] : !any
  vector.print %x : i32
  return
}

// -----

!tile = memref<4xi32, strided<[1], offset: ?>>

func.func private @tile(%m: memref<8xi32>, %at: index) -> !tile {
  %tile = memref.reinterpret_cast %m to offset: [%at], sizes: [4], strides: [1] : memref<8xi32> to !tile
  return %tile : !tile
}

// The tile reaches past the end.
func.func @main() {
  %c1 = arith.constant 1 : index
  %c6 = arith.constant 6 : index
  %k = arith.constant 9 : i32
  %a = memref.alloc() : memref<8xi32>
  linalg.fill ins(%k : i32) outs(%a : memref<8xi32>)
  %r = call @tile(%a, %c6) : (memref<8xi32>, index) -> !tile
  %x = memref.load %r[%c1] : !tile
  vector.print %x : i32
  return
}

// -----

func.func private @ended() -> memref<4xi32> {
  %r = memref.alloca_scope -> memref<4xi32> {
    %stack = memref.alloca() : memref<4xi32>
    memref.alloca_scope.return %stack : memref<4xi32>
  }
  return %r : memref<4xi32>
}

func.func @main() {
  %unused = call @ended() : () -> memref<4xi32>
  return
}

// -----

func.func private @get(%box: memref<memref<4xi32>>) -> memref<4xi32> {
  %m = memref.load %box[] : memref<memref<4xi32>>
  return %m : memref<4xi32>
}

// The box is never set.
func.func @main() {
  %box = memref.alloca() : memref<memref<4xi32>>
  %unused = call @get(%box) : (memref<memref<4xi32>>) -> memref<4xi32>
  return
}

// -----

!any = memref<2xi32, strided<[?], offset: ?>>

func.func private @scratch_or(%m: !any, %c: i1) -> !any {
  %stack = memref.alloca() : memref<2xi32>
  %scratch = memref.cast %stack : memref<2xi32> to !any
  %r = arith.select %c, %scratch, %m : !any
  return %r : !any
}

// That the result might have been on the stack is no reason to clone this one.
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %false = arith.constant false
  %k = arith.constant 9 : i32
  %a = memref.alloc() : memref<4xi32>
  linalg.fill ins(%k : i32) outs(%a : memref<4xi32>)
  %twice = memref.subview %a[%c1][2][%c0] : memref<4xi32> to !any
  %r = call @scratch_or(%twice, %false) : (!any, i1) -> !any
  %five = arith.constant 5 : i32
  memref.store %five, %r[%c0] : !any
  %x = memref.load %r[%c1] : !any
  vector.print %x : i32
  return
}

// -----

!m = memref<4xi32>

func.func private @scratch_or_loaded(%box: memref<!m>, %c: i1) -> !m {
  %scratch = memref.alloca() : !m
  %loaded = memref.load %box[] : memref<!m>
  %r = arith.select %c, %scratch, %loaded : !m
  return %r : !m
}

func.func private @passes_on(%c: i1) -> !m {
  %box = memref.alloca() : memref<!m>
  %r = call @scratch_or_loaded(%box, %c) : (memref<!m>, i1) -> !m
  return %r : !m
}

// A stack that has ended, or a box that is never set.
func.func @main() {
  %true = arith.constant true
  %false = arith.constant false
  %ended = call @passes_on(%true) : (i1) -> !m
  %unset = call @passes_on(%false) : (i1) -> !m
  return
}
