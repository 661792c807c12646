// Callers outside the module count on these frees, so the module's own calls go to copies without them.
// RUN: differential --file %s --passes 'buffer-deallocation-pipeline' --no-leaks | grep '0 failed, 0 refused'
// RUN: differential --file %s --passes 'expand-realloc{emit-deallocs=false},buffer-deallocation-pipeline' --no-leaks | grep '0 failed, 0 refused'
// RUN: differential --file %s --passes 'func.func(buffer-deallocation-pipeline)' --no-leaks | grep '0 failed, 0 refused'
// RUN: bufd-opt %s --buffer-deallocation-pipeline | FileCheck %s

// CHECK-LABEL: func.func private @release(
// CHECK: memref.dealloc
// CHECK-LABEL: func.func @consume(
// CHECK: call @release(

!m = memref<?xi32>

func.func private @release(%m: !m) {
  memref.dealloc %m : !m
  return
}

func.func @consume(%m: !m) {
  %c0 = arith.constant 0 : index
  %x = memref.load %m[%c0] : !m
  vector.print %x : i32
  func.call @release(%m) : (!m) -> ()
  return
}

func.func @consume_if(%m: !m, %c: i1) {
  scf.if %c {
    func.call @consume(%m) : (!m) -> ()
  }
  return
}

func.func private @new(%n: index) -> !m {
  %x = arith.index_cast %n : index to i32
  %m = memref.alloc(%n) : !m
  linalg.fill ins(%x : i32) outs(%m : !m)
  return %m : !m
}

func.func @main() {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c4 = arith.constant 4 : index
  scf.for %i = %c1 to %c4 step %c1 {
    %c = arith.cmpi eq, %i, %c2 : index
    %a = func.call @new(%i) : (index) -> !m
    scf.if %c {
      func.call @consume(%a) : (!m) -> ()
    }
    %b = func.call @new(%i) : (index) -> !m
    func.call @consume_if(%b, %c) : (!m, i1) -> ()
    %d = func.call @new(%i) : (index) -> !m
    %f = func.constant @consume_if : (!m, i1) -> ()
    func.call_indirect %f(%d, %c) : (!m, i1) -> ()
    %e = func.call @new(%i) : (index) -> !m
    %grown = memref.realloc %e(%c2) : !m to !m
    func.call @consume(%grown) : (!m) -> ()
  }
  return
}
