// A buffer can outlive every value that names it:
//
//   scf.for ... { %a = memref.alloc(); memref.store %a, %boxes[%i] }
//   use(%boxes)
//
// Such an allocation is added to a pool, a list made at run time, which frees all that it has once
// nothing can reach them. The pool belongs to the innermost region that outlasts them, or else is
// an argument.
#include "core/passes/deallocation/deallocation.h"

#include "core/buffers/emit.h"
#include "core/ir/edit.h"
#include "core/ir/handoff.h"
#include "core/ir/report.h"
#include "core/ir/spelling.h"
#include "core/passes/deallocation/collector.h"
#include "core/passes/deallocation/conditions.h"
#include "core/passes/deallocation/hand_over.h"
#include "core/passes/deallocation/lower.h"
#include "core/support/sweep.h"

// What is known of one class of the graph.
typedef struct Class {
  Interval extent; // From the first definition of anything that leads to it, to the last use.
  bool is_left;
  bool is_shared;        // Threads, callees or the program's own frees may change its pool.
  BufferNodeVec sources; // The allocations to pool, and the calls that leave some.
  struct Home *home;
} Class;

// The pools of a class, one for each type.
typedef struct Home {
  Region *region;
  Op *end; // They are emptied before this op, or if it is NULL wherever the region ends.
  PoolVec pools;
  PtrMap by_entry; // Copies of the same, by type.
} Home;

typedef struct Pooler {
  Deallocation *pass;
  Context *ctx;
  const Lifetimes *lifetimes;
  const BufferGraph *graph;
  Contract *contract;
  Class *classes;          // By the index of the leader.
  uint32_t *is_pooled;     // By node index.
  PtrMap lasting_homes[2]; // By whether they are shared, then by region.
  PtrMap repeats; // See emit_repeats: by a result its answer, and by a call the op after those.
  Home given;     // The pools that the function takes.
  // By whether they are sheltered: all that goes to the collector, and its pools.
  Class collected[2];
  Home global[2];
} Pooler;

static Class *class_at(const Pooler *pooler, const BufferNode *node) {
  return &pooler->classes[class_of_node(node)->index];
}

static Class *class_to_pool(Pooler *pooler, const BufferNode *node) {
  return node_is_collected(node)
             ? &pooler->collected[ptr_map_get(&pooler->pass->sheltered, site_of(node)) != NULL]
             : class_at(pooler, node);
}

// Which classes

static bool is_left_to_caller(const BufferGraph *graph, const BufferNode *node) {
  return (node->fates & (FATE_KEPT_BY_CALLER | FATE_UNFINISHED | FATE_RETURNED_INDIRECTLY)) &&
         !node_goes_to_caller(graph, node);
}

// Of the function and its callers alike, so a summary has the last word on results.
static void find_left_classes(const Pooler *pooler) {
  const BufferGraph *graph = pooler->graph;
  const Summary *summary = summary_of(graph->summaries, graph->order->root);
  SWEEP (i, &pooler->ctx->guard, graph->nodes)
    if (node_needs_free(graph->nodes.items[i]) && is_left_to_caller(graph, graph->nodes.items[i]))
      class_at(pooler, graph->nodes.items[i])->is_left = true;
  for (uint32_t r = 0; r < graph->returns.count; r++)
    for (uint32_t i = 0; i < graph->returns.items[r]->operand_count; i++) {
      const BufferNode *node = buffer_node(graph, op_operand(graph->returns.items[r], i));
      if (node && summary->results[i].is_pooled)
        class_at(pooler, node)->is_left = true;
    }
}

bool leftover_can_be_pooled(const BufferNode *leftover, const Contract *caller) {
  if (!node_needs_free(leftover))
    return node_is_collected(leftover);
  if (leftover->fates & FATE_KEPT_BY_CALLER)
    return caller->takes_pools;
  bool may_be_awaited = (leftover->fates & FATES_STARTED) && !(leftover->fates & FATE_RUNNING);
  return caller->takes_pools || leftover->targets || !(leftover->fates & FATE_UNFINISHED) ||
         may_be_awaited;
}

