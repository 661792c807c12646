// Recognises the structured ops that only spread a value or an array over a larger one.
#include "core/dialects/linalg/linalg.h"

#include "core/ir/signature.h"

// What a payload yields, if it computes nothing and has one output. Otherwise NULL.
static const Value *only_yielded_value(const Op *op) {
  const Block *payload = op_body(op, 0);
  for (const Op *inner = payload->first; inner != payload->last; inner = inner->next)
    if (!op_has(inner, OP_CONSTANT))
      return NULL;
  return payload->last->operand_count == 1 ? op_operand(payload->last, 0) : NULL;
}

static bool leaves_out_dims_in_order(const Attr *map) {
  for (uint32_t i = 0; i < map->count; i++)
    if (map->exprs[i]->kind != AFFINE_DIM ||
        (i > 0 && map->exprs[i]->value <= map->exprs[i - 1]->value))
      return false;
  return map->count < map->dims;
}

bool linalg_fills_or_broadcasts(Context *ctx, const Op *op) {
  if (op_is_sealed(op))
    return op_is(op, "linalg.fill") || op_is(op, "linalg.broadcast");
  const Value *yielded = only_yielded_value(op);
  if (!yielded)
    return false;
  LoopNest loops = linalg_loops(ctx, op);
  for (uint32_t i = 0; i < loops.loop_count; i++)
    if (loops.is_reduction[i])
      return false;
  uint32_t output = op_marked_operands(op, MARK_INIT).first;
  bool is_element = !yielded->op && value_block(yielded) == op_body(op, 0) &&
                    op_operand_type(op, yielded->index) != yielded->type;
  if (!is_element)
    return affine_map_is_permutation(ctx, loops.maps[output]);
  return output == 1 && yielded->index == 0 && affine_map_is_identity(loops.maps[output]) &&
         leaves_out_dims_in_order(loops.maps[0]);
}
