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
#include "core/passes/deallocation/conditions.h"
#include "core/passes/deallocation/lower.h"
#include "core/passes/deallocation/pool_code.h"
#include "core/support/sweep.h"

// What is known of one class of the graph.
typedef struct Class {
  Interval extent; // From the first definition of anything that leads to it, to the last use.
  bool is_pooled, is_concurrent;
  BufferNodeVec sources; // Its allocations, and the calls that leave some.
  struct Home *home;
} Class;

// The pools of a class, one for each type.
typedef struct Home {
  Region *region;
  Op *end; // They are emptied before this op, or if it is NULL wherever the region ends.
  VEC(Pool) pools;
} Home;

typedef struct Pooler {
  Deallocation *pass;
  Context *ctx;
  const Lifetimes *lifetimes;
  const BufferGraph *graph;
  const Contract *contract;
  Class *classes; // By the index of the leader.
  Home given;     // The pools that the function takes.
} Pooler;

static Class *class_at(const Pooler *pooler, const BufferNode *node) {
  return &pooler->classes[class_of_node(node)->index];
}

static const BlockOrder *block_of(const Order *order, const BufferNode *node) {
  return block_order(order, node->value ? value_block(node->value) : node->op->block);
}

// Which classes

// Whether a holder may be used where the held buffer's value is gone, or stands for a newer one.
static bool outlives(const Pooler *pooler, const BufferNode *held, const BufferNode *holder) {
  const Order *order = pooler->graph->order;
  const Lifetime *lifetime = &pooler->lifetimes->of_node[holder->index];
  const BlockOrder *home = block_of(order, held);
  // The op that a region yields to, as scf.parallel does its reductions.
  if (holder->op && !holder->value && holder->defined < held->defined &&
      op_contains(holder->op, block_parent(home->block)))
    return true;
  return lifetime->last_use > home->dominated_end ||
         (lifetime->first_alias && lifetime->first_alias < held->defined &&
          order_cycle_after(home, position_before_carrying(order, lifetime->first_alias)));
}

static bool is_used_too_late(const Pooler *pooler, const BufferNode *node) {
  const Order *order = pooler->graph->order;
  const BlockOrder *home = block_of(order, node);
  if (class_of_node(node)->class_fates & FATE_DETACHED) {
    const Cycle *cycle = home->cycle;
    bool repeats =
        cycle->depth && (cycle->region || !op_is_task(order_op_at(order, cycle->interval.start)));
    if (repeats || last_unknown_access(pooler->graph, node) > home->dominated_end)
      return true;
  }
  // No free can follow a terminator that uses the buffer in a region of its own.
  const Op *last = home->block->last;
  Position last_use = pooler->lifetimes->of_node[node->index].last_use;
  return last->region_count && op_has(last, OP_TERMINATOR) &&
         last_use >= op_interval(order, last).start && last_use <= op_interval(order, last).end;
}

static bool is_left_to_caller(const BufferGraph *graph, const BufferNode *node) {
  return (node->fates & (FATE_KEPT_BY_CALLER | FATE_UNFINISHED | FATE_RETURNED_INDIRECTLY)) &&
         !node_is_always_returned(graph, node);
}

void note_pool_types(Deallocation *pass, const BufferGraph *graph) {
  bool *is_left = ARENA_ARRAY(&pass->ctx->scratch, bool, graph->nodes.count);
  SWEEP (i, &pass->ctx->guard, graph->nodes)
    if (node_needs_free(graph->nodes.items[i]) && is_left_to_caller(graph, graph->nodes.items[i]))
      is_left[class_of_node(graph->nodes.items[i])->index] = true;
  SWEEP (i, &pass->ctx->guard, graph->defined) {
    const BufferNode *node = graph->defined.items[i];
    if (!node->value || !node_needs_free(node) || !is_left[class_of_node(node)->index])
      continue;
    const Type *type = pool_entry_type(pass->ctx, node->value);
    uint32_t at = 0;
    while (at < pass->pool_types.count && pass->pool_types.items[at] != type)
      at++;
    if (at == pass->pool_types.count)
      VEC_PUSH(&pass->ctx->arena, &pass->pool_types, type);
  }
}

bool leftover_can_be_pooled(const BufferNode *leftover, const Contract *caller) {
  if (!node_needs_free(leftover))
    return false;
  if (leftover->fates & FATE_KEPT_BY_CALLER)
    return caller->takes_pools;
  return caller->takes_pools || leftover->targets || !(leftover->fates & FATE_UNFINISHED);
}

static bool takes_pools(const Pooler *pooler, const Op *call) {
  const Contract *callee =
      op_has(call, OP_CALL)
          ? contract_of(pooler->pass, call_callee(&pooler->pass->summaries.symbols, call))
          : NULL;
  return callee && callee->takes_pools;
}

