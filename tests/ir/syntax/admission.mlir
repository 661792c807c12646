// RUN: bufd-opt %s --split-input-file --verify-diagnostics

// mlir-opt has these dialects, so they need no flag.
%0 = "llvm.mlir.zero"() {space = #gpu.address_space<global>} : () -> !llvm.ptr

// -----

// expected-error @below {{op 'mine.op' is of an unregistered dialect, which needs --allow-unregistered-dialect}}
"mine.op"() : () -> ()

// -----

// expected-error @below {{type '!mine' is of an unregistered dialect}}
!t = !mine.type

// -----

// expected-error @below {{attribute '#mine' is of an unregistered dialect}}
#a = #mine<"text">

// -----

// expected-error @below {{dialect 'arith' has no op 'arith.constnat'; did you mean 'arith.constant'?}}
"arith.constnat"() : () -> ()

// -----

// expected-error @below {{--mlir-print-op-generic}}
%0 = llvm.mlir.zero : !llvm.ptr

// -----

func.func @f() {
  // expected-error @below {{did you mean 'func.return'?}}
  retrun
}
