// Ops of MLIR 19 to 21 that are gone from MLIR 22. Each is read as the op that replaced it.
#include "core/dialects/vector/vector.h"

void vector_upgrade_splat(Context *ctx, OpState *state) {
  state->info = op_info(ctx, str("vector.broadcast"));
}

// The position is the operand at `place`, if there is one. It used to be any integer.
static void upgrade_position(Context *ctx, OpState *state, const char *name, uint32_t place) {
  bool has_position = state->operands.count == place + 1;
  int64_t position = DYNAMIC;
  if (has_position && state->operands.items[place]->type->kind != TYPE_INDEX) {
    if (!value_constant_int(VEC_POP(&state->operands), &position))
      fail_at(ctx, DIAG_INVALID_IR, state->loc,
              "'%s' is read as '%s', whose position must be a constant or an index; convert it "
              "with 'arith.index_cast'",
              state->info->name.data, name);
  }
  state->info = op_info(ctx, str(name));
  state_set(state, "static_position", attr_int_array(ctx, 64, &position, has_position));
}

void vector_upgrade_extractelement(Context *ctx, OpState *state) {
  upgrade_position(ctx, state, "vector.extract", 1);
}

void vector_upgrade_insertelement(Context *ctx, OpState *state) {
  upgrade_position(ctx, state, "vector.insert", 2);
}
