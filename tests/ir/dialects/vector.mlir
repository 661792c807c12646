// RUN: tests/round-trip %s

func.func @reductions(%a: vector<3x5xf32>, %b: vector<5x2xf32>, %c: vector<3x2xf32>,
                      %row: vector<5xf32>, %column: vector<3xf32>, %x: f32, %n: vector<6xi8>, %k: i32) {
  %0 = vector.contract {indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (k, j)>, affine_map<(i, j, k) -> (i, j)>],
                        iterator_types = ["parallel", "parallel", "reduction"]}
      %a, %b, %c {note} : vector<3x5xf32>, vector<5x2xf32> into vector<3x2xf32>
  %1 = vector.contract {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>, affine_map<(i) -> ()>],
                        iterator_types = ["reduction"], kind = #vector.kind<maxsi>, note}
      %n, %n, %k : vector<6xi8>, vector<6xi8> into i32
  %2 = vector.reduction <add>, %row : vector<5xf32> into f32
  %3 = vector.reduction <minimumf>, %row, %x fastmath<nnan,ninf> {note} : vector<5xf32> into f32
  %4 = vector.multi_reduction <mul>, %a, %column {note} [1] : vector<3x5xf32> to vector<3xf32>
  %5 = vector.multi_reduction <maxnumf>, %a, %x [1, 0] : vector<3x5xf32> to f32
  %6:2 = vector.scan <add>, %a, %row {inclusive = false, reduction_dim = 0} : vector<3x5xf32>, vector<5xf32>
  %7 = vector.outerproduct %column, %row : vector<3xf32>, vector<5xf32>
  %8 = vector.outerproduct %column, %row, %a {kind = #vector.kind<maxnumf>, note} : vector<3xf32>, vector<5xf32>
  %9 = vector.outerproduct %row, %x, %row : vector<5xf32>, f32
  %10 = vector.fma %a, %a, %a : vector<3x5xf32>
  return
}

func.func @shapes(%a: vector<3x6xf32>, %row: vector<6xf32>, %one: vector<f32>, %x: f32, %i: index,
                  %wide: vector<[8]xf32>, %pair: vector<2xf32>) {
  %0 = vector.broadcast %x : f32 to vector<2x[4]xf32>
  %1 = vector.broadcast %row : vector<6xf32> to vector<3x6xf32>
  %2 = vector.shuffle %a, %a [5, -1] : vector<3x6xf32>, vector<3x6xf32>
  %3 = vector.shuffle %one, %one [1, 0, 1] {note} : vector<f32>, vector<f32>
  %4 = vector.interleave %wide, %wide : vector<[8]xf32> -> vector<[16]xf32>
  %5 = vector.interleave %one, %one : vector<f32> -> vector<2xf32>
  %6, %7 = vector.deinterleave %a : vector<3x6xf32> -> vector<3x3xf32>
  %8 = vector.extract %a[%i, 5] : f32 from vector<3x6xf32>
  %9 = vector.extract %a[-1] : vector<6xf32> from vector<3x6xf32>
  %10 = vector.extract %one[] : f32 from vector<f32>
  %11 = vector.insert %x, %a[2, %i] : f32 into vector<3x6xf32>
  %12 = vector.insert %row, %a[0] : vector<6xf32> into vector<3x6xf32>
  %13:2 = vector.to_elements %pair : vector<2xf32>
  %14 = vector.from_elements %13#1, %x : vector<1x2xf32>
  %15 = vector.scalable.insert %pair, %wide[4] : vector<2xf32> into vector<[8]xf32>
  %16 = vector.scalable.extract %wide[2] : vector<2xf32> from vector<[8]xf32>
  %17 = vector.insert_strided_slice %pair, %a {offsets = [2, 4], strides = [1]} : vector<2xf32> into vector<3x6xf32>
  %18 = vector.extract_strided_slice %a {offsets = [1], sizes = [2], strides = [1]} : vector<3x6xf32> to vector<2x6xf32>
  %19 = vector.shape_cast %a : vector<3x6xf32> to vector<2x9xf32>
  %20 = vector.bitcast %a : vector<3x6xf32> to vector<3x3xi64>
  %21 = vector.transpose %0, [1, 0] : vector<2x[4]xf32> to vector<[4]x2xf32>
  %22 = vector.step : vector<[4]xindex>
  %23 = vector.vscale
  return
}

