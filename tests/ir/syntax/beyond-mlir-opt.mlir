// RUN: bufd-opt %s --allow-unregistered-dialect --mlir-print-local-scope -o %t
// RUN: FileCheck %s < %t
// RUN: mlir-opt %t --allow-unregistered-dialect -o /dev/null
// RUN: bufd-opt %t --allow-unregistered-dialect --mlir-print-local-scope | diff - %t
// Values that do not survive mlir-opt's own printing.

// CHECK: -> ((-9223372036854775807 - 1), d0 + (-9223372036854775807 - 1), d0 * (-9223372036854775807 - 1), (-9223372036854775807 - 1) floordiv -1)>
"mine.least"() {map = affine_map<(x) -> (-9223372036854775808, x - 9223372036854775807 - 1, x * -9223372036854775808, -9223372036854775808 floordiv -1)>} : () -> ()

// CHECK: dense<[(true,true), (false,true), (true,false)]>
"mine.pairs"() {bits = dense<[(true, true), (false, true), (true, false)]> : tensor<3xcomplex<i1>>} : () -> ()
