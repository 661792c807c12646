// The program compares the addresses of two results, before or after deallocation.
// RUN: differential --file %s --passes 'buffer-results-to-out-params,buffer-deallocation-pipeline' --no-leaks | grep '0 failed, 0 refused'
// RUN: differential --file %s --passes 'buffer-deallocation-pipeline,buffer-results-to-out-params' --no-leaks | grep '0 failed, 0 refused'

!m = memref<4xi32>

func.func private @two(%c: i1) -> (!m, !m) {
  %k1 = arith.constant 1 : i32
  %k2 = arith.constant 2 : i32
  %a = memref.alloc() : !m
  linalg.fill ins(%k1 : i32) outs(%a : !m)
  %b = memref.alloc() : !m
  linalg.fill ins(%k2 : i32) outs(%b : !m)
  %s = arith.select %c, %a, %b : !m
  return %a, %s : !m, !m
}

func.func private @same(%x: !m, %y: !m) -> i32 {
  %p = memref.extract_aligned_pointer_as_index %x : !m -> index
  %q = memref.extract_aligned_pointer_as_index %y : !m -> index
  %e = arith.cmpi eq, %p, %q : index
  %v = arith.extui %e : i1 to i32
  return %v : i32
}

func.func @main() {
  %true = arith.constant true
  %r:2 = func.call @two(%true) : (i1) -> (!m, !m)
  %v = func.call @same(%r#0, %r#1) : (!m, !m) -> i32
  vector.print %v : i32
  return
}
