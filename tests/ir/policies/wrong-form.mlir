// A policy's op that does not fit its action is refused as it is made. The pool's code has frees in
// loops, which the same pass goes on to analyse.
// RUN: not tests/ir/policies/with-policies '"ops": [{"name": "my.yield", "kind": "yield"}], "policies": {"free": "my.yield"}' %s --buffer-deallocation-pipeline 2>&1 | grep -F "'my.yield' op ends a block, so no policy can name it"
// RUN: not tests/ir/policies/with-policies '"ops": [{"name": "my.yield", "kind": "yield"}, {"name": "my.until", "kind": "while", "terminator": "my.yield"}], "policies": {"free": "my.until"}' %s --buffer-deallocation-pipeline 2>&1 | grep -F "'my.until' op needs 2 regions, but has 0"
// RUN: not tests/ir/policies/with-policies '"policies": {"free": "memref.dma_start"}' %s --buffer-deallocation-pipeline 2>&1 | grep -F "'memref.dma_start' op needs an index"
func.func @rows(%n: index) -> f32 {
  %rows = memref.alloc(%n) : memref<?xmemref<f32>>
  scf.for %i = %n to %n step %n {
    %row = memref.alloc() : memref<f32>
    memref.store %row, %rows[%i] : memref<?xmemref<f32>>
  }
  %last = memref.load %rows[%n] : memref<?xmemref<f32>>
  %x = memref.load %last[] : memref<f32>
  return %x : f32
}