static const Contract *contract_at(const Pooler *pooler, const Op *call) {
  return contract_of(pooler->pass, callee_of(pooler->pass, call));
}

static bool takes_pools(const Pooler *pooler, const Op *call) {
  return contract_at(pooler, call) && contract_at(pooler, call)->takes_pools;
}

// Without flags, a callee that may free its argument may give it back, and nothing tells whether it
// has.
static bool can_tell_owner(const Pooler *pooler, const BufferNode *node) {
  Summaries *summaries = pooler->graph->summaries;
  const Summary *summary = summary_of_call(summaries, node->op);
  return !summary || summary->is_declared || !node_may_be_borrowed(node) || node->is_claimed ||
         node->is_watched || returns_ownership(summaries, node->op);
}

static Collector *collector_of(const Pooler *pooler) {
  const Op *table = op_parent(pooler->graph->order->root);
  return ptr_map_get(&pooler->graph->summaries->watched, table)
             ? ptr_map_get(&pooler->pass->collectors, table)
             : NULL;
}

// Such a node counts as borrowed, so only its callee's summary tells whether it is new.
static bool is_collectors_own(const Pooler *pooler, const BufferNode *node) {
  Summaries *summaries = pooler->graph->summaries;
  const Summary *summary = summary_of_call(summaries, node->op);
  return !node->may_be_given_back &&
         (!summary || summary->is_declared || returns_ownership(summaries, node->op) ||
          !(summary->results[node->value->index].origins & (ORIGIN_ARGUMENT | ORIGIN_BORROWED)));
}

static void choose_collected(Pooler *pooler, bool passes_pools) {
  SWEEP (i, &pooler->ctx->guard, pooler->graph->nodes) {
    BufferNode *node = pooler->graph->nodes.items[i];
    if (!node_is_collected(node) || ptr_map_get(&pooler->pass->surely_freed, node->op))
      continue;
    bool is_entry = node->value ? is_collectors_own(pooler, node)
                                : passes_pools && takes_pools(pooler, node->op);
    if (is_entry) {
      VEC_PUSH(&pooler->ctx->scratch, &class_to_pool(pooler, node)->sources, node);
      pooler->is_pooled[i] = true;
    }
    if (!pooler->pass->scans_boxes || (node->value && !type_holds_buffers(node->value->type)))
      continue;
    // A scan looks into no box but its own.
    if (!is_entry)
      pooler->contract->collected |= COLLECTED_HIDDEN;
    // One that was made since the two kinds were told apart may hold sheltered buffers.
    collector_of(pooler)->forgets_all |= !ptr_map_get(&pooler->pass->sheltered, site_of(node)) &&
                                         !ptr_map_get(&pooler->pass->exposed, site_of(node));
  }
}

static void choose_sources(Pooler *pooler, const uint32_t *forced, bool passes_pools) {
  const BufferGraph *graph = pooler->graph;
  const uint32_t *unownable = find_unownable(pooler->lifetimes, forced);
  // With no pool from the caller, what it keeps is its own to free.
  Fates callers = FATE_KEPT_BY_CALLER | fates_in_flight(pooler->contract) |
                  (pooler->contract->keeps_views ? FATE_RETURNED_INDIRECTLY : 0);
  enum { IS_MANUAL = 1, IS_CALLERS = 2 };
  uint32_t *flags = ARENA_ARRAY(&pooler->ctx->scratch, uint32_t, graph->nodes.count);
  SWEEP (i, &pooler->ctx->guard, graph->nodes)
    flags[i] = (node_needs_free(graph->nodes.items[i]) ? 0 : IS_MANUAL) |
               (graph->nodes.items[i]->fates & callers ? IS_CALLERS : 0);
  include_groups(graph, flags, UINT32_MAX);
  if (passes_pools && pooler->contract->takes_pools)
    find_left_classes(pooler);
  // A free under any name must reach the ledger before the pool ends.
  for (uint32_t i = 0; graph->summaries->watched.count && i < graph->uses.count; i++) {
    guard_poll(&pooler->ctx->guard);
    const BufferUse *use = &graph->uses.items[i];
    Position *end = &class_at(pooler, use->node)->extent.end;
    if (use->marks & MARK_FREE)
      *end = position_later(*end, op_interval(graph->order, use->op).start);
  }
  SWEEP (i, &pooler->ctx->guard, graph->nodes) {
    BufferNode *node = graph->nodes.items[i];
    const Lifetime *lifetime = &pooler->lifetimes->of_node[i];
    Class *class = class_at(pooler, node);
    Position first = lifetime->first_alias ? lifetime->first_alias : LAST_POSITION;
    if (node->is_new && node->defined < first)
      first = node->defined;
    class->extent.start =
        class->extent.start && class->extent.start < first ? class->extent.start : first;
    class->extent.end =
        position_later(class->extent.end, position_later(lifetime->last_use, node->defined));
    if ((flags[i] & IS_MANUAL) || node_return_is_settled(graph, node) ||
        !(node->value ? can_tell_owner(pooler, node)
                      : passes_pools && takes_pools(pooler, node->op)))
      continue;
    if (class->is_left || (!(flags[i] & IS_CALLERS) && (!node->value || unownable[i]))) {
      VEC_PUSH(&pooler->ctx->scratch, &class->sources, node);
      pooler->is_pooled[i] = true;
    }
  }
}

