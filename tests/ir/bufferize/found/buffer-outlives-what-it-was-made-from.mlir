// RUN: differential --file %s
// RUN: differential --file %s --passes canonicalize
// RUN: differential --file %s --values | FileCheck %s --match-full-lines

// The buffer of a tensor keeps its contents when the global, the argument or the stack that the
// tensor came from changes or ends.
!t = tensor<i32>
!m = memref<i32>
ml_program.global private mutable @state(dense<3> : !t) : !t
memref.global "private" @cell : !m = dense<3>

func.func private @of_global() -> !m {
  %t = ml_program.global_load @state : !t
  %m = bufferization.to_buffer %t read_only : !t to !m
  return %m : !m
}

func.func private @of_argument(%given: !m) -> !m {
  %t = bufferization.to_tensor %given restrict : !m to !t
  %m = bufferization.to_buffer %t read_only : !t to !m
  return %m : !m
}

func.func private @of_stack(%x: i32) -> !m {
  %local = memref.alloca() : !m
  memref.store %x, %local[] : !m
  %t = bufferization.to_tensor %local restrict : !m to !t
  %m = bufferization.to_buffer %t read_only : !t to !m
  return %m : !m
}

func.func private @set_cell(%x: i32) {
  %cell = memref.get_global @cell : !m
  memref.store %x, %cell[] : !m
  return
}

func.func private @show(%m: !m) {
  %x = memref.load %m[] : !m
  vector.print %x : i32
  return
}

// CHECK-COUNT-4: 3
func.func @main() {
  %old = arith.constant 3 : i32
  %new = arith.constant 8 : i32

  %a = call @of_global() : () -> !m
  %next = tensor.from_elements %new : !t
  ml_program.global_store @state = %next : !t
  call @show(%a) : (!m) -> ()

  %own = memref.alloca() : !m
  memref.store %old, %own[] : !m
  %b = call @of_argument(%own) : (!m) -> !m
  memref.store %new, %own[] : !m
  call @show(%b) : (!m) -> ()

  %c = call @of_stack(%old) : (i32) -> !m
  call @show(%c) : (!m) -> ()

  %cell = memref.get_global @cell : !m
  %t = bufferization.to_tensor %cell restrict : !m to !t
  %d = bufferization.to_buffer %t read_only : !t to !m
  call @set_cell(%new) : (i32) -> ()
  call @show(%d) : (!m) -> ()
  return
}
