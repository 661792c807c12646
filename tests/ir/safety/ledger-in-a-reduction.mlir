// The keys that a pool gives the ledger lead to no buffer, so the one in the box is still freed.
// RUN: differential --file %s --passes buffer-deallocation-pipeline --no-leaks | grep "0 failed, 0 refused"

module {
  func.func @main() {
    %c1 = arith.constant 1 : index
    %c0 = arith.constant 0 : index
    %c1_0 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %alloc = memref.alloc() : memref<2xmemref<8xi32>>
    %alloc_1 = memref.alloc() : memref<8xi32>
    memref.store %alloc_1, %alloc[%c0] : memref<2xmemref<8xi32>>
    %0 = call @helper7(%c1, %alloc) : (index, memref<2xmemref<8xi32>>) -> memref<8xi32>
    %1 = scf.parallel (%arg0) = (%c0) to (%c2) step (%c1_0) init (%0) -> memref<8xi32> {
      %2 = arith.addi %arg0, %c1_0 : index
      %3:2 = scf.index_switch %2 -> memref<2xmemref<8xi32>>, memref<8xi32> 
      case 0 {
        scf.yield %alloc, %0 : memref<2xmemref<8xi32>>, memref<8xi32>
      }
      case 1 {
        %alloc_3 = memref.alloc() : memref<2xmemref<8xi32>>
        scf.yield %alloc_3, %0 : memref<2xmemref<8xi32>>, memref<8xi32>
      }
      default {
        %4 = func.call @helper97(%arg0, %0) : (index, memref<8xi32>) -> memref<4xi32, strided<[?], offset: ?>>
        scf.yield %alloc, %0 : memref<2xmemref<8xi32>>, memref<8xi32>
      }
      %alloc_2 = memref.alloc() : memref<8xi32>
      scf.reduce(%alloc_2 : memref<8xi32>) {
      ^bb0(%arg1: memref<8xi32>, %arg2: memref<8xi32>):
        %alloc_3 = memref.alloc() : memref<8xi32>
        scf.reduce.return %alloc_3 : memref<8xi32>
      }
    }
    return
  }
  func.func private @f1(%arg0: index, %arg1: memref<4xi32>, %arg2: memref<8xi32>, %arg3: memref<2xmemref<8xi32>>) -> memref<2xmemref<8xi32>> {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %0:3 = scf.while (%arg4 = %c0, %arg5 = %arg3, %arg6 = %arg3) : (index, memref<2xmemref<8xi32>>, memref<2xmemref<8xi32>>) -> (index, memref<2xmemref<8xi32>>, memref<2xmemref<8xi32>>) {
      %alloc = memref.alloc() : memref<2xmemref<4xi32>>
      scf.for %arg7 = %c0 to %c2 step %c1 {
        %alloc_0 = memref.alloc() : memref<4xi32>
        memref.store %alloc_0, %alloc[%arg7] : memref<2xmemref<4xi32>>
      }
      %1 = memref.load %alloc[%c1] : memref<2xmemref<4xi32>>
      memref.dealloc %1 : memref<4xi32>
      %2 = arith.cmpi slt, %arg4, %c1 : index
      scf.condition(%2) %arg4, %arg5, %arg6 : index, memref<2xmemref<8xi32>>, memref<2xmemref<8xi32>>
    } do {
    ^bb0(%arg4: index, %arg5: memref<2xmemref<8xi32>>, %arg6: memref<2xmemref<8xi32>>):
      %1 = arith.addi %arg4, %c1 : index
      scf.yield %1, %arg3, %arg6 : index, memref<2xmemref<8xi32>>, memref<2xmemref<8xi32>>
    }
    return %arg3 : memref<2xmemref<8xi32>>
  }
  func.func private @helper7(%arg0: index, %arg1: memref<2xmemref<8xi32>>) -> memref<8xi32> {
    %c0 = arith.constant 0 : index
    %0 = memref.load %arg1[%c0] : memref<2xmemref<8xi32>>
    return %0 : memref<8xi32>
  }
  func.func private @helper97(%arg0: index, %arg1: memref<8xi32>) -> memref<4xi32, strided<[?], offset: ?>> {
    %subview = memref.subview %arg1[3] [4] [1] : memref<8xi32> to memref<4xi32, strided<[1], offset: 3>>
    %cast = memref.cast %subview : memref<4xi32, strided<[1], offset: 3>> to memref<4xi32, strided<[?], offset: ?>>
    return %cast : memref<4xi32, strided<[?], offset: ?>>
  }
}
