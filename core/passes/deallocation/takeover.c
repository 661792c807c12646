// A program may free a buffer on some paths only, or in a callee, or free just one of the buffers
// that a loop makes. No valid program uses a buffer after its free. So where all that some frees
// may be given is the module's own, they can go, and the pass can place its own.
#include "core/analysis/releases.h"
#include "core/buffers/emit.h"
#include "core/ir/handoff.h"
#include "core/passes/deallocation/deallocation.h"
#include "core/support/sweep.h"

enum {
  // Why the frees stay.
  IS_OPEN = 1 << 0,     // They may be given memory that deallocation would not free.
  HAS_OUTSIDE = 1 << 1, // Code outside the module may pass the buffers,
  FREES_ARGUMENTS =
      1 << 2, // and count on these frees. By MLIR's contract, not on those of reallocs.

  // With all four, a pool would grow without bound where the program may free each in turn.
  IS_LOADED = 1 << 3, // They are given buffers from memory.
  NEEDS_POOL = 1 << 4,
  IS_CARRIED = 1 << 5,    // One of the buffers outlives the iteration that allocates it.
  MAY_BE_ENOUGH = 1 << 6, // Reallocs alone are not: the last buffer must be freed or returned.
  POOL_WOULD_GROW = IS_LOADED | NEEDS_POOL | IS_CARRIED | MAY_BE_ENOUGH,
  // So would a caller's pool, with the buffers that the function does not leave to it.
  IS_LEFT = 1 << 7,
  CALLERS_POOL_WOULD_GROW = IS_LEFT | MAY_BE_ENOUGH,
  // A caller cannot tell which of a callee's buffers it frees, so its frees are never shown to be
  // enough. They still stay if no pool could take those buffers, or one could grow for ever.
  LEAVES_OWN = 1 << 8, // A function leaves its caller more than it was given.
  CALLER_FREES = 1 << 9,
  FREES_LEFTOVERS = LEAVES_OWN | CALLER_FREES,
  HAS_NO_POOL = 1 << 10,

  IS_INCOMPLETE = 1 << 11, // Why they go.
};

enum { FATES_LEFT = FATE_KEPT_BY_CALLER | FATE_RETURNED_INDIRECTLY };

// The families of all functions that calls join. They stay or go together.
typedef struct Clan {
  struct Clan *leader;
  OpVec frees;
  uint32_t flags;
} Clan;

typedef struct Takeover {
  Deallocation *pass;
  Context *ctx;
  VEC(Clan *) clans;
  PtrMap by_argument;
  PtrMap by_function;   // That of the buffers which it leaves in memory, or loads and returns.
  PtrMap consumed;      // The arguments that are freed on every path.
  PtrMap passing_calls; // Those whose callee may free an argument of the caller.
} Takeover;

static Clan *new_clan(Takeover *takeover) {
  Clan *clan = ARENA_NEW(&takeover->ctx->arena, Clan);
  VEC_PUSH(&takeover->ctx->arena, &takeover->clans, clan);
  return clan->leader = clan;
}

static Clan *leader_of(Clan *clan) {
  while (clan->leader != clan)
    clan = clan->leader = clan->leader->leader;
  return clan;
}

static void join_clans(Clan *a, Clan *b) {
  leader_of(a)->leader = leader_of(b);
}

static void join_argument(Takeover *takeover, Clan *clan, const Value *argument) {
  void **slot = ptr_map_slot(&takeover->ctx->arena, &takeover->by_argument, argument);
  *slot = *slot ? *slot : clan;
  join_clans(clan, *slot);
}

static Clan *left_clan(Takeover *takeover, const Op *function) {
  void **slot = ptr_map_slot(&takeover->ctx->arena, &takeover->by_function, function);
  return *slot = *slot ? *slot : new_clan(takeover);
}

