// The input is read until the op ends, so it cannot stay in the global.
// RUN: differential --file %s | grep ' 0 failed, 0 refused'
// RUN: differential --file %s --values | xargs | grep -x '1 2 3 4'

!t = tensor<4xi32>
#id = affine_map<(i) -> (i)>
#two = {indexing_maps = [#id, #id], iterator_types = ["parallel"]}
ml_program.global private mutable @g(dense<[1,2,3,4]> : !t) : !t

func.func @main() {
  %c0 = arith.constant 0 : index
  %k0 = arith.constant 0 : i32
  %k9 = arith.constant 9 : i32
  %t = ml_program.global_load @g : !t
  %n = tensor.generate {
  ^bb0(%v0: index):
    %v1 = arith.index_cast %v0 : index to i32
    %v2 = arith.addi %v1, %k9 : i32
    tensor.yield %v2 : i32
  } : !t
  %e = tensor.empty() : !t
  %r = linalg.generic #two ins(%t : !t) outs(%e : !t) {
  ^bb0(%a: i32, %b: i32):
    ml_program.global_store @g = %n : !t
    linalg.yield %a : i32
  } -> !t
  %v3 = vector.transfer_read %r[%c0], %k0 : !t, vector<4xi32>
  vector.print %v3 : vector<4xi32>
  return
}
