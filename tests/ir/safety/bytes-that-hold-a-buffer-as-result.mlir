// RUN: not bufd-opt %s --buffer-deallocation-pipeline 2>%t
// RUN: FileCheck %s <%t

func.func @fill(%bytes: memref<64xi8>, %m: memref<4xi32>) -> memref<64xi8> {
  %c0 = arith.constant 0 : index
  %box = memref.view %bytes[%c0][] : memref<64xi8> to memref<memref<4xi32>>
  memref.store %m, %box[] : memref<memref<4xi32>>
  // CHECK: :[[@LINE+1]]:{{.*}} error: {{.*}}must clone result #0, whose bytes may hold buffers
  return %bytes : memref<64xi8>
}
