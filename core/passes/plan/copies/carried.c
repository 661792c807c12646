#include "core/passes/plan/copies/carried.h"

#include "core/buffers/emit.h"
#include "core/ir/handoff.h"

static void drop_results(Op *op, const bool *dropped) {
  uint32_t kept = 0;
  for (uint32_t i = 0; i < op->result_count; i++) {
    if (dropped[i])
      continue;
    op->results[kept].type = op->results[i].type;
    value_replace_uses(&op->results[i], &op->results[kept++]);
  }
  op->result_count = kept;
}

// `dropped` has a flag for each of the last `count` arguments.
static void drop_arguments(Block *block, const bool *dropped, uint32_t count) {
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

static void expose_in_loop(Context *ctx, Op *loop) {
  Handoff entry = op_handoff(loop, 0);
  Op *yield = op_body(loop, 0)->last;
  bool *operands = ARENA_ARRAY(&ctx->scratch, bool, loop->operand_count);
  bool *dropped = operands + entry.operands.first, drops_any = false;
  for (uint32_t i = 0; i < loop->result_count; i++) {
    Value *init = op_operand(loop, entry.operands.first + i), *carried = handoff_argument(entry, i);
    if (!type_is_buffer(init->type) || carried->type != init->type ||
        loop->results[i].type != init->type ||
        (op_operand(yield, i) != carried && op_operand(yield, i) != init))
      continue;
    value_replace_uses(carried, init);
    value_replace_uses(&loop->results[i], init);
    drops_any = dropped[i] = true;
  }
  if (!drops_any)
    return;
  op_drop_operands(ctx, yield, dropped);
  op_drop_operands(ctx, loop, operands);
  drop_arguments(entry.block, dropped, loop->result_count);
  drop_results(loop, dropped);
}

static void expose_in_branch(Context *ctx, Op *branch) {
  for (uint32_t region = 0; region < branch->region_count; region++) {
    const Block *arm = op_body(branch, region);
    if (!arm || arm->next || arm->last->operand_count != branch->result_count)
      return;
  }
  bool *dropped = ARENA_ARRAY(&ctx->scratch, bool, branch->result_count), drops_any = false;
  for (uint32_t i = 0; i < branch->result_count; i++) {
    Value *yielded = op_operand(op_body(branch, 0)->last, i);
    dropped[i] = type_is_buffer(yielded->type) && yielded->type == branch->results[i].type;
    for (uint32_t region = 1; region < branch->region_count; region++)
      dropped[i] &= op_operand(op_body(branch, region)->last, i) == yielded;
    if (dropped[i])
      value_replace_uses(&branch->results[i], yielded);
    drops_any |= dropped[i];
  }
  if (!drops_any)
    return;
  for (uint32_t region = 0; region < branch->region_count; region++)
    op_drop_operands(ctx, op_body(branch, region)->last, dropped);
  drop_results(branch, dropped);
}

static void expose_size(Context *ctx, Op *op) {
  Value *buffer = op_operand(op, 0);
  int64_t dim = 0;
  if (!buffer->op || !op_is_allocation(ctx, buffer->op) ||
      !value_constant_int(op_operand(op, 1), &dim) || dim < 0 || dim >= buffer->type->rank)
    return;
  Builder builder = builder_before(ctx, op);
  value_replace_uses(op->results,
                     emit_index_value(&builder, emit_size(&builder, buffer, (int32_t)dim)));
  op_erase(op);
}

// A described op may not be valid with other operands or results.
static bool is_built_in(const Op *op) {
  return op->info->row->simplify != NULL;
}

bool loop_is_adjustable(const Op *op) {
  return op_flow(op) == FLOW_FOR && is_built_in(op);
}

void expose_buffers(Context *ctx, Op *parent, OpVec *loops) {
  for (uint32_t region = 0; region < parent->region_count; region++)
    FOR_EACH_BLOCK (block, parent->regions[region])
      FOR_EACH_OP_SAFE (op, block) {
        guard_poll(&ctx->guard);
        if (op_flow(op) != FLOW_UNKNOWN && op_flow(op) != FLOW_PAYLOAD && !op_is_sealed(op))
          expose_buffers(ctx, op, loops);
        if (loop_is_adjustable(op)) {
          expose_in_loop(ctx, op);
          VEC_PUSH(&ctx->scratch, loops, op);
        } else if (op_flow(op) == FLOW_BRANCH && op->region_count > 1 && op->result_count &&
                   is_built_in(op))
          expose_in_branch(ctx, op);
        else if (op->operand_count == 2 && op_is(op, "memref.dim"))
          expose_size(ctx, op);
      }
}
