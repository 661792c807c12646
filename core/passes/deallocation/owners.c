// Reads from the buffer graph which values can own an allocation, and how exits hand them on.
#include "core/passes/deallocation/ownership.h"

#include "core/buffers/emit.h"
#include "core/ir/handoff.h"
#include "core/ir/report.h"
#include "core/passes/deallocation/conditions.h"
#include "core/support/sweep.h"

Buffer *group_of(Buffer *buffer) {
  while (buffer->leader != buffer)
    buffer = buffer->leader = buffer->leader->leader;
  return buffer;
}

bool group_together(Buffer *a, Buffer *b) {
  a = group_of(a);
  b = group_of(b);
  if (a == b)
    return false;
  Buffer *large = a->member_count >= b->member_count ? a : b, *small = large == a ? b : a;
  Buffer *after_large = large->next_member;
  large->next_member = small->next_member;
  small->next_member = after_large;
  small->leader = large;
  large->member_count += small->member_count;
  return true;
}

static void init_buffer(Buffer *buffer, BufferNode *node, Value *value, BufferKind kind) {
  *buffer = (Buffer){node,
                     value,
                     kind,
                     .root = buffer,
                     .leader = buffer,
                     .next_member = buffer,
                     .member_count = 1};
}

static Buffer *buffer_at(const Ownership *ownership, const BufferNode *node) {
  return &ownership->of_node[node->index];
}

static BufferKind kind_of(const BufferNode *node) {
  if (node->is_opaque)
    return BUFFER_BORROWED;
  if (node->is_new)
    return node->origins & ORIGIN_HEAP ? BUFFER_ALLOCATED : BUFFER_BORROWED;
  for (const Edge *edge = node->sources; edge; edge = edge->next_source)
    if (edge_is_direct(edge))
      return edge->kind == EDGE_HANDOFF || edge->kind == EDGE_EXIT ? BUFFER_JOIN : BUFFER_BORROWED;
  return BUFFER_BORROWED;
}

static void define_buffers(Ownership *ownership) {
  const BufferGraph *graph = ownership->graph;
  SWEEP (i, &ownership->ctx->guard, graph->nodes)
    init_buffer(&ownership->of_node[i], graph->nodes.items[i], NULL, BUFFER_BORROWED);
  BufferNode **roots =
      ownership->lifetimes ? graph_find_roots(graph, MARK_VIEWED) : graph->nodes.items;
  SWEEP (i, &ownership->ctx->guard, graph->defined) {
    const BufferNode *node = graph->defined.items[i], *carried = node_carried(node);
    if (!node->value)
      continue;
    Buffer *buffer = buffer_at(ownership, node);
    buffer->value = node->value;
    buffer->kind = kind_of(node);
    buffer->root = buffer_at(ownership, roots[node->index]);
    if (carried) {
      buffer->argument = buffer_at(ownership, carried);
      buffer->argument->result = buffer;
    }
    VEC_PUSH(&ownership->ctx->scratch, &ownership->buffers, buffer);
  }
}

// Calls

// The edge leads from the operands of a declaration to its result. Buffers of a dialect's own type
// are one only if their types are.
static bool could_be_operand(Context *ctx, const Edge *edge) {
  const Value *result = edge->to->value;
  if (can_compare_addresses(ctx, result))
    return true;
  for (const Edge *operand = edge->from->sources; operand; operand = operand->next_source)
    if (operand->from->value && operand->from->value->type == result->type)
      fail_op(ctx, DIAG_BUFFERIZE, result->op,
              "may give back an operand as result #%u, and no policy names an op for its address; "
              "name one, or mark the callee's result bufd.no_alias",
              result->index);
  return false;
}

