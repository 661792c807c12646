// RUN: tests/ir/json/refused %s

// The document

// JSON: {"ops": []}
// SAYS: $: error: the key 'version' is missing
// JSON: {"version": 2, "novelty": true}
// SAYS: $.version: error: the module has format version 2, but this bufd reads only up to 1
// JSON: {"version": "1"}
// SAYS: $.version: error: expected a format version
// JSON: {"version": 1.5}
// SAYS: $.version: error: expected a format version
// JSON: {"version": 1, "Ops": []}
// SAYS: $.Ops: error: unknown key; the keys here are: $schema, version, file, ops, aliases, resources
// JSON: {"version": 1, "ops": [], "ops": []}
// SAYS: $.ops: error: the key is repeated
// JSON: {"version": 1, "ops": null}
// SAYS: $.ops: error: expected an array, but found null
// JSON: {"version": 1, "file": "a\u001aZ"}
// SAYS: $.file: error: '\u001a' must be followed by two hexadecimal digits

// Ops

// OPS: "tensor.empty"
// SAYS: $.ops[0]: error: expected an object, but found a string
// OPS: {}
// SAYS: $.ops[0]: error: the key 'op' is missing
// OPS: {"op": ""}
// SAYS: $.ops[0]: error:
// OPS: {"op": "tensor.emty"}
// SAYS: $.ops[0]: error: dialect 'tensor' has no op 'tensor.emty'; did you mean 'tensor.empty'?
// OPS: {"op": "tensor.frobnicate"}
// SAYS: $.ops[0]: error: dialect 'tensor' has no op 'tensor.frobnicate'; the nearest known one is 'tensor.
// OPS: {"op": "func.func", "properties": {"sym_name": "main"}}
// SAYS: $.ops[0].properties.sym_name: error: expected an attribute (a string has quotes of its own
// OPS: {"op": "mine.op"}
// SAYS: needs --allow-unregistered-dialect
// OPS: {"op": "llvm.a", "results": [{"name": "x"}]}
// SAYS: $.ops[0].results[0]: error: the key 'type' is missing
// OPS: {"op": "llvm.a", "results": [{"type": "f32", "loc": "1:1"}]}
// SAYS: $.ops[0].results[0].loc: error: unknown key
// OPS: {"op": "llvm.a", "results": [{"type": "f32"}, {"type": "tensor<4x>"}]}
// SAYS: $.ops[0].results[1].type: error: expected
// OPS: {"op": "llvm.a", "results": [{"type": "f32"}], "results": []}
// SAYS: $.ops[0].results: error: the key is repeated
// OPS: {"op": "llvm.a", "regions": [[]]}
// SAYS: $.ops[0].regions[0]: error: expected an object, but found an array
// OPS: {"op": "llvm.a", "regions": [{"blocks": [{}, {"args": []}]}]}
// SAYS: $.ops[0].regions[0].blocks[1].args: error: unknown key

// Attributes and locations

// OPS: {"op": "llvm.a", "attributes": {"my.size": 7}}
// SAYS: $.ops[0].attributes["my.size"]: error: expected a string, but found a number
// OPS: {"op": "llvm.a", "attributes": {"a": "1 2"}}
// SAYS: $.ops[0].attributes.a: error: expected nothing more
// OPS: {"op": "llvm.a", "attributes": {"a": "1", "b": "2", "a": "3"}}
// SAYS: $.ops[0].attributes: error: the key 'a' is repeated
// OPS: {"op": "llvm.a", "attributes": {"": "1"}}
// SAYS: $.ops[0].attributes[""]: error: an attribute needs a name
// OPS: {"op": "arith.constant", "properties": {"valu": "1"}}
// SAYS: $.ops[0].properties: error: 'arith.constant' has no property 'valu'
// OPS: {"op": "arith.constant", "properties": "1"}
// SAYS: $.ops[0].properties: error: the properties of 'arith.constant' must be a dictionary
// OPS: {"op": "arith.constant", "properties": {"value": "1"}, "attributes": {"value": "2"}}
// SAYS: $.ops[0].attributes: error: 'value' is also among the properties
// OPS: {"op": "llvm.a", "loc": "3:4"}
// SAYS: $.ops[0].loc: error: a line and column need the key 'file'
// OPS: {"op": "llvm.a", "loc": "3:4294967296"}
// SAYS: $.ops[0].loc: error: expected "LINE:COLUMN" or "loc(...)"
// OPS: {"op": "llvm.a", "loc": "3:4\u001a005"}
// SAYS: $.ops[0].loc: error: expected "LINE:COLUMN" or "loc(...)"
// OPS: {"op": "llvm.a", "loc": "\"a.py\""}
// SAYS: $.ops[0].loc: error: expected "LINE:COLUMN" or "loc(...)"

