// A caller frees each result, so one on the stack has to get to the heap. A clone at the return
// could not stand for every view of it, and where callers get originals there would be none. So
// such a buffer is on the heap from the start.
#include "core/buffers/emit.h"
#include "core/passes/deallocation/deallocation.h"
#include "core/support/sweep.h"

// One that is kept elsewhere too might never be freed.
static bool should_move(const BufferNode *node) {
  const Fates kept = FATE_ESCAPED | FATE_KEPT_BY_CALLER | FATE_UNFINISHED | FATE_FREED_BLINDLY;
  return node->is_new && node->value &&
         (node->fates & (FATE_RETURNED | FATE_RETURNED_INDIRECTLY)) && !(node->fates & kept) &&
         op_only_allocates(node->op) && op_result_marks(node->op, 0) == MARK_STACK;
}

static bool move_to_heap(Context *ctx, Op *op) {
  Builder builder = builder_before(ctx, op);
  Value *buffer = emit_heap_buffer(&builder, op);
  if (!buffer)
    return false;
  value_replace_uses(op->results, buffer);
  op_erase(op);
  return true;
}

static bool move_in(Deallocation *pass, Op *function) {
  ArenaMark mark = arena_mark(&pass->ctx->scratch);
  const BufferGraph *graph = graph_of_function(pass, function);
  bool any = false;
  SWEEP (i, &pass->ctx->guard, graph->defined)
    any |= should_move(graph->defined.items[i]) &&
           move_to_heap(pass->ctx, graph->defined.items[i]->op);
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
