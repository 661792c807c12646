// Programs that need no more buffers or copies than the checks name.
// RUN: bufd-opt %s --one-shot-bufferize="bufferize-function-boundaries" | mlir-opt | FileCheck %s --implicit-check-not=memref.alloc --implicit-check-not=memref.copy --implicit-check-not='tensor<'
!t = tensor<8xf32>
!h = tensor<4xf32>
#tile = affine_map<(i) -> (i * 4)>

// CHECK: memref.global "private" constant @__constant_8xf32 : memref<8xf32> = dense<1.000000e+00> {alignment = 64 : i64}
// CHECK-NOT: memref.global

// CHECK-LABEL: func @elementwise
// CHECK: linalg.mul ins(%arg0, %arg0 : {{.*}}) outs(%arg0
func.func @elementwise(%t: !t) -> !t {
  %r = linalg.mul ins(%t, %t : !t, !t) outs(%t : !t) -> !t
  return %r : !t
}

// CHECK-LABEL: func @matmul_reads_its_output
// CHECK: %[[COPY:.*]] = memref.alloc
// CHECK: memref.copy %arg0, %[[COPY]]
// CHECK: linalg.matmul ins(%arg0, %arg0 : {{.*}}) outs(%[[COPY]]
func.func @matmul_reads_its_output(%t: tensor<2x2xf32>) -> tensor<2x2xf32> {
  %r = linalg.matmul ins(%t, %t : tensor<2x2xf32>, tensor<2x2xf32>) outs(%t : tensor<2x2xf32>) -> tensor<2x2xf32>
  return %r : tensor<2x2xf32>
}

// CHECK-LABEL: func @overwritten_needs_no_copy
// CHECK-SAME: -> (memref<8xf32>, memref<8xf32, strided<[?], offset: ?>>)
// CHECK: memref.alloc
func.func @overwritten_needs_no_copy(%t: !t, %v: f32) -> (!t, !t) {
  %r = linalg.fill ins(%v : f32) outs(%t : !t) -> !t
  return %r, %t : !t, !t
}

// The offset is computed twice, and the call gives back its argument.
// CHECK-LABEL: func @tiles
func.func @tiles(%t: tensor<16xf32>, %n: index) -> tensor<16xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%a = %t) -> tensor<16xf32> {
    %from = affine.apply #tile(%i)
    %s = tensor.extract_slice %a[%from] [8] [1] : tensor<16xf32> to !t
    %to = affine.apply #tile(%i)
    %u = func.call @elementwise(%s) : (!t) -> !t
    %next = tensor.insert_slice %u into %a[%to] [8] [1] : !t into tensor<16xf32>
    scf.yield %next : tensor<16xf32>
  }
  return %r : tensor<16xf32>
}

// CHECK-LABEL: func @parallel_tiles
// CHECK: scf.forall (%{{.*}}) in (2) {
func.func @parallel_tiles(%t: !t) -> !t {
  %r = scf.forall (%i) in (2) shared_outs(%o = %t) -> !t {
    %at = affine.apply #tile(%i)
    %s = tensor.extract_slice %o[%at] [4] [1] : !t to !h
    %u = linalg.negf ins(%s : !h) outs(%s : !h) -> !h
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %u into %o[%at] [4] [1] : !h into !t
    }
  }
  return %r : !t
}

// CHECK-LABEL: func @scratch_is_private_to_an_iteration
// CHECK: scf.forall
// CHECK: memref.alloc
// CHECK: memref.copy
func.func @scratch_is_private_to_an_iteration(%t: !t, %v: f32) -> !t {
  %scratch = tensor.empty() : !h
  %r = scf.forall (%i) in (2) shared_outs(%o = %t) -> !t {
    %at = affine.apply #tile(%i)
    %u = linalg.fill ins(%v : f32) outs(%scratch : !h) -> !h
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %u into %o[%at] [4] [1] : !h into !t
    }
  }
  return %r : !t
}

// CHECK-LABEL: func @ping_pong
// CHECK: scf.yield %arg5, %arg4
func.func @ping_pong(%x: !t, %y: !t, %n: index) -> !t {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r:2 = scf.for %i = %c0 to %n step %c1 iter_args(%old = %x, %new = %y) -> (!t, !t) {
    %s = tensor.extract_slice %old[1] [4] [1] : !t to !h
    %d = tensor.extract_slice %new[0] [4] [1] : !t to !h
    %u = linalg.negf ins(%s : !h) outs(%d : !h) -> !h
    %next = tensor.insert_slice %u into %new[0] [4] [1] : !h into !t
    scf.yield %next, %old : !t, !t
  }
  return %r#0 : !t
}

// CHECK-LABEL: func @exclusive_arms
func.func @exclusive_arms(%t: !t, %c: i1, %i: index, %v: f32) -> !t {
  %r = scf.if %c -> !t {
    %u = tensor.insert %v into %t[%i] : !t
    scf.yield %u : !t
  } else {
    %u = func.call @elementwise(%t) : (!t) -> !t
    scf.yield %u : !t
  }
  return %r : !t
}

// CHECK-LABEL: func @exclusive_blocks
func.func @exclusive_blocks(%t: !t, %c: i1, %i: index, %v: f32) -> !t {
  cf.cond_br %c, ^write, ^keep
^write:
  %u = tensor.insert %v into %t[%i] : !t
  cf.br ^join(%u : !t)
^keep:
  cf.br ^join(%t : !t)
^join(%r: !t):
  return %r : !t
}

// CHECK-LABEL: func @disjoint_slices
func.func @disjoint_slices(%t: !t) -> !t {
  %low = tensor.extract_slice %t[0] [4] [1] : !t to !h
  %high = tensor.extract_slice %t[4] [4] [1] : !t to !h
  %sum = linalg.add ins(%low, %high : !h, !h) outs(%high : !h) -> !h
  %r = tensor.insert_slice %sum into %t[4] [4] [1] : !h into !t
  return %r : !t
}

// CHECK-LABEL: func @masked_write
// CHECK: vector.mask %arg2 { vector.transfer_write {{.*}} } : vector<8xi1>
// CHECK-NEXT: return %arg0
func.func @masked_write(%t: !t, %v: vector<8xf32>, %m: vector<8xi1>, %i: index) -> !t {
  %r = vector.mask %m { vector.transfer_write %v, %t[%i] : vector<8xf32>, !t } : vector<8xi1> -> !t
  return %r : !t
}

func.func private @peek(!t {bufferization.access = "read"})
func.func private @poke(!t)

// CHECK-LABEL: func @external_functions
// CHECK: call @peek(%arg0)
// CHECK: memref.alloc
// CHECK: memref.copy
// CHECK: call @poke
// CHECK-COUNT-2: memref.get_global @__constant_8xf32
func.func @external_functions(%t: !t {bufferization.writable = false}) -> (!t, !t) {
  call @peek(%t) : (!t) -> ()
  call @poke(%t) : (!t) -> ()
  %a = arith.constant dense<1.0> : !t
  %b = arith.constant dense<1.0> : !t
  return %a, %b : !t, !t
}
