// A callee puts the global into a box, so its caller reads and writes the global without naming it.
// RUN: differential --file %s --passes plan-buffers | grep '0 failed, 0 refused'
// RUN: differential --file %s --passes buffer-results-to-out-params | grep '0 failed, 0 refused'

!m = memref<4xi32>

memref.global "private" @state : !m = dense<3>

func.func private @get() -> !m {
  %state = memref.get_global @state : !m
  return %state : !m
}

func.func private @put(%box: memref<!m>) {
  %state = memref.get_global @state : !m
  memref.store %state, %box[] : memref<!m>
  return
}

func.func private @print_and_set(%k: i32) {
  %box = memref.alloca() : memref<!m>
  call @put(%box) : (memref<!m>) -> ()
  %m = memref.load %box[] : memref<!m>
  %x = affine.load %m[0] : !m
  vector.print %x : i32
  affine.store %k, %m[1] : !m
  return
}

func.func private @reads_before_a_copy(%one: i32, %two: i32) {
  %state = memref.get_global @state : !m
  linalg.fill ins(%one : i32) outs(%state : !m)
  %next = memref.alloc() : !m
  linalg.fill ins(%two : i32) outs(%next : !m)
  call @print_and_set(%one) : (i32) -> ()
  memref.copy %next, %state : !m to !m
  return
}

func.func @main() {
  %one = arith.constant 1 : i32
  %two = arith.constant 2 : i32
  call @reads_before_a_copy(%one, %two) : (i32, i32) -> ()
  %state = call @get() : () -> !m
  call @print_and_set(%one) : (i32) -> ()
  %x = affine.load %state[1] : !m
  vector.print %x : i32
  return
}
