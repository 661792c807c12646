// RUN: bufd-opt %s --allow-unregistered-dialect | FileCheck %s
// RUN: bufd-opt %s --allow-unregistered-dialect -o %t
// RUN: bufd-opt %t --allow-unregistered-dialect | diff - %t
// RUN: bufd-opt %s --allow-unregistered-dialect --emit=json | bufd-opt --allow-unregistered-dialect --emit=mlir | diff - %t

!word = i32
!byte = i8
#map = affine_map<(i, j) -> (j, i)>
#inner = #t.inner<#map, !byte>
#quoted = 1

// An unregistered dialect's aliases keep their names and definitions. Others are expanded.
// CHECK: !byte = i8
// CHECK-NEXT: #inner = #t.inner<#map, !byte>
// CHECK-NEXT: #map = affine_map<(d0, d1) -> (d1, d0)>
// CHECK-NEXT: #map1 = affine_map<(d0) -> (0)>
// CHECK-NEXT: module
// CHECK: a = #t.outer<#inner, "#quoted", #other, #quoted.x>, b = #map1
// CHECK-SAME: -> !llvm.struct<(i32, i32)>
"t.aliases"() {a = #t.outer<#inner, "#quoted", #other, #quoted.x>, b = affine_map<(i) -> (0)>}
    : () -> !llvm.struct<(!word, !word)>

// Distinct attributes keep their numbers when some are out of sight.
// CHECK: a = distinct[4]<>, b = #t.hides<distinct[0]<>>
"t.distinct"() {a = distinct[4]<>, b = #t.hides<distinct[0]<>>} : () -> ()

// CHECK: blob: "0x0100000007"
"t.resource"() {a = #t.hides<dense_resource<blob> : tensor<1xi8>>} : () -> ()
{-# dialect_resources: {builtin: {blob: "0x0100000007"}} #-}
