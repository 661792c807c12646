// A free is dropped, or given a copy, if the buffer goes on to a write or to another free, though
// its contents are not needed.
// RUN: differential --file %s
// RUN: bufd-opt %s --one-shot-bufferize=bufferize-function-boundaries >%t
// RUN: differential --file %t --values | xargs | FileCheck %s
// CHECK: 5 5 5 5

func.func private @drop(%t: tensor<4xi32>) {
  bufferization.dealloc_tensor %t : tensor<4xi32>
  return
}

func.func private @to_the_next_iteration() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %k = arith.constant 5 : i32
  %a = tensor.splat %k : tensor<4xi32>
  %r = scf.for %i = %c0 to %c3 step %c1 iter_args(%x = %a) -> tensor<4xi32> {
    %f = linalg.fill ins(%k : i32) outs(%x : tensor<4xi32>) -> tensor<4xi32>
    %i1 = arith.constant 0 : index
    %v1 = tensor.extract %f[%i1] : tensor<4xi32>
    vector.print %v1 : i32
    bufferization.dealloc_tensor %f : tensor<4xi32>
    scf.yield %f : tensor<4xi32>
  }
  return
}

func.func private @to_a_callee_in_a_loop() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %k = arith.constant 5 : i32
  %a = tensor.splat %k : tensor<4xi32>
  %i2 = arith.constant 0 : index
  %v2 = tensor.extract %a[%i2] : tensor<4xi32>
  vector.print %v2 : i32
  scf.for %i = %c0 to %c3 step %c1 {
    func.call @drop(%a) : (tensor<4xi32>) -> ()
  }
  return
}

func.func private @in_each_iteration() {
  %a = tensor.empty() : tensor<4xi32>
  affine.for %i = 0 to 3 {
    bufferization.dealloc_tensor %a : tensor<4xi32>
  }
  return
}

func.func @main() {
  call @in_each_iteration() : () -> ()
  call @to_the_next_iteration() : () -> ()
  call @to_a_callee_in_a_loop() : () -> ()
  return
}
