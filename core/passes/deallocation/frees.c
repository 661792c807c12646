// Works out which duties are known at compile time, threads flags for the rest, and emits the
// frees.
#include "core/buffers/emit.h"
#include "core/ir/cause.h"
#include "core/passes/deallocation/ownership.h"
#include "core/support/sweep.h"

static bool is_dynamic(const Buffer *buffer) {
  return buffer->may_own && buffer->may_not_own;
}

static void add_outcome(Arena *arena, BufferVec *changed, Buffer *buffer, bool may_own,
                        bool may_not_own) {
  if (!buffer || ((buffer->may_own || !may_own) && (buffer->may_not_own || !may_not_own)))
    return;
  buffer->may_own |= may_own;
  buffer->may_not_own |= may_not_own;
  VEC_PUSH(arena, changed, buffer);
}

static void find_outcomes(const Ownership *ownership) {
  Arena *arena = &ownership->ctx->scratch;
  BufferVec changed = {0};
  SWEEP (i, arena->guard, ownership->buffers) {
    Buffer *buffer = ownership->buffers.items[i];
    if (buffer->kind == BUFFER_ALLOCATED)
      add_outcome(arena, &changed, buffer, !buffer->is_manual, buffer->is_manual || buffer->flag);
    for (const Link *link = buffer->kind == BUFFER_JOIN ? buffer->sources : NULL; link;
         link = link->next_source)
      if (link->transfer != TRANSFER_MOVED)
        add_outcome(arena, &changed, buffer, link->transfer == TRANSFER_TANGLED, true);
  }
  while (changed.count) {
    guard_poll(arena->guard);
    const Buffer *buffer = VEC_POP(&changed);
    add_outcome(arena, &changed, buffer->result, buffer->may_own, buffer->may_not_own);
    for (uint32_t i = 0; i < buffer->loans.count; i++)
      if (buffer->loans.items[i]->transfer == TRANSFER_MOVED)
        add_outcome(arena, &changed, buffer->loans.items[i]->to, buffer->may_own,
                    buffer->may_not_own);
  }
}

static void want_flag(Arena *arena, BufferVec *wanted, Buffer *buffer) {
  if (buffer && is_dynamic(buffer) && !buffer->needs_flag) {
    buffer->needs_flag = true;
    VEC_PUSH(arena, wanted, buffer);
  }
}

static void want_flags_of(Arena *arena, BufferVec *wanted, Buffer *bundle) {
  Buffer *member = bundle;
  do
    want_flag(arena, wanted, member);
  while ((member = member->next_member) != bundle);
}

static void want_comparison(Arena *arena, BufferVec *wanted, Edge *edge) {
  for (uint32_t i = 0; !edge->compares && i < edge->tangled.count; i++)
    want_flags_of(arena, wanted, edge->tangled.items[i]);
  edge->compares = true;
}

// A buffer that is itself handed on is never freed on the edge.
static bool tangle_may_free(const Edge *edge) {
  for (uint32_t i = 0; i < edge->links.count; i++)
    if (edge->links.items[i]->transfer == TRANSFER_TANGLED)
      edge->links.items[i]->from->root->handed_on = edge;
  for (uint32_t i = 0; i < edge->tangled.count; i++) {
    const Buffer *member = edge->tangled.items[i];
    do
      if (member->may_own && member->handed_on != edge)
        return true;
    while ((member = member->next_member) != edge->tangled.items[i]);
  }
  return false;
}

static void find_needed_flags(const Ownership *ownership) {
  Arena *arena = &ownership->ctx->scratch;
  BufferVec wanted = {0};
  for (uint32_t i = 0; i < ownership->releases.count; i++) {
    guard_poll(arena->guard);
    want_flags_of(arena, &wanted, ownership->releases.items[i].bundle);
  }
  SWEEP (i, arena->guard, ownership->edges) {
    Edge *edge = ownership->edges.items[i];
    for (uint32_t j = 0; j < edge->dying.count; j++)
      want_flags_of(arena, &wanted, edge->dying.items[j]);
    if (tangle_may_free(edge))
      want_comparison(arena, &wanted, edge);
    for (uint32_t j = 0; j < edge->links.count; j++) {
      Buffer *returned = edge->links.items[j]->to;
      if (!returned->value && returned->may_be_borrowed)
        want_flag(arena, &wanted, returned);
    }
  }
  while (wanted.count) {
    guard_poll(arena->guard);
    const Buffer *buffer = VEC_POP(&wanted);
    want_flag(arena, &wanted, buffer->result);
    want_flag(arena, &wanted, buffer->argument);
    for (const Link *link = buffer->sources; link; link = link->next_source)
      if (link->transfer == TRANSFER_MOVED)
        want_flag(arena, &wanted, link->from->root);
      else if (link->transfer == TRANSFER_TANGLED)
        want_comparison(arena, &wanted, link->edge);
  }
}