static void follow_call(Ownership *ownership, Op *call) {
  Summaries *summaries = ownership->graph->summaries;
  const Summary *summary = summary_of_call(summaries, call);
  bool has_flags = returns_ownership(summaries, call);
  Buffer **firsts = ARENA_ARRAY(&ownership->ctx->scratch, Buffer *, call->result_count);
  Value *next_flag = has_flags ? ownership_flag_of(call, 0) : NULL;

  for (uint32_t i = 0; i < call->result_count; i++) {
    Buffer *result = buffer_of(ownership, &call->results[i]);
    if (result && has_flags)
      result->flag = next_flag++;
    if (!result || result->kind != BUFFER_ALLOCATED)
      continue;
    for (const Edge *edge = result->node->sources; summary->is_declared && edge;
         edge = edge->next_source)
      result->may_be_operand |= edge->kind == EDGE_CHOICE && could_be_operand(ownership->ctx, edge);
    // A callee that may free its argument may give it back, and nothing tells whether it has.
    result->is_manual |= node_may_be_borrowed(result->node) && !result->node->is_claimed &&
                         !has_flags && !summary->is_declared;
    Buffer **first = &firsts[summary->results[i].group];
    group_together(*first = *first ? *first : result, result);
  }
}

// Which allocations are ours

// An earlier run has settled what reaches it, or no flag could follow a buffer there.
static bool takes_no_ownership(const BufferNode *node) {
  return node->is_opaque || (node->op && op_attribute(node->op, OWNED_ATTRIBUTE));
}

static void find_ours(Ownership *ownership) {
  const BufferGraph *graph = ownership->graph;
  Arena *scratch = &ownership->ctx->scratch;
  uint32_t *flags = ARENA_ARRAY(scratch, uint32_t, graph->nodes.count);
  SWEEP (i, scratch->guard, ownership->buffers)
    flags[ownership->buffers.items[i]->node->index] =
        takes_no_ownership(ownership->buffers.items[i]->node);
  // In a graph region a use may precede the definition, and then no place is after the last one.
  for (uint32_t i = 0; i < graph->uses.count; i++)
    flags[graph->uses.items[i].node->index] |=
        graph->uses.items[i].operand && op_interval(graph->order, graph->uses.items[i].op).start <
                                            graph->uses.items[i].node->defined;
  // A flag that is always false has settled nothing: bufferizing may since have made an allocation
  // of that result.
  for (uint32_t r = 0; ownership->had_flags && r < graph->returns.count; r++) {
    Op *exit = graph->returns.items[r];
    const Use *flag = first_returned_flag(exit);
    for (uint32_t i = 0; i < exit->operand_count; i++)
      if (type_is_buffer(op_operand_type(exit, i)))
        flags[buffer_node(graph, op_operand(exit, i))->index] |=
            !condition_is_false((flag++)->value);
  }
  graph_spread_flags(graph, flags, TO_SOURCES, along_direct_edges);

  SWEEP (i, scratch->guard, ownership->buffers) {
    Buffer *buffer = ownership->buffers.items[i];
    const BufferNode *node = buffer->node;
    if (buffer->kind != BUFFER_ALLOCATED)
      continue;
    // One that is kept by the caller and also returned is the caller's to free.
    buffer->is_manual |=
        flags[node->index] || !node_needs_free(node) || node->is_watched ||
        (node->fates & FATE_RETURNED_INDIRECTLY) ||
        ((node->fates & FATE_KEPT_BY_CALLER) && !node_is_always_returned(graph, node)) ||
        ((node->fates & fates_in_flight(ownership->contract)) && !(node->fates & FATE_RETURNED));
    for (Buffer *member = buffer->next_member; buffer->is_manual && !member->is_manual;
         member = member->next_member)
      member->is_manual = true;
  }
  for (uint32_t i = 0; i < graph->nodes.count; i++)
    flags[i] = ownership->of_node[i].kind == BUFFER_ALLOCATED && !ownership->of_node[i].is_manual;
  graph_spread_flags(graph, flags, TO_TARGETS, along_direct_edges);
  for (uint32_t i = 0; i < graph->nodes.count; i++)
    ownership->of_node[i].may_be_ours = flags[i];
}

// Uses and exits

