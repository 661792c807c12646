// The call after the task is no wait, and the caller's is.
// RUN: differential --file %s --passes 'buffer-deallocation-pipeline' --no-leaks | grep '0 failed, 0 refused'

module {
  func.func private @extern_sum(memref<4xi32>) -> i32
  func.func private @spawn(%arg0: memref<4xi32>) {
    %c1_i32 = arith.constant 1 : i32
    %c3_i32 = arith.constant 3 : i32
    %alloc = memref.alloc() : memref<4xi32>
    linalg.fill ins(%c3_i32 : i32) outs(%alloc : memref<4xi32>)
    "omp.task"() <{operandSegmentSizes = array<i32: 0, 0, 0, 0, 0, 0, 0, 0, 0>}> ({
      memref.copy %alloc, %arg0 : memref<4xi32> to memref<4xi32>
      "omp.terminator"() : () -> ()
    }) : () -> ()
    %alloc_0 = memref.alloc() : memref<4xi32>
    linalg.fill ins(%c1_i32 : i32) outs(%alloc_0 : memref<4xi32>)
    %0 = call @extern_sum(%alloc_0) : (memref<4xi32>) -> i32
    vector.print %0 : i32
    return
  }
  func.func @main() {
    %c0 = arith.constant 0 : index
    %c0_i32 = arith.constant 0 : i32
    %alloc = memref.alloc() : memref<4xi32>
    linalg.fill ins(%c0_i32 : i32) outs(%alloc : memref<4xi32>)
    call @spawn(%alloc) : (memref<4xi32>) -> ()
    "omp.taskwait"() : () -> ()
    %0 = memref.load %alloc[%c0] : memref<4xi32>
    vector.print %0 : i32
    return
  }
}
