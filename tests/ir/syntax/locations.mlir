// RUN: bufd-opt %s --allow-unregistered-dialect --mlir-print-debuginfo -o %t
// RUN: mlir-opt %s --allow-unregistered-dialect --mlir-print-debuginfo | diff - %t
// RUN: bufd-opt %t --allow-unregistered-dialect --mlir-print-debuginfo | diff - %t

#early = loc("model.py":3:4)
func.func @f(%a: i32 loc(#late), %b: i32) {
  "t.unknown"() : () -> () loc(unknown)
  "t.line"() : () -> () loc("model.py":7)
  "t.range"() : () -> () loc("model.py":7:1 to :9)
  "t.lines"() : () -> () loc("model.py":7:1 to 8:2)
  "t.name"() : () -> () loc("relu"(#early))
  "t.call"() : () -> () loc(callsite("inner" at #early))
  "t.fused"() : () -> () loc(fused["a", unknown, fused["b", "a"]])
  "t.one"() : () -> () loc(fused["a"])
  "t.metadata"() : () -> () loc(fused<{pass = "cse"}>[#early])
  "t.attribute"() ({
  ^entry(%c: i1 loc(#late)):
    "t.deferred"() : () -> () loc(#late)
  }) {where = loc("in an attribute")} : () -> ()
  return
}
#late = loc("late"(#early))
