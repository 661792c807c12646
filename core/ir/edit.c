#include "core/ir/edit.h"

#include "core/ir/symbols.h"

void op_drop_results(Op *op, const bool *dropped) {
  uint32_t kept = 0;
  for (uint32_t i = 0; i < op->result_count; i++) {
    if (dropped[i])
      continue;
    op->results[kept].type = op->results[i].type;
    value_replace_uses(&op->results[i], &op->results[kept++]);
  }
  op->result_count = kept;
}

void block_drop_arguments(Block *block, const bool *dropped, uint32_t count) {
  uint32_t first = block->arguments.count - count, kept = first;
  for (uint32_t i = 0; i < count; i++) {
    if (dropped[i])
      continue;
    block->arguments.items[kept] = block->arguments.items[first + i];
    block->arguments.items[kept]->index = kept;
    kept++;
  }
  block->arguments.count = kept;
}

void signature_append(Context *ctx, Op *op, SignatureSide side, Types types, const Attr *attrs) {
  bool is_result = side == SIGNATURE_RESULTS;
  uint32_t count = is_result ? op->result_count : op->operand_count;
  if (op_has(op, OP_FUNCTION)) {
    Types sides[] = {function_type(op)->inputs, function_type(op)->results};
    TypeVec all = {0};
    count = sides[side].count;
    for (uint32_t i = 0; i < count + types.count; i++)
      VEC_PUSH(&ctx->scratch, &all, i < count ? sides[side].items[i] : types.items[i - count]);
    sides[side] = TYPES_OF(all);
    op_set_property(ctx, op, "function_type",
                    attr_type(ctx, type_function(ctx, sides[0], sides[1])));
  }
  const char *list = is_result ? "res_attrs" : "arg_attrs";
  const Attr *old = op_property(op, list), *none = attr_dict(ctx, NULL, 0);
  AttrVec dicts = {0};
  // A call's attributes are not verified, so its list may be short.
  for (uint32_t i = 0; (old || attrs) && i < count + types.count; i++)
    VEC_PUSH(&ctx->scratch, &dicts,
             i >= count && attrs     ? attrs
             : old && i < old->count ? old->items[i]
                                     : none);
  if (dicts.count)
    op_set_property(ctx, op, list, attr_array(ctx, dicts.items, dicts.count));
}

Op *op_ancestor_in(Op *op, const Block *block) {
  while (op && op->block != block)
    op = op_parent(op);
  return op;
}

Op *op_ancestor_in_region(Op *op, const Region *region) {
  while (op && op->block && op->block->region != region)
    op = op_parent(op);
  return op && op->block ? op : NULL;
}