// Where

static bool fits_in(const Order *order, const Region *region, const Class *class,
                    bool is_detached) {
  Interval all = region_interval(order, region);
  const Op *last = region->last->last;
  return last && class->extent.start > all.start && class->extent.end <= all.end &&
         (!is_detached || op_has_unknown_regions(region->op)) && region->first == region->last &&
         class->extent.end < op_interval(order, last).start;
}

static Home *find_home(Pooler *pooler, Class *class, const BufferNode *leader) {
  const Order *order = pooler->graph->order;
  Home *home = ARENA_NEW(&pooler->ctx->scratch, Home);
  Region *region = class->sources.items[0]->op->block->region;
  bool outlives_function = leader->class_fates & (FATE_RETURNED | FATE_RETURNED_INDIRECTLY);
  while (region->op != order->root &&
         (outlives_function || !fits_in(order, region, class, leader->class_fates & FATE_DETACHED)))
    region = region->op->block->region;
  home->region = region;
  Op *last = op_ancestor_in_region(order_op_at(order, class->extent.end), region);
  if (region->first == region->last && last && last->next && !outlives_function)
    home->end = last->next;
  for (uint32_t i = 0; i < class->sources.count; i++) {
    class->is_shared |= !class->sources.items[i]->value || class->sources.items[i]->is_watched;
    for (const Op *op = class->sources.items[i]->op; op->block->region != region;
         op = op_parent(op))
      class->is_shared |=
          !op_runs_regions_once(op_parent(op)) && !op_is_sequential_loop(op_parent(op));
  }
  if (home->end)
    return home;
  // One for each class would add code for each to every exit.
  void **shared =
      ptr_map_slot(&pooler->ctx->scratch, &pooler->lasting_homes[class->is_shared], region);
  return *shared = *shared ? *shared : home;
}

static const Ledger *ledger_of(const Pooler *pooler) {
  return ledger_for(pooler->pass, pooler->graph->order->root);
}

static Pool add_pool(Context *ctx, Home *home, Pool pool) {
  VEC_PUSH(&ctx->scratch, &home->pools, pool);
  *ptr_map_slot(&ctx->scratch, &home->by_entry, pool.entry) =
      arena_copy(&ctx->scratch, &pool, sizeof pool);
  return pool;
}

static Pool pool_in(Pooler *pooler, Home *home, const Type *type, bool is_shared, Loc loc) {
  const Pool *known = ptr_map_get(&home->by_entry, type);
  if (known)
    return *known;
  Block *entry = home->region->first;
  Builder builder = {pooler->ctx, entry, entry->first, loc};
  bool is_shelter = home == &pooler->global[true];
  Pool pool =
      is_shelter || home == &pooler->global[false]
          ? emit_collector_pool(&builder, collector_of(pooler), ledger_of(pooler), type, is_shelter)
          : emit_pool(&builder, type, is_shared, is_shared ? ledger_of(pooler) : NULL);
  return add_pool(pooler->ctx, home, pool);
}

