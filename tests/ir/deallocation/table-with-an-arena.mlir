// A table lists the arena beside the results. A second run must not take those for shifted views.
// RUN: awk -v n=110 -f tests/ir/deallocation/table-with-an-arena.awk >%t
// RUN: bufd-opt %t --buffer-deallocation-pipeline >%t.once
// RUN: grep -q 'memref.store.*bufd.owned' %t.once
// RUN: bufd-opt %t.once --buffer-deallocation-pipeline | diff %t.once -
// RUN: differential --file %t --no-leaks --passes buffer-deallocation-pipeline
