// Works out which owners are known at compile time, threads flags for the rest, and emits the
// frees.
#include "core/buffers/emit.h"
#include "core/ir/cause.h"
#include "core/passes/deallocation/conditions.h"
#include "core/passes/deallocation/lower.h"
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
      add_outcome(arena, &changed, buffer, !buffer->is_manual,
                  buffer->is_manual || buffer->flag || buffer->may_be_operand);
    for (const Link *link = buffer->kind == BUFFER_JOIN ? buffer->sources : NULL; link;
         link = link->next_source)
      if (link->transfer != TRANSFER_MOVED)
        add_outcome(arena, &changed, buffer, link->transfer == TRANSFER_COMPARED, true);
  }
  while (changed.count) {
    guard_poll(arena->guard);
    const Buffer *buffer = VEC_POP(&changed);
    add_outcome(arena, &changed, buffer->result, buffer->may_own, buffer->may_not_own);
    for (uint32_t i = 0; i < buffer->handoffs.count; i++)
      if (buffer->handoffs.items[i]->transfer == TRANSFER_MOVED)
        add_outcome(arena, &changed, buffer->handoffs.items[i]->to, buffer->may_own,
                    buffer->may_not_own);
  }
}

static void want_flag(Arena *arena, BufferVec *wanted, Buffer *buffer) {
  if (buffer && is_dynamic(buffer) && !buffer->needs_flag) {
    buffer->needs_flag = true;
    VEC_PUSH(arena, wanted, buffer);
  }
}

static void want_flags_of(Arena *arena, BufferVec *wanted, Buffer *group) {
  Buffer *member = group;
  do
    want_flag(arena, wanted, member);
  while ((member = member->next_member) != group);
}

static void want_comparison(Arena *arena, BufferVec *wanted, Exit *exit) {
  for (uint32_t i = 0; !exit->compares && i < exit->comparisons.count; i++)
    for (uint32_t j = 0; j < exit->comparisons.items[i]->groups.count; j++)
      want_flags_of(arena, wanted, exit->comparisons.items[i]->groups.items[j]);
  exit->compares = true;
}

// A buffer that is itself handed on is never freed on the exit.
static bool comparison_may_free(const Exit *exit, const Comparison *comparison) {
  for (uint32_t i = 0; i < comparison->groups.count; i++) {
    const Buffer *member = comparison->groups.items[i];
    do
      if (member->may_own && member->handed_on != exit)
        return true;
    while ((member = member->next_member) != comparison->groups.items[i]);
  }
  return false;
}

static void mark_roots(const Exit *exit) {
  for (uint32_t i = 0; i < exit->roots.count; i++) {
    Buffer *root = exit->roots.items[i];
    root->handed_on = exit;
    root->is_asked = false;
    root->is_retained = NULL;
  }
}

