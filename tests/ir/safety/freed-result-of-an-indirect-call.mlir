// The call takes no pool, so it could not tell whether to free the result.
// RUN: ! bufd-opt %s --buffer-deallocation-pipeline 2>%t
// RUN: FileCheck %s <%t

!m = memref<4xi32>
!maker = (i1) -> !m

func.func private @destroy(%box: memref<!m>) {
  %m = memref.load %box[] : memref<!m>
  memref.dealloc %m : !m
  return
}

func.func private @or_fail(%fails: i1) -> !m {
  // CHECK: :[[@LINE+1]]:{{.*}} error: {{.*}}callers cannot tell whether to free it
  %m = memref.alloc() : !m
  %box = memref.alloca() : memref<!m>
  memref.store %m, %box[] : memref<!m>
  scf.if %fails {
    func.call @destroy(%box) : (memref<!m>) -> ()
  }
  return %m : !m
}

func.func @apply(%f: !maker, %fails: i1) {
  %r = func.call_indirect %f(%fails) : !maker
  return
}

func.func @maker() -> !maker {
  %f = func.constant @or_fail : !maker
  return %f : !maker
}
