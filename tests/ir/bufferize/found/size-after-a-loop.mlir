// The size of a loop's result is that of the last iteration, so it says nothing of the offsets that
// earlier iterations took from their own sizes.
// RUN: differential --file %s
// RUN: bufd-opt %s --allow-unregistered-dialect --one-shot-bufferize="bufferize-function-boundaries allow-return-allocs-from-loops" >%t
// RUN: differential --file %t --values | xargs | FileCheck %s
// CHECK: 3 0 1 2 3 7 5 6 7 9 9 9 2 9 9 9 2 9 9 9 2

func.func private @read_after_for() {
  %c0 = arith.constant 0 : index
  %k0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : index
  %k1 = arith.constant 1 : i32
  %c3 = arith.constant 3 : index
  %k9 = arith.constant 9 : i32
  %T = tensor.generate {
  ^bb0(%v0: index):
    %v0x = arith.index_cast %v0 : index to i32
    tensor.yield %v0x : i32
  } : tensor<8xi32>
  %v1 = tensor.empty(%c1) : tensor<?xi32>
  %a = linalg.fill ins(%k1 : i32) outs(%v1 : tensor<?xi32>) -> tensor<?xi32>
  %r = scf.for %i = %c0 to %c3 step %c1 iter_args(%x = %a) -> tensor<?xi32> {
    %n = tensor.dim %x, %c0 : tensor<?xi32>
    %s = tensor.extract_slice %T[%n] [1] [1] : tensor<8xi32> to tensor<1xi32>
    %f = linalg.fill ins(%k9 : i32) outs(%s : tensor<1xi32>) -> tensor<1xi32>
    %y = tensor.concat dim(0) %x, %f : (tensor<?xi32>, tensor<1xi32>) -> tensor<?xi32>
    scf.yield %y : tensor<?xi32>
  }
  %m = tensor.dim %r, %c0 : tensor<?xi32>
  %o = arith.subi %m, %c1 : index
  %z = tensor.extract_slice %T[%o] [1] [1] : tensor<8xi32> to tensor<1xi32>
  %v2 = vector.transfer_read %z[%c0], %k0 : tensor<1xi32>, vector<1xi32>
  vector.print %v2 : vector<1xi32>
  return
}

func.func private @replaced_after_for() {
  %c0 = arith.constant 0 : index
  %k0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : index
  %k1 = arith.constant 1 : i32
  %c3 = arith.constant 3 : index
  %k7 = arith.constant 7 : i32
  %k9 = arith.constant 9 : i32
  %T = tensor.generate {
  ^bb0(%v0: index):
    %v0x = arith.index_cast %v0 : index to i32
    tensor.yield %v0x : i32
  } : tensor<8xi32>
  %v1 = tensor.empty(%c1) : tensor<?xi32>
  %a = linalg.fill ins(%k1 : i32) outs(%v1 : tensor<?xi32>) -> tensor<?xi32>
  %r = scf.for %i = %c0 to %c3 step %c1 iter_args(%x = %a) -> tensor<?xi32> {
    %n = tensor.dim %x, %c0 : tensor<?xi32>
    %s = tensor.extract_slice %T[%n] [1] [1] : tensor<8xi32> to tensor<1xi32>
    %f = linalg.fill ins(%k9 : i32) outs(%s : tensor<1xi32>) -> tensor<1xi32>
    %y = tensor.concat dim(0) %x, %f : (tensor<?xi32>, tensor<1xi32>) -> tensor<?xi32>
    scf.yield %y : tensor<?xi32>
  }
  %m = tensor.dim %r, %c0 : tensor<?xi32>
  %v2 = tensor.empty() : tensor<1xi32>
  %w = linalg.fill ins(%k7 : i32) outs(%v2 : tensor<1xi32>) -> tensor<1xi32>
  %z = tensor.insert_slice %w into %T[%m] [1] [1] : tensor<1xi32> into tensor<8xi32>
  %v3 = vector.transfer_read %z[%c0], %k0 : tensor<8xi32>, vector<8xi32>
  vector.print %v3 : vector<8xi32>
  return
}

func.func private @read_after_while() {
  %c0 = arith.constant 0 : index
  %k0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : index
  %k1 = arith.constant 1 : i32
  %c3 = arith.constant 3 : index
  %k9 = arith.constant 9 : i32
  %T = tensor.generate {
  ^bb0(%v0: index):
    %v0x = arith.index_cast %v0 : index to i32
    tensor.yield %v0x : i32
  } : tensor<8xi32>
  %r:2 = scf.while (%i = %c1) : (index) -> (index, tensor<?xi32>) {
    %v1 = tensor.empty(%i) : tensor<?xi32>
    %x = linalg.fill ins(%k1 : i32) outs(%v1 : tensor<?xi32>) -> tensor<?xi32>
    %n = tensor.dim %x, %c0 : tensor<?xi32>
    %s = tensor.extract_slice %T[%n] [1] [1] : tensor<8xi32> to tensor<1xi32>
    %f = linalg.fill ins(%k9 : i32) outs(%s : tensor<1xi32>) -> tensor<1xi32>
    %v2 = vector.transfer_read %f[%c0], %k0 : tensor<1xi32>, vector<1xi32>
    vector.print %v2 : vector<1xi32>
    %c = arith.cmpi ult, %i, %c3 : index
    scf.condition(%c) %i, %x : index, tensor<?xi32>
  } do {
  ^bb0(%j: index, %y: tensor<?xi32>):
    %j1 = arith.addi %j, %c1 : index
    scf.yield %j1 : index
  }
  %m = tensor.dim %r#1, %c0 : tensor<?xi32>
  %o = arith.subi %m, %c1 : index
  %z = tensor.extract_slice %T[%o] [1] [1] : tensor<8xi32> to tensor<1xi32>
  %v3 = vector.transfer_read %z[%c0], %k0 : tensor<1xi32>, vector<1xi32>
  vector.print %v3 : vector<1xi32>
  return
}

