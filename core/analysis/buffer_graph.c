// Builds the graph in one walk in order. Handles follow, and then origins and fates are spread.
#include "core/analysis/graph_builder.h"

#include "core/ir/handoff.h"
#include "core/support/sweep.h"

// Nodes, edges and classes

BufferNode *new_node(GraphBuilder *builder, Value *value, Op *op) {
  BufferGraph *graph = builder->graph;
  BufferNode *node = SLAB_NEW(builder->arena, &builder->node_slab, BufferNode);
  node->value = value;
  node->op = op;
  node->viewed = node->leader = node->next_member = node;
  node->defined = value ? value_position(graph->order, value)
                  : op  ? op_interval(graph->order, op).start
                        : 0;
  node->index = graph->nodes.count;
  VEC_PUSH(builder->arena, &graph->nodes, node);
  if (value)
    graph->of_value[value->id] = node;
  return node;
}

BufferNode *node_for(GraphBuilder *builder, Value *value) {
  if (!value || !type_is_buffer(value->type))
    return NULL;
  BufferNode *node = builder->graph->of_value[value->id];
  return node ? node : new_node(builder, value, value->op);
}

static BufferNode *new_junction(GraphBuilder *builder, Op *op) {
  BufferNode *junction = new_node(builder, NULL, op);
  VEC_PUSH(builder->arena, &builder->graph->defined, junction);
  return junction;
}

BufferNode *class_of_node(const BufferNode *node) {
  BufferNode *at = node->leader;
  while (at->leader != at)
    at = at->leader = at->leader->leader;
  return at;
}

static Edge *link_nodes(GraphBuilder *builder, BufferNode *from, BufferNode *to, EdgeKind kind) {
  Edge *edge = slab_alloc_raw(builder->arena, &builder->edge_slab, sizeof(Edge));
  *edge = (Edge){from,        to, to->sources, from->targets, .index = builder->graph->edges.count,
                 .kind = kind};
  to->sources = from->targets = edge;
  VEC_PUSH(builder->arena, &builder->graph->edges, edge);
  return edge;
}

// Where both classes have contents, each of those becomes the other, and so on downwards.
static void unite(GraphBuilder *builder, BufferNode *a, BufferNode *b) {
  while (a && b && (a = class_of_node(a)) != (b = class_of_node(b))) {
    BufferNode *first = a->index < b->index ? a : b, *second = first == a ? b : a;
    BufferNode *after_first = first->next_member;
    first->next_member = second->next_member;
    second->next_member = after_first;
    second->leader = first;
    a = first->contents;
    b = second->contents;
    first->contents = a ? a : b;
    if (a && b && a != b) {
      link_nodes(builder, a, b, EDGE_MEMORY);
      link_nodes(builder, b, a, EDGE_MEMORY);
    }
  }
}

BufferNode *contents_of(GraphBuilder *builder, BufferNode *node) {
  BufferNode *leader = class_of_node(node);
  builder->has_contents = true;
  if (!leader->contents)
    leader->contents = new_node(builder, NULL, NULL);
  return leader->contents;
}

static void share_contents(GraphBuilder *builder, BufferNode *holder, BufferNode *contents) {
  BufferNode *own = contents_of(builder, holder);
  if (own == contents)
    return;
  link_nodes(builder, own, contents, EDGE_MEMORY);
  link_nodes(builder, contents, own, EDGE_MEMORY);
  unite(builder, own, contents);
}

Edge *add_edge(GraphBuilder *builder, BufferNode *from, BufferNode *to, EdgeKind kind) {
  if (kind != EDGE_VIEW)
    from->fates |= kind <= EDGE_CHOICE ? FATE_HANDED_ON : FATE_HELD;
  if (kind <= EDGE_MEMORY)
    unite(builder, from, to);
  // Levels are not told apart: what a held buffer holds is among the same contents as itself.
  BufferNode *held = from->value ? from : to;
  if (kind == EDGE_MEMORY && held->value && type_holds_buffers(held->value->type))
    share_contents(builder, held, held == from ? to : from);
  return link_nodes(builder, from, to, kind);
}

static void add_view(GraphBuilder *builder, BufferNode *source, BufferNode *view, Marks kind) {
  add_edge(builder, source, view, EDGE_VIEW)->view =
      kind & (MARK_SAME | MARK_RESHAPED | MARK_SLICED);
  view->viewed = source->viewed;
}

void add_use(GraphBuilder *builder, BufferNode *node, Op *op, Use *operand, Marks marks) {
  VEC_PUSH(builder->arena, &builder->graph->uses, (BufferUse){node, op, operand, marks});
  node->fates |= (marks & MARK_READ ? FATE_READ : 0) | (marks & MARK_WRITE ? FATE_WRITTEN : 0);
  if ((marks & MARK_FREE) &&
      (op_attribute(op, OWNED_ATTRIBUTE) || op_attribute(op_parent(op), OWNED_ATTRIBUTE)))
    node->fates |= FATE_RELEASED;
  else if (marks & MARK_FREE)
    node->fates |= FATE_FREED | (op_only_frees(op) && node->viewed->is_new && !node->viewed->sources
                                     ? 0
                                     : FATE_FREED_INDIRECTLY);
}

