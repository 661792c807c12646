// What a function does with the buffers that it reaches through arguments which are no buffers.
//
//   func.func @take(%value: !async.value<memref<4xf32>>, %box: memref<memref<4xf32>>) {
//     %m = async.await %value          // A buffer of the caller's, which the call does not name.
//     memref.store %m, %box[]          // So it escapes.
//
// The graph follows the arguments that are no numbers. Integers are too common for that, and few
// are addresses, so they are judged by what the function does as a whole. So are those in a tensor
// or a buffer.
#include "core/analysis/buffer_graph.h"

#include "core/ir/walk.h"
#include "core/support/sweep.h"

// Whether the function may do more with an integer than compute with it. It looks at only a few
// ops.
static bool may_keep_integer(const Value *argument) {
  enum { SEARCHED = 32 };
  const Value *found[SEARCHED] = {argument};
  uint32_t count = 1;
  for (uint32_t i = 0; i < count; i++)
    FOR_EACH_USE (use, found[i]) {
      if (count == SEARCHED || use->op->result_count != 1 || use->op->region_count ||
          op_own_effects(use->op))
        return true;
      found[count++] = use->op->results;
    }
  return false;
}

static bool shares_boxes(const Summary *summary) {
  Holds holds = 0;
  for (uint32_t i = 0; i < summary->argument_count; i++)
    holds |= summary->arguments[i].holds;
  for (uint32_t i = 0; i < summary->result_count; i++)
    holds |= summary->results[i].holds;
  return holds & HOLDS_BUFFERS;
}

static bool is_callers_memory(const BufferNode *node) {
  return node_is_contents(node) && (node->fates & FATE_KEPT_BY_CALLER);
}

// Whether it writes memory that no argument leads to, or stores to a global that is no buffer.
static bool may_leave_integers(const BufferGraph *graph) {
  if (graph->effects & EFFECT_WRITE)
    return true;
  WALK_OPS (op, graph->ctx, graph->order->root)
    if (op->operand_count == 1 && (op_operand_marks(op, 0) & MARK_STORED) &&
        type_can_be_address(op_operand_type(op, 0)))
      return true;
  return false;
}

static Fates fates_of_addresses(const BufferGraph *graph, const Summary *summary) {
  Fates fates = (may_leave_integers(graph) ? FATE_ESCAPED : 0) |
                (graph->has_untracked_task ? FATE_UNFINISHED : 0);
  // It may store the address in a buffer that it finds in another, or store a buffer made from it.
  for (uint32_t i = 0, count = shares_boxes(summary) ? graph->nodes.count : 0; i < count; i++) {
    const BufferNode *node = graph->nodes.items[i];
    if (is_callers_memory(node) &&
        ((class_of_node(node)->class_fates & FATE_WRITTEN) || (node->origins & ORIGIN_UNKNOWN)))
      fates |= FATE_ESCAPED;
  }
  SWEEP (i, &graph->ctx->guard, graph->calls) {
    const Summary *callee = summary_of_call(graph->summaries, graph->calls.items[i]);
    for (uint32_t k = 0; k < callee->argument_count; k++)
      fates |= callee->arguments[k].as_handle;
  }
  return fates;
}

static void note_tensors_of_addresses(const BufferGraph *graph, Summary *summary) {
  SWEEP (i, &graph->ctx->guard, graph->returns)
    for (uint32_t k = 0; k < graph->returns.items[i]->operand_count; k++) {
      const Value *value = op_operand(graph->returns.items[i], k);
      const BufferNode *node = buffer_node(graph, value);
      if (node && node->is_address && type_is_tensor_like(value->type))
        summary->results[k].holds |= HOLDS_HANDLES;
    }
}

void summarize_handles(const BufferGraph *graph, Summary *summary) {
  note_tensors_of_addresses(graph, summary);
  uint32_t *is_left = NULL; // By node index: it leads into memory that the caller can reach.
  if (shares_boxes(summary)) {
    is_left = ARENA_ARRAY(&graph->ctx->scratch, uint32_t, graph->nodes.count);
    SWEEP (i, &graph->ctx->guard, graph->nodes)
      is_left[i] = is_callers_memory(graph->nodes.items[i]);
    graph_spread_flags(graph, is_left, TO_SOURCES, along_values);
  }
  Types inputs = function_type(graph->order->root)->inputs;
  bool takes_integers = false;
  for (uint32_t i = 0; i < inputs.count; i++)
    takes_integers |= type_can_be_address(type_element_or_self(inputs.items[i]));
  Fates of_addresses = takes_integers ? fates_of_addresses(graph, summary) : 0;
  for (uint32_t i = 0; i < summary->argument_count; i++) {
    const Value *argument = block_argument(op_body(graph->order->root, 0), i);
    const BufferNode *node = buffer_node(graph, argument);
    Fates *fates = &summary->arguments[i].as_handle;
    bool is_buffer = type_is_buffer(argument->type),
         is_tensor = type_is_tensor_like(argument->type);
    // A clone that will be returned in its place has the same handles.
    if (is_buffer && (node->fates & (FATE_RETURNED | FATE_RETURNED_INDIRECTLY)) &&
        summary->arguments[i].group == NO_INDEX)
      summary->arguments[i].fates |= FATE_READ;
    // The buffer of a tensor may be left in a buffer of buffers.
    Fates possible = of_addresses | (is_tensor && is_left ? FATE_ESCAPED : 0);
    if (type_can_be_address(type_element_or_self(argument->type)))
      *fates = possible && may_keep_integer(argument) ? possible : 0;
    else if (node && !is_buffer && !is_tensor)
      *fates = (node->fates & (FATE_ESCAPED | FATE_UNFINISHED | FATES_STARTED)) |
               ((node->fates & FATE_FREED) || (is_left && is_left[node->index]) ? FATE_ESCAPED : 0);
  }
}
