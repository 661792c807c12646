// Each case packs the numbers from 1 up, read through a strided slice, and unpacks them again.
// RUN: bufd-opt %s --one-shot-bufferize="bufferize-function-boundaries" -o %t
// RUN: tests/execute <%t | FileCheck %s --match-full-lines
// RUN: mlir-opt %t --canonicalize | tests/execute | FileCheck %s --match-full-lines
// RUN: FileCheck %s --check-prefix=OPS <%t

// OPS-LABEL: func.func @in_place
// OPS-NOT:     {{memref.alloc|memref.copy}}
// OPS:         linalg.generic {{.*}} ins(%arg0 : {{.*}}) outs(%arg1 :
// OPS-NOT:     {{memref.alloc|memref.copy}}
// OPS:         linalg.generic {{.*}} ins(%arg1 : {{.*}}) outs(%arg0 :
// OPS-NOT:     {{memref.alloc|memref.copy}}
// OPS:         return
func.func @in_place(%plain: tensor<8xi32>, %packed: tensor<2x4xi32>) -> tensor<8xi32> {
  %p = linalg.pack %plain inner_dims_pos = [0] inner_tiles = [4] into %packed : tensor<8xi32> -> tensor<2x4xi32>
  %u = linalg.unpack %p inner_dims_pos = [0] inner_tiles = [4] into %plain : tensor<2x4xi32> -> tensor<8xi32>
  return %u : tensor<8xi32>
}

// CHECK: ( 1, 2, 3, 7, 8, 9, 4, 5, 6, 10, 11, 12, 13, 14, 15, 19, 20, 21, 16, 17, 18, 22, 23, 24 )
// CHECK-NEXT: ( 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24 )
func.func @full_tiles() {
  %wide = arith.constant dense<[[0, 1, 0, 2, 0, 3, 0, 4, 0, 5, 0, 6], [0, 7, 0, 8, 0, 9, 0, 10, 0, 11, 0, 12], [0, 13, 0, 14, 0, 15, 0, 16, 0, 17, 0, 18], [0, 19, 0, 20, 0, 21, 0, 22, 0, 23, 0, 24]]> : tensor<4x12xi32>
  %source = tensor.extract_slice %wide[0, 1] [4, 6] [1, 2] : tensor<4x12xi32> to tensor<4x6xi32>
  %packed = tensor.empty() : tensor<2x2x2x3xi32>
  %plain = tensor.empty() : tensor<4x6xi32>
  %p = linalg.pack %source inner_dims_pos = [0, 1] inner_tiles = [2, 3]
      into %packed : tensor<4x6xi32> -> tensor<2x2x2x3xi32>
  %u = linalg.unpack %p inner_dims_pos = [0, 1] inner_tiles = [2, 3]
      into %plain : tensor<2x2x2x3xi32> -> tensor<4x6xi32>
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0 : i32
  %p_flat = tensor.collapse_shape %p [[0, 1, 2, 3]] : tensor<2x2x2x3xi32> into tensor<24xi32>
  %p_all = vector.transfer_read %p_flat[%c0], %zero : tensor<24xi32>, vector<24xi32>
  vector.print %p_all : vector<24xi32>
  %u_flat = tensor.collapse_shape %u [[0, 1]] : tensor<4x6xi32> into tensor<24xi32>
  %u_all = vector.transfer_read %u_flat[%c0], %zero : tensor<24xi32>, vector<24xi32>
  vector.print %u_all : vector<24xi32>
  return
}

