// Outside code may pass any function to @apply, but the module's own call needs no such contract.
// RUN: differential --file %s --passes buffer-deallocation-pipeline --no-leaks | grep '0 failed, 0 refused'
// RUN: bufd-opt %s --buffer-deallocation-pipeline -o %t
// RUN: bufd-opt %t --buffer-deallocation-pipeline | diff - %t
// RUN: FileCheck %s <%t

!m = memref<4xi32>
!f = (memref<!m>) -> ()

func.func private @fill(%box: memref<!m>) {
  %m = memref.alloc() : !m
  memref.store %m, %box[] : memref<!m>
  return
}

// CHECK-LABEL: func.func @apply(%{{.*}}: (memref<memref<4xi32>>) -> ())
// CHECK: call_indirect
// CHECK-LABEL: func.func private @apply_direct(%{{.*}}: index)
// CHECK: call @fill
func.func @apply(%f: !f) {
  %box = memref.alloca() : memref<!m>
  func.call_indirect %f(%box) : !f
  return
}

// What this hands on stays apart from the module's own function values.
// CHECK-LABEL: func.func @forward
// CHECK-NEXT: call @apply(
func.func @forward(%f: !f) {
  call @apply(%f) : (!f) -> ()
  return
}

func.func @main() {
  %f = func.constant @fill : !f
  call @apply(%f) : (!f) -> ()
  return
}
