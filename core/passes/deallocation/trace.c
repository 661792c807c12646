// Follows buffers through a function: what each may become, and where each is used.
#include "core/ir/call_graph.h"
#include "core/ir/signature.h"
#include "core/passes/deallocation/ownership.h"
#include "core/support/slab.h"
#include "core/support/sweep.h"

// Loops that still change each other's roots after this many sweeps all count as drifting.
enum { SWEEPS = 8 };

typedef struct BufferUse {
  Buffer *buffer;
  Position position;
  // That of a terminator which holds the user, or is the user and does not hand the buffer on; or
  // 0.
  Position terminator;
} BufferUse;

typedef struct Tracer {
  Ownership *ownership;
  Arena *arena;
  bool reallocs_alias, returns_tensors;
  VEC(BufferUse) uses;
  LinkVec links;
  BufferVec freed, escaped, exposed, borrowed;
  Slab buffer_slab, link_slab, edge_slab;
} Tracer;

Buffer *bundle_of(Buffer *buffer) {
  while (buffer->leader != buffer)
    buffer = buffer->leader = buffer->leader->leader;
  return buffer;
}

bool bundle_together(Buffer *a, Buffer *b) {
  a = bundle_of(a);
  b = bundle_of(b);
  if (a == b)
    return false;
  Buffer *large = a->member_count >= b->member_count ? a : b, *small = large == a ? b : a;
  Buffer *after_large = large->next_member;
  large->next_member = small->next_member;
  small->next_member = after_large;
  small->leader = large;
  large->member_count += small->member_count;
  return true;
}

static void raise_flag(Arena *arena, BufferVec *pending, Buffer *buffer, size_t offset) {
  bool *flag = buffer ? (bool *)((char *)buffer + offset) : NULL;
  if (flag && !*flag) {
    *flag = true;
    VEC_PUSH(arena, pending, buffer);
  }
}

void flood(Ownership *ownership, Buffer *start, size_t offset, bool backwards) {
  Arena *arena = &ownership->ctx->scratch;
  Buffer *room[32];
  BufferVec pending = VEC_ON(room);
  raise_flag(arena, &pending, start, offset);
  while (pending.count) {
    guard_poll(&ownership->ctx->guard);
    const Buffer *buffer = VEC_POP(&pending);
    raise_flag(arena, &pending, backwards ? buffer->argument : buffer->result, offset);
    for (const Link *link = backwards ? buffer->sources : buffer->targets; link;
         link = backwards ? link->next_source : link->next_target)
      raise_flag(arena, &pending, backwards ? link->from : link->to, offset);
  }
}

static Buffer *new_buffer(Tracer *tracer, Value *value) {
  Buffer *buffer = SLAB_NEW(tracer->arena, &tracer->buffer_slab, Buffer);
  buffer->value = value;
  buffer->root = buffer->leader = buffer->next_member = buffer;
  buffer->member_count = 1;
  return buffer;
}

// NULL for a value that is no buffer.
static Buffer *buffer_for(Tracer *tracer, Value *value) {
  if (!value || !type_is_buffer(value->type))
    return NULL;
  Buffer **slot = &tracer->ownership->buffer_by_id[value->id];
  return *slot = *slot ? *slot : new_buffer(tracer, value);
}

static Link *add_link(Tracer *tracer, Buffer *from, Buffer *to) {
  Link *link = slab_alloc_raw(tracer->arena, &tracer->link_slab, sizeof(Link));
  *link = (Link){.from = from, .to = to, .next_source = to->sources, .next_target = from->targets};
  to->sources = from->targets = link;
  VEC_PUSH(tracer->arena, &tracer->links, link);
  return link;
}

static Position position_of(const Tracer *tracer, const Op *op) {
  return tracer->ownership->order.ops[op->id].first;
}

static void define(Tracer *tracer, Buffer *buffer, Position position) {
  buffer->defined = position;
  tracer->ownership->allocates |= buffer->kind == BUFFER_ALLOCATED;
  VEC_PUSH(tracer->arena, &tracer->ownership->buffers, buffer);
}

// Results that may be any of an op's buffers take them through one stand-in, which keeps the links
// linear.
static Buffer *any_operand(Tracer *tracer, const Op *op, Marks required, Buffer **known) {
  if (*known)
    return *known;
  *known = new_buffer(tracer, NULL);
  define(tracer, *known, position_of(tracer, op));
  for (uint32_t i = 0; i < op->operand_count; i++) {
    Buffer *operand = buffer_for(tracer, op_operand(op, i));
    if (operand && (op_operand_marks(op, i) & required) == required)
      add_link(tracer, operand, *known);
  }
  return *known;
}

