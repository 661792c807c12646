// Spreads origins and fates over a graph that has all its other edges.
#include "core/analysis/graph_builder.h"

#include "core/support/sweep.h"

// Contents have all levels in one, so a loaded buffer of buffers comes from outside only if one of
// their holders does, which the `fates` of the contents show.
static Origins origins_of_loaded_box(Origins origins, Fates fates) {
  Origins excluded = ORIGINS_UNSCANNED |
                     (fates & FATE_ESCAPED ? 0 : ORIGIN_GLOBAL | ORIGIN_UNKNOWN) |
                     (fates & FATE_KEPT_BY_CALLER ? 0 : ORIGIN_ARGUMENT);
  return (origins & ~excluded) | ORIGIN_MEMORY | (fates & FATE_LOST ? ORIGINS_UNSCANNED : 0);
}

static uint32_t origins_across(const Edge *edge, uint32_t origins) {
  if (edge->kind == EDGE_HOLDER)
    return 0;
  origins = node_passed_origins(edge->from, origins);
  if (edge->kind == EDGE_MEMORY && edge->to->value && type_holds_buffers(edge->to->value->type) &&
      origins)
    origins = origins_of_loaded_box(origins, edge->from->fates);
  // What is loaded is never the loader's to free, whoever allocated it.
  if (!edge_is_direct(edge))
    return origins ? (origins & ~(Origins)(ORIGIN_HEAP | ORIGIN_STACK)) | ORIGIN_MEMORY |
                         ORIGIN_UNSEEN | ORIGIN_BORROWED
                   : 0;
  const Op *op = edge->kind <= EDGE_HANDOFF ? edge->to->op : NULL;
  if (!op || !op_attribute(op, OWNED_ATTRIBUTE))
    return origins;
  // By the ledger, a function also owns an argument that it has taken over.
  return origins & (ORIGIN_HEAP | ORIGIN_SHIFTED |
                    (op_attribute(op, LEDGER_ATTRIBUTE) ? ORIGIN_ARGUMENT : 0));
}

// What a buffer gains if neither a ledger nor a scan would know it by the address of this node.
static Fates with_shift(const BufferNode *node, Fates fates) {
  fates |= node->is_shift && (fates & FATE_FREED) ? FATE_FREED_SHIFTED : 0;
  if (!node->is_disguise && !(fates & FATE_DISGUISED))
    return fates;
  return fates | (fates & FATE_KEPT_BY_CALLER ? FATE_DISGUISED : 0) |
         (fates & FATE_FREED ? FATE_FREED_BLINDLY : 0) | (fates & FATE_SCANNED ? FATE_LOST : 0);
}

// What a buffer gains from going into a handle that outlives the function. A caller
// knows those for what they are, but not a buffer that has come out of an address again. What a
// region yields is in the class of its junction, and keeps its address.
static Fates fates_of_wrapping(const Edge *edge, Fates fates) {
  const BufferNode *to = edge->to;
  if (class_of_node(edge->from) == class_of_node(to))
    return 0;
  bool is_unpacked = to->is_unpacked || (to->value && type_is_buffer(to->value->type) &&
                                         !(to->origins & ORIGIN_TENSOR));
  return (fates & FATE_SCANNED ? FATE_LOST : 0) | (is_unpacked ? FATE_DISGUISED : 0);
}

// Whether what comes out of memory here is no box.
static bool is_leaf(const BufferNode *node) {
  return node->value && type_is_memref(node->value->type) &&
         !type_holds_buffers(node->value->type) &&
         !(class_of_node(node)->class_origins & ORIGIN_RETYPED);
}