// Callers outside the module pass no pool. They can be given a clone of a result, though.
static void join_left_buffers(Takeover *takeover, Clan *clan, const BufferNode *node,
                              const Op *function) {
  bool is_kept = node->fates & FATE_KEPT_BY_CALLER;
  if (!(node->fates & FATES_LEFT))
    return;
  join_clans(clan, left_clan(takeover, function));
  clan->flags |= is_kept ? IS_LEFT : 0;
  if (contract_of(takeover->pass, function)->is_addressed ||
      (is_kept && symbol_is_public(function)))
    clan->flags |= IS_OPEN;
}

static Clan *clan_of(Takeover *takeover, PtrMap *clans, const Family *family) {
  void **slot = ptr_map_slot(&takeover->ctx->scratch, clans, family);
  return *slot = *slot ? *slot : new_clan(takeover);
}

bool node_is_plain_allocation(const BufferGraph *graph, const BufferNode *node) {
  const Summary *summary = summary_of_call(graph->summaries, node->op);
  bool is_plain = !(node->origins & ORIGIN_SHIFTED) &&
                  !(summary && node->value && summary->results[node->value->index].has_company);
  for (const Edge *edge = node->sources; is_plain && edge; edge = edge->next_source)
    is_plain = !edge_is_direct(edge);
  return is_plain;
}

// One that is returned may need a flag.
static bool is_surely_freed(const BufferGraph *graph, const Releases *releases,
                            const BufferNode *node) {
  return releases->of_node[node->index].is_owner && !(node->fates & FATE_RETURNED) &&
         node_is_plain_allocation(graph, node);
}

// NULL unless the op is a direct call of one of the functions.
static const Op *callee_with_contract(Deallocation *pass, const Op *op) {
  const Op *callee = op_has(op, OP_CALL) ? call_callee(&pass->summaries.symbols, op) : NULL;
  return contract_of(pass, callee) ? callee : NULL;
}

// NULL unless the use is an operand of such a call.
static const Value *argument_for(const Takeover *takeover, const BufferUse *use) {
  const Op *callee = use->operand ? callee_with_contract(takeover->pass, use->op) : NULL;
  return callee ? block_argument(op_body(callee, 0), use_index(use->operand)) : NULL;
}

static Releases prove_frees(const Takeover *takeover, BufferGraph *graph) {
  PtrMap freeing = {0};
  for (uint32_t i = 0; takeover->consumed.count && i < graph->buffer_use_count; i++) {
    const BufferUse *use = &graph->uses.items[i];
    const Value *argument = use->marks & MARK_FREE ? argument_for(takeover, use) : NULL;
    if (argument && ptr_map_get(&takeover->consumed, argument))
      *ptr_map_slot(&takeover->ctx->scratch, &freeing, use->operand) = use->operand;
  }
  return find_releases(graph, &freeing);
}

static void note_free(Takeover *takeover, Clan *clan, const BufferUse *use, bool is_argument) {
  Deallocation *pass = takeover->pass;
  bool is_named = use->operand && type_is_buffer(use->operand->value->type);
  if (is_named && argument_for(takeover, use)) {
    join_argument(takeover, clan, argument_for(takeover, use));
    if (is_argument)
      *ptr_map_slot(&pass->ctx->arena, &takeover->passing_calls, use->op) = use->op;
  } else if (is_named && op_only_frees(use->op) &&
             op_is_usual(pass->ctx, use->op, ACTION_FREE, use->operand->value->type)) {
    VEC_PUSH(&pass->ctx->arena, &clan->frees, use->op);
    bool is_of_realloc = ptr_map_get(&pass->realloc_frees, use->op);
    clan->flags |= is_of_realloc ? 0 : MAY_BE_ENOUGH;
    if (is_argument)
      clan->flags |= is_of_realloc ? IS_INCOMPLETE : FREES_ARGUMENTS;
  } else {
    clan->flags |= IS_OPEN;
  }
}

