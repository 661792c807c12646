// Each part has a module, a line "// after", and a wrong form of that module.
// RUN: csplit --quiet --prefix=%t %s '/^\/\/ -----$/' '{*}' && rm %t00
// RUN: for part in %t??; do sed '/^\/\/ after$/q' $part >%t.before; sed '1,/^\/\/ after$/d' $part >%t.after; not bufd check %t.before %t.after 2>&1 | FileCheck $part || exit; done

// -----
// CHECK: after:3:8: error: 'memref.load' op reads other contents than the original does
// CHECK: after:2:3: note: last written here
// CHECK: after:5:3: note: so 'func.return' has {{.*}} in place of {{.*}} as result 0
// CHECK: before:{{.*}} note: the original has result 0 here
// CHECK-NEXT: return %sum
// CHECK: note: in a call of @f with seed 1, argument 0 of sizes 4, argument 2 =
func.func @f(%t: tensor<?xf32>, %x: f32, %i: index) -> f32 {
  %u = tensor.insert %x into %t[%i] : tensor<?xf32>
  %old = tensor.extract %t[%i] : tensor<?xf32>
  %sum = arith.addf %old, %x : f32
  return %sum : f32
}
// after
func.func @f(%t: memref<?xf32>, %x: f32, %i: index) -> f32 {
  memref.store %x, %t[%i] : memref<?xf32>
  %a = memref.load %t[%i] : memref<?xf32>
  %sum = arith.addf %a, %x : f32
  return %sum : f32
}

// -----
// Only one value of the argument leads to the fault.
// CHECK: error: 'memref.dealloc' op frees a buffer twice
// CHECK: note: first freed here
// CHECK: argument 0 = 1234
func.func @f(%n: i32) {
  %rare = arith.constant 1234 : i32
  %is_rare = arith.cmpi eq, %n, %rare : i32
  return
}
// after
func.func @f(%n: i32) {
  %rare = arith.constant 1234 : i32
  %is_rare = arith.cmpi eq, %n, %rare : i32
  %m = memref.alloc() : memref<4xf32>
  scf.if %is_rare {
    memref.dealloc %m : memref<4xf32>
  }
  memref.dealloc %m : memref<4xf32>
  return
}

// -----
// CHECK: error: 'linalg.fill' op writes to a read-only argument
func.func @f(%t: tensor<1000000xf32> {bufferization.writable = false}, %x: f32) -> tensor<1000000xf32> {
  %r = linalg.fill ins(%x : f32) outs(%t : tensor<1000000xf32>) -> tensor<1000000xf32>
  return %r : tensor<1000000xf32>
}
// after
func.func @f(%t: memref<1000000xf32>, %x: f32) -> memref<1000000xf32> {
  linalg.fill ins(%x : f32) outs(%t : memref<1000000xf32>)
  return %t : memref<1000000xf32>
}

// -----
// Two live buffers share the last bytes of one of them.
// CHECK: after:10:3: error: 'linalg.matmul' op reads other contents than the original does
// CHECK: after:9:3: note: last written here
func.func @f(%a: tensor<512x512xf32>, %c: tensor<512x512xf32>) -> tensor<512x512xf32> {
  %x = math.exp %a : tensor<512x512xf32>
  %y = math.tanh %a : tensor<512x512xf32>
  %r = linalg.matmul ins(%x, %y : tensor<512x512xf32>, tensor<512x512xf32>) outs(%c : tensor<512x512xf32>) -> tensor<512x512xf32>
  return %r : tensor<512x512xf32>
}
// after
!m = memref<512x512xf32>
func.func @f(%a: !m, %c: !m) -> !m {
  %0 = arith.constant 0 : index
  %near = arith.constant 1048572 : index
  %arena = memref.alloc() : memref<2097152xi8>
  %x = memref.view %arena[%0][] : memref<2097152xi8> to !m
  %y = memref.view %arena[%near][] : memref<2097152xi8> to !m
  linalg.exp ins(%a : !m) outs(%x : !m)
  linalg.tanh ins(%a : !m) outs(%y : !m)
  linalg.matmul ins(%x, %y : !m, !m) outs(%c : !m)
  return %c : !m
}

