// RUN: bufd-opt %s --split-input-file --verify-diagnostics

func.func @f(%three: vector<3xf32>) {
  // expected-error @+1 {{cannot stretch}}
  %0 = vector.broadcast %three : vector<3xf32> to vector<4xf32>
  return
}

// -----

func.func @f(%w: vector<4x4xf32>) {
  // expected-error @+1 {{cannot stretch}}
  %0 = vector.broadcast %w : vector<4x4xf32> to vector<4xf32>
  return
}

// -----

func.func @f(%v: vector<4xf32>) {
  // expected-error @+1 {{cannot stretch}}
  %0 = vector.broadcast %v : vector<4xf32> to vector<[4]xf32>
  return
}

// -----

func.func @f(%k: i32) {
  // expected-error @+1 {{a scalar source of type 'f32'}}
  %0 = vector.broadcast %k : i32 to vector<4xf32>
  return
}

// -----

func.func @f(%v: vector<4xf32>) {
  // expected-error @+1 {{selects row 8 of 8}}
  %0 = vector.shuffle %v, %v [8] : vector<4xf32>, vector<4xf32>
  return
}

// -----

func.func @f(%w: vector<4x4xf32>, %tall: vector<4x3xf32>) {
  // expected-error @+1 {{differ only in their first size}}
  %0 = vector.shuffle %w, %tall [0] : vector<4x4xf32>, vector<4x3xf32>
  return
}

// -----

func.func @f(%v: vector<4xf32>) {
  // expected-error @+1 {{mask that is not empty}}
  %0 = vector.shuffle %v, %v [] : vector<4xf32>, vector<4xf32>
  return
}

// -----

func.func @f(%s: vector<[4]xf32>) {
  // expected-error @+1 {{of fixed length}}
  %0 = vector.shuffle %s, %s [0] : vector<[4]xf32>, vector<[4]xf32>
  return
}

// -----

func.func @f(%s: vector<[4]xf32>) {
  // expected-error @+1 {{twice that of its operands}}
  %0 = vector.interleave %s, %s : vector<[4]xf32> -> vector<8xf32>
  return
}

// -----

func.func @f(%three: vector<3xf32>) {
  // expected-error @+1 {{half that of its source}}
  %0:2 = vector.deinterleave %three : vector<3xf32> -> vector<1xf32>
  return
}

// -----

func.func @f(%v: vector<4xf32>) {
  // expected-error @+1 {{position 4 outside dimension 0}}
  %0 = vector.extract %v[4] : f32 from vector<4xf32>
  return
}

// -----

func.func @f(%v: vector<4xf32>) {
  // expected-error @+1 {{position of 2 entries}}
  %0 = vector.extract %v[0, 0] : f32 from vector<4xf32>
  return
}

// -----

func.func @f(%w: vector<4x4xf32>) {
  // expected-error @+1 {{a result of type 'vector<4xf32>'}}
  %0 = vector.extract %w[0] : f32 from vector<4x4xf32>
  return
}

// -----

func.func @f(%n: index, %v: vector<4xf32>) {
  // expected-error @+1 {{has 0 dynamic entries}}
  %0 = "vector.extract"(%v, %n) <{static_position = array<i64: 0>}> : (vector<4xf32>, index) -> f32
  return
}

// -----

func.func @f(%v: vector<4xf32>, %z: vector<f32>) {
  // expected-error @+1 {{a value of type 'f32'}}
  %0 = vector.insert %z, %v[0] : vector<f32> into vector<4xf32>
  return
}

// -----

func.func @f(%x: f32, %w: vector<4x4xf32>) {
  // expected-error @+1 {{a vector of rank 1 at this position}}
  %0 = vector.insert %x, %w[0] : f32 into vector<4x4xf32>
  return
}

// -----

func.func @f(%v: vector<4xf32>) {
  // expected-error @+1 {{a result for each element}}
  %0 = "vector.to_elements"(%v) : (vector<4xf32>) -> f32
  return
}

