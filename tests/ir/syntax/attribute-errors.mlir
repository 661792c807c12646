// RUN: bufd-opt %s --split-input-file --verify-diagnostics --allow-unregistered-dialect

// expected-error @below {{out of range for i8}}
#a = 256 : i8

// -----

// expected-error @below {{out of range for si8}}
#a = 128 : si8

// -----

// expected-error @below {{out of range for i8}}
#a = -129 : i8

// -----

// expected-error @below {{out of range for ui8}}
#a = -1 : ui8

// -----

// expected-error @below {{out of range for index}}
#a = 9223372036854775808 : index

// -----

// expected-error @below {{out of range for f16}}
#a = 0x10000 : f16

// -----

// expected-error @below {{needs a '.'}}
#a = 1 : f32

// -----

// expected-error @below {{cannot have a minus sign}}
#a = -0x1 : f32

// -----

// expected-error @below {{cannot have type i32}}
#a = 1.0 : i32

// -----

// expected-error @below {{not closed on its line}}
#a = "open

// -----

// expected-error @below {{unknown escape}}
#a = "\q"

// -----

// expected-error @below {{has the key "k" twice}}
#a = {k, k = 1}

// -----

// expected-error @below {{cannot be empty}}
#a = {"" = 1}

// -----

// expected-error @below {{attribute alias '#a' is not defined}}
#a = [#a]

// -----

// expected-error @below {{of whole bytes}}
#a = array<i3: 1>

// -----

// expected-error @below {{cannot have type i8}}
#a = array<i8: true>

// -----

// expected-error @below {{already refers to 1 : i64}}
#a = [distinct[0]<1>, distinct[0]<2>]

// -----

// expected-error @below {{one factor must be constant or symbolic}}
#a = affine_map<(i, j) -> (i * j)>

// -----

// expected-error @below {{a divisor must be}}
#a = affine_map<(i) -> (4 mod i)>

// -----

// expected-error @below {{'j' is neither}}
#a = affine_map<(i) -> (j)>

// -----

// expected-error @below {{'i' is declared twice}}
#a = affine_map<(i)[i] -> ()>

// -----

// expected-error @below {{expected '>=', '<=' or '=='}}
#a = affine_set<(i) : (i)>

// -----

// expected-error @below {{shape of tensor<2xi8>, but the type is tensor<3xi8>}}
#a = dense<[1, 2]> : tensor<3xi8>

// -----

// expected-error @below {{must all have the same shape}}
#a = dense<[[1], [2, 3]]> : tensor<2x1xi8>

// -----

// expected-error @below {{must all have the same shape}}
#a = dense<[1, [2]]> : tensor<2xi8>

// -----

// expected-error @below {{must all have the same shape}}
#a = dense<[[1], 2]> : tensor<2x1xi8>

// -----

// expected-error @below {{has no elements}}
#a = dense<> : tensor<1xi8>

// -----

// expected-error @below {{with a static shape}}
#a = dense<1> : tensor<?xi8>

// -----

// expected-error @below {{needs a shaped type}}
#a = dense<1> : i8

// -----

// expected-error @below {{out of range for i8}}
#a = dense<[300]> : tensor<200xi8>

// -----

// expected-error @below {{needs a '.'}}
#a = dense<[1]> : tensor<200xf32>

// -----

// expected-error @below {{expected '('}}
#a = dense<1.0> : tensor<complex<f32>>

// -----

// expected-error @below {{expected a string}}
#a = dense<1> : tensor<!t.text>

// -----

// expected-error @below {{3 bytes of hexadecimal data do not fill}}
#a = dense<"0x010203"> : tensor<2xi16>

// -----

// expected-error @below {{pairs of hexadecimal digits}}
#a = dense<"0x0G"> : tensor<1xi8>

// -----

// expected-error @below {{pairs of hexadecimal digits}}
#a = dense<"0x012"> : tensor<1xi8>

// -----

// expected-error @below {{index 1 of the sparse constant is outside}}
#a = sparse<[[0], [4]], [1, 2]> : tensor<4xi8>

// -----

// expected-error @below {{needs 2 coordinates}}
#a = sparse<[[0]], [1]> : tensor<4x4xi8>

// -----

// expected-error @below {{but the type is tensor<1xi8>}}
#a = sparse<[[0]], [1, 2]> : tensor<4xi8>

// -----

// expected-error @below {{expected a location}}
#a = loc(1)

// -----

// expected-error @below {{expected a blob}}
{-# dialect_resources: {builtin: {b: "0x03000000"}} #-}

// -----

// expected-error @below {{expected 'dialect_resources' or}}
{-# other: {} #-}
