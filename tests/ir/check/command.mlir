// Results that are dropped or become out-parameters, a new name, and a block that never runs.
// RUN: sed -n 's|^// AFTER: ||p' %s >%t.after
// RUN: bufd check %s %t.after 2>&1 | FileCheck %s
// CHECK: after:4:{{.*}} remark: the check never reached the block that starts here
// CHECK: The modules agree: 1 function on 32 inputs, 0 by fingerprints.

// RUN: sed /memref.copy/d %t.after >%t.wrong
// RUN: not bufd check %s %t.wrong --seed=7 --seeds=1 --diagnostics-format=json 2>&1 | FileCheck %s --check-prefix=JSON
// JSON: {"severity":"error","code":"check",{{.*}}with seed 7
// RUN: not bufd check %s %t.wrong --diagnostics-format=sarif 2>&1 | FileCheck %s --check-prefix=SARIF
// SARIF: "ruleId":"check"

// RUN: bufd check %s 2>%t.err; [ $? = 2 ] && grep 'needs two files' %t.err
// RUN: bufd check %s %t.missing 2>%t.err; [ $? = 2 ] && grep missing %t.err
// RUN: bufd check --help | grep -e --seeds

func.func @f(%a: tensor<4xf32>, %b: tensor<4xf32>, %n: index) -> (tensor<4xf32>, index, tensor<4xf32>) {
  return %a, %n, %b : tensor<4xf32>, index, tensor<4xf32>
}

// AFTER: func.func @renamed(%a: memref<4xf32>, %b: memref<4xf32>, %n: index, %out: memref<4xf32>) -> index {
// AFTER:   memref.copy %b, %out : memref<4xf32> to memref<4xf32>
// AFTER:   %never = arith.cmpi ne, %n, %n : index
// AFTER:   scf.if %never { vector.print %n : index }
// AFTER:   return %n : index
// AFTER: }
