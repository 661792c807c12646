// On generated programs, each copy and allocation in the output has one remark with a known cause,
// and the output is as it is without remarks.
// RUN: for seed in {1..40}; do differential --features tensors --first $seed --count 1 --print; echo '// -----'; done | sed '$d' > %t.mlir
// RUN: bufd-opt %t.mlir --split-input-file --one-shot-bufferize=bufferize-function-boundaries --buffer-deallocation-pipeline --explain > %t.out 2> %t.remarks
// RUN: bufd-opt %t.mlir --split-input-file --one-shot-bufferize=bufferize-function-boundaries --buffer-deallocation-pipeline | diff - %t.out
// RUN: test "$(grep -cE ' memref\.alloca?\(' %t.out)" -eq "$(grep -c ': remark: allocates' %t.remarks)"
// RUN: test "$(grep -c ' memref\.copy ' %t.out)" -eq "$(grep ': remark: copies' %t.remarks | grep -vc 'input]$')"
// RUN: not grep -E ': remark: (copies .*\[pass\]|.*\[analysis-limit\])$' %t.remarks
