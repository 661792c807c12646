// A copy counts however it is spelt, and a conversion is none. The remarks and the report agree.
// RUN: bufd-opt %s --dialect-file=tests/ir/figures/copies.json --stats-json=- -o /dev/null | jq -r '.functions[] | "\(.name) \(.copies) \(.bytes_copied)"' | FileCheck %s --match-full-lines
// RUN: bufd-opt %s --dialect-file=tests/ir/figures/copies.json --explain --stats-json=%t --report=%t.html -o /dev/null 2>&1 | sed -n 's/.*remark: copies \([0-9]*\) bytes (\([^)]*\)).*/\1 \2/p' >%t.remarks
// RUN: jq -r '.functions[].details.copies[] | "\(.bytes) \(.type)"' %t | diff - %t.remarks
// RUN: test "$(grep -c 'Because the input has this op' %t.html)" = "$(wc -l <%t.remarks)"

#id = affine_map<(i) -> (i)>

// CHECK: plain 3 96
func.func @plain(%a: memref<8xi32>, %b: memref<8xi32>) -> memref<8xi32> {
  memref.copy %a, %b : memref<8xi32> to memref<8xi32>
  linalg.copy ins(%a : memref<8xi32>) outs(%b : memref<8xi32>)
  %c = bufferization.clone %a : memref<8xi32> to memref<8xi32>
  return %c : memref<8xi32>
}

// CHECK-NEXT: payloads 3 112
func.func @payloads(%a: memref<8xi32>, %b: memref<8xi32>, %c: memref<8xi16>, %d: memref<8xi16>) {
  linalg.generic {indexing_maps = [#id, #id], iterator_types = ["parallel"]}
      ins(%a : memref<8xi32>) outs(%b : memref<8xi32>) {
  ^bb0(%in: i32, %out: i32):
    linalg.yield %in : i32
  }
  linalg.transpose ins(%a : memref<8xi32>) outs(%b : memref<8xi32>) permutation = [0]
  linalg.generic {indexing_maps = [#id, #id, #id, #id], iterator_types = ["parallel"]}
      ins(%c, %a : memref<8xi16>, memref<8xi32>) outs(%b, %d : memref<8xi32>, memref<8xi16>) {
  ^bb0(%short: i16, %long: i32, %out: i32, %out2: i16):
    linalg.yield %long, %short : i32, i16
  }
  return
}

// CHECK-NEXT: two_targets 1 64
func.func @two_targets(%a: memref<8xi32>, %b: memref<8xi32>, %c: memref<8xi32>) {
  linalg.generic {indexing_maps = [#id, #id, #id], iterator_types = ["parallel"]}
      ins(%a : memref<8xi32>) outs(%b, %c : memref<8xi32>, memref<8xi32>) {
  ^bb0(%in: i32, %out: i32, %out2: i32):
    linalg.yield %in, %in : i32, i32
  }
  return
}

// CHECK-NEXT: size_of_its_own_target 1 32
func.func @size_of_its_own_target(%a: memref<?xi32>, %b: memref<8xi32>, %other: memref<99xi32>) {
  linalg.generic {indexing_maps = [#id, #id, affine_map<(i) -> (i * 2)>], iterator_types = ["parallel"]}
      ins(%a : memref<?xi32>) outs(%b, %other : memref<8xi32>, memref<99xi32>) {
  ^bb0(%in: i32, %out: i32, %out2: i32):
    linalg.yield %in, %out2 : i32, i32
  }
  return
}

// CHECK-NEXT: sizes_from_both_sides 2 64
func.func @sizes_from_both_sides(%a: memref<?x4xi32>, %b: memref<2x?xi32>, %t: tensor<2x4xi32>) {
  memref.copy %a, %b : memref<?x4xi32> to memref<2x?xi32>
  bufferization.materialize_in_destination %t in writable %b : (tensor<2x4xi32>, memref<2x?xi32>) -> ()
  return
}

// CHECK-NEXT: transfers 2 24
func.func @transfers(%a: memref<8xi32>, %b: memref<8xi32, 1>, %tag: memref<1xi32>) {
  %c0 = arith.constant 0 : index
  %c3 = arith.constant 3 : index
  memref.dma_start %a[%c0], %b[%c0], %c3, %tag[%c0] : memref<8xi32>, memref<8xi32, 1>, memref<1xi32>
  memref.dma_wait %tag[%c0], %c3 : memref<1xi32>
  affine.dma_start %a[0], %b[%c0], %tag[0], %c3 : memref<8xi32>, memref<8xi32, 1>, memref<1xi32>
  affine.dma_wait %tag[0], %c3 : memref<1xi32>
  return
}

// CHECK-NEXT: reallocation 1 32
func.func @reallocation(%a: memref<8xi32>) -> memref<20xi32> {
  %b = memref.realloc %a : memref<8xi32> to memref<20xi32>
  return %b : memref<20xi32>
}

// CHECK-NEXT: materialized 1 32
func.func @materialized(%t: tensor<8xi32>, %b: memref<8xi32>) {
  bufferization.materialize_in_destination %t in writable %b : (tensor<8xi32>, memref<8xi32>) -> ()
  return
}

// CHECK-NEXT: described 1 32
func.func @described(%stream: i32, %a: memref<8xi32>, %b: memref<8xi32>, %c: memref<8xf32>) {
  "queue.move"(%stream, %a, %b) : (i32, memref<8xi32>, memref<8xi32>) -> ()
  "queue.move"(%stream, %a, %c) : (i32, memref<8xi32>, memref<8xf32>) -> ()
  return
}

// CHECK-NEXT: no_copies 0 0
func.func @no_copies(%a: memref<8xi32>, %b: memref<8xi16>, %c: memref<4x4xi32>, %d: memref<4x4xi32>) {
  linalg.copy ins(%a : memref<8xi32>) outs(%b : memref<8xi16>)
  linalg.transpose ins(%c : memref<4x4xi32>) outs(%d : memref<4x4xi32>) permutation = [1, 0]
  return
}
