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

  IS_INCOMPLETE = 1 << 3, // Why they go.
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
  PtrMap consumed; // The arguments that are freed on every path.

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
  return edge_is_direct(edge) && !(edge->to->is_new && (edge->to->origins & ORIGIN_UNKNOWN)) ? flags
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
    if (is_settled || (node->origins & ORIGIN_UNSEEN) ||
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
    if ((use->marks & MARK_FREE) && families[use->node->index])
      note_free(takeover, clan_of(takeover, &clans, families[use->node->index]), use,
                is_argument[use->node->index]);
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

bool take_over_frees(Deallocation *pass) {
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
    uint32_t flags = leader_of(clan)->flags;
    bool goes = (flags & IS_INCOMPLETE) && !(flags & IS_OPEN) &&
                !((flags & HAS_OUTSIDE) && (flags & FREES_ARGUMENTS));
    for (uint32_t k = 0; goes && k < clan->frees.count; k++)
      erase_free(clan->frees.items[k]);
    any |= goes;
  }
  return any;
}