// Control flow

// It stands for all that passes through an op whose regions hand on in no way that is known. A
// terminator with regions, such as scf.reduce, shares that of the op which it ends.
static BufferNode *junction_of(GraphBuilder *builder, Op *op) {
  while (op_has(op, OP_TERMINATOR) && op_parent(op) != builder->graph->order->root)
    op = op_parent(op);
  BufferNode *junction = ptr_map_get(&builder->junctions, op);
  if (!junction) {
    junction = new_junction(builder, op);
    *ptr_map_slot(builder->arena, &builder->junctions, op) = junction;
  }
  return junction;
}

static void hand_on(GraphBuilder *builder, Op *op, Handoff handoff, uint32_t successor) {
  for (uint32_t i = 0; i < handoff.operands.count; i++) {
    Use *operand = &op->operands[handoff.operands.first + i];
    BufferNode *source = node_for(builder, operand->value);
    if (!source)
      continue;
    BufferNode *argument = node_for(builder, handoff_argument(handoff, i));
    BufferNode *result = node_for(builder, handoff_result(handoff, i));
    if (!argument && !result)
      continue;
    Edge *edge = add_edge(builder, source, argument ? argument : result, EDGE_HANDOFF);
    edge->use = operand;
    edge->successor = successor;
    if (argument && result && !node_carried(result))
      add_edge(builder, argument, result, EDGE_EXIT);
  }
}

// Whether what its regions yield can be reached only through its results. An op with no row might
// be isolated from above, and keep it anywhere.
static bool op_yields_to_results(const Op *op) {
  return op_flow(op) == FLOW_UNKNOWN && op->result_count &&
         (op->results[0].uses || op->results[op->result_count - 1].uses) &&
         !op_has(op, OP_ISOLATED) && (!op_has(op, OP_UNKNOWN) || op->info->timing == TIMING_FUTURE);
}

// The operands of a terminator that leads nowhere known.
static void leave_region(GraphBuilder *builder, Op *op) {
  BufferGraph *graph = builder->graph;
  Op *parent = op_parent(op);
  bool returns = parent == graph->order->root && op_has(op, OP_RETURN_LIKE);
  if (returns)
    VEC_PUSH(builder->arena, &graph->returns, op);
  for (uint32_t i = 0; i < op->operand_count; i++) {
    BufferNode *node = node_for(builder, op_operand(op, i));
    if (!node)
      continue;
    node->viewed->is_returned |= returns;
    if (returns)
      node->fates |= FATE_RETURNED;
    else if (op_yields_to_results(parent))
      expose(builder, node, parent, false);
    else if (op_flow(parent) == FLOW_UNKNOWN || op_has(op, OP_UNKNOWN))
      node->fates |= FATE_ESCAPED;
    if (!returns && parent != graph->order->root)
      add_edge(builder, node, junction_of(builder, parent), EDGE_HANDLE);
  }
}

static void follow_control_flow(GraphBuilder *builder, Op *op) {
  uint32_t count = op_handoff_count(op);
  bool is_known = count > 0;
  for (uint32_t i = 0; i < count; i++) {
    Handoff handoff = op_handoff(op, i);
    is_known &= handoff.block || handoff.results_of;
    hand_on(builder, op, handoff, i);
  }
  bool ends_region =
      op_has(op, OP_UNKNOWN) && !op->next && !op_has(op_parent(op), OP_NO_TERMINATOR);
  if (is_known || !(count || ends_region))
    return;
  leave_region(builder, op);
  for (uint32_t i = 0; i < op->successor_count; i++)
    for (uint32_t k = 0; k < op->successors[i]->arguments.count; k++) {
      BufferNode *argument = node_for(builder, block_argument(op->successors[i], k));
      if (!argument)
        continue;
      argument->origins |= ORIGIN_UNKNOWN;
      argument->is_opaque = true;
    }
}

// Calls

static Marks marks_of_fates(Fates fates) {
  return (fates & (FATE_READ | FATES_UNSEEN) ? MARK_READ : 0) |
         (fates & (FATE_WRITTEN | FATES_UNSEEN) ? MARK_WRITE : 0) |
         (fates & FATE_FREED ? MARK_FREE : 0);
}

typedef struct Call {
  GraphBuilder *builder;
  Op *op;
  const Summary *summary;
  Use *arguments;
  BufferNode **groups;  // By result.
  BufferNode *contents; // Of all that the callee keeps where the caller can reach it.
} Call;

static BufferNode *call_contents(Call *call) {
  if (!call->contents) {
    call->contents = new_node(call->builder, NULL, NULL);
    call->contents->fates = call->summary->contents & FATES_UNSEEN;
    add_use(call->builder, call->contents, call->op, NULL, marks_of_fates(call->summary->contents));
  }
  return call->contents;
}