static void choose_classes(Pooler *pooler, const bool *forced, bool passes_pools) {
  const BufferGraph *graph = pooler->graph;
  BufferNode **roots = graph_find_roots(graph, MARK_VIEWED);
  SWEEP (i, &pooler->ctx->guard, graph->edges) {
    const Edge *edge = graph->edges.items[i];
    const BufferNode *root = roots[edge->from->index];
    if (!edge_is_direct(edge) && root->value && (root->origins & ORIGIN_HEAP) &&
        outlives(pooler, root, edge->to))
      class_at(pooler, root)->is_pooled = true;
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
    if (node->value && roots[i] == node && (node->origins & ORIGIN_HEAP))
      class->is_pooled |= is_used_too_late(pooler, node);
    if (!node_needs_free(node) ||
        (!node->value && !(passes_pools && takes_pools(pooler, node->op))))
      continue;
    // With no pool from the caller, what it keeps is its own to free.
    bool is_left = is_left_to_caller(graph, node);
    Fates callers =
        FATE_KEPT_BY_CALLER | (pooler->contract->keeps_views ? FATE_RETURNED_INDIRECTLY : 0);
    bool can_leave = passes_pools && pooler->contract->takes_pools;
    if ((node->fates & callers) && !can_leave)
      continue;
    class->is_pooled |= !node->value || (node->fates & FATE_RETURNED_INDIRECTLY) ||
                        (forced && forced[class_of_node(node)->index]);
    if (is_left && can_leave) {
      class->is_pooled = true;
      class->home = &pooler->given;
    }
    VEC_PUSH(&pooler->ctx->scratch, &class->sources, node);
  }
}

// Where

static bool fits_in(const Order *order, const Region *region, const Class *class,
                    bool is_detached) {
  Interval all = region_interval(order, region);
  const Op *last = region->last->last;
  return class->extent.start > all.start && class->extent.end <= all.end &&
         (!is_detached || op_is_task(region->op)) && region->first == region->last &&
         class->extent.end < op_interval(order, last).start;
}

static Home *find_home(const Pooler *pooler, Class *class, const BufferNode *leader) {
  const Order *order = pooler->graph->order;
  Home *home = ARENA_NEW(&pooler->ctx->scratch, Home);
  Region *region = block_of(order, class->sources.items[0])->block->region;
  bool outlives_function = leader->class_fates & (FATE_RETURNED | FATE_RETURNED_INDIRECTLY);
  while (region->op != order->root &&
         (outlives_function || !fits_in(order, region, class, leader->class_fates & FATE_DETACHED)))
    region = region->op->block->region;
  home->region = region;
  Op *last = op_ancestor_in_region(order_op_at(order, class->extent.end), region);
  if (region->first == region->last && last && last->next && !outlives_function)
    home->end = last->next;
  for (uint32_t i = 0; i < class->sources.count; i++) {
    class->is_concurrent |= !class->sources.items[i]->value;
    for (const Op *op = class->sources.items[i]->op; op->block->region != region;
         op = op_parent(op))
      class->is_concurrent |=
          !op_runs_regions_once(op_parent(op)) && !op_is_sequential_loop(op_parent(op));
  }
  return home;
}

static Pool pool_in(Pooler *pooler, Home *home, const Type *type, bool is_locked, Loc loc) {
  for (uint32_t i = 0; i < home->pools.count; i++)
    if (home->pools.items[i].entry == type)
      return home->pools.items[i];
  Block *entry = home->region->first;
  Builder builder = {pooler->ctx, entry, entry->first, loc};
  Pool pool = emit_pool(&builder, type, is_locked);
  VEC_PUSH(&pooler->ctx->scratch, &home->pools, pool);
  return pool;
}

// Rewriting

static void take_pools(Pooler *pooler) {
  Context *ctx = pooler->ctx;
  Op *function = pooler->graph->order->root;
  const Attr *mark = dict_with(ctx, NULL, str(POOL_ATTRIBUTE), attr_unit(ctx));
  for (uint32_t i = 0; i < pooler->pass->pool_types.count; i++) {
    const Type *entry = pooler->pass->pool_types.items[i];
    const Type *types[] = {pool_list_type(ctx, entry), pool_lock_type(ctx)};
    signature_append(ctx, function, SIGNATURE_ARGUMENTS, (Types){types, 2}, mark);
    Value *list = block_add_argument(ctx, op_body(function, 0), types[0], function->loc);
    VEC_PUSH(&ctx->scratch, &pooler->given.pools,
             (Pool){entry, list,
                    block_add_argument(ctx, op_body(function, 0), types[1], function->loc)});
  }
}

// With no home, the call gets pools whose buffers nothing frees, since the program sees to them.
static void pass_pools(Pooler *pooler, Op *call, Home *home) {
  Context *ctx = pooler->ctx;
  Builder before = builder_before(ctx, call), after = builder_after(ctx, call);
  for (uint32_t i = 0; i < pooler->pass->pool_types.count; i++) {
    const Type *entry = pooler->pass->pool_types.items[i];
    Pool pool =
        home ? pool_in(pooler, home, entry, true, call->loc) : emit_pool(&before, entry, true);
    signature_append(ctx, call, SIGNATURE_ARGUMENTS,
                     (Types){(const Type *[]){pool.list->type, pool.lock->type}, 2}, NULL);
    op_append_operands(ctx, call, (Value *[]){pool.list, pool.lock}, 2);
    if (!home)
      emit_pool_end(&after, pool, false);
  }
}

