// RUN: differential --file %s
// Two results of a call may be one allocation. An arm yields both, but hands on the duty for just one.
module {
  func.func @main() {
    %c2 = arith.constant 2 : index
    %cst = arith.constant dense<1057> : tensor<4xi32>
    %cst_0 = arith.constant dense<1058> : tensor<4xi32>
    %cst_1 = arith.constant dense<1059> : tensor<8xi32>
    %0:2 = call @f1(%c2, %cst, %cst_0, %cst_1) : (index, tensor<4xi32>, tensor<4xi32>, tensor<8xi32>) -> (tensor<4xi32>, tensor<8xi32>)
    return
  }
  func.func private @f1(%arg0: index, %arg1: tensor<4xi32>, %arg2: tensor<4xi32>, %arg3: tensor<8xi32> {bufferization.writable = false}) -> (tensor<4xi32>, tensor<8xi32>) {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c4 = arith.constant 4 : index
    %0 = arith.cmpi sgt, %arg0, %c0 : index
    %1:2 = scf.if %0 -> (tensor<4xi32>, tensor<8xi32>) {
      %2 = arith.subi %arg0, %c1 : index
      %cst_0 = arith.constant dense<1068> : tensor<4xi32>
      %cst_1 = arith.constant dense<1069> : tensor<4xi32>
      %cst_2 = arith.constant dense<1070> : tensor<8xi32>
      %3:2 = func.call @f1(%2, %cst_0, %cst_1, %cst_2) : (index, tensor<4xi32>, tensor<4xi32>, tensor<8xi32>) -> (tensor<4xi32>, tensor<8xi32>)
      %4 = arith.cmpi ne, %arg0, %c1 : index
      %5:3 = scf.if %4 -> (tensor<8xi32>, tensor<4xi32>, tensor<4xi32>) {
        %cst_4 = arith.constant dense<1086> : tensor<4xi32>
        scf.yield %3#1, %3#0, %cst_4 : tensor<8xi32>, tensor<4xi32>, tensor<4xi32>
      } else {
        %c69_i32 = arith.constant 69 : i32
        %cst_4 = arith.constant dense<1089> : tensor<8xi32>
        %inserted = tensor.insert %c69_i32 into %cst_4[%c4] : tensor<8xi32>
        %cst_5 = arith.constant dense<1097> : tensor<4xi32>
        scf.yield %inserted, %3#0, %cst_5 : tensor<8xi32>, tensor<4xi32>, tensor<4xi32>
      }
      %cst_3 = arith.constant dense<1099> : tensor<4xi32>
      scf.yield %cst_3, %5#0 : tensor<4xi32>, tensor<8xi32>
    } else {
      %c20_i32 = arith.constant 20 : i32
      %2 = arith.addi %arg0, %c1 : index
      %cst_0 = arith.constant dense<1107> : tensor<8xi32>
      %inserted = tensor.insert %c20_i32 into %cst_0[%2] : tensor<8xi32>
      %cst_1 = arith.constant dense<1108> : tensor<4xi32>
      scf.yield %cst_1, %inserted : tensor<4xi32>, tensor<8xi32>
    }
    %cst = arith.constant dense<1133> : tensor<4xi32>
    return %cst, %1#1 : tensor<4xi32>, tensor<8xi32>
  }
}
