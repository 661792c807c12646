#include "core/ir/walk.h"

// The first op in `block` or after it, going on into the later regions of `parent`.
static Op *first_op_from(const Op *parent, uint32_t region, const Block *block) {
  for (;;) {
    for (; block; block = block->next)
      if (block->first)
        return block->first;
    if (++region >= parent->region_count)
      return NULL;
    block = op_body(parent, region);
  }
}

Op *walk_skip(Context *ctx, const Op *root, const Op *op) {
  guard_poll(&ctx->guard);
  ir_look_ahead(op);
  for (; op != root; op = op_parent(op)) {
    if (op->next)
      return op->next;
    const Region *region = op->block->region;
    Op *next = first_op_from(region->op, region->index, op->block->next);
    if (next)
      return next;
  }
  return NULL;
}

Op *walk_next(Context *ctx, const Op *root, const Op *op) {
  Op *nested = op->region_count ? first_op_from(op, 0, op_body(op, 0)) : NULL;
  if (nested)
    ir_look_ahead(op);
  return nested ? nested : walk_skip(ctx, root, op);
}

// It does not enter ops that have any of the traits in `closed`, the root aside.
static void number_op(Context *ctx, Op *op, OpTraits closed, IrCounts *counts) {
  guard_poll(&ctx->guard);
  op->id = counts->ops++;
  counts->operands += op->operand_count;
  for (uint32_t i = 0; i < op->result_count; i++)
    op->results[i].id = counts->values++;
  for (uint32_t i = 0; i < op->region_count && (op->id == 1 || !op_has(op, closed)); i++)
    FOR_EACH_BLOCK (block, op->regions[i]) {
      block->id = counts->blocks++;
      for (uint32_t j = 0; j < block->arguments.count; j++)
        block_argument(block, j)->id = counts->values++;
      FOR_EACH_OP (nested, block)
        number_op(ctx, nested, closed, counts);
    }
  op->last_id = counts->ops - 1;
}

IrCounts ir_number(Context *ctx, Op *root) {
  IrCounts counts = {1, 1, 1};
  number_op(ctx, root, 0, &counts);
  return counts;
}

IrCounts ir_number_unit(Context *ctx, Op *root) {
  IrCounts counts = {1, 1, 1};
  number_op(ctx, root, OP_ISOLATED, &counts);
  return counts;
}
