// Splits each bufferization.dealloc into groups of operands that may alias, and settles what needs
// no comparison at run time.
#include "core/analysis/buffer_graph.h"
#include "core/ir/signature.h"
#include "core/passes/deallocation/conditions.h"
#include "core/passes/pass.h"

// All the operands of one op that are views of one value.
typedef struct Entry {
  const BufferNode *base;
  Position first_origin, last_origin;
  Value *freed, *condition; // NULL if it is not freed.
  Value *retained;          // NULL if it is not retained.
  Value *owned;             // What the results for it become.
  uint32_t group;
  struct Entry *next; // In its group.
} Entry;

// Two values that are visible at one point can be one allocation only if the ranges of the
// allocations that they may come from overlap, or if both may come from elsewhere.
typedef struct Provenance {
  const BufferGraph *graph;
  Position *first, *last; // By node index.
  uint32_t *is_outside;   // An argument, a global, a kept buffer, or one from an earlier iteration.
} Provenance;

static Provenance find_provenance(const BufferGraph *graph) {
  Arena *scratch = &graph->ctx->scratch;
  uint32_t count = graph->nodes.count;
  Provenance found = {graph, ARENA_ARRAY(scratch, Position, count),
                      ARENA_ARRAY(scratch, Position, count), ARENA_ARRAY(scratch, uint32_t, count)};
  for (uint32_t i = 0; i < count; i++) {
    const BufferNode *node = graph->nodes.items[i];
    found.first[i] = found.last[i] = node->is_new ? node->defined : 0;
    found.is_outside[i] = (node->origins & ~(Origins)(ORIGIN_HEAP | ORIGIN_STACK | ORIGIN_SHIFTED |
                                                      ORIGIN_BORROWED)) ||
                          (node->viewed->fates & FATES_KEPT);
  }
  for (uint32_t i = 0; i < graph->edges.count; i++)
    found.is_outside[graph->edges.items[i]->to->index] |=
        edge_leads_back(graph, graph->edges.items[i]);
  graph_spread_positions(graph, found.first, TO_TARGETS, EARLIEST, along_direct_edges);
  graph_spread_positions(graph, found.last, TO_TARGETS, LATEST, along_direct_edges);
  graph_spread_flags(graph, found.is_outside, TO_TARGETS, along_direct_edges);
  return found;
}

typedef struct Simplifier {
  const Provenance *provenance;
  Builder builder;
  VEC(Entry *) entries;
  PtrMap by_base;
} Simplifier;

static Entry *entry_of(Simplifier *simplifier, const Value *buffer) {
  Arena *scratch = &simplifier->builder.ctx->scratch;
  const Provenance *provenance = simplifier->provenance;
  const BufferNode *base = buffer_node(provenance->graph, buffer)->viewed;
  void **slot = ptr_map_slot(scratch, &simplifier->by_base, base);
  if (!*slot) {
    Entry *entry = *slot = ARENA_NEW(scratch, Entry);
    entry->base = base;
    // A later allocation gets here only from an earlier iteration, which puts the value outside.
    if (provenance->first[base->index] <= base->defined) {
      entry->first_origin = provenance->first[base->index];
      entry->last_origin = provenance->last[base->index] < base->defined
                               ? provenance->last[base->index]
                               : base->defined;
    }
    VEC_PUSH(scratch, &simplifier->entries, entry);
  }
  return *slot;
}

// Before a conditional branch, ownership is joined with the branch's condition.
static bool never_holds(const Value *condition) {
  const Op *op = condition->op;
  return condition_is_false(condition) ||
         (op && op_is(op, "arith.andi") &&
          (condition_is_false(op_operand(op, 0)) || condition_is_false(op_operand(op, 1))));
}

static void add_freed(Simplifier *simplifier, Value *buffer, Value *condition) {
  if (never_holds(condition))
    return;
  Entry *entry = entry_of(simplifier, buffer);
  if (!entry->freed)
    entry->freed = value_is_allocation(entry->base->value) ? entry->base->value : buffer;
  entry->condition = condition_or(&simplifier->builder, entry->condition, condition);
}

static int compare_origins(const void *a, const void *b) {
  uint32_t left = (*(Entry *const *)a)->first_origin;
  uint32_t right = (*(Entry *const *)b)->first_origin;
  return (left > right) - (left < right);
}

// Overlapping ranges of origins form a group, and all groups with a member from outside are group
// 0. Gives the first entry of each group.
static Entry **form_groups(const Simplifier *simplifier) {
  Arena *scratch = &simplifier->builder.ctx->scratch;
  uint32_t count = simplifier->entries.count;
  Entry **sorted = arena_copy(scratch, simplifier->entries.items, count * sizeof(Entry *));
  bool *is_outside = ARENA_ARRAY(scratch, bool, count + 1);
  bulk_sort(scratch, sorted, count, sizeof(Entry *), compare_origins);
  for (uint32_t i = 0, group = 0, reach = 0; i < count; i++) {

    group += sorted[i]->first_origin > reach;
    reach = sorted[i]->last_origin > reach ? sorted[i]->last_origin : reach;
    sorted[i]->group = group;
    is_outside[group] |= simplifier->provenance->is_outside[sorted[i]->base->index] != 0;
  }
  Entry **heads = ARENA_ARRAY(scratch, Entry *, count + 1);
  for (uint32_t i = count; i-- > 0;) {
    Entry *entry = simplifier->entries.items[i];
    entry->group = is_outside[entry->group] ? 0 : entry->group;
    entry->next = heads[entry->group];
    heads[entry->group] = entry;
  }
  return heads;
}

