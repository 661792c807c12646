// RUN: bufd-opt %s --buffer-results-to-out-params="only=e*y,c_?" | FileCheck %s --check-prefix=ONLY
// RUN: bufd-opt %s --buffer-results-to-out-params="modify-public-functions except=*er" | FileCheck %s --check-prefix=EXCEPT
// RUN: bufd-opt %s --buffer-results-to-out-params="only=* except=c_*,entry" | FileCheck %s --check-prefix=BOTH
!m = memref<4xi32>

// ONLY: func private @c_a(memref<4xi32>){{$}}
// ONLY: func private @c_ab() -> memref<4xi32>
// ONLY: func private @helper() -> memref<4xi32>
// ONLY: call @c_a(%alloc)
// ONLY: func @entry(%arg0: memref<4xi32>) {
// ONLY: call @helper()

// EXCEPT: func private @c_a() -> memref<4xi32>
// EXCEPT: func private @helper() -> memref<4xi32>
// EXCEPT: func @entry(%arg0: memref<4xi32>) {

// BOTH: func private @c_a() -> memref<4xi32>
// BOTH: func private @helper(%arg0: memref<4xi32>) {
// BOTH: func @entry() -> memref<4xi32>
// BOTH: call @helper(%alloc)
func.func private @c_a() -> !m
func.func private @c_ab() -> !m
func.func private @helper() -> !m {
  %m = call @c_a() : () -> !m
  return %m : !m
}
func.func @entry() -> !m {
  %m = call @helper() : () -> !m
  return %m : !m
}
