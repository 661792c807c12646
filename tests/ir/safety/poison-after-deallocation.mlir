// Lifting branches to loops adds poison to functions whose frees are settled. Nothing would free a
// buffer on the heap that stood in for it, nor the original of a result that was cloned.
// RUN: bufd-opt %s --buffer-deallocation-pipeline | mlir-opt --lift-cf-to-scf > %t.mlir
// RUN: grep 'ub.poison : memref' %t.mlir
// RUN: differential --file %t.mlir --passes buffer-deallocation-pipeline --no-leaks | grep '0 failed, 0 refused'

!m = memref<4xi32>

func.func @last(%n: index, %stop: index) -> !m {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  cf.br ^loop(%c0 : index)
^loop(%i: index):
  %x = arith.index_cast %i : index to i32
  %a = memref.alloc() : !m
  linalg.fill ins(%x : i32) outs(%a : !m)
  %early = arith.cmpi eq, %i, %stop : index
  cf.cond_br %early, ^out(%a : !m), ^more
^more:
  %b = memref.alloc() : !m
  linalg.add ins(%a, %a : !m, !m) outs(%b : !m)
  %next = arith.addi %i, %c1 : index
  %go = arith.cmpi ult, %next, %n : index
  cf.cond_br %go, ^loop(%next : index), ^out(%b : !m)
^out(%r: !m):
  return %r : !m
}

func.func private @show(%m: !m) {
  %c0 = arith.constant 0 : index
  %x = memref.load %m[%c0] : !m
  vector.print %x : i32
  return
}

func.func @show_last(%n: index, %first: !m) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  cf.br ^loop(%c0, %first : index, !m)
^loop(%i: index, %old: !m):
  %go = arith.cmpi ult, %i, %n : index
  cf.cond_br %go, ^more, ^out
^more:
  %new = memref.alloc() : !m
  linalg.add ins(%old, %old : !m, !m) outs(%new : !m)
  %next = arith.addi %i, %c1 : index
  cf.br ^loop(%next, %new : index, !m)
^out:
  func.call @show(%old) : (!m) -> ()
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %a = func.call @last(%c3, %c1) : (index, index) -> !m
  func.call @show_last(%c3, %a) : (index, !m) -> ()
  %b = func.call @last(%c3, %c3) : (index, index) -> !m
  %p2 = memref.load %b[%c0] : !m
  vector.print %p2 : i32
  return
}
