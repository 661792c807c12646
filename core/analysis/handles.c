// A handle is a value that is no buffer but leads to one: an address, a tensor, a token, or a value
// of another dialect. Few values are, so they are found by following uses from the ops that expose
// a buffer.
#include "core/analysis/graph_builder.h"
#include "core/ir/handoff.h"

static bool can_be_address(const Type *type) {
  type = type_element_or_self(type);
  return type->kind == TYPE_INDEX || (type->kind == TYPE_INTEGER && type->width >= 32);
}

static bool can_be_handle(const Type *type, bool is_address) {
  return !type_is_buffer(type) &&
         (type_is_tensor_like(type) || type->kind == TYPE_DIALECT || type->kind == TYPE_TUPLE ||
          (is_address && can_be_address(type)));
}

static void lead_to(GraphBuilder *builder, BufferNode *source, Value *value, bool is_address) {
  if (!value || !can_be_handle(value->type, is_address))
    return;
  BufferNode *handle = buffer_node(builder->graph, value);
  if (!handle || (is_address && !handle->is_address)) {
    handle = handle ? handle : new_node(builder, value, value->op);
    handle->is_address = is_address;
    VEC_PUSH(builder->arena, &builder->handles, handle);
  }
  add_edge(builder, source, handle, EDGE_HANDLE);
}

void expose_through(GraphBuilder *builder, BufferNode *source, Value *result) {
  lead_to(builder, source, result,
          !type_is_tensor_like(result->type) && can_be_address(result->type));
}

// The junction through which handles pass the op, to its results and into its regions.
static BufferNode *junction_for(GraphBuilder *builder, Op *op, bool is_address) {
  BufferNode *junction = ptr_map_get(&builder->handle_junctions[is_address], op);
  if (junction)
    return junction;
  junction = new_node(builder, NULL, op);
  *ptr_map_slot(builder->arena, &builder->handle_junctions[is_address], op) = junction;
  for (uint32_t i = 0; i < op->result_count; i++)
    lead_to(builder, junction, &op->results[i], is_address);
  for (uint32_t i = 0; i < op->region_count && !op_has(op, OP_ISOLATED); i++)
    for (uint32_t k = 0; op_body(op, i) && k < op_body(op, i)->arguments.count; k++)
      lead_to(builder, junction, block_argument(op_body(op, i), k), is_address);
  return junction;
}

void expose(GraphBuilder *builder, BufferNode *source, Op *op, bool as_address) {
  BufferNode *junction = junction_for(
      builder, op, as_address && !(op->result_count && type_is_tensor_like(op->results->type)));
  if (junction->targets)
    add_edge(builder, source, junction, EDGE_HANDLE);
}

void detach(GraphBuilder *builder, BufferNode *node, Op *op, Fates started) {
  node->fates |= FATE_DETACHED;
  VEC_PUSH(builder->arena, &builder->detached, (Detached){node, op, started & FATES_STARTED});
}

void outlast(GraphBuilder *builder, BufferNode *node, Op *op) {
  node->fates |= FATE_SHARED;
  expose(builder, node, op, false);
  // A transfer may also end at a wait that names no token.
  if (!op->region_count)
    detach(builder, node, op, FATE_RUNNING | FATE_SIGNALLED);
  else if (!op->result_count || op->results[0].type->kind != TYPE_DIALECT)
    detach(builder, node, op, op->info->timing != TIMING_UNKNOWN ? FATE_RUNNING | FATE_IN_TASK : 0);
}

void capture_in_tasks(GraphBuilder *builder, BufferNode *node, const Op *user) {
  const Order *order = builder->graph->order;
  for (Op *around = op_parent(user); op_interval(order, around).start > node->defined;
       around = op_parent(around))
    if (op_is_task(around))
      outlast(builder, node, around);
}

void note_holder(GraphBuilder *builder, BufferNode *holder, Holds holds) {
  if (type_is_memref(holder->value->type) && !type_holds_buffers(holder->value->type))
    VEC_PUSH(builder->arena, &builder->holders, (Holder){holder, holds});
}

static void hold(GraphBuilder *builder, BufferNode *holder, Holds holds) {
  for (; add_flags(&holder->holds, holds); holder = holder->next_member) {
    if (holder->value && (holds & HOLDS_HANDLES))
      VEC_PUSH(builder->arena, &builder->handles, holder);
  }
}

