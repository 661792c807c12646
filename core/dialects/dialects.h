// The built-in dialects.
#ifndef BUFD_CORE_DIALECTS_DIALECTS_H
#define BUFD_CORE_DIALECTS_DIALECTS_H

#include "core/ir/row.h"

// clang-format off
#define BUILTIN_DIALECTS(X)                                                                        \
  X(affine) X(arith) X(bufferization) X(builtin) X(cf) X(complex) X(func) X(index) X(linalg)       \
  X(math) X(memref) X(ml_program) X(scf) X(tensor) X(ub) X(vector)
// clang-format on

#define X(name) extern const Dialect name##_dialect;
BUILTIN_DIALECTS(X)
#undef X

// For Context.dialects.
extern const Dialect *const builtin_dialects[];

#endif
