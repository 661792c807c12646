// Builds the graph in one walk in order. Handles follow, and then origins and fates are spread.
#include "core/analysis/graph_builder.h"

#include "core/ir/handoff.h"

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

BufferNode *new_junction(GraphBuilder *builder, Op *op) {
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

Edge *link_nodes(GraphBuilder *builder, BufferNode *from, BufferNode *to, EdgeKind kind) {
  Edge *edge = slab_alloc_raw(builder->arena, &builder->edge_slab, sizeof(Edge));
  *edge = (Edge){from,        to, to->sources, from->targets, .index = builder->graph->edges.count,
                 .kind = kind};
  to->sources = from->targets = edge;
  VEC_PUSH(builder->arena, &builder->graph->edges, edge);
  return edge;
}

void unite(GraphBuilder *builder, BufferNode *a, BufferNode *b) {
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

void share_contents(GraphBuilder *builder, BufferNode *holder, BufferNode *contents) {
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

void add_view(GraphBuilder *builder, BufferNode *source, BufferNode *view, Marks kind) {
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
    node->fates |= (node->value && !type_is_memref(node->value->type) ? FATE_FREED_BLINDLY : 0) |
                   FATE_FREED |
                   (op_only_frees(op) && node->viewed->is_new && !node->viewed->sources
                        ? 0
                        : FATE_FREED_INDIRECTLY);
}

// Control flow

BufferNode *junction_of(GraphBuilder *builder, Op *op) {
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
    if (returns) {
      node->fates |= FATE_RETURNED;
      // Callers may get a clone, which has nothing in common with it but its contents.
      if (type_holds_buffers(node->value->type))
        contents_of(builder, node);
      // Callers cannot tell which return a result comes from.
      unite(builder, node, node_for(builder, op_operand(graph->returns.items[0], i)));
    } else if (op_yields_to_results(parent)) {
      expose(builder, node, parent, false);
    } else if (op_flow(parent) == FLOW_UNKNOWN || op_has(op, OP_UNKNOWN)) {
      node->fates |= FATE_ESCAPED;
    }
    if (returns || parent == graph->order->root)
      continue;
    // A result may be this very buffer and hold what it holds, but never comes to own it.
    add_edge(builder, node, junction_of(builder, parent), EDGE_HANDLE);
    unite(builder, node, junction_of(builder, parent));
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
  if (op->info->timing == TIMING_TASK_WAIT)
    *ptr_map_slot(builder->arena, &builder->task_waits, op->block) = (Op *)op;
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
    graph->has_untracked_task |= op_is_task(op) && !op->result_count;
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
  find_origins_and_fates(&builder);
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
  Position left = 0; // The end of the last op that it outlasts.
  while ((fates & FATE_DETACHED) && scope->op != graph->order->root &&
         (!op_has_unknown_regions(scope->op) ||
          ((fates & FATE_UNJOINED) && scope->op->info->timing != TIMING_UNKNOWN))) {
    left = op_has_unknown_regions(scope->op) ? op_interval(graph->order, scope->op).end : left;
    scope = scope->op->block->region;
  }
  Interval interval = region_interval(graph->order, scope);
  return position_later(
      left, last_position_in(&graph->unknown_accesses, (Interval){node->defined, interval.end}));
}