func.func @transfers(%m: memref<?x?xf32>, %t: tensor<?x9xf32>, %rows: memref<?x7xvector<4xf32>>,
                     %cell: tensor<f32>, %i: index, %x: f32, %row: vector<4xf32>,
                     %mask: vector<4xi1>, %grid: vector<2x4xi1>) {
  %0 = vector.transfer_read %m[%i, %i], %x : memref<?x?xf32>, vector<4xf32>
  %1 = vector.transfer_read %t[%i, %i], %x, %grid {in_bounds = [true, false], permutation_map = affine_map<(i, j) -> (j, i)>} : tensor<?x9xf32>, vector<4x2xf32>
  %2 = vector.transfer_read %m[%i, %i], %x, %mask {in_bounds = [false, true], note, permutation_map = affine_map<(i, j) -> (i, 0)>} : memref<?x?xf32>, vector<4x3xf32>
  %3 = vector.transfer_read %rows[%i, %i], %row : memref<?x7xvector<4xf32>>, vector<2x4xf32>
  %4 = vector.transfer_read %cell[], %x : tensor<f32>, vector<f32>
  vector.transfer_write %0, %m[%i, %i], %mask {in_bounds = [true]} : vector<4xf32>, memref<?x?xf32>
  vector.transfer_write %3, %rows[%i, %i] : vector<2x4xf32>, memref<?x7xvector<4xf32>>
  %6 = vector.transfer_write %1, %t[%i, %i] {permutation_map = affine_map<(i, j) -> (j, i)>} : vector<4x2xf32>, tensor<?x9xf32>
  return
}

func.func @accesses(%m: memref<8x8xf32>, %t: tensor<?xf32>, %i: index, %mask: vector<4xi1>, %at: vector<4xi32>) {
  %0 = vector.load %m[%i, %i] : memref<8x8xf32>, vector<4xf32>
  vector.store %0, %m[%i, %i] {alignment = 16, nontemporal = true} : memref<8x8xf32>, vector<4xf32>
  %1 = vector.maskedload %m[%i, %i], %mask, %0 : memref<8x8xf32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
  vector.maskedstore %m[%i, %i], %mask, %0 : memref<8x8xf32>, vector<4xi1>, vector<4xf32>
  %2 = vector.expandload %m[%i, %i], %mask, %0 : memref<8x8xf32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
  vector.compressstore %m[%i, %i], %mask, %0 {alignment = 4} : memref<8x8xf32>, vector<4xi1>, vector<4xf32>
  %3 = vector.gather %t[%i] [%at], %mask, %0 : tensor<?xf32>, vector<4xi32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
  vector.scatter %m[%i, %i] [%at], %mask, %0 : memref<8x8xf32>, vector<4xi32>, vector<4xi1>, vector<4xf32>
  %4 = vector.scatter %t[%i] [%at], %mask, %0 : tensor<?xf32>, vector<4xi32>, vector<4xi1>, vector<4xf32> -> tensor<?xf32>
  %5 = vector.type_cast %m : memref<8x8xf32> to memref<vector<8x8xf32>>
  return
}

func.func @masks(%m: memref<?xf32>, %t: tensor<?xf32>, %i: index, %x: f32, %v: vector<4xf32>, %at: vector<4xindex>) {
  %0 = vector.constant_mask [2, 8] : vector<3x[8]xi1>
  %1 = vector.constant_mask [1] : vector<i1>
  %mask = vector.create_mask %i : vector<4xi1>
  %2 = vector.mask %mask, %v { vector.transfer_read %m[%i], %x : memref<?xf32>, vector<4xf32> } : vector<4xi1> -> vector<4xf32>
  vector.mask %mask { vector.transfer_write %v, %m[%i] : vector<4xf32>, memref<?xf32> } {note} : vector<4xi1>
  %3 = vector.mask %mask {
    %written = vector.transfer_write %v, %t[%i] : vector<4xf32>, tensor<?xf32>
    vector.yield %written : tensor<?xf32>
  } : vector<4xi1> -> tensor<?xf32>
  %4 = vector.mask %mask {
    vector.gather %t[%i] [%at], %mask, %v : tensor<?xf32>, vector<4xindex>, vector<4xi1>, vector<4xf32> into vector<4xf32>
  } : vector<4xi1> -> vector<4xf32>
  %5 = vector.mask %mask { vector.reduction <add>, %v : vector<4xf32> into f32 } : vector<4xi1> -> f32
  %6 = vector.mask %mask { vector.yield %v : vector<4xf32> } : vector<4xi1> -> vector<4xf32>
  vector.mask %mask {} : vector<4xi1>
  return
}

func.func @prints(%v: vector<4xf32>, %n: ui8) {
  vector.print %v : vector<4xf32>
  vector.print %n : ui8 punctuation <no_punctuation> {note}
  vector.print punctuation <comma>
  vector.print punctuation <newline>
  vector.print str "done\n"
  return
}