// A buffer that is retained is never freed. If the group retains no other, all that is left of it
// is its condition.
static void settle_retained(Entry *group) {
  Entry *only = NULL;
  for (Entry *entry = group; entry; entry = entry->next) {
    if (entry->retained && only)
      return;
    only = entry->retained ? entry : only;
  }
  if (only && only->freed) {
    only->owned = only->condition;
    only->freed = NULL;
  }
}

static void emit_group(Builder *builder, Entry *group, const Attr *attributes) {
  settle_retained(group);
  OpState state;
  build_begin(builder, &state, "bufferization.dealloc");
  state_add_group(&state, NULL, 0);
  for (const Entry *entry = group; entry; entry = entry->next)
    if (entry->freed)
      state_extend_group(&state, entry->freed);
  if (!state.operands.count)
    return;
  state_add_group(&state, NULL, 0);
  for (const Entry *entry = group; entry; entry = entry->next)
    if (entry->freed)
      state_extend_group(&state, entry->condition);
  state_add_group(&state, NULL, 0);
  for (const Entry *entry = group; entry; entry = entry->next)
    if (entry->retained) {
      state_extend_group(&state, entry->retained);
      state_add_result(&state, type_integer(builder->ctx, 1));
    }
  state_set_all(&state, attributes);
  Value *result = build_end(builder, &state)->results;
  for (Entry *entry = group; entry; entry = entry->next)
    if (entry->retained)
      entry->owned = condition_or(builder, entry->owned, result++);
}

static void erase_if_unused_view(Op *op) {
  if (!op || !op->block || !op_is_view(op) || !op_is_unused(op))
    return;
  op_erase(op);
}

static void simplify(Context *ctx, const Provenance *provenance, Op *dealloc) {
  Span buffers = op_operand_group(dealloc, "memrefs");
  Span conditions = op_operand_group(dealloc, "conditions");
  Span retained = op_operand_group(dealloc, "retained");
  Simplifier simplifier = {provenance, builder_before(ctx, dealloc)};
  Op **definers = ARENA_ARRAY(&ctx->scratch, Op *, buffers.count);
  for (uint32_t i = 0; i < buffers.count; i++) {
    Value *buffer = op_operand(dealloc, buffers.first + i);
    definers[i] = buffer->op;
    add_freed(&simplifier, buffer, op_operand(dealloc, conditions.first + i));
  }
  for (uint32_t i = 0; i < retained.count; i++) {
    Value *buffer = op_operand(dealloc, retained.first + i);
    Entry *entry = entry_of(&simplifier, buffer);
    entry->retained = entry->retained ? entry->retained : buffer;
  }
  Entry **heads = form_groups(&simplifier);
  for (uint32_t i = 0; i < simplifier.entries.count; i++) {
    guard_poll(&ctx->guard);
    Entry *entry = simplifier.entries.items[i];
    if (heads[entry->group] == entry)
      emit_group(&simplifier.builder, entry, dealloc->attributes);
  }
  for (uint32_t i = 0; i < retained.count; i++)
    replace_with_condition(&simplifier.builder, &dealloc->results[i],
                           entry_of(&simplifier, op_operand(dealloc, retained.first + i))->owned);
  op_erase(dealloc);
  for (uint32_t i = 0; i < buffers.count; i++)
    erase_if_unused_view(definers[i]);
}

static void run(Context *ctx, Op *const *roots, uint32_t count, const void *options) {
  (void)options;
  if (!op_may_occur(ctx, "bufferization.dealloc"))
    return;
  const OpInfo *dealloc = op_info(ctx, str("bufferization.dealloc"));
  Summaries summaries = summaries_new(ctx);
  summarize_callees(&summaries, roots, count);
  OpVec units = units_in(ctx, roots, count);
  for (uint32_t i = 0; i < units.count; i++) {
    ArenaMark mark = arena_mark(&ctx->scratch);
    const BufferGraph *graph =
        buffer_graph(&summaries, order_of(ctx, units.items[i], UNREACHABLE_LAST));
    Provenance provenance = find_provenance(graph);
    for (uint32_t k = 0; k < graph->uses.count; k++)
      if (graph->uses.items[k].op->info == dealloc && graph->uses.items[k].op->block)
        simplify(ctx, &provenance, graph->uses.items[k].op);
    arena_rewind(&ctx->scratch, mark);
  }
}

const Pass buffer_deallocation_simplification_pass = {
    .name = "buffer-deallocation-simplification",
    .summary = "Spare bufferization.dealloc the comparisons that can be decided at compile time",
    .run_together = run,
};