// The buffer may be any that the junction's handles lead to, and hold what that holds. The two are
// not one class, so they meet as memory that unknown code has seen.
static void unpack(GraphBuilder *builder, BufferNode *junction, BufferNode *buffer) {
  add_edge(builder, junction, buffer, EDGE_HANDLE);
  if (type_holds_buffers(buffer->value->type))
    add_edge(builder, junction, contents_of(builder, buffer), EDGE_HANDLE);
  junction->fates |= FATE_SHARED;
  buffer->origins |= buffer->origins & ORIGIN_TENSOR ? 0 : ORIGIN_UNKNOWN;
}

// What the op makes of a handle: results, buffers, and contents of the buffers that it writes.
static void pass_through(GraphBuilder *builder, BufferNode *source, Op *op, bool is_address,
                         bool is_storable) {
  BufferNode *junction = junction_for(builder, op, is_address);
  bool is_first = add_flags(&junction->holds, HOLDS_HANDLES);
  for (uint32_t i = 0; is_first && i < op->result_count; i++) {
    BufferNode *result = node_for(builder, &op->results[i]);
    const Summary *callee = result ? summary_of_call(builder->graph->summaries, op) : NULL;
    if (callee && (!(callee->results[i].origins & ORIGINS_UNSTATED) || result->viewed != result))
      continue;
    if (result && !value_is_allocation(result->value) && !op_viewed_operand(op))
      unpack(builder, junction, result);
  }
  for (uint32_t i = 0; is_first && op_is_task(op) && i < op->region_count; i++)
    for (uint32_t k = 0; op_body(op, i) && k < op_body(op, i)->arguments.count; k++) {
      BufferNode *argument = buffer_node(builder->graph, block_argument(op_body(op, i), k));
      if (argument && type_is_buffer(argument->value->type))
        unpack(builder, junction, argument);
    }
  for (uint32_t i = 0; is_first && is_storable && i < op->operand_count + op->result_count; i++) {
    bool is_operand = i < op->operand_count;
    Value *value = is_operand ? op_operand(op, i) : &op->results[i - op->operand_count];
    BufferNode *holder = node_for(builder, value);
    Marks marks = is_operand ? op_operand_marks(op, i) : op_result_marks(op, value->index);
    if (!holder || !(!op_has(op, OP_PURE) || (marks & MARK_WRITE)) ||
        (type_is_memref(value->type) && !can_be_handle(value->type->element, is_address)))
      continue;
    add_edge(builder, junction, contents_of(builder, holder), EDGE_HANDLE);
    hold(builder, holder, HOLDS_HANDLES);
  }
  if (junction->targets)
    add_edge(builder, source, junction, EDGE_HANDLE);
}

// Tells whether control flow hands the operand on. Handoffs take operands in order.
static bool follow_handoff(GraphBuilder *builder, BufferNode *handle, const Use *use) {
  uint32_t low = 0, high = op_handoff_count(use->op), operand = use_index(use);
  if (!high)
    return false;
  while (high - low > 1) {
    uint32_t middle = low + (high - low) / 2;
    *(op_handoff(use->op, middle).operands.first <= operand ? &low : &high) = middle;
  }
  Handoff handoff = op_handoff(use->op, low);
  uint32_t i = operand - handoff.operands.first;
  if (i >= handoff.operands.count || !(handoff.block || handoff.results_of))
    return false;
  lead_to(builder, handle, handoff_argument(handoff, i), handle->is_address);
  lead_to(builder, handle, handoff_result(handoff, i), handle->is_address);
  return true;
}

// Unknown code may put the handle into any value of a dialect's type, as async.add_to_group puts a
// token into a group. One from another region outlasts the handle's.
static void put_in_containers(GraphBuilder *builder, BufferNode *handle, Op *op) {
  enum { SEARCHED = 16 };
  bool is_outer = op->operand_count > SEARCHED;
  for (uint32_t i = 0; i < op->operand_count && i < SEARCHED; i++) {
    Value *other = op_operand(op, i);
    if (other->type->kind != TYPE_DIALECT || other == handle->value)
      continue;
    if (other->op && value_block(other)->region == value_block(handle->value)->region)
      lead_to(builder, handle, other, false);
    else
      is_outer = true;
  }
  bool is_token = handle->op && handle->op->info->timing != TIMING_UNKNOWN;
  if (is_outer)
    detach(builder, handle, op, is_token ? FATE_RUNNING | FATE_SIGNALLED : 0);
}

