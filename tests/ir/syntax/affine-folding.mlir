// RUN: bufd-opt %s --allow-unregistered-dialect --mlir-print-local-scope -o %t
// RUN: mlir-opt %s --allow-unregistered-dialect --mlir-print-local-scope | diff - %t
// Affine expressions are simplified as they are read, to what mlir-opt makes of them.

"mine.order"() {map = affine_map<(x, y)[m, n] -> (y + 7 + x - 7, n * m, m + x, x + x + 3 + x + x)>} : () -> ()
"mine.constants"() {map = affine_map<() -> (9 floordiv -2, 9 ceildiv -2, -9 floordiv -2, -9 ceildiv -2, -9 mod 4, 9 mod -4, 9 floordiv 0)>} : () -> ()
"mine.quotients"() {map = affine_map<(x, y) -> (x * 12 floordiv 3, x * 12 ceildiv -4, x * 12 floordiv 5, (x * 6 + y) floordiv 3, (x * 6 + y) ceildiv 3, (y + 9) floordiv 3)>} : () -> ()
"mine.remainders"() {map = affine_map<(x, y)[n] -> (x * n * 6 mod 3, (x * 6 + y) mod 3, (y + x * 6) mod 3, x mod 12 mod 3, x mod 12 mod 5, x * 6 mod 9 mod 3)>} : () -> ()
"mine.hidden_remainders"() {map = affine_map<(x, y)[n] -> (x - x floordiv 3 * 3, x + y - y floordiv 3 * 3, x - x floordiv n * n, x - y floordiv 3 * 3, x - x floordiv 3 * 2)>} : () -> ()

// The first mention of a value decides whether it is a dimension or a symbol.
func.func @both_ways(%m: memref<?x?xf32>, %n: index) {
  %0 = affine.load %m[%n, symbol(%n)] : memref<?x?xf32>
  %1 = affine.load %m[symbol(%n), %n + 1] : memref<?x?xf32>
  affine.parallel (%i, %j) = (%n, symbol(%n)) to (min(%n, symbol(%n)), symbol(%n) + %n) {
    %2 = affine.load %m[%i, symbol(%i)] : memref<?x?xf32>
  }
  return
}
