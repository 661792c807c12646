// RUN: bufd-opt %s --allow-unregistered-dialect --one-shot-bufferize=bufferize-function-boundaries | FileCheck %s
// RUN: bufd-opt %s --allow-unregistered-dialect --one-shot-bufferize=dialect-filter=bufferization | FileCheck %s --check-prefix=FILTERED

// CHECK-LABEL: func @scatter_in_place(
// CHECK-NOT:     memref.{{alloc|copy}}
// CHECK:         return %arg1
func.func @scatter_in_place(%s: tensor<2xf32>, %t: tensor<8xf32>, %at: tensor<2x1xindex>) -> tensor<8xf32> {
  %r = tensor.scatter %s into %t[%at] scatter_dims([0]) unique : (tensor<2xf32>, tensor<8xf32>, tensor<2x1xindex>) -> tensor<8xf32>
  return %r : tensor<8xf32>
}

// CHECK-LABEL: func @memory_spaces(
// CHECK-SAME:      -> (memref<2xf32, 3>, memref<8xf32, 3>, memref<8xi32, 3>)
func.func @memory_spaces(%at: tensor<2x1xindex>, %mask: tensor<8xi1>, %other: tensor<8xf32>) -> (tensor<2xf32>, tensor<8xf32>, tensor<8xi32>) {
  %t = bufferization.alloc_tensor() copy(%other) {memory_space = 3} : tensor<8xf32>
  %a = tensor.gather %t[%at] gather_dims([0]) : (tensor<8xf32>, tensor<2x1xindex>) -> tensor<2xf32>
  %b = arith.select %mask, %t, %t : tensor<8xi1>, tensor<8xf32>
  %c = tensor.bitcast %t : tensor<8xf32> to tensor<8xi32>
  return %a, %b, %c : tensor<2xf32>, tensor<8xf32>, tensor<8xi32>
}

// CHECK-LABEL: func @known_to_be_contiguous(
// CHECK-NOT:     memref.copy
// CHECK:         return
func.func @known_to_be_contiguous(%x: f32, %shape: tensor<1xindex>) -> tensor<4xf32> {
  %t = tensor.splat %x : tensor<2x2xf32>
  %u = tensor.cast %t : tensor<2x2xf32> to tensor<*xf32>
  %r = tensor.reshape %u(%shape) : (tensor<*xf32>, tensor<1xindex>) -> tensor<4xf32>
  return %r : tensor<4xf32>
}

// CHECK-LABEL: func @reduced(
// CHECK:         scf.for
// FILTERED-LABEL: func @reduced(
// FILTERED:         scf.parallel
func.func @reduced(%t: tensor<2xf32>, %n: index) -> tensor<2xf32> {
  %r = scf.parallel (%i) = (%n) to (%n) step (%n) init (%t) -> tensor<2xf32> {
    scf.reduce(%t : tensor<2xf32>) {
    ^bb0(%a: tensor<2xf32>, %b: tensor<2xf32>):
      scf.reduce.return %b : tensor<2xf32>
    }
  }
  return %r : tensor<2xf32>
}

// CHECK: func private @elements(memref<2x!other.pixel, {{.*}}>, memref<2x!ptr.ptr<#ptr.generic_space>, {{.*}}>, memref<2xvector<2x!llvm.ptr>,
func.func private @elements(tensor<2x!other.pixel>, tensor<2x!ptr.ptr<#ptr.generic_space>>, tensor<2xvector<2x!llvm.ptr>>)