// CHECK-NEXT: ( 1, 13, 2, 14, 3, 15, 4, 16, 5, 17, 6, 18, 7, 19, 8, 20, 9, 21, 10, 22, 11, 23, 12, 24 )
// CHECK-NEXT: ( 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24 )
func.func @permuted() {
  %wide = arith.constant dense<[[[0, 1, 0, 2, 0, 3, 0, 4], [0, 5, 0, 6, 0, 7, 0, 8], [0, 9, 0, 10, 0, 11, 0, 12]], [[0, 13, 0, 14, 0, 15, 0, 16], [0, 17, 0, 18, 0, 19, 0, 20], [0, 21, 0, 22, 0, 23, 0, 24]]]> : tensor<2x3x8xi32>
  %source = tensor.extract_slice %wide[0, 0, 1] [2, 3, 4] [1, 1, 2] : tensor<2x3x8xi32> to tensor<2x3x4xi32>
  %packed = tensor.empty() : tensor<3x2x1x2x2xi32>
  %plain = tensor.empty() : tensor<2x3x4xi32>
  %p = linalg.pack %source outer_dims_perm = [1, 2, 0] inner_dims_pos = [2, 0] inner_tiles = [2, 2]
      into %packed : tensor<2x3x4xi32> -> tensor<3x2x1x2x2xi32>
  %u = linalg.unpack %p outer_dims_perm = [1, 2, 0] inner_dims_pos = [2, 0] inner_tiles = [2, 2]
      into %plain : tensor<3x2x1x2x2xi32> -> tensor<2x3x4xi32>
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0 : i32
  %p_flat = tensor.collapse_shape %p [[0, 1, 2, 3, 4]] : tensor<3x2x1x2x2xi32> into tensor<24xi32>
  %p_all = vector.transfer_read %p_flat[%c0], %zero : tensor<24xi32>, vector<24xi32>
  vector.print %p_all : vector<24xi32>
  %u_flat = tensor.collapse_shape %u [[0, 1, 2]] : tensor<2x3x4xi32> into tensor<24xi32>
  %u_all = vector.transfer_read %u_flat[%c0], %zero : tensor<24xi32>, vector<24xi32>
  vector.print %u_all : vector<24xi32>
  return
}

// CHECK-NEXT: ( 1, 6, 2, 7, 3, 8, 11, -1, 12, -1, 13, -1, 4, 9, 5, 10, -1, -1, 14, -1, 15, -1, -1, -1 )
// CHECK-NEXT: ( 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15 )
func.func @padded() {
  %wide = arith.constant dense<[[0, 1, 0, 2, 0, 3, 0, 4, 0, 5], [0, 6, 0, 7, 0, 8, 0, 9, 0, 10], [0, 11, 0, 12, 0, 13, 0, 14, 0, 15]]> : tensor<3x10xi32>
  %source = tensor.extract_slice %wide[0, 1] [3, 5] [1, 2] : tensor<3x10xi32> to tensor<3x5xi32>
  %packed = tensor.empty() : tensor<2x2x3x2xi32>
  %plain = tensor.empty() : tensor<3x5xi32>
  %pad = arith.constant -1 : i32
  %p = linalg.pack %source padding_value(%pad : i32) outer_dims_perm = [1, 0] inner_dims_pos = [1, 0] inner_tiles = [3, 2]
      into %packed : tensor<3x5xi32> -> tensor<2x2x3x2xi32>
  %u = linalg.unpack %p outer_dims_perm = [1, 0] inner_dims_pos = [1, 0] inner_tiles = [3, 2]
      into %plain : tensor<2x2x3x2xi32> -> tensor<3x5xi32>
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0 : i32
  %p_flat = tensor.collapse_shape %p [[0, 1, 2, 3]] : tensor<2x2x3x2xi32> into tensor<24xi32>
  %p_all = vector.transfer_read %p_flat[%c0], %zero : tensor<24xi32>, vector<24xi32>
  vector.print %p_all : vector<24xi32>
  %u_flat = tensor.collapse_shape %u [[0, 1]] : tensor<3x5xi32> into tensor<15xi32>
  %u_all = vector.transfer_read %u_flat[%c0], %zero : tensor<15xi32>, vector<15xi32>
  vector.print %u_all : vector<15xi32>
  return
}

// CHECK-NEXT: ( 1, 2, 3, 4, 5, 6, 7, 8 )
// CHECK-NEXT: ( 1, 2, 3, 4, 5, 6, 7, 8 )
func.func @needless_padding() {
  %wide = arith.constant dense<[[0, 1, 0, 2, 0, 3, 0, 4], [0, 5, 0, 6, 0, 7, 0, 8]]> : tensor<2x8xi32>
  %source = tensor.extract_slice %wide[0, 1] [2, 4] [1, 2] : tensor<2x8xi32> to tensor<2x4xi32>
  %packed = tensor.empty() : tensor<2x2x2xi32>
  %plain = tensor.empty() : tensor<2x4xi32>
  %pad = arith.constant -1 : i32
  %p = linalg.pack %source padding_value(%pad : i32) inner_dims_pos = [1] inner_tiles = [2]
      into %packed : tensor<2x4xi32> -> tensor<2x2x2xi32>
  %u = linalg.unpack %p inner_dims_pos = [1] inner_tiles = [2]
      into %plain : tensor<2x2x2xi32> -> tensor<2x4xi32>
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0 : i32
  %p_flat = tensor.collapse_shape %p [[0, 1, 2]] : tensor<2x2x2xi32> into tensor<8xi32>
  %p_all = vector.transfer_read %p_flat[%c0], %zero : tensor<8xi32>, vector<8xi32>
  vector.print %p_all : vector<8xi32>
  %u_flat = tensor.collapse_shape %u [[0, 1]] : tensor<2x4xi32> into tensor<8xi32>
  %u_all = vector.transfer_read %u_flat[%c0], %zero : tensor<8xi32>, vector<8xi32>
  vector.print %u_all : vector<8xi32>
  return
}

