// RUN: bufd-opt --dialect-file=tests/ir/described/lab.json %s -o %t
// RUN: bufd-opt --dialect-file=tests/ir/described/lab.json %t --mlir-print-op-generic -o %t.generic
// RUN: FileCheck %s --check-prefix=GENERIC <%t.generic
// RUN: bufd-opt --dialect-file=tests/ir/described/lab.json %t.generic | cmp - %t
// RUN: bufd-opt --allow-unregistered-dialect %t.generic --mlir-print-op-generic | cmp - %t.generic
// RUN: bufd-opt --dialect-file=tests/ir/described/lab.json %t --emit=json -o %t.json
// RUN: bufd-opt --dialect-file=tests/ir/described/lab.json %t.json --emit=mlir | cmp - %t
// RUN: bufd-opt --dialect-file=tests/ir/described/lab.json %s --one-shot-bufferize=bufferize-function-boundaries --cse --buffer-deallocation-pipeline | FileCheck %s

!pipe = !lab.pipe<tensor<4xf32>>

// Each iteration frees what it has pulled and computed.
// CHECK-LABEL: lab.station @doubler
// CHECK-NEXT: lab.repeat on %arg0, %arg1
// CHECK-NEXT: %[[X:.*]] = "lab.pull"
// CHECK-NEXT: %[[Y:.*]] = memref.alloc
// CHECK-NEXT: linalg.add
// CHECK-NEXT: memref.dealloc %[[X]]
// CHECK-NEXT: "lab.push"(%[[Y]]
// CHECK-NEXT: memref.dealloc %[[Y]]
// CHECK-NEXT: }
// CHECK-NEXT: }
lab.station @doubler(%in: !pipe, %out: !pipe) {
  lab.repeat on %in, %out : !pipe, !pipe {
    %x = "lab.pull"(%in) : (!pipe) -> tensor<4xf32>
    %e = tensor.empty() : tensor<4xf32>
    %y = linalg.add ins(%x, %x : tensor<4xf32>, tensor<4xf32>) outs(%e : tensor<4xf32>) -> tensor<4xf32>
    "lab.push"(%y, %out) : (tensor<4xf32>, !pipe) -> ()
  }
}

// CHECK-LABEL: lab.station @last_op_has_a_buffer
// CHECK: "lab.phase"
// CHECK-NEXT: %[[X:.*]] = "lab.pull"
// CHECK-NEXT: memref.dealloc %[[X]]
// CHECK: lab.later
// CHECK-NEXT: "lab.push"
// CHECK-NEXT: %[[Z:.*]] = "lab.pull"
// CHECK-NEXT: memref.dealloc %[[Z]]
// CHECK: %[[Y:.*]] = "lab.pull"
// CHECK: memref.dealloc %[[Y]]
lab.station @last_op_has_a_buffer(%pipe: !pipe, %t: tensor<4xf32>) {
  "lab.phase"() ({
    %x = "lab.pull"(%pipe) : (!pipe) -> tensor<4xf32>
  }) : () -> ()
  lab.later {
    "lab.push"(%t, %pipe) : (tensor<4xf32>, !pipe) -> ()
    %z = "lab.pull"(%pipe) : (!pipe) -> tensor<4xf32>
  }
  %y = "lab.pull"(%pipe) : (!pipe) -> tensor<4xf32>
}

// GENERIC-LABEL: sym_name = "empty"
// GENERIC-NEXT: "lab.later"() ({
// GENERIC-NEXT: ^bb0:
// GENERIC-NEXT: }) : () -> ()
// GENERIC-NEXT: }) : () -> ()
lab.station @empty() {
  lab.later {}
}

// CHECK-LABEL: lab.station private @declared(){{$}}
lab.station private @declared()
