// The parts that compile are printed, lines keep their numbers, and parts share no names.
// RUN: not bufd-opt %s --split-input-file >%t 2>%t.errors
// RUN: not mlir-opt %s --split-input-file 2>/dev/null | cmp - %t
// RUN: FileCheck %s <%t.errors

!element = f32
func.func private @first(!element)

// -----

// CHECK: split.mlir:[[@LINE+1]]:{{[0-9]+}}: error: {{.*}}element
func.func private @second(!element)

// -----
// -----// The next part starts in this line.

!element = i8
func.func private @first(!element)

// -----

func.func @last() {
  // CHECK: split.mlir:[[@LINE+1]]:3: error: 'func.call' op cannot find callee 'first'
  call @first() : () -> ()
  return
}
