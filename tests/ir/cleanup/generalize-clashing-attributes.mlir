// An attribute that has the name of a property of linalg.generic would be read back as that.
// RUN: bufd-opt %s --linalg-generalize-named-ops | bufd-opt | FileCheck %s
// RUN: bufd-opt %s --linalg-generalize-named-ops --mlir-print-op-generic | bufd-opt | FileCheck %s

// CHECK: linalg.generic {{.*}}["parallel"]} ins({{.*}}) outs({{.*}}) {{[{]$}}
// CHECK: linalg.generic {{.*}}["parallel"]} ins({{.*}}) outs({{.*}}) attrs = {other} {
func.func @f(%a: memref<4xf32>, %b: memref<4xf32>) {
  linalg.copy {doc = 3, library_call = "copy"} ins(%a : memref<4xf32>) outs(%b : memref<4xf32>)
  linalg.copy {iterator_types = 3, other} ins(%a : memref<4xf32>) outs(%b : memref<4xf32>)
  return
}
