// A buffer that is freed under one name may still be handed on under another, and must not be copied.
// RUN: for n in 0 1 2 3 4 5 6 7 8 9; do awk -v n=$n '/^\/\/ -----/ { part++ } part + 0 == n' %s >%t; differential --file %t --passes buffer-results-to-out-params | grep '0 failed, 0 refused' || exit 1; done

!m = memref<4xi32>

func.func private @either(%a: !m, %b: !m, %c: i1) -> !m {
  %r = arith.select %c, %a, %b : !m
  return %r : !m
}

func.func private @by_way_of_memory(%a: !m, %b: !m, %c: i1) {
  %box = memref.alloca() : memref<!m>
  memref.store %a, %box[] : memref<!m>
  %loaded = memref.load %box[] : memref<!m>
  memref.dealloc %loaded : !m
  %r = call @either(%a, %b, %c) : (!m, !m, i1) -> !m
  return
}

func.func @main() {
  %true = arith.constant true
  %a = memref.alloc() : !m
  %b = memref.alloc() : !m
  call @by_way_of_memory(%a, %b, %true) : (!m, !m, i1) -> ()
  return
}

// -----

!m = memref<4xi32>

func.func private @either(%a: !m, %b: !m, %c: i1) -> !m {
  %r = arith.select %c, %a, %b : !m
  return %r : !m
}

func.func @main() {
  %true = arith.constant true
  %a = memref.alloc() : !m
  %b = memref.alloc() : !m
  %s = arith.select %true, %a, %b : !m
  memref.dealloc %s : !m
  %r = call @either(%a, %b, %true) : (!m, !m, i1) -> !m
  return
}

// -----

!m = memref<4xi32>

func.func private @drop_one(%a: !m, %b: !m, %c: i1) -> !m {
  %freed = arith.select %c, %a, %b : !m
  memref.dealloc %freed : !m
  %r = arith.select %c, %a, %b : !m
  return %r : !m
}

func.func @main() {
  %true = arith.constant true
  %a = memref.alloc() : !m
  %b = memref.alloc() : !m
  %r = call @drop_one(%a, %b, %true) : (!m, !m, i1) -> !m
  return
}

// -----

!m = memref<4xi32>

func.func private @drop_first(%first: !m, %a: !m, %b: !m, %c: i1) -> !m {
  memref.dealloc %first : !m
  %r = arith.select %c, %a, %b : !m
  return %r : !m
}

func.func @main() {
  %true = arith.constant true
  %a = memref.alloc() : !m
  %b = memref.alloc() : !m
  %r = call @drop_first(%a, %a, %b, %true) : (!m, !m, !m, i1) -> !m
  return
}

// -----

!m = memref<4xi32>

func.func private @f(%c: i1) -> !m {
  %a = memref.alloc() : !m
  %b = memref.alloc() : !m
  %freed = arith.select %c, %a, %b : !m
  memref.dealloc %freed : !m
  %r = arith.select %c, %a, %b : !m
  return %r : !m
}

func.func @main() {
  %true = arith.constant true
  %r = call @f(%true) : (i1) -> !m
  return
}

// -----

!m = memref<4xi32>

func.func private @f(%c: i1) -> !m {
  %a = memref.alloc() : !m
  %b = memref.alloc() : !m
  cf.cond_br %c, ^free(%a : !m), ^free(%b : !m)
^free(%freed: !m):
  memref.dealloc %freed : !m
  cf.cond_br %c, ^first, ^second
^first:
  return %a : !m
^second:
  return %b : !m
}

func.func @main() {
  %true = arith.constant true
  %r = call @f(%true) : (i1) -> !m
  return
}

// -----

!m = memref<4xi32>

memref.global "private" @kept : memref<!m> = uninitialized

func.func private @drop() {
  %kept = memref.get_global @kept : memref<!m>
  %m = memref.load %kept[] : memref<!m>
  memref.dealloc %m : !m
  return
}

func.func private @f(%c: i1) -> !m {
  %a = memref.alloc() : !m
  %kept = memref.get_global @kept : memref<!m>
  memref.store %a, %kept[] : memref<!m>
  call @drop() : () -> ()
  return %a : !m
}

func.func @main() {
  %true = arith.constant true
  %r = call @f(%true) : (i1) -> !m
  return
}

// -----

!m = memref<4xi32>

func.func private @pair(%c: i1) -> (!m, !m) {
  %a = memref.alloc() : !m
  %b = memref.alloc() : !m
  %either = arith.select %c, %a, %b : !m
  return %a, %either : !m, !m
}

func.func private @f(%c: i1) -> !m {
  %first, %second = call @pair(%c) : (i1) -> (!m, !m)
  memref.dealloc %second : !m
  return %first : !m
}

func.func @main() {
  %true = arith.constant true
  %r = call @f(%true) : (i1) -> !m
  return
}

// -----

!m = memref<4xi32>

// One iteration names the buffer, and the next frees it in the other arm.
func.func private @f() -> !m {
  %init = memref.alloc() : !m
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %a = memref.alloc() : !m
  %r = scf.for %i = %c0 to %c2 step %c1 iter_args(%last = %init) -> !m {
    %is_first = arith.cmpi eq, %i, %c0 : index
    %next = scf.if %is_first -> !m {
      scf.yield %a : !m
    } else {
      memref.dealloc %a : !m
      scf.yield %last : !m
    }
    scf.yield %next : !m
  }
  return %r : !m
}

func.func @main() {
  %r = call @f() : () -> !m
  return
}

// -----

!m = memref<4xi32>

// The first arm comes between the name and the free.
func.func private @f(%c: i1) -> !m {
  %a = memref.alloc() : !m
  %b = memref.alloc() : !m
  %either = arith.select %c, %b, %a : !m
  %r = scf.if %c -> !m {
    scf.yield %a : !m
  } else {
    memref.dealloc %a : !m
    scf.yield %either : !m
  }
  return %r : !m
}

func.func @main() {
  %false = arith.constant false
  %r = call @f(%false) : (i1) -> !m
  return
}
