// Code counts wherever it stands.
// RUN: bufd-opt %s --allow-unregistered-dialect --stats --max-peak-bytes=1100 --max-copies=2 -o /dev/null 2>&1 | FileCheck %s
// RUN: not bufd-opt %s --allow-unregistered-dialect --max-peak-bytes=1099 2>&1 | FileCheck %s --check-prefix=OVER
// RUN: bufd-opt %s --allow-unregistered-dialect --explain -o /dev/null 2>&1 | grep -c 'remark: copies' | grep -x 2

// CHECK: 1 0 100 1 1100 1100 outside functions
// CHECK-NEXT: 0 0 0 1 1000 1000 @holds
// CHECK-NEXT: 1 0 8 0 8 8 @inner, outside functions
// CHECK-NEXT: total

"x.process"() ({
^bb0(%in: memref<100xi8>):
  %a = memref.alloc() : memref<100xi8>
  memref.copy %in, %a : memref<100xi8> to memref<100xi8>
  // OVER: :[[@LINE+1]]:3: error: the code outside functions holds 1100 bytes at its peak
  func.call @holds() : () -> ()
  %c0 = arith.constant 0 : index
  %x = memref.load %a[%c0] : memref<100xi8>
  memref.dealloc %a : memref<100xi8>
  "x.end"() : () -> ()
}) : () -> ()

func.func @holds() {
  %a = memref.alloc() : memref<1000xi8>
  memref.dealloc %a : memref<1000xi8>
  return
}

"x.export"() {function = @holds} : () -> ()

module @inner {
  "x.kernels"() ({
    "x.kernel"() ({
    ^bb0(%in: memref<8xi8>):
      %a = memref.alloca() : memref<8xi8>
      memref.copy %in, %a : memref<8xi8> to memref<8xi8>
      "x.end"() : () -> ()
    }) {sym_name = "kernel"} : () -> ()
  }) : () -> ()
}

module @nothing_to_count {
}
