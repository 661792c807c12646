// The ops that have no equivalent on buffers, and so become loops.
// RUN: bufd-opt %s --one-shot-bufferize=bufferize-function-boundaries | tests/execute | FileCheck %s --match-full-lines
// RUN: bufd-opt %s --one-shot-bufferize="bufferize-function-boundaries function-boundary-type-conversion=identity-layout-map" --canonicalize --cse --buffer-deallocation-pipeline --plan-buffers=arena | tests/execute | FileCheck %s --match-full-lines
// RUN: bufd-opt %s --one-shot-bufferize=dialect-filter=tensor --one-shot-bufferize=dialect-filter=arith --one-shot-bufferize=bufferize-function-boundaries | tests/execute | FileCheck %s --match-full-lines

// Prints the sizes, then the elements, on one line.
func.func private @show(%t: tensor<?x?xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rows = tensor.dim %t, %c0 : tensor<?x?xi32>
  %columns = tensor.dim %t, %c1 : tensor<?x?xi32>
  vector.print %rows : index punctuation <comma>
  vector.print %columns : index punctuation <no_punctuation>
  scf.for %i = %c0 to %rows step %c1 {
    scf.for %j = %c0 to %columns step %c1 {
      %v = tensor.extract %t[%i, %j] : tensor<?x?xi32>
      vector.print punctuation <comma>
      vector.print %v : i32 punctuation <no_punctuation>
    }
  }
  vector.print punctuation <newline>
  return
}
!d = tensor<?x?xi32>

// 0 1 2
// 3 4 5
func.func private @grid() -> !d {
  %t = arith.constant dense<[[9, 0, 1, 2], [9, 3, 4, 5]]> : tensor<2x4xi32>
  %s = tensor.extract_slice %t[0, 1] [2, 3] [1, 1] : tensor<2x4xi32> to tensor<2x3xi32>
  %d = tensor.cast %s : tensor<2x3xi32> to !d
  return %d : !d
}

// Gather

// CHECK:      3, 3, 3, 4, 5, 0, 1, 2, 3, 4, 5
// CHECK-NEXT: 0, 3
func.func private @gather_rows(%source: !d, %rows: tensor<?x1xi8>) {
  %r = tensor.gather %source[%rows] gather_dims([0]) : (!d, tensor<?x1xi8>) -> !d
  call @show(%r) : (!d) -> ()
  return
}

// CHECK-NEXT: 2, 1, 2, 5
// CHECK-NEXT: 1, 2, 5, 1
// CHECK-NEXT: 4
func.func private @gather_shapes(%source: !d) {
  %column = arith.constant dense<2> : tensor<1xindex>
  %a = tensor.gather %source[%column] gather_dims([1]) : (!d, tensor<1xindex>) -> tensor<?x1xi32>
  %ad = tensor.cast %a : tensor<?x1xi32> to !d
  call @show(%ad) : (!d) -> ()
  %cells = arith.constant dense<[[[1, 2], [0, 1]]]> : tensor<1x2x2xi64>
  %b = tensor.gather %source[%cells] gather_dims([0, 1]) unique : (!d, tensor<1x2x2xi64>) -> tensor<1x2xi32>
  %bd = tensor.cast %b : tensor<1x2xi32> to !d
  call @show(%bd) : (!d) -> ()
  %cell = arith.constant dense<1> : tensor<2xi32>
  %c = tensor.gather %source[%cell] gather_dims([0, 1]) : (!d, tensor<2xi32>) -> tensor<i32>
  %v = tensor.extract %c[] : tensor<i32>
  vector.print %v : i32
  return
}

// Scatter

