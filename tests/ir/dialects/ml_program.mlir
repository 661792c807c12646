// RUN: tests/round-trip %s

ml_program.global private @fixed(dense<4> : tensor<4xi32>) : tensor<?xi32>
ml_program.global public mutable @state : tensor<4xf32> {note}
ml_program.global nested mutable @"outside.weights" : tensor<4xf32>
module @inner {
  ml_program.global public mutable @count(0 : i32) : i32
  func.func @reaches_outwards() {
    %0 = ml_program.global_load @state : tensor<4xf32>
    return
  }
}

ml_program.func private @declared(i32) -> i32
ml_program.func @sequence(%t: tensor<4xf32> {test.a}) -> tensor<?xi32> {
  %0 = ml_program.global_load @state : tensor<4xf32>
  %1 = ml_program.global_load @state : tensor<4xf32> {note}
  %2 = ml_program.global_load @inner::@count : i32
  %3 = ml_program.global_load @"outside.weights" : tensor<4xf32>
  %4 = ml_program.global_load_const @fixed : tensor<?xi32>
  ml_program.global_store @state = %t : tensor<4xf32>
  ml_program.return %4 : tensor<?xi32>
}

ml_program.subgraph private @declared_graph()
ml_program.subgraph @graph() -> tensor<4xf32> {
  %stored = ml_program.global_store_graph @state = %value ordering(%start, %loaded -> !ml_program.token) : tensor<4xf32>
  %start = ml_program.token
  %value, %loaded = ml_program.global_load_graph @state ordering(() -> !ml_program.token) : tensor<4xf32> {note}
  ml_program.output %value : tensor<4xf32>
}
