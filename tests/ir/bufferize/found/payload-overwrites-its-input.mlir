// The option speaks for parallel loops, and not for a payload that writes what its op reads.
// RUN: differential --file %s --passes 'one-shot-bufferize{bufferize-function-boundaries check-parallel-regions=false}' | grep ' 0 failed, 0 refused'
// RUN: differential --file %s --values | xargs | grep -x '9 10 11 12'

!t = tensor<4xi32>
#id = affine_map<(i) -> (i)>
#two = {indexing_maps = [#id, #id], iterator_types = ["parallel"]}

func.func @main() {
  %c0 = arith.constant 0 : index
  %k0 = arith.constant 0 : i32
  %k9 = arith.constant 9 : i32
  %t = tensor.generate {
  ^bb0(%v0: index):
    %v1 = arith.index_cast %v0 : index to i32
    %v2 = arith.addi %v1, %k0 : i32
    tensor.yield %v2 : i32
  } : !t
  %e = tensor.empty() : !t
  %r = linalg.generic #two ins(%t : !t) outs(%e : !t) {
  ^bb0(%a: i32, %b: i32):
    %u = linalg.fill ins(%k9 : i32) outs(%t : !t) -> !t
    %x = tensor.extract %u[%c0] : !t
    %y = arith.addi %a, %x : i32
    linalg.yield %y : i32
  } -> !t
  %v3 = vector.transfer_read %r[%c0], %k0 : !t, vector<4xi32>
  vector.print %v3 : vector<4xi32>
  return
}
