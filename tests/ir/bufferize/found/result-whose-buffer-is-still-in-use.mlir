// RUN: differential --file %s
// RUN: differential --file %s --values | FileCheck %s --match-full-lines

// Each callee returns a tensor whose buffer something else goes on reading, so the caller may
// neither update nor free it in place.
!t = tensor<2xi32>
!m = memref<2xi32>

func.func private @with_buffer(%x: i32) -> (!t, !m) {
  %t = tensor.from_elements %x, %x : !t
  %m = bufferization.to_buffer %t read_only : !t to !m
  return %t, %m : !t, !m
}

func.func private @passed_on(%x: i32) -> (!t, !m) {
  %t, %m = call @with_buffer(%x) : (i32) -> (!t, !m)
  return %t, %m : !t, !m
}

func.func private @with_task(%x: i32, %out: memref<i32>) -> (!t, !async.token) {
  %c0 = arith.constant 0 : index
  %t = tensor.from_elements %x, %x : !t
  %token = "async.execute"() <{operandSegmentSizes = array<i32: 0, 0>}> ({
    %seen = tensor.extract %t[%c0] : !t
    memref.store %seen, %out[] : memref<i32>
    "async.yield"() : () -> ()
  }) : () -> !async.token
  return %t, %token : !t, !async.token
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %old = arith.constant 3 : i32
  %new = arith.constant 8 : i32

  %a, %of_a = call @passed_on(%old) : (i32) -> (!t, !m)
  %next_a = tensor.insert %new into %a[%c0] : !t
  %in_a = memref.load %of_a[%c0] : !m
  // CHECK: 3
  vector.print %in_a : i32

  %b, %of_b = call @with_buffer(%old) : (i32) -> (!t, !m)
  bufferization.dealloc_tensor %b : !t
  %in_b = memref.load %of_b[%c0] : !m
  // CHECK-NEXT: 3
  vector.print %in_b : i32

  %out = memref.alloca() : memref<i32>
  %d, %token = call @with_task(%old, %out) : (i32, memref<i32>) -> (!t, !async.token)
  %next_d = tensor.insert %new into %d[%c0] : !t
  "async.await"(%token) : (!async.token) -> ()
  %in_d = memref.load %out[] : memref<i32>
  // CHECK-NEXT: 3
  vector.print %in_d : i32
  return
}
