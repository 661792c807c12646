// Bytes that are not UTF-8 in another dialect's attribute, which is kept as it was written.
// RUN: printf '"x.a"() {a = #x.b<"\xFF\x1A41\xC3">} : () -> ()' > %t.mlir
// An attribute that takes several pieces of output, with characters on their edges.
// RUN: printf '"x.b"() {a = #x.b<"' >> %t.mlir; for _ in {1..50000}; do printf '€'; done >> %t.mlir; echo '">} : () -> ()' >> %t.mlir
// RUN: tests/ir/json/lossless %t.mlir

// Nesting past the limit is refused.
// RUN: jq -n '{version: 1, ops: [reduce range(40) as $_ ({op: "llvm.a"}; {op: "llvm.a", regions: [{blocks: [{ops: [.]}]}]})]}' | bufd-opt > /dev/null
// RUN: { echo '{"version": 1, "ops": ['; for _ in {1..140}; do echo '{"op": "llvm.a", "regions": [{"blocks": [{"ops": ['; done; for _ in {1..140}; do echo ']}]}]}'; done; echo ']}'; } | not bufd-opt 2>&1 | FileCheck %s
// CHECK: error: nesting is deeper than the limit
