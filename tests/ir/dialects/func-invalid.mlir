// RUN: bufd-opt %s --split-input-file --verify-diagnostics

func.func @f() {
  // expected-error @+1 {{cannot find callee 'missing' in symbol table}}
  call @missing() : () -> ()
  return
}

// -----

module @m {
}
func.func @f() {
  // expected-error @+1 {{refers to 'm', which is not a 'func.func'}}
  call @m() : () -> ()
  return
}

// -----

func.func private @g(i32) -> f32
func.func @f() {
  // expected-error @+1 {{has 0 arguments for 1 callee argument}}
  %0 = call @g() : () -> f32
  return
}

// -----

func.func private @g(i32) -> f32
func.func @f(%a: i8) {
  // expected-error @+1 {{argument #0 has type 'i8', but callee argument #0 has type 'i32'}}
  %0 = call @g(%a) : (i8) -> f32
  return
}

// -----

func.func private @g(i32) -> f32
func.func @f(%a: i32) {
  // expected-error @+1 {{result #0 has type 'f16', but callee result #0 has type 'f32'}}
  %0 = call @g(%a) : (i32) -> f16
  return
}

// -----

func.func @f(%g: () -> i32) {
  // expected-error @+1 {{has 0 results for 1 callee result}}
  "func.call_indirect"(%g) : (() -> i32) -> ()
  return
}

// -----

func.func @f(%g: i32) {
  // expected-error @+1 {{expected a function type}}
  call_indirect %g() : i32
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{cannot find function 'missing' in symbol table}}
  %0 = constant @missing : () -> ()
  return
}

// -----

func.func private @g(i32) -> f32
func.func @f() {
  // expected-error @+1 {{must have the function's type, '(i32) -> f32'}}
  %0 = constant @g : () -> ()
  return
}

// -----

func.func @f() -> i32 {
  // expected-error @+1 {{has 0 operands for 1 function result}}
  return
}

// -----

func.func @f(%a: i8) -> i32 {
  // expected-error @+1 {{operand #0 has type 'i8', but function result #0 has type 'i32'}}
  return %a : i8
}

// -----

// expected-error @+1 {{has no body, so it cannot be public}}
func.func @f()

// -----

// expected-error @+1 {{a function's body cannot be empty}}
func.func private @f() {}

// -----

// expected-error @+1 {{either all arguments of a function have names, or none has}}
func.func private @f(%a: i32, f32)

// -----

// expected-error @+1 {{name and type come from its signature}}
func.func private @f() attributes {sym_name = "g"}

// -----

// expected-error @+1 {{has 1 inputs in its type, but 0 arguments in its entry block}}
func.func @f(i32) {
  return
}

// -----

// expected-error @+1 {{must be a function type}}
"func.func"() <{sym_name = "f", function_type = i32}> ({}) : () -> ()

// -----

// expected-error @+1 {{'arg_attrs' must be an array of 2 dictionaries}}
func.func private @f(i32, i32) attributes {arg_attrs = [{}]}

// -----

// expected-error @+1 {{'res_attrs' must be an array of 0 dictionaries}}
func.func private @f() attributes {res_attrs = [{}]}

// -----

// expected-error @+1 {{attribute 'plain' in 'arg_attrs' needs a dialect's prefix}}
func.func private @f(i32, i32 {plain})

// -----

// expected-error @+1 {{'bufferization.writable' must be true or false}}
func.func @f(%t: tensor<4xf32> {bufferization.writable = 1}) {
  return
}

// -----

// expected-error @+1 {{'bufferization.writable' needs a function with a body}}
func.func private @f(tensor<4xf32> {bufferization.writable = true})

// -----

// expected-error @+1 {{'bufferization.access' must be}}
func.func private @f(tensor<4xf32> {bufferization.access = "append"})

// -----

// expected-error @+1 {{'bufferization.buffer_layout' must be a memref layout}}
func.func private @f(tensor<4xf32> {bufferization.buffer_layout = 3})
