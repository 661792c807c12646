// A handle is a value that is no buffer but leads to one: an address, a tensor, a token, or a value
// of another dialect. Few values are, so they are found by following uses from the ops that expose
// a buffer.
#include "core/analysis/graph_builder.h"
#include "core/ir/handoff.h"
#include "core/support/sweep.h"

// Whether the type is no number, and so says nothing of what its values lead to.
static bool is_opaque(const Type *type) {
  type = type->kind == TYPE_VECTOR ? type->element : type;
  return type->kind == TYPE_DIALECT || type->kind == TYPE_TUPLE || type->kind == TYPE_FUNCTION;
}

static bool can_be_handle(const Type *type, bool is_address) {
  return !type_is_buffer(type) && (type_is_tensor_like(type) || is_opaque(type) ||
                                   (is_address && type_can_be_address(type)));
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
          !type_is_tensor_like(result->type) && type_can_be_address(result->type));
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
static void unpack(GraphBuilder *builder, BufferNode *junction, BufferNode *buffer,
                   bool is_address) {
  const Type *type = buffer->value->type;
  bool has_handles = type_is_memref(type) && (can_be_handle(type->element, false) ||
                                              (is_address && type->element->kind == TYPE_INDEX));
  add_edge(builder, junction, buffer, EDGE_HANDLE);
  if (has_handles || type_holds_buffers(type) || class_of_node(buffer)->contents) {
    add_edge(builder, junction, contents_of(builder, buffer), EDGE_HANDLE);
    contents_of(builder, buffer)->is_unpacked = true;
  }
  hold(builder, buffer, has_handles ? HOLDS_HANDLES : 0);
  junction->fates |= FATE_SHARED;
  buffer->origins |= buffer->origins & ORIGIN_TENSOR ? 0 : ORIGIN_UNKNOWN;
}