static bool gets_flag(const Buffer *buffer) {
  return buffer && buffer->needs_flag && buffer->kind == BUFFER_JOIN && buffer->value;
}

static void add_result_flags(Ownership *ownership, Op *op) {
  Context *ctx = ownership->ctx;
  TypeVec types = {0};
  uint32_t count = op->result_count;
  for (uint32_t i = 0; i < count; i++)
    if (gets_flag(buffer_of(ownership, &op->results[i])))
      VEC_PUSH(&ctx->scratch, &types, type_integer(ctx, 1));
  op_append_results(ctx, op, TYPES_OF(types));
  for (uint32_t i = 0, next = count; i < count; i++) {
    Buffer *buffer = buffer_of(ownership, &op->results[i]);
    if (buffer)
      buffer->value = &op->results[i];
    if (gets_flag(buffer))
      buffer->flag = &op->results[next++];
  }
}

static void add_flags(Ownership *ownership) {
  SWEEP (i, &ownership->ctx->guard, ownership->buffers) {
    Buffer *buffer = ownership->buffers.items[i];
    if (!gets_flag(buffer) || buffer->flag)
      continue;
    if (buffer->value->op)
      add_result_flags(ownership, buffer->value->op);
    else
      buffer->flag = block_add_argument(ownership->ctx, value_block(buffer->value),
                                        type_integer(ownership->ctx, 1), value_loc(buffer->value));
  }
}

static Value *emit_flag(Builder *builder, const Buffer *buffer) {
  return is_dynamic(buffer) ? buffer->flag : emit_bool(builder, buffer->may_own);
}

static void add_owners(Arena *arena, BufferVec *owners, Buffer *bundle) {
  Buffer *member = bundle;
  do
    if (member->may_own)
      VEC_PUSH(arena, owners, member);
  while ((member = member->next_member) != bundle);
}

// Frees the owners' allocations once each, except those that a retained value lies in.
static Op *emit_dealloc(Builder *builder, const BufferVec *owners, const ValueVec *retained) {
  OpState state;
  build_begin(builder, &state, "bufferization.dealloc");
  state_add_group(&state, NULL, 0);
  for (uint32_t i = 0; i < owners->count; i++)
    state_extend_group(&state, emit_base_buffer(builder, owners->items[i]->value));
  state_add_group(&state, NULL, 0);
  for (uint32_t i = 0; i < owners->count; i++)
    state_extend_group(&state, emit_flag(builder, owners->items[i]));
  state_add_group(&state, retained->items, retained->count);
  for (uint32_t i = 0; i < retained->count; i++)
    state_add_result(&state, type_integer(builder->ctx, 1));
  return build_end(builder, &state);
}

static Builder builder_in(const Builder *around, const Op *op, uint32_t region) {
  return (Builder){around->ctx, op_body(op, region), NULL, around->loc};
}

static void free_bundle(Builder *builder, Buffer *bundle) {
  Buffer *room[4];
  BufferVec owners = VEC_ON(room);
  add_owners(&builder->ctx->scratch, &owners, bundle);
  if (owners.count > 1) {
    emit_dealloc(builder, &owners, &(ValueVec){0});
  } else if (owners.count && is_dynamic(owners.items[0])) {
    Builder then = builder_in(builder, emit_if(builder, owners.items[0]->flag, NULL), 0);
    emit_free(&then, emit_base_buffer(&then, owners.items[0]->value));
    build_op(&then, "scf.yield", NULL, 0, NULL);
  } else if (owners.count) {
    emit_free(builder, emit_base_buffer(builder, owners.items[0]->value));
  }
}

