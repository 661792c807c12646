// RUN: differential --file %s
// RUN: differential --file %s --values | FileCheck %s --match-full-lines

// Each iteration reads the empty tensor that the loop also starts from.
func.func @main() {
  %c1 = arith.constant 1 : index
  %tile = arith.constant dense<5> : tensor<1xi32>
  %empty = tensor.empty() : tensor<2xi32>
  %result = scf.forall (%i) in (2) shared_outs(%out = %empty) -> tensor<2xi32> {
    %unused = tensor.extract %empty[%c1] : tensor<2xi32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %tile into %out[%i] [1] [1] : tensor<1xi32> into tensor<2xi32>
    }
  }
  %last = tensor.extract %result[%c1] : tensor<2xi32>
  // CHECK: 5
  vector.print %last : i32
  return
}
