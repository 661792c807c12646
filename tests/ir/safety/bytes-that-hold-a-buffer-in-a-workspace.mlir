// RUN: differential --file %s --no-leaks --passes 'plan-buffers{across-calls},buffer-deallocation-pipeline'

// In a workspace, the bytes that hold a buffer would make the callee seem to keep what its boxes hold.
module {
  func.func @main() {
    %c0 = arith.constant 0 : index
    %c0_0 = arith.constant 0 : index
    %alloc = memref.alloc() : memref<4xi32>
    %alloc_1 = memref.alloc() : memref<4xi32>
    %alloc_2 = memref.alloc() : memref<4xi32>
    %0 = arith.cmpi eq, %c0, %c0_0 : index
    %1:2 = scf.if %0 -> (memref<4xi32>, memref<4xi32>) {
      scf.yield %alloc, %alloc_2 : memref<4xi32>, memref<4xi32>
    } else {
      %3 = memref.get_global @inner : memref<4xi32>
      scf.yield %alloc, %3 : memref<4xi32>, memref<4xi32>
    }
    %alloc_3 = memref.alloc() : memref<memref<4xi32>>
    %alloc_4 = memref.alloc() : memref<memref<4xi32>>
    memref.store %alloc_1, %alloc_4[] : memref<memref<4xi32>>
    %2:3 = call @f2(%c0, %alloc_4, %alloc_3, %alloc_4) : (index, memref<memref<4xi32>>, memref<memref<4xi32>>, memref<memref<4xi32>>) -> (memref<memref<4xi32>>, memref<memref<4xi32>>, memref<memref<4xi32>>)
    return
  }
  func.func private @f2(%arg0: index, %arg1: memref<memref<4xi32>>, %arg2: memref<memref<4xi32>>, %arg3: memref<memref<4xi32>>) -> (memref<memref<4xi32>>, memref<memref<4xi32>>, memref<memref<4xi32>>) {
    %c0 = arith.constant 0 : index
    %alloc = memref.alloc() : memref<memref<4xi32>>
    memref.copy %alloc, %arg1 : memref<memref<4xi32>> to memref<memref<4xi32>>
    %alloc_0 = memref.alloc() : memref<96xi8>
    %alloc_1 = memref.alloc() : memref<4xi32>
    call @helper216(%arg0, %alloc_0, %alloc_1) : (index, memref<96xi8>, memref<4xi32>) -> ()
    %view = memref.view %alloc_0[%c0][] : memref<96xi8> to memref<1xmemref<4xi32>>
    %0 = memref.load %view[%c0] : memref<1xmemref<4xi32>>
    return %arg1, %arg1, %arg3 : memref<memref<4xi32>>, memref<memref<4xi32>>, memref<memref<4xi32>>
  }
  memref.global "private" @inner : memref<4xi32> = dense<[500, 501, 502, 503]>
  func.func private @helper216(%arg0: index, %arg1: memref<96xi8>, %arg2: memref<4xi32>) {
    return
  }
}