static const Contract *callee_contract(Tracer *tracer, const Op *op) {
  static const Contract unknown = {0};
  Deallocation *pass = tracer->ownership->pass;
  if (op_has(op, OP_CALL))
    return contract_of(pass, call_callee(&pass->symbols, op));
  bool is_indirect = !op_has(op, OP_UNKNOWN) && !op_has(op, OP_PURE) && op->operand_count &&
                     op_operand_type(op, 0)->kind == TYPE_FUNCTION;
  return is_indirect ? &unknown : NULL;
}

static void trace_call_results(Tracer *tracer, Op *call, const Contract *contract) {
  Buffer *shared = NULL, *operands = NULL;
  uint32_t next_flag = call->result_count;
  for (uint32_t i = 0; i < call->result_count; i++)
    next_flag -= type_is_buffer(call->results[i].type);
  for (uint32_t i = 0; i < call->result_count; i++) {
    Buffer *result = buffer_for(tracer, &call->results[i]);
    if (!result)
      continue;
    ResultSharing sharing =
        contract->is_summarized ? contract->results[i] : (ResultSharing){i, true};
    result->kind = BUFFER_ALLOCATED;
    if (contract->returns_ownership) {
      result->flag = &call->results[next_flag++];
      add_link(tracer, any_operand(tracer, call, 0, &operands), result);
      VEC_PUSH(tracer->arena, &tracer->borrowed, result);
    } else if (sharing.same_as != i) {
      result->kind = BUFFER_VIEW;
      add_link(tracer, buffer_for(tracer, &call->results[sharing.same_as]), result);
      continue;
    }
    if (sharing.may_share)
      bundle_together(shared = shared ? shared : result, result);
  }
}

static void trace_result(Tracer *tracer, Op *op, Buffer *result, Buffer **operands) {
  Span viewed = op_marked_operands(op, MARK_VIEWED);
  bool is_allocated = op_result_marks(op, result->value->index) & MARK_ALLOC;
  bool is_settled = op_attribute(op, OWNED_ATTRIBUTE) ||
                    (is_allocated && op_attribute(op, "bufferization.manual_deallocation"));
  if (is_allocated || is_settled) {
    result->kind = BUFFER_ALLOCATED;
    if (is_settled)
      VEC_PUSH(tracer->arena, &tracer->escaped, result);
    if (tracer->reallocs_alias && op_is_realloc(op))
      add_link(tracer, buffer_for(tracer, op_operand(op, 0)), result);
  } else if (viewed.count == 1 && buffer_for(tracer, op_operand(op, viewed.first))) {
    result->kind = BUFFER_VIEW;
    add_link(tracer, buffer_for(tracer, op_operand(op, viewed.first)), result);
  } else if (result->kind != BUFFER_JOIN) {
    add_link(tracer, any_operand(tracer, op, viewed.count ? MARK_VIEWED : 0, operands), result);
    if (!viewed.count && !op_has(op, OP_ELEMENTWISE))
      VEC_PUSH(tracer->arena, &tracer->borrowed, result);
  }
}

static void trace_results(Tracer *tracer, Op *op, const Contract *contract) {
  Buffer *operands = NULL;
  if (contract)
    trace_call_results(tracer, op, contract);
  for (uint32_t i = 0; i < op->result_count; i++) {
    Buffer *result = buffer_for(tracer, &op->results[i]);
    if (result && !contract)
      trace_result(tracer, op, result, &operands);
    if (result)
      define(tracer, result, tracer->ownership->order.ops[op->id].last);
  }
}

static bool ends_block(const Op *op) {
  return op_has(op, OP_TERMINATOR) || op->successor_count || (op_has(op, OP_UNKNOWN) && !op->next);
}

static Buffer *receiver_for(Tracer *tracer, const Edge *edge, Handoff handoff, uint32_t i) {
  Ownership *ownership = tracer->ownership;
  if (op_has(edge->op, OP_RETURN_LIKE) && edge->op->block->region->op == ownership->function)
    return op_attribute(ownership->function, RETURNS_OWNERSHIP_ATTRIBUTE)
               ? NULL
               : new_buffer(tracer, NULL);
  if ((handoff.block && ownership->order.blocks[handoff.block->id].has_unknown_entry) ||
      (handoff.results_of && op_attribute(handoff.results_of, OWNED_ATTRIBUTE)))
    return NULL;
  Buffer *argument = buffer_for(tracer, handoff_argument(handoff, i));
  Buffer *result = buffer_for(tracer, handoff_result(handoff, i));
  if (argument && result) {
    argument->result = result;
    result->argument = argument;
    result->kind = BUFFER_JOIN;
  }
  return argument ? argument : result;
}

