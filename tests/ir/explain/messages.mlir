// What a program gets from the daemon, for text and for a JSON module.
// RUN: echo 'jq -c "{jsonrpc: \"2.0\", id: 1, method: \"compile\", params: (. + {pipeline: \"one-shot-bufferize{bufferize-function-boundaries}\", options: {explain: true, \"explain-types\": true}})}" | socat -t 60 - "UNIX-CONNECT:${BUFD_SERVER#unix:}" | jq -c "select(.method == \"diagnostic\")"' > %t.sh
// RUN: jq -Rs '{source: .}' %s | tests/with-daemon $BUFD_BIN/bufd bash %t.sh > %t.text
// RUN: jq -c '.params | [.code, .line, .buffer, [.notes[] | [.role, .line]]]' %t.text | FileCheck %s
// RUN: split -l 1 %t.text %t.one. && /usr/bin/jsonschema $(for one in %t.one.*; do echo "-i $one"; done) protocol/schemas/message.schema.json
// RUN: bufd-opt %s --emit=json | jq '{module: .}' | tests/with-daemon $BUFD_BIN/bufd bash %t.sh > %t.json
// RUN: diff <(jq -c .params.buffer %t.text) <(jq -c .params.buffer %t.json)
// RUN: jq -r '.params | select(.code == "copy") | ., .notes[] | .json_path' %t.json | FileCheck %s --check-prefix=PATH

// CHECK:      ["buffer-type",[[#DEFINED:@LINE+10]],{"type":"memref<4xf32, strided<[?], offset: ?>>","function":"f","bytes":16,"argument":0},[]]
// CHECK-NEXT: ["buffer-type",[[#WRITE:DEFINED+1]],{"type":"memref<4xf32>","function":"f","bytes":16,"result":0},[]]
// CHECK-NEXT: ["allocation",[[#WRITE]],{"type":"memref<4xf32>","function":"f","bytes":16,"cause":"conflict","in_loop":false},[]]
// CHECK-NEXT: ["copy",[[#WRITE]],{"type":"memref<4xf32>","function":"f","bytes":16,"cause":"conflict","in_loop":false},
// CHECK-SAME: "definition",[[#DEFINED]]],["write",[[#WRITE]]],["read",[[#WRITE+1]]],["fix",[[#WRITE+1]]]

// PATH:      blocks[0].ops[0]{{$}}
// PATH-NEXT: blocks[0].arg
// PATH-NEXT: blocks[0].ops[0]{{$}}
// PATH-NEXT: blocks[0].ops[1]{{$}}
func.func @f(%t: tensor<4xf32>, %x: f32, %i: index) -> (tensor<4xf32>, f32) {
  %new = tensor.insert %x into %t[%i] : tensor<4xf32>
  %old = tensor.extract %t[%i] : tensor<4xf32>
  return %new, %old : tensor<4xf32>, f32
}
