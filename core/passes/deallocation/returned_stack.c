// A caller frees each result, so one on the stack has to get to the heap. A clone at the return
// could not stand for every view of it, and where callers get originals there would be none. So
// such a buffer is on the heap from the start, unless it might then never be freed.
#include "core/buffers/emit.h"
#include "core/passes/deallocation/deallocation.h"
#include "core/support/sweep.h"

static const Fates returned = FATE_RETURNED | FATE_RETURNED_INDIRECTLY,
                   kept = FATE_ESCAPED | FATE_KEPT_BY_CALLER | FATE_UNFINISHED | FATE_FREED_BLINDLY;

// `sure` gains the allocations that a return names, and `unsure` those that it may only come to.
static void find_returned(Deallocation *pass, Op *function, OpVec *sure, OpVec *unsure) {
  ArenaMark mark = arena_mark(&pass->ctx->scratch);
  const BufferGraph *graph = graph_of_function(pass, function);
  SWEEP (i, &pass->ctx->guard, graph->defined) {
    const BufferNode *node = graph->defined.items[i];
    if (node->is_new && node->value && (node->fates & returned) && !(node->fates & kept) &&
        op_only_allocates(node->op) && op_result_marks(node->op, 0) == MARK_STACK)
      VEC_PUSH(&pass->ctx->arena, node->is_returned ? sure : unsure, node->op);
  }
  arena_rewind(&pass->ctx->scratch, mark);
}

static bool keeps_a_result(const BufferGraph *graph, const Op *call, Fates fates) {
  for (uint32_t i = 0; i < call->result_count; i++) {
    const BufferNode *node = buffer_node(graph, &call->results[i]);
    if (node && (class_of_node(node)->class_fates & fates))
      return true;
  }
  return false;
}

// The functions whose results some caller may keep, and with them the pool that it has passed. Each
// is visited again only when it joins them.
static PtrMap find_kept_results(Deallocation *pass) {
  Context *ctx = pass->ctx;
  PtrMap functions = {0};
  OpVec pending = {0};
  SWEEP (i, &ctx->guard, pass->functions)
    VEC_PUSH(&ctx->arena, &pending, pass->functions.items[i]);
  while (pending.count) {
    ArenaMark mark = arena_mark(&ctx->scratch);
    Op *function = VEC_POP(&pending);
    const BufferGraph *graph = graph_of_function(pass, function);
    Fates fates = kept | (ptr_map_get(&functions, function) ? returned : 0);
    SWEEP (i, &ctx->guard, graph->calls) {
      const Op *call = graph->calls.items[i];
      Op *callee = callee_of(pass, call);
      if (!contract_of(pass, callee) || ptr_map_get(&functions, callee) ||
          !keeps_a_result(graph, call, fates))
        continue;
      *ptr_map_slot(&ctx->arena, &functions, callee) = callee;
      VEC_PUSH(&ctx->arena, &pending, callee);
    }
    arena_rewind(&ctx->scratch, mark);
  }
  return functions;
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

bool move_returned_stack(Deallocation *pass) {
  Context *ctx = pass->ctx;
  OpVec moving = {0}, unsure = {0};
  for (uint32_t i = 0; (ctx->marks & MARK_STACK) && i < pass->functions.count; i++) {
    Op *function = pass->functions.items[i];
    if (type_returns_buffers(function_type(function)) && !function_is_deallocated(function))
      find_returned(pass, function, &moving, &unsure);
  }
  // A program that never does return the buffer must not come to leak it.
  PtrMap kept_results = unsure.count ? find_kept_results(pass) : (PtrMap){0};
  SWEEP (i, &ctx->guard, unsure)
    if (!ptr_map_get(&kept_results, unit_around(unsure.items[i])))
      VEC_PUSH(&ctx->arena, &moving, unsure.items[i]);
  bool any = false;
  SWEEP (i, &ctx->guard, moving)
    any |= move_to_heap(ctx, moving.items[i]);
  return any;
}
