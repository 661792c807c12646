// What a structured op does with its buffers follows from its indexing maps and its payload.
#include "core/dialects/linalg/linalg.h"
#include "core/ir/signature.h"

// Whether the input has the output's element at each position. The output's map is a permutation.
static bool is_in_step(const Type *input, const Attr *map, const Type *output,
                       const Attr *output_map) {
  if (!type_is_shaped(input) || !type_compatible_shape(input, output))
    return false;
  for (uint32_t i = 0; i < map->count; i++)
    if (map->exprs[i] != output_map->exprs[i] && (output->shape[i] != 1 || input->shape[i] != 1))
      return false;
  return true;
}

// An input is copied if a payload that computes nothing yields it, in step, for some output.
static void mark_copied(Context *ctx, const Op *op, Span inits, Marks *operands) {
  const Op *yield = op_body(op, 0)->first;
  const Attr *const *maps = yield->next ? NULL : linalg_loops(ctx, op).maps;
  for (uint32_t i = 0; maps && i < inits.count; i++) {
    const Value *yielded = op_operand(yield, i);
    uint32_t source = yielded->index, target = inits.first + i;
    if (value_block(yielded) == yield->block && source < inits.first &&
        affine_map_is_permutation(ctx, maps[target]) &&
        is_in_step(op_operand_type(op, source), maps[source], op_operand_type(op, target),
                   maps[target])) {
      operands[source] |= MARK_COPIED;
      operands[target] |= MARK_OVERWRITE;
    }
  }
}

void linalg_refine_effects(Context *ctx, const Op *op, Marks *operands) {
  Span inits = op_marked_operands(op, MARK_INIT);
  // A library's function may do more than the payload says.
  if (op_property(op, "library_call"))
    return;
  mark_copied(ctx, op, inits, operands);
  if (inits.count != 1)
    return;
  uint32_t target = inits.first;
  const Type *output = op_operand_type(op, target);
  const Value *old = linalg_payload_argument(op, target);
  const Attr *const *maps = linalg_loops(ctx, op).maps;
  if ((old && old->uses) || !linalg_writes_every_element(ctx, op, maps[target], output))
    return;
  operands[target] = (operands[target] & ~(Marks)MARK_READ) | MARK_OVERWRITE;
  if (!affine_map_is_permutation(ctx, maps[target]))
    return;
  for (uint32_t i = 0; i <= target; i++)
    if (is_in_step(op_operand_type(op, i), maps[i], output, maps[target]))
      operands[i] |= MARK_ELEMENTWISE;
}

Value *linalg_filler(const Op *op) {
  const Block *payload = op_body(op, 0);
  Value *yielded = op_operand(payload->last, 0);
  if (value_block(yielded) == payload)
    yielded = yielded->op ? NULL : op_operand(op, yielded->index);
  const Type *element = op_operand_type(op, op->operand_count - 1)->element;
  return payload->first == payload->last && yielded && yielded->type == element ? yielded : NULL;
}
