// Sharing a flat list of operands among a row's groups, for readers that are not told the sizes.
#ifndef BUFD_CORE_IR_OPERAND_GROUPS_H
#define BUFD_CORE_IR_OPERAND_GROUPS_H

#include "core/ir/build.h"

// Sets the group sizes of a state that has all its operands, results and properties, and its
// regions if any are given. They come from operandSegmentSizes, or else from these rules in turn:
//   - a group x has a value for each dynamic entry of a property static_x;
//   - an `init` group has one for each result, or just one if a payload is left to the row;
//   - the only other group of variable size takes the rest, and if there is no rest all are empty.
// False if that leaves a choice, or the sizes do not fit the operands.
bool state_infer_groups(OpState *state);

#endif
