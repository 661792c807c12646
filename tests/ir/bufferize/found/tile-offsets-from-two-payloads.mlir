// The two linalg.index differ, so the tile that is read is not the one that is replaced.
// RUN: differential --file %s | grep ' 0 failed, 0 refused'
// RUN: differential --file %s --values | xargs | grep -x '10 11 12 13 14 10 10 11 12 13'

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %k0 = arith.constant 0 : i32
  %one = tensor.empty() : tensor<1xi32>
  %two = tensor.empty() : tensor<2xi32>
  %t = arith.constant dense<[10, 11, 12, 13, 14]> : tensor<5xi32>
  %outer = linalg.map outs(%one : tensor<1xi32>) (%x: i32) {
    %a = linalg.index 0 : index
    %inner = linalg.map outs(%two : tensor<2xi32>) (%y: i32) {
      %b = linalg.index 0 : index
      %r = scf.for %i = %c0 to %c4 step %c1 iter_args(%o = %t) -> tensor<5xi32> {
        %from = arith.addi %i, %a : index
        %to = arith.addi %i, %b : index
        %tile = tensor.extract_slice %t[%from] [1] [1] : tensor<5xi32> to tensor<1xi32>
        %next = tensor.insert_slice %tile into %o[%to] [1] [1] : tensor<1xi32> into tensor<5xi32>
        scf.yield %next : tensor<5xi32>
      }
      %v = vector.transfer_read %r[%c0], %k0 : tensor<5xi32>, vector<5xi32>
      vector.print %v : vector<5xi32>
      linalg.yield %k0 : i32
    }
    %e = tensor.extract %inner[%c0] : tensor<2xi32>
    linalg.yield %e : i32
  }
  return
}