// Whether a callee may do more with an integer than compute with it. It looks at only a few ops.
static bool may_store_operand(const BufferGraph *graph, const Use *operand) {
  enum { SEARCHED = 32 };
  const Op *callee = call_callee(&graph->summaries->symbols, operand->op);
  const Value *found[SEARCHED] = {block_argument(op_body(callee, 0), use_index(operand))};
  uint32_t count = 1;
  for (uint32_t i = 0; i < count; i++)
    FOR_EACH_USE (use, found[i]) {
      if (count == SEARCHED || use->op->result_count != 1 || use->op->region_count ||
          op_own_effects(use->op))
        return true;
      found[count++] = use->op->results;
    }
  return false;
}

static void follow_use(GraphBuilder *builder, BufferNode *handle, Use *use) {
  BufferGraph *graph = builder->graph;
  Op *op = use->op, *parent = op_parent(op);
  bool is_tensor = type_is_tensor_like(handle->value->type);
  add_use(builder, handle, op, use, MARK_READ | (op_operand_marks(op, use_index(use)) & MARK_FREE));
  capture_in_tasks(builder, handle, op);
  if (follow_handoff(builder, handle, use))
    return;
  if (parent == graph->order->root && op_has(op, OP_RETURN_LIKE)) {
    handle->fates |= FATE_KEPT_BY_CALLER | (is_tensor ? FATE_RETURNED_AS_TENSOR : 0);
    return;
  }
  const Summary *callee = summary_of_call(graph->summaries, op);
  Effects effects = callee ? callee->effects : op_is_unknown_code(op) ? EFFECT_UNKNOWN : 0;
  if (!is_tensor && (effects & EFFECT_UNKNOWN)) {
    handle->fates |= FATE_SHARED;
    put_in_containers(builder, handle, op);
  }
  bool is_stored_globally = callee
                                ? !callee->is_declared && (effects & EFFECT_WRITE) &&
                                      handle->is_address && may_store_operand(graph, use)
                                : op->operand_count == 1 && (op_operand_marks(op, 0) & MARK_STORED);
  bool is_unpacked = callee && callee->stores_unpacked && handle->value->type->kind == TYPE_DIALECT;
  if (is_unpacked || (!is_tensor && is_stored_globally))
    handle->fates |= FATE_ESCAPED;

  // An op that has destinations computes its tensors in them.
  Span inits = op_marked_operands(op, MARK_INIT);
  bool computes = !op_is_unknown_code(op) || (!callee && can_be_address(handle->value->type));
  if (!is_tensor || !inits.count || use_index(use) - inits.first < inits.count)
    pass_through(builder, handle, op, handle->is_address && computes, !is_tensor);
  if (!op->next && !op->successor_count && parent != graph->order->root &&
      op_has(op, OP_TERMINATOR | OP_UNKNOWN))
    pass_through(builder, handle, parent, handle->is_address, !is_tensor);
}

// A buffer of buffers has handles only further down, where no plain load reaches.
static void follow_holder(GraphBuilder *builder, BufferNode *holder) {
  Marks loads = type_holds_buffers(holder->value->type) ? 0 : MARK_READ;
  FOR_EACH_USE (use, holder->value)
    if (!op_has(use->op, OP_PURE | OP_STATED_MEMORY) ||
        (op_operand_marks(use->op, use_index(use)) & loads)) {
      const Summary *callee = summary_of_call(builder->graph->summaries, use->op);
      if (callee && !callee->is_declared && (callee->effects & EFFECT_WRITE))
        contents_of(builder, holder)->fates |= FATE_ESCAPED;
      pass_through(builder, contents_of(builder, holder), use->op, !op_is_unknown_code(use->op),
                   true);
    }
}

void follow_handles(GraphBuilder *builder) {
  BufferGraph *graph = builder->graph;
  for (uint32_t i = 0; i < builder->holders.count; i++)
    hold(builder, builder->holders.items[i].node, builder->holders.items[i].holds);
  while (builder->handles.count) {
    guard_poll(&graph->ctx->guard);
    BufferNode *node = VEC_POP(&builder->handles);
    if (type_is_buffer(node->value->type)) {
      follow_holder(builder, node);
      continue;
    }
    FOR_EACH_USE (use, node->value)
      follow_use(builder, node, use);
  }
}
