// RUN: tests/round-trip %s

func.func @branches(%c: i1, %a: i32, %x: f32) {
  cf.assert %c, "must \"hold\"" {note}
  cf.br ^plain
^plain:
  cf.br ^pair(%a, %x : i32, f32) {note}
^pair(%b: i32, %y: f32):
  cf.cond_br %c, ^pair(%b, %y : i32, f32), ^weighted
^weighted:
  cf.cond_br %c weights([90, 10]), ^end, ^pair(%a, %x : i32, f32)
^end:
  return
}

func.func @switches(%a: i32, %wide: i64, %bit: i1, %x: f32) {
  cf.switch %a : i32, [
    default: ^one(%x : f32),
    3: ^two(%a, %x : i32, f32),
    -1: ^only_default,
    7: ^one(%x : f32)
  ] {note}
^only_default:
  cf.switch %a : i32, [default: ^wide]
^wide:
  cf.switch %wide : i64, [default: ^bit, 5000000000: ^end]
^bit:
  cf.switch %bit : i1, [default: ^end, 1: ^end]
^one(%y: f32):
  return
^two(%b: i32, %z: f32):
  return
^end:
  return
}
