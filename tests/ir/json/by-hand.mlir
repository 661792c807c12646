// What a writer may leave out. The module is in by-hand.json.
// RUN: /usr/bin/jsonschema -i tests/ir/json/by-hand.json protocol/schemas/module.schema.json
// RUN: bufd-opt tests/ir/json/by-hand.json --emit=mlir | FileCheck %s
// RUN: bufd-opt tests/ir/json/by-hand.json --emit=generic | mlir-opt | FileCheck %s

// CHECK:      func.func private @external()
// CHECK:      func.func @main(%arg0: tensor<8xf32>, %arg1: index, %arg2: i1) {
// CHECK-NEXT:   cf.br ^bb2
// CHECK-NEXT: ^bb1:
// CHECK-NEXT:   linalg.add ins(%alloc, %alloc : memref<?xf32>, memref<?xf32>) outs(%alloc : memref<?xf32>)
// CHECK-NEXT:   return
// CHECK-NEXT: ^bb2:
// CHECK-NEXT:   %alloc = memref.alloc(%arg1) : memref<?xf32>
// CHECK-NEXT:   memref.alloc() : memref<2xf32>
// CHECK-NEXT:   tensor.extract_slice %arg0[0] [%arg1] [1]
// CHECK-NEXT:   scf.if %arg2 {
// CHECK-NEXT:     %c3 = arith.constant 3 : index
// CHECK-NEXT:     tensor.extract %arg0[%c3]
// CHECK-NEXT:   }
// CHECK-NEXT:   cf.br ^bb1
