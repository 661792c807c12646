// The description in the diagnostic fits a region that has no terminator.
// RUN: not bufd-opt --allow-unregistered-dialect %s --one-shot-bufferize 2>%t.log
// RUN: sed -n 's/.*starting from //p' %t.log >%t.json
// RUN: bufd-opt --dialect-file=%t.json %s --one-shot-bufferize | FileCheck %s

// CHECK: "my.watch"
// CHECK-NEXT: vector.print
// CHECK-NEXT: }) : (memref<4xf32
func.func @f(%a: tensor<4xf32>, %s: f32) {
  "my.watch"(%a) ({
    vector.print %s : f32
  }) : (tensor<4xf32>) -> ()
  return
}
