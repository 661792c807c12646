// Memory that only an op's description, or its region's arguments, tell of.
// RUN: bufd-opt %s --dialect-file=tests/ir/figures/described.json --allow-unregistered-dialect --stats-json=- -o /dev/null | jq -r '.functions[] | "\(.name) \(.peak_bytes) \(.unproven.cause)"' | FileCheck %s --match-full-lines
// A function that an op names keeps to MLIR's contract.
// RUN: bufd-opt %s --dialect-file=tests/ir/figures/described.json --allow-unregistered-dialect --buffer-deallocation-pipeline=private-function-dynamic-ownership | FileCheck %s --check-prefix=CONTRACT

// CHECK: freed_when_sent 2048 null
func.func @freed_when_sent() {
  %a = memref.alloc() : memref<256xi32>
  %token = "net.send"(%a) : (memref<256xi32>) -> !async.token
  %b = memref.alloc() : memref<256xi32>
  "net.wait"(%token) : (!async.token) -> ()
  memref.dealloc %b : memref<256xi32>
  return
}

// CHECK-NEXT: make 16 null
// CONTRACT: func.func private @make() -> memref<4xi32>
func.func private @make() -> memref<4xi32> {
  %a = memref.alloc() : memref<4xi32>
  return %a : memref<4xi32>
}

// CHECK-NEXT: applies {{.*}} callback
func.func @applies() -> i32 {
  %result = "net.apply"() <{fn = @make}> : () -> i32
  return %result : i32
}

// CHECK-NEXT: launches 0 unknown-op
func.func @launches(%after: !device.token) {
  "device.launch"(%after) ({
  ^bb0(%workgroup: memref<256xi32, 3>):
    "device.end"() : () -> ()
  }) : (!device.token) -> ()
  return
}

// Its offset takes room, though it has no elements.
// CHECK-NEXT: empty 2804 null
func.func @empty() {
  %a = memref.alloc() : memref<0xi32, strided<[1], offset: 700>>
  return
}

// CHECK-NEXT: padded::complex 0 unknown-size
module @padded attributes {llvm.data_layout = "e-a:256:256"} {
  func.func @complex() {
    %a = memref.alloc() : memref<3xcomplex<f16>>
    return
  }
}
