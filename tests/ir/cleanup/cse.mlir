// RUN: bufd-opt %s --allow-unregistered-dialect --verify-each --cse | FileCheck %s

// CHECK-LABEL: func @commutative(
// CHECK:         %[[SUM:.*]] = arith.addi
// CHECK-NEXT:    %[[A:.*]] = arith.subi %arg0, %arg1
// CHECK-NEXT:    %[[B:.*]] = arith.subi %arg1, %arg0
// CHECK-NEXT:    return %[[SUM]], %[[SUM]], %[[A]], %[[B]]
func.func @commutative(%a: i32, %b: i32) -> (i32, i32, i32, i32) {
  %0 = arith.addi %a, %b : i32
  %1 = arith.addi %b, %a : i32
  %2 = arith.subi %a, %b : i32
  %3 = arith.subi %b, %a : i32
  return %0, %1, %2, %3 : i32, i32, i32, i32
}

// CHECK-LABEL: func @memory(
// CHECK-NEXT:    %[[OLD:.*]] = memref.load
// CHECK-NEXT:    scf.if
// CHECK:         %[[NEW:.*]] = memref.load
// CHECK-COUNT-2: memref.alloc
// CHECK-NEXT:    return %[[OLD]], %[[OLD]], %[[NEW]],
func.func @memory(%m: memref<i32>, %c: i1, %x: i32) -> (i32, i32, i32, memref<i32>, memref<i32>) {
  %0 = memref.load %m[] : memref<i32>
  %1 = memref.load %m[] : memref<i32>
  scf.if %c {
    memref.store %x, %m[] : memref<i32>
  }
  %2 = memref.load %m[] : memref<i32>
  %3 = memref.alloc() : memref<i32>
  %4 = memref.alloc() : memref<i32>
  return %0, %1, %2, %3, %4 : i32, i32, i32, memref<i32>, memref<i32>
}

// CHECK-LABEL: func @dominance(
// CHECK:       ^bb1:
// CHECK-NEXT:    arith.muli
// CHECK:       ^bb2:
// CHECK-NEXT:    %[[P:.*]] = arith.muli
// CHECK:       ^bb3:
// CHECK-NEXT:    return %[[P]]
func.func @dominance(%a: i32, %c: i1) -> i32 {
  cf.cond_br %c, ^left, ^right
^left:
  %0 = arith.muli %a, %a : i32
  return %0 : i32
^right:
  %1 = arith.muli %a, %a : i32
  "other.use"(%1) : (i32) -> ()
  cf.br ^end
^end:
  %2 = arith.muli %a, %a : i32
  return %2 : i32
}

// CHECK-LABEL: func @regions(
// CHECK:         %[[A:.*]] = tensor.generate
// CHECK:         %[[B:.*]] = tensor.generate
// CHECK:         return %[[A]], %[[B]], %[[A]]
func.func @regions(%a: index, %b: index) -> (tensor<2xindex>, tensor<2xindex>, tensor<2xindex>) {
  %0 = tensor.generate {
  ^bb0(%i: index):
    %s = arith.addi %i, %a : index
    tensor.yield %s : index
  } : tensor<2xindex>
  %1 = tensor.generate {
  ^bb0(%i: index):
    %s = arith.addi %i, %b : index
    tensor.yield %s : index
  } : tensor<2xindex>
  %2 = tensor.generate {
  ^bb0(%i: index):
    %s = arith.addi %a, %i : index
    tensor.yield %s : index
  } : tensor<2xindex>
  return %0, %1, %2 : tensor<2xindex>, tensor<2xindex>, tensor<2xindex>
}

// CHECK-LABEL: func @scopes(
// CHECK-COUNT-2: linalg.index
// CHECK-COUNT-2: arith.constant 7
func.func @scopes(%m: memref<4xindex>, %n: memref<4xindex>) {
  linalg.map outs(%m : memref<4xindex>) (%out: index) {
    %i = linalg.index 0 : index
    linalg.map outs(%n : memref<4xindex>) (%inner: index) {
      %j = linalg.index 0 : index
      linalg.yield %j : index
    }
    linalg.yield %i : index
  }
  %0 = arith.constant 7 : i32
  "other.use"(%0) : (i32) -> ()
  "other.maybe_isolated"() ({
    %1 = arith.constant 7 : i32
    "other.use"(%1) : (i32) -> ()
  }) : () -> ()
  return
}