static void find_needed_flags(const Ownership *ownership) {
  Arena *arena = &ownership->ctx->scratch;
  BufferVec wanted = {0};
  for (uint32_t i = 0; i < ownership->releases.count; i++) {
    guard_poll(arena->guard);
    want_flags_of(arena, &wanted, ownership->releases.items[i].group);
  }
  for (uint32_t i = 0; i < ownership->listed.count; i++)
    want_flag(arena, &wanted, ownership->listed.items[i].buffer);
  SWEEP (i, arena->guard, ownership->exits) {
    Exit *exit = ownership->exits.items[i];
    for (uint32_t j = 0; j < exit->dying.count; j++)
      want_flags_of(arena, &wanted, exit->dying.items[j]);
    mark_roots(exit);
    for (uint32_t j = 0; j < exit->comparisons.count; j++)
      if (comparison_may_free(exit, exit->comparisons.items[j]))
        want_comparison(arena, &wanted, exit);
    for (uint32_t j = 0; j < exit->links.count; j++) {
      Buffer *returned = exit->links.items[j]->to;
      if (!returned->value && node_may_be_borrowed(returned->node))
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
      else if (link->transfer == TRANSFER_COMPARED)
        want_comparison(arena, &wanted, link->exit);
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

// A function with no body may give back a buffer that it was given, which is then not the caller's.
static void compare_with_operands(Ownership *ownership, Op *call) {
  Arena *scratch = &ownership->ctx->scratch;
  const Summary *summary = summary_of_call(ownership->graph->summaries, call);
  ValueVec results = {0}, operands = {0};
  for (uint32_t i = 0; i < call->result_count; i++) {
    const Buffer *result = buffer_of(ownership, &call->results[i]);
    if (result && result->may_be_operand && result->needs_flag)
      VEC_PUSH(scratch, &results, result->value);
  }
  for (uint32_t i = 0; i < summary->argument_count; i++) {
    Value *operand = op_operand(call, call->operand_count - summary->argument_count + i);
    if (summary->arguments[i].group != NO_INDEX && !(summary->arguments[i].fates & FATE_FREED) &&
        can_compare_addresses(ownership->ctx, operand))
      VEC_PUSH(scratch, &operands, operand);
  }
  Builder builder = builder_after(ownership->ctx, call);
  Value **found = emit_address_search(&builder, results, operands, false);
  for (uint32_t i = 0; i < results.count; i++) {
    Value *is_new = condition_and_not(&builder, emit_bool(&builder, true), found[i]);
    buffer_of(ownership, results.items[i])->flag = is_new ? is_new : emit_bool(&builder, false);
  }
  *ptr_map_slot(scratch, &ownership->comparison_ends, call) = builder.before->prev;
}

static void add_ownership_flags(Ownership *ownership) {
  SWEEP (i, &ownership->ctx->guard, ownership->buffers) {
    Buffer *buffer = ownership->buffers.items[i];
    if (buffer->may_be_operand && buffer->needs_flag && !buffer->flag)
      compare_with_operands(ownership, buffer->value->op);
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

static void add_owners(Arena *arena, BufferVec *owners, Buffer *group) {
  Buffer *member = group;
  do
    if (member->may_own)
      VEC_PUSH(arena, owners, member);
  while ((member = member->next_member) != group);
}

static bool may_be_lent(const Buffer *buffer) {
  return buffer->node->origins & (ORIGIN_ARGUMENT | ORIGIN_BORROWED);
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
  Op *dealloc = build_end(builder, &state);
  for (uint32_t i = 0; i < owners->count && !op_attribute(dealloc, OWNED_ATTRIBUTE); i++)
    if (may_be_lent(owners->items[i]))
      op_set_attribute(builder->ctx, dealloc, OWNED_ATTRIBUTE, attr_unit(builder->ctx));
  return dealloc;
}

static Builder builder_in(const Builder *around, const Op *op, uint32_t region) {
  return (Builder){around->ctx, op_body(op, region), NULL, around->loc};
}

static void free_group(Builder *builder, Buffer *group) {
  Buffer *room[4];
  BufferVec owners = VEC_ON(room);
  add_owners(&builder->ctx->scratch, &owners, group);
  if (owners.count > 1) {
    emit_dealloc(builder, &owners, &(ValueVec){0});
  } else if (owners.count && is_dynamic(owners.items[0])) {
    Builder then = emit_free_guard(builder, owners.items[0]->flag, may_be_lent(owners.items[0]));
    emit_free(&then, emit_base_buffer(&then, owners.items[0]->value));
  } else if (owners.count) {
    emit_free(builder, emit_base_buffer(builder, owners.items[0]->value));
  }
}

static ValueVec values_of(Arena *arena, BufferVec buffers) {
  ValueVec values = {0};
  for (uint32_t i = 0; i < buffers.count; i++)
    VEC_PUSH(arena, &values, buffers.items[i]->value);
  return values;
}

static void note_retained(Builder *builder, Buffer *root, Value *condition) {
  if (root->is_asked)
    root->is_retained = condition_or(builder, root->is_retained, condition);
}

static void find_asked_roots(const Exit *exit) {
  mark_roots(exit);
  for (uint32_t i = 0; i < exit->links.count; i++)
    if (exit->links.items[i]->transfer == TRANSFER_COMPARED && exit->links.items[i]->to->needs_flag)
      exit->links.items[i]->from->root->is_asked = true;
  for (uint32_t i = exit->aliases.count; i-- > 0;)
    exit->aliases.items[i].source->is_asked |= exit->aliases.items[i].root->is_asked;
}

// Gives the bufferization.dealloc, or NULL if it takes none.
static Op *emit_comparison(Builder *builder, const Exit *exit, const Comparison *comparison) {
  Arena *arena = &builder->ctx->scratch;
  BufferVec owners = {0}, roots = comparison->roots;
  bool is_asked = false;
  for (uint32_t i = 0; i < comparison->groups.count; i++)
    add_owners(arena, &owners, comparison->groups.items[i]);
  for (uint32_t i = 0; i < roots.count; i++)
    is_asked |= roots.items[i]->is_asked;
  if (!owners.count || (!is_asked && !comparison_may_free(exit, comparison)))
    return NULL;
  if (owners.count == 1 && roots.count == 1 && owners.items[0] == roots.items[0]) {
    note_retained(builder, roots.items[0], emit_flag(builder, owners.items[0]));
    return NULL;
  }
  ValueVec retained = values_of(arena, roots);
  Op *dealloc = emit_dealloc(builder, &owners, &retained);
  for (uint32_t i = 0; i < roots.count; i++)
    note_retained(builder, roots.items[i], &dealloc->results[i]);
  return dealloc;
}

static void follow_alias(Builder *builder, Alias alias) {
  if (!alias.root->is_asked || !alias.source->is_retained)
    return;
  Value **same = emit_address_search(builder, (ValueVec){&alias.root->value, 1, 1},
                                     (ValueVec){&alias.source->value, 1, 1}, false);
  note_retained(builder, alias.root, condition_and(builder, alias.source->is_retained, same[0]));
}

// Frees what dies on the exit and is not among what it hands on.
static void free_on_exit(Builder *builder, const Order *order, const Exit *exit) {
  for (uint32_t i = 0; i < exit->dying.count; i++)
    free_group(builder, exit->dying.items[i]);
  if (!exit->sweeps)
    return;
  BufferVec roots = exit->sweep_compares ? exit->comparisons.items[0]->roots : (BufferVec){0};
  Value **found = emit_sweep(builder, exit->table, block_order(order, exit->op->block)->rank,
                             exit->target_rank, values_of(&builder->ctx->scratch, roots));
  for (uint32_t i = 0; i < roots.count; i++)
    note_retained(builder, roots.items[i], found[i]);
}

// Frees what is compared on the exit. Gives the flag of each link whose receiver needs one, or
// NULL. Adds to `wide` the ops that compare one buffer with many.
static Value **settle_exit(Builder *builder, const Exit *exit, OpVec *wide) {
  enum { WIDE = 8 };
  Arena *arena = &builder->ctx->scratch;
  for (uint32_t i = 0; exit->compares && i < exit->comparisons.count; i++) {
    guard_poll(arena->guard);
    Op *dealloc = emit_comparison(builder, exit, exit->comparisons.items[i]);
    if (dealloc && dealloc->result_count > WIDE &&
        dealloc->operand_count == dealloc->result_count + 2)
      VEC_PUSH(arena, wide, dealloc);
  }
  for (uint32_t i = 0; i < exit->aliases.count; i++)
    follow_alias(builder, exit->aliases.items[i]);

  Value **flags = ARENA_ARRAY(arena, Value *, exit->links.count);
  for (uint32_t i = 0; i < exit->links.count; i++) {
    const Link *link = exit->links.items[i];
    Value *compared = link->transfer == TRANSFER_COMPARED ? link->from->root->is_retained : NULL;
    if (link->to->needs_flag)
      flags[i] = compared                           ? compared
                 : link->transfer == TRANSFER_MOVED ? emit_flag(builder, link->from->root)
                                                    : emit_bool(builder, false);
  }
  return flags;
}

Value *clone_result(Builder builder, Value *buffer, const char *reason) {
  Cause *cause =
      cause_new(builder.ctx, CAUSE_RETURNED, "the caller frees each result, and %s", reason);
  cause_note(builder.ctx, cause, ROLE_DEFINITION, value_loc(buffer), "the result is defined here");
  cause_note(builder.ctx, cause, ROLE_FIX, builder.loc,
             "to avoid the copy, return only new buffers, each once; "
             "drop-equivalent-buffer-results removes results that are arguments");
  builder.cause = cause;
  return emit_clone(&builder, buffer);
}

Value *clone_result_unless(Builder *builder, Value *is_owned, Value *buffer, const char *reason) {
  Op *choice = emit_if(builder, is_owned, buffer->type);
  op_set_attribute(builder->ctx, choice, OWNED_ATTRIBUTE, attr_unit(builder->ctx));
  Builder then = builder_in(builder, choice, 0), otherwise = builder_in(builder, choice, 1);
  build_op(&then, "scf.yield", &buffer, 1, NULL);
  Value *clone = clone_result(otherwise, buffer, reason);
  build_op(&otherwise, "scf.yield", &clone, 1, NULL);
  return choice->results;
}

// A caller frees every result, so one that this function does not own is cloned.
static Value *ensure_owned(Builder *builder, Value *buffer, const Buffer *returned, Value *flag) {
  if (!node_may_be_borrowed(returned->node) || !returned->may_not_own)
    return buffer;
  if (!returned->may_own)
    return clone_result(*builder, buffer, "the function does not own this one");
  return clone_result_unless(builder, flag, buffer,
                             "on some paths the function does not own this one");
}

// Code for one of several exits goes at the start of its target, or in a new block if others lead
// there too. Gives the op that then hands the values on.
static Op *place_exit(const Ownership *ownership, const Exit *exit, bool has_flags,
                      Builder *builder) {
  Context *ctx = ownership->ctx;
  Op *op = exit->op;
  *builder = builder_before(ctx, op);
  // Flags go last among the operands, which is not where a switch has those of its default.
  if (!op->successor_count ||
      (op->successor_count == 1 && op->info->row->successor_operands && !op_is(op, "cf.switch")))
    return op;
  Block *target = op->successors[exit->successor];
  if (block_order(ownership->order, target)->node->predecessors.count == 1 && !has_flags) {
    *builder = (Builder){ctx, target, target->first, op->loc};
    return op;
  }
  Block *between = block_new(ctx);
  block_insert(op->block->region, target->prev ? target : NULL, between);
  op->successors[exit->successor] = between;
  *builder = (Builder){ctx, between, NULL, op->loc};
  OpState state;
  build_begin(builder, &state, "cf.br");
  state_add_group(&state, NULL, 0);
  for (uint32_t i = 0; i < target->arguments.count && block_argument(target, i)->id; i++)
    state_extend_group(&state,
                       block_add_argument(ctx, between, block_argument(target, i)->type, op->loc));
  state_add_successor(&state, target);
  return builder->before = build_end(builder, &state);
}

static bool frees_any(const BufferVec *groups) {
  for (uint32_t i = 0; i < groups->count; i++)
    if (groups->items[i]->may_own || groups->items[i]->member_count > 1)
      return true;
  return false;
}

static void rewrite_exit(Ownership *ownership, Exit *exit) {
  Context *ctx = ownership->ctx;
  // A table is not made if none of its buffers turns out to own anything.
  if (exit->table && !exit->table->made) {
    exit->table = NULL;
    exit->sweeps = false;
    exit->emptied.count = 0;
  }
  bool has_flags = false;
  for (uint32_t i = 0; i < exit->links.count; i++)
    has_flags |= exit->links.items[i]->to->needs_flag || !exit->links.items[i]->to->value;
  bool ends_table = exit->table && exit->target_rank == RANK_OUTSIDE;
  if (!has_flags && !frees_any(&exit->dying) && !exit->compares && !exit->sweeps &&
      !exit->emptied.count && !ends_table)
    return;
  Builder builder;
  Op *op = place_exit(ownership, exit, has_flags, &builder);
  // What unknown code gave may lie in a buffer that dies here, so it is cloned first.
  bool clones_first = false;
  for (uint32_t i = 0; i < exit->links.count; i++)
    clones_first |= !exit->links.items[i]->to->value &&
                    (exit->links.items[i]->to->node->origins & ORIGIN_UNKNOWN);
  clones_first &= !exit->sweep_compares;
  for (uint32_t i = 0; i < exit->emptied.count; i++)
    emit_slot_empty(&builder, exit->emptied.items[i]);
  find_asked_roots(exit);
  if (!clones_first)
    free_on_exit(&builder, ownership->order, exit);
  OpVec wide = {0};
  Value **flags = settle_exit(&builder, exit, &wide);

  ValueVec added = {0};
  for (uint32_t i = 0; i < exit->links.count; i++) {
    const Link *link = exit->links.items[i];
    Value *flag = flags[i];
    if (!link->to->value && !flag && (link->flag || ownership->contract->gains_flags))
      flag = emit_bool(&builder, link->to->may_own || !node_may_be_borrowed(link->to->node));
    if (link->flag)
      use_set(link->flag, flag);
    else if (flag && (link->to->value || ownership->contract->gains_flags))
      VEC_PUSH(&ctx->scratch, &added, flag);
    else if (!link->to->value && !ownership->contract->keeps_views)
      use_set(&op->operands[link->operand],
              ensure_owned(&builder, op_operand(op, link->operand), link->to, flag));
  }
  if (clones_first)
    free_on_exit(&builder, ownership->order, exit);
  if (ends_table)
    emit_table_end(&builder, exit->table);
  if (added.count)
    op_append_operands(ctx, op, added.items, added.count);
  // None of their comparisons can be spared, and as one op they would look like pairs.
  for (uint32_t i = 0; i < wide.count; i++)
    lower_deallocation(ctx, wide.items[i]);
}

// Whether each buffer is freed once, in the block that allocates it. A later run can see that.
static bool is_plainly_freed(const Ownership *ownership) {
  bool is_plain = !ownership->listed.count;
  for (uint32_t i = 0; i < ownership->releases.count; i++) {
    const Buffer *group = ownership->releases.items[i].group;
    is_plain &= group->kind == BUFFER_ALLOCATED && !is_dynamic(group) && group->member_count == 1 &&
                group->node->op->result_count == 1 &&
                node_is_plain_allocation(ownership->graph, group->node) &&
                ownership->releases.items[i].block == value_block(group->value);
  }
  for (uint32_t i = 0; i < ownership->exits.count; i++) {
    const Exit *exit = ownership->exits.items[i];
    is_plain &= !exit->dying.count && !exit->comparisons.count;
    for (uint32_t j = 0; j < exit->links.count; j++)
      is_plain &=
          exit->links.items[j]->to->value && exit->links.items[j]->transfer == TRANSFER_LENT;
  }
  return is_plain;
}

// Just after the op and what works out its flags, or at the start of the block if it is NULL.
static Builder builder_behind(const Ownership *ownership, Block *block, Op *op, Loc loc) {
  Op *compared = op ? ptr_map_get(&ownership->comparison_ends, op) : NULL;
  Op *after = compared ? compared : op;
  return (Builder){ownership->ctx, block, after ? after->next : block->first, loc};
}

static void fill_slot(const Ownership *ownership, const Listed *listed) {
  Buffer *buffer = listed->buffer;
  Block *home = listed->range.home->block;
  Loc loc = value_loc(buffer->value);
  if (!buffer->may_own)
    return;
  if (!listed->slot.table->made)
    emit_table(ownership->ctx, listed->slot.table);
  Op *after = listed->after || home->prev ? listed->after : listed->slot.table->made;
  Builder builder = builder_behind(ownership, home, after, loc);
  emit_slot_fill(&builder, listed->slot, buffer->value, listed->range.last->rank,
                 is_dynamic(buffer) ? buffer->flag : NULL);
  builder = builder_behind(ownership, listed->range.last->block, NULL, loc);
  if (listed->ends_in_last_block)
    emit_slot_empty(&builder, listed->slot);
}

void emit_frees(Ownership *ownership) {
  Context *ctx = ownership->ctx;
  find_outcomes(ownership);
  find_needed_flags(ownership);
  if (ownership->contract->has_pools || !is_plainly_freed(ownership))
    mark_deallocated(ctx, ownership->function);
  add_ownership_flags(ownership);
  for (uint32_t i = ownership->releases.count; i-- > 0;) {
    guard_poll(&ctx->guard);
    Release release = ownership->releases.items[i];
    Builder builder =
        builder_behind(ownership, release.block, release.after, value_loc(release.group->value));
    free_group(&builder, release.group);
  }
  for (uint32_t i = 0; i < ownership->listed.count; i++) {
    guard_poll(&ctx->guard);
    fill_slot(ownership, &ownership->listed.items[i]);
  }
  SWEEP (i, &ctx->guard, ownership->exits)
    rewrite_exit(ownership, ownership->exits.items[i]);
}
