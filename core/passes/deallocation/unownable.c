// Finds the allocations that no value could own for as long as they can be reached. pools.c gives
// them to pools.
#include "core/passes/deallocation/deallocation.h"

#include "core/buffers/emit.h"
#include "core/ir/handoff.h"
#include "core/support/sweep.h"

static const BlockOrder *block_of(const Order *order, const BufferNode *node) {
  return block_order(order, node->value ? value_block(node->value) : node->op->block);
}

// Whether a holder may be used where the held buffer's value is gone, or stands for a newer one.
static bool outlives(const Lifetimes *lifetimes, const BufferNode *held, const BufferNode *holder) {
  const Order *order = lifetimes->order;
  const Lifetime *lifetime = &lifetimes->of_node[holder->index];
  const BlockOrder *home = block_of(order, held);
  // The op that a region yields to, as scf.parallel does its reductions.
  if (holder->op && !holder->value && holder->defined < held->defined &&
      op_contains(holder->op, block_parent(home->block)))
    return true;
  return lifetime->last_use > home->dominated_end ||
         (lifetime->first_alias && lifetime->first_alias <= held->defined &&
          order_cycle_after(home, position_before_carrying(order, lifetime->first_alias)));
}

static bool is_used_too_late(const Lifetimes *lifetimes, const BufferNode *node) {
  const Order *order = lifetimes->order;
  const BlockOrder *home = block_of(order, node);
  if (class_of_node(node)->class_fates & FATE_DETACHED) {
    const Cycle *cycle = home->cycle;
    bool repeats =
        cycle->depth &&
        (cycle->region || !op_has_unknown_regions(order_op_at(order, cycle->interval.start)));
    if (repeats || last_unknown_access(lifetimes->graph, node) > home->dominated_end)
      return true;
  }
  // No free can follow a terminator that uses the buffer in a region of its own.
  const Op *last = home->block->last;
  Position last_use = lifetimes->of_node[node->index].last_use;
  return last && last->region_count && op_has(last, OP_TERMINATOR) &&
         last_use >= op_interval(order, last).start && last_use <= op_interval(order, last).end;
}

// Whether a view that could come to own the allocation would be freed by another op than that
// needs.
static bool changes_free(Context *ctx, const Edge *edge) {
  return edge->kind == EDGE_VIEW && (edge->to->fates & (FATE_HANDED_ON | FATE_RETURNED)) &&
         !have_same_op(ctx, edge->to->op->loc, ACTION_FREE, edge->from->value->type,
                       edge->to->value->type);
}

// The results of one call that may be one allocation are freed together, or else pooled together.
void include_groups(const BufferGraph *graph, uint32_t *flags, uint32_t mask) {
  SWEEP (c, &graph->ctx->guard, graph->calls) {
    Op *call = graph->calls.items[c];
    const Summary *summary = summary_of_call(graph->summaries, call);
    uint32_t *groups = ARENA_ARRAY(&graph->ctx->scratch, uint32_t, summary->result_count);
    for (int sweep = 0; sweep < 2; sweep++)
      for (uint32_t i = 0; i < summary->result_count; i++) {
        const BufferNode *node = buffer_node(graph, &call->results[i]);
        if (node && node->is_new)
          flags[node->index] |= groups[summary->results[i].group] |= flags[node->index] & mask;
      }
  }
}

uint32_t *find_unownable(const Lifetimes *lifetimes, const uint32_t *forced) {
  const BufferGraph *graph = lifetimes->graph;
  Context *ctx = graph->ctx;
  uint32_t *flags = ARENA_ARRAY(&ctx->scratch, uint32_t, graph->nodes.count);
  BufferNode **roots = graph_find_roots(graph, MARK_VIEWED);
  SWEEP (i, &ctx->guard, graph->edges) {
    const Edge *edge = graph->edges.items[i];
    const BufferNode *root = roots[edge->from->index];
    flags[root->index] |= !edge_is_direct(edge) && root->value && (root->origins & ORIGIN_HEAP) &&
                          outlives(lifetimes, root, edge->to);
    flags[root->index] |=
        ctx->hooks.count && (root->origins & ORIGIN_HEAP) && changes_free(ctx, edge);
  }
  SWEEP (i, &ctx->guard, graph->nodes) {
    const BufferNode *node = graph->nodes.items[i];
    if (node->origins & ORIGIN_HEAP)
      flags[i] |= (forced && forced[i]) || node->is_watched ||
                  (node->fates & FATE_RETURNED_INDIRECTLY) ||
                  (node->value && roots[i] == node && is_used_too_late(lifetimes, node));
  }
  graph_spread_flags(graph, flags, TO_SOURCES, along_direct_edges);
  include_groups(graph, flags, UINT32_MAX);
  return flags;
}
