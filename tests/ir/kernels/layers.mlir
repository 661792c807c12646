// Layers that repeat keep their values, and share one function.
// RUN: for seed in $(seq 25); do python3 tests/ir/kernels/layers.py $seed 12 >%t; differential --file %t --no-leaks --passes outline-and-bufferize || exit; bufd-opt %t --outline-and-bufferize; done >%t.all
// RUN: test "$(grep -c 'call @sequence' %t.all)" -gt 100
// RUN: python3 tests/ir/kernels/layers.py 1 200 | bufd-opt --outline-and-bufferize >%t
// RUN: test "$(grep -c 'private @kernel' %t)" -lt 20 && test "$(grep -c memref.alloc %t)" = 1
