// Neither a buffer that moves from name to name nor a manual one keeps a result from being converted.
// RUN: bufd-opt %s --buffer-results-to-out-params 2>&1 | FileCheck %s --implicit-check-not=warning
// RUN: differential --file %s --passes buffer-results-to-out-params,buffer-deallocation-pipeline --no-leaks | grep '0 failed, 0 refused'

!m = memref<4xi32>

func.func private @step(%old: !m, %new: !m) {
  memref.copy %old, %new : !m to !m
  return
}

// CHECK: func.func private @iterate(%{{.*}}: index, %{{.*}}: memref<4xi32>) {
func.func private @iterate(%n: index) -> !m {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %first = memref.alloc() : !m
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%old = %first) -> !m {
    %new = memref.alloc() : !m
    func.call @step(%old, %new) : (!m, !m) -> ()
    memref.dealloc %old : !m
    scf.yield %new : !m
  }
  return %r : !m
}

// CHECK: func.func private @manual(%{{.*}}: memref<4xi32>) {
func.func private @manual() -> !m {
  %m = memref.alloc() {bufferization.manual_deallocation} : !m
  return %m : !m
}

func.func @main() {
  %c3 = arith.constant 3 : index
  %last = call @iterate(%c3) : (index) -> !m
  %m = call @manual() : () -> !m
  return
}