// A result of a call may be another of them, or an operand, or not the caller's at all.
static Value *emit_owned(Pooler *pooler, Builder *builder, const BufferNode *node) {
  Op *call = node->op;
  const Summary *summary = summary_of_call(&pooler->pass->summaries, call);
  if (!summary)
    return NULL;
  ValueVec others = {0};
  int32_t group = summary->results[node->value->index].group;
  for (uint32_t i = (uint32_t)group; i < node->value->index; i++)
    if (summary->results[i].group == group && type_is_buffer(call->results[i].type))
      VEC_PUSH(&pooler->ctx->scratch, &others, &call->results[i]);
  for (uint32_t i = 0; i < summary->argument_count; i++) {
    Value *operand = op_operand(call, op_has(call, OP_INDIRECT_CALL) + i);
    if (summary->arguments[i].group == group && !(summary->arguments[i].fates & FATE_FREED) &&
        type_is_buffer(operand->type))
      VEC_PUSH(&pooler->ctx->scratch, &others, operand);
  }
  Value *result = node->value,
        *found =
            others.count ? *emit_address_search(builder, (ValueVec){&result, 1}, others) : NULL;
  return found ? condition_and_not(builder, emit_bool(builder, true), found) : NULL;
}

static void fill_pools(Pooler *pooler, Class *class) {
  for (uint32_t i = 0; i < class->sources.count; i++) {
    guard_poll(&pooler->ctx->guard);
    const BufferNode *node = class->sources.items[i];
    if (!node->value)
      continue;
    Builder builder = builder_after(pooler->ctx, node->op);
    Value *owned = emit_owned(pooler, &builder, node);
    Pool pool = pool_in(pooler, class->home, pool_entry_type(pooler->ctx, node->value),
                        class->is_concurrent, node->op->loc);
    emit_pool_add(&builder, pool, node->value, owned);
  }
}

// What the function returns of a pool that ends with it has to be cloned first.
static void clone_pooled_results(const Pooler *pooler) {
  for (uint32_t r = 0; r < pooler->graph->returns.count; r++) {
    Op *exit = pooler->graph->returns.items[r];
    for (uint32_t i = 0; i < exit->operand_count; i++) {
      const BufferNode *node = buffer_node(pooler->graph, op_operand(exit, i));
      const Class *class =
          node && type_is_buffer(node->value->type) ? class_at(pooler, node) : NULL;
      if (class && class->home && class->home != &pooler->given)
        use_set(&exit->operands[i], clone_result(builder_before(pooler->ctx, exit), node->value,
                                                 "no value owns this one"));
    }
  }
}

static void end_pools(const Pooler *pooler, const Home *home) {
  for (uint32_t i = 0; i < home->pools.count; i++)
    FOR_EACH_BLOCK (block, home->region) {
      Builder builder = builder_before(pooler->ctx, home->end ? home->end : block->last);
      if (!block->last->successor_count)
        emit_pool_end(&builder, home->pools.items[i], true);
    }
}

bool pool_buffers(Deallocation *pass, const Lifetimes *lifetimes, const bool *forced,
                  bool passes_pools) {
  Context *ctx = pass->ctx;
  const BufferGraph *graph = lifetimes->graph;
  if (!forced && !passes_pools && !(graph->all_fates & (FATE_HELD | FATE_DETACHED)) &&
      !graph->uses_in_terminators)
    return false;
  Pooler pooler = {pass,
                   ctx,
                   lifetimes,
                   graph,
                   contract_of(pass, graph->order->root),
                   ARENA_ARRAY(&ctx->scratch, Class, graph->nodes.count)};
  choose_classes(&pooler, forced, passes_pools);
  VEC(Class *) chosen = {0};
  for (uint32_t i = 0; i < graph->nodes.count; i++) {
    Class *class = &pooler.classes[i];
    if (!class->is_pooled || !class->sources.count)
      continue;
    class->home = class->home ? class->home : find_home(&pooler, class, graph->nodes.items[i]);
    VEC_PUSH(&ctx->scratch, &chosen, class);
  }
  if (passes_pools && pooler.contract->takes_pools)
    take_pools(&pooler);
  clone_pooled_results(&pooler);
  for (uint32_t i = 0; i < chosen.count; i++)
    fill_pools(&pooler, chosen.items[i]);
  for (uint32_t i = 0; passes_pools && i < graph->leftovers.count; i++) {
    const BufferNode *leftover = graph->leftovers.items[i];
    bool is_ours = node_needs_free(leftover) &&
                   (!(leftover->fates & FATE_KEPT_BY_CALLER) || pooler.contract->takes_pools);
    if (takes_pools(&pooler, leftover->op))
      pass_pools(&pooler, leftover->op, is_ours ? class_at(&pooler, leftover)->home : NULL);
  }
  for (uint32_t i = 0; i < chosen.count; i++)
    if (chosen.items[i]->home != &pooler.given)
      end_pools(&pooler, chosen.items[i]->home);
  if (chosen.count)
    op_set_attribute(ctx, graph->order->root, DEALLOCATED_ATTRIBUTE, attr_unit(ctx));
  return chosen.count;
}