static BufferNode *call_group(Call *call, int32_t group) {
  if (!call->groups[group])
    call->groups[group] = new_junction(call->builder, call->op);
  return call->groups[group];
}

static BufferNode *twin_at(const Call *call, Twin twin) {
  return twin.kind == TWIN_NONE ? NULL
                                : node_for(call->builder, twin.kind == TWIN_ARGUMENT
                                                              ? call->arguments[twin.index].value
                                                              : &call->op->results[twin.index]);
}

static void keep_in_call(Call *call, BufferNode *node, Fates fates, bool holds) {
  node->fates |= fates & (FATES_UNSEEN | FATE_WIDENED);
  if (fates & FATE_UNFINISHED)
    detach(call->builder, node, call->op);
  if (fates & FATE_KEPT_BY_CALLER)
    add_edge(call->builder, node, call_contents(call), EDGE_MEMORY);
  if (holds)
    share_contents(call->builder, node, call_contents(call));
  if (holds && type_is_memref(node->value->type) && !type_holds_buffers(node->value->type))
    VEC_PUSH(call->builder->arena, &call->builder->handle_holders, node);
}

static void follow_call_result(Call *call, uint32_t index) {
  GraphBuilder *builder = call->builder;
  const ResultSummary *summary = &call->summary->results[index];
  BufferNode *result = node_for(builder, &call->op->results[index]);
  if (!result) {
    if (summary->origins & ORIGIN_MEMORY)
      expose_through(builder, call_contents(call), &call->op->results[index]);
    // While a module is being bufferized, a callee may give a buffer where its call has a tensor.
    if (call->groups[summary->group])
      expose_through(builder, call->groups[summary->group], &call->op->results[index]);
    return;
  }
  BufferNode *base = twin_at(call, summary->base);
  result->origins |= summary->origins & ORIGIN_SHIFTED;
  if (base) {
    add_view(builder, base, result, twin_at(call, summary->same) == base ? MARK_SAME : 0);
  } else {
    // Whether an argument is borrowed is for the caller's operand to tell.
    Origins own = summary->origins & ~(Origins)(ORIGIN_ARGUMENT | ORIGIN_BORROWED |
                                                (summary->is_pooled ? ORIGIN_HEAP : 0));
    result->origins |=
        own |
        (own & ~(Origins)(ORIGIN_HEAP | ORIGIN_SHIFTED) ? summary->origins & ORIGIN_BORROWED : 0);
    result->is_new = own & ORIGIN_HEAP;
    result->may_be_given_back = (summary->origins & ORIGIN_ARGUMENT) &&
                                call->groups[summary->group] &&
                                call->groups[summary->group]->may_be_given_back;

    if (call->groups[summary->group] && (summary->origins & (ORIGIN_ARGUMENT | ORIGINS_UNSTATED)))
      add_edge(builder, call->groups[summary->group], result, EDGE_CHOICE);
    else if (call->groups[summary->group])
      unite(builder, call->groups[summary->group], result);

    else if (summary->group != (int32_t)index &&
             node_for(builder, &call->op->results[summary->group]))
      unite(builder, node_for(builder, &call->op->results[summary->group]), result);
    if (summary->origins & ORIGIN_MEMORY)
      add_edge(builder, call_contents(call), result, EDGE_MEMORY);
  }
  keep_in_call(call, result, summary->fates, summary->holds);
}

// The call may have gained results that are no buffers since its callee was summarized.
static void follow_call(GraphBuilder *builder, Op *op, const Summary *summary) {
  BufferGraph *graph = builder->graph;
  Call call = {builder, op, summary, op->operands + (op->operand_count - summary->argument_count),
               ARENA_ARRAY(builder->arena, BufferNode *, op->result_count)};
  VEC_PUSH(builder->arena, &graph->calls, op);

  // A group needs no junction if each of its results is a view of something known.
  bool *is_choice = ARENA_ARRAY(builder->arena, bool, op->result_count);
  for (uint32_t i = 0; i < summary->result_count; i++)
    is_choice[summary->results[i].group] |=
        !type_is_buffer(op->results[i].type) || !twin_at(&call, summary->results[i].base);
  for (uint32_t i = 0; i < summary->argument_count; i++) {
    const ArgumentSummary *argument = &summary->arguments[i];
    BufferNode *node = node_for(builder, call.arguments[i].value);
    if (argument->group != NO_INDEX && is_choice[argument->group]) {
      call_group(&call, argument->group)->may_be_given_back |= (argument->fates & FATE_FREED) != 0;
      if (node)
        add_edge(builder, node, call_group(&call, argument->group), EDGE_CHOICE);
      else if (type_is_tensor_like(call.arguments[i].value->type))
        call_group(&call, argument->group)->origins |= ORIGIN_UNKNOWN;
    }
    if (!node)
      continue;
    add_use(builder, node, op, &call.arguments[i], marks_of_fates(argument->fates));
    keep_in_call(&call, node, argument->fates, argument->holds);
    if (summary->is_declared && (argument->fates & FATE_LENT))
      expose(builder, node, op, false);
  }
  if (summary->leftovers) {
    BufferNode *leftover = new_node(builder, NULL, op);
    leftover->origins = ORIGIN_HEAP;
    leftover->is_new = true;
    keep_in_call(&call, leftover, summary->leftovers, false);
    VEC_PUSH(builder->arena, &graph->leftovers, leftover);
  }
  for (uint32_t i = 0; i < summary->result_count; i++)
    follow_call_result(&call, i);
}

