// Tarjan's algorithm, without recursion.
#include "core/ir/call_graph.h"

#include "core/ir/walk.h"

typedef struct Vertex {
  Op *function;
  VEC(struct Vertex *) callees;
  struct Vertex *caller;
  uint32_t number, lowest, next_callee;
  bool on_stack, calls_itself;
} Vertex;

typedef struct Search {
  Context *ctx;
  VEC(Vertex *) vertices, stack;
  uint32_t entered;
  CallGroups groups;
} Search;

Op *call_callee(SymbolTables *symbols, const Op *call) {
  return symbol_resolve(symbols, call, op_property(call, "callee"));
}

Op *function_addressed_by(SymbolTables *symbols, const Op *op) {
  const Attr *value = op_has(op, OP_CONSTANT) ? op_property(op, "value") : NULL;
  return attr_is(value, ATTR_SYMBOL) ? symbol_resolve(symbols, op, value) : NULL;
}

static void find_vertices(Search *search, OpVec functions, CallEdges edges) {
  Arena *arena = &search->ctx->scratch;
  PtrMap by_op = {0};
  for (uint32_t i = 0; i < functions.count; i++) {
    guard_poll(arena->guard);
    Op *op = functions.items[i];
    VEC_PUSH(arena, &search->vertices, arena_copy(arena, &(Vertex){op}, sizeof(Vertex)));
    *ptr_map_slot(arena, &by_op, op) = VEC_LAST(&search->vertices);
  }
  for (uint32_t i = 0; i < edges.count; i++) {
    guard_poll(arena->guard);
    Vertex *caller = ptr_map_get(&by_op, edges.items[i].caller);
    Vertex *callee = ptr_map_get(&by_op, edges.items[i].callee);
    if (caller && callee) {
      VEC_PUSH(arena, &caller->callees, callee);
      caller->calls_itself |= caller == callee;
    }
  }
}

static Vertex *enter(Search *search, Vertex *vertex, Vertex *caller) {
  vertex->number = vertex->lowest = ++search->entered;
  vertex->caller = caller;
  vertex->on_stack = true;
  VEC_PUSH(&search->ctx->scratch, &search->stack, vertex);
  return vertex;
}

static void close_group(Search *search, const Vertex *first) {
  OpVec functions = {0};
  for (Vertex *member = NULL; member != first;) {
    member = VEC_POP(&search->stack);
    member->on_stack = false;
    VEC_PUSH(&search->ctx->scratch, &functions, member->function);
  }
  VEC_PUSH(
      &search->ctx->scratch, &search->groups,
      (CallGroup){functions.items, functions.count, functions.count > 1 || first->calls_itself});
}

static void search_from(Search *search, Vertex *start) {
  for (Vertex *vertex = enter(search, start, NULL); vertex;) {
    guard_poll(&search->ctx->guard);
    if (vertex->next_callee < vertex->callees.count) {
      Vertex *callee = vertex->callees.items[vertex->next_callee++];
      if (!callee->number)
        vertex = enter(search, callee, vertex);
      else if (callee->on_stack && callee->number < vertex->lowest)
        vertex->lowest = callee->number;
      continue;
    }
    if (vertex->lowest == vertex->number)
      close_group(search, vertex);
    else if (vertex->caller && vertex->lowest < vertex->caller->lowest)
      vertex->caller->lowest = vertex->lowest;
    vertex = vertex->caller;
  }
}

CallGroups call_groups_by_edges(Context *ctx, OpVec functions, CallEdges edges) {
  Search search = {ctx};
  find_vertices(&search, functions, edges);
  for (uint32_t i = 0; i < search.vertices.count; i++)
    if (!search.vertices.items[i]->number)
      search_from(&search, search.vertices.items[i]);
  return search.groups;
}

CallGroups call_groups_among(SymbolTables *symbols, CallGraphOps ops) {
  Context *ctx = symbols->ctx;
  CallEdges edges = {0};
  for (uint32_t i = 0; i < ops.calls.count; i++) {
    guard_poll(&ctx->guard);
    CallEdge edge = {op_parent(ops.calls.items[i]), call_callee(symbols, ops.calls.items[i])};
    while (edge.caller && !op_has(edge.caller, OP_FUNCTION))
      edge.caller = op_parent(edge.caller);
    if (edge.caller && edge.callee)
      VEC_PUSH(&ctx->scratch, &edges, edge);
  }
  return call_groups_by_edges(ctx, ops.functions, edges);
}

CallGroups call_groups(SymbolTables *symbols, Op *const *roots, uint32_t count) {
  CallGraphOps ops = {0};
  for (uint32_t i = 0; i < count; i++)
    WALK_OPS (op, symbols->ctx, roots[i])
      call_graph_note(symbols->ctx, &ops, op);
  return call_groups_among(symbols, ops);
}