// The source is the destination, and the old destination is read afterwards.
// CHECK-NEXT: 2, 3, 3, 4, 5, 0, 1, 2
// CHECK-NEXT: 2, 3, 0, 1, 2, 3, 4, 5
// CHECK-NEXT: 2, 3, 3, 4, 5, 0, 7, 2
func.func private @scatter(%t: !d) {
  %rows = arith.constant dense<[[1], [0]]> : tensor<2x1xindex>
  %source = tensor.cast %t : !d to tensor<2x?xi32>
  %a = tensor.scatter %source into %t[%rows] scatter_dims([0]) unique : (tensor<2x?xi32>, !d, tensor<2x1xindex>) -> !d
  call @show(%a) : (!d) -> ()
  call @show(%t) : (!d) -> ()
  %seven = arith.constant dense<7> : tensor<1x1xi32>
  %cell = arith.constant dense<1> : tensor<2xi16>
  %b = tensor.scatter %seven into %a[%cell] scatter_dims([0, 1]) unique : (tensor<1x1xi32>, !d, tensor<2xi16>) -> tensor<2x3xi32>
  %bd = tensor.cast %b : tensor<2x3xi32> to !d
  call @show(%bd) : (!d) -> ()
  return
}

// Casts and selects

// CHECK-NEXT: 1, 2, -1, 5
// CHECK-NEXT: 1, 2, 255, 5
func.func private @index_casts() {
  %bytes = arith.constant dense<[[-1, 5]]> : tensor<1x2xi8>
  %t = tensor.cast %bytes : tensor<1x2xi8> to tensor<?x?xi8>
  %signed = arith.index_cast %t : tensor<?x?xi8> to tensor<?x?xindex>
  %a = arith.index_castui %signed : tensor<?x?xindex> to !d
  call @show(%a) : (!d) -> ()
  %unsigned = arith.index_castui %t : tensor<?x?xi8> to tensor<?x?xindex>
  %b = arith.index_cast %unsigned : tensor<?x?xindex> to !d
  call @show(%b) : (!d) -> ()
  return
}

// CHECK-NEXT: 1, 2, 1065353216, -1073741824
// CHECK-NEXT: 2, 3, 0, 1, 2, 3, 4, 5
// CHECK-NEXT: 2, 3, 0, 1, 2, 3, 4, 5
func.func private @bitcasts(%u: tensor<*xi32>) {
  %floats = arith.constant dense<[[1.0, -2.0]]> : tensor<1x2xf32>
  %unsigned = tensor.bitcast %floats : tensor<1x2xf32> to tensor<?x2xui32>
  %a = tensor.bitcast %unsigned : tensor<?x2xui32> to !d
  call @show(%a) : (!d) -> ()
  %unranked = tensor.bitcast %u : tensor<*xi32> to tensor<*xf32>
  %b = tensor.bitcast %unranked : tensor<*xf32> to !d
  call @show(%b) : (!d) -> ()
  %again = tensor.bitcast %b : !d to tensor<*xi32>
  %c = tensor.cast %again : tensor<*xi32> to !d
  call @show(%c) : (!d) -> ()
  return
}

// CHECK-NEXT: 2, 3, 0, 8, 2, 8, 8, 5
// CHECK-NEXT: 2, 3, 8, 1, 8, 3, 4, 8
// CHECK-NEXT: 6
func.func private @selects(%t: !d, %u: tensor<*xi32>) {
  %flags = arith.constant dense<[[true, false, true], [false, false, true]]> : tensor<2x3xi1>
  %eights = arith.constant dense<8> : tensor<2x3xi32>
  %mask = tensor.cast %flags : tensor<2x3xi1> to tensor<?x?xi1>
  %other = tensor.cast %eights : tensor<2x3xi32> to !d
  %a = arith.select %mask, %t, %other : tensor<?x?xi1>, !d
  call @show(%a) : (!d) -> ()
  %any_mask = tensor.cast %flags : tensor<2x3xi1> to tensor<*xi1>
  %any_other = tensor.cast %eights : tensor<2x3xi32> to tensor<*xi32>
  %b = arith.select %any_mask, %any_other, %u : tensor<*xi1>, tensor<*xi32>
  %bd = tensor.cast %b : tensor<*xi32> to !d
  call @show(%bd) : (!d) -> ()
  %yes = arith.constant dense<true> : tensor<i1>
  %six = arith.constant dense<6> : tensor<i32>
  %poison = ub.poison : tensor<i32>
  %c = arith.select %yes, %six, %poison : tensor<i1>, tensor<i32>
  %v = tensor.extract %c[] : tensor<i32>
  vector.print %v : i32
  return
}

