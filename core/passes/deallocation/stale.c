// A program may hand on a buffer that it has freed, as long as it never uses it:
//
//   memref.dealloc %old
//   %new = memref.alloc()                  // may get the address of %old
//   %r = arith.select %c, %new, %old
//
// The address of %r then does not tell whether it is %new, so that must go into a pool. What is
// loaded from a place that was never set may have any address too.
#include "core/ir/walk.h"
#include "core/passes/deallocation/deallocation.h"
#include "core/support/sweep.h"

static const Position *find_unset(const BufferGraph *graph, bool gets_stale) {
  Position *from = ARENA_ARRAY(&graph->ctx->scratch, Position, graph->nodes.count);
  Origins doubted = ORIGIN_MEMORY | (gets_stale ? ORIGIN_ARGUMENT : 0);
  SWEEP (i, &graph->ctx->guard, graph->nodes)
    from[i] = (graph->nodes.items[i]->origins & doubted) != 0;
  return from;
}

const Position *find_stale(const Deallocation *pass, const BufferGraph *graph) {
  const Op *function = graph->order->root;
  if (!pass->has_stale || function_is_deallocated(function))
    return NULL;
  bool gets_stale = contract_of(pass, function)->gets_stale;
  if (!pass->keeps_frees)
    return find_unset(graph, gets_stale);
  const Order *order = graph->order;
  const Op *first =
      graph->unnamed_writes.count ? order_op_at(order, graph->unnamed_writes.items[0]) : NULL;
  return find_first_frees(graph, gets_stale, first ? order_extent(order, first, 0).start : 0);
}

// The callee may be what frees it, through another argument.
static bool passes_stale(const BufferGraph *graph, const Position *from, const Op *call) {
  Position end = op_interval(graph->order, call).end;
  for (uint32_t i = 0; i < call->operand_count; i++) {
    const BufferNode *node = buffer_node(graph, op_operand(call, i));
    if (node && may_be_stale(from, node, end))
      return true;
  }
  return false;
}

static bool loads_buffers(Context *ctx, Op *function) {
  WALK_OPS (op, ctx, function)
    for (uint32_t i = 0; i < op->result_count; i++)
      if (type_is_buffer(op->results[i].type) && (op_result_marks(op, i) & MARK_LOADED))
        return true;
  return false;
}

static void pass_stale_to(Deallocation *pass, Op *function, OpVec *pending) {
  Contract *contract = contract_of(pass, function);
  if (contract && add_flag(&contract->gets_stale, true))
    VEC_PUSH(&pass->ctx->arena, pending, function);
}

// A function is visited again only when its flag is set, which happens once.
void find_stale_arguments(Deallocation *pass) {
  Context *ctx = pass->ctx;
  pass->has_stale = pass->keeps_frees;
  for (uint32_t i = 0; !pass->has_stale && i < pass->functions.count; i++)
    pass->has_stale = loads_buffers(ctx, pass->functions.items[i]);
  OpVec pending = {0};
  for (uint32_t i = 0; pass->has_stale && i < pass->functions.count; i++)
    VEC_PUSH(&ctx->arena, &pending, pass->functions.items[i]);
  bool is_passed_indirectly = false;
  while (pending.count) {
    ArenaMark mark = arena_mark(&ctx->scratch);
    const BufferGraph *graph = graph_of_function(pass, VEC_POP(&pending));
    const Position *from = find_stale(pass, graph);
    for (uint32_t i = 0; from && i < graph->calls.count; i++) {
      guard_poll(&ctx->guard);
      const Op *call = graph->calls.items[i];
      if (!passes_stale(graph, from, call))
        continue;
      if (op_has(call, OP_CALL))
        pass_stale_to(pass, callee_of(pass, call), &pending);
      else if (add_flag(&is_passed_indirectly, true))
        SWEEP (k, &ctx->guard, pass->functions)
          if (is_called_indirectly(pass, pass->functions.items[k]))
            pass_stale_to(pass, pass->functions.items[k], &pending);
    }
    arena_rewind(&ctx->scratch, mark);
  }
}
