// Layers that repeat keep their values, and share one function.
// RUN: differential --features layers --count 100 --no-leaks --passes outline-and-bufferize
// RUN: for seed in $(seq 40); do differential --features layers --first $seed --count 1 --print | bufd-opt --outline-and-bufferize || exit; done >%t
// RUN: test "$(grep -c 'call @sequence' %t)" -gt 15
// RUN: { sed -n '/^func/,$p' %s; for n in $(seq 1200); do echo "%v$n = linalg.$(echo add mul sub max min div | cut -d' ' -f$((n % 6 + 1))) ins(%v$((n - 1)), %w : tensor<8xf32>, tensor<8xf32>) outs(%e : tensor<8xf32>) -> tensor<8xf32>"; done; echo 'return %v1200 : tensor<8xf32> }'; } | bufd-opt --outline-and-bufferize >%t
// RUN: test "$(grep -c 'private @kernel' %t)" -lt 20 && test "$(grep -c 'call @sequence' %t)" -gt 150
// RUN: test "$(grep -c memref.alloc %t)" -le 2

func.func @model(%v0: tensor<8xf32>, %w: tensor<8xf32>) -> tensor<8xf32> {
  %e = tensor.empty() : tensor<8xf32>
