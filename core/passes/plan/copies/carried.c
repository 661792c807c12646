#include "core/passes/plan/copies/carried.h"

#include "core/buffers/emit.h"
#include "core/ir/edit.h"
#include "core/ir/effects.h"
#include "core/ir/handoff.h"

static void expose_in_for(Context *ctx, Op *loop) {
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
  block_drop_arguments(entry.block, dropped, loop->result_count);
  op_drop_results(loop, dropped);
}

// Names each buffer from outside that the test hands on, and flags it.
static void expose_after_test(Op *loop, bool *dropped) {
  Op *test = op_body(loop, 0)->last;
  Handoff handoff = op_handoff(test, 0);
  for (uint32_t i = 0; i < loop->result_count; i++) {
    Value *value = op_operand(test, handoff.operands.first + i);
    dropped[i] = type_is_buffer(value->type) && value_block(value) != test->block;
    if (!dropped[i])
      continue;
    value_replace_uses(handoff_argument(handoff, i), value);
    value_replace_uses(&loop->results[i], value);
  }
}

static void expose_in_while(Context *ctx, Op *loop) {
  Block *head = op_body(loop, 0), *body = loop_body(loop);
  Span given = op_handoff(loop, 0).operands;
  uint32_t count = given.count;
  bool *operands = ARENA_ARRAY(&ctx->scratch, bool, loop->operand_count);
  bool *inits = operands + given.first;
  bool *tested = ARENA_ARRAY(&ctx->scratch, bool, head->last->operand_count);
  bool *results = tested + op_handoff(head->last, 0).operands.first;
  expose_after_test(loop, results);
  for (uint32_t i = 0; i < count; i++) {
    Value *init = op_operand(loop, given.first + i), *next = op_operand(body->last, i);
    inits[i] = type_is_buffer(init->type) &&
               (next == init ||
                (value_block(next) == body && carried_as(next).next == &body->last->operands[i]));
    if (inits[i])
      value_replace_uses(block_argument(head, i), init);
  }
  expose_after_test(loop, results);
  op_drop_operands(ctx, loop, operands);
  op_drop_operands(ctx, body->last, inits);
  op_drop_operands(ctx, head->last, tested);
  block_drop_arguments(head, inits, count);
  block_drop_arguments(body, results, loop->result_count);
  op_drop_results(loop, results);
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
  op_drop_results(branch, dropped);
}

static void replace_size(Builder builder, Op *op, Value *buffer) {
  value_replace_uses(op->results,
                     emit_index_value(&builder, emit_size(&builder, buffer, op_measured_dim(op))));
  op_erase(op);
}

static void expose_size(Context *ctx, Op *op) {
  Value *buffer = op_measured_dim(op) < 0 ? NULL : op_operand(op, 0);
  if (buffer && buffer->op && op_is_allocation(ctx, buffer->op))
    replace_size(builder_before(ctx, op), op, buffer);
}

// A size that each new value takes from the old one is that of the first.
static void expose_carried_sizes(Context *ctx, Op *loop, Carried carried) {
  const Op *allocation = carried_allocation(ctx, carried);
  const Type *type = allocation ? allocation->results->type : NULL;
  for (int32_t dim = 0, operand = 0; type && dim < type->rank; dim++) {
    Op *size = type->shape[dim] == DYNAMIC ? op_operand(allocation, (uint32_t)operand++)->op : NULL;
    if (size && op_measured_dim(size) == dim && op_operand(size, 0) == carried.argument)
      replace_size(builder_before(ctx, loop), size, carried.init);
  }
}

static void expose_in_loop(Context *ctx, Op *loop) {
  (op_flow(loop) == FLOW_FOR ? expose_in_for : expose_in_while)(ctx, loop);
  for (uint32_t region = 0; region < loop->region_count; region++) {
    Block *body = op_body(loop, region);
    FOR_EACH_OP_SAFE (op, body)
      expose_size(ctx, op);
    for (uint32_t i = 0; i < body->arguments.count; i++) {
      Carried carried = carried_as(block_argument(body, i));
      if (carried.argument)
        expose_carried_sizes(ctx, loop, carried);
    }
  }
}

Value *before_cast(Value *value) {
  const Op *op = value->op;
  return op && op_is_view(op) && (op_operand_marks(op, 0) & MARK_SAME) && op->info->row->view_type
             ? op_operand(op, 0)
             : value;
}

// The test of a while loop works out the next value, and the other block hands that through.
static Carried carried_by_test(Op *loop, Value *argument) {
  Op *test = op_body(loop, 0)->last;
  const Use *passed = &loop_body(loop)->last->operands[argument->index];
  const Value *seen = before_cast(passed->value);
  if (seen->op || value_block(seen) != loop_body(loop))
    return (Carried){0};
  uint32_t result = seen->index;
  return (Carried){argument, op_operand(loop, op_handoff(loop, 0).operands.first + argument->index),
                   &test->operands[op_handoff(test, 0).operands.first + result], passed, result};
}

Carried carried_as(Value *argument) {
  const Block *body = value_block(argument);
  Op *loop = block_parent(body);
  if (argument->op || !op_is_sequential_loop(loop))
    return (Carried){0};
  if (body != loop_body(loop))
    return carried_by_test(loop, argument);
  uint32_t indices = body->arguments.count - loop->result_count;
  if (argument->index < indices)
    return (Carried){0};
  uint32_t result = argument->index - indices, slot = result;
  const Use *passed = NULL;
  if (op_flow(loop) == FLOW_WHILE) {
    Op *test = op_body(loop, 0)->last;
    passed = &test->operands[op_handoff(test, 0).operands.first + result];
    if (passed->value->op || value_block(passed->value) != test->block)
      return (Carried){0};
    slot = passed->value->index;
  }
  return (Carried){argument, op_operand(loop, op_handoff(loop, 0).operands.first + slot),
                   &body->last->operands[slot], passed, result};
}

Op *carried_allocation(Context *ctx, Carried carried) {
  const Value *next = before_cast(carried.next->value);
  return next->op && next->op->block == carried.next->op->block && type_is_memref(next->type) &&
                 op_is_allocation(ctx, next->op)
             ? next->op
             : NULL;
}

void expose_buffers(Context *ctx, Op *parent, OpVec *loops) {
  for (uint32_t region = 0; region < parent->region_count; region++)
    FOR_EACH_BLOCK (block, parent->regions[region])
      FOR_EACH_OP_SAFE (op, block) {
        guard_poll(&ctx->guard);
        if (op_has_plain_regions(op))
          expose_buffers(ctx, op, loops);
        if (op_is_sequential_loop(op)) {
          expose_in_loop(ctx, op);
          VEC_PUSH(&ctx->scratch, loops, op);
        } else if (op_flow(op) == FLOW_BRANCH && op->region_count > 1 && op->result_count)
          expose_in_branch(ctx, op);
        else
          expose_size(ctx, op);
      }
}
