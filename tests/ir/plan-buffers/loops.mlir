// RUN: bufd-opt %s --plan-buffers | FileCheck %s
// RUN: bufd-opt %s --buffer-deallocation-pipeline --plan-buffers >%t
// RUN: FileCheck %s <%t
// RUN: differential --file %t --no-leaks --values | xargs | FileCheck %s --check-prefix=VALUES --match-full-lines
// RUN: differential --file %s --no-leaks --passes plan-buffers,buffer-deallocation-pipeline
// RUN: tests/execute <%t | xargs | FileCheck %s --check-prefix=VALUES --match-full-lines

// VALUES: 1 1 1 1 2 2 2 2 8 8 8 4 128 128 128 8

!m = memref<2x2xi32>

// CHECK-LABEL: func.func @copied_back
// CHECK: scf.for
// CHECK-NOT: memref.{{alloc|copy}}
// CHECK: scf.yield
// CHECK: scf.if
// CHECK-NEXT: memref.copy
func.func @copied_back(%n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %old = memref.alloc() : !m
  linalg.fill ins(%one : i32) outs(%old : !m)
  scf.for %i = %c0 to %n step %c1 {
    %new = memref.alloc() : !m
    linalg.fill ins(%zero : i32) outs(%new : !m)
    linalg.matmul ins(%old, %old : !m, !m) outs(%new : !m)
    memref.copy %new, %old : !m to !m
  }
  %v = memref.load %old[%c0, %c0] : !m
  vector.print %v : i32
  return
}

// CHECK-LABEL: func.func @yielded
// CHECK: scf.for
// CHECK-NOT: memref.{{alloc|copy|dealloc}}
// CHECK: scf.yield
func.func @yielded(%n: index, %first: !m) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i32
  %last = scf.for %i = %c0 to %n step %c1 iter_args(%old = %first) -> !m {
    %new = memref.alloc() : !m
    linalg.fill ins(%zero : i32) outs(%new : !m)
    linalg.matmul ins(%old, %old : !m, !m) outs(%new : !m)
    scf.yield %new : !m
  }
  %v = memref.load %last[%c0, %c0] : !m
  vector.print %v : i32
  return
}

// CHECK-LABEL: func.func @yielded_from_its_own
// CHECK: scf.for
// CHECK-NOT: memref.{{alloc|copy|dealloc}}
// CHECK: scf.yield
func.func @yielded_from_its_own(%n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %first = memref.alloc() : !m
  linalg.fill ins(%one : i32) outs(%first : !m)
  %last = scf.for %i = %c0 to %n step %c1 iter_args(%old = %first) -> !m {
    %new = memref.alloc() : !m
    linalg.fill ins(%zero : i32) outs(%new : !m)
    linalg.matmul ins(%old, %old : !m, !m) outs(%new : !m)
    scf.yield %new : !m
  }
  %v = memref.load %last[%c0, %c0] : !m
  vector.print %v : i32
  return
}

// No one op overwrites the new buffer, and only it asks for an alignment.
// CHECK-LABEL: func.func @stencil
// CHECK-COUNT-2: memref.alloc() {alignment = 64
// CHECK: scf.for
// CHECK-NOT: memref.{{alloc|copy}}
// CHECK: scf.yield
func.func @stencil(%n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %one = arith.constant 1 : i32
  %old = memref.alloc() : memref<2xi32>
  linalg.fill ins(%one : i32) outs(%old : memref<2xi32>)
  scf.for %step = %c0 to %n step %c1 {
    %new = memref.alloc() {alignment = 64} : memref<2xi32>
    scf.for %i = %c0 to %c2 step %c1 {
      %k = arith.subi %c1, %i : index
      %here = memref.load %old[%i] : memref<2xi32>
      %there = memref.load %old[%k] : memref<2xi32>
      %sum = arith.addi %here, %there : i32
      memref.store %sum, %new[%i] : memref<2xi32>
    }
    memref.copy %new, %old : memref<2xi32> to memref<2xi32>
  }
  %v = memref.load %old[%c1] : memref<2xi32>
  vector.print %v : i32
  return
}

// CHECK-LABEL: func.func @main
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %one = arith.constant 1 : i32
  %ones = memref.alloc() : !m
  linalg.fill ins(%one : i32) outs(%ones : !m)
  scf.for %n = %c0 to %c4 step %c1 {
    func.call @copied_back(%n) : (index) -> ()
    func.call @yielded(%n, %ones) : (index, !m) -> ()
    func.call @yielded_from_its_own(%n) : (index) -> ()
    func.call @stencil(%n) : (index) -> ()
  }
  return
}