static void find_uses(Ownership *ownership) {
  const BufferGraph *graph = ownership->graph;
  Arena *scratch = &ownership->ctx->scratch;
  for (uint32_t i = 0; i < graph->uses.count; i++) {
    guard_poll(scratch->guard);
    const Buffer *buffer = buffer_at(ownership, graph->uses.items[i].node);
    if (buffer->may_be_ours && buffer->value)
      VEC_PUSH(scratch, &buffer->root->uses,
               op_interval(graph->order, graph->uses.items[i].op).start);
  }
  SWEEP (i, scratch->guard, graph->edges) {
    const Edge *edge = graph->edges.items[i];
    const Buffer *from = buffer_at(ownership, edge->from);
    if (!from->may_be_ours || edge->kind < EDGE_CHOICE)
      continue;

    from->root->borrowed_until = position_later(
        from->root->borrowed_until, ownership->lifetimes->of_node[edge->to->index].last_use);
    ownership->is_lent[edge->to->index] |= edge->kind == EDGE_CHOICE;
  }
  graph_spread_flags(graph, ownership->is_lent, TO_TARGETS, along_direct_edges);
}

static Link *add_link(Ownership *ownership, Buffer *from, Buffer *to, const Use *operand,
                      uint32_t successor) {
  Arena *scratch = &ownership->ctx->scratch;
  Link *link = ARENA_NEW(scratch, Link);
  *link = (Link){from, to, &ownership->exits_by_op[operand->op->id][successor], use_index(operand),
                 .next_source = to->sources};
  to->sources = link;
  VEC_PUSH(scratch, &link->exit->links, link);
  if (to->root == to && from->root->may_be_ours)
    VEC_PUSH(scratch, &from->root->handoffs, link);
  return link;
}

static void add_exits(Ownership *ownership, Op *op) {
  Arena *scratch = &ownership->ctx->scratch;
  uint32_t count = op_handoff_count(op);
  if (!count && !(op_has(op, OP_UNKNOWN) && !op->next))
    return;
  count += !count;
  Exit *exits = ownership->exits_by_op[op->id] = ARENA_ARRAY(scratch, Exit, count);
  for (uint32_t i = 0; i < count; i++) {
    exits[i] = (Exit){op, i, op_interval(ownership->order, op).start};
    VEC_PUSH(scratch, &ownership->exits, &exits[i]);
  }
}

static void find_links(Ownership *ownership) {
  const BufferGraph *graph = ownership->graph;
  Arena *scratch = &ownership->ctx->scratch;
  Interval all = op_interval(graph->order, ownership->function);
  for (Position at = all.start + MOMENTS_PER_OP; at < all.end; at += MOMENTS_PER_OP) {
    guard_poll(scratch->guard);
    Op *op = order_op_at(graph->order, at);
    if (op_interval(graph->order, op).start == at)
      add_exits(ownership, op);
  }
  SWEEP (i, scratch->guard, graph->edges) {
    const Edge *edge = graph->edges.items[i];
    if (edge->kind == EDGE_HANDOFF && !takes_no_ownership(edge->to))
      add_link(ownership, buffer_at(ownership, edge->from), buffer_at(ownership, edge->to),
               edge->use, edge->successor);
  }
  for (uint32_t r = 0; r < graph->returns.count; r++) {
    Op *exit = graph->returns.items[r];
    Use *next_flag = ownership->had_flags ? first_returned_flag(exit) : NULL;
    for (uint32_t i = 0; i < exit->operand_count; i++) {
      Buffer *from = buffer_of(ownership, op_operand(exit, i));
      Use *flag = from && next_flag ? next_flag++ : NULL;
      if (!from || (flag && !(from->may_be_ours && condition_is_false(flag->value))))
        continue;
      Buffer *to = ARENA_NEW(scratch, Buffer);
      init_buffer(to, from->node, NULL, BUFFER_JOIN);
      to->may_be_ours = from->may_be_ours;
      VEC_PUSH(scratch, &ownership->buffers, to);
      add_link(ownership, from, to, &exit->operands[i], 0)->flag = flag;
    }
  }
}