// -----

func.func @f(%v: vector<4000000000xf32>) {
  // expected-error @+1 {{a result for each element}}
  %0 = vector.to_elements %v : vector<4000000000xf32>
  return
}

// -----

func.func @f(%x: f32) {
  // expected-error @+1 {{an operand for each element}}
  %0 = vector.from_elements %x : vector<4xf32>
  return
}

// -----

func.func @f(%v: vector<4xf32>, %s: vector<[4]xf32>) {
  // expected-error @+1 {{a multiple of 4}}
  %0 = vector.scalable.insert %v, %s[2] : vector<4xf32> into vector<[4]xf32>
  return
}

// -----

func.func @f(%v: vector<4xf32>) {
  // expected-error @+1 {{needs a scalable vector}}
  %0 = vector.scalable.extract %v[0] : vector<4xf32> from vector<4xf32>
  return
}

// -----

func.func @f(%w: vector<4x4xf32>, %three: vector<3xf32>) {
  // expected-error @+1 {{does not lie within dimension 1}}
  %0 = vector.insert_strided_slice %three, %w {offsets = [0, 2], strides = [1]} : vector<3xf32> into vector<4x4xf32>
  return
}

// -----

func.func @f(%w: vector<4x4xf32>, %three: vector<3xf32>) {
  // expected-error @+1 {{needs 2 offsets}}
  %0 = vector.insert_strided_slice %three, %w {offsets = [0], strides = [1]} : vector<3xf32> into vector<4x4xf32>
  return
}

// -----

func.func @f(%v: vector<4xf32>, %s: vector<[4]xf32>) {
  // expected-error @+1 {{scalable exactly where}}
  %0 = vector.insert_strided_slice %v, %s {offsets = [0], strides = [1]} : vector<4xf32> into vector<[4]xf32>
  return
}

// -----

func.func @f(%v: vector<4xf32>) {
  // expected-error @+1 {{strides of 1}}
  %0 = vector.extract_strided_slice %v {offsets = [0], sizes = [3], strides = [2]} : vector<4xf32> to vector<3xf32>
  return
}

// -----

func.func @f(%v: vector<4xf32>) {
  // expected-error @+1 {{does not lie within dimension 0}}
  %0 = vector.extract_strided_slice %v {offsets = [9223372036854775807], sizes = [3], strides = [1]} : vector<4xf32> to vector<3xf32>
  return
}

// -----

func.func @f(%s: vector<[4]xf32>) {
  // expected-error @+1 {{all of the scalable dimension}}
  %0 = vector.extract_strided_slice %s {offsets = [0], sizes = [2], strides = [1]} : vector<[4]xf32> to vector<[2]xf32>
  return
}

// -----

func.func @f(%w: vector<4x4xf32>) {
  // expected-error @+1 {{number of elements}}
  %0 = vector.shape_cast %w : vector<4x4xf32> to vector<4xf32>
  return
}

// -----

func.func @f(%s: vector<[4]xf32>) {
  // expected-error @+1 {{number of scalable dimensions}}
  %0 = vector.shape_cast %s : vector<[4]xf32> to vector<4xf32>
  return
}

// -----

func.func @f(%v: vector<4xf32>) {
  // expected-error @+1 {{number of bits}}
  %0 = vector.bitcast %v : vector<4xf32> to vector<4xi8>
  return
}

// -----

func.func @f(%w: vector<4x4xf32>) {
  // expected-error @+1 {{only the size of the last dimension}}
  %0 = vector.bitcast %w : vector<4x4xf32> to vector<2x8xf32>
  return
}

// -----

func.func @f(%w: vector<4x4xf32>) {
  // expected-error @+1 {{names each dimension once}}
  %0 = vector.transpose %w, [1, 1] : vector<4x4xf32> to vector<4x4xf32>
  return
}