// Rewriting

static void take_pools(Pooler *pooler) {
  Context *ctx = pooler->ctx;
  Op *function = pooler->graph->order->root;
  const Attr *mark = dict_with(ctx, NULL, str(POOL_ATTRIBUTE), attr_unit(ctx));
  for (uint32_t i = 0; i < pooler->contract->pool_types.count; i++) {
    const Type *entry = pooler->contract->pool_types.items[i];
    const Type *types[] = {pool_list_type(ctx, entry), pool_lock_type(ctx)};
    signature_append(ctx, function, SIGNATURE_ARGUMENTS, (Types){types, 2}, mark);
    Value *list = block_add_argument(ctx, op_body(function, 0), types[0], function->loc);
    add_pool(ctx, &pooler->given,
             (Pool){entry, list,
                    block_add_argument(ctx, op_body(function, 0), types[1], function->loc),
                    ledger_of(pooler)});
  }
}

// With no home, the call gets pools whose buffers nothing frees, since the program sees to them.
static void pass_pools(Pooler *pooler, Op *call, Home *home) {
  Context *ctx = pooler->ctx;
  Builder before = builder_before(ctx, call), after = builder_after(ctx, call);
  TypeVec types = contract_at(pooler, call)->pool_types;
  for (uint32_t i = 0; i < types.count; i++) {
    const Type *entry = types.items[i];
    Pool pool = home ? pool_in(pooler, home, entry, true, call->loc)
                     : emit_pool(&before, entry, true, ledger_of(pooler));
    signature_append(ctx, call, SIGNATURE_ARGUMENTS,
                     (Types){(const Type *[]){pool.list->type, pool.lock->type}, 2}, NULL);
    op_append_operands(ctx, call, (Value *[]){pool.list, pool.lock}, 2);
    if (!home)
      emit_pool_end(&after, pool, false);
  }
}

// A result of a call may be another of them, or an operand of a declaration. Gives the op after the
// code that finds out.
static Op *emit_repeats(Pooler *pooler, Op *call, const Summary *summary) {
  Arena *scratch = &pooler->ctx->scratch;
  ValueVec results = {0}, operands = {0};
  bool may_repeat = false;
  for (uint32_t i = 0; i < summary->result_count; i++) {
    const BufferNode *node = buffer_node(pooler->graph, &call->results[i]);
    if (!node || !pooler->is_pooled[node->index])
      continue;
    VEC_PUSH(scratch, &results, node->value);
    may_repeat |= summary->results[i].group != (int32_t)i;
  }
  for (uint32_t i = 0; summary->is_declared && i < summary->argument_count; i++) {
    Value *operand = op_operand(call, op_has(call, OP_INDIRECT_CALL) + i);
    if (summary->arguments[i].group != NO_INDEX && !(summary->arguments[i].fates & FATE_FREED) &&
        type_is_buffer(operand->type))
      VEC_PUSH(scratch, &operands, operand);
  }
  Builder builder = builder_after(pooler->ctx, call);
  Value **found =
      may_repeat || operands.count ? emit_address_search(&builder, results, operands, true) : NULL;
  for (uint32_t i = 0; found && i < results.count; i++)
    *ptr_map_slot(scratch, &pooler->repeats, results.items[i]) = found[i];
  return builder.before;
}

// NULL if the function is certain to own the result. The builder moves past the code for that.
static Value *emit_owned(Pooler *pooler, Builder *builder, Value *result) {
  Op *call = result->op;
  const Summary *summary = summary_of_call(&pooler->pass->summaries, call);
  if (!summary)
    return NULL;
  Op *next = ptr_map_get(&pooler->repeats, call);
  builder->before = next ? next : emit_repeats(pooler, call, summary);
  *ptr_map_slot(&pooler->ctx->scratch, &pooler->repeats, call) = builder->before;
  Value *found = ptr_map_get(&pooler->repeats, result);
  Value *flag = returns_ownership(&pooler->pass->summaries, call)
                    ? ownership_flag_of(call, result->index)
                    : NULL;
  return found ? condition_and_not(builder, flag ? flag : emit_bool(builder, true), found) : flag;
}

