// RUN: differential --file %s --passes 'one-shot-bufferize{bufferize-function-boundaries},buffer-deallocation-pipeline'
// RUN: differential --file %s --passes 'one-shot-bufferize{bufferize-function-boundaries analysis-heuristic=top-down},buffer-deallocation-pipeline'
// RUN: differential --file %s --values | FileCheck %s --match-full-lines

// Unknown code keeps a slice that a branch took, an argument that a callee goes on to update, and a
// result. The updates get the copies: one made for the loan would end with its region.
!t = tensor<2xi32>
func.func private @extern_keep(tensor<?xi32> {bufferization.access = "read"})
func.func private @extern_read() -> i32
func.func private @extern_release()

func.func private @lend_and_update(%t: tensor<?xi32>, %x: i32) -> i32 {
  %c0 = arith.constant 0 : index
  call @extern_keep(%t) : (tensor<?xi32>) -> ()
  %next = tensor.insert %x into %t[%c0] : tensor<?xi32>
  %element = tensor.extract %next[%c0] : tensor<?xi32>
  return %element : i32
}

func.func private @lend_and_return(%x: i32, %size: index) -> tensor<?xi32> {
  %t = tensor.splat %x[%size] : tensor<?xi32>
  call @extern_keep(%t) : (tensor<?xi32>) -> ()
  return %t : tensor<?xi32>
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %true = arith.constant true
  %old = arith.constant 3 : i32
  %new = arith.constant 8 : i32

  %a = tensor.from_elements %old, %old : !t
  scf.if %true {
    %part = tensor.extract_slice %a[0] [%c1] [1] : !t to tensor<?xi32>
    func.call @extern_keep(%part) : (tensor<?xi32>) -> ()
  }
  %next = tensor.insert %new into %a[%c0] : !t
  %first = call @extern_read() : () -> i32
  call @extern_release() : () -> ()
  // CHECK: 3
  vector.print %first : i32

  %b = tensor.splat %old[%c1] : tensor<?xi32>
  %element = call @lend_and_update(%b, %new) : (tensor<?xi32>, i32) -> i32
  %second = call @extern_read() : () -> i32
  call @extern_release() : () -> ()
  // CHECK-NEXT: 3
  vector.print %second : i32

  %c = call @lend_and_return(%old, %c1) : (i32, index) -> tensor<?xi32>
  %next_c = tensor.insert %new into %c[%c0] : tensor<?xi32>
  %third = call @extern_read() : () -> i32
  call @extern_release() : () -> ()
  // CHECK-NEXT: 3
  vector.print %third : i32
  return
}
