// RUN: bufd-opt %s --split-input-file --verify-diagnostics

func.func @first(%a: f32) {
  // expected-error @below {{must be a signless integer}}
  %0 = arith.addi %a, %a : f32
  %1 = arith.muli %a, %a : f32
  return
}
module {
  func.func @second(%a: f32) {
    // expected-error @below {{must be a signless integer}}
    %0 = arith.addi %a, %a : f32
    return
  }
}

// -----

func.func @first(%a: f32) {
  // expected-error @below {{cannot find callee 'g' in symbol table}}
  call @g() : () -> ()
  call @h() : () -> ()
  return
}
module {
  func.func @second(%a: f32) {
    // expected-error @below {{cannot find callee 'g' in symbol table}}
    call @g() : () -> ()
    return
  }
}

// -----

func.func @outer() {
  builtin.module {
    func.func @inner() {
      // expected-error @below {{cannot find callee 'g' in symbol table}}
      func.call @g() : () -> ()
      return
    }
  }
  // expected-error @below {{cannot find callee 'h' in symbol table}}
  call @h() : () -> ()
  return
}