static void fill_pools(Pooler *pooler, Class *class) {
  for (uint32_t i = 0; i < class->sources.count; i++) {
    guard_poll(&pooler->ctx->guard);
    const BufferNode *node = class->sources.items[i];
    if (!node->value)
      continue;
    Builder builder = builder_after(pooler->ctx, node->op);
    Value *owned = emit_owned(pooler, &builder, node->value);
    Pool pool = pool_in(pooler, class->home, entry_type_of(pooler->pass, node->value),
                        class->is_shared, node->op->loc);
    emit_pool_add(&builder, pool, node->value, owned);
  }
}

// By the index of a result: the pools that may have it, unless those are the caller's.
static const PoolVec *const *find_ending_pools(const Pooler *pooler) {
  const BufferGraph *graph = pooler->graph;
  uint32_t *may_end = ARENA_ARRAY(&pooler->ctx->scratch, uint32_t, graph->nodes.count);
  SWEEP (i, &pooler->ctx->guard, graph->nodes) {
    const BufferNode *node = graph->nodes.items[i];
    may_end[i] = pooler->is_pooled[i] &&
                 (node->fates & (FATE_RETURNED | FATE_RETURNED_INDIRECTLY)) &&
                 !node_is_collected(node) && !class_at(pooler, node)->is_left;
  }
  graph_spread_flags(graph, may_end, TO_TARGETS, along_values);
  static const PoolVec others = {0};
  const PoolVec **ending = ARENA_ARRAY(&pooler->ctx->scratch, const PoolVec *, graph->nodes.count);
  for (uint32_t i = 0; i < graph->nodes.count; i++) {
    const Class *class = class_at(pooler, graph->nodes.items[i]);
    if (may_end[i])
      ending[i] = class->home && !class->is_left ? &class->home->pools : &others;
  }
  return ending;
}

static void end_pools(const Pooler *pooler, Home *home) {
  uint32_t count = home->pools.count;
  home->pools.count = 0;
  for (uint32_t i = 0; i < count; i++)
    FOR_EACH_BLOCK (block, home->region) {
      Builder builder = builder_before(pooler->ctx, home->end ? home->end : block->last);
      if (!block->last->successor_count)
        emit_pool_end(&builder, home->pools.items[i], true);
    }
}

static Pooler choose_pooled(Deallocation *pass, const Lifetimes *lifetimes, const uint32_t *forced,
                            bool passes_pools) {
  Arena *scratch = &pass->ctx->scratch;
  const BufferGraph *graph = lifetimes->graph;
  Pooler pooler = {pass,
                   pass->ctx,
                   lifetimes,
                   graph,
                   ptr_map_get(&pass->contracts, graph->order->root),
                   ARENA_ARRAY(scratch, Class, graph->nodes.count),
                   ARENA_ARRAY(scratch, uint32_t, graph->nodes.count)};
  choose_sources(&pooler, forced, passes_pools);
  if (collector_of(&pooler))
    choose_collected(&pooler, passes_pools);
  return pooler;
}