// CHECK-NEXT: ( 1, 4, 7, 10, 2, 5, 8, 11, 3, 6, 9, 12 )
// CHECK-NEXT: ( 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12 )
func.func @dynamic_sizes() {
  %wide = arith.constant dense<[[0, 1, 0, 2, 0, 3], [0, 4, 0, 5, 0, 6], [0, 7, 0, 8, 0, 9], [0, 10, 0, 11, 0, 12]]> : tensor<4x6xi32>
  %source = tensor.extract_slice %wide[0, 1] [4, 3] [1, 2] : tensor<4x6xi32> to tensor<4x3xi32>
  %packed = tensor.empty() : tensor<3x2x2xi32>
  %plain = tensor.empty() : tensor<4x3xi32>
  %source_any = tensor.cast %source : tensor<4x3xi32> to tensor<?x?xi32>
  %packed_any = tensor.cast %packed : tensor<3x2x2xi32> to tensor<?x?x2xi32>
  %plain_any = tensor.cast %plain : tensor<4x3xi32> to tensor<?x?xi32>
  %p_any = linalg.pack %source_any outer_dims_perm = [1, 0] inner_dims_pos = [0] inner_tiles = [2]
      into %packed_any : tensor<?x?xi32> -> tensor<?x?x2xi32>
  %u_any = linalg.unpack %p_any outer_dims_perm = [1, 0] inner_dims_pos = [0] inner_tiles = [2]
      into %plain_any : tensor<?x?x2xi32> -> tensor<?x?xi32>
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0 : i32
  %p = tensor.cast %p_any : tensor<?x?x2xi32> to tensor<3x2x2xi32>
  %p_flat = tensor.collapse_shape %p [[0, 1, 2]] : tensor<3x2x2xi32> into tensor<12xi32>
  %p_all = vector.transfer_read %p_flat[%c0], %zero : tensor<12xi32>, vector<12xi32>
  vector.print %p_all : vector<12xi32>
  %u = tensor.cast %u_any : tensor<?x?xi32> to tensor<4x3xi32>
  %u_flat = tensor.collapse_shape %u [[0, 1]] : tensor<4x3xi32> into tensor<12xi32>
  %u_all = vector.transfer_read %u_flat[%c0], %zero : tensor<12xi32>, vector<12xi32>
  vector.print %u_all : vector<12xi32>
  return
}