// Poison

// CHECK-NEXT: 2, 3, 0, 1, 2, 3, 4, 5
// CHECK-NEXT: 2, 3, 0, 1, 2, 3, 4, 5
func.func private @poison(%t: !d, %u: tensor<*xi32>, %yes: i1) {
  %dynamic = ub.poison : !d
  %a = arith.select %yes, %t, %dynamic : !d
  call @show(%a) : (!d) -> ()
  %unranked = ub.poison : tensor<*xi32>
  %b = arith.select %yes, %u, %unranked : tensor<*xi32>
  %bd = tensor.cast %b : tensor<*xi32> to !d
  call @show(%bd) : (!d) -> ()
  return
}

// scf.parallel

// Each iteration updates its own copy of %t. The second reduction changes the size.
// CHECK-NEXT: 2, 3, 6, 5, 10, 15, 20, 25
// CHECK-NEXT: 10, 3
// CHECK-NEXT: 6
// CHECK-NEXT: 2, 3, 0, 1, 2, 3, 4, 5
func.func private @parallel(%t: !d) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c4 = arith.constant 4 : index
  %zero = arith.constant 0 : i32
  %sum, %all, %total = scf.parallel (%i, %j) = (%c0, %c0) to (%c2, %c4) step (%c1, %c2) init (%t, %t, %zero) -> (!d, !d, i32) {
    %k = arith.addi %i, %j : index
    %v = arith.index_cast %k : index to i32
    %mine = tensor.insert %v into %t[%c0, %c0] : !d
    scf.reduce(%mine, %t, %v : !d, !d, i32) {
    ^bb0(%a: !d, %b: !d):
      %s = linalg.add ins(%a, %b : !d, !d) outs(%a : !d) -> !d
      scf.reduce.return %s : !d
    }, {
    ^bb0(%a: !d, %b: !d):
      %s = tensor.concat dim(0) %a, %b : (!d, !d) -> !d
      scf.reduce.return %s : !d
    }, {
    ^bb0(%a: i32, %b: i32):
      %s = arith.addi %a, %b : i32
      scf.reduce.return %s : i32
    }
  }
  call @show(%sum) : (!d) -> ()
  %rows = tensor.dim %all, %c0 : !d
  %columns = tensor.dim %all, %c1 : !d
  vector.print %rows : index punctuation <comma>
  vector.print %columns : index
  vector.print %total : i32
  call @show(%t) : (!d) -> ()
  return
}

// CHECK-NEXT: 17
func.func private @parallel_captures(%t: !d) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %zero = arith.constant 0 : i32
  %eight = arith.constant 8 : i32
  %total = scf.parallel (%i) = (%c0) to (%c3) step (%c1) init (%zero) -> i32 {
    %mine = tensor.insert %eight into %t[%c1, %i] : !d
    %v = tensor.extract %mine[%c1, %c0] : !d
    %w = tensor.extract %mine[%c0, %i] : !d
    %s = arith.addi %v, %w : i32
    scf.reduce(%s : i32) {
    ^bb0(%a: i32, %b: i32):
      %r = arith.addi %a, %b : i32
      scf.reduce.return %r : i32
    }
  }
  vector.print %total : i32
  return
}

// Pad

// On the source's own elements, the region would divide by zero and read outside the source.
// CHECK-NEXT: 2, 5, -12, 0, 1, 2, 12, -12, 3, 4, 5, 12
// CHECK-NEXT: 3, 3, 0, 1, 2, 3, 4, 5, 0, 1, 2
func.func private @pad(%t: !d, %one: index) {
  %c2 = arith.constant 2 : index
  %k = arith.constant 24 : i32
  %a = tensor.pad %t low[0, %one] high[0, 1] {
  ^bb0(%i: index, %j: index):
    %d = arith.subi %j, %c2 : index
    %e = arith.index_cast %d : index to i32
    %q = arith.divsi %k, %e : i32
    tensor.yield %q : i32
  } : !d to !d
  call @show(%a) : (!d) -> ()
  %b = tensor.pad %t low[0, 0] high[%one, 0] {
  ^bb0(%i: index, %j: index):
    %row = arith.subi %i, %c2 : index
    %part = tensor.extract_slice %t[%row, %j] [1, 1] [1, 1] : !d to tensor<i32>
    %v = tensor.extract %part[] : tensor<i32>
    tensor.yield %v : i32
  } : !d to !d
  call @show(%b) : (!d) -> ()
  return
}

