// Values are the nodes of a graph whose edges hand a buffer on. Each fact floods that graph from
// its seeds, the winning seed first, so no node is visited twice for one fact.
#include "core/buffers/lifetimes.h"

#include "core/ir/handoff.h"
#include "core/ir/signature.h"
#include "core/ir/symbols.h"
#include "core/support/slab.h"
#include "core/support/sweep.h"

typedef enum EdgeKind {
  EDGE_SOURCE, // To what is handed on to this.
  EDGE_TARGET, // The reverse.
  EDGE_LENDER, // From a function's argument to what calls pass for it.
  EDGE_KIND_COUNT,
} EdgeKind;

typedef struct Node Node;
typedef VEC(Node *) NodeVec;

typedef struct Edge {
  Node *to;
  Node *results; // Of an EDGE_LENDER: the junction of the call's results.
  struct Edge *next;
} Edge;

struct Node {
  Lifetime lifetime;
  Edge *edges[EDGE_KIND_COUNT];
  uint32_t position;
  bool opens_family; // It comes from, or is freed by, something that the graph does not show.
};

typedef struct Seed {
  Node *node;
  uint32_t value;
  bool is_no_access; // A use that only makes a view, or frees.
} Seed;

typedef VEC(Seed) SeedVec;

typedef struct Analysis {
  Context *ctx;
  Op *root;
  Lifetimes *lifetimes;
  SymbolTables symbols;
  SeedVec definitions, allocations, uses; // By position.
  NodeVec flagged[BUFFER_FACT_COUNT];
  NodeVec pending;
  Slab node_slab;
  OpVec alias_frees; // Those that only free, and are in no allocation's list.
} Analysis;

// Building the graph

static Node *node_of(const Analysis *analysis, const Value *value) {
  return value && type_is_buffer(value->type) ? (Node *)analysis->lifetimes->of_value[value->id]
                                              : NULL;
}

static void flag(Analysis *analysis, Node *node, BufferFact fact) {
  if (!node)
    return;
  VEC_PUSH(&analysis->ctx->scratch, &analysis->flagged[fact], node);
  node->opens_family |= fact == BUFFER_FOREIGN;
}

static void add_edge(Analysis *analysis, Node *from, EdgeKind kind, Node *to) {
  Edge *edge = ARENA_NEW(&analysis->ctx->scratch, Edge);
  *edge = (Edge){.to = to, .next = from->edges[kind]};
  from->edges[kind] = edge;
}

static void hand_on(Analysis *analysis, Node *source, Node *target) {
  if (!source || !target)
    return;
  add_edge(analysis, source, EDGE_TARGET, target);
  add_edge(analysis, target, EDGE_SOURCE, source);
  if (target->lifetime.base != source->lifetime.base && target->lifetime.base)
    flag(analysis, source, BUFFER_HANDED_ON);
  // What an earlier iteration hands on is foreign too, but the graph shows where it comes from.
  if (target->position <= source->position)
    VEC_PUSH(&analysis->ctx->scratch, &analysis->flagged[BUFFER_FOREIGN], target);
}

static Node *define(Analysis *analysis, Value *value) {
  if (!type_is_buffer(value->type))
    return NULL;
  Arena *scratch = &analysis->ctx->scratch;
  Node *node = SLAB_NEW(scratch, &analysis->node_slab, Node);
  node->lifetime.base = value;
  node->position = value_position(analysis->lifetimes->sites, value);
  analysis->lifetimes->of_value[value->id] = &node->lifetime;
  VEC_PUSH(scratch, &analysis->definitions, (Seed){node, node->position});
  if (value_is_allocation(value))
    VEC_PUSH(scratch, &analysis->allocations, (Seed){node, node->position});
  return node;
}

static int compare_seeds(const void *a, const void *b) {
  uint32_t left = ((const Seed *)a)->value, right = ((const Seed *)b)->value;
  return (left > right) - (left < right);
}

static void sort_seeds(Context *ctx, SeedVec seeds) {
  uint32_t sorted = 1;
  while (sorted < seeds.count && seeds.items[sorted - 1].value <= seeds.items[sorted].value)
    sorted++;
  if (sorted < seeds.count)
    bulk_sort(&ctx->scratch, seeds.items, seeds.count, sizeof(Seed), compare_seeds);
}