// No caller counts on a function freeing its argument as the result of unknown code.
static uint32_t not_through_declarations(const Edge *edge, uint32_t flags) {
  return edge->kind <= EDGE_MEMORY && !(edge->to->is_new && (edge->to->origins & ORIGIN_UNKNOWN))
             ? flags
             : 0;
}

// Whether the allocation is in a loop, and may still be reached when that makes the next.
static bool outlives_iteration(const Lifetimes *lifetimes, const BufferNode *node) {
  const Order *order = lifetimes->order;
  Position first = lifetimes->of_node[node->index].first_alias;
  return first && first <= node->defined &&
         order_cycle_after(block_order(order, node->op->block),
                           position_before_carrying(order, first));
}

static void survey(Takeover *takeover, BufferGraph *graph) {
  const Op *function = graph->order->root;
  Family **families = find_families(graph);
  Releases releases = prove_frees(takeover, graph);
  const Contract *contract = contract_of(takeover->pass, function);
  bool has_outside = symbol_is_public(function) || contract->is_addressed;
  bool is_settled = op_attribute(function, DEALLOCATED_ATTRIBUTE);
  const Lifetimes *lifetimes = lifetimes_of(graph);
  const uint32_t *unownable = graph_may_need_pools(graph) ? find_unownable(lifetimes, NULL) : NULL;
  uint32_t *is_argument = ARENA_ARRAY(&takeover->ctx->scratch, uint32_t, graph->nodes.count);
  PtrMap clans = {0};

  SWEEP (i, &takeover->ctx->guard, graph->nodes) {
    const BufferNode *node = graph->nodes.items[i];
    if (!families[i])
      continue;
    Clan *clan = clan_of(takeover, &clans, families[i]);
    clan->flags |= (node->origins & ORIGIN_UNSEEN ? IS_LOADED : 0) |
                   (unownable && unownable[i] ? NEEDS_POOL : 0);
    join_left_buffers(takeover, clan, node, function);
    // It may have been loaded from a caller's memory.
    if ((node->fates & FATE_KEPT_BY_CALLER) && (node->origins & ORIGIN_UNSEEN))
      clan->flags |= IS_OPEN;
    // No pool can hold a buffer of a dialect's own type.
    if (is_settled || (node->origins & ORIGIN_UNTRACED) ||
        (unownable && unownable[i] && node->value && !type_is_memref(node->value->type)) ||
        (node->fates & (FATE_ESCAPED | fates_in_flight(contract))) ||
        (node->is_new && op_attribute(node->op, MANUAL_ATTRIBUTE)))
      clan->flags |= IS_OPEN;
    if (node->is_new && (node->origins & ORIGIN_HEAP)) {
      // Where the result may be an argument, the callers' frees of it are in the same clan.
      bool may_be_freed_later = (node->fates & (FATE_RETURNED | FATE_RETURNED_INDIRECTLY)) &&
                                (has_outside || !(node->origins & ORIGIN_ARGUMENT));
      clan->flags |= (is_surely_freed(graph, &releases, node) ? 0 : IS_INCOMPLETE) |
                     (outlives_iteration(lifetimes, node) ? IS_CARRIED : 0) |
                     (may_be_freed_later ? MAY_BE_ENOUGH : 0);
    }
    if (node->value && !node->op && value_block(node->value) == op_body(function, 0)) {
      join_argument(takeover, clan, node->value);
      is_argument[i] = true;

      clan->flags |= has_outside ? HAS_OUTSIDE : 0;
      if (argument_is_consumed(&releases, node))
        *ptr_map_slot(&takeover->ctx->arena, &takeover->consumed, node->value) = node->value;
    }
  }
  graph_spread_flags(graph, is_argument, TO_TARGETS, not_through_declarations);
  for (uint32_t i = 0; i < graph->uses.count; i++) {
    guard_poll(&takeover->ctx->guard);
    const BufferUse *use = &graph->uses.items[i];
    if (!families[use->node->index])
      continue;
    Clan *clan = clan_of(takeover, &clans, families[use->node->index]);
    if (use->marks & MARK_FREE)
      note_free(takeover, clan, use, is_argument[use->node->index]);
    if (use->node->value || !op_has(use->op, OP_CALL | OP_INDIRECT_CALL))
      continue;
    // The node stands for what the callee leaves in memory.
    const Op *callee = callee_with_contract(takeover->pass, use->op);
    bool is_in_loop = order_cycle_after(block_order(graph->order, use->op->block), 0);
    clan->flags |= (callee ? CALLER_FREES : IS_OPEN) | (is_in_loop ? HAS_NO_POOL : 0);
    if (callee)
      join_clans(clan, left_clan(takeover, callee));
  }
}

