// The nodes and edges of a call, from the summary of its callee.
#include "core/analysis/graph_builder.h"

// A buffer has these in the caller as it does in the callee. The other fates become uses and edges.
enum {
  FATES_OF_CALLEE = FATES_UNSEEN | FATE_WIDENED | FATE_TAG | FATE_FREED_BLINDLY |
                    FATE_FREED_SHIFTED | FATE_FREED_BY_CALLEE | FATE_DISGUISED
};

static Marks marks_of_fates(Fates fates) {
  return (fates & (FATE_READ | FATES_UNSEEN) ? MARK_READ : 0) |
         (fates & (FATE_WRITTEN | FATES_UNSEEN) ? MARK_WRITE : 0) |
         (fates & FATE_FREED ? MARK_FREE : 0);
}

typedef struct Call {
  GraphBuilder *builder;
  Op *op;
  const Summary *summary;
  Use *arguments;
  BufferNode **groups;  // By result.
  BufferNode *contents; // Of all that the callee keeps where the caller can reach it.
} Call;

static BufferNode *call_contents(Call *call) {
  if (!call->contents) {
    call->contents = new_node(call->builder, NULL, NULL);
    call->contents->fates = call->summary->contents & FATES_OF_CALLEE;
    call->contents->origins = call->summary->added_contents;
    if (call->summary->contents & FATE_UNFINISHED)
      detach(call->builder, call->contents, call->op, call->summary->contents);
    add_use(call->builder, call->contents, call->op, NULL, marks_of_fates(call->summary->contents));
  }
  return call->contents;
}

static BufferNode *call_group(Call *call, int32_t group) {
  if (!call->groups[group])
    call->groups[group] = new_junction(call->builder, call->op);
  return call->groups[group];
}

static BufferNode *twin_at(const Call *call, Twin twin) {
  return twin.kind == TWIN_NONE ? NULL
                                : node_for(call->builder, twin.kind == TWIN_ARGUMENT
                                                              ? call->arguments[twin.index].value
                                                              : &call->op->results[twin.index]);
}

static void keep_in_call(Call *call, BufferNode *node, Fates fates, Holds holds) {
  node->fates |= fates & FATES_OF_CALLEE;
  if (fates & FATE_UNFINISHED)
    detach(call->builder, node, call->op, fates);
  if (fates & FATE_KEPT_BY_CALLER)
    add_edge(call->builder, node, call_contents(call), EDGE_MEMORY);
  if (!holds)
    return;
  share_contents(call->builder, node, call_contents(call));
  note_holder(call->builder, node, holds);
}

static void follow_call_result(Call *call, uint32_t index) {
  GraphBuilder *builder = call->builder;
  const ResultSummary *summary = &call->summary->results[index];
  BufferNode *result = node_for(builder, &call->op->results[index]);
  if (!result) {
    if (summary->origins & ORIGIN_MEMORY)
      expose_through(builder, call_contents(call), &call->op->results[index]);
    // While a module is being bufferized, a callee may give a buffer where its call has a tensor.
    if (call->groups[summary->group])
      expose_through(builder, call->groups[summary->group], &call->op->results[index]);
    return;
  }
  BufferNode *base = twin_at(call, summary->base);
  result->origins |= summary->origins & ORIGIN_SHIFTED;
  if (base) {
    add_view(builder, base, result, twin_at(call, summary->same) == base ? MARK_SAME : 0);
  } else {
    // Whether an argument is borrowed is for the caller's operand to tell.
    Origins own = summary->origins & ~(Origins)(ORIGIN_ARGUMENT | ORIGIN_BORROWED |
                                                (summary->is_pooled ? ORIGIN_HEAP : 0));
    result->origins |=
        own |
        (own & ~(Origins)(ORIGIN_HEAP | ORIGIN_SHIFTED) ? summary->origins & ORIGIN_BORROWED : 0);
    result->is_new = own & ORIGIN_HEAP;
    result->may_be_given_back = (summary->origins & ORIGIN_ARGUMENT) &&
                                call->groups[summary->group] &&
                                call->groups[summary->group]->may_be_given_back;

    if (call->groups[summary->group] &&
        ((summary->origins & ORIGIN_ARGUMENT) ||
         ((summary->origins & ORIGINS_UNSTATED) &&
          (call->summary->is_declared || (summary->origins & ORIGIN_BORROWED)))))
      add_edge(builder, call->groups[summary->group], result, EDGE_CHOICE);
    else if (call->groups[summary->group])
      unite(builder, call->groups[summary->group], result);

    else if (summary->group != (int32_t)index &&
             node_for(builder, &call->op->results[summary->group]))
      unite(builder, node_for(builder, &call->op->results[summary->group]), result);
    if (summary->origins & ORIGIN_MEMORY)
      add_edge(builder, call_contents(call), result, EDGE_MEMORY);
  }
  keep_in_call(call, result, summary->fates, summary->holds);
}