// Returns how many buffers it hands on to places that we can follow.
static uint32_t trace_edge(Tracer *tracer, Edge *edge) {
  Ownership *ownership = tracer->ownership;
  Op *op = edge->op;
  Handoff handoff = op_handoff(op, edge->successor);
  VEC_PUSH(tracer->arena, &ownership->edges, edge);
  if (op_has(op, OP_RETURN_LIKE) && op_parent(op) == ownership->function)
    VEC_PUSH(tracer->arena, &ownership->returns, edge);
  for (uint32_t i = 0; i < handoff.operands.count; i++) {
    Buffer *from = buffer_for(tracer, op_operand(op, handoff.operands.first + i));
    Buffer *to = from ? receiver_for(tracer, edge, handoff, i) : NULL;
    if (from && !to)
      VEC_PUSH(tracer->arena, &tracer->escaped, from);
    if (!to)
      continue;
    to->kind = BUFFER_JOIN;
    Link *link = add_link(tracer, from, to);
    link->edge = edge;
    link->operand = handoff.operands.first + i;
    VEC_PUSH(tracer->arena, &edge->links, link);
    if (!to->value)
      define(tracer, to, ownership->order.ops[op->id].last);
  }
  return handoff.operands.count;
}

// Tells whether all its operands are of the kind that control flow hands on.
static bool trace_edges(Tracer *tracer, Op *op) {
  uint32_t count = op_handoff_count(op), handed_on = 0;
  if (count == 0 && !ends_block(op))
    return false;
  Edge *edges = tracer->ownership->edges_by_op[op->id] =
      slab_alloc_raw(tracer->arena, &tracer->edge_slab, (count ? count : 1) * sizeof(Edge));
  for (uint32_t i = 0; i == 0 || i < count; i++) {
    edges[i] = (Edge){.op = op, .successor = i, .position = position_of(tracer, op)};
    handed_on += trace_edge(tracer, &edges[i]);
  }
  return handed_on > 0;
}

static void trace_operands(Tracer *tracer, const Op *op, const Contract *contract,
                           Position terminator) {
  bool stores_buffers = false, gives_tensors = false;
  for (uint32_t i = 0; i < op->operand_count; i++) {
    const Type *type = op_operand_type(op, i);
    stores_buffers |= type_is_memref(type) && type_is_buffer(type->element) &&
                      (op_operand_marks(op, i) & MARK_WRITE);
  }
  for (uint32_t i = 0; i < op->result_count; i++)
    gives_tensors |= type_is_tensor_like(op->results[i].type);
  for (uint32_t i = 0; i < op->operand_count; i++) {
    Buffer *buffer = buffer_for(tracer, op_operand(op, i));
    if (!buffer)
      continue;
    Marks marks = op_operand_marks(op, i);
    bool is_exposed = (marks & MARK_EXPOSED) || (op_has(op, OP_UNKNOWN) && op->result_count);
    VEC_PUSH(tracer->arena, &tracer->uses,
             (BufferUse){buffer, position_of(tracer, op), terminator});
    if ((marks & MARK_FREE) ? !(tracer->reallocs_alias && op_is_realloc(op))
                            : contract && contract->is_summarized && contract->frees_argument[i])
      VEC_PUSH(tracer->arena, &tracer->freed, buffer);
    else if ((stores_buffers && !(marks & (MARK_READ | MARK_WRITE))) ||
             (is_exposed && gives_tensors && tracer->returns_tensors))
      VEC_PUSH(tracer->arena, &tracer->escaped, buffer);
    else if (is_exposed)
      VEC_PUSH(tracer->arena, &tracer->exposed, buffer);
  }
}

static void trace_regions(Tracer *tracer, const Op *parent, Position terminator);