// Of every function, also one that frees nothing: a caller may free what it leaves.
static void survey_left_buffers(Takeover *takeover, const BufferGraph *graph) {
  const Op *function = graph->order->root;
  SWEEP (i, &takeover->ctx->guard, graph->nodes) {
    const BufferNode *node = graph->nodes.items[i];
    if (!(node->fates & FATES_LEFT) ||
        !((node->is_new && (node->origins & ORIGIN_HEAP)) || (node->origins & ORIGIN_UNTRACED)))
      continue;
    bool can_be_pooled =
        !(node->origins & ORIGIN_UNTRACED) && node->value && type_is_memref(node->value->type) &&
        !(node->fates & (FATES_UNSEEN | FATE_KEPT_BY_CALLER)) &&
        !op_attribute(node->op, MANUAL_ATTRIBUTE) && !op_attribute(function, DEALLOCATED_ATTRIBUTE);
    left_clan(takeover, function)->flags |= LEAVES_OWN | (can_be_pooled ? 0 : HAS_NO_POOL);
  }
  for (uint32_t i = 0; i < graph->uses.count; i++) {
    guard_poll(&takeover->ctx->guard);
    const BufferUse *use = &graph->uses.items[i];
    if (use->node->value || !op_has(use->op, OP_CALL | OP_INDIRECT_CALL))
      continue;
    const Op *callee = callee_with_contract(takeover->pass, use->op);
    Clan *clan = callee ? left_clan(takeover, callee) : new_clan(takeover);
    clan->flags |=
        (callee ? 0 : LEAVES_OWN | HAS_NO_POOL) | (use->node->fates & FATE_ESCAPED ? IS_OPEN : 0);
    join_left_buffers(takeover, clan, use->node, function);
  }
}

// With a branch that it leaves empty.
static void erase_free(Op *release) {
  Op *around = op_parent(release);
  op_erase(release);
  bool is_empty = op_runs_regions_once(around) && op_is_unused(around);
  for (uint32_t i = 0; is_empty && i < around->region_count; i++)
    is_empty = !op_body(around, i) ||
               (!op_body(around, i)->next && op_body(around, i)->first == op_body(around, i)->last);
  if (is_empty && !around->result_count)
    op_erase(around);
}

static bool has_all(uint32_t flags, uint32_t wanted) {
  return (flags & wanted) == wanted;
}

static bool should_go(Clan *clan) {
  uint32_t flags = leader_of(clan)->flags;
  bool needs_help = has_all(flags, FREES_LEFTOVERS) ? !(flags & (IS_LEFT | HAS_NO_POOL))
                                                    : (flags & IS_INCOMPLETE) != 0;
  return needs_help && !(flags & IS_OPEN) && !has_all(flags, POOL_WOULD_GROW) &&
         !has_all(flags, CALLERS_POOL_WOULD_GROW);
}

static bool serves_outside(Clan *clan) {
  return (leader_of(clan)->flags & HAS_OUTSIDE) && (leader_of(clan)->flags & FREES_ARGUMENTS);
}

// Copies

