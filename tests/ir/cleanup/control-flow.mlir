// RUN: bufd-opt %s --allow-unregistered-dialect --verify-each --canonicalize=test-convergence | FileCheck %s
// RUN: bufd-opt %s --allow-unregistered-dialect --canonicalize='region-simplify=disabled max-iterations=-1' | FileCheck %s --check-prefix=BLOCKS
// RUN: not bufd-opt %s --allow-unregistered-dialect --canonicalize='max-iterations=many' 2>&1 | FileCheck %s --check-prefix=LIMIT
// LIMIT: needs a count or -1, not 'many'

// CHECK-LABEL: func @trips(
// CHECK-NEXT:    %[[C2:.*]] = arith.constant 2
// CHECK-NEXT:    %[[R:.*]] = arith.muli %arg0, %[[C2]]
// CHECK-NEXT:    return %[[R]], %arg0
func.func @trips(%x: index) -> (index, index) {
  %c2 = arith.constant 2 : index
  %c4 = arith.constant 4 : index
  %once = scf.for %i = %c2 to %c4 step %c4 iter_args(%a = %x) -> index {
    %first = arith.cmpi eq, %i, %c2 : index
    %r = scf.if %first -> index {
      %p = arith.muli %a, %i : index
      scf.yield %p : index
    } else {
      scf.yield %i : index
    }
    scf.yield %r : index
  }
  %never = affine.for %i = 4 to 2 iter_args(%a = %x) -> index {
    affine.yield %i : index
  }
  return %once, %never : index, index
}

// CHECK-LABEL: func @carried(
// CHECK-NEXT:    %[[R:.*]] = scf.for {{.*}} iter_args(%[[SUM:.*]] = %arg1) -> (i32)
// CHECK-NEXT:      arith.addi %[[SUM]], %arg1
// CHECK-NEXT:      scf.yield
// CHECK:         return %arg1, %[[R]]
func.func @carried(%n: index, %x: i32, %from: index) -> (i32, i32) {
  %r:3 = scf.for %i = %from to %n step %n iter_args(%cycle = %x, %same = %x, %sum = %x) -> (i32, i32, i32) {
    %0 = arith.muli %cycle, %sum : i32
    %1 = arith.addi %sum, %same : i32
    scf.yield %0, %same, %1 : i32, i32, i32
  }
  return %r#1, %r#2 : i32, i32
}

// CHECK-LABEL: func @blocks(
// CHECK-NEXT:    cf.br ^bb1(%arg0 : i32)
// CHECK-NEXT:  ^bb1(%[[A:.*]]: i32):
// CHECK-NEXT:    %[[B:.*]] = arith.addi %[[A]], %arg0
// CHECK-NEXT:    cf.switch %[[B]] : i32, [
// CHECK-NEXT:      default: ^bb1(%[[B]] : i32),
// CHECK-NEXT:      1: ^bb1(%arg0 : i32),
// CHECK-NEXT:      2: ^bb2
// BLOCKS:      func @blocks(
// BLOCKS:      ^bb2(%{{.*}}: i32, %{{.*}}: i32):
func.func @blocks(%x: i32) -> i32 {
  %true = arith.constant true
  cf.cond_br %true, ^taken(%x : i32), ^never
^never:
  "other.effect"() : () -> ()
  return %x : i32
^taken(%y: i32):
  cf.br ^loop(%y, %y : i32, i32)
^loop(%dead: i32, %a: i32):
  %square = arith.muli %dead, %dead : i32
  %b = arith.addi %a, %y : i32
  cf.switch %b : i32, [default: ^loop(%square, %b : i32, i32), 1: ^loop(%b, %x : i32, i32), 2: ^end]
^end:
  return %b : i32
}

// CHECK-LABEL: func @left_alone(
// CHECK-NEXT:    vector.mask %arg0 { vector.reduction
// CHECK-NEXT:    "other.graph"
// CHECK-NEXT:      tensor.cast
// CHECK-NEXT:      tensor.cast
func.func @left_alone(%mask: vector<4xi1>, %v: vector<4xf32>) -> f32 {
  %0 = vector.mask %mask { vector.reduction <add>, %v : vector<4xf32> into f32 } : vector<4xi1> -> f32
  "other.graph"() ({
    %a = tensor.cast %b : tensor<4xf32> to tensor<4xf32>
    %b = tensor.cast %a : tensor<4xf32> to tensor<4xf32>
    "other.use"(%b) : (tensor<4xf32>) -> ()
  }) : () -> ()
  return %0 : f32
}

// The counter cannot be a symbol of affine.apply, though the sum can.
// CHECK-LABEL: func @symbols(
// CHECK:         affine.min
func.func @symbols(%n: index) {
  %c0 = arith.constant 0 : index
  affine.for %i = 0 to 8 {
    %0 = arith.addi %i, %c0 : index
    %1 = affine.apply affine_map<(d0)[s0] -> (d0 * s0)>(%n)[%0]
    "other.use"(%1) : (index) -> ()
  }
  return
}