// -----
// CHECK: error: 'linalg.matmul' op writes to a buffer that overlaps one that it reads
!t = tensor<512x512xf32>
func.func @f(%a: !t, %b: !t) -> !t {
  %r = linalg.matmul ins(%a, %b : !t, !t) outs(%a : !t) -> !t
  return %r : !t
}
// after
!m = memref<512x512xf32>
func.func @f(%a: !m, %b: !m) -> !m {
  linalg.matmul ins(%a, %b : !m, !m) outs(%a : !m)
  return %a : !m
}

// -----
// CHECK: error: 'linalg.matmul' op reads contents that were never written
// CHECK: after:3:8: note: allocated here
!t = tensor<512x512xf32>
func.func @f(%a: !t) -> !t {
  %zeros = arith.constant dense<0.0> : !t
  %r = linalg.matmul ins(%a, %a : !t, !t) outs(%zeros : !t) -> !t
  return %r : !t
}
// after
!m = memref<512x512xf32>
func.func @f(%a: !m) -> !m {
  %r = memref.alloc() : !m
  linalg.matmul ins(%a, %a : !m, !m) outs(%r : !m)
  return %r : !m
}

// -----
// A transpose is lost, in a module whose result is strictly undefined.
// CHECK: error: 'linalg.matmul' op reads
!t = tensor<512x512xf32>
func.func @f(%a: !t) -> !t {
  %e = tensor.empty() : !t
  %b = linalg.transpose ins(%a : !t) outs(%e : !t) permutation = [1, 0]
  %r = linalg.matmul ins(%a, %b : !t, !t) outs(%e : !t) -> !t
  return %r : !t
}
// after
!m = memref<512x512xf32>
func.func @f(%a: !m) -> !m {
  %r = memref.alloc() : !m
  linalg.matmul ins(%a, %a : !m, !m) outs(%r : !m)
  return %r : !m
}

// -----
// CHECK: error: 'linalg.fill' op writes what a parallel iteration writes
// CHECK: note: written here
func.func @f(%m: memref<4x100000xf32>, %x: f32) {
  linalg.fill ins(%x : f32) outs(%m : memref<4x100000xf32>)
  return
}
// after
func.func @f(%m: memref<4x100000xf32>, %x: f32) {
  scf.forall (%i) = (0) to (75000) step (25000) {
    %tile = memref.subview %m[0, %i] [4, 25001] [1, 1] : memref<4x100000xf32> to memref<4x25001xf32, strided<[100000, 1], offset: ?>>
    linalg.fill ins(%x : f32) outs(%tile : memref<4x25001xf32, strided<[100000, 1], offset: ?>>)
  }
  return
}

// -----
// A nest of scalar loops that is too long to run reads a buffer that was written too early.
// CHECK: error: 'affine.load' op reads other contents than the original does
// CHECK: after:2:3: note: last written here
func.func @f(%m: memref<9000x9000xf32>, %x: f32) -> f32 {
  %r = affine.for %i = 0 to 9000 iter_args(%a = %x) -> f32 {
    %s = affine.for %j = 0 to 9000 iter_args(%b = %a) -> f32 {
      %v = affine.load %m[%i, %j] : memref<9000x9000xf32>
      %c = arith.addf %b, %v : f32
      affine.yield %c : f32
    }
    affine.yield %s : f32
  }
  affine.store %x, %m[17, 4000] : memref<9000x9000xf32>
  return %r : f32
}
// after
func.func @f(%m: memref<9000x9000xf32>, %x: f32) -> f32 {
  affine.store %x, %m[17, 4000] : memref<9000x9000xf32>
  %r = affine.for %i = 0 to 9000 iter_args(%a = %x) -> f32 {
    %s = affine.for %j = 0 to 9000 iter_args(%b = %a) -> f32 {
      %v = affine.load %m[%i, %j] : memref<9000x9000xf32>
      %c = arith.addf %b, %v : f32
      affine.yield %c : f32
    }
    affine.yield %s : f32
  }
  return %r : f32
}