// Other ops

// The contents that the op moves buffers through, or NULL. An op that accesses buffers of buffers
// may move any of their elements to any other, whatever it marks.
static BufferNode *contents_accessed(GraphBuilder *builder, Op *op, const Marks *marks) {
  Marks all = 0;
  for (uint32_t i = 0; i < op->operand_count; i++)
    all |= type_is_buffer(op_operand_type(op, i)) ? marks[i] : 0;
  for (uint32_t i = 0; (builder->graph->ctx->marks & MARK_LOADED) && i < op->result_count; i++)
    all |= type_is_buffer(op->results[i].type) ? op_result_marks(op, i) & MARK_LOADED : 0;
  BufferNode *contents = NULL;
  for (uint32_t i = 0; i < op->operand_count; i++) {
    const Type *type = op_operand_type(op, i);
    if (!type_is_buffer(type) || !(marks[i] & (MARK_READ | MARK_WRITE)) ||
        (marks[i] & MARK_STORED) ||
        !(type_holds_buffers(type) || (all & MARK_LOADED) ||
          ((all & MARK_STORED) && (marks[i] & MARK_WRITE))))
      continue;
    BufferNode *holder = node_for(builder, op_operand(op, i));
    contents = contents ? contents : contents_of(builder, holder);
    share_contents(builder, holder, contents);
  }
  return contents;
}

// An edge would make one class of all that a pool has, and of all that those buffers hold. They
// meet as memory that unknown code has seen instead.
static void enter_pool(BufferNode *node, BufferNode *entries) {
  node->fates |= FATE_RELEASED;
  node->viewed->origins |= ORIGIN_POOLED | ORIGIN_BORROWED;
  node->viewed->is_pooled = true;
  entries->origins |= ORIGIN_UNKNOWN;
}

static void follow_operands(GraphBuilder *builder, Op *op, const Marks *marks,
                            BufferNode *contents) {
  bool is_unknown = op_is_unknown_code(op);
  Marks all = 0;
  for (uint32_t i = 0; contents && i < op->operand_count; i++)
    all |= marks[i];
  Span inits = op_flow(op) == FLOW_PARALLEL ? op_marked_operands(op, MARK_INIT) : (Span){0};
  for (uint32_t i = 0; i < op->operand_count; i++) {
    BufferNode *node = node_for(builder, op_operand(op, i));
    if (!node)
      continue;
    add_use(builder, node, op, &op->operands[i], marks[i]);
    bool is_kept = (marks[i] & MARK_KEPT) ||
                   (is_unknown && !op_is_sequential_loop(op) &&
                    !(marks[i] & (MARK_BORROWED | MARK_STORED | MARK_ASYNC | MARK_FREE)));
    node->fates |= is_kept ? FATE_SHARED : 0;
    if (marks[i] & MARK_KEPT)
      detach(builder, node, op);
    if (is_kept || (marks[i] & MARK_EXPOSED))
      expose(builder, node, op, marks[i] & MARK_EXPOSED);
    // A payload may store any operand that is an element, as linalg.fill does with its value.
    bool is_stored =
        (marks[i] & MARK_STORED) ||
        (contents && !type_holds_buffers(node->value->type) && (op->region_count || is_unknown));
    if (is_stored && contents && op_attribute(op, POOL_ATTRIBUTE))
      enter_pool(node, contents);
    else if (is_stored && contents && (all & MARK_WRITE))
      add_edge(builder, node, contents, EDGE_MEMORY);
    else if (is_stored)
      node->fates |= FATE_ESCAPED;
    if (op->region_count && !op_has(op, OP_TERMINATOR) &&
        (op_flow(op) == FLOW_UNKNOWN || i - inits.first < inits.count ||
         (op_flow(op) == FLOW_PAYLOAD && !contents && !op_has(op, OP_STRUCTURED))))
      add_edge(builder, node, junction_of(builder, op), EDGE_CHOICE);
  }
}

static void follow_global(GraphBuilder *builder, BufferNode *node) {
  const Op *global =
      symbol_resolve(&builder->graph->summaries->symbols, node->op, op_property(node->op, "name"));
  node->origins |= op_property(global, "constant") ? ORIGIN_CONSTANT : ORIGIN_GLOBAL;
  void **first = ptr_map_slot(builder->arena, &builder->globals, global);
  *first = *first ? *first : node;
  unite(builder, *first, node);
}