Ownership *find_owners(Deallocation *pass, BufferGraph *graph, const Lifetimes *lifetimes) {
  Context *ctx = pass->ctx;
  Op *function = graph->order->root;
  Ownership *ownership = ARENA_NEW(&ctx->scratch, Ownership);
  *ownership =
      (Ownership){ctx,
                  function,
                  contract_of(pass, function),
                  lifetimes,
                  graph,
                  graph->order,
                  ARENA_ARRAY(&ctx->scratch, Buffer, graph->nodes.count),
                  ARENA_ARRAY(&ctx->scratch, uint32_t, graph->nodes.count),
                  .exits_by_op = ARENA_ARRAY(&ctx->scratch, Exit *, graph->order->counts.ops)};
  ownership->had_flags =
      op_attribute(function, RETURNS_OWNERSHIP_ATTRIBUTE) && !ownership->contract->gains_flags;
  VEC_RESERVE(&ctx->scratch, &ownership->buffers, graph->nodes.count);
  define_buffers(ownership);
  if (lifetimes) {
    SWEEP (i, &ctx->guard, graph->calls)
      follow_call(ownership, graph->calls.items[i]);
    find_ours(ownership);
    find_uses(ownership);
  }
  find_links(ownership);
  return ownership;
}

// By node index: whether it may be a shifted view of an allocation that this function must free.
static const uint32_t *find_our_shifted(const Ownership *ownership) {
  const BufferGraph *graph = ownership->graph;
  uint32_t *flags = ARENA_ARRAY(&ownership->ctx->scratch, uint32_t, graph->nodes.count);
  SWEEP (i, &ownership->ctx->guard, graph->nodes) {
    const BufferNode *node = graph->nodes.items[i];
    flags[i] = ownership->of_node[i].may_be_ours && node->is_shift;
  }
  graph_spread_flags(graph, flags, TO_TARGETS, along_direct_edges);
  return flags;
}

// By the index of a class's leader: callers count on getting one of its allocations. disown.c has
// then found none of it stale, before the frees and calls of pools made more seem so.
static const bool *find_promised(const BufferGraph *graph) {
  bool *is_promised = ARENA_ARRAY(&graph->ctx->scratch, bool, graph->nodes.count);
  bool is_called = summary_of(graph->summaries, graph->order->root);
  SWEEP (i, &graph->ctx->guard, graph->nodes) {
    const BufferNode *node = graph->nodes.items[i];
    is_promised[class_of_node(node)->index] |=
        is_called && node_needs_free(node) && !node->is_pooled && (node->fates & FATE_RETURNED);
  }
  return is_promised;
}

const uint32_t *find_misleading_comparisons(const Ownership *ownership, const Position *stale) {
  if (!stale && !(ownership->graph->all_origins & ORIGIN_SHIFTED))
    return NULL;
  uint32_t *flags = ARENA_ARRAY(&ownership->ctx->scratch, uint32_t, ownership->graph->nodes.count);
  const uint32_t *is_shifted = find_our_shifted(ownership);
  const bool *is_promised = find_promised(ownership->graph);
  bool any = false;
  SWEEP (i, &ownership->ctx->guard, ownership->buffers) {
    Buffer *buffer = ownership->buffers.items[i];
    bool is_compared = buffer->value && buffer_can_own(buffer) &&
                       (group_of(buffer)->member_count > 1 || buffer->may_be_operand);
    for (const Link *link = buffer->sources; link; link = link->next_source) {
      if (link->transfer != TRANSFER_COMPARED)
        continue;
      is_compared = true;
      flags[buffer->node->index] |= !is_promised[class_of_node(buffer->node)->index] &&
                                    may_be_stale(stale, buffer->node, link->exit->position);
    }
    flags[buffer->node->index] |= is_compared && is_shifted[buffer->node->index];
    any |= flags[buffer->node->index];
  }
  return any ? flags : NULL;
}