// -----

func.func @f(%tall: vector<4x3xf32>) {
  // expected-error @+1 {{needs size 3 in dimension 0}}
  %0 = vector.transpose %tall, [1, 0] : vector<4x3xf32> to vector<4x3xf32>
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{result of rank 1}}
  %0 = vector.step : vector<2x2xindex>
  return
}

// -----

func.func @f(%v: vector<4xf32>) {
  // expected-error @+1 {{cannot combine elements of type 'f32' with 'xor'}}
  %0 = vector.reduction <xor>, %v : vector<4xf32> into f32
  return
}

// -----

func.func @f(%at: vector<4xi32>) {
  // expected-error @+1 {{cannot combine elements of type 'i32' with 'minnumf'}}
  %0 = vector.reduction <minnumf>, %at : vector<4xi32> into i32
  return
}

// -----

func.func @f(%w: vector<4x4xf32>) {
  // expected-error @+1 {{rank 0 or 1}}
  %0 = vector.reduction <add>, %w : vector<4x4xf32> into f32
  return
}

// -----

func.func @f(%v: vector<4xf32>, %tall: vector<4x3xf32>) {
  // expected-error @+1 {{a result of type 'vector<3xf32>'}}
  %0 = vector.multi_reduction <add>, %tall, %v [0] : vector<4x3xf32> to vector<4xf32>
  return
}

// -----

func.func @f(%v: vector<4xf32>, %w: vector<4x4xf32>) {
  // expected-error @+1 {{'reduction_dim' that is a dimension}}
  %0:2 = vector.scan <add>, %w, %v {inclusive = true, reduction_dim = 2} : vector<4x4xf32>, vector<4xf32>
  return
}

// -----

func.func @f(%v: vector<4xf32>, %tall: vector<4x3xf32>) {
  // expected-error @+1 {{sizes of the other dimensions}}
  %0:2 = vector.scan <add>, %tall, %v {inclusive = true, reduction_dim = 0} : vector<4x3xf32>, vector<4xf32>
  return
}

// -----

func.func @f(%v: vector<4xf32>, %w: vector<4x4xf32>) {
  // expected-error @+1 {{a vector of rank 1, then}}
  %0 = vector.outerproduct %w, %v : vector<4x4xf32>, vector<4xf32>
  return
}

// -----

func.func @f(%v: vector<4xf32>, %s: vector<[4]xf32>) {
  // expected-error @+1 {{scalable second operand}}
  %0 = vector.outerproduct %s, %v : vector<[4]xf32>, vector<4xf32>
  return
}

// -----

func.func @f(%v: vector<4xf32>, %w: vector<4x4xf32>) {
  // expected-error @+1 {{needs 3 indexing maps}}
  %0 = vector.contract {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (j)>], iterator_types = ["parallel", "reduction"]} %w, %v, %v : vector<4x4xf32>, vector<4xf32> into vector<4xf32>
  return
}

// -----

func.func @f(%v: vector<4xf32>, %w: vector<4x4xf32>) {
  // expected-error @+1 {{indexing map 0 to select 2 different loops}}
  %0 = vector.contract {indexing_maps = [affine_map<(i, j) -> (i, i)>, affine_map<(i, j) -> (j)>, affine_map<(i, j) -> (i)>], iterator_types = ["parallel", "reduction"]} %w, %v, %v : vector<4x4xf32>, vector<4xf32> into vector<4xf32>
  return
}

// -----

func.func @f(%v: vector<4xf32>, %w: vector<4x4xf32>, %three: vector<3xf32>) {
  // expected-error @+1 {{disagree on the size of loop 1}}
  %0 = vector.contract {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (j)>, affine_map<(i, j) -> (i)>], iterator_types = ["parallel", "reduction"]} %w, %three, %v : vector<4x4xf32>, vector<3xf32> into vector<4xf32>
  return
}

// -----