static bool is_shifted(const Op *op) {
  Span shift = op_marked_operands(op, MARK_SHIFT);
  int64_t bytes = 0;
  return shift.count && !(value_constant_int(op_operand(op, shift.first), &bytes) && bytes == 0);
}

// Whether the view may have other elements of the allocation than its source, or tells its layout.
// One that is taken just to free the allocation does not count.
static bool sees_past_source(const Op *op, const Use *source) {
  bool is_used = false;
  for (uint32_t i = 0; i < op->result_count; i++)
    is_used |= op->results[i].uses &&
               !(value_has_one_use(&op->results[i]) && op_only_frees(op->results[i].uses->op));
  return is_used &&
         !(op_operand_marks(op, use_index(source)) & (MARK_SAME | MARK_RESHAPED | MARK_SLICED));
}

// A result of which the row says nothing may be any operand, or anything else.
static void follow_choice(GraphBuilder *builder, BufferNode *result, BufferNode **junction) {
  Op *op = result->op;
  bool has_views = op_marked_operands(op, MARK_VIEWED).count;
  if (!*junction && op->region_count)
    *junction = junction_of(builder, op);

  if (!*junction) {
    *junction = new_junction(builder, op);
    for (uint32_t i = 0; i < op->operand_count; i++) {
      BufferNode *operand = node_for(builder, op_operand(op, i));
      if (operand && (!has_views || (op_operand_marks(op, i) & MARK_VIEWED)))
        add_edge(builder, operand, *junction, EDGE_CHOICE);
    }
  }
  add_edge(builder, *junction, result, EDGE_CHOICE);
  if (!has_views && !op_has(op, OP_ELEMENTWISE) && op_flow(op) != FLOW_PARALLEL)
    result->origins |=
        op_has(op, OP_PURE) && op->operand_count == 1 && type_is_tensor_like(op_operand_type(op, 0))
            ? ORIGIN_TENSOR
            : ORIGIN_UNKNOWN;
}

static void follow_results(GraphBuilder *builder, Op *op, BufferNode *contents) {
  BufferNode *junction = NULL;
  for (uint32_t i = 0; i < op->result_count; i++) {
    BufferNode *result = node_for(builder, &op->results[i]);
    if (!result)
      continue;
    Marks marks = op_result_marks(op, i);
    const Use *viewed = marks & (MARK_ALLOC | MARK_STACK) ? NULL : op_viewed_operand(op);
    if (marks & (MARK_ALLOC | MARK_STACK)) {
      result->origins |= marks & MARK_ALLOC ? ORIGIN_HEAP : ORIGIN_STACK;
      result->is_new = true;
      if (contents)
        share_contents(builder, result, contents);
    } else if (viewed) {
      add_view(builder, node_for(builder, viewed->value), result,
               op_operand_marks(op, use_index(viewed)));
      result->origins |= is_shifted(op) ? ORIGIN_SHIFTED : 0;
      node_for(builder, viewed->value)->fates |= sees_past_source(op, viewed) ? FATE_WIDENED : 0;
    } else if (marks & MARK_GLOBAL) {
      follow_global(builder, result);
    } else {
      if (contents)
        add_edge(builder, contents, result, EDGE_MEMORY);
      if (!(contents && (marks & MARK_LOADED)))
        follow_choice(builder, result, &junction);
    }
  }
}

// The walk

static void note_effects(GraphBuilder *builder, const Op *op, Effects effects, bool in_task) {
  BufferGraph *graph = builder->graph;
  Position start = op_interval(graph->order, op).start;
  // Nothing can be put after a terminator, so one counts only for what it names.
  bool is_last = !op->next && op_has(op, OP_UNKNOWN | OP_TERMINATOR);
  if (is_last || in_task || op_is_task(op))
    effects &= ~(Effects)EFFECT_WAIT;
  graph->effects |= effects;
  if ((effects & EFFECT_UNKNOWN) && !is_last)
    VEC_PUSH(builder->arena, &graph->unknown_accesses, start);
  if (effects & EFFECT_WAIT)
    VEC_PUSH(builder->arena, &builder->waits, start);
  if (effects & (EFFECT_UNKNOWN | EFFECT_WRITE | EFFECT_FREE))
    VEC_PUSH(builder->arena, &graph->unnamed_writes, start);
}

static void define(GraphBuilder *builder, Value *value) {
  BufferNode *node = node_for(builder, value);
  if (node)
    VEC_PUSH(builder->arena, &builder->graph->defined, node);
}

static void define_arguments(GraphBuilder *builder, const Block *block, BufferNode *contents) {
  Op *op = block_parent(block);
  for (uint32_t i = 0; i < block->arguments.count; i++) {
    BufferNode *argument = node_for(builder, block_argument(block, i));
    if (!argument)
      continue;
    if (op == builder->graph->order->root && !block->prev) {
      // What is in a pool is freed by a function that may be many calls away.
      bool is_pool = op_has(op, OP_FUNCTION) && function_argument_attr(op, i, POOL_ATTRIBUTE);
      argument->origins |= is_pool ? ORIGIN_UNKNOWN : ORIGIN_ARGUMENT;
      argument->fates |= is_pool ? FATE_SHARED : 0;
    } else if (!block->prev && !op_is_sequential_loop(op)) {
      add_edge(builder, junction_of(builder, op), argument, EDGE_CHOICE);
      argument->origins |= op_has(op, OP_TERMINATOR) || contents ? 0 : ORIGIN_UNKNOWN;
    }
    define(builder, argument->value);
  }
}

