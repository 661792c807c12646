// A global belongs in the nearest symbol table, even if that is an op with no row.
// RUN: bufd-opt %s --allow-unregistered-dialect --split-input-file --verify-diagnostics --one-shot-bufferize=bufferize-function-boundaries -o %t
// RUN: mlir-opt %t --allow-unregistered-dialect --split-input-file | FileCheck %s

// CHECK:      memref.global {{.*}} @__constant_2xi32
// CHECK:      gpu.module @kernels
// CHECK-NEXT:   memref.global {{.*}} @__constant_2xi32
// CHECK-NOT:    memref.global
// CHECK:      func @host
"gpu.module"() <{sym_name = "kernels"}> ({
  "gpu.func"() <{function_type = (index) -> i32}> ({
  ^bb0(%i: index):
    %t = arith.constant dense<[1, 2]> : tensor<2xi32>
    %x = tensor.extract %t[%i] : tensor<2xi32>
    "gpu.return"(%x) : (i32) -> ()
  }) {sym_name = "device"} : () -> ()
  func.func @helper() -> tensor<2xi32> {
    %t = arith.constant dense<[1, 2]> : tensor<2xi32>
    return %t : tensor<2xi32>
  }
}) : () -> ()

func.func @host() -> tensor<2xi32> {
  %t = arith.constant dense<[1, 2]> : tensor<2xi32>
  return %t : tensor<2xi32>
}

// -----

// The global and its user are in one unit, and the global is rewritten first.
// CHECK: memref.global "private" @state
// CHECK: memref.get_global @state
ml_program.global private mutable @state(dense<1> : tensor<i32>) : tensor<i32>
%t = ml_program.global_load @state : tensor<i32>
%x = tensor.extract %t[] : tensor<i32>
vector.print %x : i32

// -----

ml_program.global private mutable @outer(dense<1> : tensor<i32>) : tensor<i32>
"gpu.module"() <{sym_name = "kernels"}> ({
  func.func @helper() -> i32 {
    // expected-error @below {{refers to a global in another module}}
    %t = ml_program.global_load @outer : tensor<i32>
    %x = tensor.extract %t[] : tensor<i32>
    return %x : i32
  }
}) : () -> ()