func.func @f(%v: vector<4xf32>) {
  // expected-error @+1 {{reduction loop that runs over both}}
  %0 = vector.contract {indexing_maps = [affine_map<(i, j) -> (i)>, affine_map<(i, j) -> (j)>, affine_map<(i, j) -> (i)>], iterator_types = ["parallel", "reduction"]} %v, %v, %v : vector<4xf32>, vector<4xf32> into vector<4xf32>
  return
}

// -----

func.func @f(%v: vector<4xf32>) {
  // expected-error @+1 {{has loop 0 in neither factor}}
  %0 = vector.contract {indexing_maps = [affine_map<(i, j) -> (j)>, affine_map<(i, j) -> (j)>, affine_map<(i, j) -> (i)>], iterator_types = ["parallel", "reduction"]} %v, %v, %v : vector<4xf32>, vector<4xf32> into vector<4xf32>
  return
}

// -----

func.func @f(%n: index, %m: memref<8x8xf32>) {
  // expected-error @+1 {{has 1 indices}}
  %0 = vector.load %m[%n] : memref<8x8xf32>, vector<4xf32>
  return
}

// -----

func.func @f(%n: index, %m: memref<8x8xf32>) {
  // expected-error @+1 {{power of two}}
  %0 = vector.load %m[%n, %n] {alignment = 3} : memref<8x8xf32>, vector<4xf32>
  return
}

// -----

func.func @f(%n: index, %v: vector<4xf32>, %gapped: memref<8xf32, strided<[2]>>) {
  // expected-error @+1 {{last stride is 1}}
  vector.store %v, %gapped[%n] : memref<8xf32, strided<[2]>>, vector<4xf32>
  return
}

// -----

func.func @f(%n: index, %gapped: memref<8xf32, strided<[2]>>) {
  // expected-error @+1 {{higher rank than its memref}}
  %0 = vector.load %gapped[%n] : memref<8xf32, strided<[2]>>, vector<4x4xf32>
  return
}

// -----

func.func @f(%n: index, %rows: memref<8xvector<4xf32>>) {
  // expected-error @+1 {{a vector of type 'vector<4xf32>'}}
  %0 = vector.load %rows[%n] : memref<8xvector<4xf32>>, vector<3xf32>
  return
}

// -----

func.func @f(%n: index, %m: memref<8x8xf32>, %mask: vector<4xi1>, %at: vector<4xi32>) {
  // expected-error @+1 {{elements of type 'f32'}}
  vector.maskedstore %m[%n, %n], %mask, %at : memref<8x8xf32>, vector<4xi1>, vector<4xi32>
  return
}

// -----

func.func @f(%n: index, %m: memref<8x8xf32>, %v: vector<4xf32>, %short: vector<3xi1>) {
  // expected-error @+1 {{a mask with the sizes}}
  %0 = vector.maskedload %m[%n, %n], %short, %v : memref<8x8xf32>, vector<3xi1>, vector<4xf32> into vector<4xf32>
  return
}

// -----

func.func @f(%n: index, %m: memref<8x8xf32>, %mask: vector<4xi1>, %three: vector<3xf32>) {
  // expected-error @+1 {{a pass-through value of type}}
  %0 = vector.expandload %m[%n, %n], %mask, %three : memref<8x8xf32>, vector<4xi1>, vector<3xf32> into vector<4xf32>
  return
}

// -----

func.func @f(%n: index, %m: memref<8x8xf32>, %v: vector<4xf32>, %short: vector<3xi1>) {
  // expected-error @+1 {{mask as long as its vector}}
  vector.compressstore %m[%n, %n], %short, %v : memref<8x8xf32>, vector<3xi1>, vector<4xf32>
  return
}

// -----

