// Unknown code goes on using the buffer that it was given, and would not see a copy.
// RUN: differential --file %s --passes 'buffer-results-to-out-params,buffer-deallocation-pipeline' --no-leaks | grep '0 failed, 0 refused'
// RUN: differential --file %s --passes 'buffer-deallocation-pipeline,buffer-results-to-out-params' --no-leaks | grep '0 failed, 0 refused'
// RUN: bufd-opt %s --buffer-results-to-out-params 2>&1 | grep 'result 0 of @foreign stays'

!m = memref<4xi32>
func.func private @extern_keep(!m)
func.func private @extern_read() -> i32
func.func private @extern_write(i32)
func.func private @extern_copy(!m {bufd.no_capture}) -> !m

func.func private @registered() -> !m {
  %k1 = arith.constant 1 : i32
  %a = memref.alloc() : !m
  linalg.fill ins(%k1 : i32) outs(%a : !m)
  func.call @extern_keep(%a) : (!m) -> ()
  return %a : !m
}

func.func private @passed_on() -> !m {
  %a = func.call @registered() : () -> !m
  return %a : !m
}

// Unknown code may also keep a buffer that it has made.
func.func private @foreign(%m: !m) -> !m {
  %a = func.call @extern_copy(%m) : (!m) -> !m
  return %a : !m
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %k5 = arith.constant 5 : i32
  %k7 = arith.constant 7 : i32
  %a = func.call @registered() : () -> !m
  memref.store %k5, %a[%c0] : !m
  %p1 = func.call @extern_read() : () -> i32
  vector.print %p1 : i32
  %b = func.call @passed_on() : () -> !m
  %c = func.call @foreign(%b) : (!m) -> !m
  func.call @extern_write(%k7) : (i32) -> ()
  %p2 = memref.load %b[%c0] : !m
  vector.print %p2 : i32
  %p3 = memref.load %c[%c0] : !m
  vector.print %p3 : i32
  return
}
