// A pool must not free what lives on under another name, or is still to be freed under one.
// RUN: differential --file %s --passes buffer-deallocation-pipeline --no-leaks --check | grep '0 failed, 0 refused'
// RUN: bufd-opt %s --buffer-deallocation-pipeline | FileCheck %s

!m = memref<4xi32>
!box = memref<!m>

func.func private @new() -> !m {
  %k = arith.constant 7 : i32
  %m = memref.alloc() : !m
  linalg.fill ins(%k : i32) outs(%m : !m)
  return %m : !m
}

func.func private @show(%m: !m) {
  %c0 = arith.constant 0 : index
  %x = memref.load %m[%c0] : !m
  vector.print %x : i32
  return
}

func.func private @same(%m: !m) -> !m {
  return %m : !m
}

func.func private @twice() -> (!m, !m) {
  %true = arith.constant true
  %a = func.call @new() : () -> !m
  %b = scf.if %true -> !m {
    scf.yield %a : !m
  } else {
    %other = func.call @new() : () -> !m
    scf.yield %other : !m
  }
  return %a, %b : !m, !m
}

func.func @reserve(%m: !m, %grows: i1) -> !m {
  %r = scf.if %grows -> !m {
    %new = func.call @new() : () -> !m
    memref.dealloc %m : !m
    scf.yield %new : !m
  } else {
    scf.yield %m : !m
  }
  return %r : !m
}

// Its frees stay for outside callers.
// CHECK-LABEL: func.func @replace(
// CHECK: memref.dealloc %arg0
func.func @replace(%m: !m, %grows: i1) -> !m {
  %r = scf.if %grows -> !m {
    memref.dealloc %m : !m
    %new = func.call @new() : () -> !m
    %grown = func.call @reserve(%new, %grows) : (!m, i1) -> !m
    scf.yield %grown : !m
  } else {
    scf.yield %m : !m
  }
  return %r : !m
}

func.func private @manual() {
  %false = arith.constant false
  %m = memref.alloc() {bufferization.manual_deallocation} : !m
  %r = func.call @reserve(%m, %false) : (!m, i1) -> !m
  memref.dealloc %r : !m
  return
}

func.func private @operand_is_returned() -> !m {
  %false = arith.constant false
  %a = func.call @new() : () -> !m
  %r = func.call @reserve(%a, %false) : (!m, i1) -> !m
  func.call @show(%r) : (!m) -> ()
  return %a : !m
}

func.func private @earlier_result_is_returned() -> !m {
  %false = arith.constant false
  %a = func.call @new() : () -> !m
  %r = func.call @reserve(%a, %false) : (!m, i1) -> !m
  %s = func.call @reserve(%a, %false) : (!m, i1) -> !m
  func.call @show(%s) : (!m) -> ()
  return %r : !m
}

func.func private @other_result_is_returned() -> !m {
  %false = arith.constant false
  %a, %b = func.call @twice() : () -> (!m, !m)
  %r = func.call @reserve(%a, %false) : (!m, i1) -> !m
  func.call @show(%r) : (!m) -> ()
  return %b : !m
}

func.func private @operand_is_freed_through_a_view() {
  %false = arith.constant false
  %a = memref.alloc() : !m
  %r = func.call @reserve(%a, %false) : (!m, i1) -> !m
  %view = func.call @same(%a) : (!m) -> !m
  memref.dealloc %view : !m
  return
}

func.func @main() {
  func.call @manual() : () -> ()
  func.call @operand_is_freed_through_a_view() : () -> ()
  %a = func.call @operand_is_returned() : () -> !m
  func.call @show(%a) : (!m) -> ()
  memref.dealloc %a : !m
  %b = func.call @earlier_result_is_returned() : () -> !m
  func.call @show(%b) : (!m) -> ()
  memref.dealloc %b : !m
  %c = func.call @other_result_is_returned() : () -> !m
  func.call @show(%c) : (!m) -> ()
  memref.dealloc %c : !m
  return
}
