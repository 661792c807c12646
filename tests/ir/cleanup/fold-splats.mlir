// RUN: bufd-opt %s --fold-transposes-and-broadcasts | FileCheck %s
// RUN: differential --file %s --passes fold-transposes-and-broadcasts

#each = affine_map<(i) -> (i)>
#one = affine_map<(i) -> ()>

// CHECK: %[[SEVEN:.*]] = arith.constant 7 : i32
// CHECK-NEXT: linalg.generic {{.*}} ins(%{{.*}}, %[[SEVEN]] : tensor<3xi32>, i32)
// CHECK: linalg.generic {{.*}} ins(%{{.*}} : tensor<3xi32>) outs(%{{.*}} : tensor<i32>)
func.func @main() {
  %c2 = arith.constant 2 : index
  %data = arith.constant dense<[1, 2, 3]> : tensor<3xi32>
  %sevens = arith.constant dense<7> : tensor<3xi32>
  %start = arith.constant dense<0> : tensor<i32>
  %sums = linalg.generic {indexing_maps = [#each, #each, #each], iterator_types = ["parallel"]}
      ins(%data, %sevens : tensor<3xi32>, tensor<3xi32>) outs(%sevens : tensor<3xi32>) {
  ^bb0(%a: i32, %b: i32, %old: i32):
    %sum = arith.addi %a, %b : i32
    linalg.yield %sum : i32
  } -> tensor<3xi32>
  // Only the constant gives this loop its size.
  %total = linalg.generic {indexing_maps = [#each, #one], iterator_types = ["reduction"]}
      ins(%sevens : tensor<3xi32>) outs(%start : tensor<i32>) {
  ^bb0(%a: i32, %old: i32):
    %sum = arith.addi %a, %old : i32
    linalg.yield %sum : i32
  } -> tensor<i32>
  %x = tensor.extract %sums[%c2] : tensor<3xi32>
  %y = tensor.extract %total[] : tensor<i32>
  vector.print %x : i32
  vector.print %y : i32
  return
}
