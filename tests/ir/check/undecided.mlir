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
