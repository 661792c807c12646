// The results of a call with many buffer operands are tested for snapshots together: one that is
// needed after a write has them all copied, and with no such write none is.
// RUN: python3 tests/ir/bufferize/wide-call.py 40000 read >%t.in
// RUN: timeout 20 "$BUFD_BIN/bufd-opt" --in-process %t.in --one-shot-bufferize=bufferize-function-boundaries -o %t
// RUN: not grep memref.copy %t
// RUN: python3 tests/ir/bufferize/wide-call.py 20 written >%t; differential --file %t