// Whether the op may store to an operand, or to the result that follows the operands at this index.
static bool may_store_to(const BufferGraph *graph, const Op *op, uint32_t index) {
  bool is_operand = index < op->operand_count;
  const Summary *callee = is_operand ? summary_of_call(graph->summaries, op) : NULL;
  if (callee && !callee->is_declared)
    return summary_argument_of(callee, &op->operands[index]).fates & FATE_WRITTEN;
  Marks marks =
      is_operand ? op_operand_marks(op, index) : op_result_marks(op, index - op->operand_count);
  return !op_has(op, OP_PURE) || (marks & MARK_WRITE);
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
      unpack(builder, junction, result, is_address);
  }
  for (uint32_t i = 0; is_first && op_flow(op) == FLOW_UNKNOWN && i < op->region_count; i++)
    for (uint32_t k = 0; op_body(op, i) && k < op_body(op, i)->arguments.count; k++) {
      BufferNode *argument = buffer_node(builder->graph, block_argument(op_body(op, i), k));
      if (argument && type_is_buffer(argument->value->type))
        unpack(builder, junction, argument, is_address);
    }
  for (uint32_t i = 0; is_first && is_storable && i < op->operand_count + op->result_count; i++) {
    Value *value = i < op->operand_count ? op_operand(op, i) : &op->results[i - op->operand_count];
    BufferNode *holder = node_for(builder, value);
    if (!holder || !may_store_to(builder->graph, op, i) ||
        (type_is_memref(value->type) && !can_be_handle(value->type->element, is_address)))
      continue;
    add_edge(builder, junction, contents_of(builder, holder), EDGE_HANDLE);
    hold(builder, holder, HOLDS_HANDLES);
    // Other code may find the holder in another buffer, and would not know that it has handles.
    junction->fates |= class_of_node(holder)->is_boxed ? FATE_ESCAPED : 0;
    // It may also have the holder under another name, which is not known until origins are.
    junction->fates |= FATE_LET_OUT;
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

// What a terminator that leads nowhere known does with a handle. Its op may give that as a result.
static void yield_handle(GraphBuilder *builder, BufferNode *source, Op *op, bool is_address,
                         bool is_storable) {
  const Op *root = builder->graph->order->root;
  // The inserts that end an scf.forall yield their elements.
  Op *parent = op->block->region->op;
  if (is_address && op_has(parent, OP_TERMINATOR) && parent != root)
    op = parent;
  if (op->next || !op_has(op, OP_TERMINATOR | OP_UNKNOWN))
    return;
  if (op->successor_count ||
      (!op_has(root, OP_NO_TERMINATOR) && op_has(op, OP_UNKNOWN) && op_parent(op) == root)) {
    source->fates |= FATE_ESCAPED;
    return;
  }
  while (op_parent(op) != root) {
    op = op_parent(op);
    pass_through(builder, source, op, is_address, is_storable);
    if (!op_has(op, OP_TERMINATOR))
      return;
  }
}

// Whether the callee cannot get at the handles that the operand holds.
static bool only_stores_to(const Summary *callee, const Use *use) {
  ArgumentSummary argument = summary_argument_of(callee, use);
  return !callee->is_declared && !(argument.fates & ~(Fates)FATE_WRITTEN) &&
         argument.group == NO_INDEX &&
         !(callee->effects & (EFFECT_READ | EFFECT_WRITE | EFFECT_UNKNOWN));
}

// What the code that an op runs may do with a handle in its operand. Tells whether it is unknown.
static bool give_to_code(GraphBuilder *builder, BufferNode *handle, const Use *use) {
  const Summary *callee = summary_of_call(builder->graph->summaries, use->op);
  bool is_unknown = callee ? callee->effects & EFFECT_UNKNOWN : op_is_unknown_code(use->op);
  Fates fates = callee ? summary_argument_of(callee, use).as_handle : 0;
  // A callee that is bufferized before its call may store the buffer that the tensor will have.
  if (callee && type_is_tensor_like(use->value->type) &&
      (summary_argument_of(callee, use).fates & (FATE_KEPT_BY_CALLER | FATE_ESCAPED)))
    fates |= FATE_ESCAPED;
  handle->fates |= (is_unknown ? FATE_SHARED : 0) | (fates & FATE_ESCAPED);
  if (fates & FATE_UNFINISHED)
    detach(builder, handle, use->op, fates);
  return is_unknown;
}

// Whether the op calls a function with no body that has no room to give the address back whole. The
// narrow integers that a kernel computes would otherwise hold its inputs.
static bool swallows_address(const BufferGraph *graph, const Op *op, const Type *address) {
  enum { SEARCHED = 16 };
  if (!op_has(op, OP_CALL) || op->operand_count + op->result_count > SEARCHED ||
      op_body(call_callee(&graph->summaries->symbols, op), 0))
    return false;
  for (uint32_t i = 0; i < op->operand_count + op->result_count; i++) {
    bool is_operand = i < op->operand_count;
    const Type *type =
        is_operand ? op_operand_type(op, i) : op->results[i - op->operand_count].type;
    const Type *element = type_element_or_self(type);
    bool is_narrow = element->kind == TYPE_INTEGER && element->width < 64 &&
                     element != type_element_or_self(address);
    if ((!is_operand || type_is_buffer(type)) && !is_narrow && can_be_handle(element, true))
      return false;
  }
  return true;
}

// Floats are no handles, so nothing would follow an address whose bits become one.
static bool hides_in_float(const Op *op) {
  const char *dot = strrchr(op->info->name.data, '.');
  return op->result_count == 1 && dot && strcmp(dot, ".bitcast") == 0 &&
         type_element_or_self(op->results->type)->kind == TYPE_FLOAT;
}

static void follow_use(GraphBuilder *builder, BufferNode *handle, Use *use) {
  BufferGraph *graph = builder->graph;
  Op *op = use->op, *parent = op_parent(op);
  const Type *type = handle->value->type;
  // A tensor of addresses leads to the buffer by its elements, which copies of it have too.
  bool is_tensor = type_is_tensor_like(type);
  bool lies_in_buffer =
      is_tensor && !(handle->is_address && can_be_handle(type_element_or_self(type), true));
  add_use(builder, handle, op, use, MARK_READ | (op_operand_marks(op, use_index(use)) & MARK_FREE));
  capture_in_tasks(builder, handle, op);
  if (follow_handoff(builder, handle, use))
    return;
  if (parent == graph->order->root && op_has(op, OP_RETURN_LIKE)) {
    handle->fates |= FATE_KEPT_BY_CALLER | (is_tensor ? FATE_RETURNED_AS_TENSOR : 0);
    return;
  }
  if (!lies_in_buffer && give_to_code(builder, handle, use))
    put_in_containers(builder, handle, op);
  if (!lies_in_buffer && op->operand_count == 1 &&
      ((op_operand_marks(op, 0) & MARK_STORED) || (handle->is_address && hides_in_float(op))))
    handle->fates |= FATE_ESCAPED;

  // An op that has destinations computes its tensors in them.
  Span inits = op_marked_operands(op, MARK_INIT);
  bool computes = !op_is_unknown_code(op) || type_can_be_address(type) ||
                  (type->kind == TYPE_DIALECT && str_starts_with(type->text, "async.value"));
  computes &= !handle->is_address || !swallows_address(graph, op, type);
  if (!lies_in_buffer || !inits.count || use_index(use) - inits.first < inits.count)
    pass_through(builder, handle, op, handle->is_address && computes, !lies_in_buffer);
  yield_handle(builder, handle, op, handle->is_address, !lies_in_buffer);
}

// A buffer of buffers has handles only further down, where no plain load reaches.
static void follow_holder(GraphBuilder *builder, BufferNode *holder) {
  Marks loads = type_holds_buffers(holder->value->type) ? 0 : MARK_READ;
  FOR_EACH_USE (use, holder->value)
    if (!op_has(use->op, OP_PURE | OP_STATED_MEMORY) ||
        (op_operand_marks(use->op, use_index(use)) & loads)) {
      const Summary *callee = summary_of_call(builder->graph->summaries, use->op);
      if (callee && only_stores_to(callee, use))
        continue;
      if (callee && !callee->is_declared && (callee->effects & EFFECT_WRITE))
        contents_of(builder, holder)->fates |= FATE_ESCAPED;
      if (callee)
        give_to_code(builder, contents_of(builder, holder), use);
      pass_through(builder, contents_of(builder, holder), use->op, true, true);
      if (op_has(use->op, OP_UNKNOWN))
        yield_handle(builder, contents_of(builder, holder), use->op, true, true);
    }
}

// Bytes that hold buffers are known only after the walk. Like a buffer of buffers, they then share
// their contents with the memory that they are stored in.
static void find_boxed(GraphBuilder *builder) {
  BufferGraph *graph = builder->graph;
  for (uint32_t i = 0, count = builder->holders.count ? graph->edges.count : 0; i < count; i++) {
    guard_poll(&graph->ctx->guard);
    const Edge *edge = graph->edges.items[i];
    BufferNode *held = edge->from->value ? edge->from : edge->to;
    if (edge->kind == EDGE_MEMORY && (held->holds & HOLDS_BUFFERS))
      share_contents(builder, held, held == edge->from ? edge->to : edge->from);
  }
  for (uint32_t i = 0; builder->has_contents && i < graph->edges.count; i++)
    class_of_node(graph->edges.items[i]->from)->is_boxed |=
        graph->edges.items[i]->kind == EDGE_MEMORY;
}

// A caller may pass a handle for any argument that is no number.
static void add_arguments(GraphBuilder *builder) {
  const Op *root = builder->graph->order->root;
  const Block *entry = op_has(root, OP_FUNCTION) ? op_body(root, 0) : NULL;
  for (uint32_t i = 0; entry && i < entry->arguments.count; i++) {
    Value *argument = block_argument(entry, i);
    if (is_opaque(argument->type) && !type_is_tensor_like(argument->type) &&
        !buffer_node(builder->graph, argument))
      VEC_PUSH(builder->arena, &builder->handles, new_node(builder, argument, NULL));
  }
}

// A call's tensor may have the addresses of the buffers that the callee keeps for its caller.
static void add_tensors_of_addresses(GraphBuilder *builder, Op *call) {
  const Summary *callee = summary_of_call(builder->graph->summaries, call);
  bool has_any = false;
  for (uint32_t i = 0; i < callee->result_count; i++)
    has_any |=
        type_is_tensor_like(call->results[i].type) && (callee->results[i].holds & HOLDS_HANDLES);
  for (uint32_t i = 0; has_any && i < call->operand_count + callee->result_count; i++) {
    bool is_operand = i < call->operand_count;
    uint32_t result = i - call->operand_count;
    BufferNode *node = node_for(builder, is_operand ? op_operand(call, i) : &call->results[result]);
    if (!node)
      continue;
    Fates fates = is_operand ? summary_argument_of(callee, &call->operands[i]).fates
                             : callee->results[result].fates;
    if (fates & FATE_KEPT_BY_CALLER)
      add_edge(builder, node, junction_for(builder, call, true), EDGE_HANDLE);
    if (class_of_node(node)->contents)
      add_edge(builder, contents_of(builder, node), junction_for(builder, call, true), EDGE_HANDLE);
  }
}

void follow_handles(GraphBuilder *builder) {
  BufferGraph *graph = builder->graph;
  for (uint32_t i = 0; i < builder->holders.count; i++)
    hold(builder, builder->holders.items[i].node, builder->holders.items[i].holds);
  find_boxed(builder);
  add_arguments(builder);
  SWEEP (i, &graph->ctx->guard, graph->calls)
    add_tensors_of_addresses(builder, graph->calls.items[i]);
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