static bool has_buffers(const Op *op) {
  for (uint32_t i = 0; i < op->operand_count; i++)
    if (type_is_buffer(op_operand_type(op, i)))
      return true;
  for (uint32_t i = 0; i < op->result_count; i++)
    if (type_is_buffer(op->results[i].type))
      return true;
  return false;
}

static void visit_regions(GraphBuilder *builder, const Op *op, BufferNode *contents, bool in_task);

static void visit_op(GraphBuilder *builder, Op *op, bool in_task) {
  BufferGraph *graph = builder->graph;
  guard_poll(&graph->ctx->guard);
  const Summary *summary = summary_of_call(graph->summaries, op);
  bool concerns_buffers = has_buffers(op);
  BufferNode *contents = NULL;
  if (summary) {
    note_effects(builder, op, summary->effects, in_task);
    follow_call(builder, op, summary);
  } else if (op_is_unknown_code(op) || op_has(op, OP_WAITS) ||
             (concerns_buffers && (graph->ctx->marks & MARK_ATOMIC) &&
              op_marked_operands(op, MARK_ATOMIC).count)) {
    note_effects(builder, op, EFFECT_UNKNOWN | EFFECT_WAIT, in_task);
  }
  if (concerns_buffers && !summary) {
    Marks room[16];
    Marks *marks = op->operand_count <= COUNT_OF(room)
                       ? room
                       : ARENA_ARRAY(builder->arena, Marks, op->operand_count);
    op_operand_effects(graph->ctx, op, marks);
    contents = contents_accessed(builder, op, marks);
    follow_operands(builder, op, marks, contents);
    if (op_marked_operands(op, MARK_ASYNC).count)
      begin_transfer(builder, op);
  }
  if (op_has(op, OP_WAITS))
    end_transfer(builder, op);
  for (uint32_t i = 0; in_task && i < op->operand_count; i++)
    if (node_for(builder, op_operand(op, i)))
      capture_in_tasks(builder, node_for(builder, op_operand(op, i)), op);
  if (concerns_buffers || op->successor_count || op_parent(op) == graph->order->root)
    follow_control_flow(builder, op);

  if (op->region_count && !op_has(op, OP_ISOLATED)) {
    if (contents) {
      add_edge(builder, contents, junction_of(builder, op), EDGE_MEMORY);
      add_edge(builder, junction_of(builder, op), contents, EDGE_MEMORY);
    }
    uint32_t earlier_uses = graph->uses.count;
    visit_regions(builder, op, contents, in_task || op_is_task(op));
    graph->uses_in_terminators |= op_has(op, OP_TERMINATOR) && graph->uses.count > earlier_uses;
  }
  if (!concerns_buffers)
    return;
  bool is_handed = op_runs_regions_once(op) || op_is_sequential_loop(op);
  if (!summary && !is_handed)
    follow_results(builder, op, contents);
  for (uint32_t i = 0; i < op->result_count; i++) {
    BufferNode *result = node_for(builder, &op->results[i]);
    BufferNode *yielded = result && is_handed ? ptr_map_get(&builder->junctions, op) : NULL;
    if (yielded) {
      add_edge(builder, yielded, result, EDGE_CHOICE);
      result->is_opaque = true;
    }
    define(builder, &op->results[i]);
  }
  for (uint32_t i = 0; i < op->operand_count; i++) {
    BufferNode *node = node_for(builder, op_operand(op, i));
    if (node && !node->first_escape &&
        ((node->fates & (FATE_HANDED_ON | FATE_RETURNED | FATES_KEPT)) ||
         (op_operand_marks(op, i) & MARK_ASYNC)))
      node->first_escape = op;
  }
}

// Control flow may use the operands that it does not hand on for as long as its regions run.
static void use_own_operands(GraphBuilder *builder, const Op *op, Op *terminator) {
  bool is_loop = op_is_sequential_loop(op);
  uint32_t count = is_loop                    ? op_marked_operands(op, MARK_INIT).first
                   : op_runs_regions_once(op) ? op->operand_count
                                              : 0;
  for (uint32_t i = 0; terminator && i < count; i++)
    if (node_for(builder, op_operand(op, i)))
      add_use(builder, node_for(builder, op_operand(op, i)), terminator, NULL, MARK_READ);
}

static void visit_regions(GraphBuilder *builder, const Op *op, BufferNode *contents, bool in_task) {
  for (uint32_t i = 0; i < op->region_count; i++)
    FOR_EACH_BLOCK_IN_ORDER(at, builder->graph->order, op->regions[i]) {
      define_arguments(builder, at->block, contents);
      FOR_EACH_OP (nested, at->block)
        visit_op(builder, nested, in_task);
      use_own_operands(builder, op, at->block->last);
    }
}

