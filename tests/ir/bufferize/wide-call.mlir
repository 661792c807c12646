// Of the results of a call with many buffer operands, only those that are needed after a write are
// copied.
// RUN: python3 tests/ir/bufferize/wide-call.py 40000 read >%t.in
// RUN: timeout 20 "$BUFD_BIN/bufd-opt" --in-process %t.in --one-shot-bufferize=bufferize-function-boundaries -o %t
// RUN: not grep memref.copy %t
// RUN: python3 tests/ir/bufferize/wide-call.py 40 written >%t; differential --file %t
// RUN: test "$(bufd-opt %t --one-shot-bufferize=bufferize-function-boundaries | grep -c memref.copy)" = 3
