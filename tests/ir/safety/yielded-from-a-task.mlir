// The buffer lives until the value that the task gives has been used.
// RUN: differential --file %s --passes 'buffer-deallocation-pipeline' --no-leaks | grep '0 failed, 0 refused'

func.func @main() {
  %c0 = arith.constant 0 : index
  %seven = arith.constant 7 : i32
  %token, %future = "async.execute"() <{operandSegmentSizes = array<i32: 0, 0>}> ({
    %a = memref.alloc() : memref<4xi32>
    memref.store %seven, %a[%c0] : memref<4xi32>
    "async.yield"(%a) : (memref<4xi32>) -> ()
  }) : () -> (!async.token, !async.value<memref<4xi32>>)
  %m = "async.await"(%future) : (!async.value<memref<4xi32>>) -> memref<4xi32>
  %x = memref.load %m[%c0] : memref<4xi32>
  vector.print %x : i32
  return
}
