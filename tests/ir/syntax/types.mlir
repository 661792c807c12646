// RUN: bufd-opt %s --allow-unregistered-dialect -o %t
// RUN: mlir-opt %s --allow-unregistered-dialect | diff - %t
// RUN: bufd-opt %t --allow-unregistered-dialect | diff - %t
// RUN: bufd-opt %s --allow-unregistered-dialect --mlir-print-op-generic -o %t.generic
// RUN: mlir-opt %s --allow-unregistered-dialect --mlir-print-op-generic | diff - %t.generic
// RUN: bufd-opt %t.generic --allow-unregistered-dialect | diff - %t

!pixel = vector<4xui8>
#shifted = affine_map<(i, j)[s] -> (i + s, j)>

"t.scalars"() : () -> (i0, i1, si7, ui128, index, none, bf16, tf32, f80, f128, f8E4M3FN, f4E2M1FN)
"t.tensors"() : () -> (tensor<f32>, tensor<*xi1>, tensor<0x4x?x!pixel>, tensor< 2 x 3 x index >)
"t.encodings"() : () -> (tensor<2xf32, "dense">, tensor<2xf32, 7>, tensor<?xf32, {a = [1]}>)
"t.vectors"() : () -> (vector<f32>, vector<2x[4]xi8>, vector<[1]xindex>)
"t.layouts"() : () -> (memref<2x3xf32, #shifted>, memref<2xf32, affine_map<(i) -> (i)>>,
                       memref<2x?xf32, strided<[?, -1], offset: ?>, 3>, memref<f32, strided<[]>>)
"t.spaces"() : () -> (memref<2xf32, 0>, memref<*xf32, 2 : i32>, memref<2xmemref<i8>, "far">)
"t.others"() : () -> (complex<f16>, tuple<>, tuple<i1, tuple<f32>>, () -> (() -> i1), (i1) -> (i1))
"t.dialects"() : () -> (!t.plain, !t<"a > b">, !t<pair<i1, i2>>, !t.fn<(a) -> [b, {c}]>)
"t.long_tuple"() : () -> tuple<i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1>
