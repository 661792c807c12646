// RUN: bufd-opt --dialect-file=tests/ir/described/toy.json %s --one-shot-bufferize='bufferize-function-boundaries allow-unknown-ops' | FileCheck %s

!v = !toy.value<[2], f32>

// CHECK-LABEL: func @everywhere(%arg0: index, %arg1: !toy.cell<[2], f32>) -> !toy.cell<[2], f32>
// CHECK: scf.for {{.*}} -> (!toy.cell<[2], f32>)
// CHECK: toy.add_into
// CHECK: ^bb1(%{{.*}}: !toy.cell<[2], f32>)
func.func @everywhere(%n: index, %a: !v) -> !v {
  %r = scf.for %i = %n to %n step %n iter_args(%x = %a) -> !v {
    %y = toy.add %x into %x : !v
    scf.yield %y : !v
  }
  cf.br ^next(%r : !v)
^next(%z: !v):
  return %z : !v
}

// CHECK-LABEL: func @undescribed_op
// CHECK: bufferization.to_tensor %arg0 : !toy.cell<[2], f32> to !toy.value<[2], f32>
// CHECK: "toy.stays"
// CHECK: "toy.mystery"
// CHECK: bufferization.to_buffer {{.*}} : !toy.value<[2], f32> to !toy.cell<[2], f32>
func.func @undescribed_op(%a: !v) {
  "toy.stays"(%a) : (!v) -> ()
  %r = "toy.mystery"(%a) : (!v) -> !v
  toy.show %r : !v
  return
}
