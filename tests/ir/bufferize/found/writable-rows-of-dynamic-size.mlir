// Rows of dynamic size may overlap, whatever their stride. Those of a tile of a matrix do not.
// RUN: differential --file %s
// RUN: bufd-opt %s --one-shot-bufferize=bufferize-function-boundaries >%t
// RUN: differential --file %t --values | xargs | FileCheck %s
// RUN: FileCheck %s --check-prefix=IR <%t
// CHECK: 1 1

!rows = memref<2x?xi32, strided<[2, 1]>>

func.func private @argument(%m: !rows, %x: i32, %i: index, %j: index, %k: index) -> i32 {
  %t = bufferization.to_tensor %m restrict writable : !rows to tensor<2x?xi32>
  %u = tensor.insert %x into %t[%j, %i] : tensor<2x?xi32>
  %y = tensor.extract %u[%i, %k] : tensor<2x?xi32>
  %size = memref.dim %m, %j : !rows
  %are_apart = arith.cmpi ule, %size, %k : index
  scf.if %are_apart {
    bufferization.materialize_in_destination %u in writable %m : (tensor<2x?xi32>, !rows) -> ()
  }
  return %y : i32
}

func.func private @cast(%m: memref<2x?xi32, strided<[?, 1]>>, %x: i32, %i: index, %j: index, %k: index) -> i32 {
  %rows = memref.cast %m : memref<2x?xi32, strided<[?, 1]>> to !rows
  %t = bufferization.to_tensor %rows restrict writable : !rows to tensor<2x?xi32>
  %u = tensor.insert %x into %t[%j, %i] : tensor<2x?xi32>
  %y = tensor.extract %u[%i, %k] : tensor<2x?xi32>
  return %y : i32
}

// IR-LABEL: @tile
// IR-NEXT: memref.subview
// IR-NEXT: memref.store
func.func private @tile(%m: memref<4x2xi32>, %x: i32, %i: index, %n: index) -> i32 {
  %rows = memref.subview %m[0, 0] [2, %n] [1, 1] : memref<4x2xi32> to !rows
  %t = bufferization.to_tensor %rows restrict writable : !rows to tensor<2x?xi32>
  %u = tensor.insert %x into %t[%i, %i] : tensor<2x?xi32>
  %y = tensor.extract %u[%i, %i] : tensor<2x?xi32>
  return %y : i32
}

// IR-LABEL: @copied_into
// IR-NOT: memref.alloc
// IR: return
func.func private @copied_into(%m: !rows, %x: i32, %i: index) {
  %t = bufferization.to_tensor %m restrict writable : !rows to tensor<2x?xi32>
  %u = tensor.insert %x into %t[%i, %i] : tensor<2x?xi32>
  bufferization.materialize_in_destination %u in writable %m : (tensor<2x?xi32>, !rows) -> ()
  return
}

func.func @main() {
  %i = arith.constant 0 : index
  %j = arith.constant 1 : index
  %k = arith.constant 2 : index
  %n = arith.constant 3 : index
  %one = arith.constant 1 : i32
  %two = arith.constant 2 : i32
  %m = memref.alloca() : memref<5xi32>
  %rows = memref.reinterpret_cast %m to offset: [0], sizes: [2, %n], strides: [2, 1] : memref<5xi32> to !rows
  linalg.fill ins(%one : i32) outs(%m : memref<5xi32>)
  %x = call @argument(%rows, %two, %i, %j, %k) : (!rows, i32, index, index, index) -> i32
  vector.print %x : i32
  linalg.fill ins(%one : i32) outs(%m : memref<5xi32>)
  %any = memref.cast %rows : !rows to memref<2x?xi32, strided<[?, 1]>>
  %y = call @cast(%any, %two, %i, %j, %k) : (memref<2x?xi32, strided<[?, 1]>>, i32, index, index, index) -> i32
  vector.print %y : i32
  return
}
