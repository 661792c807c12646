func.func @f(%a: memref<4xi32>, %b: memref<4xi32>) {
  "linalg.exp"(%a, %b) <{operandSegmentSizes = array<i32: 1, 1>}> ({
  ^bb0(%x: i32, %y: i32):
    linalg.yield %x : i32
  }) : (memref<4xi32>, memref<4xi32>) -> ()
  return
}
