// The figures, arenas and the stack all take sizes from the nearest data layout.
// RUN: tests/ir/figures/sizes.py "$BUFD_BIN/bufd-opt"
// RUN: bufd-opt %s --stats-json=- -o /dev/null | jq -r '.functions[] | "\(.name) \(.peak_bytes) \(.unknown_sizes)"' | FileCheck %s
// RUN: bufd-opt %s -p 'builtin.module(builtin.module(func.func(plan-buffers{arena})))' | FileCheck %s --check-prefix=ARENA
// RUN: bufd-opt %s -p 'builtin.module(builtin.module(func.func(promote-buffers-to-stack{max-alloc-size-in-bytes=64})))' | FileCheck %s --check-prefix=STACK

module attributes {dlti.dl_spec = #dlti.dl_spec<index = 32, i16 = dense<32> : vector<2xi64>>} {
  // CHECK: outer::f 128 0
  // ARENA: memref.alloc() {{.*}} memref<192xi8>
  // STACK: memref.alloca() : memref<16xindex>
  // STACK: memref.alloca() : memref<64xvector<8xi1>>
  module @outer {
    func.func @f(%c: i1, %i: index) -> (index, vector<8xi1>) {
      %a = memref.alloc() : memref<16xindex>
      %b = memref.alloc() : memref<64xvector<8xi1>>
      %v = vector.broadcast %c : i1 to vector<8xi1>
      memref.store %i, %a[%i] : memref<16xindex>
      memref.store %v, %b[%i] : memref<64xvector<8xi1>>
      %x = memref.load %a[%i] : memref<16xindex>
      %y = memref.load %b[%i] : memref<64xvector<8xi1>>
      return %x, %y : index, vector<8xi1>
    }
  }

  // CHECK: wider::f 256 0
  // ARENA: memref.alloc() {{.*}} memref<256xi8>
  // STACK: memref.alloc() : memref<8xindex>
  // STACK: memref.alloc() : memref<32xi16>
  module @wider attributes {dlti.dl_spec = #dlti.dl_spec<#dlti.dl_entry<index, 128 : i32>>} {
    func.func @f(%i: index, %v: i16) -> (index, i16) {
      %a = memref.alloc() : memref<8xindex>
      %b = memref.alloc() : memref<32xi16>
      memref.store %i, %a[%i] : memref<8xindex>
      memref.store %v, %b[%i] : memref<32xi16>
      %x = memref.load %a[%i] : memref<8xindex>
      %y = memref.load %b[%i] : memref<32xi16>
      return %x, %y : index, i16
    }
  }

  // CHECK: unreadable::f 0 1
  // ARENA: memref.alloc() : memref<8xi32>
  // STACK: memref.alloc() : memref<8xi32>
  module @unreadable attributes {llvm.data_layout = "i32:24"} {
    func.func @f(%i: index) -> i32 {
      %a = memref.alloc() : memref<8xi32>
      %x = memref.load %a[%i] : memref<8xi32>
      return %x : i32
    }
  }
}
