// The unknown op may give a view of anything, so the ledger follows no shift. The caller could then
// not tell whether to free the result.
// RUN: ! bufd-opt %s --allow-unregistered-dialect --buffer-deallocation-pipeline 2>%t
// RUN: FileCheck %s <%t

!m = memref<4xi8>

func.func private @destroy(%box: memref<!m>) {
  %m = memref.load %box[] : memref<!m>
  memref.dealloc %m : !m
  return
}

func.func private @or_fail(%fails: i1) -> !m {
  %c4 = arith.constant 4 : index
  // CHECK: :[[@LINE+1]]:{{.*}} error: {{.*}}callers cannot tell whether to free it
  %bytes = memref.alloc() : memref<8xi8>
  %tail = memref.view %bytes[%c4][] : memref<8xi8> to !m
  %box = memref.alloca() : memref<!m>
  memref.store %tail, %box[] : memref<!m>
  scf.if %fails {
    func.call @destroy(%box) : (memref<!m>) -> ()
  }
  return %tail : !m
}

func.func @main(%fails: i1) {
  %r = call @or_fail(%fails) : (i1) -> !m
  return
}

func.func @other(%m: !m) {
  %view = "other.view"(%m) : (!m) -> !m
  return
}
