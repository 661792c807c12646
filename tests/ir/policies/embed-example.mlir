// The program in docs/examples/embed.c has its own module.
// RUN: "$BUFD_BIN/../tests/embed-example" | FileCheck %s
// RUN: nm --defined-only --extern-only --just-symbols "$BUFD_BIN/../lib/libbufd-embed.a" | diff - <(echo bufd_run)

// CHECK: %[[MATRIX:.*]] = "pool.take"() : () -> memref<64x64xf32, 1>
// CHECK: %[[ROW:.*]] = memref.alloc() {{.*}} : memref<4xf32>
// CHECK: "pool.give_back"(%[[MATRIX]])
// CHECK: memref.dealloc %[[ROW]]
