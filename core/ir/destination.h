// Ops on tensors update an operand by giving a new version of it.
#ifndef BUFD_CORE_IR_DESTINATION_H
#define BUFD_CORE_IR_DESTINATION_H

#include "core/ir/op.h"

// The operand that a tensor is a new version of, and is certain to have the sizes of. NULL if there
// is none, or the value is no tensor. What a loop carries or reduces may change its sizes.
Use *tensor_destination(const Value *result);

#endif
