// RUN: bufd-opt %s --split-input-file --verify-diagnostics

func.func @f(%a: i32) {
  // expected-error @below {{needs 2 operands, but has 1}}
  %0 = "arith.addi"(%a) : (i32) -> i32
  return
}

// -----

func.func @f(%a: i32) {
  // expected-error @below {{needs 1 result, but has 0}}
  "arith.addi"(%a, %a) : (i32, i32) -> ()
  return
}

// -----

func.func @f() {
  // expected-error @below {{needs at least 1 operand, but has 0}}
  %0 = "tensor.extract"() : () -> i32
  return
}

// -----

func.func @f(%a: f32) {
  // expected-error @below {{must be a signless integer}}
  %0 = arith.addi %a, %a : f32
  return
}

// -----

func.func @f(%a: tensor<2xui8>) {
  // expected-error @below {{but is 'tensor<2xui8>'}}
  %0 = arith.addi %a, %a : tensor<2xui8>
  return
}

// -----

func.func @f(%a: i32, %b: i64) {
  // expected-error @below {{operand #1 ('rhs') must be the type of}}
  %0 = "arith.addi"(%a, %b) : (i32, i64) -> i32
  return
}

// -----

func.func @f(%t: tensor<f32>) {
  // expected-error @below {{must be the element type of 'tensor' ('f32'), but is 'f16'}}
  %0 = "tensor.extract"(%t) : (tensor<f32>) -> f16
  return
}

// -----

func.func @f(%t: tensor<*xf32>) {
  // expected-error @below {{must be a ranked tensor}}
  %0 = tensor.extract %t[] : tensor<*xf32>
  return
}

// -----

func.func @f(%a: vector<2xi8>) {
  // expected-error @below {{must be i1 in the shape of 'lhs' ('vector<2xi1>')}}
  %0 = "arith.cmpi"(%a, %a) <{predicate = 0}> : (vector<2xi8>, vector<2xi8>) -> i1
  return
}

// -----

func.func @f(%a: i8) {
  // expected-error @below {{needs the property 'predicate'}}
  %0 = "arith.cmpi"(%a, %a) : (i8, i8) -> i1
  return
}

// -----

func.func @f(%a: i8) {
  // expected-error @below {{property 'predicate' must be an i64 from 0 to 9}}
  %0 = "arith.cmpi"(%a, %a) <{predicate = 10}> : (i8, i8) -> i1
  return
}

// -----

func.func @f(%a: f32) {
  // expected-error @below {{property 'fastmath' must be #arith.fastmath<...> with flags from}}
  %0 = "arith.negf"(%a) <{fastmath = #arith.fastmath<quick>}> : (f32) -> f32
  return
}

// -----

func.func @f() {
  // expected-error @below {{must be a symbol reference with no nesting}}
  "func.call"() <{callee = @a::@b}> : () -> ()
  return
}

// -----

func.func @f() {
  // expected-error @below {{needs the property 'operandSegmentSizes'}}
  %0 = "memref.alloc"() : () -> memref<f32>
  return
}

// -----

func.func @f(%n: index) {
  // expected-error @below {{does not split 1 operand into (dynamicSizes*, symbolOperands*)}}
  %0 = "memref.alloc"(%n) <{operandSegmentSizes = array<i32: 2, -1>}> : (index) -> memref<?xf32>
  return
}

// -----

func.func @f() {
  // expected-error @below {{does not split 0 operands}}
  %0 = "memref.alloc"() <{operandSegmentSizes = array<i32: 0>}> : () -> memref<f32>
  return
}

// -----

func.func @f(%a: f32) {
  // expected-error @below {{needs 0 regions, but has 1}}
  %0 = "arith.negf"(%a) ({}) : (f32) -> f32
  return
}

// -----

func.func @f(%c: i1) {
  // expected-error @below {{region #0 ('thenRegion') needs a block}}
  "scf.if"(%c) ({}, {}) : (i1) -> ()
  return
}

// -----

func.func @f() {
  // expected-error @below {{needs 1 successor, but has 0}}
  "cf.br"() : () -> ()
}

// -----

// What passed for one op of a kind does not excuse the next.
func.func @f(%a: i32, %b: i64) {
  %0 = arith.addi %b, %b : i64
  // expected-error @below {{must be the type of}}
  %1 = "arith.addi"(%a, %b) : (i32, i64) -> i32
  return
}