func.func @f(%n: index, %t: tensor<8x8xf32>, %short: vector<3xi1>, %three: vector<3xf32>, %at: vector<4xi32>) {
  // expected-error @+1 {{indices with the sizes}}
  %0 = vector.gather %t[%n, %n] [%at], %short, %three : tensor<8x8xf32>, vector<4xi32>, vector<3xi1>, vector<3xf32> into vector<3xf32>
  return
}

// -----

func.func @f(%n: index, %m: memref<8x8xf32>, %v: vector<4xf32>, %mask: vector<4xi1>, %at: vector<4xi32>) {
  // expected-error @+1 {{a result of type 'memref<8x8xf32>'}}
  %0 = vector.scatter %m[%n, %n] [%at], %mask, %v : memref<8x8xf32>, vector<4xi32>, vector<4xi1>, vector<4xf32> -> tensor<8x8xf32>
  return
}

// -----

func.func @f(%m: memref<8x8xf32>) {
  // expected-error @+1 {{cannot change the scalar type}}
  %0 = vector.type_cast %m : memref<8x8xf32> to memref<vector<64xf32>>
  return
}

// -----

func.func @f(%gapped: memref<8xf32, strided<[2]>>) {
  // expected-error @+1 {{identity layout}}
  %0 = vector.type_cast %gapped : memref<8xf32, strided<[2]>> to memref<vector<8xf32>>
  return
}

// -----

func.func @f(%n: index, %x: f32, %m: memref<8x8xf32>) {
  // expected-error @+1 {{has 1 indices}}
  %0 = vector.transfer_read %m[%n], %x : memref<8x8xf32>, vector<4xf32>
  return
}

// -----

func.func @f(%n: index, %x: f32, %v: vector<4xf32>) {
  // expected-error @+1 {{expected a ranked memref or tensor}}
  %0 = vector.transfer_read %v[%n], %x : vector<4xf32>, vector<4xf32>
  return
}

// -----

func.func @f(%n: index, %x: f32, %gapped: memref<8xf32, strided<[2]>>) {
  // expected-error @+1 {{higher rank than its base}}
  %0 = vector.transfer_read %gapped[%n], %x : memref<8xf32, strided<[2]>>, vector<4x4xf32>
  return
}

// -----

func.func @f(%n: index, %v: vector<4xf32>, %rows: memref<8xvector<4xf32>>) {
  // expected-error @+1 {{lower rank than the elements}}
  %0 = vector.transfer_read %rows[%n], %v : memref<8xvector<4xf32>>, vector<f32>
  return
}

// -----

func.func @f(%n: index, %x: f32, %m: memref<8x8xf32>, %mask: vector<4xi1>) {
  // expected-error @+1 {{2 dimensions, no symbols and 1 results}}
  %0 = vector.transfer_read %m[%n, %n], %x, %mask {permutation_map = affine_map<(i) -> (i)>} : memref<8x8xf32>, vector<4xf32>
  return
}

// -----

func.func @f(%n: index, %x: f32, %m: memref<8x8xf32>) {
  // expected-error @+1 {{0 or a different dimension}}
  %0 = vector.transfer_read %m[%n, %n], %x {permutation_map = affine_map<(i, j) -> (i, i)>} : memref<8x8xf32>, vector<4x4xf32>
  return
}

// -----

func.func @f(%n: index, %x: f32, %m: memref<8x8xf32>) {
  // expected-error @+1 {{1 entries in 'in_bounds'}}
  %0 = vector.transfer_read %m[%n, %n], %x {in_bounds = [true, true]} : memref<8x8xf32>, vector<4xf32>
  return
}

// -----

func.func @f(%n: index, %x: f32, %m: memref<8x8xf32>) {
  // expected-error @+1 {{whole number of 'f32'}}
  %0 = vector.transfer_read %m[%n, %n], %x : memref<8x8xf32>, vector<3xi8>
  return
}

// -----

func.func @f(%n: index, %m: memref<8x8xf32>, %v: vector<4xf32>) {
  // expected-error @+1 {{cannot write a broadcast}}
  vector.transfer_write %v, %m[%n, %n] {permutation_map = affine_map<(i, j) -> (0)>} : vector<4xf32>, memref<8x8xf32>
  return
}

