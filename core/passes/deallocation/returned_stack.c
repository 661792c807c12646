// A caller frees each result, so one on the stack has to get to the heap. A clone at the return
// could not stand for every view of it, and where callers get originals there would be none. So
// such a buffer is on the heap from the start.
#include "core/buffers/buffer_type.h"
#include "core/buffers/emit.h"
#include "core/passes/deallocation/deallocation.h"
#include "core/support/sweep.h"

static bool can_move(Context *ctx, const Op *op) {
  const Type *type = op->results[0].type;
  return op_only_allocates(op) && op_result_marks(op, 0) == MARK_STACK && type_is_memref(type) &&
         type->rank != UNRANKED && op->operand_count == type_dynamic_dims(type) &&
         buffer_type_can_be_allocated(ctx, type);
}

static void move_to_heap(Context *ctx, Op *op) {
  Builder builder = builder_before(ctx, op);
  ValueVec sizes = {0};
  for (uint32_t i = 0; i < op->operand_count; i++)
    VEC_PUSH(&ctx->scratch, &sizes, op_operand(op, i));
  value_replace_uses(op->results, emit_new_buffer(&builder, op->results[0].type, sizes.items,
                                                  asked_alignment(op)));
  op_erase(op);
}

static bool move_in(Deallocation *pass, Op *function) {
  ArenaMark mark = arena_mark(&pass->ctx->scratch);
  const BufferGraph *graph = graph_of_function(pass, function);
  bool any = false;
  SWEEP (i, &pass->ctx->guard, graph->defined) {
    const BufferNode *node = graph->defined.items[i];
    if (!node->is_new || !node->value ||
        !(node->fates & (FATE_RETURNED | FATE_RETURNED_INDIRECTLY)) ||
        !can_move(pass->ctx, node->op))
      continue;
    move_to_heap(pass->ctx, node->op);
    any = true;
  }
  arena_rewind(&pass->ctx->scratch, mark);
  return any;
}

bool move_returned_stack(Deallocation *pass) {
  bool any = false;
  for (uint32_t i = 0; (pass->ctx->marks & MARK_STACK) && i < pass->functions.count; i++) {
    Op *function = pass->functions.items[i];
    if (type_returns_buffers(function_type(function)) &&
        !op_attribute(function, DEALLOCATED_ATTRIBUTE))
      any |= move_in(pass, function);
  }
  return any;
}
