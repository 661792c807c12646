// The ops that a policy names are planned as the usual ones are.
// RUN: bufd-opt %s --dialect-file=docs/examples/accelerator.json --plan-buffers | FileCheck %s --check-prefixes=CHECK,REUSE --implicit-check-not='memref.{{alloc|copy|dealloc}}'
// RUN: bufd-opt %s --dialect-file=docs/examples/accelerator.json --plan-buffers=arena | FileCheck %s --check-prefixes=CHECK,ARENA --implicit-check-not='memref.{{alloc|copy|dealloc}}'

!host = memref<256xf32>
!local = memref<256xf32, #npu.scratchpad>

// CHECK-LABEL: @staged
// REUSE-NEXT: %[[TILE:.*]] = npu.reserve() {alignment = 128
// ARENA-NEXT: %[[ALL:.*]] = npu.reserve() {{.*}} memref<1024xi8, #npu.scratchpad>
// ARENA: %[[TILE:.*]] = memref.view
// CHECK-NEXT: npu.dma %arg0 to %[[TILE]]
// CHECK-NEXT: npu.relu_in_place %[[TILE]]
// CHECK-NEXT: npu.dma %[[TILE]] to %arg1
// REUSE-NEXT: npu.release %[[TILE]]
// ARENA-NEXT: npu.release %[[ALL]]
// CHECK-NEXT: return
func.func @staged(%in: !host, %out: !host) {
  %a = npu.reserve() : !local
  npu.dma %in to %a : !host to !local
  %b = npu.reserve() {alignment = 128} : !local
  npu.dma %a to %b : !local to !local
  npu.release %a : !local
  npu.relu_in_place %b : !local
  npu.dma %b to %out : !local to !host
  npu.release %b : !local
  return
}

// CHECK-LABEL: @swap
// ARENA-NEXT: npu.reserve() {{.*}} memref<2048xi8, #npu.scratchpad>
// CHECK: affine.for
// CHECK-NOT: npu.{{reserve|dma|release}}
// CHECK: scf.if
// CHECK-NEXT: npu.dma
func.func @swap(%in: !host, %out: !host, %n: index) {
  %a = npu.reserve() : !local
  npu.dma %in to %a : !host to !local
  affine.for %i = 0 to %n {
    %b = npu.reserve() : !local
    linalg.generic {indexing_maps = [affine_map<(i) -> (255 - i)>, affine_map<(i) -> (i)>],
                    iterator_types = ["parallel"]} ins(%a : !local) outs(%b : !local) {
    ^bb0(%x: f32, %y: f32):
      linalg.yield %x : f32
    }
    npu.dma %b to %a : !local to !local
    npu.release %b : !local
  }
  npu.dma %a to %out : !local to !host
  npu.release %a : !local
  return
}

// A policy's op is a copy only between like buffers, and with the policy's attributes.
// CHECK-LABEL: @part
// CHECK: npu.dma
func.func @part(%x: f32, %out: !host) {
  %a = npu.reserve() : memref<64xf32, #npu.scratchpad>
  linalg.fill ins(%x : f32) outs(%a : memref<64xf32, #npu.scratchpad>)
  npu.dma %a to %out : memref<64xf32, #npu.scratchpad> to !host
  npu.release %a : memref<64xf32, #npu.scratchpad>
  return
}

// CHECK-LABEL: @converts
// CHECK: npu.dma
func.func @converts(%x: i32, %out: !host) {
  %a = npu.reserve() : memref<256xi32, #npu.scratchpad>
  linalg.fill ins(%x : i32) outs(%a : memref<256xi32, #npu.scratchpad>)
  npu.dma %a to %out : memref<256xi32, #npu.scratchpad> to !host
  return
}

// CHECK-LABEL: @negates
// CHECK: npu.dma
func.func @negates(%x: f32, %out: !host) {
  %a = npu.reserve() : !local
  linalg.fill ins(%x : f32) outs(%a : !local)
  npu.dma %a to %out {negate} : !local to !host
  return
}