static void define_values(Analysis *analysis) {
  WALK_OPS (op, analysis->ctx, analysis->root) {
    for (uint32_t i = 0; op != analysis->root && i < op->result_count; i++)
      define(analysis, &op->results[i]);
    for (uint32_t region = 0; region < op->region_count; region++)
      FOR_EACH_BLOCK (block, op->regions[region])
        for (uint32_t i = 0; i < block->arguments.count; i++) {
          Node *node = define(analysis, block_argument(block, i));
          if (!block->prev && !op_is_sequential_loop(op))
            flag(analysis, node, BUFFER_FOREIGN);
        }
  }
  sort_seeds(analysis->ctx, analysis->definitions);
  sort_seeds(analysis->ctx, analysis->allocations);
}

static void flag_operands(Analysis *analysis, const Op *op, BufferFact fact) {
  for (uint32_t i = 0; i < op->operand_count; i++)
    flag(analysis, node_of(analysis, op_operand(op, i)), fact);
}

static void flag_results(Analysis *analysis, const Op *op, BufferFact fact) {
  for (uint32_t i = 0; i < op->result_count; i++)
    flag(analysis, node_of(analysis, &op->results[i]), fact);
}

static void follow_handoffs(Analysis *analysis, Op *op) {
  for (uint32_t index = 0; index < op_handoff_count(op); index++) {
    Handoff handoff = op_handoff(op, index);
    if (!handoff.block && !handoff.results_of) {
      bool returns = op_has(op, OP_RETURN_LIKE) && op_has(op_parent(op), OP_FUNCTION);
      flag_operands(analysis, op, returns ? BUFFER_RETURNED : BUFFER_CAPTURED);
      for (uint32_t i = 0; i < op->successor_count; i++)
        for (uint32_t k = 0; k < op->successors[i]->arguments.count; k++)
          flag(analysis, node_of(analysis, block_argument(op->successors[i], k)), BUFFER_FOREIGN);
      return;
    }
    for (uint32_t i = 0; i < handoff.operands.count; i++) {
      Node *source = node_of(analysis, op_operand(op, handoff.operands.first + i));
      hand_on(analysis, source, node_of(analysis, handoff_argument(handoff, i)));
      hand_on(analysis, source, node_of(analysis, handoff_result(handoff, i)));
    }
  }
}

// Stands between an op's operands and results, and keeps the edges linear in their number.
static Node *new_junction(Analysis *analysis, const Op *op) {
  Node *junction = ARENA_NEW(&analysis->ctx->scratch, Node);
  junction->position = analysis->lifetimes->sites->before[op->id];
  return junction;
}

// Gives the call's junction, or NULL if the callee has no body. See spread_returns.
static Node *lend_to_callee(Analysis *analysis, const Op *call) {
  const Op *callee = symbol_resolve(&analysis->symbols, call, op_property(call, "callee"));
  const Block *entry = callee ? op_body(callee, 0) : NULL;
  Node *junction = entry ? new_junction(analysis, call) : NULL;
  for (uint32_t i = 0; entry && i < call->operand_count; i++) {
    Node *lender = node_of(analysis, op_operand(call, i));
    if (!lender)
      continue;
    Node *argument = node_of(analysis, block_argument(entry, i));
    add_edge(analysis, argument, EDGE_LENDER, lender);
    argument->edges[EDGE_LENDER]->results = junction;
  }
  return junction;
}

// Whether the op's buffer operands may be reached afterwards by ways that the graph does not show.
static bool captures_operands(const Op *op) {
  if (op_has(op, OP_CALL))
    return false;
  if (!op_has(op, OP_PURE))
    return true;
  for (uint32_t i = 0; i < op->operand_count; i++) {
    const Type *type = op_operand_type(op, i);
    if (!type_is_buffer(type))
      continue;
    Marks marks = op_operand_marks(op, i);
    bool holds_buffers = type->element && type_is_buffer(type->element);
    if ((marks & MARK_EXPOSED) || holds_buffers || (op->region_count && !marks))
      return true;
  }
  return false;
}