// -----

func.func @f(%n: index, %t: tensor<8x8xf32>, %v: vector<4xf32>) {
  // expected-error @+1 {{needs a result if it writes a tensor}}
  "vector.transfer_write"(%v, %t, %n, %n) <{in_bounds = [false], operandSegmentSizes = array<i32: 1, 1, 2, 0>, permutation_map = affine_map<(i, j) -> (j)>}> : (vector<4xf32>, tensor<8x8xf32>, index, index) -> ()
  return
}

// -----

func.func @f(%n: index, %m: memref<8x8xf32>, %v: vector<4xf32>, %short: vector<3xi1>) {
  // expected-error @+1 {{a mask of type 'vector<4xi1>'}}
  "vector.transfer_write"(%v, %m, %n, %n, %short) <{in_bounds = [false], operandSegmentSizes = array<i32: 1, 1, 2, 1>, permutation_map = affine_map<(i, j) -> (j)>}> : (vector<4xf32>, memref<8x8xf32>, index, index, vector<3xi1>) -> ()
  return
}

// -----

func.func @f(%n: index) {
  // expected-error @+1 {{needs 1 sizes}}
  %0 = vector.create_mask %n, %n : vector<4xi1>
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{does not fit dimension 0}}
  %0 = vector.constant_mask [5] : vector<4xi1>
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{all or none}}
  %0 = vector.constant_mask [2] : vector<[4]xi1>
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{all sizes to be 0}}
  %0 = vector.constant_mask [2, 0] : vector<4x4xi1>
  return
}

// -----

func.func @f(%v: vector<4xf32>, %mask: vector<4xi1>) {
  // expected-error @+1 {{cannot mask 'arith.negf'}}
  %0 = vector.mask %mask { arith.negf %v : vector<4xf32> } : vector<4xi1> -> vector<4xf32>
  return
}

// -----

func.func @f(%v: vector<4xf32>, %short: vector<3xi1>) {
  // expected-error @+1 {{a mask of type 'vector<4xi1>'}}
  %0 = vector.mask %short { vector.reduction <add>, %v : vector<4xf32> into f32 } : vector<3xi1> -> f32
  return
}

// -----

func.func @f(%x: f32, %v: vector<4xf32>, %mask: vector<4xi1>) {
  // expected-error @+1 {{takes no pass-through value}}
  %0 = vector.mask %mask, %x { vector.reduction <add>, %v : vector<4xf32> into f32 } : vector<4xi1> -> f32
  return
}

// -----

func.func @f(%x: f32, %v: vector<4xf32>, %mask: vector<4xi1>) {
  // expected-error @+1 {{exactly the results}}
  %0 = vector.mask %mask { %1 = vector.reduction <add>, %v : vector<4xf32> into f32 vector.yield %x : f32 } : vector<4xi1> -> f32
  return
}

// -----

func.func @f(%mask: vector<4xi1>) {
  // expected-error @+1 {{only one op}}
  %0 = vector.mask %mask { %1 = vector.vscale %2 = vector.vscale } : vector<4xi1> -> index
  return
}

// -----

func.func @f(%x: f32, %mask: vector<4xi1>) {
  // expected-error @+1 {{yielded value}}
  %0 = vector.mask %mask { vector.yield %x : f32 } : vector<4xi1> -> vector<4xf32>
  return
}

// -----

func.func @f(%x: f32) {
  // expected-error @+1 {{no value and no punctuation}}
  vector.print %x : f32 str "x"
  return
}

// -----

func.func @f(%k: i32, %v: vector<4xf32>) {
  // expected-error @+1 {{convert it with 'arith.index_cast'}}
  %0 = vector.extractelement %v[%k : i32] : vector<4xf32>
  return
}
