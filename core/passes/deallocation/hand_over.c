// A caller frees each result, and may be owed one that no value owns: an entry of a pool that ends
// with the function, or an argument that the function has taken over and not freed. Any other
// buffer has to be cloned. With a ledger, the run can tell which it has:
//
//   - The call has a ticket of its own, which such an argument gets at the start.
//   - At a return, a result that is in one of the pools gets that ticket too, so no pool frees it.
//   - A result with the ticket is returned as it is. Then nothing keeps the ticket.
//
// The program's frees strike their buffers off, so a new buffer at an old address has no ticket.
#include "core/passes/deallocation/hand_over.h"

#include "core/buffers/emit.h"
#include "core/ir/report.h"
#include "core/passes/deallocation/ledger.h"
#include "core/support/sweep.h"

typedef struct HandOver {
  Deallocation *pass;
  const BufferGraph *graph;
  Op *function;
  const PoolVec *const *ending;
  bool *gives_back;        // By the index of a class's leader: one of `arguments` is in it.
  uint32_t *result_counts; // Likewise: how many operands of all returns are in it.
  ValueVec arguments;
  bool loses_argument;   // One of them may be freed by another address, and would keep its ticket.
  bool gives_back_bytes; // One of them may be shifted, and the ledger does not know its extent.
  const Ledger *ledger;
  Value *ticket; // Made for the first result that needs it.
} HandOver;

bool is_argument_given_back(const BufferGraph *graph, const BufferNode *node) {
  return node->value && !node->op && value_block(node->value) == op_body(graph->order->root, 0) &&
         type_is_memref(node->value->type) && (node->fates & FATE_FREED) &&
         (node->fates & (FATE_RETURNED | FATE_RETURNED_INDIRECTLY)) &&
         !function_is_deallocated(graph->order->root);
}

void find_own_results(Deallocation *pass) {
  Context *ctx = pass->ctx;
  for (uint32_t i = 0; pass->keeps_frees && i < pass->functions.count; i++) {
    Op *function = pass->functions.items[i];
    uint32_t count = function_type(function)->results.count;
    if (!count || !is_called_from_outside(pass, function))
      continue;
    ArenaMark mark = arena_mark(&ctx->scratch);
    const BufferGraph *graph = graph_of_function(pass, function);
    bool *is_own = ARENA_ARRAY(&ctx->arena, bool, count);
    for (uint32_t k = 0; k < count; k++) {
      is_own[k] = true;
      SWEEP (r, &ctx->guard, graph->returns) {
        const BufferNode *node = buffer_node(graph, op_operand(graph->returns.items[r], k));
        is_own[k] &= node && !node_may_be_borrowed(node);
      }
    }
    *ptr_map_slot(&ctx->arena, &pass->own_results, function) = is_own;
    arena_rewind(&ctx->scratch, mark);
  }
}

// Once it is in a global, any function may shift it and free it.
static bool may_be_freed_shifted(const BufferNode *node) {
  return type_is_bytes(node->value->type)
             ? node->fates & (FATE_FREED_SHIFTED | FATE_ESCAPED)
             : has_all(node->fates, FATE_FREED_BLINDLY | FATE_FREED_SHIFTED);
}

static void find_arguments(HandOver *over) {
  const BufferGraph *graph = over->graph;
  SWEEP (i, &graph->ctx->guard, graph->defined) {
    const BufferNode *node = graph->defined.items[i];
    if (!is_argument_given_back(graph, node))
      continue;
    over->gives_back[class_of_node(node)->index] = true;
    over->loses_argument |= over->pass->has_shifts && may_be_freed_shifted(node);
    over->gives_back_bytes |= type_is_bytes(node->value->type);
    VEC_PUSH(&graph->ctx->scratch, &over->arguments, node->value);
  }
}

static void emit_own_ticket(HandOver *over) {
  Builder builder = builder_before(over->pass->ctx, op_body(over->function, 0)->first);
  Value *slot = emit_stack_slot(&builder, type_index(builder.ctx), NULL);
  over->ticket = emit_ticket(&builder, slot, emit_index(&builder, 0));
  for (uint32_t i = 0; i < over->arguments.count; i++)
    emit_ledger_update_argument(&builder, over->ledger, over->arguments.items[i], NULL,
                                over->ticket);
}

// NULL unless the result may be in one that has a ledger, and is freed as its entries are.
static const Pool *listed_pool_of(const HandOver *over, const BufferNode *node) {
  const PoolVec *pools = over->ending[node->index];
  for (uint32_t i = 0; pools && type_is_memref(node->value->type) && i < pools->count; i++)
    if (pools->items[i].ledger && pools->items[i].entry == entry_type_of(over->pass, node->value))
      return &pools->items[i];
  return NULL;
}

static bool may_give_argument(const HandOver *over, const BufferNode *node) {
  return over->gives_back[class_of_node(node)->index] && (node->origins & ORIGIN_ARGUMENT);
}