// The functions that keep frees which should go, since an outside caller's buffer may reach them.
static PtrMap find_originals(const Takeover *takeover) {
  Deallocation *pass = takeover->pass;
  Arena *scratch = &pass->ctx->scratch;
  OpVec pending = {0};
  SWEEP (i, scratch->guard, pass->functions) {
    Op *function = pass->functions.items[i];
    for (uint32_t k = 0; k < op_body(function, 0)->arguments.count; k++) {
      Clan *clan = ptr_map_get(&takeover->by_argument, block_argument(op_body(function, 0), k));
      if (clan && should_go(clan) && serves_outside(clan) &&
          (symbol_is_public(function) || contract_of(pass, function)->is_addressed))
        VEC_PUSH(scratch, &pending, function);
    }
  }
  PtrMap originals = {0};
  while (pending.count) {
    Op *function = VEC_POP(&pending);
    if (ptr_map_get(&originals, function))
      continue;
    *ptr_map_slot(scratch, &originals, function) = function;
    WALK_OPS (op, pass->ctx, function)
      if (ptr_map_get(&takeover->passing_calls, op))
        VEC_PUSH(scratch, &pending, call_callee(&pass->summaries.symbols, op));
  }
  return originals;
}

// Every call of an original goes to its copy, but for those that pass on an outside caller's
// buffer.
static bool copy_originals(const Takeover *takeover) {
  Deallocation *pass = takeover->pass;
  Context *ctx = pass->ctx;
  PtrMap originals = find_originals(takeover), copies = {0};
  // Each copy joins the list, so that its own calls are visited too.
  for (uint32_t i = 0; originals.count && i < pass->functions.count; i++) {
    Op *function = pass->functions.items[i];
    WALK_OPS (op, ctx, function) {
      Op *callee = op_has(op, OP_CALL) ? call_callee(&pass->summaries.symbols, op) : NULL;
      if (!callee || !ptr_map_get(&originals, callee) ||
          (ptr_map_get(&originals, function) && ptr_map_get(&takeover->passing_calls, op)))
        continue;
      void **copy = ptr_map_slot(&ctx->scratch, &copies, callee);
      if (!*copy) {
        *copy = op_clone(ctx, callee, &(PtrMap){0});
        op_insert(callee->block, callee->next, *copy);
        add_private_function(
            pass, *copy,
            str_format(&ctx->scratch, "%.*s_borrowing", STR_ARG(symbol_name(callee)->text)));
        VEC_PUSH(&ctx->arena, &pass->functions, *copy);
      }
      redirect_call(ctx, op, *copy);
    }
  }
  return copies.count;
}

bool take_over_frees(Deallocation *pass, bool *has_copied) {
  Takeover takeover = {pass, pass->ctx};
  for (uint32_t i = 0; (pass->ctx->marks & MARK_FREE) && i < pass->functions.count; i++) {
    ArenaMark mark = arena_mark(&pass->ctx->scratch);
    BufferGraph *graph = graph_of_function(pass, pass->functions.items[i]);
    if (graph->all_fates & FATE_FREED)
      survey(&takeover, graph);
    survey_left_buffers(&takeover, graph);
    arena_rewind(&pass->ctx->scratch, mark);
  }
  for (uint32_t i = 0; i < takeover.clans.count; i++)
    leader_of(takeover.clans.items[i])->flags |= takeover.clans.items[i]->flags;
  bool any = false;
  for (uint32_t i = 0; i < takeover.clans.count; i++) {
    guard_poll(&pass->ctx->guard);
    Clan *clan = takeover.clans.items[i];
    bool goes = should_go(clan) && !serves_outside(clan);
    for (uint32_t k = 0; goes && k < clan->frees.count; k++)
      erase_free(clan->frees.items[k]);
    any |= goes;
  }
  if (has_copied)
    *has_copied = takeover.clans.count && copy_originals(&takeover);
  return any;
}