// Frees what dies on the edge. Gives the flag of each link whose receiver needs one, or NULL.
static Value **settle_edge(Builder *builder, const Edge *edge) {
  Arena *arena = &builder->ctx->scratch;
  BufferVec owners = {0};
  ValueVec retained = {0};
  for (uint32_t i = 0; i < edge->dying.count; i++)
    free_bundle(builder, edge->dying.items[i]);
  for (uint32_t i = 0; edge->compares && i < edge->tangled.count; i++)
    add_owners(arena, &owners, edge->tangled.items[i]);
  for (uint32_t i = 0; i < edge->links.count; i++)
    if (edge->links.items[i]->transfer == TRANSFER_TANGLED)
      VEC_PUSH(arena, &retained, edge->links.items[i]->from->root->value);
  Op *dealloc = owners.count ? emit_dealloc(builder, &owners, &retained) : NULL;

  Value **flags = ARENA_ARRAY(arena, Value *, edge->links.count);
  for (uint32_t i = 0, tangled = 0; i < edge->links.count; i++) {
    const Link *link = edge->links.items[i];
    Value *compared =
        link->transfer == TRANSFER_TANGLED && dealloc ? &dealloc->results[tangled++] : NULL;
    if (link->to->needs_flag)
      flags[i] = compared                           ? compared
                 : link->transfer == TRANSFER_MOVED ? emit_flag(builder, link->from->root)
                                                    : emit_bool(builder, false);
  }
  return flags;
}

static Value *clone_result(Builder builder, Value *buffer, const char *reason) {
  Cause *cause =
      cause_new(builder.ctx, CAUSE_RETURNED, "the caller frees each result, and %s", reason);
  cause_note(builder.ctx, cause, ROLE_DEFINITION, value_loc(buffer), "the result is defined here");
  cause_note(builder.ctx, cause, ROLE_FIX, builder.loc,
             "to avoid the copy, return only new buffers, each once; "
             "drop-equivalent-buffer-results removes results that are arguments");
  builder.cause = cause;
  return emit_clone(&builder, buffer);
}

// A caller frees every result, so one that this function does not own is cloned.
static Value *ensure_owned(Builder *builder, Value *buffer, const Buffer *returned, Value *flag) {
  if (!returned->may_be_borrowed || !returned->may_not_own)
    return buffer;
  if (!returned->may_own)
    return clone_result(*builder, buffer, "the function does not own this one");
  Op *choice = emit_if(builder, flag, buffer->type);
  op_set_attribute(builder->ctx, choice, OWNED_ATTRIBUTE, attr_unit(builder->ctx));
  Builder then = builder_in(builder, choice, 0), otherwise = builder_in(builder, choice, 1);
  build_op(&then, "scf.yield", &buffer, 1, NULL);
  Value *clone =
      clone_result(otherwise, buffer, "on some paths the function does not own this one");
  build_op(&otherwise, "scf.yield", &clone, 1, NULL);
  return choice->results;
}

// Code for one of several edges goes at the start of its target, or in a new block if others lead
// there too. Gives the op that then hands the values on.
static Op *place_edge(const Ownership *ownership, const Edge *edge, bool has_flags,
                      Builder *builder) {
  Context *ctx = ownership->ctx;
  Op *op = edge->op;
  *builder = builder_before(ctx, op);
  if (!op->successor_count || (op->successor_count == 1 && op->info->row->successor_operands))
    return op;
  Block *target = op->successors[edge->successor];
  const BlockPlace *place = &ownership->order.blocks[target->id];
  if (place->predecessor_count == 1 && !has_flags) {
    *builder = (Builder){ctx, target, target->first, op->loc};
    return op;
  }
  Block *between = block_new(ctx);
  block_insert(op->block->region, target->prev ? target : NULL, between);
  op->successors[edge->successor] = between;
  *builder = (Builder){ctx, between, NULL, op->loc};
  OpState state;
  build_begin(builder, &state, "cf.br");
  state_add_group(&state, NULL, 0);
  for (uint32_t i = 0; i < place->argument_count; i++)
    state_extend_group(&state,
                       block_add_argument(ctx, between, block_argument(target, i)->type, op->loc));
  state_add_successor(&state, target);
  return builder->before = build_end(builder, &state);
}