// CHECK-NEXT: 0
// CHECK-NEXT: 3
// CHECK-NEXT: done
func.func private @pad_with_effects() {
  %t = arith.constant dense<1> : tensor<2xindex>
  %p = tensor.pad %t low[1] high[1] {
  ^bb0(%i: index):
    vector.print %i : index
    tensor.yield %i : index
  } : tensor<2xindex> to tensor<4xindex>
  vector.print str "done\n"
  return
}

// Reshape

// CHECK-NEXT: 3, 2, 0, 1, 2, 3, 4, 5
// CHECK-NEXT: 3, 2, 0, 1, 2, 3, 4, 5
// CHECK-NEXT: 3, 2, 0, 1, 2, 3, 4, 5
func.func private @reshapes(%t: !d, %u: tensor<*xi32>, %two: index) {
  %sizes = arith.constant dense<[7, 3, 7, 2]> : tensor<4xindex>
  %shape = tensor.extract_slice %sizes[1] [2] [2] : tensor<4xindex> to tensor<2xindex>
  %a = tensor.reshape %u(%shape) : (tensor<*xi32>, tensor<2xindex>) -> !d
  call @show(%a) : (!d) -> ()
  %b = tensor.reshape %t(%shape) : (!d, tensor<2xindex>) -> !d
  call @show(%b) : (!d) -> ()
  %any_shape = tensor.extract_slice %sizes[1] [%two] [2] : tensor<4xindex> to tensor<?xindex>
  %c = tensor.reshape %u(%any_shape) : (tensor<*xi32>, tensor<?xindex>) -> tensor<*xi32>
  %cd = tensor.cast %c : tensor<*xi32> to !d
  call @show(%cd) : (!d) -> ()
  return
}

func.func @main() {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %true = arith.constant true
  %t = call @grid() : () -> !d
  %wide = arith.constant dense<[[9, 0, 1, 2], [9, 3, 4, 5]]> : tensor<2x4xi32>
  %part = tensor.extract_slice %wide[0, 1] [2, 3] [1, 1] : tensor<2x4xi32> to tensor<2x3xi32>
  %u = tensor.cast %part : tensor<2x3xi32> to tensor<*xi32>
  %three = arith.constant dense<[[1], [0], [1]]> : tensor<3x1xi8>
  %rows = tensor.cast %three : tensor<3x1xi8> to tensor<?x1xi8>
  %nothing = tensor.empty() : tensor<0x1xi8>
  %no_rows = tensor.cast %nothing : tensor<0x1xi8> to tensor<?x1xi8>
  call @gather_rows(%t, %rows) : (!d, tensor<?x1xi8>) -> ()
  call @gather_rows(%t, %no_rows) : (!d, tensor<?x1xi8>) -> ()
  call @gather_shapes(%t) : (!d) -> ()
  call @scatter(%t) : (!d) -> ()
  call @index_casts() : () -> ()
  call @bitcasts(%u) : (tensor<*xi32>) -> ()
  call @selects(%t, %u) : (!d, tensor<*xi32>) -> ()
  call @poison(%t, %u, %true) : (!d, tensor<*xi32>, i1) -> ()
  call @parallel(%t) : (!d) -> ()
  call @parallel_captures(%t) : (!d) -> ()
  call @pad(%t, %c1) : (!d, index) -> ()
  call @pad_with_effects() : () -> ()
  call @reshapes(%t, %u, %c2) : (!d, tensor<*xi32>, index) -> ()
  return
}
