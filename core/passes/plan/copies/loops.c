#include "core/passes/plan/copies/loops.h"

#include "core/buffers/emit.h"
#include "core/buffers/lifetimes.h"
#include "core/ir/cause.h"
#include "core/ir/effects.h"
#include "core/ir/handoff.h"
#include "core/ir/walk.h"
#include "core/passes/placement/placement.h"
#include "core/passes/plan/allocations.h"
#include "core/passes/plan/copies/carried.h"
#include "core/passes/plan/copies/views.h"
#include "core/passes/plan/memory.h"

static bool can_carry_more(const Op *loop) {
  return loop_is_adjustable(loop) && loop->result_count < SEARCH_LIMIT &&
         loop->operand_count < SEARCH_LIMIT;
}

// Gives the new argument of `body`, for which the caller yields the next value. The other block of
// a while loop hands it through.
static Value *carry(Context *ctx, Block *body, Value *init) {
  Op *loop = block_parent(body);
  op_append_operands(ctx, loop, &init, 1);
  op_append_results(ctx, loop, (Types){&init->type, 1});
  for (uint32_t region = 0; region < loop->region_count; region++) {
    Block *block = op_body(loop, region);
    Value *argument = block_add_argument(ctx, block, init->type, loop->loc);
    if (block != body)
      op_append_operands(ctx, block->last, &argument, 1);
  }
  return VEC_LAST(&body->arguments);
}

static void yield_more(Context *ctx, Block *body, Value *first, Value *second) {
  op_append_operands(ctx, body->last, (Value *[]){first, second}, second ? 2 : 1);
}

static Value *result_from_end(Op *loop, uint32_t distance) {
  return &loop->results[loop->result_count - distance];
}

static bool has_invariant_operands(const Op *op) {
  for (uint32_t i = 0; i < op->operand_count; i++)
    if (value_block(op_operand(op, i)) == op->block)
      return false;
  return true;
}

// Gives a builder in the one arm of a new scf.if.
static Builder begin_if(Builder *builder, Value *condition) {
  Builder arm = {builder->ctx, op_body(emit_if(builder, condition, NULL), 0), NULL, builder->loc};
  arm.before = build_op(&arm, "scf.yield", NULL, 0, NULL);
  return arm;
}

static Value *emit_not(Builder *builder, Value *flag) {
  Value *operands[] = {flag, emit_bool(builder, true)};
  return build_op(builder, "arith.xori", operands, 2, flag->type)->results;
}

// Loops that copy back

typedef VEC(Use *) UseVec;

// An op with the loop's own position stands before it.
static bool is_inside(const Op *loop, const Op *op) {
  return op->id > loop->id && op->id <= loop->last_id;
}

// The uses in the loop through which the touches up to `last` reach their allocation. Gives the
// first of those touches, or NULL if one goes through a view from outside.
static const Touch *find_roots(const Touches *touches, const Op *loop, const Touch *last,
                               UseVec *uses) {
  const Touch *first = NULL;
  for (const Touch *touch = last; touch && touch->use && is_inside(loop, touch->op);
       first = touch, touch = touch->prev) {
    Use *use = touch->use;
    for (int depth = 0; use->value != last->storage->allocation->results; depth++) {
      if (depth > VIEW_DEPTH_LIMIT || !view_of(touches, use->value)->parent ||
          !is_inside(loop, use->value->op))
        return NULL;
      use = use->value->op->operands;
    }
    VEC_PUSH(&touches->ctx->scratch, uses, use);
    if (uses->count > SEARCH_LIMIT)
      return NULL;
  }
  return first;
}

static bool is_heap_root(const Touch *touch) {
  const Op *allocation = touch->storage->allocation;
  return allocation && touched_value(touch) == allocation->results &&
         !op_is(allocation, "memref.alloca");
}

// Whether the new value's buffer serves only this loop, and can last from before it until after.
static bool is_spare(const Op *loop, const Touch *source) {
  const Storage *storage = source->storage;
  const Op *allocation = storage->allocation;
  if (source->next || storage->frees.count > 1 ||
      (storage->frees.count && storage->frees.items[0]->block != allocation->block))
    return false;
  return allocation->block == source->op->block ? has_invariant_operands(allocation)
                                                : !is_inside(loop, allocation);
}