static void trace_block(Tracer *tracer, const Block *block, Position terminator) {
  for (uint32_t i = 0; i < block->arguments.count; i++) {
    Buffer *argument = buffer_for(tracer, block_argument(block, i));
    if (argument)
      define(tracer, argument, tracer->ownership->order.blocks[block->id].range.first - 1);
    if (argument && !argument->sources)
      VEC_PUSH(tracer->arena, &tracer->borrowed, argument);
  }
  FOR_EACH_OP (op, block) {
    guard_poll(&tracer->ownership->ctx->guard);
    const Contract *contract = callee_contract(tracer, op);
    Position ending = ends_block(op) ? position_of(tracer, op) : terminator;
    trace_operands(tracer, op, contract, trace_edges(tracer, op) ? terminator : ending);
    if (op->region_count && !op_has(op, OP_ISOLATED))
      trace_regions(tracer, op, ending);
    trace_results(tracer, op, contract);
  }
}

static void trace_regions(Tracer *tracer, const Op *parent, Position terminator) {
  const Order *order = &tracer->ownership->order;
  for (uint32_t i = 0; i < parent->region_count; i++)
    for (const Block *block = NULL; (block = order_next_block(order, parent->regions[i], block));)
      trace_block(tracer, block, terminator);
}

static bool is_back_link(const Link *link) {
  return link->edge && link->to->value && link->edge->position > link->to->defined;
}

// The one root of all its sources, if it can see that root. Until a loop is seen to drift, its way
// back is ignored.
static Buffer *joined_root(const Ownership *ownership, Buffer *join) {
  if (join->argument)
    return join->argument->root == join->argument ? join : join->argument->root;
  Buffer *agreed = NULL;
  for (const Link *link = join->sources; link; link = link->next_source) {
    if (is_back_link(link))
      continue;
    if (agreed && link->from->root != agreed)
      return join;
    agreed = link->from->root;
  }
  if (!agreed || !join->value || join->drifts)
    return join;
  const Block *block = value_block(join->value);
  const Op *holder = join->value->op ? join->value->op : block->prev ? NULL : block_parent(block);
  return !holder || agreed->defined < ownership->order.ops[holder->id].first ? agreed : join;
}

static void find_roots(const Tracer *tracer) {
  const Ownership *ownership = tracer->ownership;
  for (unsigned sweep = 1, drifted = 1; drifted; sweep++) {
    SWEEP (i, &ownership->ctx->guard, ownership->buffers) {
      Buffer *buffer = ownership->buffers.items[i];
      if (buffer->kind == BUFFER_JOIN)
        buffer->root = joined_root(ownership, buffer);
      else if (buffer->kind == BUFFER_VIEW)
        buffer->root = buffer->sources->from->root;
    }
    drifted = 0;
    SWEEP (i, &ownership->ctx->guard, tracer->links) {
      const Link *link = tracer->links.items[i];
      if (is_back_link(link) && !link->to->drifts && link->to->root != link->to &&
          (sweep == SWEEPS || link->from->root != link->to->root))
        drifted = link->to->drifts = true;
    }
  }
}

// Later uses first, so that each buffer is reached once, from the last use that it has.
static void note_alias_use(Tracer *tracer, BufferVec *pending, Buffer *used, Position position) {
  VEC_PUSH(tracer->arena, pending, used);
  while (pending->count) {
    guard_poll(tracer->arena->guard);
    Buffer *buffer = VEC_POP(pending);
    if (buffer->last_alias_use)
      continue;
    buffer->last_alias_use = position;
    if (buffer->argument)
      VEC_PUSH(tracer->arena, pending, buffer->argument);
    for (const Link *link = buffer->sources; link; link = link->next_source)
      VEC_PUSH(tracer->arena, pending, link->from);
  }
}

static void flood_all(Ownership *ownership, const BufferVec *starts, size_t offset,
                      bool backwards) {
  for (uint32_t i = 0; i < starts->count; i++)
    flood(ownership, starts->items[i], offset, backwards);
}

// No free can follow a terminator, nor precede a use in a graph region.
static void find_unfreeable(Tracer *tracer) {
  Op *const *op_at = tracer->ownership->order.op_at;
  for (uint32_t i = 0; i < tracer->uses.count; i++) {
    guard_poll(tracer->arena->guard);
    BufferUse use = tracer->uses.items[i];
    Buffer *root = use.buffer->root;
    if (use.position <= root->defined ||
        (use.terminator && root->value &&
         value_block(root->value)->region == op_at[use.terminator]->block->region))
      VEC_PUSH(tracer->arena, &tracer->escaped, root);
  }
}

