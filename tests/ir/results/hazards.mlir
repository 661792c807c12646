// A result stays if a copy of it would fault or behave otherwise. The others are converted.
// RUN: bufd-opt %s --buffer-results-to-out-params --verify-diagnostics -o /dev/null
// RUN: differential --file %s --passes buffer-results-to-out-params | grep '0 failed, 0 refused'
// RUN: differential --file %s --passes 'buffer-results-to-out-params{hoist-static-allocs}' | grep '0 failed, 0 refused'
!m = memref<4xi32>
!any = memref<4xi32, strided<[?], offset: ?>>
!wide = memref<4xi32, strided<[2]>>

func.func private @sevens() -> !m {
  %seven = arith.constant 7 : i32
  %m = memref.alloc() : !m
  linalg.fill ins(%seven : i32) outs(%m : !m)
  return %m : !m
}

func.func private @fits() -> memref<2x2xi32, strided<[1, 2]>> {
  %m = call @sevens() : () -> !m
  %v = memref.reinterpret_cast %m to offset: [0], sizes: [2, 2], strides: [1, 2] : !m to memref<2x2xi32, strided<[1, 2]>>
  return %v : memref<2x2xi32, strided<[1, 2]>>
}

// expected-warning @below {{it may overlap itself or reach past its allocation}}
func.func private @overruns() -> !any {
  %m = call @sevens() : () -> !m
  %v = memref.reinterpret_cast %m to offset: [1], sizes: [4], strides: [1] : !m to memref<4xi32, strided<[1], offset: 1>>
  %any = memref.cast %v : memref<4xi32, strided<[1], offset: 1>> to !any
  return %any : !any
}

// expected-warning @below {{it may overlap itself or reach past its allocation}}
func.func private @repeats(%stride: index) -> !any {
  %c0 = arith.constant 0 : index
  %m = call @sevens() : () -> !m
  %v = memref.subview %m[%c0] [4] [%stride] : !m to !any
  return %v : !any
}

// expected-warning @below {{a caller looks at its layout}}
func.func private @has_layout() -> !any {
  %m = memref.alloc() : !wide
  %any = memref.cast %m : !wide to !any
  return %any : !any
}

// expected-warning @below {{it may be poison, freed}}
func.func private @ended_stack() -> !m {
  %m = memref.alloca_scope -> !m {
    %t = memref.alloca() : !m
    memref.alloca_scope.return %t : !m
  }
  return %m : !m
}

// expected-warning @below {{it may overlap itself or reach past its allocation}}
func.func private @first(%a: !any, %b: !any) -> !any {
  return %a : !any
}

func.func private @second(%a: !any, %b: !any) -> !any {
  return %b : !any
}

func.func private @hands_on(%a: !any, %b: !any) {
  %x = call @first(%a, %b) : (!any, !any) -> !any
  %y = call @second(%a, %b) : (!any, !any) -> !any
  return
}

// expected-warning @below {{it may be poison, freed}}
func.func private @given_in_cycle(%a: !m) -> !m {
  return %a : !m
}

// expected-warning @below {{it may be poison, freed}}
func.func private @recurses(%again: i1) -> !m {
  scf.if %again {
    %false = arith.constant false
    %inner = func.call @recurses(%false) : (i1) -> !m
    %same = func.call @given_in_cycle(%inner) : (!m) -> !m
  }
  %nothing = ub.poison : !m
  return %nothing : !m
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %nine = arith.constant 9 : i32
  %true = arith.constant true

  %fits = call @fits() : () -> memref<2x2xi32, strided<[1, 2]>>
  %0 = memref.load %fits[%c1, %c1] : memref<2x2xi32, strided<[1, 2]>>
  vector.print %0 : i32

  %overruns = call @overruns() : () -> !any
  %1 = memref.load %overruns[%c1] : !any
  vector.print %1 : i32

  %repeats = call @repeats(%c0) : (index) -> !any
  memref.store %nine, %repeats[%c0] : !any
  %2 = memref.load %repeats[%c1] : !any
  vector.print %2 : i32

  %has_layout = call @has_layout() : () -> !any
  %3:4 = memref.extract_strided_metadata %has_layout : !any -> memref<i32>, index, index, index
  vector.print %3#3 : index

  %ended = call @ended_stack() : () -> !m
  %sevens = call @sevens() : () -> !m
  %plain = memref.cast %sevens : !m to !any
  call @hands_on(%overruns, %plain) : (!any, !any) -> ()
  %nothing = call @recurses(%true) : (i1) -> !m
  return
}
