// RUN: bufd-opt %s --allow-unregistered-dialect | FileCheck %s

!word = i32
#order = affine_map<(i, j) -> (j, i)>
#inner = #t.inner<#order>

// Aliases are expanded, but not in strings, and not if they are someone else's names.
// CHECK: a = #t.outer<#t.inner<affine_map<(d0, d1) -> (d1, d0)>>, "#order", #other, #order.x>
// CHECK-SAME: -> !llvm.struct<(i32, i32)>
"t.aliases"() {a = #t.outer<#inner, "#order", #other, #order.x>}
    : () -> !llvm.struct<(!word, !word)>

// Distinct attributes keep their numbers when some are out of sight.
// CHECK: a = distinct[4]<>, b = #t.hides<distinct[0]<>>
"t.distinct"() {a = distinct[4]<>, b = #t.hides<distinct[0]<>>} : () -> ()

// CHECK: blob: "0x0100000007"
"t.resource"() {a = #t.hides<dense_resource<blob> : tensor<1xi8>>} : () -> ()
{-# dialect_resources: {builtin: {blob: "0x0100000007"}} #-}
