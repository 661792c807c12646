// RUN: bufd-opt %s --eliminate-empty-tensors --one-shot-bufferize=bufferize-function-boundaries >%t
// RUN: FileCheck %s --implicit-check-not=memref.copy --implicit-check-not=memref.alloc <%t
// RUN: tests/execute <%t | xargs | FileCheck %s --check-prefix=VALUES --match-full-lines
// RUN: differential --file %s

// VALUES: 7 7 7 0 7 0 7 5 7 5

// The one copy is that of the pad's source.
// CHECK-LABEL: func.func private @put(
// CHECK: memref.copy
func.func private @put(%all: tensor<10xi32>, %kind: index, %at: index, %source: tensor<?xi32>) -> tensor<10xi32> {
  %zero = arith.constant 0 : i32
  %seven = arith.constant 7 : i32
  %c1 = arith.constant 1 : index
  %c0 = arith.constant 0 : index
  %tile = scf.index_switch %kind -> tensor<2xi32>
  case 0 {
    %t = tensor.splat %seven : tensor<2xi32>
    scf.yield %t : tensor<2xi32>
  }
  case 1 {
    %t = tensor.from_elements %seven, %zero : tensor<2xi32>
    scf.yield %t : tensor<2xi32>
  }
  case 2 {
    %t = tensor.generate {
    ^bb0(%i: index):
      %first = arith.cmpi eq, %i, %c0 : index
      %x = arith.select %first, %seven, %zero : i32
      tensor.yield %x : i32
    } : tensor<2xi32>
    scf.yield %t : tensor<2xi32>
  }
  default {
    %t = tensor.pad %source low[%c1] high[0] {
    ^bb0(%i: index):
      tensor.yield %seven : i32
    } : tensor<?xi32> to tensor<2xi32>
    scf.yield %t : tensor<2xi32>
  }
  %r = tensor.insert_slice %tile into %all[%at] [2] [1] : tensor<2xi32> into tensor<10xi32>
  return %r : tensor<10xi32>
}

// CHECK-LABEL: func.func @main(
// CHECK: memref.alloc
func.func @main() {
  %five = arith.constant dense<5> : tensor<1xi32>
  %source = tensor.cast %five : tensor<1xi32> to tensor<?xi32>
  %empty = tensor.empty() : tensor<10xi32>
  %all = affine.for %kind = 0 to 5 iter_args(%t = %empty) -> tensor<10xi32> {
    %at = arith.addi %kind, %kind : index
    %u = func.call @put(%t, %kind, %at, %source) : (tensor<10xi32>, index, index, tensor<?xi32>) -> tensor<10xi32>
    affine.yield %u : tensor<10xi32>
  }
  affine.for %i = 0 to 10 {
    %x = tensor.extract %all[%i] : tensor<10xi32>
    vector.print %x : i32
  }
  return
}