func.func private @read_after_branches() {
  %c0 = arith.constant 0 : index
  %k0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : index
  %k1 = arith.constant 1 : i32
  %c3 = arith.constant 3 : index
  %k9 = arith.constant 9 : i32
  %T = tensor.generate {
  ^bb0(%v0: index):
    %v0x = arith.index_cast %v0 : index to i32
    tensor.yield %v0x : i32
  } : tensor<8xi32>
  %r = scf.execute_region -> tensor<?xi32> {
    cf.br ^h(%c1 : index)
  ^h(%i: index):
    %v1 = tensor.empty(%i) : tensor<?xi32>
    %x = linalg.fill ins(%k1 : i32) outs(%v1 : tensor<?xi32>) -> tensor<?xi32>
    %n = tensor.dim %x, %c0 : tensor<?xi32>
    %s = tensor.extract_slice %T[%n] [1] [1] : tensor<8xi32> to tensor<1xi32>
    %f = linalg.fill ins(%k9 : i32) outs(%s : tensor<1xi32>) -> tensor<1xi32>
    %v2 = vector.transfer_read %f[%c0], %k0 : tensor<1xi32>, vector<1xi32>
    vector.print %v2 : vector<1xi32>
    %c = arith.cmpi ult, %i, %c3 : index
    %j = arith.addi %i, %c1 : index
    cf.cond_br %c, ^h(%j : index), ^e
  ^e:
    scf.yield %x : tensor<?xi32>
  }
  %m = tensor.dim %r, %c0 : tensor<?xi32>
  %o = arith.subi %m, %c1 : index
  %z = tensor.extract_slice %T[%o] [1] [1] : tensor<8xi32> to tensor<1xi32>
  %v3 = vector.transfer_read %z[%c0], %k0 : tensor<1xi32>, vector<1xi32>
  vector.print %v3 : vector<1xi32>
  return
}

func.func private @read_through_casts() {
  %c0 = arith.constant 0 : index
  %k0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : index
  %k1 = arith.constant 1 : i32
  %c3 = arith.constant 3 : index
  %k9 = arith.constant 9 : i32
  %T = tensor.generate {
  ^bb0(%v0: index):
    %v0x = arith.index_cast %v0 : index to i32
    tensor.yield %v0x : i32
  } : tensor<8xi32>
  %r = scf.execute_region -> tensor<3xi32> {
    cf.br ^h(%c1 : index)
  ^h(%i: index):
    %v1 = tensor.empty(%i) : tensor<?xi32>
    %x = linalg.fill ins(%k1 : i32) outs(%v1 : tensor<?xi32>) -> tensor<?xi32>
    %n = tensor.dim %x, %c0 : tensor<?xi32>
    %s = tensor.extract_slice %T[%n] [1] [1] : tensor<8xi32> to tensor<1xi32>
    %f = linalg.fill ins(%k9 : i32) outs(%s : tensor<1xi32>) -> tensor<1xi32>
    %v2 = vector.transfer_read %f[%c0], %k0 : tensor<1xi32>, vector<1xi32>
    vector.print %v2 : vector<1xi32>
    %c = arith.cmpi ult, %i, %c3 : index
    %j = arith.addi %i, %c1 : index
    cf.cond_br %c, ^h(%j : index), ^e
  ^e:
    %y = tensor.cast %x : tensor<?xi32> to tensor<3xi32>
    scf.yield %y : tensor<3xi32>
  }
  %d = tensor.cast %r : tensor<3xi32> to tensor<?xi32>
  %m = tensor.dim %d, %c0 : tensor<?xi32>
  %o = arith.subi %m, %c1 : index
  %z = tensor.extract_slice %T[%o] [1] [1] : tensor<8xi32> to tensor<1xi32>
  %v3 = vector.transfer_read %z[%c0], %k0 : tensor<1xi32>, vector<1xi32>
  vector.print %v3 : vector<1xi32>
  return
}

func.func @main() {
  call @read_after_for() : () -> ()
  call @replaced_after_for() : () -> ()
  call @read_after_while() : () -> ()
  call @read_after_branches() : () -> ()
  call @read_through_casts() : () -> ()
  return
}
