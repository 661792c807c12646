// The pairs of conversions that partial bufferization leaves. bufferize/found has those that stay.
// RUN: bufd-opt %s --allow-unregistered-dialect --canonicalize | FileCheck %s --implicit-check-not=bufferization.
!t = tensor<4xf32>
!m = memref<4xf32>

// CHECK-LABEL: func @entry_point
// CHECK:         "my.kernel"(%arg0, %arg1)
// CHECK:         memref.copy %arg0, %arg2
func.func @entry_point(%in: !m, %out: !m, %other: !m) {
  %a = bufferization.to_tensor %in restrict : !m to !t
  %b = bufferization.to_tensor %out restrict writable : !m to !t
  %read = bufferization.to_buffer %a read_only : !t to !m
  %written = bufferization.to_buffer %b : !t to !m
  "my.kernel"(%read, %written) : (!m, !m) -> ()
  memref.copy %read, %other : !m to !m
  return
}

// CHECK-LABEL: func private @callee
// CHECK:         memref.copy %arg0, %arg1
func.func private @callee(%in: !m, %out: !m) {
  %a = bufferization.to_tensor %in restrict : !m to !t
  %b = bufferization.to_tensor %out restrict writable : !m to !t
  %read = bufferization.to_buffer %a read_only : !t to !m
  %written = bufferization.to_buffer %b : !t to !m
  memref.copy %read, %written : !m to !m
  return
}

// CHECK-LABEL: func @temporary
// CHECK:         %[[NEW:.*]] = memref.alloc
// CHECK:         call @callee(%[[NEW]], %arg0)
// CHECK:         return %[[NEW]]
func.func @temporary(%out: !m) -> !m {
  %new = memref.alloc() : !m
  "my.produce"(%new) : (!m) -> ()
  %t = bufferization.to_tensor %new restrict : !m to !t
  %again = bufferization.to_buffer %t read_only : !t to !m
  call @callee(%again, %out) : (!m, !m) -> ()
  return %again : !m
}