// -----
// CHECK: error: 'func.call' op has 0 in place of 2 as an operand of a call of @show, at [1]
func.func private @show(tensor<2xi32>)
func.func @f() {
  %t = arith.constant dense<[0, 2]> : tensor<2xi32>
  call @show(%t) : (tensor<2xi32>) -> ()
  return
}
// after
func.func private @show(memref<2xi32>)
func.func @f() {
  %0 = arith.constant 0 : i32
  %m = memref.alloca() : memref<2xi32>
  linalg.fill ins(%0 : i32) outs(%m : memref<2xi32>)
  call @show(%m) : (memref<2xi32>) -> ()
  return
}

// -----
// CHECK: error: 'func.return' op has 5 in place of {{.*}} as the contents of @state, at [0]
ml_program.global private mutable @state(dense<5> : tensor<2xi32>) : tensor<2xi32>
func.func @f(%t: tensor<2xi32>) {
  ml_program.global_store @state = %t : tensor<2xi32>
  return
}
// after
memref.global "private" @state : memref<2xi32> = dense<5>
func.func @f(%t: memref<2xi32>) {
  return
}

// -----
// CHECK: after:2:8: error: 'memref.alloc' op allocates a buffer that is never freed; 1 of 2
func.func @f() {
  return
}
// after
func.func @f() {
  %a = memref.alloc() : memref<2xi32>
  %b = memref.alloc() : memref<2xi32>
  memref.dealloc %b : memref<2xi32>
  return
}

// -----
// The code counts on a layout that the type does not promise.
// CHECK: error: 'memref.cast' op gives a value that does not have its type
// CHECK: seed 2
func.func @f(%t: tensor<4x4xf32>) -> tensor<4x4xf32> {
  return %t : tensor<4x4xf32>
}
// after
func.func @f(%t: memref<4x4xf32, strided<[?, ?], offset: ?>>) -> memref<4x4xf32> {
  %r = memref.cast %t : memref<4x4xf32, strided<[?, ?], offset: ?>> to memref<4x4xf32>
  return %r : memref<4x4xf32>
}

