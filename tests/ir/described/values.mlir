// What ops with no terminator, passed results and layouts compute. sed lowers the control flow.
// RUN: echo 's/lab.repeat {/affine.for %round = 0 to 3 {/; s/lab.maybe/scf.if/' >%t.sed
// RUN: bufd-opt --dialect-file=tests/ir/described/lab.json %s --one-shot-bufferize=bufferize-function-boundaries -o %t
// RUN: sed -f %t.sed %t | tests/execute | FileCheck %s
// RUN: bufd-opt --dialect-file=tests/ir/described/lab.json %t --cse --canonicalize --buffer-loop-hoisting --buffer-deallocation-pipeline --plan-buffers | sed -f %t.sed | tests/execute | FileCheck %s
// RUN: bufd-opt --dialect-file=tests/ir/described/lab.json %t --plan-buffers=arena --buffer-deallocation-pipeline | sed -f %t.sed | tests/execute | FileCheck %s
// RUN: bufd-opt --dialect-file=tests/ir/described/lab.json %s --func-outline-computation-leaf -o %t
// RUN: grep -q node %t
// RUN: bufd-opt --dialect-file=tests/ir/described/lab.json %t --one-shot-bufferize=bufferize-function-boundaries --buffer-results-to-out-params --buffer-deallocation-pipeline | sed -f %t.sed | tests/execute | FileCheck %s

!all = tensor<4xi32>
!odd = tensor<2xi32>

func.func private @show(%t: !all) {
  %c0 = arith.constant 0 : index
  %none = arith.constant 0 : i32
  %v = vector.transfer_read %t[%c0], %none : !all, vector<4xi32>
  vector.print %v : vector<4xi32>
  return
}

func.func @poke_odd(%t: !all, %v: i32) -> !all {
  %c1 = arith.constant 1 : index
  %odd = tensor.extract_slice %t[1] [2] [2] : !all to !odd
  %poked = lab.poke %v into %odd[%c1] : !odd
  %r = tensor.insert_slice %poked into %t[1] [2] [2] : !odd into !all
  return %r : !all
}

func.func @spread_odd(%t: !all) -> !all {
  %odd = tensor.extract_slice %t[1] [2] [2] : !all to !odd
  %twin = lab.twin %odd : !odd
  %r = tensor.insert_slice %twin into %t[0] [2] [2] : !odd into !all
  return %r : !all
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %true = arith.constant true
  %nine = arith.constant 9 : i32
  %input = arith.constant dense<[1, 2, 3, 4]> : !all

  // CHECK: ( 1, 2, 3, 9 )
  %a = call @poke_odd(%input, %nine) : (!all, i32) -> !all
  call @show(%a) : (!all) -> ()

  // Each iteration must start from the same tensor.
  // CHECK-COUNT-3: ( 4, 2, 3, 9 )
  lab.repeat {
    %x = tensor.extract %a[%c0] : !all
    %three = arith.constant 3 : i32
    %y = arith.addi %x, %three : i32
    %b = lab.poke %y into %a[%c0] : !all
    lab.maybe %true {
      func.call @show(%b) : (!all) -> ()
    }
  }

  // CHECK-NEXT: ( 2, 2, 9, 9 )
  %c = call @spread_odd(%a) : (!all) -> !all
  call @show(%c) : (!all) -> ()

  // A loop with no terminator cannot carry two buffers to swap.
  // CHECK-NEXT: 72
  %old = memref.alloc() : memref<4xi32>
  %new = memref.alloc() : memref<4xi32>
  linalg.fill ins(%nine : i32) outs(%old : memref<4xi32>)
  lab.repeat {
    affine.for %i = 0 to 4 {
      %x = affine.load %old[3 - %i] : memref<4xi32>
      %y = arith.addi %x, %x : i32
      affine.store %y, %new[%i] : memref<4xi32>
    }
    memref.copy %new, %old : memref<4xi32> to memref<4xi32>
  }
  %last = memref.load %old[%c0] : memref<4xi32>
  vector.print %last : i32
  return
}
