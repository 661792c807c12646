// The destination becomes a buffer before the op does, and a later run must be able to write it.
// RUN: bufd-opt %s --one-shot-bufferize=dialect-filter=linalg --explain 2>&1 | FileCheck %s
// RUN: differential --file %s | grep ' 0 failed, 0 refused'
// RUN: differential --file %s --values | xargs | grep -x '7 1'

// CHECK: 'bufferization.materialize_in_destination' stays on tensors, and has to write operand #1 [escape]
// CHECK: %[[D:.*]] = bufferization.to_tensor %{{.*}} restrict writable
// CHECK: bufferization.materialize_in_destination %{{.*}} in %[[D]]

!t = tensor<4xi32>

func.func @main() {
  %c1 = arith.constant 1 : index
  %k1 = arith.constant 1 : i32
  %new = arith.constant dense<7> : !t
  %e = tensor.empty() : !t
  %old = linalg.fill ins(%k1 : i32) outs(%e : !t) -> !t
  %r = bufferization.materialize_in_destination %new in %old : (!t, !t) -> !t
  %x = tensor.extract %r[%c1] : !t
  vector.print %x : i32
  %y = tensor.extract %old[%c1] : !t
  vector.print %y : i32
  return
}
