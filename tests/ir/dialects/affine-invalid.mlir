// RUN: bufd-opt %s --split-input-file --verify-diagnostics

func.func @f(%n: index) {
  // expected-error @+1 {{for 1 dimensions and 0 symbols}}
  %0 = affine.apply affine_map<(i) -> (i)>()[%n]
  return
}

// -----

func.func @f(%n: index) {
  // expected-error @+1 {{map with one result}}
  %0 = affine.apply affine_map<(i) -> (i, i)>(%n)
  return
}

// -----

func.func @f(%n: index) {
  // expected-error @+1 {{expected an affine map}}
  %0 = affine.min 3(%n)
  return
}

// -----

func.func @f(%n: index) {
  // expected-error @+1 {{needs 2 operands for its map}}
  %0 = affine.min affine_map<(i, j) -> (i, j)>(%n)
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{at least one result}}
  %0 = affine.max affine_map<() -> ()>()
  return
}

// -----

func.func @f(%n: index) {
  // expected-error @+1 {{needs 2 or 3 indices}}
  %0 = affine.delinearize_index %n into (2, 3) : index
  return
}

// -----

func.func @f(%n: index) {
  // expected-error @+1 {{positive basis}}
  %0 = affine.delinearize_index %n into (0) : index
  return
}

// -----

func.func @f(%n: index) {
  // expected-error @+1 {{needs 0 or 1 indices}}
  %0 = affine.linearize_index [%n, %n] by () : index
  return
}

// -----

func.func @f(%n: index) {
  // expected-error @+1 {{a unit or a boolean}}
  %0 = "affine.linearize_index"(%n) <{disjoint = "yes", operandSegmentSizes = array<i32: 1, 0>, static_basis = array<i64>}> : (index) -> index
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{expected 'min' before}}
  affine.for %i = 0 to affine_map<() -> (1, 2)>() {}
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{an integer, a value or an affine map}}
  affine.for %i = 0 to [] {}
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{at least one result in its lower bound}}
  affine.for %i = affine_map<() -> ()>() to 4 {}
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{negative step}}
  affine.for %i = 0 to 4 step -1 {}
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{needs 1 operands for its upper bound}}
  "affine.for"() <{lowerBoundMap = affine_map<() -> (0)>, upperBoundMap = affine_map<(i) -> (i)>, operandSegmentSizes = array<i32: 0, 0, 0>, step = 1 : index}> ({ ^bb0(%i: index): affine.yield }) : () -> ()
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{first argument is an index}}
  "affine.for"() <{lowerBoundMap = affine_map<() -> (0)>, upperBoundMap = affine_map<() -> (4)>, operandSegmentSizes = array<i32: 0, 0, 0>, step = 1 : index}> ({ ^bb0(%i: i32): affine.yield }) : () -> ()
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{loop-carried argument}}
  "affine.for"() <{lowerBoundMap = affine_map<() -> (0)>, upperBoundMap = affine_map<() -> (4)>, operandSegmentSizes = array<i32: 0, 0, 0>, step = 1 : index}> ({ ^bb0(%i: index, %j: index): affine.yield }) : () -> ()
  return
}

// -----

func.func @f(%x: f32, %k: i32) {
  %0 = affine.for %i = 0 to 4 iter_args(%a = %x) -> f32 {
    // expected-error @+1 {{yielded value}}
    affine.yield %k : i32
  }
  return
}

// -----

func.func @f() {
  scf.execute_region {
    // expected-error @+1 {{must be directly in}}
    affine.yield
  }
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{expected an integer set}}
  affine.if affine_map<() -> (0)>() {}
  return
}

// -----

func.func @f(%x: f32) {
  // expected-error @+1 {{needs an 'else'}}
  %0 = affine.if affine_set<() : (0 == 0)>() -> f32 { affine.yield %x : f32 }
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{needs 1 operands for its condition}}
  "affine.if"() <{condition = affine_set<(i) : (i >= 0)>}> ({ affine.yield }, {}) : () -> ()
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{for each of its 1 loops}}
  affine.parallel (%i) = (0, 0) to (4) {}
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{a step for each}}
  affine.parallel (%i) = (0) to (4) step (1, 1) {}
  return
}

// -----

func.func @f(%n: index) {
  // expected-error @+1 {{constant steps}}
  affine.parallel (%i) = (0) to (4) step (%n) {}
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{empty bound}}
  affine.parallel (%i) = (0) to (min()) {}
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{to add up to}}
  "affine.parallel"() <{lowerBoundsGroups = dense<2> : tensor<1xi32>, lowerBoundsMap = affine_map<() -> (0)>, upperBoundsGroups = dense<1> : tensor<1xi32>, upperBoundsMap = affine_map<() -> (4)>, reductions = [], steps = [1]}> ({ ^bb0(%i: index): affine.yield }) : () -> ()
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{an operand for each input}}
  "affine.parallel"() <{lowerBoundsGroups = dense<1> : tensor<1xi32>, lowerBoundsMap = affine_map<() -> (0)>, upperBoundsGroups = dense<1> : tensor<1xi32>, upperBoundsMap = affine_map<(i) -> (i)>, reductions = [], steps = [1]}> ({ ^bb0(%i: index): affine.yield }) : () -> ()
  return
}

// -----

func.func @f(%x: f32) {
  // expected-error @+1 {{expected a reduction}}
  %0 = affine.parallel (%i) = (0) to (4) reduce ("sum") -> f32 { affine.yield %x : f32 }
  return
}

// -----