// Only for what may be ours: nothing else is placed.
static void collect_uses(Tracer *tracer) {
  BufferVec pending = {0};
  uint32_t ours = 0;
  for (uint32_t i = 0; i < tracer->uses.count; i++) {
    guard_poll(tracer->arena->guard);
    BufferUse use = tracer->uses.items[i];
    if (!use.buffer->may_be_ours)
      continue;
    tracer->uses.items[ours++] = use;
    VEC_PUSH(tracer->arena, &use.buffer->root->uses, use.position);
  }
  for (uint32_t i = 0; i < tracer->exposed.count; i++) {
    guard_poll(tracer->arena->guard);
    VEC_PUSH(tracer->arena, &tracer->exposed.items[i]->root->uses, LAST_POSITION);
    note_alias_use(tracer, &pending, tracer->exposed.items[i], LAST_POSITION);
  }
  while (ours-- > 0)
    note_alias_use(tracer, &pending, tracer->uses.items[ours].buffer,
                   tracer->uses.items[ours].position);
  SWEEP (i, tracer->arena->guard, tracer->links) {
    Link *link = tracer->links.items[i];
    if (link->to->root == link->to)
      VEC_PUSH(tracer->arena, &link->from->root->loans, link);
  }
}

static void find_origins(Tracer *tracer) {
  Ownership *ownership = tracer->ownership;
  find_unfreeable(tracer);
  flood_all(ownership, &tracer->freed, offsetof(Buffer, is_manual), true);
  flood_all(ownership, &tracer->escaped, offsetof(Buffer, is_manual), true);
  SWEEP (i, &ownership->ctx->guard, ownership->buffers) {
    Buffer *buffer = ownership->buffers.items[i];
    if (buffer->kind == BUFFER_ALLOCATED && buffer->is_manual)
      for (Buffer *member = buffer->next_member; !member->is_manual; member = member->next_member)
        member->is_manual = true;
  }
  SWEEP (i, &ownership->ctx->guard, ownership->buffers) {
    Buffer *buffer = ownership->buffers.items[i];
    if (buffer->kind == BUFFER_ALLOCATED)
      flood(ownership, buffer,
            buffer->is_manual ? offsetof(Buffer, may_be_manual) : offsetof(Buffer, may_be_ours),
            false);
  }
}

static void find_freed_arguments(const Tracer *tracer) {
  const Ownership *ownership = tracer->ownership;
  for (uint32_t i = 0; i < tracer->freed.count; i++) {
    guard_poll(&ownership->ctx->guard);
    const Value *root = tracer->freed.items[i]->root->value;
    if (root && !root->op && value_block(root) == op_body(ownership->function, 0))
      ownership->contract->frees_argument[root->index] = true;
  }
}

Ownership *ownership_trace(Deallocation *pass, Op *function, TraceMode mode) {
  Context *ctx = pass->ctx;
  Ownership *ownership = ARENA_NEW(&ctx->scratch, Ownership);
  *ownership = (Ownership){ctx, pass, function, contract_of(pass, function)};
  order_build(ctx, &ownership->order, function);
  ownership->buffer_by_id = ARENA_ARRAY(&ctx->scratch, Buffer *, ownership->order.counts.values);
  ownership->edges_by_op = ARENA_ARRAY(&ctx->scratch, Edge *, ownership->order.counts.ops);
  VEC_RESERVE(&ctx->scratch, &ownership->buffers, ownership->order.counts.values);
  Tracer tracer = {ownership, &ctx->scratch, mode == TRACE_REALLOCS_ALIAS};
  Types results = function_type(function)->results;
  for (uint32_t i = 0; i < results.count; i++)
    tracer.returns_tensors |= type_is_tensor_like(results.items[i]);
  VEC_RESERVE(tracer.arena, &tracer.uses, ownership->order.counts.operands);
  trace_regions(&tracer, function, 0);
  for (uint32_t i = 0; mode == TRACE_SHIFTS_ESCAPE && i < ownership->buffers.count; i++)
    if (buffer_is_shifted(ownership->buffers.items[i]))
      VEC_PUSH(tracer.arena, &tracer.escaped, ownership->buffers.items[i]);
  find_roots(&tracer);
  find_freed_arguments(&tracer);
  flood_all(ownership, &tracer.borrowed, offsetof(Buffer, may_be_borrowed), false);
  if (ownership->allocates) {
    find_origins(&tracer);
    collect_uses(&tracer);
  }
  return ownership;
}