// Origins and fates

static uint32_t origins_across(const Edge *edge, uint32_t origins) {
  if (edge->kind == EDGE_HOLDER)
    return 0;
  origins = node_passed_origins(edge->from, origins);
  // Contents have all levels in one, so a loaded buffer of buffers comes from outside only if one
  // of their holders does.
  if (edge->kind == EDGE_MEMORY && edge->to->value && type_holds_buffers(edge->to->value->type) &&
      origins)
    origins = (origins | ORIGIN_MEMORY) &
              ~((edge->from->fates & FATE_ESCAPED ? 0 : ORIGIN_GLOBAL | ORIGIN_UNKNOWN) |
                (edge->from->fates & FATE_KEPT_BY_CALLER ? 0 : ORIGIN_ARGUMENT));
  // What is loaded is never the loader's to free, whoever allocated it.
  if (!edge_is_direct(edge))
    return origins ? (origins & ~(Origins)(ORIGIN_HEAP | ORIGIN_STACK)) | ORIGIN_MEMORY |
                         ORIGIN_BORROWED
                   : 0;
  bool is_owned =
      edge->kind == EDGE_HANDOFF && edge->to->op && op_attribute(edge->to->op, OWNED_ATTRIBUTE);
  return is_owned ? origins & (ORIGIN_HEAP | ORIGIN_SHIFTED) : origins;
}

static uint32_t fates_across(const Edge *edge, uint32_t fates) {
  if (edge_is_direct(edge))
    return fates;
  const Fates returned = FATE_RETURNED | FATE_RETURNED_INDIRECTLY;
  if (edge->kind == EDGE_HOLDER)
    return (fates & (FATES_KEPT | FATE_UNFINISHED)) | (fates & returned ? FATE_KEPT_BY_CALLER : 0);
  return (fates & ~(returned | FATE_RELEASED)) | (fates & returned ? FATE_RETURNED_INDIRECTLY : 0);
}

static void spread(BufferGraph *graph, size_t field, Direction direction, EdgeFilter *filter,
                   uint32_t *all) {
  ArenaMark mark = arena_mark(&graph->ctx->scratch);
  uint32_t *flags = ARENA_ARRAY(&graph->ctx->scratch, uint32_t, graph->nodes.count);
  SWEEP (i, &graph->ctx->guard, graph->nodes)
    flags[i] = *(uint32_t *)((char *)graph->nodes.items[i] + field);
  graph_spread_flags(graph, flags, direction, filter);
  SWEEP (i, &graph->ctx->guard, graph->nodes)
    *all |= *(uint32_t *)((char *)graph->nodes.items[i] + field) = flags[i];
  arena_rewind(&graph->ctx->scratch, mark);
}

static void spread_origins(BufferGraph *graph) {
  spread(graph, offsetof(BufferNode, origins), TO_TARGETS, origins_across, &graph->all_origins);
}

static void spread_fates(BufferGraph *graph) {
  spread(graph, offsetof(BufferNode, fates), TO_SOURCES, fates_across, &graph->all_fates);
}

// The results of calls have been marked as their summaries say.
static void mark_borrowed(const BufferGraph *graph) {
  SWEEP (i, &graph->ctx->guard, graph->nodes) {
    BufferNode *node = graph->nodes.items[i];
    bool is_of_call = node->value && node->op && op_has(node->op, OP_CALL | OP_INDIRECT_CALL);
    Origins own = ORIGIN_HEAP | ORIGIN_SHIFTED | (node->fates & FATE_FREED ? ORIGIN_ARGUMENT : 0);
    if ((node->origins & ~own) && !is_of_call)
      node->origins |= ORIGIN_BORROWED;
  }
}

// The contents of all arguments are one, since arguments may be.
static void connect_holders(GraphBuilder *builder) {
  BufferGraph *graph = builder->graph;
  SWEEP (i, &graph->ctx->guard, graph->nodes) {
    BufferNode *holder = graph->nodes.items[i];
    if (!node_has_contents(holder))
      continue;

    BufferNode *contents = contents_of(builder, holder);
    link_nodes(builder, contents, holder, EDGE_HOLDER);
    contents->origins |= ORIGIN_MEMORY;
    if (holder->origins & ORIGIN_ARGUMENT) {
      graph->callers_contents = graph->callers_contents ? graph->callers_contents : contents;
      contents->origins |= ORIGIN_ARGUMENT;
      contents->fates |= FATE_KEPT_BY_CALLER;
      share_contents(builder, holder, graph->callers_contents);
    }
    if (holder->origins & (ORIGIN_GLOBAL | ORIGIN_UNKNOWN))
      contents->fates |= FATE_ESCAPED;
    if ((holder->origins & (ORIGIN_GLOBAL | ORIGIN_UNKNOWN)) || (holder->fates & FATES_UNSEEN))
      contents->origins |= ORIGIN_UNKNOWN;
  }
}

