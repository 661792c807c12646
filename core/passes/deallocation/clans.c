// Surveys each function that may free a buffer, callees first.
#include "core/passes/deallocation/clans.h"

#include "core/analysis/releases.h"
#include "core/buffers/emit.h"
#include "core/passes/deallocation/hand_over.h"
#include "core/support/sweep.h"

static Clan *new_clan(Takeover *takeover, Op *function) {
  Clan *clan = ARENA_NEW(&takeover->ctx->arena, Clan);
  clan->function = function;
  VEC_PUSH(&takeover->ctx->arena, &takeover->clans, clan);
  return clan->leader = clan;
}

static void join_clans(Clan *a, Clan *b) {
  leader_of(a)->leader = leader_of(b);
}

static void join_argument(Takeover *takeover, Clan *clan, const Value *argument) {
  void **slot = ptr_map_slot(&takeover->ctx->arena, &takeover->by_argument, argument);
  *slot = *slot ? *slot : clan;
  join_clans(clan, *slot);
}

bool node_is_plain_allocation(const BufferGraph *graph, const BufferNode *node) {
  bool is_plain = !(node->origins & ORIGIN_SHIFTED) && !node_has_company(graph, node);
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
  const Op *callee = callee_of(pass, op);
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
  return find_releases(graph, &freeing, 0);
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

static bool may_give_back(const BufferGraph *graph, const Op *op) {
  for (uint32_t i = 0; i < op->result_count; i++) {
    const BufferNode *result = buffer_node(graph, &op->results[i]);
    if (result && result->is_new && (result->may_be_given_back || result->is_claimed))
      return true;
  }
  return false;
}

// Whether deallocation could not take the place of the buffer's frees, or only with a caller's
// pool, which could grow for ever. No pool can hold a buffer of a dialect's own type.
static bool is_beyond_deallocation(const BufferNode *node, const Contract *contract,
                                   bool is_unownable) {
  bool is_left = node->fates & (FATE_KEPT_BY_CALLER | FATE_RETURNED_INDIRECTLY);
  bool may_be_callers = (node->fates & FATE_KEPT_BY_CALLER) && (node->origins & ORIGIN_UNSEEN);
  return may_be_callers || (node->origins & ORIGIN_UNTRACED) ||
         (node->fates & (FATE_ESCAPED | fates_in_flight(contract))) ||
         (is_unownable && node->value && !type_is_memref(node->value->type)) ||
         (node->is_new && (is_left || op_attribute(node->op, MANUAL_ATTRIBUTE)));
}

// Of one function. The arrays are by node index.
typedef struct Survey {
  Takeover *takeover;
  BufferGraph *graph;
  const Contract *contract;
  bool is_settled;
  Family **families;
  Releases releases;
  const Lifetimes *lifetimes;
  const uint32_t *unownable; // May be NULL.
  uint32_t *is_argument;
  Clan **giving_back; // Of a class's leader: the clan of an argument in it that is returned.
  PtrMap clans;       // By family.
} Survey;

static Clan *clan_of(Survey *survey, const BufferNode *node) {
  void **slot =
      ptr_map_slot(&survey->graph->ctx->scratch, &survey->clans, survey->families[node->index]);
  return *slot = *slot ? *slot : new_clan(survey->takeover, survey->graph->order->root);
}

// An owner is at least freed or returned on every path, but no value can own its company then.
static void survey_allocation(const Survey *survey, Clan *clan, const BufferNode *node) {
  VEC_PUSH(&survey->graph->ctx->arena, &clan->allocations, node->op);
  clan->flags |= outlives_iteration(survey->lifetimes, node) ? IS_CARRIED : 0;
  if (is_surely_freed(survey->graph, &survey->releases, node)) {
    if (node_is_collected(node) && node->value && node->op->result_count == 1)
      *ptr_map_slot(&survey->graph->ctx->arena, &survey->takeover->pass->surely_freed, node->op) =
          node->op;
    return;
  }
  clan->flags |= IS_INCOMPLETE;
  if (survey->is_settled || (node->fates & FATE_ESCAPED) || node->is_manual)
    return;
  if ((is_called_indirectly(survey->takeover->pass, survey->graph->order->root) ||
       ((node->fates & FATE_FREED_BLINDLY) && survey->contract->call)) &&
      node_is_always_returned(survey->graph, node))
    clan->unwatchable = clan->unwatchable ? clan->unwatchable : node->op;
  // No flag tells whether a result is the allocation, or has been loaded.
  if (!survey->releases.of_node[node->index].is_owner || node_has_company(survey->graph, node) ||
      (node->fates & FATE_RETURNED_INDIRECTLY))
    clan->flags |= MAY_LEAK;
  bool needs_no_clone = (node->fates & (FATE_RETURNED | FATE_RETURNED_INDIRECTLY)) == FATE_RETURNED;
  VEC_PUSH(&survey->graph->ctx->arena, needs_no_clone ? &clan->returned : &clan->doubted, node->op);
}

static void survey_argument(const Survey *survey, Clan *clan, const BufferNode *node) {
  Takeover *takeover = survey->takeover;
  join_argument(takeover, clan, node->value);
  survey->is_argument[node->index] = true;
  if (is_called_from_outside(takeover->pass, clan->function))
    clan->flags |= HAS_OUTSIDE;
  clan->hands_back |= (clan->flags & HAS_OUTSIDE) && is_argument_given_back(survey->graph, node);
  if (!survey->is_settled && (node->fates & FATE_RETURNED))
    survey->giving_back[class_of_node(node)->index] = clan;
  if (argument_is_consumed(&survey->releases, node))
    *ptr_map_slot(&takeover->ctx->arena, &takeover->consumed, node->value) = node->value;
}

static bool needs_pool(const Survey *survey, const BufferNode *node) {
  return survey->unownable && survey->unownable[node->index];
}

// The ledger sees to what a call leaves, and keeps the frees where they are. Where it cannot, a
// pool has to do, if the callee can take one and no loop makes it grow.
static bool keeps_frees_of_leftover(const Survey *survey, const BufferNode *node) {
  return node->is_new && !node->value &&
         (!(class_of_node(node)->class_fates & FATE_FREED_BLINDLY) ||
          !callee_with_contract(survey->takeover->pass, node->op) ||
          order_cycle_after(block_order(survey->graph->order, node->op->block), 0));
}

// By node index. Deallocation frees all the results of a call that may be one allocation, or none.
static uint32_t *find_beyond(const Survey *survey) {
  const BufferGraph *graph = survey->graph;
  uint32_t *flags = ARENA_ARRAY(&graph->ctx->scratch, uint32_t, graph->nodes.count);
  SWEEP (i, &graph->ctx->guard, graph->nodes)
    flags[i] = keeps_frees_of_leftover(survey, graph->nodes.items[i]) ||
               is_beyond_deallocation(graph->nodes.items[i], survey->contract,
                                      needs_pool(survey, graph->nodes.items[i]));
  include_groups(graph, flags, true);
  return flags;
}

static void survey_node(Survey *survey, const BufferNode *node, bool is_beyond) {
  Clan *clan = clan_of(survey, node);
  clan->flags |=
      (node->origins & ORIGIN_UNSEEN ? IS_LOADED : 0) | (needs_pool(survey, node) ? NEEDS_POOL : 0);
  if (survey->is_settled || is_beyond)
    clan->flags |= IS_OPEN;
  if (node->is_new && (node->origins & ORIGIN_HEAP))
    survey_allocation(survey, clan, node);
  if (node->value && !node->op &&
      value_block(node->value) == op_body(survey->graph->order->root, 0))
    survey_argument(survey, clan, node);
}

// No caller can tell the allocation from an argument that is given back, so it goes into the
// caller's pool.
static void survey_result(const Survey *survey, const BufferNode *node) {
  Clan *argument = survey->giving_back[class_of_node(node)->index];
  if (argument && !node->is_manual)
    VEC_PUSH(&survey->graph->ctx->arena, &argument->returned, node->op);
}

static void survey_free(Survey *survey, const BufferUse *use) {
  Takeover *takeover = survey->takeover;
  Clan *clan = clan_of(survey, use->node);
  note_free(takeover, clan, use, survey->is_argument[use->node->index]);
  const BufferNode *freed = use->node->viewed;
  // An op is watched as a whole, so another of its results could put this one into a pool.
  bool is_plain = freed->value && value_is_allocation(freed->value) &&
                  freed->op->result_count == 1 && !(freed->fates & (FATE_HANDED_ON | FATE_HELD)) &&
                  is_surely_freed(survey->graph, &survey->releases, freed);
  if (is_plain)
    *ptr_map_slot(&takeover->ctx->arena, &takeover->plain_frees, use->operand) = use->op;
  const Order *order = survey->graph->order;
  if (clan->unwatchable &&
      op_interval(order, use->op).start > op_interval(order, clan->unwatchable).start)
    clan->flags |= FREES_UNWATCHABLE;
  if (!is_plain || (freed->fates & FATE_ESCAPED) ||
      survey->lifetimes->of_node[freed->index].last_use > op_interval(order, use->op).start)
    clan->flags |= IS_SHARED;
  if (!survey->is_settled && may_give_back(survey->graph, use->op)) {
    clan->flags |= MAY_LEAK | GIVES_BACK;
    VEC_PUSH(&takeover->ctx->arena, &clan->doubted, use->op);
  }
}

static void survey_function(Takeover *takeover, BufferGraph *graph) {
  Context *ctx = takeover->ctx;
  const Op *function = graph->order->root;
  Survey survey = {takeover,
                   graph,
                   contract_of(takeover->pass, function),
                   function_is_deallocated(function),
                   find_families(graph),
                   prove_frees(takeover, graph),
                   lifetimes_of(graph),
                   .is_argument = ARENA_ARRAY(&ctx->scratch, uint32_t, graph->nodes.count),
                   .giving_back = ARENA_ARRAY(&ctx->scratch, Clan *, graph->nodes.count)};
  survey.unownable = graph_may_need_pools(graph) ? find_unownable(survey.lifetimes, NULL) : NULL;
  const uint32_t *beyond = find_beyond(&survey);
  SWEEP (i, &ctx->guard, graph->nodes)
    if (survey.families[i])
      survey_node(&survey, graph->nodes.items[i], beyond[i]);
  SWEEP (i, &ctx->guard, graph->defined) {
    const BufferNode *node = graph->defined.items[i];
    if (node->is_new && (node->origins & ORIGIN_HEAP) && (node->fates & FATE_RETURNED))
      survey_result(&survey, node);
  }
  graph_spread_flags(graph, survey.is_argument, TO_TARGETS, not_through_declarations);
  for (uint32_t i = 0; i < graph->uses.count; i++) {
    guard_poll(&ctx->guard);
    const BufferUse *use = &graph->uses.items[i];
    if ((use->marks & MARK_FREE) && survey.families[use->node->index])
      survey_free(&survey, use);
  }
}

Takeover find_clans(Deallocation *pass) {
  Takeover takeover = {pass, pass->ctx};
  for (uint32_t i = 0; (pass->ctx->marks & MARK_FREE) && i < pass->functions.count; i++) {
    ArenaMark mark = arena_mark(&pass->ctx->scratch);
    BufferGraph *graph = graph_of_function(pass, pass->functions.items[i]);
    if (graph->all_fates & FATE_FREED)
      survey_function(&takeover, graph);
    arena_rewind(&pass->ctx->scratch, mark);
  }
  for (uint32_t i = 0; i < takeover.clans.count; i++)
    leader_of(takeover.clans.items[i])->flags |= takeover.clans.items[i]->flags;
  return takeover;
}
