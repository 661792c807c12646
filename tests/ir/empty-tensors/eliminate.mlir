// No function here needs a buffer of its own, and all print what they did without the pass. The one
// copy is of a call's result that is written again, since deallocation turns that into a clone.
// RUN: bufd-opt %s --eliminate-empty-tensors | mlir-opt | FileCheck %s
// RUN: bufd-opt %s --eliminate-empty-tensors --one-shot-bufferize=bufferize-function-boundaries -o %t
// RUN: FileCheck %s --check-prefix=BUFFERS <%t
// RUN: tests/execute <%t | FileCheck %s --check-prefix=VALUES --match-full-lines
// RUN: bufd-opt %t --buffer-deallocation-pipeline | tests/execute | FileCheck %s --check-prefix=VALUES --match-full-lines
// BUFFERS-NOT: {{memref.alloc|memref.copy}}
// BUFFERS:     func.func @loop_and_call
// BUFFERS-NOT: {{memref.alloc|memref.copy}}
// BUFFERS:     memref.copy
// BUFFERS-NEXT: return
// BUFFERS-NOT: {{memref.alloc|memref.copy}}
// BUFFERS:     func.func @main
!t = tensor<4xi32>
!h = tensor<2xi32>

// CHECK-LABEL: func @chain(
// CHECK-NEXT:    %[[PART:.*]] = tensor.extract_slice %arg0[%arg2] [2] [1]
// CHECK-NEXT:    linalg.fill {{.*}} outs(%[[PART]]
func.func @chain(%t: !t, %x: i32, %at: index) -> !t {
  %e = tensor.empty() : !h
  %f = linalg.fill ins(%x : i32) outs(%e : !h) -> !h
  %g = linalg.add ins(%f, %f : !h, !h) outs(%f : !h) -> !h
  %r = tensor.insert_slice %g into %t[%at] [2] [1] : !h into !t
  return %r : !t
}

// One empty tensor serves both halves. The first insertion and an offset have to move up.
// CHECK-LABEL: func @halves(
// CHECK-NOT:     tensor.empty
// CHECK:         %[[FIRST:.*]] = tensor.insert_slice
// CHECK:         tensor.extract_slice %[[FIRST]]
func.func @halves(%t: !t, %x: i32, %y: i32) -> !t {
  %e = tensor.empty() : !h
  %a = linalg.fill ins(%x : i32) outs(%e : !h) -> !h
  %b = linalg.fill ins(%y : i32) outs(%e : !h) -> !h
  %c2 = arith.constant 2 : index
  %u = tensor.insert_slice %a into %t[0] [2] [1] : !h into !t
  %r = tensor.insert_slice %b into %u[%c2] [2] [1] : !h into !t
  return %r : !t
}

// CHECK-LABEL: func @nested(
// CHECK-NOT:     tensor.empty
func.func @nested(%t: !t, %x: i32, %y: i32) -> !t {
  %one = tensor.empty() : tensor<i32>
  %half = tensor.empty() : !h
  %a = linalg.fill ins(%x : i32) outs(%one : tensor<i32>) -> tensor<i32>
  %b = linalg.fill ins(%y : i32) outs(%one : tensor<i32>) -> tensor<i32>
  %u = tensor.insert_slice %a into %half[0] [1] [1] : tensor<i32> into !h
  %v = tensor.insert_slice %b into %u[1] [1] [1] : tensor<i32> into !h
  %r = tensor.insert_slice %v into %t[1] [2] [2] : !h into !t
  return %r : !t
}

// CHECK-LABEL: func @views(
// CHECK-NOT:     tensor.empty
func.func @views(%t: !t, %x: i32, %n: index) -> !t {
  %e = tensor.empty() : !h
  %f = linalg.fill ins(%x : i32) outs(%e : !h) -> !h
  %wide = tensor.expand_shape %f [[0, 1]] output_shape [1, 2] : !h into tensor<1x2xi32>
  %flat = tensor.collapse_shape %wide [[0, 1]] : tensor<1x2xi32> into !h
  %any = tensor.cast %flat : !h to tensor<?xi32>
  %r = tensor.insert_slice %any into %t[0] [%n] [1] : tensor<?xi32> into !t
  return %r : !t
}

// CHECK-LABEL: func @parallel(
// CHECK-NOT:     tensor.empty
func.func @parallel(%t: !t) -> !t {
  %e = tensor.empty() : !h
  %r = scf.forall (%i) in (2) shared_outs(%o = %t) -> !t {
    %x = arith.index_cast %i : index to i32
    %f = linalg.fill ins(%x : i32) outs(%e : !h) -> !h
    %at = affine.apply affine_map<(i) -> (2 * i)>(%i)
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %f into %o[%at] [2] [1] : !h into !t
    }
  }
  return %r : !t
}