// A caller would take two views of one allocation with different shifts for two allocations.
// An empty one may have the address of another.
static bool can_hand_over_shifted(const HandOver *over, const BufferNode *node) {
  return over->graph->summaries->follows_shifts && !over->pass->has_stray_shifts &&
         !(over->gives_back_bytes && may_give_argument(over, node)) &&
         over->result_counts[class_of_node(node)->index] == over->graph->returns.count;
}

// Tells whether the result may have the ticket afterwards.
static bool claim(HandOver *over, Op *exit, const BufferNode *node) {
  bool may_be_argument =
      may_give_argument(over, node) && (over->ending[node->index] || node_may_be_borrowed(node));
  // A value may own one that comes straight from an allocation.
  bool is_listed = type_is_memref(node->value->type) &&
                   !(node_passed_origins(node, node->origins) & ORIGIN_HEAP) &&
                   (!(node->origins & ORIGIN_SHIFTED) || can_hand_over_shifted(over, node));
  const Pool *pool = is_listed ? listed_pool_of(over, node) : NULL;
  if (!pool && !may_be_argument)
    return false;
  over->ledger = ledger_for(over->pass, over->function);
  if (may_be_argument && (!over->ledger || !is_listed || over->loses_argument ||
                          is_called_indirectly(over->pass, over->function)))
    fail_op(over->pass->ctx, DIAG_BUFFERIZE, exit,
            "may give back an argument that the function may free, or else a buffer that it has "
            "to clone, and nothing can tell which; make the function private, and call it "
            "directly");
  if (!over->ticket)
    emit_own_ticket(over);
  Builder builder = builder_before(over->pass->ctx, exit);
  if (pool)
    emit_pool_take(&builder, *pool, node->value, over->ticket);
  return true;
}

// Such a result is never cloned, so it may even be one that the program has freed.
static bool is_surely_owed(const HandOver *over, const BufferNode *node, uint32_t result) {
  const bool *is_own = ptr_map_get(&over->pass->own_results, over->function);
  const PoolVec *pools = over->ending[node->index];
  return is_own && is_own[result] && (!pools || (pools->count == 1 && listed_pool_of(over, node)));
}

static void hand_over_at(HandOver *over, Op *exit) {
  static const char reason[] = "no value owns this one";
  Builder builder = builder_before(over->pass->ctx, exit);
  ValueVec claimed = {0};
  for (uint32_t i = 0; i < exit->operand_count; i++) {
    Value *result = op_operand(exit, i);
    const BufferNode *node = type_is_buffer(result->type) ? buffer_node(over->graph, result) : NULL;
    if (node && claim(over, exit, node)) {
      Value *expected = is_surely_owed(over, node, i) ? NULL : over->ticket;
      Value *is_owed = emit_ledger_update(&builder, over->ledger, result, expected, over->ticket);
      Value *owed = clone_result_unless(&builder, is_owed, result, reason);
      if (may_give_argument(over, node))
        op_set_attribute(builder.ctx, owed->op, LEDGER_ATTRIBUTE, attr_unit(builder.ctx));
      use_set(&exit->operands[i], owed);
      VEC_PUSH(&builder.ctx->scratch, &claimed, result);
    } else if (node && over->ending[node->index]) {
      use_set(&exit->operands[i], clone_result(builder, result, reason));
    }
  }
  for (uint32_t i = 0; i < claimed.count; i++)
    emit_ledger_update(&builder, over->ledger, claimed.items[i], over->ticket, NULL);
}

bool hand_over_results(Deallocation *pass, const BufferGraph *graph, const PoolVec *const *ending) {
  HandOver over = {pass,
                   graph,
                   graph->order->root,
                   ending,
                   ARENA_ARRAY(&pass->ctx->scratch, bool, graph->nodes.count),
                   ARENA_ARRAY(&pass->ctx->scratch, uint32_t, graph->nodes.count)};
  SWEEP (r, &pass->ctx->guard, graph->returns)
    for (uint32_t i = 0; i < graph->returns.items[r]->operand_count; i++) {
      const BufferNode *node = buffer_node(graph, op_operand(graph->returns.items[r], i));
      if (node)
        over.result_counts[class_of_node(node)->index]++;
    }
  if (is_called_from_outside(pass, over.function) && !contract_of(pass, over.function)->keeps_views)
    find_arguments(&over);
  SWEEP (i, &pass->ctx->guard, graph->returns)
    hand_over_at(&over, graph->returns.items[i]);
  for (uint32_t r = 0; over.ticket && r < graph->returns.count; r++) {
    Builder builder = builder_before(pass->ctx, graph->returns.items[r]);
    for (uint32_t i = 0; i < over.arguments.count; i++)
      emit_ledger_update_argument(&builder, over.ledger, over.arguments.items[i], over.ticket,
                                  NULL);
  }
  return over.ticket;
}
