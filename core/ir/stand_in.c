#include "core/ir/stand_in.h"

#define HEADER_MARK "header"

void stand_in_begin(OpState *state, Context *ctx, Loc loc) {
  state_init(state, ctx, op_info(ctx, str("")), loc);
}

Value *stand_in_value(Context *ctx, const Type *type, Loc loc) {
  OpState state;
  stand_in_begin(&state, ctx, loc);
  state_add_result(&state, type);
  return op_create(&state)->results;
}

void stand_in_for_header(Context *ctx, Block *block, Loc loc) {
  OpState state;
  stand_in_begin(&state, ctx, loc);
  Op *op = op_create(&state);
  op_set_attribute(ctx, op, HEADER_MARK, attr_string(ctx, str("")));
  op_insert(block, NULL, op);
}

static bool lacks_header(const Block *block) {
  return op_is_stand_in(block->first) && op_attribute(block->first, HEADER_MARK);
}

bool op_is_incomplete(const Op *op) {
  for (uint32_t i = 0; i < op->successor_count; i++)
    if (!op->successors[i]->region || lacks_header(op->successors[i]))
      return true;
  for (uint32_t i = 0; i < op->region_count; i++)
    FOR_EACH_BLOCK (block, op->regions[i])
      if (lacks_header(block) || (op_is_stand_in(block->last) && !op_has(op, OP_NO_TERMINATOR)))
        return true;
  return op_is_stand_in(op);
}
