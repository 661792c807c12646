// Packing changes neither a function's buffers nor its lower bound, unless a branch hands one on.
// RUN: for pass in cse plan-buffers=arena; do bufd-opt tests/ir/plan-buffers/arena.mlir --$pass --stats-details --stats-json=%t -o /dev/null && jq -c '.functions[] | select(.name != "freed_through_result") | [.name, .lower_bound_bytes, ([.details.buffers[].bytes] | sort)]' %t >%t.${pass%%-*} || exit 1; done; diff %t.cse %t.plan
// RUN: FileCheck %s <%t.plan

// CHECK: ["shares_dead_bytes",128,[64,64,64]]
// CHECK: ["loop",128,[64,64,64]]
// CHECK: ["branches",128,[64,64]]

// However many buffers are live at the peak, the notes are few.
// RUN: { echo 'func.func @many() {'; for i in {1..40}; do echo "%b$i = memref.alloc() : memref<16xi8>"; done; for i in {1..40} {1..40}; do echo "func.call @use(%b$i) : (memref<16xi8>) -> ()"; done; echo 'return } func.func private @use(memref<16xi8>)'; } | not bufd-opt --plan-buffers=max-bytes=0 2>&1 | FileCheck %s --check-prefix=MANY

// MANY: error: the arena of @many needs 640 bytes
// MANY-COUNT-16: note: live at the peak: 16 bytes of
// MANY-NOT: bytes of
// MANY: note: live at the peak: 384 bytes in 24 more
