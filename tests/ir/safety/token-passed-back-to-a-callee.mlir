// A callee that is given a token does not store it in a global, so the buffers of its task are freed.
// RUN: differential --file %s --passes 'buffer-deallocation-pipeline' --no-leaks | grep '0 failed, 0 refused'

module {
  func.func private @go(%arg0: !async.token, %arg1: memref<4xi32>, %arg2: i1) -> !async.token {
    %c3_i32 = arith.constant 3 : i32
    %0 = scf.if %arg2 -> (!async.token) {
      %alloc = memref.alloc() : memref<4xi32>
      linalg.fill ins(%c3_i32 : i32) outs(%alloc : memref<4xi32>)
      %1 = "async.execute"(%arg0) <{operandSegmentSizes = array<i32: 1, 0>}> ({
        memref.copy %alloc, %arg1 : memref<4xi32> to memref<4xi32>
        "async.yield"() : () -> ()
      }) : (!async.token) -> !async.token
      scf.yield %1 : !async.token
    } else {
      scf.yield %arg0 : !async.token
    }
    return %0 : !async.token
  }
  func.func @main() {
    %c0 = arith.constant 0 : index
    %c0_i32 = arith.constant 0 : i32
    %true = arith.constant true
    %false = arith.constant false
    %alloc = memref.alloc() : memref<4xi32>
    linalg.fill ins(%c0_i32 : i32) outs(%alloc : memref<4xi32>)
    %0 = "async.execute"() <{operandSegmentSizes = array<i32: 0, 0>}> ({
      "async.yield"() : () -> ()
    }) : () -> !async.token
    %1 = call @go(%0, %alloc, %true) : (!async.token, memref<4xi32>, i1) -> !async.token
    %2 = call @go(%1, %alloc, %false) : (!async.token, memref<4xi32>, i1) -> !async.token
    "async.await"(%2) : (!async.token) -> ()
    %3 = memref.load %alloc[%c0] : memref<4xi32>
    vector.print %3 : i32
    return
  }
}