static void move_spare_out(Op *loop, const Storage *spare, Builder *after) {
  if (op_parent(spare->allocation) != loop)
    return;
  op_move(loop->block, loop, spare->allocation);
  take_position(spare->allocation);
  if (!spare->frees.count)
    return;
  use_set(spare->frees.items[0]->operands, spare->allocation->results);
  op_move(after->block, after->before, spare->frees.items[0]);
}

// Each use gets what its block of the loop calls the value that was last added.
static void use_last_carried(const Op *loop, UseVec uses) {
  for (uint32_t i = 0; i < uses.count; i++) {
    const Op *user = uses.items[i]->op;
    while (op_parent(user) != loop)
      user = op_parent(user);
    use_set(uses.items[i], VEC_LAST(&user->block->arguments));
  }
}

// After an odd number of iterations, the last value is in the spare buffer and is copied once.
static void swap_and_copy_once(Context *ctx, Op *loop, Overwrite *copy, UseVec olds, UseVec news) {
  Block *body = copy->op->block;
  Value *home = touched_value(copy->target), *spare = op_operand(copy->op, 0);
  Builder before = builder_before(ctx, loop), after = builder_after(ctx, loop);
  Builder last = builder_before(ctx, body->last);
  raise_alignment(ctx, home->op, spare->op);
  raise_alignment(ctx, spare->op, home->op);
  Value *old = carry(ctx, body, home);
  use_last_carried(loop, olds);
  Value *new = carry(ctx, body, spare);
  use_last_carried(loop, news);
  yield_more(ctx, body, new, old);
  yield_more(ctx, body, emit_not(&last, carry(ctx, body, emit_bool(&before, false))), NULL);
  Builder arm = begin_if(&after, result_from_end(loop, 1));
  use_set(&copy->op->operands[0], spare);
  use_set(&copy->op->operands[1], home);
  op_move(arm.block, arm.before, copy->op);
  move_spare_out(loop, copy->touches[0].storage, &after);
}

void swap_instead_of_copying(Touches *touches) {
  PtrMap swapped = {0}; // For a storage, the last loop that swaps it.
  for (uint32_t i = 0; i < touches->overwrites.count; i++) {
    Overwrite *copy = touches->overwrites.items[i];
    Op *loop = copy->op && copy->is_copy ? op_parent(copy->op) : NULL;
    const Touch *source = &copy->touches[0], *target = copy->target;
    if (!loop || !can_carry_more(loop) || !is_heap_root(source) || !is_heap_root(target) ||
        !allocations_are_alike(source->storage->allocation, target->storage->allocation) ||
        is_inside(loop, target->storage->allocation) || !is_spare(loop, source) ||
        (target->next && is_inside(loop, target->next->op)))
      continue;
    const Op *earlier = ptr_map_get(&swapped, target->storage);
    if ((earlier && is_inside(loop, earlier)) || ptr_map_get(&swapped, source->storage))
      continue;
    UseVec olds = {0}, news = {0};
    const Touch *first = find_roots(touches, loop, source, &news);
    if (!first || first->prev != source->storage->first ||
        !(touch_starts_afresh(touches, first, copy->op->block) ||
          touch_starts_afresh(touches, first->prev, copy->op->block)) ||
        !find_roots(touches, loop, target, &olds))
      continue;
    swap_and_copy_once(touches->ctx, loop, copy, olds, news);
    *ptr_map_slot(&touches->ctx->scratch, &swapped, source->storage) = loop;
    *ptr_map_slot(&touches->ctx->scratch, &swapped, target->storage) = loop;
  }
}

// Loops that allocate

// Whether a buffer is only read, written and viewed, but for `handed_on` and at most one free.
static bool stays_in_iteration(Context *ctx, Value *buffer, const Use *handed_on, Op **release) {
  ValueVec pending = {0};
  VEC_PUSH(&ctx->scratch, &pending, buffer);
  while (pending.count) {
    const Value *value = VEC_POP(&pending);
    FOR_EACH_USE (use, value) {
      Op *user = use->op;
      if (use == handed_on)
        continue;
      for (const Op *around = op_parent(user); around != block_parent(value_block(buffer));
           around = op_parent(around))
        if (op_is_opaque(around))
          return false;
      if (!op_accounts_for(user, use_index(use)) || (op_only_frees(user) && *release))
        return false;
      if (op_only_frees(user))
        *release = user;
      for (uint32_t i = 0; op_is_view(user) && i < user->result_count; i++)
        if (type_is_buffer(user->results[i].type))
          VEC_PUSH(&ctx->scratch, &pending, &user->results[i]);
    }
  }
  return true;
}

