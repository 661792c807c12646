// An op with no operands may give the position in the payload around it, as linalg.index does.
// RUN: bufd-opt %s --dialect-file=tests/ir/described/positions.json --cse | FileCheck %s

// CHECK-LABEL: func @nested
// CHECK:         %[[ROW:.*]] = "grid.position"
// CHECK:         "grid.each"
// CHECK-NEXT:    %[[COLUMN:.*]] = "grid.position"
// CHECK-NEXT:    arith.subi %[[ROW]], %[[COLUMN]]
// CHECK-NEXT:    arith.addi %{{.*}}, %[[COLUMN]]
func.func @nested() -> tensor<2xindex> {
  %rows = "grid.each"() ({
    %row = "grid.position"() : () -> index
    %columns = "grid.each"() ({
      %column = "grid.position"() : () -> index
      %again = "grid.position"() : () -> index
      %difference = arith.subi %row, %column : index
      %sum = arith.addi %difference, %again : index
      "grid.yield"(%sum) : (index) -> ()
    }) : () -> tensor<2xindex>
    %element = tensor.extract %columns[%row] : tensor<2xindex>
    "grid.yield"(%element) : (index) -> ()
  }) : () -> tensor<2xindex>
  return %rows : tensor<2xindex>
}

// CHECK-LABEL: func @under_branches
// CHECK-COUNT-2: "grid.position"
func.func @under_branches(%b: i1, %n: index) -> tensor<2xindex> {
  %rows = tensor.generate {
  ^bb0(%i: index):
    %row = scf.if %b -> index {
      %p = "grid.position"() : () -> index
      scf.yield %p : index
    } else {
      scf.yield %n : index
    }
    %columns = tensor.generate {
    ^bb0(%j: index):
      %column = scf.if %b -> index {
        %p = "grid.position"() : () -> index
        scf.yield %p : index
      } else {
        scf.yield %n : index
      }
      tensor.yield %column : index
    } : tensor<2xindex>
    %element = tensor.extract %columns[%row] : tensor<2xindex>
    tensor.yield %element : index
  } : tensor<2xindex>
  return %rows : tensor<2xindex>
}
