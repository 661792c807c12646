// The task goes on after its region has yielded the group.
// RUN: differential --file %s --passes 'buffer-deallocation-pipeline' --no-leaks | grep '0 failed, 0 refused'

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c1_i32 = arith.constant 1 : i32
  %c7_i32 = arith.constant 7 : i32
  %alloc = memref.alloc() : memref<4xi32>
  linalg.fill ins(%c1_i32 : i32) outs(%alloc : memref<4xi32>)
  %0 = scf.execute_region -> !async.group {
    %2 = "async.create_group"(%c1) : (index) -> !async.group
    %alloc_0 = memref.alloc() : memref<4xi32>
    linalg.fill ins(%c7_i32 : i32) outs(%alloc_0 : memref<4xi32>)
    %3 = "async.execute"() <{operandSegmentSizes = array<i32: 0, 0>}> ({
      memref.copy %alloc_0, %alloc : memref<4xi32> to memref<4xi32>
      "async.yield"() : () -> ()
    }) : () -> !async.token
    %4 = "async.add_to_group"(%3, %2) : (!async.token, !async.group) -> index
    scf.yield %2 : !async.group
  }
  "async.await_all"(%0) : (!async.group) -> ()
  %1 = memref.load %alloc[%c0] : memref<4xi32>
  vector.print %1 : i32
  return
}
