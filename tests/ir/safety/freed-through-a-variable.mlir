// Frees of loaded buffers give way to a pool, unless that could grow where the program does not.
// RUN: differential --file %s --passes buffer-deallocation-pipeline --no-leaks | grep '0 failed, 0 refused'

!m = memref<?xi32>
!box = memref<!m>

func.func private @extern_copy(!m) -> !m

func.func private @new() -> !m {
  %c4 = arith.constant 4 : index
  %k = arith.constant 7 : i32
  %m = memref.alloc(%c4) : !m
  linalg.fill ins(%k : i32) outs(%m : !m)
  return %m : !m
}

func.func private @show(%m: !m) {
  %c0 = arith.constant 0 : index
  %x = memref.load %m[%c0] : !m
  vector.print %x : i32
  return
}

func.func private @grow_recursively(%m: !m, %n: index) -> !m {
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %done = arith.cmpi eq, %n, %c8 : index
  %r = scf.if %done -> !m {
    scf.yield %m : !m
  } else {
    %box = memref.alloca() : !box
    memref.store %m, %box[] : !box
    %old = memref.load %box[] : !box
    %new = memref.realloc %old(%n) : !m to !m
    %next = arith.addi %n, %c1 : index
    %last = func.call @grow_recursively(%new, %next) : (!m, index) -> !m
    scf.yield %last : !m
  }
  return %r : !m
}

func.func private @grow_in_a_loop() {
  %box = memref.alloca() : !box
  %a = func.call @new() : () -> !m
  memref.store %a, %box[] : !box
  affine.for %n = 5 to 8 {
    %old = memref.load %box[] : !box
    %new = memref.realloc %old(%n) : !m to !m
    memref.store %new, %box[] : !box
  }
  %last = memref.load %box[] : !box
  func.call @show(%last) : (!m) -> ()
  return
}

// The copy might be %a itself.
func.func private @free_a_declarations_result() {
  %box = memref.alloca() : !box
  %a = func.call @new() : () -> !m
  %copy = func.call @extern_copy(%a) : (!m) -> !m
  memref.store %copy, %box[] : !box
  %b = memref.load %box[] : !box
  func.call @show(%b) : (!m) -> ()
  memref.dealloc %b : !m
  return
}

func.func private @replace() -> !m {
  %box = memref.alloca() : !box
  %a = func.call @new() : () -> !m
  memref.store %a, %box[] : !box
  %old = memref.load %box[] : !box
  memref.dealloc %old : !m
  %b = func.call @new() : () -> !m
  memref.store %b, %box[] : !box
  %last = memref.load %box[] : !box
  return %last : !m
}

// A caller's caller frees the result, so nothing would take the place of this free.
func.func private @replace_for_one_that_frees() -> !m {
  %box = memref.alloca() : !box
  %a = func.call @new() : () -> !m
  memref.store %a, %box[] : !box
  %old = memref.load %box[] : !box
  memref.dealloc %old : !m
  %b = func.call @new() : () -> !m
  memref.store %b, %box[] : !box
  %last = memref.load %box[] : !box
  return %last : !m
}

func.func private @pass_on() -> !m {
  %r = func.call @replace_for_one_that_frees() : () -> !m
  return %r : !m
}

func.func private @grow(%m: !m) -> !m {
  %c8 = arith.constant 8 : index
  %r = memref.realloc %m(%c8) : !m to !m
  return %r : !m
}

func.func private @leave_in_a_box() -> !box {
  %a = func.call @new() : () -> !m
  %b = func.call @grow(%a) : (!m) -> !m
  %box = memref.alloc() : !box
  memref.store %b, %box[] : !box
  return %box : !box
}

func.func private @through(%m: !m) -> !m {
  %box = memref.alloca() : !box
  memref.store %m, %box[] : !box
  %r = memref.load %box[] : !box
  return %r : !m
}

func.func private @grow_at_the_bottom(%m: !m, %c: i1) -> !m {
  %r = scf.if %c -> !m {
    %false = arith.constant false
    %same = func.call @through(%m) : (!m) -> !m
    %grown = func.call @grow_at_the_bottom(%same, %false) : (!m, i1) -> !m
    scf.yield %grown : !m
  } else {
    %c8 = arith.constant 8 : index
    %grown = memref.realloc %m(%c8) : !m to !m
    scf.yield %grown : !m
  }
  return %r : !m
}

func.func @main() {
  %true = arith.constant true
  %small = func.call @new() : () -> !m
  %large = func.call @grow_at_the_bottom(%small, %true) : (!m, i1) -> !m
  func.call @show(%large) : (!m) -> ()
  %box = func.call @leave_in_a_box() : () -> !box
  %left = memref.load %box[] : !box
  func.call @show(%left) : (!m) -> ()
  %c5 = arith.constant 5 : index
  %a = func.call @new() : () -> !m
  %b = func.call @grow_recursively(%a, %c5) : (!m, index) -> !m
  func.call @show(%b) : (!m) -> ()
  func.call @grow_in_a_loop() : () -> ()
  func.call @free_a_declarations_result() : () -> ()
  %c = func.call @replace() : () -> !m
  func.call @show(%c) : (!m) -> ()
  %d = func.call @pass_on() : () -> !m
  func.call @show(%d) : (!m) -> ()
  memref.dealloc %d : !m
  return
}