static bool rewrite(Pooler *pooler, bool passes_pools) {
  Context *ctx = pooler->ctx;
  const BufferGraph *graph = pooler->graph;
  VEC(Class *) chosen = {0};
  for (uint32_t i = 0; i < graph->nodes.count; i++) {
    Class *class = &pooler->classes[i];
    if (!class->sources.count)
      continue;
    class->home = class->is_left ? &pooler->given : find_home(pooler, class, graph->nodes.items[i]);
    VEC_PUSH(&ctx->scratch, &chosen, class);
  }
  if (passes_pools && pooler->contract->takes_pools)
    take_pools(pooler);
  for (uint32_t i = 0; i < chosen.count; i++)
    fill_pools(pooler, chosen.items[i]);
  bool has_pools = chosen.count;
  for (size_t i = 0; i < COUNT_OF(pooler->collected); i++) {
    pooler->global[i].region = graph->order->root->regions[0];
    pooler->collected[i].home = &pooler->global[i];
    fill_pools(pooler, &pooler->collected[i]);
    has_pools |= pooler->collected[i].sources.count != 0;
  }
  for (uint32_t i = 0, next = 0; passes_pools && i < graph->calls.count; i++) {
    Op *call = graph->calls.items[i];
    const BufferNode *leftover =
        next < graph->leftovers.count && graph->leftovers.items[next]->op == call
            ? graph->leftovers.items[next++]
            : NULL;
    if (takes_pools(pooler, call))
      pass_pools(pooler, call,
                 leftover && pooler->is_pooled[leftover->index]
                     ? class_to_pool(pooler, leftover)->home
                     : NULL);
  }
  bool uses_ledger = hand_over_results(pooler->pass, graph, find_ending_pools(pooler));
  for (uint32_t i = 0; i < chosen.count; i++)
    if (!chosen.items[i]->is_left)
      end_pools(pooler, chosen.items[i]->home);
  has_pools |= uses_ledger;
  pooler->contract->has_pools |= has_pools;
  return has_pools;
}

bool pool_buffers(Deallocation *pass, const Lifetimes *lifetimes, const uint32_t *forced) {
  if (!forced && !graph_may_need_pools(lifetimes->graph))
    return false;
  Pooler pooler = choose_pooled(pass, lifetimes, forced, false);
  return rewrite(&pooler, false);
}

const Type *entry_type_of(const Deallocation *pass, const Value *buffer) {
  return pool_entry_type(pass->ctx, buffer, is_scanned_whole(pass, buffer->type));
}

static bool add_types(Context *ctx, TypeVec *types, Types more) {
  uint32_t before = types->count;
  for (uint32_t i = 0; i < more.count; i++) {
    guard_poll(&ctx->guard);
    uint32_t at = 0;
    while (at < types->count && types->items[at] != more.items[i])
      at++;
    if (at == types->count)
      VEC_PUSH(&ctx->arena, types, more.items[i]);
  }
  return types->count > before;
}

// Tells whether the function takes more pools than was known.
static bool note_pool_types(const Pooler *pooler) {
  bool changed = false;
  SWEEP (i, &pooler->ctx->guard, pooler->graph->nodes) {
    const BufferNode *node = pooler->graph->nodes.items[i];
    if (!pooler->is_pooled[i] || node_is_collected(node) || !class_at(pooler, node)->is_left)
      continue;
    const Type *own = node->value ? entry_type_of(pooler->pass, node->value) : NULL;
    changed |=
        add_types(pooler->ctx, &pooler->contract->pool_types,
                  own ? (Types){&own, 1} : TYPES_OF(contract_at(pooler, node->op)->pool_types));
  }
  return changed;
}

// Tells whether any function takes more pools than was known.
static bool visit_functions(Deallocation *pass, bool rewrites) {
  bool changed = false;
  for (uint32_t i = 0; i < pass->functions.count; i++) {
    Op *function = pass->functions.items[i];
    if (!rewrites && !contract_of(pass, function)->takes_pools)
      continue;
    ArenaMark mark = arena_mark(&pass->ctx->scratch);
    Pooler pooler =
        choose_pooled(pass, lifetimes_of(graph_of_function(pass, function)), NULL, true);
    changed |= rewrites ? rewrite(&pooler, true) : note_pool_types(&pooler);
    arena_rewind(&pass->ctx->scratch, mark);
  }
  return changed;
}

// A long cycle of calls could need a round for each function, so after a few all take every pool.
void pass_pools_to_calls(Deallocation *pass) {
  enum { EXACT_ROUNDS = 4 };
  for (unsigned round = 1; visit_functions(pass, false); round++) {
    TypeVec all = {0};
    for (uint32_t i = 0; round == EXACT_ROUNDS && i < 2 * pass->functions.count; i++) {
      Contract *contract = contract_of(pass, pass->functions.items[i % pass->functions.count]);
      add_types(pass->ctx, &all, TYPES_OF(contract->pool_types));
      if (contract->takes_pools)
        add_types(pass->ctx, &contract->pool_types, TYPES_OF(all));
    }
  }
  visit_functions(pass, true);
}
