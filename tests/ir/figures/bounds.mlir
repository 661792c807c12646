// No generated program holds more than a peak that comes with no doubt.
// RUN: differential --features buffers,callees,frees,some-frees,realloc,externals --passes cse --count 300 --summary | FileCheck %s
// RUN: differential --features copies --passes buffer-deallocation-pipeline --count 100 --summary | FileCheck %s
// CHECK: 0 failed{{.*}}; {{[1-9][0-9]+}} peaks checked

// The depth of the call graph takes no stack.
// RUN: { for i in {1..20000}; do echo "func.func @f$i() { %a = memref.alloca() : memref<1xi8> call @f$((i + 1))() : () -> () return }"; done; echo 'func.func private @f20001()'; } | bufd-opt --stats-json=- -o /dev/null | jq -e '.functions[0].peak_bytes == 20000'

// Buffers that the search for frees has no steps left for are held to the end, and never dropped.
// RUN: { echo 'func.func @f() {'; for i in {1..4000}; do echo "%a$i = memref.alloc() : memref<1xi8> cf.br ^b$i ^b$i:"; done; for i in {1..4000}; do echo "memref.dealloc %a$i : memref<1xi8>"; done; echo '%last = memref.alloca() : memref<9000xi8> return }'; } | bufd-opt --stats-json=- -o /dev/null | jq -e '.functions[0].peak_bytes | 9000 < . and . < 13000'
