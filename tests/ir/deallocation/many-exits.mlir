// Buffers that can die on many edges share their clean-up, and none is copied for it.
// RUN: for n in 120 1200; do awk -v n=$n -f tests/ir/deallocation/many-exits.awk >%t.$n && bufd-opt %t.$n --buffer-deallocation-pipeline >%t.$n.out || exit 1; done
// RUN: test $(grep -c memref.dealloc %t.1200.out) -lt 20000
// RUN: test $(grep -c memref.copy %t.1200.out) -eq $(grep -c memref.copy %t.1200)
// RUN: differential --file %t.120 --no-leaks --passes buffer-deallocation-pipeline
// RUN: differential --file %t.120 --no-leaks --passes buffer-deallocation-pipeline,plan-buffers,cse,canonicalize
// RUN: tests/execute <%t.120.out | xargs | FileCheck %s --match-full-lines

// CHECK: 0 0 0 59 29 59 118 59 118 119 119 0

// A switch with no cases has no place for a flag.
// RUN: bufd-opt %s --buffer-deallocation-pipeline | FileCheck %s --check-prefix=DEFAULT
// DEFAULT: memref.dealloc
func.func @only_default(%p: i1, %k: i32, %given: memref<i32>) -> i32 {
  cf.cond_br %p, ^new, ^join(%given : memref<i32>)
^new:
  %m = memref.alloc() : memref<i32>
  cf.switch %k : i32, [default: ^join(%m : memref<i32>)]
^join(%r: memref<i32>):
  %x = memref.load %r[] : memref<i32>
  return %x : i32
}
