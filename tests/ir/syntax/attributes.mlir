// RUN: bufd-opt %s --allow-unregistered-dialect -o %t
// RUN: mlir-opt %s --allow-unregistered-dialect | diff - %t
// RUN: bufd-opt %t --allow-unregistered-dialect | diff - %t
// RUN: bufd-opt %s --allow-unregistered-dialect --mlir-print-op-generic -o %t.generic
// RUN: mlir-opt %s --allow-unregistered-dialect --mlir-print-op-generic | diff - %t.generic
// RUN: bufd-opt %t.generic --allow-unregistered-dialect | diff - %t

"t.integers"() {a = [0, -9223372036854775808, 0x10, 255 : i8, 255 : ui8, -128 : si8, 1 : i1],
                b = 18446744073709551615 : ui64, c = 5 : index, d = 0 : i0} : () -> ()
"t.wide"() {a = 340282366920938463463374607431768211455 : ui128,
            b = 340282366920938463463374607431768211455 : i128,
            c = 0x80000000000000000 : i68, d = -9223372036854775809 : si65} : () -> ()
"t.floats"() {a = [1., -0.0, 0.7 : f32, 1.0e-320, 0.00123456789, 16777217.0 : f32, 1.0e400],
              b = [0x7FC00123 : f32, 0xFFF0000000000000 : f64, 0.1 : f16, 0.1 : f80, 0.1 : f128],
              c = [500.0 : f8E4M3FN, -0.0 : f8E5M2FNUZ, 9.0 : f4E2M1FN, 3.0 : f8E8M0FNU]} : () -> ()
"t.strings"() {a = "tab\t \"quote\" \\ é \00\ff", b = "typed" : i32, "odd key" = "", u} : () -> ()
"t.symbols"() {a = @f, b = @"two words"::@g::@"3", c = [unit, {}, [], i32]} : () -> ()
"t.arrays"() {a = array<i1: true, false>, b = array<i8: 255>, c = array<f32: 1.5>,
              d = array<i64>} : () -> ()
"t.dense"() {a = dense<[[1, 2], [3, 0x4]]> : tensor<2x2xi16>, b = dense<[2.0, 2.00]> : vector<2xf32>,
             c = dense<> : tensor<3x0xf32>, d = dense<[(1.0, 2.0), (0.5, 2.0)]> : tensor<2xcomplex<f32>>,
             e = dense<["a>b", "//"]> : tensor<2x!t.text>, f = dense<[1, // Not a > sign.
                                                                     0]> : tensor<2xi1>} : () -> ()
"t.hex"() {a = dense<"0x0100FFFF"> : tensor<2xi16>, b = dense<"0x0000803F"> : tensor<1000xf32>,
           c = dense<"0x0501"> : tensor<9xi1>, d = dense<"0xFF"> : tensor<20xi1>,
           e = dense<"0x01020304"> : tensor<2xcomplex<i8>>} : () -> ()
"t.sparse"() {a = sparse<[[0, 1], [1, 1]], [1.0, 2.0]> : tensor<2x2xf32>,
              b = sparse<[[1, 1]], [5]> : tensor<2x2xi8>, c = sparse<> : tensor<4xi8>} : () -> ()
"t.maps"() {a = affine_map<(i, j)[n] -> (i - j * 2, -i, 3 + j floordiv 2, (i + 1) mod n, n * i - 4)>,
            b = affine_map<() -> ()>, c = affine_set<(i)[n] : (i >= n, i <= 9, i == 2)>,
            d = affine_set<(i) : ()>, e = affine_map<(i, j) -> (j + i, i + i * 2, j - j)>} : () -> ()
"t.distinct"() {a = distinct[7]<1.0>, b = distinct[3]<1.0>, c = distinct[7]<1.0>,
                d = distinct[9]<>} : () -> ()
"t.dialects"() {a = #t.plain, b = #t<"text">, c = #t<word>, d = #t.typed<1> : i8} : () -> ()
"t.properties"() <{map = affine_map<(i) -> (i + 77)>}> : () -> ()
"t.properties"() <[1, 2]> : () -> ()
"t.resources"() {a = dense_resource<second> : tensor<1xi8>, b = dense_resource<first> : tensor<1xi8>,
                 c = dense_resource<elided> : tensor<1xi8>} : () -> ()

{-#
  external_resources: {tool: {flag: true, note: "kept"}},
  dialect_resources: {
    builtin: {first: "0x0100000001", unused: "0x0100000002", second: "0x0100000003"}
  }
#-}
