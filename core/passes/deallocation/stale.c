// A program may hand on a buffer that it has freed, as long as it never uses it:
//
//   memref.dealloc %old
//   %new = memref.alloc()                  // may get the address of %old
//   %r = arith.select %c, %new, %old
//
// The address of %r then does not tell whether it is %new, so that must go into a pool.
#include "core/passes/deallocation/deallocation.h"
#include "core/support/sweep.h"

static void note_free(Position *from, const BufferNode *node, Position position) {
  Position *first = &from[class_of_node(node)->index];
  *first = *first && *first < position ? *first : position;
}

const Position *find_stale(const Deallocation *pass, const BufferGraph *graph) {
  if (!pass->keeps_frees || op_attribute(graph->order->root, DEALLOCATED_ATTRIBUTE))
    return NULL;
  const Order *order = graph->order;
  Position *from = ARENA_ARRAY(&pass->ctx->scratch, Position, graph->nodes.count);
  const Contract *contract = contract_of(pass, order->root);
  bool gets_stale = contract->gets_stale || is_called_indirectly(pass, order->root);
  SWEEP (i, &pass->ctx->guard, graph->nodes) {
    const BufferNode *node = graph->nodes.items[i];
    if ((gets_stale && (node->origins & ORIGIN_ARGUMENT)) ||
        ((node->origins & ORIGIN_MEMORY) && (node->origins & ORIGIN_UNKNOWN)))
      note_free(from, node, 1);
    else if (node->op && (node->fates & FATE_FREED_BY_CALLEE))
      note_free(from, node, order_extent(order, node->op, 0).start);
  }
  for (uint32_t i = 0; i < graph->uses.count; i++) {
    guard_poll(&pass->ctx->guard);
    const BufferUse *use = &graph->uses.items[i];
    if (use->marks & MARK_FREE)
      note_free(from, use->node, order_extent(order, use->op, 0).start);
  }
  return from;
}

// The callee may be what frees it, through another argument.
static bool passes_stale(const BufferGraph *graph, const Position *from, const Op *call) {
  Position end = op_interval(graph->order, call).end;
  for (uint32_t i = 0; i < call->operand_count; i++) {
    const BufferNode *node = buffer_node(graph, op_operand(call, i));
    const BufferNode *contents = node ? class_of_node(node)->contents : NULL;
    if ((node && may_be_stale(from, node, end)) || (contents && may_be_stale(from, contents, end)))
      return true;
  }
  return false;
}

// A function is visited again only when its flag is set, which happens once.
void find_stale_arguments(Deallocation *pass) {
  Context *ctx = pass->ctx;
  OpVec pending = {0};
  for (uint32_t i = 0; pass->keeps_frees && i < pass->functions.count; i++)
    VEC_PUSH(&ctx->arena, &pending, pass->functions.items[i]);
  while (pending.count) {
    ArenaMark mark = arena_mark(&ctx->scratch);
    const BufferGraph *graph = graph_of_function(pass, VEC_POP(&pending));
    const Position *from = find_stale(pass, graph);
    for (uint32_t i = 0; from && i < graph->calls.count; i++) {
      guard_poll(&ctx->guard);
      const Op *call = graph->calls.items[i];
      Op *callee = op_has(call, OP_CALL) ? call_callee(&pass->summaries.symbols, call) : NULL;
      Contract *contract = contract_of(pass, callee);
      if (contract && add_flag(&contract->gets_stale, passes_stale(graph, from, call)))
        VEC_PUSH(&ctx->arena, &pending, callee);
    }
    arena_rewind(&ctx->scratch, mark);
  }
}
