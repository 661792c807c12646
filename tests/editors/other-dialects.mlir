// Valid for mlir-opt 22. bufd has the syntax of hardly any op here.
#map = affine_map<(d0) -> (d0)>
module attributes {gpu.container_module, transform.with_named_sequence} {
  llvm.mlir.global internal constant @text("a { b\00") {addr_space = 0 : i32}
  llvm.mlir.global internal @zero() : i32 {
    %0 = llvm.mlir.zero : i32
    llvm.return %0 : i32
  }
  llvm.func @puts(!llvm.ptr {llvm.nocapture}) -> i32
  llvm.func @pick(%n: i32, %p: !llvm.ptr) -> i32 attributes {passthrough = ["noinline"]} {
    llvm.br ^first
  ^last:
    llvm.return %late : i32
  ^first:
    %late = llvm.call @puts(%p) : (!llvm.ptr) -> i32
    llvm.switch %n : i32, ^last [
      0: ^other(%n : i32),
      1: ^last
    ]
  ^other(%m: i32):
    %sum = arith.addi %m, %late : i32
    llvm.return %sum : i32
  }
  func.func @model(%x: tensor<4xf32>, %c: tensor<i1>) -> tensor<4xf32> {
    %0 = tosa.add %x,
                  %x : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
    %1 = tosa.cond_if %c : tensor<i1> -> tensor<4xf32> {
      tosa.yield %0 : tensor<4xf32>
    } else {
      %2 = math.exp %0 : tensor<4xf32>
      tosa.yield %2 : tensor<4xf32>
    }
    %3 = tosa.while_loop (%a = %1) : (tensor<4xf32>) -> tensor<4xf32> {
      tosa.yield %c : tensor<i1>
    } do {
    ^bb0(%a: tensor<4xf32>):
      tosa.yield %a : tensor<4xf32>
    }
    return %3 : tensor<4xf32>
  }
  gpu.module @kernels {
    gpu.func @pick(%out: memref<4xf32>) workgroup(%w: memref<4xf32, 3>) kernel {
      %i = gpu.thread_id x
      affine.for %j = 0 to 4 {
        %v = affine.load %w[%j] : memref<4xf32, 3>
        memref.store %v, %out[%i] : memref<4xf32>
      }
      gpu.return
    }
  }
  func.func @host(%m: memref<4xf32>, %one: index) {
    gpu.launch_func @kernels::@pick blocks in (%one, %one, %one) threads in (%one, %one, %one)
        args(%m : memref<4xf32>)
    gpu.launch blocks(%bx, %by, %bz) in (%gx = %one, %gy = %one, %gz = %one)
               threads(%tx, %ty, %tz) in (%sx = %one, %sy = %one, %sz = %one) {
      %i = affine.apply #map(%tx)
      %v = memref.load %m[%i] : memref<4xf32>
      gpu.terminator
    }
    omp.parallel {
      omp.wsloop {
        omp.loop_nest (%i) : index = (%one) to (%one) step (%one) {
          omp.yield
        }
      }
      omp.terminator
    }
    %token, %value = async.execute -> !async.value<index> {
      async.yield %one : index
    }
    %size = async.await %value : !async.value<index>
    affine.for %k = 0 to %size {
      %v = affine.load %m[symbol(%size)] : memref<4xf32>
    }
    return
  }
  emitc.func @twice(%a: i32) -> i32 {
    %b = add %a, %a : (i32, i32) -> i32
    %c = call_opaque "abs"(%b) : (i32) -> i32
    return %c : i32
  }
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %f = transform.structured.match ops{["func.func"]} in %root
      : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %f { transform.apply_patterns.canonicalization } : !transform.any_op
    transform.sequence %f : !transform.any_op failures(propagate) {
    ^bb0(%g: !transform.any_op):
      print %g : !transform.any_op
    }
    transform.yield
  }
  pdl.pattern @erase : benefit(1) {
    %op = operation "a.b"
    rewrite %op { erase %op }
  }
  spirv.module Logical GLSL450 {
    spirv.func @pick(%a: f32) -> f32 "None" {
      spirv.ReturnValue %a : f32
    }
  }
}
