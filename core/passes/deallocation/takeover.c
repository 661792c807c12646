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
      1 << 2,          // and count on these frees. By MLIR's contract, not on those of reallocs.
  IS_LOADED = 1 << 3,  // They are given buffers from memory,
  NEEDS_POOL = 1 << 4, // and a pool in their place would hold all of those at once.

  IS_INCOMPLETE = 1 << 5, // Why they go.
};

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

static void join_argument(Takeover *takeover, Clan *clan, const Value *argument) {
  void **slot = ptr_map_slot(&takeover->ctx->arena, &takeover->by_argument, argument);
  *slot = *slot ? *slot : clan;
  leader_of(clan)->leader = leader_of(*slot);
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

// NULL unless the use is an operand of a call of one of the functions.
static const Value *argument_for(const Takeover *takeover, const BufferUse *use) {
  Deallocation *pass = takeover->pass;
  const Op *callee = use->operand && op_has(use->op, OP_CALL)
                         ? call_callee(&pass->summaries.symbols, use->op)
                         : NULL;
  return contract_of(pass, callee) ? block_argument(op_body(callee, 0), use_index(use->operand))
                                   : NULL;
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
    if (is_argument)
      clan->flags |= ptr_map_get(&pass->realloc_frees, use->op) ? IS_INCOMPLETE : FREES_ARGUMENTS;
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

static void survey(Takeover *takeover, BufferGraph *graph) {
  const Op *function = graph->order->root;
  Family **families = find_families(graph);
  Releases releases = prove_frees(takeover, graph);
  const Contract *contract = contract_of(takeover->pass, function);
  bool has_outside = symbol_is_public(function) || contract->is_addressed;
  bool is_settled = op_attribute(function, DEALLOCATED_ATTRIBUTE);
  // No pool can hold a buffer of a dialect's own type.
  const uint32_t *unownable =
      graph_may_need_pools(graph) ? find_unownable(lifetimes_of(graph), NULL) : NULL;
  uint32_t *is_argument = ARENA_ARRAY(&takeover->ctx->scratch, uint32_t, graph->nodes.count);
  PtrMap clans = {0};

  SWEEP (i, &takeover->ctx->guard, graph->nodes) {
    const BufferNode *node = graph->nodes.items[i];
    if (!families[i])
      continue;
    Clan *clan = clan_of(takeover, &clans, families[i]);
    bool is_unseen = node->origins & ORIGIN_UNSEEN;
    clan->flags |= (is_unseen ? IS_LOADED : 0) | (unownable && unownable[i] ? NEEDS_POOL : 0);
    if (is_settled || (is_unseen && (node->origins & (ORIGINS_UNSTATED | ORIGIN_POOLED))) ||
        (unownable && unownable[i] && node->value && !type_is_memref(node->value->type)) ||
        (node->fates & (FATE_ESCAPED | FATE_KEPT_BY_CALLER | fates_in_flight(contract))) ||
        (node->is_new && op_attribute(node->op, MANUAL_ATTRIBUTE)))
      clan->flags |= IS_OPEN;
    if (node->is_new && (node->origins & ORIGIN_HEAP) && !is_surely_freed(graph, &releases, node))
      clan->flags |= IS_INCOMPLETE;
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
    // A summary does not tell what its function leaves in memory.
    if (!use->node->value && op_has(use->op, OP_CALL | OP_INDIRECT_CALL))
      clan->flags |= IS_OPEN;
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

static bool should_go(Clan *clan) {
  uint32_t flags = leader_of(clan)->flags;
  return (flags & IS_INCOMPLETE) && !(flags & IS_OPEN) &&
         !((flags & IS_LOADED) && (flags & NEEDS_POOL));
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
