// RUN: bufd-opt %s --split-input-file --verify-diagnostics --allow-unregistered-dialect

// expected-error @below {{expected a type, but found 'f33'}}
!t = f33

// -----

// expected-error @below {{at most 16777215 bits}}
!t = i99999999999

// -----

// expected-error @below {{size does not fit}}
!t = tensor<99999999999999999999xf32>

// -----

// expected-error @below {{expected 'x'}}
!t = tensor<4f32>

// -----

// expected-error @below {{must be positive constants}}
!t = vector<0xf32>

// -----

// expected-error @below {{must be positive constants}}
!t = vector<?xf32>

// -----

// expected-error @below {{cannot be the element type of a tensor}}
!t = tensor<2xtensor<f32>>

// -----

// expected-error @below {{cannot be the element type of a complex}}
!t = complex<index>

// -----

// expected-error @below {{unranked tensor cannot have an encoding}}
!t = tensor<*xf32, 1>

// -----

// expected-error @below {{unranked memref cannot have a layout}}
!t = memref<*xf32, strided<[]>>

// -----

// expected-error @below {{layout has 1 dimensions, but the memref has 2}}
!t = memref<2x2xf32, strided<[1]>>

// -----

// expected-error @below {{comes before its memory space}}
!t = memref<2xf32, 1, strided<[1]>>

// -----

// expected-error @below {{only one memory space}}
!t = memref<2xf32, 1, 2>

// -----

// expected-error @below {{cannot be a memory space}}
!t = memref<2xf32, 1.0>

// -----

// expected-error @below {{type alias '!u' is not defined}}
!t = !u

// -----

// expected-error @below {{expected ')', but found '>'}}
!t = !t.x<(>

// -----

!t = i1
// expected-error @below {{alias '!t' is defined twice}}
!t = i1

// -----

// expected-error @below {{with no '.' in it}}
!t.u = i1