// -----
// One accumulator feeds the other.
// CHECK: error: 'linalg.generic' op reads other contents
!m = memref<9000000xf32>
#all = affine_map<(i) -> (i)>
#one = affine_map<(i) -> ()>
func.func @f(%a: !m, %b: !m, %s: memref<f32>) {
  %t = memref.alloca() : memref<f32>
  memref.copy %s, %t : memref<f32> to memref<f32>
  linalg.generic {indexing_maps = [#all, #one, #one], iterator_types = ["reduction"]}
      ins(%a : !m) outs(%s, %t : memref<f32>, memref<f32>) {
  ^bb0(%x: f32, %p: f32, %q: f32):
    %u = arith.addf %p, %q : f32
    %v = arith.addf %x, %q : f32
    linalg.yield %u, %v : f32, f32
  }
  return
}
// after
!m = memref<9000000xf32>
#all = affine_map<(i) -> (i)>
#one = affine_map<(i) -> ()>
func.func @f(%a: !m, %b: !m, %s: memref<f32>) {
  %t = memref.alloca() : memref<f32>
  memref.copy %s, %t : memref<f32> to memref<f32>
  linalg.generic {indexing_maps = [#all, #one, #one], iterator_types = ["reduction"]}
      ins(%b : !m) outs(%s, %t : memref<f32>, memref<f32>) {
  ^bb0(%x: f32, %p: f32, %q: f32):
    %u = arith.addf %p, %q : f32
    %v = arith.addf %x, %q : f32
    linalg.yield %u, %v : f32, f32
  }
  return
}

// -----
// A large function gets sizes that differ too.
// CHECK: error: {{.*}} has the sizes
!m = memref<2048x2048xf32>
func.func @f(%a: memref<?x?xf32>, %large: !m) -> memref<?xf32> {
  %dim = arith.constant 0 : index
  %n = memref.dim %a, %dim : memref<?x?xf32>
  %r = memref.alloc(%n) : memref<?xf32>
  linalg.exp ins(%large : !m) outs(%large : !m)
  return %r : memref<?xf32>
}
// after
!m = memref<2048x2048xf32>
func.func @f(%a: memref<?x?xf32>, %large: !m) -> memref<?xf32> {
  %dim = arith.constant 1 : index
  %n = memref.dim %a, %dim : memref<?x?xf32>
  %r = memref.alloc(%n) : memref<?xf32>
  linalg.exp ins(%large : !m) outs(%large : !m)
  return %r : memref<?xf32>
}

// -----
// Text is compared as well as values.
// CHECK: error: 'vector.print' op has a printed text that is not the original's
func.func @f() {
  vector.print str "yes"
  return
}
// after
func.func @f() {
  vector.print str "no"
  return
}

// -----
// A global that has become a constant is still compared.
// CHECK: error: {{.*}} as the contents of @g
ml_program.global private mutable @g(dense<1.0> : tensor<4xf32>) : tensor<4xf32>
func.func @f(%a: tensor<4xf32>) {
  ml_program.global_store @g = %a : tensor<4xf32>
  return
}
// after
memref.global "private" constant @g : memref<4xf32> = dense<1.0>
func.func @f(%a: memref<4xf32>) {
  return
}

// -----
// The sums of the rows and of the columns have changed places.
// CHECK: error:
!m = memref<4096x4096xf32>
!v = memref<4096xf32>
#maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>, affine_map<(i, j) -> (j)>]
func.func @f(%a: !m, %r: !v, %c: !v) {
  %zero = arith.constant 0.0 : f32
  linalg.fill ins(%zero : f32) outs(%r : !v)
  linalg.fill ins(%zero : f32) outs(%c : !v)
  linalg.generic {indexing_maps = #maps, iterator_types = ["reduction", "reduction"]}
      ins(%a : !m) outs(%r, %c : !v, !v) {
  ^bb0(%x: f32, %p: f32, %q: f32):
    %u = arith.addf %x, %p : f32
    %v = arith.addf %x, %q : f32
    linalg.yield %u, %v : f32, f32
  }
  return
}
// after
!m = memref<4096x4096xf32>
!v = memref<4096xf32>
#maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>, affine_map<(i, j) -> (j)>]
func.func @f(%a: !m, %r: !v, %c: !v) {
  %zero = arith.constant 0.0 : f32
  linalg.fill ins(%zero : f32) outs(%r : !v)
  linalg.fill ins(%zero : f32) outs(%c : !v)
  linalg.generic {indexing_maps = #maps, iterator_types = ["reduction", "reduction"]}
      ins(%a : !m) outs(%c, %r : !v, !v) {
  ^bb0(%x: f32, %p: f32, %q: f32):
    %u = arith.addf %x, %p : f32
    %v = arith.addf %x, %q : f32
    linalg.yield %u, %v : f32, f32
  }
  return
}

// -----
// Elements that are vectors are made up and compared lane by lane.
// CHECK: 'func.return' {{(op )?}}has {{.*}} in place of {{.*}} as the contents of argument 0, at [2]
func.func @f(%m: memref<3xvector<2xi32>>, %v: vector<2xi32>) {
  %c2 = arith.constant 2 : index
  memref.store %v, %m[%c2] : memref<3xvector<2xi32>>
  return
}
// after
func.func @f(%m: memref<3xvector<2xi32>>, %v: vector<2xi32>) {
  return
}

// -----
// So they are in a run that is long enough for fingerprints.
// CHECK: 'func.return' {{(op )?}}has 2 in place of 1 as result 0
func.func @f(%large: tensor<1000000xf32>) -> (tensor<70xvector<2xi32>>, index) {
  %v = arith.constant dense<1> : vector<2xi32>
  %t = tensor.generate {
  ^bb0(%i: index):
    tensor.yield %v : vector<2xi32>
  } : tensor<70xvector<2xi32>>
  %c0 = arith.constant 0 : index
  return %t, %c0 : tensor<70xvector<2xi32>>, index
}
// after
func.func @f(%large: tensor<1000000xf32>) -> (tensor<70xvector<2xi32>>, index) {
  %v = arith.constant dense<2> : vector<2xi32>
  %t = tensor.splat %v : tensor<70xvector<2xi32>>
  %c0 = arith.constant 0 : index
  return %t, %c0 : tensor<70xvector<2xi32>>, index
}
