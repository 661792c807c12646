// A copy of the argument would race with the task.
// RUN: differential --file %s --passes 'buffer-results-to-out-params,buffer-deallocation-pipeline' --no-leaks | grep '0 failed, 0 refused'

module {
  func.func private @start(%arg0: memref<4xi32>) -> (memref<?xi32>, !async.token) {
    %c6_i32 = arith.constant 6 : i32
    %0 = "async.execute"() <{operandSegmentSizes = array<i32: 0, 0>}> ({
      linalg.fill ins(%c6_i32 : i32) outs(%arg0 : memref<4xi32>)
      "async.yield"() : () -> ()
    }) : () -> !async.token
    %cast = memref.cast %arg0 : memref<4xi32> to memref<?xi32>
    return %cast, %0 : memref<?xi32>, !async.token
  }
  func.func @main() {
    %c0 = arith.constant 0 : index
    %c1_i32 = arith.constant 1 : i32
    %alloc = memref.alloc() : memref<4xi32>
    linalg.fill ins(%c1_i32 : i32) outs(%alloc : memref<4xi32>)
    %0:2 = call @start(%alloc) : (memref<4xi32>) -> (memref<?xi32>, !async.token)
    "async.await"(%0#1) : (!async.token) -> ()
    %1 = memref.load %0#0[%c0] : memref<?xi32>
    vector.print %1 : i32
    return
  }
}
