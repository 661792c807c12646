// RUN: bufd-opt %s --allow-unregistered-dialect --promote-buffers-to-stack | tee %t | FileCheck %s --check-prefix=STACK
// RUN: mlir-opt --allow-unregistered-dialect %t
// RUN: bufd-opt %s --allow-unregistered-dialect --one-shot-bufferize | tee %t | FileCheck %s --check-prefix=LOWERED
// RUN: mlir-opt --allow-unregistered-dialect %t --symbol-dce | tests/execute | paste -sd' ' | FileCheck %s --check-prefix=VALUES

// VALUES: {{^}}0 1 101 102 103 104 ( 3, 4 ) 2 2 2 2 1{{$}}

// STACK-LABEL: func @sizes(
// STACK:         memref.alloca
// STACK:         memref.alloca
// STACK:         affine.for %{{.*}} = 0 to %{{.*}}
// STACK:           affine.store
// STACK:           affine.store
func.func @sizes(%go: i1, %like: memref<*xf32>) {
  %c0 = arith.constant 0 : index
  %rank = memref.rank %like : memref<*xf32>
  scf.if %go {
    %b = memref.alloc(%rank) : memref<?xindex>
    %m = memref.dim %b, %c0 : memref<?xindex>
    %a = memref.alloc() : memref<2xindex>
    %loose = memref.cast %a : memref<2xindex> to memref<?xindex>
    %n = memref.dim %loose, %c0 : memref<?xindex>
    affine.for %i = 0 to %n {
      affine.store %i, %a[%i] : memref<2xindex>
      affine.store %i, %b[symbol(%m) - 1] : memref<?xindex>
      %v = affine.load %a[%i] : memref<2xindex>
      vector.print %v : index
    }
  }
  return
}

// An op with no row may be no affine scope.
// STACK-LABEL: func private @in_unknown_op(
func.func private @in_unknown_op() {
  %c0 = arith.constant 0 : index
  "other.region"() ({
    %a = memref.alloca() : memref<2xindex>
    %n = memref.dim %a, %c0 : memref<2xindex>
    // STACK: %[[TWO:.*]] = arith.constant 2 : index
    // STACK: affine.for %{{.*}} = 0 to %[[TWO]]
    affine.for %i = 0 to %n {
      affine.store %i, %a[%i] : memref<2xindex>
    }
    "other.end"() : () -> ()
  }) : () -> ()
  return
}

// The first loop is pure on tensors, and so gives a symbol. On buffers it reads memory.
// LOWERED-LABEL: func @no_longer_pure(
// LOWERED-NOT:     affine.{{for|if|load|store|parallel|vector}}
// LOWERED:         return
func.func @no_longer_pure(%go: i1, %which: index, %m: memref<8xindex>) {
  %t = arith.constant dense<4> : tensor<index>
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c100 = arith.constant 100 : index
  scf.if %go {
    %n = scf.for %k = %c0 to %which step %c1 iter_args(%old = %c0) -> index {
      %v = tensor.extract %t[] : tensor<index>
      scf.yield %v : index
    }
    %sum = affine.for %i = 1 to min affine_map<()[s0] -> (s0 + 1, 7)>()[%n] iter_args(%s = %c100) -> index {
      affine.store %i, %m[%i - 1] : memref<8xindex>
      %j = affine.apply affine_map<(d0) -> (d0 - 1)>(%i)
      %v = affine.load %m[%j] : memref<8xindex>
      %next = arith.addi %v, %c100 : index
      vector.print %next : index
      affine.yield %next : index
    }
    %pair = affine.vector_load %m[symbol(%n) - 2] : memref<8xindex>, vector<2xindex>
    vector.print %pair : vector<2xindex>
    affine.vector_store %pair, %m[symbol(%n)] : memref<8xindex>, vector<2xindex>
    affine.prefetch %m[symbol(%n)], read, locality<1>, data : memref<8xindex>
    affine.parallel (%i, %j) = (0, max(symbol(%n) - 2, 1)) to (symbol(%n), 4) step (2, 1) {
      %two = affine.load %m[symbol(%n) - 3] : memref<8xindex>
      vector.print %two : index
    }
    %holds = affine.if affine_set<()[s0] : (s0 - 4 == 0, s0 - 2 >= 0)>()[%n] -> index {
      affine.yield %c1 : index
    } else {
      affine.yield %c0 : index
    }
    vector.print %holds : index
  }
  return
}

// LOWERED-LABEL: func private @transfer(
// LOWERED-SAME:      %[[FROM:[a-z0-9]+]]: memref<8xf32>, %[[TO:.*]]: memref<8xf32, 1>, %[[TAG:.*]]: memref<1xi32>, %[[COUNT:.*]]: index)
// LOWERED:         %[[N:.*]] = scf.for
// LOWERED:         memref.dma_start %[[FROM]][%[[N]]], %[[TO]][%c1{{.*}}], %[[COUNT]], %[[TAG]][%c0{{.*}}]
// LOWERED:         memref.dma_wait %[[TAG]][%{{.*}}], %[[COUNT]]
func.func private @transfer(%go: i1, %from: memref<8xf32>, %to: memref<8xf32, 1>, %tag: memref<1xi32>, %count: index) {
  %t = arith.constant dense<4> : tensor<index>
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.if %go {
    %n = scf.for %k = %c0 to %count step %c1 iter_args(%old = %c0) -> index {
      %v = tensor.extract %t[] : tensor<index>
      scf.yield %v : index
    }
    affine.dma_start %from[symbol(%n)], %to[1], %tag[0], %count : memref<8xf32>, memref<8xf32, 1>, memref<1xi32>
    affine.dma_wait %tag[symbol(%n) - 4], %count : memref<1xi32>
  }
  return
}

func.func @main() {
  %true = arith.constant true
  %c1 = arith.constant 1 : index
  %m = memref.alloca() : memref<8xindex>
  %f = memref.alloca() : memref<1xf32>
  %like = memref.cast %f : memref<1xf32> to memref<*xf32>
  call @sizes(%true, %like) : (i1, memref<*xf32>) -> ()
  call @no_longer_pure(%true, %c1, %m) : (i1, index, memref<8xindex>) -> ()
  return
}