static bool is_constant(const Value *value, int64_t wanted) {
  int64_t constant = 0;
  return value_constant_int(value, &constant) && constant == wanted;
}

// The carried flag, if `guard` frees the old value in all iterations but the first, and does no
// more. Otherwise it has no argument.
static Carried ownership_flag(const Block *body, const Op *guard) {
  if (guard->block != body || !op_is(guard, "scf.if") || guard->result_count || op_body(guard, 1))
    return (Carried){0};
  int frees = 0;
  FOR_EACH_OP (op, op_body(guard, 0))
    if (op_only_frees(op) ? frees++ : op->region_count || op_own_effects(op))
      return (Carried){0};
  Value *condition = op_operand(guard, 0);
  Carried flag = value_block(condition) == body ? carried_as(condition) : (Carried){0};
  return flag.argument && is_constant(flag.init, 0) && is_constant(flag.next->value, 1)
             ? flag
             : (Carried){0};
}

static Value *allocate_before(Context *ctx, Op *loop, const Op *allocation) {
  Op *twin = op_clone(ctx, allocation, &(PtrMap){0});
  op_insert(loop->block, loop, twin);
  cause_set(ctx, twin, cause_of(ctx, allocation));
  return twin->results;
}

// The op that gives the first value, also through loops that do no more than run this one again.
static Op *origin_of(Carried carried) {
  for (int depth = 0; depth < VIEW_DEPTH_LIMIT && !carried.init->op; depth++) {
    const Value *result = carried_result(carried);
    carried = carried_as(carried.init);
    if (!carried.argument || carried.next->value != result)
      return NULL;
  }
  return carried.init->op;
}

// The loop frees its first value, so that buffer can be one of the two.
static void swap_with_first(Context *ctx, Op *loop, Op *allocation, Value *old, Op *release) {
  Value *new = carry(ctx, allocation->block, allocate_before(ctx, loop, allocation));
  yield_more(ctx, allocation->block, old, NULL);
  value_replace_uses(allocation->results, new);
  op_erase(allocation);
  op_erase(release);
  Builder after = builder_after(ctx, loop);
  emit_free(&after, result_from_end(loop, 1));
}

// There is no `flag` before deallocation. The result is the second of the pair, if the loop ran.
static void swap_new_pair(Context *ctx, Op *loop, Op *allocation, Carried flag) {
  Value *new = carry(ctx, allocation->block, allocate_before(ctx, loop, allocation));
  Value *other = carry(ctx, allocation->block, allocate_before(ctx, loop, allocation));
  yield_more(ctx, allocation->block, other, new);
  value_replace_uses(allocation->results, new);
  op_erase(allocation);
  if (!flag.argument)
    return;
  Builder after = builder_after(ctx, loop);
  emit_free(&after, result_from_end(loop, 2));
  Builder arm = begin_if(&after, emit_not(&after, carried_result(flag)));
  emit_free(&arm, result_from_end(loop, 1));
}

static void swap_carried(Context *ctx, Op *loop, Carried carried) {
  Value *old = carried.argument;
  Op *allocation = carried_allocation(ctx, carried), *release = NULL;
  if (!allocation || !has_invariant_operands(allocation) ||
      !stays_in_iteration(ctx, allocation->results, carried.next, &release) ||
      (carried.tested &&
       !stays_in_iteration(ctx, carried.tested->value, carried.tested, &release)) ||
      release || !stays_in_iteration(ctx, old, NULL, &release))
    return;
  Op *first = origin_of(carried), *guard = release ? op_parent(release) : NULL;
  Carried flag = guard && guard != loop ? ownership_flag(allocation->block, guard) : (Carried){0};
  if (guard == loop && first && old->type == allocation->results->type &&
      allocations_are_alike(first, allocation)) {
    raise_alignment(ctx, first, allocation);
    raise_alignment(ctx, allocation, first);
    swap_with_first(ctx, loop, allocation, old, release);
  } else if (!guard || flag.argument) {
    if (guard)
      op_erase(guard);
    swap_new_pair(ctx, loop, allocation, flag);
  }
}

void swap_instead_of_allocating(Context *ctx, Op *loop) {
  const Block *body = loop_body(loop);
  for (uint32_t i = body->arguments.count; i-- > 0 && can_carry_more(loop);) {
    Carried carried = carried_as(block_argument(body, i));
    if (carried.argument)
      swap_carried(ctx, loop, carried);
  }
}
