// The results are one allocation at only one return, and their addresses would not show that.
// RUN: differential --file %s --passes buffer-deallocation-pipeline --no-leaks | grep '0 failed, 0 refused'

!m = memref<4xi32>

func.func private @pair(%packs: i1) -> (!m, !m) {
  cf.cond_br %packs, ^packed, ^apart
^apart:
  %a = memref.alloc() : !m
  %b = memref.alloc() : !m
  return %a, %b : !m, !m
^packed:
  %c16 = arith.constant 16 : index
  %c32 = arith.constant 32 : index
  %bytes = memref.alloc() : memref<64xi8>
  %low = memref.view %bytes[%c16][] : memref<64xi8> to !m
  %high = memref.view %bytes[%c32][] : memref<64xi8> to !m
  return %low, %high : !m, !m
}

func.func @main() {
  %true = arith.constant true
  %false = arith.constant false
  %packed:2 = call @pair(%true) : (i1) -> (!m, !m)
  %apart:2 = call @pair(%false) : (i1) -> (!m, !m)
  return
}
