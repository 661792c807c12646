// RUN: bufd-opt %s --verify-each --reorder-for-memory | FileCheck %s

!v = tensor<1024xf32>
!s = tensor<f32>

// CHECK-LABEL: func @interleaved(
// CHECK:         linalg.exp
// CHECK-NEXT:    linalg.reduce
// CHECK:         linalg.log
// CHECK-NEXT:    linalg.reduce
func.func @interleaved(%in: !v, %s: !s, %t: !s) -> (!s, !s) {
  %e = tensor.empty() : !v
  %a = linalg.exp ins(%in : !v) outs(%e : !v) -> !v
  %b = linalg.log ins(%in : !v) outs(%e : !v) -> !v
  %x = linalg.reduce { arith.addf } ins(%a : !v) outs(%s : !s) dimensions = [0]
  %y = linalg.reduce { arith.addf } ins(%b : !v) outs(%t : !s) dimensions = [0]
  return %x, %y : !s, !s
}

// Both are live at the end in any order.
// CHECK-LABEL: func @nothing_to_gain(
// CHECK:         linalg.exp
// CHECK-NEXT:    linalg.log
// CHECK-NEXT:    linalg.abs
func.func @nothing_to_gain(%in: !v) -> (!v, !v) {
  %e = tensor.empty() : !v
  %a = linalg.exp ins(%in : !v) outs(%e : !v) -> !v
  %b = linalg.log ins(%in : !v) outs(%e : !v) -> !v
  %c = linalg.abs ins(%a : !v) outs(%a : !v) -> !v
  return %b, %c : !v, !v
}

func.func private @effect()

// CHECK-LABEL: func @sinks_past_an_effect(
// CHECK:         linalg.log
// CHECK-NEXT:    call @effect
// CHECK-NEXT:    linalg.reduce
// CHECK:         linalg.exp
func.func @sinks_past_an_effect(%in: !v, %s: !s) -> (!v, !s) {
  %e = tensor.empty() : !v
  %a = linalg.exp ins(%in : !v) outs(%e : !v) -> !v
  %b = linalg.log ins(%in : !v) outs(%e : !v) -> !v
  call @effect() : () -> ()
  %y = linalg.reduce { arith.addf } ins(%b : !v) outs(%s : !s) dimensions = [0]
  return %a, %y : !v, !s
}

// CHECK-LABEL: func @reads_memory(
// CHECK:         linalg.exp
// CHECK-NEXT:    linalg.log
// CHECK-NEXT:    memref.dealloc
func.func @reads_memory(%m: memref<1024xf32>, %in: !v, %s: !s) -> (!v, !s) {
  %t = bufferization.to_tensor %m restrict : memref<1024xf32> to !v
  %e = tensor.empty() : !v
  %a = linalg.exp ins(%t : !v) outs(%e : !v) -> !v
  %b = linalg.log ins(%in : !v) outs(%e : !v) -> !v
  memref.dealloc %m : memref<1024xf32>
  %y = linalg.reduce { arith.addf } ins(%b : !v) outs(%s : !s) dimensions = [0]
  return %a, %y : !v, !s
}

// CHECK-LABEL: func @may_trap(
// CHECK:         arith.divsi
// CHECK:         call @effect
func.func @may_trap(%n: tensor<1024xi32>, %in: !v, %s: !s) -> (tensor<1024xi32>, !s) {
  %e = tensor.empty() : !v
  %a = arith.divsi %n, %n : tensor<1024xi32>
  %b = linalg.log ins(%in : !v) outs(%e : !v) -> !v
  call @effect() : () -> ()
  %y = linalg.reduce { arith.addf } ins(%b : !v) outs(%s : !s) dimensions = [0]
  return %a, %y : tensor<1024xi32>, !s
}

// Below the insertion, the exp would need a copy of %in.
// CHECK-LABEL: func @read_before_write(
// CHECK:         linalg.exp
// CHECK-NEXT:    tensor.insert
func.func @read_before_write(%in: !v, %s: !s, %f: f32, %i: index) -> (!v, !s) {
  %e = tensor.empty() : !v
  %a = linalg.exp ins(%in : !v) outs(%e : !v) -> !v
  %new = tensor.insert %f into %in[%i] : !v
  %b = linalg.log ins(%new : !v) outs(%e : !v) -> !v
  %y = linalg.reduce { arith.addf } ins(%b : !v) outs(%s : !s) dimensions = [0]
  return %a, %y : !v, !s
}

// CHECK-LABEL: func @used_in_another_block(
// CHECK:         linalg.log
// CHECK-NEXT:    linalg.reduce
// CHECK:         linalg.exp
// CHECK-NEXT:    cf.br
func.func @used_in_another_block(%in: !v, %s: !s) -> (!v, !s) {
  %e = tensor.empty() : !v
  %a = linalg.exp ins(%in : !v) outs(%e : !v) -> !v
  %b = linalg.log ins(%in : !v) outs(%e : !v) -> !v
  %y = linalg.reduce { arith.addf } ins(%b : !v) outs(%s : !s) dimensions = [0]
  cf.br ^end(%y : !s)
^end(%sum: !s):
  return %a, %sum : !v, !s
}
