// A variable of the function's own holds nothing that deallocation would not free, so the free
// can go.
// RUN: differential --file %s --passes buffer-deallocation-pipeline --no-leaks | grep '0 failed, 0 refused.* at most 16 bytes'
// RUN: bufd-opt %s --buffer-deallocation-pipeline | FileCheck %s --implicit-check-not=ledger

!m = memref<4xi32>

func.func private @sometimes(%c: i1) {
  %c0 = arith.constant 0 : index
  %k1 = arith.constant 1 : i32
  %variable = memref.alloca() : memref<!m>
  %a = memref.alloc() : !m
  linalg.fill ins(%k1 : i32) outs(%a : !m)
  memref.store %a, %variable[] : memref<!m>
  %b = memref.load %variable[] : memref<!m>
  %x = memref.load %b[%c0] : !m
  vector.print %x : i32
  scf.if %c {
    memref.dealloc %b : !m
  }
  return
}

// An outside caller counts on this one.
// CHECK-LABEL: func.func @consume(
// CHECK: memref.dealloc
// CHECK-LABEL: func.func private @consume_borrowing(
func.func @consume(%m: !m) {
  %variable = memref.alloca() : memref<!m>
  memref.store %m, %variable[] : memref<!m>
  %b = memref.load %variable[] : memref<!m>
  memref.dealloc %b : !m
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  affine.for %i = 0 to 2 {
    %c = arith.cmpi eq, %i, %c0 : index
    func.call @sometimes(%c) : (i1) -> ()
    %a = memref.alloc() : !m
    scf.if %c {
      func.call @consume(%a) : (!m) -> ()
    }
  }
  return
}
