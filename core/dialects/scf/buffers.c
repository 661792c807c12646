#include "core/dialects/buffer_models.h"

#include "core/bufferize/model.h"

static bool has_ordered_bounds(const Op *loop) {
  return bounds_are_ordered(op_operand(loop, 0), op_operand(loop, 1));
}

const BufferModel scf_for_buffers = {.traits = MODEL_CONTROL_FLOW,
                                     .always_iterates = has_ordered_bounds};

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