static bool frees_any(const BufferVec *bundles) {
  for (uint32_t i = 0; i < bundles->count; i++)
    if (bundles->items[i]->may_own || bundles->items[i]->member_count > 1)
      return true;
  return false;
}

static void rewrite_edge(Ownership *ownership, const Edge *edge) {
  Context *ctx = ownership->ctx;
  bool has_flags = false;
  for (uint32_t i = 0; i < edge->links.count; i++)
    has_flags |= edge->links.items[i]->to->needs_flag || !edge->links.items[i]->to->value;
  if (!has_flags && !frees_any(&edge->dying) && !edge->compares)
    return;
  Builder builder;
  Op *op = place_edge(ownership, edge, has_flags, &builder);
  Value **flags = settle_edge(&builder, edge);
  ValueVec added = {0};
  for (uint32_t i = 0; i < edge->links.count; i++) {
    const Link *link = edge->links.items[i];
    Value *flag = flags[i];
    if (!link->to->value && !ownership->contract->returns_ownership)
      use_set(&op->operands[link->operand],
              ensure_owned(&builder, op_operand(op, link->operand), link->to, flag));
    else if (flag || !link->to->value)
      VEC_PUSH(&ctx->scratch, &added,
               flag ? flag : emit_bool(&builder, link->to->may_own || !link->to->may_be_borrowed));
  }
  if (added.count)
    op_append_operands(ctx, op, added.items, added.count);
}

static void summarize_return(const Ownership *ownership, const Edge *edge, bool is_first) {
  PtrMap first_of_root = {0};
  for (uint32_t i = 0; i < edge->links.count; i++) {
    Link *link = edge->links.items[i];
    ResultSharing *sharing = &ownership->contract->results[link->operand];
    void **slot = ptr_map_slot(&ownership->ctx->scratch, &first_of_root, link->from->root);
    const Link *first = *slot = *slot ? *slot : link;
    uint32_t same_as = link->to->may_be_borrowed ? link->operand : first->operand;
    sharing->same_as = is_first || same_as == sharing->same_as ? same_as : link->operand;
  }
}

// Results that are not always the same allocation may still be so on some path.
static void summarize_sharing(const Ownership *ownership, const Edge *edge) {
  ResultSharing *results = ownership->contract->results;
  PtrMap first_of_bundle = {0};
  for (uint32_t i = 0; i < edge->links.count; i++) {
    Link *link = edge->links.items[i];
    results[link->operand].may_share |= link->to->may_be_manual;
    if (results[link->operand].same_as != link->operand && !ownership->contract->returns_ownership)
      continue;
    void **slot = ptr_map_slot(&ownership->ctx->scratch, &first_of_bundle, bundle_of(link->to));
    const Link *first = *slot = *slot ? *slot : link;
    if (first != link)
      results[link->operand].may_share = results[first->operand].may_share = true;
  }
}

static void summarize(const Ownership *ownership) {
  Contract *contract = ownership->contract;
  bool is_settled = op_attribute(ownership->function, RETURNS_OWNERSHIP_ATTRIBUTE) != NULL;
  for (uint32_t i = 0; i < function_type(ownership->function)->results.count; i++)
    contract->results[i] = (ResultSharing){i, is_settled};
  for (uint32_t i = 0; i < ownership->returns.count; i++)
    summarize_return(ownership, ownership->returns.items[i], i == 0);
  for (uint32_t i = 0; i < ownership->returns.count; i++)
    summarize_sharing(ownership, ownership->returns.items[i]);
  contract->is_summarized = true;
}

void ownership_rewrite(Ownership *ownership) {
  Context *ctx = ownership->ctx;
  find_outcomes(ownership);
  find_needed_flags(ownership);
  summarize(ownership);
  add_flags(ownership);
  for (uint32_t i = ownership->releases.count; i-- > 0;) {
    guard_poll(&ctx->guard);
    Release release = ownership->releases.items[i];
    Builder builder = {ctx, release.block,
                       release.after ? release.after->next : release.block->first,
                       value_loc(release.bundle->value)};
    free_bundle(&builder, release.bundle);
  }
  SWEEP (i, &ctx->guard, ownership->edges)
    rewrite_edge(ownership, ownership->edges.items[i]);
}
