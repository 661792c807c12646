// A format without attr-dict must lose nothing.
// RUN: echo '{"version": 1, "dialect": "bare", "ops": [{"name": "bare.op", "properties": {"shown": "i64", "hidden": "i64?"}, "format": "$shown"}]}' >%t.json
// RUN: bufd-opt --dialect-file=%t.json %s | bufd-opt --dialect-file=%t.json | FileCheck %s

// CHECK: bare.op 1
"bare.op"() <{shown = 1}> : () -> ()
// CHECK-NEXT: "bare.op"() <{hidden = 3 : i64, shown = 2 : i64}>
"bare.op"() <{hidden = 3, shown = 2}> : () -> ()
// CHECK-NEXT: "bare.op"() <{shown = 4 : i64}> {note}
"bare.op"() <{shown = 4}> {note} : () -> ()