// Results that the op does not allocate may be its viewed operands or, if it marks none, any.
static void follow_results(Analysis *analysis, const Op *op) {
  Span viewed = op_marked_operands(op, MARK_VIEWED);
  Span sources = viewed.count ? viewed : (Span){0, op->operand_count};
  Node *junction = op_has(op, OP_CALL) ? lend_to_callee(analysis, op) : NULL;
  for (uint32_t i = 0; i < op->result_count; i++) {
    Node *result = node_of(analysis, &op->results[i]);
    if (!result || value_is_allocation(&op->results[i]))
      continue;
    Node *source = viewed.count == 1 ? node_of(analysis, op_operand(op, viewed.first)) : NULL;
    if (source) {
      result->lifetime.base = source->lifetime.base;
      hand_on(analysis, source, result);
      continue;
    }
    if (!junction) {
      junction = new_junction(analysis, op);
      for (uint32_t k = 0; k < sources.count; k++)
        hand_on(analysis, node_of(analysis, op_operand(op, sources.first + k)), junction);
    }
    hand_on(analysis, junction, result);
    if (!viewed.count && !op_has(op, OP_ELEMENTWISE))
      flag(analysis, result, BUFFER_FOREIGN);
  }
}

// `opaque_from` is the position of the innermost op around it that may run it at any later time.
static void record_uses(Analysis *analysis, Op *op, uint32_t opaque_from) {
  Arena *scratch = &analysis->ctx->scratch;
  bool uses_buffers = false;
  for (uint32_t i = 0; i < op->operand_count; i++) {
    Node *node = node_of(analysis, op_operand(op, i));
    if (!node)
      continue;
    uses_buffers = true;
    if (node->position < opaque_from)
      flag(analysis, node, BUFFER_CAPTURED);
    if (op_only_frees(op) && value_is_allocation(node->lifetime.base)) {
      VEC_PUSH(scratch, &node_of(analysis, node->lifetime.base)->lifetime.frees, op);
      return;
    }
    Marks marks = op_operand_marks(op, i);
    if (marks & MARK_FREE)
      flag(analysis, node, BUFFER_FREED_ELSEWHERE);
    if (op_only_frees(op))
      VEC_PUSH(scratch, &analysis->alias_frees, op);
    else
      node->opens_family |= (marks & MARK_FREE) != 0;
    VEC_PUSH(scratch, &analysis->uses,
             (Seed){node, analysis->lifetimes->sites->before[op->id],
                    ((marks & MARK_VIEWED) && !(marks & (MARK_READ | MARK_WRITE))) ||
                        op_only_frees(op)});
  }
  if (uses_buffers && !op_handoff_count(op) && captures_operands(op))
    flag_operands(analysis, op, BUFFER_CAPTURED);
}

static void build_graph(Analysis *analysis) {
  const Sites *sites = analysis->lifetimes->sites;
  uint32_t *opaque_from = ARENA_ARRAY(&analysis->ctx->scratch, uint32_t, sites->counts.ops);
  SWEEP (i, &analysis->ctx->guard, sites->ops) {
    Op *op = sites->ops.items[i], *parent = op_parent(op);
    ir_look_ahead(op);
    opaque_from[op->id] =
        op_flow(parent) == FLOW_UNKNOWN ? sites->before[parent->id] : opaque_from[parent->id];
    record_uses(analysis, op, opaque_from[op->id]);
    follow_handoffs(analysis, op);
    if (!op_runs_regions_once(op) && !op_is_sequential_loop(op))
      follow_results(analysis, op);
    if (!op->next && op_has(op, OP_UNKNOWN) && !op->successor_count && parent != analysis->root)
      flag_results(analysis, parent, BUFFER_FOREIGN);
  }
}

// Spreading facts

static void reach(Analysis *analysis, Node *node, BufferFact fact, uint32_t value) {
  if (node->lifetime.facts[fact])
    return;
  node->lifetime.facts[fact] = value;
  VEC_PUSH(&analysis->ctx->scratch, &analysis->pending, node);
}

