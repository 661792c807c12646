// Deallocation clones one of these results, and out-parameters allocate both.
// RUN: differential --file %s | grep ' 0 failed, 0 refused'
// RUN: differential --file %s --values | xargs | grep -x '3 4'

!t = tensor<4xi32>

func.func @rev() -> !t {
  %k0 = arith.constant 0 : i32
  %t = tensor.generate {
  ^bb0(%v0: index):
    %v1 = arith.index_cast %v0 : index to i32
    %v2 = arith.addi %v1, %k0 : i32
    tensor.yield %v2 : i32
  } : !t
  %r = tensor.extract_slice %t[3] [4] [-1] : !t to !t
  return %r : !t
}

func.func @revc() -> !t {
  %t = arith.constant dense<[1,2,3,4]> : !t
  %r = tensor.extract_slice %t[3] [4] [-1] : !t to !t
  return %r : !t
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %r = call @rev() : () -> !t
  %x = tensor.extract %r[%c0] : !t
  vector.print %x : i32
  %r2 = call @revc() : () -> !t
  %x2 = tensor.extract %r2[%c0] : !t
  vector.print %x2 : i32
  return
}