// CHECK-LABEL: func @loop_and_call(
// CHECK-NOT:     tensor.empty
func.func @loop_and_call(%t: !t, %x: i32, %n: index) -> !t {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %e = tensor.empty() : !h
  %f = linalg.fill ins(%x : i32) outs(%e : !h) -> !h
  %l = scf.for %i = %c0 to %n step %c1 iter_args(%a = %f) -> !h {
    %d = func.call @double(%a) : (!h) -> !h
    scf.yield %d : !h
  }
  %r = tensor.insert_slice %l into %t[2] [2] [1] : !h into !t
  return %r : !t
}
func.func private @double(%h: !h) -> !h {
  %r = linalg.add ins(%h, %h : !h, !h) outs(%h : !h) -> !h
  return %r : !h
}

// CHECK-LABEL: func @branches(
// CHECK-NOT:     tensor.empty
func.func @branches(%t: !t, %x: i32, %y: i32, %c: i1) -> !t {
  %e = tensor.empty() : !h
  %s = scf.if %c -> !h {
    %a = linalg.fill ins(%x : i32) outs(%e : !h) -> !h
    scf.yield %a : !h
  } else {
    %b = linalg.fill ins(%y : i32) outs(%e : !h) -> !h
    scf.yield %b : !h
  }
  %r = tensor.insert_slice %s into %t[0] [2] [1] : !h into !t
  return %r : !t
}

// CHECK-LABEL: func @materialize(
// CHECK-NEXT:    linalg.fill {{.*}} outs(%arg0
func.func @materialize(%t: !t, %x: i32) -> !t {
  %e = tensor.empty() : !t
  %f = linalg.fill ins(%x : i32) outs(%e : !t) -> !t
  %r = bufferization.materialize_in_destination %f in %t : (!t, !t) -> !t
  return %r : !t
}

// CHECK-LABEL: func @two_buffers(
// CHECK-NEXT:    bufferization.to_tensor %arg0 restrict writable
// CHECK:         bufferization.to_tensor %arg1 restrict writable
// CHECK-COUNT-2: in writable
func.func @two_buffers(%m: memref<4xi32>, %n: memref<4xi32>, %x: i32) {
  %e = tensor.empty() : !t
  %f = linalg.fill ins(%x : i32) outs(%e : !t) -> !t
  %g = linalg.add ins(%f, %f : !t, !t) outs(%e : !t) -> !t
  bufferization.materialize_in_destination %f in restrict writable %m : (!t, memref<4xi32>) -> ()
  bufferization.materialize_in_destination %g in restrict writable %n : (!t, memref<4xi32>) -> ()
  return
}

func.func private @show(%t: !t) {
  %c0 = arith.constant 0 : index
  %pad = arith.constant 0 : i32
  %v = vector.transfer_read %t[%c0], %pad : !t, vector<4xi32>
  vector.print %v : vector<4xi32>
  return
}

func.func @main() {
  %t = arith.constant dense<[1, 2, 3, 4]> : !t
  %x = arith.constant 7 : i32
  %y = arith.constant 9 : i32
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %no = arith.constant false
  // VALUES: ( 1, 2, 14, 14 )
  %chain = call @chain(%t, %x, %c2) : (!t, i32, index) -> !t
  call @show(%chain) : (!t) -> ()
  // VALUES-NEXT: ( 7, 7, 9, 9 )
  %halves = call @halves(%t, %x, %y) : (!t, i32, i32) -> !t
  call @show(%halves) : (!t) -> ()
  // VALUES-NEXT: ( 1, 7, 3, 9 )
  %nested = call @nested(%t, %x, %y) : (!t, i32, i32) -> !t
  call @show(%nested) : (!t) -> ()
  // VALUES-NEXT: ( 7, 7, 3, 4 )
  %views = call @views(%t, %x, %c2) : (!t, i32, index) -> !t
  call @show(%views) : (!t) -> ()
  // VALUES-NEXT: ( 0, 0, 1, 1 )
  %parallel = call @parallel(%t) : (!t) -> !t
  call @show(%parallel) : (!t) -> ()
  // VALUES-NEXT: ( 1, 2, 28, 28 )
  %loop_and_call = call @loop_and_call(%t, %x, %c2) : (!t, i32, index) -> !t
  call @show(%loop_and_call) : (!t) -> ()
  // VALUES-NEXT: ( 9, 9, 3, 4 )
  %branches = call @branches(%t, %x, %y, %no) : (!t, i32, i32, i1) -> !t
  call @show(%branches) : (!t) -> ()
  // VALUES-NEXT: ( 7, 7, 7, 7 )
  %materialize = call @materialize(%t, %x) : (!t, i32) -> !t
  call @show(%materialize) : (!t) -> ()
  // VALUES-NEXT: 7
  // VALUES-NEXT: 14
  %m = memref.alloca() : memref<4xi32>
  %n = memref.alloca() : memref<4xi32>
  call @two_buffers(%m, %n, %x) : (memref<4xi32>, memref<4xi32>, i32) -> ()
  %in_m = memref.load %m[%c0] : memref<4xi32>
  %in_n = memref.load %n[%c2] : memref<4xi32>
  vector.print %in_m : i32
  vector.print %in_n : i32
  return
}
