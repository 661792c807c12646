// Views that change only where a tensor has its dimensions of size 1.
#ifndef BUFD_CORE_DIALECTS_TENSOR_UNIT_DIMS_H
#define BUFD_CORE_DIALECTS_TENSOR_UNIT_DIMS_H

#include "core/ir/build.h"

// Both shapes are static, and have the same other sizes in the same order. The ops that it builds
// need no copy, whatever the layout of the tensor's buffer.
Value *tensor_move_unit_dims(Builder *builder, Value *tensor, const Type *type);

#endif