static void flood(Analysis *analysis, Seed seed, BufferFact fact) {
  EdgeKind along = fact < BUFFER_FIRST_ORIGIN ? EDGE_SOURCE : EDGE_TARGET;
  bool concerns_callers = fact == BUFFER_CAPTURED || fact == BUFFER_FREED_ELSEWHERE;
  reach(analysis, seed.node, fact, seed.value);
  while (analysis->pending.count) {
    guard_poll(&analysis->ctx->guard);
    const Node *node = VEC_POP(&analysis->pending);
    for (const Edge *edge = node->edges[along]; edge; edge = edge->next)
      reach(analysis, edge->to, fact, seed.value);
    for (const Edge *edge = node->edges[EDGE_LENDER]; concerns_callers && edge; edge = edge->next)
      reach(analysis, edge->to, fact, seed.value);
  }
}

static void spread_flag(Analysis *analysis, BufferFact fact) {
  for (uint32_t i = 0; i < analysis->flagged[fact].count; i++) {
    guard_poll(&analysis->ctx->guard);
    flood(analysis, (Seed){analysis->flagged[fact].items[i], true}, fact);
  }
}

// An argument that proves to be returned is handed on to the results of each call. This adds edges,
// so it comes before the other facts.
static void spread_returns(Analysis *analysis) {
  NodeVec returned = analysis->flagged[BUFFER_RETURNED];
  for (uint32_t i = 0; i < returned.count; i++)
    reach(analysis, returned.items[i], BUFFER_RETURNED, true);
  while (analysis->pending.count) {
    guard_poll(&analysis->ctx->guard);
    const Node *node = VEC_POP(&analysis->pending);
    for (const Edge *edge = node->edges[EDGE_SOURCE]; edge; edge = edge->next)
      reach(analysis, edge->to, BUFFER_RETURNED, true);
    for (const Edge *edge = node->edges[EDGE_LENDER]; edge; edge = edge->next) {
      hand_on(analysis, edge->to, edge->results);
      if (edge->results->lifetime.facts[BUFFER_RETURNED])
        reach(analysis, edge->to, BUFFER_RETURNED, true);
    }
  }
}

// One step of a sweep. `upcoming` may lie outside the seeds.
static inline void flood_from(Analysis *analysis, SeedVec seeds, uint32_t at, uint32_t upcoming,
                              BufferFact fact) {
  sweep_step(&analysis->ctx->guard, seeds.items[upcoming < seeds.count ? upcoming : at].node);
  if (!seeds.items[at].node->lifetime.facts[fact])
    flood(analysis, seeds.items[at], fact);
}

static void spread_first(Analysis *analysis, SeedVec seeds, BufferFact fact) {
  for (uint32_t i = 0; i < seeds.count; i++)
    flood_from(analysis, seeds, i, i + SWEEP_LEAD, fact);
}

static void spread_last(Analysis *analysis, SeedVec seeds, BufferFact fact) {
  for (uint32_t i = seeds.count; i-- > 0;)
    flood_from(analysis, seeds, i, i - SWEEP_LEAD, fact);
}

// Filters the uses in place, so they are gone afterwards.
static SeedVec uses_to_accesses(Analysis *analysis) {
  SeedVec accesses = {analysis->uses.items};
  for (uint32_t i = 0; i < analysis->uses.count; i++)
    if (!analysis->uses.items[i].is_no_access)
      accesses.items[accesses.count++] = analysis->uses.items[i];
  analysis->uses = (SeedVec){0};
  return accesses;
}

