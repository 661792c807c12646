// The tasks go on after the function has returned their group.
// RUN: differential --file %s --passes 'buffer-deallocation-pipeline' --no-leaks | grep '0 failed, 0 refused'

func.func private @spawn(%arg0: memref<4xi32>) -> !async.group {
  %c1 = arith.constant 1 : index
  %c7_i32 = arith.constant 7 : i32
  %0 = "async.create_group"(%c1) : (index) -> !async.group
  %alloc = memref.alloc() : memref<4xi32>
  linalg.fill ins(%c7_i32 : i32) outs(%alloc : memref<4xi32>)
  %1 = "async.execute"() <{operandSegmentSizes = array<i32: 0, 0>}> ({
    memref.copy %alloc, %arg0 : memref<4xi32> to memref<4xi32>
    "async.yield"() : () -> ()
  }) : () -> !async.token
  %2 = "async.add_to_group"(%1, %0) : (!async.token, !async.group) -> index
  return %0 : !async.group
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1_i32 = arith.constant 1 : i32
  %alloc = memref.alloc() : memref<4xi32>
  linalg.fill ins(%c1_i32 : i32) outs(%alloc : memref<4xi32>)
  %0 = call @spawn(%alloc) : (memref<4xi32>) -> !async.group
  "async.await_all"(%0) : (!async.group) -> ()
  %1 = memref.load %alloc[%c0] : memref<4xi32>
  vector.print %1 : i32
  return
}
