// RUN: differential --file %s
// RUN: differential --file %s --values | FileCheck %s --match-full-lines

// The memref of one iteration's tensor is read after the next iteration has updated that tensor.
!any = memref<1xi32, strided<[?], offset: ?>>
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %ones = arith.constant dense<1> : tensor<1xi32>
  %last:2 = scf.for %i = %c0 to %c2 step %c1 iter_args(%sum = %ones, %previous = %ones)
      -> (tensor<1xi32>, tensor<1xi32>) {
    %next = linalg.add ins(%sum, %ones : tensor<1xi32>, tensor<1xi32>)
                       outs(%sum : tensor<1xi32>) -> tensor<1xi32>
    %old = tensor.extract %previous[%c0] : tensor<1xi32>
    // CHECK: 1
    // CHECK: 2
    vector.print %old : i32
    %buffer = bufferization.to_buffer %next read_only : tensor<1xi32> to !any
    %again = bufferization.to_tensor %buffer : !any to tensor<1xi32>
    scf.yield %next, %again : tensor<1xi32>, tensor<1xi32>
  }
  return
}