func.func @f(%x: f32) {
  // expected-error @+1 {{a reduction for each result}}
  %0 = affine.parallel (%i) = (0) to (4) -> f32 { affine.yield %x : f32 }
  return
}

// -----

func.func @f(%x: f32) {
  // expected-error @+1 {{cannot reduce 'f32'}}
  %0 = affine.parallel (%i) = (0) to (4) reduce ("addi") -> f32 { affine.yield %x : f32 }
  return
}

// -----

func.func @f(%m: memref<8x8xf32>) {
  // expected-error @+1 {{needs 2 subscripts}}
  %0 = affine.load %m[0] : memref<8x8xf32>
  return
}

// -----

func.func @f(%x: f32, %t: tensor<8x8xf32>) {
  // expected-error @+1 {{expected a memref type}}
  affine.store %x, %t[0, 0] : tensor<8x8xf32>
  return
}

// -----

func.func @f(%m: memref<8x8xf32>) {
  // expected-error @+1 {{needs 1 operands for its map}}
  %0 = "affine.load"(%m) <{map = affine_map<(i) -> (i, i)>}> : (memref<8x8xf32>) -> f32
  return
}

// -----

func.func @f(%m: memref<8x8xf32>) {
  // expected-error @+1 {{a vector of 'f32'}}
  %0 = affine.vector_load %m[0, 0] : memref<8x8xf32>, vector<4xi32>
  return
}

// -----

func.func @f(%m: memref<8x8xf32>) {
  // expected-error @+1 {{locality from 0 to 3}}
  affine.prefetch %m[0, 0], read, locality<4>, data : memref<8x8xf32>
  return
}

// -----

func.func @f(%m: memref<8x8xf32>) {
  // expected-error @+1 {{expected 'data' or 'instr'}}
  affine.prefetch %m[0, 0], read, locality<1>, code : memref<8x8xf32>
  return
}

// -----

func.func @f(%n: index, %m: memref<8x8xf32>) {
  // expected-error @+1 {{both stride operands or neither}}
  affine.dma_start %m[0, 0], %m[1, 0], %m[2, 0], %n, %n : memref<8x8xf32>, memref<8x8xf32>, memref<8x8xf32>
  return
}

// -----

func.func @f(%n: index, %m: memref<8x8xf32>) {
  // expected-error @+1 {{an affine map as 'tag_map'}}
  "affine.dma_wait"(%m, %n) : (memref<8x8xf32>, index) -> ()
  return
}

// -----

func.func @f(%m: memref<8x8xf32>) {
  // expected-error @+1 {{too few operands}}
  "affine.dma_wait"(%m) {tag_map = affine_map<(i) -> (i, i)>} : (memref<8x8xf32>) -> ()
  return
}

// -----

func.func @f(%n: index) {
  // expected-error @+1 {{ranked memref as operand 0}}
  "affine.dma_wait"(%n, %n) {tag_map = affine_map<() -> (0)>} : (index, index) -> ()
  return
}

// -----

func.func @f() {
  affine.for %i = 0 to 4 {
    // expected-error @+1 {{operand 0 as a symbol}}
    %0 = affine.apply affine_map<()[s] -> (s)>()[%i]
  }
  return
}

// -----

func.func @f() {
  affine.for %i = 0 to 4 {
    // expected-error @+1 {{operand 0 as a symbol}}
    affine.for %j = 0 to %i {}
  }
  return
}

// -----

func.func @f(%m: memref<8x8xf32>) {
  affine.for %i = 0 to 4 {
    %next = affine.apply affine_map<(i) -> (i + 1)>(%i)
    // expected-error @+1 {{operand 1 as a symbol}}
    %0 = affine.load %m[symbol(%next), 0] : memref<8x8xf32>
    %1 = affine.load %m[%next, 0] : memref<8x8xf32>
  }
  return
}

// -----

func.func @f(%n: index, %m: memref<8x8xf32>) {
  affine.for %i = 0 to 4 {
    %sum = arith.addi %i, %n : index
    // expected-error @+1 {{operand 1 as a dimension}}
    %0 = affine.load %m[%sum, 0] : memref<8x8xf32>
  }
  return
}

// -----

func.func @f(%n: index, %m: memref<8x8xf32>) {
  %0 = affine.for %i = 0 to 4 iter_args(%carried = %n) -> index {
    // expected-error @+1 {{operand 1 as a dimension}}
    %1 = affine.load %m[%carried, 0] : memref<8x8xf32>
    affine.yield %i : index
  }
  return
}

// -----

func.func @f(%n: index) {
  scf.for %i = %n to %n step %n {
    // expected-error @+1 {{operand 0 as a dimension}}
    affine.if affine_set<(i) : (i >= 0)>(%i) {}
  }
  return
}

// -----

func.func @f(%n: index) {
  scf.for %i = %n to %n step %n {
    // expected-error @+1 {{operand 0 as a dimension}}
    affine.parallel (%j) = (0) to (%i) {}
  }
  return
}

// -----

func.func @f(%n: index, %m: memref<8x8xf32>) {
  scf.for %i = %n to %n step %n {
    // expected-error @+1 {{operand 1 as a dimension}}
    affine.dma_wait %m[%i, 0], %n : memref<8x8xf32>
  }
  return
}

// -----

func.func @f(%n: index) {
  affine.for %i = 0 to 4 {
    %one = arith.constant 1 : index
    %buffer = memref.alloc(%n, %i) : memref<?x?xf32>
    %size = memref.dim %buffer, %one : memref<?x?xf32>
    // expected-error @+1 {{operand 0 as a symbol}}
    affine.for %j = 0 to %size {}
  }
  return
}