// An access to a buffer that unknown code gave may be one to any buffer which that code has seen.
static void note_outside_accesses(GraphBuilder *builder) {
  BufferGraph *graph = builder->graph;
  uint32_t sorted = graph->unknown_accesses.count;
  for (uint32_t i = 0;
       (graph->all_origins & (ORIGIN_GLOBAL | ORIGINS_UNSTATED)) && i < graph->uses.count; i++) {
    guard_poll(&graph->ctx->guard);
    const BufferUse *use = &graph->uses.items[i];
    Origins origins = use->node->origins;
    if (!(use->marks & (MARK_READ | MARK_WRITE | MARK_FREE)) ||
        !(origins & (ORIGIN_GLOBAL | ORIGINS_UNSTATED)))
      continue;
    graph->effects |= use->marks & (MARK_WRITE | MARK_FREE) ? EFFECT_WRITE : EFFECT_READ;
    if ((origins & ORIGIN_UNKNOWN) && use->op->next && !op_only_frees(use->op)) {
      graph->effects |= EFFECT_UNKNOWN;
      VEC_PUSH(builder->arena, &graph->unknown_accesses, op_interval(graph->order, use->op).start);
    }
  }
  if (sorted < graph->unknown_accesses.count)
    sort_positions(graph->ctx, &graph->unknown_accesses);
}

// Whether an op that may wait follows this one, or an op around it, in the same region.
static bool may_be_awaited(const GraphBuilder *builder, const Op *op) {
  const Order *order = builder->graph->order;
  for (; op != order->root; op = op_parent(op))
    if (last_position_in(
            &builder->waits,
            (Interval){op_interval(order, op).end, region_interval(order, op->block->region).end}))
      return true;
  return false;
}

static void find_unfinished(const GraphBuilder *builder) {
  for (uint32_t i = 0; i < builder->detached.count; i++)
    if (!may_be_awaited(builder, builder->detached.items[i].op))
      builder->detached.items[i].node->fates |= FATE_UNFINISHED;
}

BufferGraph *buffer_graph(Summaries *summaries, Order *order) {
  Context *ctx = order->ctx;
  BufferGraph *graph = ARENA_NEW(&ctx->scratch, BufferGraph);
  *graph = (BufferGraph){ctx, order, summaries,
                         ARENA_ARRAY(&ctx->scratch, BufferNode *, order->counts.values)};
  GraphBuilder builder = {graph, &ctx->scratch};
  VEC_RESERVE(builder.arena, &graph->nodes, order->counts.values);
  VEC_RESERVE(builder.arena, &graph->defined, order->counts.values);
  VEC_RESERVE(builder.arena, &graph->uses, order->counts.operands);
  visit_regions(&builder, order->root, NULL, false);
  graph->buffer_use_count = graph->uses.count;
  detach_open_transfers(&builder);
  follow_handles(&builder);
  find_unfinished(&builder);
  spread_fates(graph);
  mark_borrowed(graph);
  spread_origins(graph);
  // What a buffer holds depends on where it comes from, and a loaded one may hold others in turn.
  if (builder.has_contents) {
    connect_holders(&builder);
    spread_fates(graph);
    spread_origins(graph);
  }
  note_outside_accesses(&builder);
  SWEEP (i, &ctx->guard, graph->nodes) {
    BufferNode *node = graph->nodes.items[i];
    if ((node->fates & FATE_RELEASED) && (node->origins & ORIGIN_HEAP))
      graph->all_fates |= node->fates |= FATE_FREED | FATE_FREED_INDIRECTLY;
    class_of_node(node)->class_origins |= node->origins;
    class_of_node(node)->class_fates |= node->fates;
  }
  return graph;
}

BufferNode *node_carried(const BufferNode *result) {
  const Edge *edge = result->sources;
  while (edge && !edge_is_direct(edge))
    edge = edge->next_source;
  return edge && edge->kind == EDGE_EXIT ? edge->from : NULL;
}

bool edge_leads_back(const BufferGraph *graph, const Edge *edge) {
  return edge->kind == EDGE_HANDOFF &&
         op_interval(graph->order, edge->use->op).start > edge->to->defined;
}

Position last_unknown_access(const BufferGraph *graph, const BufferNode *node) {
  Fates fates = class_of_node(node)->class_fates;
  if (!(fates & (FATE_LENT | FATE_SHARED | FATE_DETACHED)) || !(node->value || node->op))
    return 0;
  const Region *scope = (node->value ? value_block(node->value) : node->op->block)->region;
  // An op that is not known may be isolated from above, so what is allocated in it ends in it.
  while ((fates & FATE_DETACHED) && scope->op != graph->order->root &&
         !op_has_unknown_regions(scope->op))
    scope = scope->op->block->region;
  Interval interval = region_interval(graph->order, scope);
  return last_position_in(&graph->unknown_accesses, (Interval){node->defined, interval.end});
}
