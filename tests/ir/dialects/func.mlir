// RUN: tests/round-trip %s

func.func private @nothing()
func.func private @declared(i32, f32 {test.a = 1 : i32}) -> (i32, f32 {test.b})
func.func private @named_but_declared(%x: i32 {}) -> (i32 {})
func.func nested @one_result_with_attributes() -> (i32 {test.c = "x"})
func.func private @gives_a_function() -> ((i32) -> i32) attributes {no_inline, note}
func.func private @"odd name"() -> ()

func.func public @twice(%x: i32) -> i32 {
  %y = arith.addi %x, %x : i32
  func.return {note} %y : i32
}

func.func @arguments_in_the_block(i32) {
^entry(%x: i32):
  return
}

func.func @buffers(%t: tensor<4xf32> {bufferization.access = "read-write", bufferization.writable = true},
                   %u: tensor<4xf32> {bufferization.buffer_layout = strided<[2]>}) {
  return
}

func.func @calls(%i: i32, %x: f32, %c: i1) -> (i32, f32) {
  call @nothing() : () -> ()
  call @"odd name"() {no_inline} : () -> ()
  %pair:2 = func.call @declared(%i, %x) {arg_attrs = [{test.d}, {}], note} : (i32, f32) -> (i32, f32)
  %given = call @gives_a_function() : () -> ((i32) -> i32)
  %twice = constant @twice : (i32) -> i32
  %nothing = func.constant {note} @nothing : () -> ()
  %r = call_indirect %twice(%pair#0) {note} : (i32) -> i32
  call_indirect %nothing() : () -> ()
  scf.if %c {
    func.call @nothing() : () -> ()
  }
  return %r, %pair#1 : i32, f32
}