// CHECK-NEXT: ( 1, 7, 2, 8, 3, 9, 4, 10, 5, 11, 6, 12 )
// CHECK-NEXT: ( 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12 )
func.func @dynamic_tiles(%tile0: index, %tile1: index) {
  %wide = arith.constant dense<[[0, 1, 0, 2, 0, 3, 0, 4, 0, 5, 0, 6], [0, 7, 0, 8, 0, 9, 0, 10, 0, 11, 0, 12]]> : tensor<2x12xi32>
  %source = tensor.extract_slice %wide[0, 1] [2, 6] [1, 2] : tensor<2x12xi32> to tensor<2x6xi32>
  %packed = tensor.empty() : tensor<2x1x3x2xi32>
  %plain = tensor.empty() : tensor<2x6xi32>
  %source_any = tensor.cast %source : tensor<2x6xi32> to tensor<?x?xi32>
  %packed_any = tensor.cast %packed : tensor<2x1x3x2xi32> to tensor<?x?x?x?xi32>
  %plain_any = tensor.cast %plain : tensor<2x6xi32> to tensor<?x?xi32>
  %p_any = linalg.pack %source_any outer_dims_perm = [1, 0] inner_dims_pos = [1, 0] inner_tiles = [%tile0, %tile1]
      into %packed_any : tensor<?x?xi32> -> tensor<?x?x?x?xi32>
  %u_any = linalg.unpack %p_any outer_dims_perm = [1, 0] inner_dims_pos = [1, 0] inner_tiles = [%tile0, %tile1]
      into %plain_any : tensor<?x?x?x?xi32> -> tensor<?x?xi32>
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0 : i32
  %p = tensor.cast %p_any : tensor<?x?x?x?xi32> to tensor<2x1x3x2xi32>
  %p_flat = tensor.collapse_shape %p [[0, 1, 2, 3]] : tensor<2x1x3x2xi32> into tensor<12xi32>
  %p_all = vector.transfer_read %p_flat[%c0], %zero : tensor<12xi32>, vector<12xi32>
  vector.print %p_all : vector<12xi32>
  %u = tensor.cast %u_any : tensor<?x?xi32> to tensor<2x6xi32>
  %u_flat = tensor.collapse_shape %u [[0, 1]] : tensor<2x6xi32> into tensor<12xi32>
  %u_all = vector.transfer_read %u_flat[%c0], %zero : tensor<12xi32>, vector<12xi32>
  vector.print %u_all : vector<12xi32>
  return
}

// CHECK-NEXT: ( 1, 2, 3, 4, 6, 7, 8, 9, 11, 12, 13, 14, -1, -1, -1, -1, 5, -1, -1, -1, 10, -1, -1, -1, 15, -1, -1, -1, -1, -1, -1, -1 )
// CHECK-NEXT: ( 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15 )
func.func @all_dynamic_and_padded(%tile1: index) {
  %wide = arith.constant dense<[[0, 1, 0, 2, 0, 3, 0, 4, 0, 5], [0, 6, 0, 7, 0, 8, 0, 9, 0, 10], [0, 11, 0, 12, 0, 13, 0, 14, 0, 15]]> : tensor<3x10xi32>
  %source = tensor.extract_slice %wide[0, 1] [3, 5] [1, 2] : tensor<3x10xi32> to tensor<3x5xi32>
  %packed = tensor.empty() : tensor<2x2x2x4xi32>
  %plain = tensor.empty() : tensor<3x5xi32>
  %source_any = tensor.cast %source : tensor<3x5xi32> to tensor<?x?xi32>
  %packed_any = tensor.cast %packed : tensor<2x2x2x4xi32> to tensor<?x?x2x?xi32>
  %plain_any = tensor.cast %plain : tensor<3x5xi32> to tensor<?x?xi32>
  %pad = arith.constant -1 : i32
  %p_any = linalg.pack %source_any padding_value(%pad : i32) outer_dims_perm = [1, 0] inner_dims_pos = [0, 1] inner_tiles = [2, %tile1]
      into %packed_any : tensor<?x?xi32> -> tensor<?x?x2x?xi32>
  %u_any = linalg.unpack %p_any outer_dims_perm = [1, 0] inner_dims_pos = [0, 1] inner_tiles = [2, %tile1]
      into %plain_any : tensor<?x?x2x?xi32> -> tensor<?x?xi32>
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0 : i32
  %p = tensor.cast %p_any : tensor<?x?x2x?xi32> to tensor<2x2x2x4xi32>
  %p_flat = tensor.collapse_shape %p [[0, 1, 2, 3]] : tensor<2x2x2x4xi32> into tensor<32xi32>
  %p_all = vector.transfer_read %p_flat[%c0], %zero : tensor<32xi32>, vector<32xi32>
  vector.print %p_all : vector<32xi32>
  %u = tensor.cast %u_any : tensor<?x?xi32> to tensor<3x5xi32>
  %u_flat = tensor.collapse_shape %u [[0, 1]] : tensor<3x5xi32> into tensor<15xi32>
  %u_all = vector.transfer_read %u_flat[%c0], %zero : tensor<15xi32>, vector<15xi32>
  vector.print %u_all : vector<15xi32>
  return
}

func.func @main() {
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  call @full_tiles() : () -> ()
  call @permuted() : () -> ()
  call @padded() : () -> ()
  call @needless_padding() : () -> ()
  call @dynamic_sizes() : () -> ()
  call @dynamic_tiles(%c3, %c2) : (index, index) -> ()
  call @all_dynamic_and_padded(%c4) : (index) -> ()
  return
}