static uint32_t fates_across(const Edge *edge, uint32_t fates) {
  fates = with_shift(edge->to, fates);
  if (edge->kind == EDGE_HANDLE && (fates & FATES_OUTLIVING))
    fates |= fates_of_wrapping(edge, fates);
  if (edge_is_direct(edge))
    return fates;
  // The sources include the buffer that was put into the handle, so the free of one that it holds
  // cannot be traced to that one.
  if (edge->kind == EDGE_HANDLE && edge->to->is_unpacked && (fates & FATE_FREED))
    fates |= FATE_ESCAPED;
  const Fates returned = FATE_RETURNED | FATE_RETURNED_INDIRECTLY;
  if (edge->to->value && type_is_tensor_like(edge->to->value->type) && !edge->to->is_address)
    fates &= ~(Fates)FATE_LET_OUT;
  if (edge->kind == EDGE_HOLDER)
    return (fates & (FATES_KEPT | FATE_UNFINISHED | FATES_STARTED | FATE_UNJOINED)) |
           (fates & returned ? FATE_KEPT_BY_CALLER : 0);
  if ((fates & returned) && !node_is_contents(edge->to) &&
      (edge->kind != EDGE_MEMORY || !is_leaf(edge->to)))
    fates |= FATE_BOX_RETURNED;
  bool is_box = edge->from->value && type_holds_buffers(edge->from->value->type);
  bool is_returned = (fates & returned) && (!is_box || (fates & FATE_BOX_RETURNED));
  return (fates & ~(returned | FATE_RELEASED)) | (is_returned ? FATE_RETURNED_INDIRECTLY : 0);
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

static void escape(BufferNode *node, Fates fates, Arena *scratch, BufferNodeVec *pending) {
  if (node && add_flags(&node->fates, fates & FATE_ESCAPED))
    VEC_PUSH(scratch, pending, node);
}

// Results of a call that may be one allocation have no edge between them, but escape together.
static void escape_with_company(BufferGraph *graph) {
  Arena *scratch = &graph->ctx->scratch;
  BufferNodeVec pending = {0};
  PtrMap escaped_groups[2] = {0}; // By whether they are lost, then by their first results.
  SWEEP (i, scratch->guard, graph->nodes) {
    BufferNode *node = graph->nodes.items[i];
    node->fates = node->is_new ? with_shift(node, node->fates) : node->fates;
    if ((node->fates & FATE_ESCAPED) && node_has_company(graph, node))
      VEC_PUSH(scratch, &pending, node);
  }
  while (pending.count) {
    guard_poll(scratch->guard);
    const BufferNode *node = VEC_POP(&pending);
    for (const Edge *edge = node->sources; edge; edge = edge->next_source)
      escape(edge->from, fates_across(edge, node->fates), scratch, &pending);
    if (!node->is_new || !node_has_company(graph, node))
      continue;
    const Summary *summary = summary_of_call(graph->summaries, node->op);
    int32_t group = summary->results[node->value->index].group;
    void **slot = ptr_map_slot(scratch, &escaped_groups[(node->fates & FATE_LOST) != 0],
                               &node->op->results[group]);
    for (uint32_t i = 0; !*slot && i < summary->result_count; i++)
      if (summary->results[i].group == group)
        escape(buffer_node(graph, &node->op->results[i]), node->fates, scratch, &pending);
    *slot = node->op;
  }
}

// No caller may free an allocation that a global or unknown code can reach at any time, so what it
// becomes is not on the heap for them. ORIGIN_HEAP has to spread again.
static void mark_escaped(const BufferGraph *graph) {
  SWEEP (i, &graph->ctx->guard, graph->nodes) {
    BufferNode *node = graph->nodes.items[i];
    if (!node->is_new)
      node->origins &= ~(Origins)ORIGIN_HEAP;
    else if (node->fates & FATE_ESCAPED)
      node->origins |= ORIGIN_BORROWED;
    // What a callee adds to memory may yet become a leftover, once its frees are watched.
    bool may_be_new = node->is_new || (node_is_contents(node) && (node->origins & ORIGIN_UNTRACED));
    if (may_be_new && (node->fates & FATE_ESCAPED) == FATE_SCANNED)
      node->origins |= ORIGIN_COLLECTED;
  }
}

// The results of calls have been marked as their summaries say.
static void mark_borrowed(const BufferGraph *graph) {
  SWEEP (i, &graph->ctx->guard, graph->nodes) {
    BufferNode *node = graph->nodes.items[i];
    bool is_of_call = node->value && node->op && op_has(node->op, OP_CALL | OP_INDIRECT_CALL);
    Origins own = ORIGIN_HEAP | ORIGIN_SHIFTED | (node->fates & FATE_FREED ? ORIGIN_ARGUMENT : 0);
    if ((node->origins & ~own) && !is_of_call)
      node->origins |= ORIGIN_BORROWED;
    if (((node->origins & ORIGINS_UNSTATED) && !is_of_call) || (node->origins & ORIGIN_POOLED))
      node->origins |= ORIGIN_UNTRACED;
    if (node->origins & (ORIGIN_MEMORY | ORIGIN_UNTRACED))
      node->origins |= ORIGIN_UNSEEN;
    if (!(node->origins & ORIGINS_UNSTATED) ||
        (is_of_call && !summary_of_call(graph->summaries, node->op)->is_declared))
      continue;
    node->origins |= graph->summaries->scanned.count ? ORIGIN_FOREIGN : 0;
    if (is_of_call ? type_holds_buffers(node->value->type) : !node_is_contents(node))
      node->origins |= ORIGIN_RETYPED;
  }
}

// Whether no buffer can be stored in the holder under this name, nor in anything that it holds.
static bool is_only_loaded_from(const BufferNode *holder) {
  const Type *type = holder->value->type;
  return type_holds_buffers(type) && type_is_memref(type->element) &&
         !type_holds_buffers(type->element) &&
         !class_of_node(class_of_node(holder)->contents)->contents &&
         !(holder->fates & (FATE_WRITTEN | FATE_KEPT_BY_CALLER));
}

// How other code can reach what is stored in the holder at any time, if it can.
static Fates escape_through(const BufferGraph *graph, const BufferNode *holder) {
  Origins origins = holder->origins;
  if ((origins & ORIGIN_UNKNOWN) && is_only_loaded_from(holder))
    origins &= ~(Origins)(ORIGIN_UNKNOWN | ORIGIN_FOREIGN);
  if (!(origins & (ORIGIN_GLOBAL | ORIGIN_UNKNOWN)))
    return 0;
  return graph->summaries->scanned.count && !(origins & ORIGINS_UNSCANNED) ? FATE_SCANNED
                                                                           : FATE_ESCAPED;
}

// The contents of all arguments are one, since arguments may be.
static void connect_holders(GraphBuilder *builder) {
  BufferGraph *graph = builder->graph;
  SWEEP (i, &graph->ctx->guard, graph->nodes) {
    BufferNode *holder = graph->nodes.items[i];
    if (!node_holds(holder))
      continue;

    BufferNode *contents = contents_of(builder, holder);
    link_nodes(builder, contents, holder, EDGE_HOLDER);
    contents->origins |= ORIGIN_MEMORY | ORIGIN_UNSEEN;
    if (holder->origins & ORIGIN_ARGUMENT) {
      graph->callers_contents = graph->callers_contents ? graph->callers_contents : contents;
      contents->origins |= ORIGIN_ARGUMENT;
      contents->fates |= FATE_KEPT_BY_CALLER;
      share_contents(builder, holder, graph->callers_contents);
    }
    contents->origins |= holder->origins & (ORIGIN_COLLECTED | ORIGIN_RETYPED);
    contents->fates |= escape_through(graph, holder);
    if ((holder->origins & (ORIGIN_GLOBAL | ORIGIN_UNKNOWN)) || (holder->fates & FATES_UNSEEN))
      contents->origins |= ORIGIN_UNKNOWN | ORIGIN_UNTRACED;
  }
  SWEEP (i, &graph->ctx->guard, graph->nodes) {
    const BufferNode *node = graph->nodes.items[i];
    class_of_node(node)->class_origins |= node->origins & ORIGIN_RETYPED;
  }
}

// A callee may replace a buffer in memory with a shifted view of it, which no edge shows. Tells
// whether any such view may be freed.
static bool mark_freed_shifts(const BufferGraph *graph) {
  bool any = false;
  SWEEP (i, &graph->ctx->guard, graph->nodes) {
    BufferNode *node = graph->nodes.items[i];
    if (node_is_contents(node) && (node->origins & ORIGIN_SHIFTED) && (node->fates & FATE_FREED))
      any |= add_flags(&node->fates, FATE_FREED_SHIFTED);
  }
  return any;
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
    // The function may yet have to clone it.
    if (op_parent(use->op) == graph->order->root && op_has(use->op, OP_RETURN_LIKE) &&
        (origins & ORIGIN_UNKNOWN) && (origins & ORIGIN_UNSEEN))
      VEC_PUSH(builder->arena, &graph->unknown_accesses, op_interval(graph->order, use->op).start);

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

bool has_dialect_type(Types types) {
  for (uint32_t i = 0; i < types.count; i++)
    if (types.items[i]->kind == TYPE_DIALECT)
      return true;
  return false;
}

// Whether a caller may have a tag, a token or a group that the function has too. A wait in the
// function may then be for another one, and leave this one to the caller.
static bool shares_signals(BufferGraph *graph) {
  enum { IS_TAG = 1, IS_CALLERS = 2, IS_GLOBAL = 4 };
  uint32_t *classes = ARENA_ARRAY(&graph->ctx->scratch, uint32_t, graph->nodes.count);
  bool shares = false;
  SWEEP (i, &graph->ctx->guard, graph->nodes) {
    const BufferNode *node = graph->nodes.items[i];
    uint32_t *flags = &classes[class_of_node(node)->index];
    *flags |= (node->fates & FATE_TAG ? IS_TAG : 0) |
              (node_may_be_callers(node) || node_is_contents(node) ? IS_CALLERS : 0) |
              (node->origins & (ORIGIN_GLOBAL | ORIGIN_UNKNOWN) ? IS_GLOBAL : 0);
    shares |= (*flags & IS_TAG) && (*flags & IS_CALLERS);
    graph->effects |= (*flags & IS_TAG) && (*flags & IS_GLOBAL) ? EFFECT_SIGNAL : 0;
  }
  const Op *root = graph->order->root;
  return shares || (graph->effects & EFFECT_SIGNAL) ||
         (op_has(root, OP_FUNCTION) && (has_dialect_type(function_type(root)->inputs) ||
                                        has_dialect_type(function_type(root)->results)));
}

// They depend on the waits that follow the op, or an op around it, in the same region. `doubted`
// has the kinds of op that only a certain wait ends: any unknown code ends the others.
static Fates fates_of_detaching(const GraphBuilder *builder, const Detached *use, Fates doubted) {
  const Order *order = builder->graph->order;
  bool is_awaited = ptr_map_get(&builder->awaited, use->op), is_child = true;
  Fates fates = 0, open = use->started | FATE_UNFINISHED;
  for (const Op *op = use->op; op != order->root; op = op_parent(op)) {
    guard_poll(builder->arena->guard);
    Position end = op_interval(order, op).end;
    const Op *wait = is_child ? ptr_map_get(&builder->task_waits, op->block) : NULL;
    if (wait && op_interval(order, wait).start > end)
      doubted &= ~(Fates)FATE_IN_TASK;
    Interval later = region_interval(order, op->block->region);
    later.start = is_awaited ? later.start : end;
    if (last_position_in(&builder->waits, later))
      open &= doubted;
    if (!open)
      return fates;
    RegionTiming timing = op_parent(op)->info->timing;
    fates |= timing != TIMING_UNKNOWN && (open & FATES_STARTED) ? FATE_UNJOINED : 0;
    if (timing == TIMING_JOINS_TASKS)
      return fates;
    is_child &= !op_is_task(op_parent(op));
  }
  return fates | open | FATE_UNFINISHED;
}

static void find_unfinished(const GraphBuilder *builder) {
  Fates doubted = FATE_IN_TASK |
                  (builder->detached.count && shares_signals(builder->graph) ? FATE_SIGNALLED : 0);
  for (uint32_t i = 0; i < builder->detached.count; i++)
    builder->detached.items[i].node->fates |=
        fates_of_detaching(builder, &builder->detached.items[i], doubted);
}

// A caller frees each result. So the mark does not hold for a buffer that is returned, unless
// unknown code has seen it, which may be what frees it.
static bool is_manual(const BufferGraph *graph, const BufferNode *node) {
  if (!node->is_new || !op_attribute(node->op, MANUAL_ATTRIBUTE))
    return false;
  if ((node->fates & (FATE_RETURNED | FATE_RETURNED_INDIRECTLY)) && !(node->fates & FATES_UNSEEN) &&
      !function_is_deallocated(graph->order->root))
    *ptr_map_slot(&graph->ctx->arena, &graph->summaries->adopted, node->op) = node->op;
  return !ptr_map_get(&graph->summaries->adopted, node->op);
}

// An op is watched as a whole, but only these of its results need a pool.
static void find_watched(const BufferGraph *graph) {
  const Summaries *summaries = graph->summaries;
  SWEEP (i, &graph->ctx->guard, graph->nodes) {
    BufferNode *node = graph->nodes.items[i];
    if (!node->is_new || node->is_pooled)
      continue;
    const BufferNode *leader = class_of_node(node);
    bool may_replace_argument =
        (node->fates & FATE_RETURNED) && (leader->class_origins & ORIGIN_ARGUMENT);
    bool is_freed = node->fates & FATE_FREED;
    bool is_doubted =
        !node->value || ptr_map_get(&summaries->watched, node->op)
            ? is_freed || node->may_be_given_back || may_replace_argument
            : is_freed && !node->is_manual && !ptr_map_get(&summaries->surveyed, node->op);
    Fates fates = with_shift(node, node->fates | leader->class_fates);
    node->is_watched = is_doubted && !(fates & (FATE_FREED_BLINDLY | FATE_DISGUISED));
  }
}

void find_origins_and_fates(GraphBuilder *builder) {
  BufferGraph *graph = builder->graph;
  find_unfinished(builder);
  SWEEP (i, &graph->ctx->guard, graph->nodes) {
    BufferNode *node = graph->nodes.items[i];
    node->is_shift = (node->origins & ORIGIN_SHIFTED) && !node_is_contents(node);
    node->is_disguise = node->is_shift && !graph->summaries->follows_shifts;
    node->fates |= node->fates & (FATES_UNSEEN | FATE_KEPT_BY_CALLER) ? FATE_LET_OUT : 0;
  }
  spread_fates(graph);
  mark_borrowed(graph);
  spread_origins(graph);
  // What a buffer holds depends on where it comes from, and a loaded one may hold others in turn.
  if (builder->has_contents) {
    connect_holders(builder);
    spread_fates(graph);
  }
  if (graph->all_fates & FATE_ESCAPED)
    escape_with_company(graph);
  if (builder->has_contents || (graph->all_fates & FATE_ESCAPED)) {
    mark_escaped(graph);
    spread_origins(graph);
  }
  if (builder->has_contents && (graph->all_origins & ORIGIN_SHIFTED) && mark_freed_shifts(graph))
    spread_fates(graph);
  note_outside_accesses(builder);
  SWEEP (i, &graph->ctx->guard, graph->nodes) {
    BufferNode *node = graph->nodes.items[i];
    if (((node->fates & FATE_RELEASED) || node->is_pooled) && (node->origins & ORIGIN_HEAP))
      graph->all_fates |= node->fates |= FATE_FREED | FATE_FREED_INDIRECTLY;
    if ((node->fates & FATE_DETACHED) && node->is_new &&
        op_attribute(node->op, STANDS_IN_ATTRIBUTE))
      graph->all_fates |= node->fates |= FATE_UNFINISHED;
    // A shifted result of a call has no source to learn this from it.
    if (node->is_new && (node->fates & FATE_FREED))
      graph->all_fates |= node->fates = with_shift(node, node->fates);
    node->is_manual = is_manual(graph, node);
    class_of_node(node)->class_origins |= node->origins;
    class_of_node(node)->class_fates |= node->fates;
  }
  if (graph->summaries->watched.count &&
      ptr_map_get(&graph->summaries->watched, symbol_table_around(graph->order->root)))
    find_watched(graph);
}
