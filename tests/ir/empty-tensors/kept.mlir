// Eliminating any of these empty tensors could change a value, trap, or add a copy.
// RUN: bufd-opt %s -o %t
// RUN: bufd-opt %s --eliminate-empty-tensors | diff %t -
!t = tensor<4xi32>
!h = tensor<2xi32>
!m = memref<4xi32>

func.func @buffer_is_read_meanwhile(%m: !m, %x: i32, %i: index) -> i32 {
  %e = tensor.empty() : !t
  %f = linalg.fill ins(%x : i32) outs(%e : !t) -> !t
  %old = memref.load %m[%i] : !m
  bufferization.materialize_in_destination %f in restrict writable %m : (!t, !m) -> ()
  return %old : i32
}

func.func @source_is_updated_later(%m: !m, %x: i32, %y: i32, %i: index) -> !t {
  %e = tensor.empty() : !t
  %f = linalg.fill ins(%x : i32) outs(%e : !t) -> !t
  bufferization.materialize_in_destination %f in restrict writable %m : (!t, !m) -> ()
  %g = tensor.insert %y into %f[%i] : !t
  return %g : !t
}

func.func @slice_of_source_outlives_a_store(%m: !m, %x: i32, %y: i32, %i: index) -> i32 {
  %e = tensor.empty() : !t
  %f = linalg.fill ins(%x : i32) outs(%e : !t) -> !t
  %s = tensor.extract_slice %f[0] [2] [1] : !t to !h
  bufferization.materialize_in_destination %f in restrict writable %m : (!t, !m) -> ()
  memref.store %y, %m[%i] : !m
  %v = tensor.extract %s[%i] : !h
  return %v : i32
}

func.func @buffer_may_stay_as_it_is(%m: !m, %x: i32, %c: i1) {
  %e = tensor.empty() : !t
  %f = linalg.fill ins(%x : i32) outs(%e : !t) -> !t
  scf.if %c {
    bufferization.materialize_in_destination %f in restrict writable %m : (!t, !m) -> ()
  }
  return
}

func.func @buffer_is_not_restricted(%m: !m, %x: i32) {
  %e = tensor.empty() : !t
  %f = linalg.fill ins(%x : i32) outs(%e : !t) -> !t
  bufferization.materialize_in_destination %f in writable %m : (!t, !m) -> ()
  return
}

func.func @slice_may_be_out_of_bounds(%t: !t, %x: i32, %at: index, %fits: i1) -> !t {
  %e = tensor.empty() : !h
  %f = linalg.fill ins(%x : i32) outs(%e : !h) -> !h
  %r = scf.if %fits -> !t {
    %u = tensor.insert_slice %f into %t[%at] [2] [1] : !h into !t
    scf.yield %u : !t
  } else {
    scf.yield %t : !t
  }
  return %r : !t
}

func.func @offset_needs_the_source(%t: !t, %x: i32, %i: index) -> !t {
  %e = tensor.empty() : !h
  %f = linalg.fill ins(%x : i32) outs(%e : !h) -> !h
  %v = tensor.extract %f[%i] : !h
  %at = arith.index_cast %v : i32 to index
  %r = tensor.insert_slice %f into %t[%at] [2] [1] : !h into !t
  return %r : !t
}

func.func @division_is_guarded(%t: !t, %x: i32, %n: index, %ok: i1) -> !t {
  %e = tensor.empty() : !h
  %f = linalg.fill ins(%x : i32) outs(%e : !h) -> !h
  cf.assert %ok, "division by zero"
  %at = arith.divui %n, %n : index
  %r = tensor.insert_slice %f into %t[%at] [2] [1] : !h into !t
  return %r : !t
}

func.func @update_would_overtake_a_read(%t: !t, %x: i32, %i: index) -> (!t, i32) {
  %e = tensor.empty() : !h
  %f = linalg.fill ins(%x : i32) outs(%e : !h) -> !h
  %old = tensor.extract %t[%i] : !t
  %u = tensor.insert %x into %t[%i] : !t
  %r = tensor.insert_slice %f into %u[0] [2] [1] : !h into !t
  return %r, %old : !t, i32
}

func.func @loop_changes_the_size(%t: !t, %other: tensor<?xi32>, %m: index, %n: index) -> !t {
  %e = tensor.empty(%m) : tensor<?xi32>
  %l = scf.for %i = %m to %n step %m iter_args(%a = %e) -> tensor<?xi32> {
    scf.yield %other : tensor<?xi32>
  }
  %r = tensor.insert_slice %l into %t[0] [%n] [1] : tensor<?xi32> into !t
  return %r : !t
}

func.func @collapse_would_copy(%t: tensor<8xi32>, %x: i32) -> tensor<8xi32> {
  %e = tensor.empty() : tensor<2x2xi32>
  %f = linalg.fill ins(%x : i32) outs(%e : tensor<2x2xi32>) -> tensor<2x2xi32>
  %flat = tensor.collapse_shape %f [[0, 1]] : tensor<2x2xi32> into !t
  %r = tensor.insert_slice %flat into %t[0] [4] [1] : !t into tensor<8xi32>
  return %r : tensor<8xi32>
}

// The result has the size of what is reduced, and the init has its own.
func.func @reduced(%whole: tensor<?xf32>, %piece: tensor<?xf32>, %n: index, %size: index) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %none = tensor.empty(%c0) : tensor<?xf32>
  %all = scf.parallel (%i) = (%c0) to (%n) step (%c1) init (%none) -> tensor<?xf32> {
    scf.reduce(%piece : tensor<?xf32>) {
    ^bb0(%a: tensor<?xf32>, %b: tensor<?xf32>):
      %c = tensor.concat dim(0) %a, %b : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
      scf.reduce.return %c : tensor<?xf32>
    }
  }
  %r = tensor.insert_slice %all into %whole[0] [%size] [1] : tensor<?xf32> into tensor<?xf32>
  return %r : tensor<?xf32>
}