// Names

// OPS: {"op": "llvm.a", "operands": ["x"]}
// SAYS: $.ops[0].operands[0]: error: no value is named 'x'
// OPS: {"op": "llvm.a", "regions": [{"blocks": [{"arguments": [{"name": "x", "type": "i1"}]}]}]}, {"op": "llvm.b", "operands": ["x"]}
// SAYS: $.ops[1].operands[0]: error: no value is named 'x'
// OPS: {"op": "llvm.a", "results": [{"name": "x", "type": "i1"}, {"name": "x", "type": "i1"}]}
// SAYS: $.ops[0].results[1].name: error: 'x' is defined twice in one region
// OPS: {"op": "llvm.a", "regions": [{"blocks": [{"name": "b"}, {"name": "b"}]}]}
// SAYS: $.ops[0].regions[0].blocks[1].name: error: 'b' is defined twice in one region
// OPS: {"op": "cf.br", "successors": ["exit"]}
// SAYS: $.ops[0].successors[0]: error: no block is named 'exit'

// Operand groups

// OPS: {"op": "llvm.a", "results": [{"name": "n", "type": "index"}]}, {"op": "memref.alloc", "operands": ["n"], "results": [{"type": "memref<?xi8>"}]}
// SAYS: $.ops[1].operands: error: cannot share these operands among the groups of 'memref.alloc'
// OPS: {"op": "memref.alloc", "operands": {"sizes": []}}
// SAYS: $.ops[0].operands.sizes: error: unknown key; the keys here are: dynamicSizes, symbolOperands
// OPS: {"op": "memref.dealloc", "operands": {}}
// SAYS: $.ops[0].operands: error: the group 'memref' takes exactly one operand
// OPS: {"op": "llvm.a", "results": [{"name": "n", "type": "index"}]}, {"op": "memref.alloc", "operands": {"dynamicSizes": ["n"]}, "properties": {"operandSegmentSizes": "array<i32: 0, 1>"}}
// SAYS: $.ops[1].operands: error: these groups must have the sizes in 'operandSegmentSizes'
// OPS: {"op": "llvm.a", "operands": {"inputs": []}}
// SAYS: $.ops[0].operands: error: expected an array, but found an object
// OPS: {"op": "linalg.matmul", "operands": {}}
// SAYS: $.ops[0]: error: 'linalg.matmul' op

// Resources

// JSON: {"version": 1, "resources": [{"key": "k", "value": "true"}]}
// SAYS: $.resources[0]: error: a resource needs one of the keys 'dialect' and 'external'
// JSON: {"version": 1, "resources": [{"dialect": "builtin", "key": "k", "value": "\"0x03000000\""}]}
// SAYS: $.resources[0].value: error: expected a blob
// JSON: {"version": 1, "resources": [{"external": "e", "key": "k", "value": "\"a\" : i1"}]}
// SAYS: $.resources[0].value: error: expected a string in quotes, true or false
// JSON: {"version": 1, "resources": [{"external": "e", "key": "k", "value": "\"\\q\""}]}
// SAYS: $.resources[0].value: error:

// The verifier's errors have the path too, beside the op's own location.

// OPS: {"op": "builtin.module", "regions": [{"blocks": [{"ops": [{"op": "llvm.a"}, {"op": "tensor.empty", "results": [{"type": "tensor<?xi8>"}]}]}]}]}
// SAYS: $.ops[0].regions[0].blocks[0].ops[1]: error: 'tensor.empty' op has 0 dynamic sizes
// JSON: {"version": 1, "file": "net.py", "ops": [{"op": "tensor.empty", "loc": "7:3"}]}
// SAYS: net.py:7:3: $.ops[0]: error: 'tensor.empty' op

// The number of a distinct attribute holds for the whole document.
// OPS: {"op": "builtin.module", "attributes": {"x.a": "distinct[3]<1>", "x.b": "distinct[3]<2>"}}
// SAYS: error: distinct[3] already refers to 1
