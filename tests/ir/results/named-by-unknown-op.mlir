// An unknown op may call the functions that it names, however deep in its attributes they are.
// RUN: bufd-opt %s --allow-unregistered-dialect --drop-equivalent-buffer-results --buffer-results-to-out-params --verify-diagnostics | FileCheck %s

// expected-note @below {{it is used here}}
"acme.table"() {entries = [@make]} : () -> ()
// expected-note @below {{it is used here}}
"acme.table"() {hooks = {step = @same}} : () -> ()

// CHECK: func.func private @make() -> memref<4xi32>
// expected-warning @below {{the function is used other than by calls}}
func.func private @make() -> memref<4xi32> {
  %m = memref.alloc() : memref<4xi32>
  return %m : memref<4xi32>
}

// CHECK: func.func private @same(%{{.*}}: memref<4xi32>) -> memref<4xi32>
// expected-warning @below {{the function is used other than by calls}}
func.func private @same(%m: memref<4xi32>) -> memref<4xi32> {
  return %m : memref<4xi32>
}
