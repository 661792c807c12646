#include "core/dialects/buffer_models.h"

#include "core/bufferize/model.h"
#include "core/ir/report.h"

static bool has_ordered_bounds(const Op *loop) {
  return bounds_are_ordered(op_operand(loop, 0), op_operand(loop, 1));
}

const BufferModel scf_for_buffers = {.traits = MODEL_CONTROL_FLOW,
                                     .prepare = read_tiles_from_carried,
                                     .always_iterates = has_ordered_bounds};
const BufferModel scf_forall_buffers = {.traits = MODEL_CONTROL_FLOW,
                                        .prepare = read_tiles_from_carried};

static bool is_cut_from_shared(const Value *source, const Block *loop_body) {
  const Op *slice = source->op;
  if (slice && op_is(slice, "tensor.extract_slice"))
    source = op_operand(slice, 0);
  return !source->op && value_block(source) == loop_body;
}

// The inserts happen at once, so their order is ours to choose. Those that read a shared tensor go
// before others overwrite it, which saves a copy. Inserts into one tensor keep their order.
static void order_inserts(Context *ctx, Op *op) {
  Block *block = op_body(op, 0);
  PtrMap passed = {0};
  Op *first_passed = NULL;
  FOR_EACH_OP_SAFE (insert, block) {
    if (!op_has(insert, OP_IN_TERMINATOR))
      return;
    void **destination = ptr_map_slot(&ctx->scratch, &passed, op_operand(insert, 1));
    if (*destination || !is_cut_from_shared(op_operand(insert, 0), op->block)) {
      *destination = insert;
      first_passed = first_passed ? first_passed : insert;
    } else if (first_passed) {
      op_move(block, first_passed, insert);
    }
  }
}

const BufferModel scf_in_parallel_buffers = {.traits = MODEL_CONTROL_FLOW,
                                             .prepare = order_inserts};

static bool reduces_tensors(const Op *loop) {
  for (uint32_t i = 0; i < loop->result_count; i++)
    if (type_is_tensor_like(loop->results[i].type))
      return true;
  return false;
}

static void require_room_for_loops(Context *ctx, const Op *op, uint32_t loops) {
  uint64_t depth = loops;
  for (const Op *outer = op; outer; outer = op_parent(outer))
    depth++;
  if (depth > ctx->guard.nesting_limit)
    fail_op(ctx, DIAG_BUFFERIZE, op,
            "reduces tensors over too many dimensions to become nested loops");
}

// Moves all but the terminator.
static void move_ops(Block *from, Block *to) {
  while (from->first != from->last)
    op_move(to, NULL, from->first);
}

// Tensors are reduced one iteration after another, which is one of the orders that the op allows:
//
//   scf.parallel (%i) = ... init (%zero) {         scf.for %i = ... iter_args(%a = %zero) {
//     %t = ...                                       %t = ...
//     scf.reduce(%t) { ^bb0(%a, %b): %s = ... }      %s = ...  // With %t for %b.
//   }                                                scf.yield %s
//                                                  }
//
// The op itself becomes the outermost loop, since the caller is walking over it.
static void sequence_reductions(Context *ctx, Op *op) {
  if (!reduces_tensors(op))
    return;
  Block *body = op_body(op, 0);
  Op *reduce = body->last;
  uint32_t rank = body->arguments.count, count = op->result_count;
  require_room_for_loops(ctx, op, rank);
  Value **operands = ARENA_ARRAY(&ctx->scratch, Value *, 3 + (size_t)count),
        **carried = operands + 3;
  for (uint32_t i = 0; i < count; i++)
    carried[i] = op_operand(op, 3 * rank + i);
  Builder builder = builder_before(ctx, op);
  Op **loops = ARENA_ARRAY(&ctx->scratch, Op *, rank);
  for (uint32_t dim = 0; dim < rank; dim++) {
    for (uint32_t bound = 0; bound < 3; bound++)
      operands[bound] = op_operand(op, bound * rank + dim);
    loops[dim] = emit_for(&builder, operands, 3 + count);
    builder = (Builder){ctx, op_body(loops[dim], 0), NULL, op->loc};
    value_replace_uses(block_argument(body, dim), block_argument(builder.block, 0));
    for (uint32_t i = 0; i < count; i++)
      carried[i] = block_argument(builder.block, 1 + i);
  }
  move_ops(body, builder.block);
  for (uint32_t i = 0; i < count; i++) {
    Block *reduction = op_body(reduce, i);
    value_replace_uses(block_argument(reduction, 0), carried[i]);
    value_replace_uses(block_argument(reduction, 1), op_operand(reduce, i));
    move_ops(reduction, builder.block);
    carried[i] = op_operand(reduction->last, 0);
  }
  for (uint32_t dim = rank; dim-- > 0;) {
    build_op(&(Builder){ctx, op_body(loops[dim], 0), NULL, op->loc}, "scf.yield", carried, count,
             NULL);
    for (uint32_t i = 0; i < count; i++)
      carried[i] = &loops[dim]->results[i];
  }

  op_erase(reduce);
  block_detach(body);
  Op *outermost = loops[0];
  Block *new_body = op_body(outermost, 0);
  block_detach(new_body);
  block_insert(op->regions[0], NULL, new_body);
  for (uint32_t i = 0; i < 3 + count; i++)
    operands[i] = op_operand(outermost, i);
  op_set_operands(ctx, op, operands, 3 + count);
  op->info = outermost->info;
  op->properties = outermost->properties;
  op_erase(outermost);
}

// What is left of such loops neither takes nor gives a tensor.
const BufferModel scf_parallel_buffers = {.prepare = sequence_reductions};
