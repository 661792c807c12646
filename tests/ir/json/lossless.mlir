// RUN: tests/ir/json/lossless %s tests/ir/dialects/memref.mlir
// RUN: bufd-opt %s --allow-unregistered-dialect --emit=json | FileCheck %s

// CHECK: {"version": 1, "file": "{{.*}}lossless.mlir", "ops": [

// CHECK: "attributes": {"least": "-9223372036854775808 : i64", "nan": "0x7FC00123 : f32", "odd": "9007199254740993 : i64", "sum": "0.30000000000000004 : f64", "wide": "18446744073709551616 : i128"}, "loc": "[[#@LINE+1]]:1"}
"x.numbers"() {least = -9223372036854775808, nan = 0x7FC00123 : f32, odd = 9007199254740993, sum = 0.30000000000000004, wide = 18446744073709551616 : i128} : () -> ()

// CHECK: {"op": "x.\u001aFF\u001a1Aé", "attributes": {"a\u001a00b": "\"\\00\\FF\\22\"", "flag": "unit"}
"x.\FF\1A\C3\A9"() {"a\00b" = "\00\FF\"", flag} : () -> ()

// CHECK: "properties": "[1, 2]"
// CHECK: "properties": {"a": "1 : i64"}, "attributes": {"a": "2 : i64"}
"x.array"() <[1, 2]> : () -> ()
"x.both"() <{a = 1}> {a = 2} : () -> ()

// One identity in two ops, and two identities with the same contents.
"x.first"() {a = distinct[7]<"same">, b = distinct[3]<"same">} : () -> ()
"x.second"() {a = [distinct[3]<"same">, distinct[9]<>]} : () -> ()

#rows = affine_map<(i, j) -> (i)>
!cell = !x.cell<"text", 3>
"x.opaque"() {map = #rows, nested = #x.wrap<#rows, !cell>, grid = dense<[[1, 2],
  [3, 4]]> : tensor<2x2xi8>, blob = dense_resource<weights> : tensor<2xi8>} : () -> (!cell, tensor<?xf32, #rows>)

// CHECK: {"name": "%0", "type": "i1", "loc": "loc(\"flag\")"}, {"name": "%1", "type": "i8"}
func.func @blocks(%flag: i1 loc("flag"), %byte: i8 loc(unknown)) -> i8 {
  cf.br ^define loc("other.py":3:4)
^use:
  cf.cond_br %flag, ^use, ^exit(%late : i8) loc(callsite("inner" at fused<"why">["a.py":1:2 to 3:4, "b.py":5]))
^define:
  %late = arith.addi %byte, %byte : i8
  cf.br ^use
^exit(%result: i8):
  return %result : i8
}

func.func private @declared(tensor<4xf32>)

// A use before its definition, an empty region and an empty block.
"x.graph"() ({
  %a = "x.node"(%b) : (i8) -> i16
  %b = "x.node"(%a, %b) : (i16, i8) -> i8
}, {}, {
^empty:
}) : () -> ()

// CHECK: "resources": [
// CHECK-NEXT: {"dialect": "builtin", "key": "weights", "value": "\"0x010000000102\""},
// CHECK-NEXT: {"external": "tool", "key": "checked", "value": "true"},
{-#
  dialect_resources: {builtin: {weights: "0x010000000102"}},
  external_resources: {tool: {checked: true, "odd key": "a \"b\" \0A"}}
#-}
