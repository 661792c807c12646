// Each part has a module, a line "// after", and a form of it that the check cannot judge.
// RUN: csplit --quiet --prefix=%t %s '/^\/\/ -----$/' '{*}' && rm %t00
// RUN: for part in %t??; do sed '/^\/\/ after$/q' $part >%t.before; sed '1,/^\/\/ after$/d' $part >%t.after; bufd check --allow-unregistered-dialect %t.before %t.after 2>%t.err; [ $? = 2 ] && FileCheck $part <%t.err || exit; done

// -----
// CHECK: warning: the check cannot decide: 'arith.mulf' op computes what the original does not
!t = tensor<9000x9000xf32>
func.func @f(%a: !t) -> !t {
  %r = arith.addf %a, %a : !t
  return %r : !t
}
// after
!t = tensor<9000x9000xf32>
func.func @f(%a: !t) -> !t {
  %two = arith.constant dense<2.0> : !t
  %r = arith.mulf %a, %two : !t
  return %r : !t
}

// -----
// CHECK: the original is undefined on every input that was tried: 'cf.assert' op fails
func.func @f(%n: index) {
  %no = arith.cmpi ne, %n, %n : index
  cf.assert %no, "never"
  return
}
// after
func.func @f(%n: index) {
  return
}

// -----
// CHECK: result 0 is undefined, as is all else that can be seen
func.func @f() -> tensor<4xf32> {
  %e = tensor.empty() : tensor<4xf32>
  return %e : tensor<4xf32>
}
// after
func.func @f() -> memref<4xf32> {
  %e = memref.alloc() : memref<4xf32>
  return %e : memref<4xf32>
}

// -----
// CHECK: may be partly undefined
func.func @f(%part: tensor<9000x9000xf32>) -> tensor<9001x9000xf32> {
  %e = tensor.empty() : tensor<9001x9000xf32>
  %r = tensor.insert_slice %part into %e[0, 0] [9000, 9000] [1, 1] : tensor<9000x9000xf32> into tensor<9001x9000xf32>
  return %r : tensor<9001x9000xf32>
}
// after
func.func @f(%part: tensor<9000x9000xf32>) -> tensor<9001x9000xf32> {
  %e = tensor.empty() : tensor<9001x9000xf32>
  return %e : tensor<9001x9000xf32>
}

// -----
// CHECK: 'my.lowered' op does not correspond to what the original runs
func.func @f(%x: f32) -> f32 {
  return %x : f32
}
// after
func.func @f(%x: f32) -> f32 {
  %y = "my.lowered"(%x) : (f32) -> f32
  return %y : f32
}

// -----
// CHECK: the other module has no function that corresponds to this one
func.func @f(%x: f32) {
  return
}
// after
func.func @f(%x: i32) {
  return
}

// -----
// CHECK: takes more work than a run may do
func.func @f() {
  return
}
// after
func.func @f() {
  %n = arith.constant 1000000000000 : index
  scf.forall (%i) in (%n) {
  }
  return
}

// -----
// CHECK: after:1:1: error:
func.func @f() {
  return
}
// after
?

// -----
// No stand-in is so large, so both take the same side.
// CHECK: 'scf.if' op has a condition or an index that may differ
func.func @f(%a: f32, %b: f32) {
  %e = math.exp %a : f32
  %limit = arith.constant 2.0 : f32
  %is_large = arith.cmpf ogt, %e, %limit : f32
  scf.if %is_large {
    vector.print %a : f32
  }
  return
}
// after
func.func @f(%a: f32, %b: f32) {
  %e = math.exp %b : f32
  %limit = arith.constant 2.0 : f32
  %is_large = arith.cmpf ogt, %e, %limit : f32
  scf.if %is_large {
    vector.print %a : f32
  }
  return
}

// -----
// The attributes of an unknown op may be its parameters.
// CHECK: 'x.op' op does not correspond
func.func @f() {
  "x.op"() {k = 1} : () -> ()
  return
}
// after
func.func @f() {
  "x.op"() {k = 2} : () -> ()
  return
}

// -----
// One key names two blobs.
// CHECK: a resource has other contents
func.func @f() -> tensor<1xi32> {
  %c = arith.constant dense_resource<w> : tensor<1xi32>
  return %c : tensor<1xi32>
}
{-# dialect_resources: {builtin: {w: "0x0400000001000000"}} #-}
// after
func.func @f() -> tensor<1xi32> {
  %c = arith.constant dense_resource<w> : tensor<1xi32>
  return %c : tensor<1xi32>
}
{-# dialect_resources: {builtin: {w: "0x0400000002000000"}} #-}

// -----
// Updating in place is right here, so it must be no finding.
// CHECK: 'memref.load' op computes what the original does not
!m = memref<9000000xf32>
func.func @f(%a: !m) {
  %old = bufferization.clone %a : !m to !m
  affine.for %i = 0 to 9000000 {
    %x = memref.load %old[%i] : !m
    %y = arith.mulf %x, %x : f32
    memref.store %y, %a[%i] : !m
  }
  return
}
// after
!m = memref<9000000xf32>
func.func @f(%a: !m) {
  %old = bufferization.clone %a : !m to !m
  affine.for %i = 0 to 9000000 {
    %x = memref.load %a[%i] : !m
    %y = arith.mulf %x, %x : f32
    memref.store %y, %a[%i] : !m
  }
  return
}

// -----
// It gives up after a sample of the iterations.
// CHECK: 'affine.parallel' op takes more work than a run may do
!m = memref<2048x2048xf32>
func.func @f(%a: !m, %c: !m) {
  affine.parallel (%i, %j) = (0, 0) to (2048, 2048) {
    affine.for %k = 0 to 2048 {
      %x = memref.load %a[%i, %k] : !m
      memref.store %x, %c[%i, %j] : !m
    }
  }
  return
}
// after
!m = memref<2048x2048xf32>
func.func @f(%a: !m, %c: !m) {
  affine.parallel (%i, %j) = (0, 0) to (2048, 2048) {
    affine.for %k = 0 to 2048 {
      %x = memref.load %a[%i, %k] : !m
      memref.store %x, %c[%i, %j] : !m
    }
  }
  return
}

// -----
// An opaque op depends on the sizes of what it reads.
// CHECK: 'vector.reduction' op computes what the original does not
func.func @f() -> f32 {
  %ones = arith.constant dense<1.0> : vector<4xf32>
  %sum = vector.reduction <add>, %ones : vector<4xf32> into f32
  return %sum : f32
}
// after
func.func @f() -> f32 {
  %ones = arith.constant dense<1.0> : vector<8xf32>
  %sum = vector.reduction <add>, %ones : vector<8xf32> into f32
  return %sum : f32
}