static void spread_facts(Analysis *analysis) {
  spread_returns(analysis);
  spread_last(analysis, analysis->uses, BUFFER_LAST_USE);
  SeedVec accesses = uses_to_accesses(analysis);
  spread_first(analysis, accesses, BUFFER_FIRST_ACCESS);
  spread_last(analysis, accesses, BUFFER_LAST_ACCESS);
  spread_first(analysis, analysis->definitions, BUFFER_FIRST_ALIAS);
  spread_last(analysis, analysis->definitions, BUFFER_LAST_ALIAS);
  spread_flag(analysis, BUFFER_HANDED_ON);
  spread_flag(analysis, BUFFER_CAPTURED);
  spread_flag(analysis, BUFFER_FREED_ELSEWHERE);
  spread_first(analysis, analysis->allocations, BUFFER_FIRST_ORIGIN);
  spread_last(analysis, analysis->allocations, BUFFER_LAST_ORIGIN);
  for (uint32_t i = 0; i < analysis->definitions.count; i++) {
    guard_poll(&analysis->ctx->guard);
    Node *node = analysis->definitions.items[i].node;
    uint32_t *facts = node->lifetime.facts;
    if (facts[BUFFER_CAPTURED])
      flag(analysis, node_of(analysis, node->lifetime.base), BUFFER_FOREIGN);
    // A later allocation gets here only from an earlier iteration, which makes the value foreign.
    if (facts[BUFFER_FIRST_ORIGIN] > node->position)
      facts[BUFFER_FIRST_ORIGIN] = facts[BUFFER_LAST_ORIGIN] = 0;
    else if (facts[BUFFER_LAST_ORIGIN] > node->position)
      facts[BUFFER_LAST_ORIGIN] = node->position;
  }
  spread_flag(analysis, BUFFER_FOREIGN);
}

// Families

static void join_family(Analysis *analysis, Node *node, Family *family) {
  if (node->lifetime.family || !node->lifetime.facts[BUFFER_FREED_ELSEWHERE])
    return;
  node->lifetime.family = family;
  family->allocations += node->lifetime.base && value_is_allocation(node->lifetime.base) &&
                         node_of(analysis, node->lifetime.base) == node;
  family->is_open |= node->opens_family;
  VEC_PUSH(&analysis->ctx->scratch, &analysis->pending, node);
}

static void gather_family(Analysis *analysis, Node *seed) {
  Family *family = ARENA_NEW(&analysis->ctx->scratch, Family);
  join_family(analysis, seed, family);
  while (analysis->pending.count) {
    guard_poll(&analysis->ctx->guard);
    const Node *node = VEC_POP(&analysis->pending);
    for (EdgeKind kind = EDGE_SOURCE; kind <= EDGE_TARGET; kind++)
      for (const Edge *edge = node->edges[kind]; edge; edge = edge->next)
        join_family(analysis, edge->to, family);
  }
}

static void find_families(Analysis *analysis) {
  if (!analysis->flagged[BUFFER_FREED_ELSEWHERE].count)
    return;
  SeedVec values = analysis->definitions;
  for (uint32_t i = 0; i < values.count; i++) {
    guard_poll(&analysis->ctx->guard);
    Node *node = values.items[i].node;
    if (node->lifetime.facts[BUFFER_FREED_ELSEWHERE] && !node->lifetime.family)
      gather_family(analysis, node);
  }
  for (uint32_t i = 0; i < values.count; i++) {
    guard_poll(&analysis->ctx->guard);
    const Node *node = values.items[i].node;
    for (const Edge *edge = node->edges[EDGE_LENDER]; node->lifetime.family && edge;
         edge = edge->next)
      edge->to->lifetime.family->is_open = true;
  }
  for (uint32_t i = 0; i < analysis->alias_frees.count; i++) {
    Op *release = analysis->alias_frees.items[i];
    Family *family = lifetime_of(analysis->lifetimes, op_operand(release, 0))->family;
    VEC_PUSH(&analysis->ctx->scratch, &family->frees, release);
  }
}

Lifetimes *lifetimes_of(Context *ctx, Op *root) {
  while (op_parent(root))
    root = op_parent(root);
  Lifetimes *lifetimes = ARENA_NEW(&ctx->scratch, Lifetimes);
  lifetimes->sites = sites_of(ctx, root);
  lifetimes->of_value = ARENA_ARRAY(&ctx->scratch, Lifetime *, lifetimes->sites->counts.values);
  Analysis analysis = {ctx, root, lifetimes, {ctx}};
  VEC_RESERVE(&ctx->scratch, &analysis.definitions, lifetimes->sites->counts.values);
  VEC_RESERVE(&ctx->scratch, &analysis.uses, lifetimes->sites->counts.operands);
  define_values(&analysis);
  build_graph(&analysis);
  spread_facts(&analysis);
  find_families(&analysis);
  return lifetimes;
}