// What only results lead to stays apart from the contents of arguments, which outlive the caller.
static void follow_leftovers(Call *call) {
  GraphBuilder *builder = call->builder;
  const Summary *summary = call->summary;
  BufferNode *leftover = new_node(builder, NULL, call->op);
  leftover->origins = ORIGIN_HEAP;
  leftover->is_new = true;
  Fates fates = summary->leftovers;
  for (uint32_t i = 0; (fates & FATE_RETURNED_INDIRECTLY) && i < summary->result_count; i++) {
    if (!summary->results[i].is_pooled && !(summary->results[i].origins & ORIGIN_MEMORY))
      continue;
    Value *result = &call->op->results[i];
    if (type_is_memref(result->type) && !summary->results[i].holds)
      add_edge(builder, leftover, node_for(builder, result), EDGE_MEMORY);
    else
      fates |= FATE_KEPT_BY_CALLER;
  }
  keep_in_call(call, leftover, fates, 0);
  VEC_PUSH(builder->arena, &builder->graph->leftovers, leftover);
}

void follow_call(GraphBuilder *builder, Op *op, const Summary *summary) {
  BufferGraph *graph = builder->graph;
  Call call = {builder, op, summary, op->operands + (op->operand_count - summary->argument_count),
               ARENA_ARRAY(builder->arena, BufferNode *, op->result_count)};
  VEC_PUSH(builder->arena, &graph->calls, op);

  // A group needs no junction if each of its results is a view of something known.
  bool *is_choice = ARENA_ARRAY(builder->arena, bool, op->result_count);
  for (uint32_t i = 0; i < summary->result_count; i++)
    is_choice[summary->results[i].group] |=
        !type_is_buffer(op->results[i].type) || !twin_at(&call, summary->results[i].base);
  for (uint32_t i = 0; i < summary->argument_count; i++) {
    const ArgumentSummary *argument = &summary->arguments[i];
    BufferNode *node = node_for(builder, call.arguments[i].value);
    if (argument->group != NO_INDEX && is_choice[argument->group]) {
      call_group(&call, argument->group)->may_be_given_back |= (argument->fates & FATE_FREED) != 0;
      if (node)
        add_edge(builder, node, call_group(&call, argument->group), EDGE_CHOICE);
      else if (type_is_tensor_like(call.arguments[i].value->type))
        call_group(&call, argument->group)->origins |= ORIGIN_UNKNOWN;
    }
    if (!node)
      continue;
    add_use(builder, node, op, &call.arguments[i], marks_of_fates(argument->fates));
    keep_in_call(&call, node, argument->fates, argument->holds);
    if (summary->is_declared && (argument->fates & FATE_LENT))
      expose(builder, node, op, false);
  }
  if (summary->leftovers)
    follow_leftovers(&call);
  for (uint32_t i = 0; i < summary->result_count; i++)
    follow_call_result(&call, i);
}
