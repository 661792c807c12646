// Elements that are vectors or complex numbers. Each list of numbers is what mlir-runner prints.
// RUN: csplit --quiet --prefix=%t %s '/^\/\/ -----$/' '{*}' && rm %t00
// RUN: for program in %t*; do { differential --file $program --values 2>&1 || true; } | paste -s -d ' ' | FileCheck $program --match-full-lines || exit; done

// -----
// CHECK: 4 3 4
!v = vector<2xi32>
func.func @main() {
  %c1 = arith.constant 1 : index
  %v = arith.constant dense<[1, 2]> : !v
  %w = arith.constant dense<[3, 4]> : !v
  %t = tensor.splat %v : tensor<2x!v>
  %u = tensor.insert %w into %t[%c1] : tensor<2x!v>
  %a = tensor.extract %t[%c1] : tensor<2x!v>
  %sum = arith.addi %a, %a : !v
  %x = vector.extract %sum[1] : i32 from !v
  vector.print %x : i32
  %mask = arith.constant dense<[true, false]> : tensor<2xi1>
  %chosen = arith.select %mask, %t, %u : tensor<2xi1>, tensor<2x!v>
  %b = tensor.extract %chosen[%c1] : tensor<2x!v>
  vector.print %b : !v
  return
}

// -----
// A vector that was never written may be loaded, and filled a row at a time.
// CHECK: 1 3 2 4 2 4
!v = vector<2xi32>
!square = vector<2x2xi32>
func.func @main() {
  %c1 = arith.constant 1 : index
  %v = arith.constant dense<[1, 2]> : !v
  %three = arith.constant 3 : i32
  %four = arith.constant 4 : i32
  %w = vector.from_elements %three, %four : !v
  %m = memref.alloca() : memref<!square>
  %blank = memref.load %m[] : memref<!square>
  %half = vector.insert %v, %blank[0] : !v into !square
  %full = vector.insert %w, %half[1] : !v into !square
  %turned = vector.transpose %full, [1, 0] : !square to !square
  %flat = vector.shape_cast %turned : !square to vector<4xi32>
  vector.print %flat : vector<4xi32>
  %row = vector.extract %turned[1] : !v from !square
  %lanes:2 = vector.to_elements %row : !v
  vector.print %lanes#0 : i32
  %last = vector.extract %row[%c1] : i32 from !v
  vector.print %last : i32
  return
}

// -----
// Only the rows of a vector are padded, and its bits are packed.
// CHECK: 7 1
func.func @main() {
  %c0 = arith.constant 0 : index
  %sevens = arith.constant dense<7> : vector<3x3xi32>
  %bytes = memref.alloc() {alignment = 64} : memref<48xi8>
  %m = memref.view %bytes[%c0][] : memref<48xi8> to memref<vector<3x3xi32>>
  memref.store %sevens, %m[] : memref<vector<3x3xi32>>
  %square = memref.load %m[] : memref<vector<3x3xi32>>
  %x = vector.extract %square[2, 2] : i32 from vector<3x3xi32>
  vector.print %x : i32
  %ones = arith.constant dense<true> : vector<8xi1>
  %byte = memref.alloc() : memref<1xi8>
  %n = memref.view %byte[%c0][] : memref<1xi8> to memref<vector<8xi1>>
  memref.store %ones, %n[] : memref<vector<8xi1>>
  %bits = memref.load %n[] : memref<vector<8xi1>>
  %y = vector.extract %bits[7] : i1 from vector<8xi1>
  vector.print %y : i1
  return
}

// -----
// CHECK: 4
!z = complex<f32>
func.func @main() {
  %c1 = arith.constant 1 : index
  %z = complex.constant [3.0 : f32, 4.0 : f32] : !z
  %re = complex.re %z : !z
  %im = complex.im %z : !z
  %swapped = complex.create %im, %re : !z
  %t = tensor.from_elements %z, %swapped : tensor<2x!z>
  %second = tensor.extract %t[%c1] : tensor<2x!z>
  %part = complex.re %second : !z
  %x = arith.fptosi %part : f32 to i32
  vector.print %x : i32
  return
}

// -----
// The stand-in for what is not computed is never printed.
// CHECK: 'vector.print' op needs a value that the interpreter does not compute
func.func @main() {
  %v = arith.constant dense<[11, 12]> : vector<2xi32>
  %sum = vector.reduction <add>, %v : vector<2xi32> into i32
  vector.print %sum : i32
  return
}

// -----
// Nor does it choose what is printed.
// CHECK: 'scf.if' op needs a value that the interpreter does not compute
func.func @main() {
  %v = arith.constant dense<true> : vector<2xi1>
  %all = vector.reduction <and>, %v : vector<2xi1> into i1
  scf.if %all {
    vector.print %v : vector<2xi1>
  }
  return
}
