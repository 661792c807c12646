// RUN: bufd-opt %s --one-shot-bufferize=bufferize-function-boundaries >%t
// RUN: FileCheck %s --implicit-check-not=memref.copy <%t
// RUN: tests/execute <%t | xargs | FileCheck %s --check-prefix=VALUES --match-full-lines
// RUN: differential --file %s

// VALUES: 2 2 2 4 4 4 8 8 8 16 16 16 5 1

!all = tensor<3x4xi32>

// CHECK-LABEL: func.func private @nested(
func.func private @nested(%init: !all) -> !all {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %r = scf.for %i = %c0 to %c3 step %c2 iter_args(%rows = %init) -> !all {
    %n = affine.min affine_map<(i) -> (3 - i, 2)>(%i)
    %s = affine.for %j = 0 to 4 step 2 iter_args(%o = %rows) -> !all {
      %t = tensor.extract_slice %init[%i, %j] [%n, 2] [1, 1] : !all to tensor<?x2xi32>
      %u = linalg.add ins(%t, %t : tensor<?x2xi32>, tensor<?x2xi32>) outs(%t : tensor<?x2xi32>) -> tensor<?x2xi32>
      %next = tensor.insert_slice %u into %o[%i, %j] [%n, 2] [1, 1] : tensor<?x2xi32> into !all
      affine.yield %next : !all
    }
    scf.yield %s : !all
  }
  return %r : !all
}

// CHECK-LABEL: func.func private @parallel(
func.func private @parallel(%init: !all) -> !all {
  %r = scf.forall (%k) in (2) shared_outs(%o = %init) -> !all {
    %j = affine.apply affine_map<(k) -> (k * 2)>(%k)
    %t = tensor.extract_slice %init[0, %j] [3, 2] [1, 1] : !all to tensor<3x2xi32>
    %u = linalg.add ins(%t, %t : tensor<3x2xi32>, tensor<3x2xi32>) outs(%t : tensor<3x2xi32>) -> tensor<3x2xi32>
    %again = affine.apply affine_map<(k) -> (k * 2)>(%k)
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %u into %o[0, %again] [3, 2] [1, 1] : tensor<3x2xi32> into !all
    }
  }
  return %r : !all
}

// CHECK-LABEL: func.func private @overlapping(
// CHECK-COUNT-3: memref.copy
func.func private @overlapping(%init: !all) -> !all {
  %r = affine.for %j = 0 to 3 iter_args(%o = %init) -> !all {
    %t = tensor.extract_slice %init[0, %j] [3, 2] [1, 1] : !all to tensor<3x2xi32>
    %u = linalg.add ins(%t, %t : tensor<3x2xi32>, tensor<3x2xi32>) outs(%t : tensor<3x2xi32>) -> tensor<3x2xi32>
    %next = tensor.insert_slice %u into %o[0, %j] [3, 2] [1, 1] : tensor<3x2xi32> into !all
    affine.yield %next : !all
  }
  return %r : !all
}

// The outer loop comes back to each tile.
// CHECK-LABEL: func.func private @repeated(
// CHECK-COUNT-3: memref.copy
func.func private @repeated(%init: !all) -> !all {
  %r = affine.for %i = 0 to 2 iter_args(%again = %init) -> !all {
    %s = affine.for %j = 0 to 4 step 2 iter_args(%o = %again) -> !all {
      %t = tensor.extract_slice %init[0, %j] [3, 2] [1, 1] : !all to tensor<3x2xi32>
      %u = linalg.add ins(%t, %t : tensor<3x2xi32>, tensor<3x2xi32>) outs(%t : tensor<3x2xi32>) -> tensor<3x2xi32>
      %next = tensor.insert_slice %u into %o[0, %j] [3, 2] [1, 1] : tensor<3x2xi32> into !all
      affine.yield %next : !all
    }
    affine.yield %s : !all
  }
  return %r : !all
}

// CHECK-LABEL: func.func private @show(
func.func private @show(%t: !all) {
  affine.for %i = 0 to 3 {
    %x = tensor.extract %t[%i, %i] : !all
    vector.print %x : i32
  }
  return
}

// An insert into a tensor of one element needs nothing of the old one.
// CHECK-LABEL: func.func @main(
func.func @main() {
  %one = arith.constant 1 : i32
  %0 = tensor.splat %one : !all
  %1 = call @nested(%0) : (!all) -> !all
  call @show(%1) : (!all) -> ()
  %2 = call @parallel(%1) : (!all) -> !all
  call @show(%2) : (!all) -> ()
  %3 = call @overlapping(%2) : (!all) -> !all
  call @show(%3) : (!all) -> ()
  %4 = call @repeated(%3) : (!all) -> !all
  call @show(%4) : (!all) -> ()

  %c0 = arith.constant 0 : index
  %five = arith.constant 5 : i32
  %old = arith.constant dense<1> : tensor<1x1xi32>
  %new = tensor.insert %five into %old[%c0, %c0] : tensor<1x1xi32>
  %a = tensor.extract %new[%c0, %c0] : tensor<1x1xi32>
  %b = tensor.extract %old[%c0, %c0] : tensor<1x1xi32>
  vector.print %a : i32
  vector.print %b : i32
  return
}
