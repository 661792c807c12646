// RUN: bufd-opt %s --split-input-file --verify-diagnostics --allow-unregistered-dialect

// expected-error @below {{value '%x' is not defined}}
"t.use"(%x) : (i1) -> ()

// -----

// expected-error @below {{value '%x' is not defined}}
"t.use"(%x) ({
  %x = "t.def"() : () -> i1
}) : (i1) -> ()

// -----

"t.region"() ({
  %x = "t.def"() : () -> i1
}) : () -> ()
// expected-error @below {{value '%x' is not defined}}
"t.use"(%x) : (i1) -> ()

// -----

// expected-note @below {{first definition}}
%x = "t.def"() : () -> i1
// expected-error @below {{'%x' is defined twice}}
%x = "t.def"() : () -> i1

// -----

// expected-error @below {{is used as 'i2', but has type 'i1'}}
"t.use"(%x) : (i2) -> ()
// expected-note @below {{defined here}}
%x = "t.def"() : () -> i1

// -----

%x = "t.def"() : () -> i1
// expected-error @below {{has no result #1}}
"t.use"(%x#1) : (i1) -> ()

// -----

// expected-error @below {{names (2) and of the op's results (1)}}
%x:2 = "t.def"() : () -> i1

// -----

// expected-error @below {{cannot stand for 0 results}}
%x:0 = "t.def"() : () -> ()

// -----

// expected-error @below {{operands (0) and of their types (1)}}
"t.use"() : (i1) -> ()

// -----

// expected-error @below {{expected a function type}}
"t.use"() : i1

// -----

func.func @f() {
^outer:
  // expected-error @below {{block '^outer' is not defined in this region}}
  "t.region"() ({ "t.jump"()[^outer] : () -> () }) : () -> ()
}

// -----

"t.region"() ({
^a:
// expected-error @below {{block '^a' is defined twice}}
^a:
}) : () -> ()

// -----

func.func @f(%a: i1) {
// expected-error @below {{entry block cannot have a label}}
^a:
}

// -----

// expected-error @below {{'func.return' has no properties}}
"func.return"() <{a = 1}> : () -> ()

// -----

// expected-error @below {{must be a dictionary}}
"arith.constant"() <1> : () -> i64

// -----

// expected-error @below {{cannot be empty}}
""() : () -> ()

// -----

// expected-error @below {{'#never' is never defined}}
"t.op"() : () -> () loc(#never)

// -----

// expected-error @below {{expected a location}}
"t.op"() : () -> () loc(#one)
#one = 1
