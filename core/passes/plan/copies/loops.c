#include "core/passes/plan/copies/loops.h"

#include "core/analysis/ranges.h"
#include "core/buffers/emit.h"
#include "core/ir/cause.h"
#include "core/ir/effects.h"
#include "core/ir/handoff.h"
#include "core/passes/plan/allocations.h"
#include "core/passes/plan/copies/carried.h"
#include "core/passes/plan/copies/nests.h"
#include "core/passes/plan/copies/search.h"

static bool can_carry_more(const Op *loop) {
  return op_is_sequential_loop(loop) && !op_has(loop, OP_NO_TERMINATOR);
}

// The values that a loop is to carry besides its own. They are added all at once, since adding any
// takes time in the number that it has.
typedef struct Additions {
  Block *body;
  ValueVec inits, yielded;
} Additions;

// Gives the number of the addition.
static uint32_t carry(Context *ctx, Additions *additions, Value *init) {
  VEC_PUSH(&ctx->scratch, &additions->inits, init);
  VEC_PUSH(&ctx->scratch, &additions->yielded, NULL);
  return additions->inits.count - 1;
}

static Value *added_argument(const Additions *additions, const Block *block, uint32_t number) {
  return block_argument(block, block->arguments.count - additions->inits.count + number);
}

static Value *added_result(const Additions *additions, uint32_t number) {
  Op *loop = block_parent(additions->body);
  return &loop->results[loop->result_count - additions->inits.count + number];
}

// The other block of a while loop hands them through. The caller then fills in `yielded`.
static void begin_carrying(Context *ctx, const Additions *additions) {
  Op *loop = block_parent(additions->body);
  ValueVec inits = additions->inits;
  const Type **types = ARENA_ARRAY(&ctx->scratch, const Type *, inits.count);
  for (uint32_t i = 0; i < inits.count; i++)
    types[i] = inits.items[i]->type;
  op_append_operands(ctx, loop, inits.items, inits.count);
  op_append_results(ctx, loop, (Types){types, inits.count});
  for (uint32_t region = 0; region < loop->region_count; region++) {
    Block *block = op_body(loop, region);
    for (uint32_t i = 0; i < inits.count; i++)
      block_add_argument(ctx, block, types[i], loop->loc);
    if (block != additions->body)
      op_append_operands(ctx, block->last,
                         ITEMS_AFTER(block->arguments.items, block->arguments.count - inits.count),
                         inits.count);
  }
}

static void end_carrying(Context *ctx, const Additions *additions) {
  op_append_operands(ctx, additions->body->last, additions->yielded.items,
                     additions->yielded.count);
}

// Two additions in a row change places in each iteration.
static void yield_swapped(Additions *additions, uint32_t first) {
  additions->yielded.items[first] = added_argument(additions, additions->body, first + 1);
  additions->yielded.items[first + 1] = added_argument(additions, additions->body, first);
}

static bool has_invariant_operands(const Op *op) {
  for (uint32_t i = 0; i < op->operand_count; i++)
    if (value_block(op_operand(op, i)) == op->block)
      return false;
  return true;
}

static Value *emit_not(Builder *builder, Value *flag) {
  return emit_arith(builder, "arith.xori", flag, emit_bool(builder, true));
}

// Loops that copy back

typedef VEC(Use *) UseVec;

// An op with the loop's own position stands before it.
static bool is_inside(const Accesses *accesses, const Op *loop, const Op *op) {
  return start_of(accesses, op) > start_of(accesses, loop) &&
         start_of(accesses, op) <= end_of(accesses, loop);
}

// The uses in the loop through which the accesses up to `last` reach their allocation. Gives the
// first of those accesses, or NULL if one goes through a view from outside.
static const MemoryAccess *find_roots(Accesses *accesses, const Op *loop, const MemoryAccess *last,
                                      UseVec *uses) {
  const MemoryAccess *first = NULL;
  uint32_t steps = 0;
  for (const MemoryAccess *access = last;
       access && access->use && is_inside(accesses, loop, access->op);
       first = access, access = access->prev) {
    Use *use = access->use;
    if (!search_may_step(accesses, last->storage, &steps))
      return NULL;
    // The sweep erases reads whose results are unused.
    if (!access->op->block)
      continue;
    while (use->value != last->storage->allocation->results) {
      if (!search_may_step(accesses, last->storage, &steps) ||
          !view_of(accesses, use->value)->parent || !is_inside(accesses, loop, use->value->op))
        return NULL;
      use = use->value->op->operands;
    }
    VEC_PUSH(&accesses->ctx->scratch, uses, use);
  }
  return first;
}

static bool is_heap_root(const MemoryAccess *access) {
  const Op *allocation = access->storage->allocation;
  return allocation && accessed_value(access) == allocation->results &&
         op_result_marks(allocation, 0) == MARK_ALLOC;
}

// Whether the new value's buffer can last from before the loop until after. Only one of the two
// buffers may be needed then, since one copy cannot exchange them. It may be the new value's only
// if a while loop ends between computing that and copying it, so the copy must follow the test.
static bool is_spare(const Accesses *accesses, const Op *loop, const Overwrite *copy) {
  const MemoryAccess *source = copy->accesses;
  const Storage *storage = source->storage;
  const Op *allocation = storage->allocation;
  if (source->next && (op_flow(loop) != FLOW_WHILE || source->op->block != loop_body(loop) ||
                       is_inside(accesses, loop, source->next->op) ||
                       !is_dead_after(accesses, copy->target, loop->block)))
    return false;
  if (storage->frees.count > 1 ||
      (storage->frees.count && storage->frees.items[0]->block != allocation->block))
    return false;
  return allocation->block == source->op->block ? has_invariant_operands(allocation)
                                                : !is_inside(accesses, loop, allocation);
}

// The last iteration may free a buffer, which the copy after the loop would then use.
static bool may_be_freed_in(Accesses *accesses, const Op *loop, Storage *storage) {
  for (uint32_t i = 0, steps = 0; i < storage->frees.count; i++)
    if (!search_may_step(accesses, storage, &steps) ||
        is_inside(accesses, loop, storage->frees.items[i]))
      return true;
  return false;
}

static void move_spare_out(Order *order, Op *loop, const Storage *spare, Builder *after) {
  if (spare->allocation->block->region->op != loop)
    return;
  op_move(loop->block, loop, spare->allocation);
  order_adopt(order, spare->allocation);
  if (!spare->frees.count)
    return;
  use_set(spare->frees.items[0]->operands, spare->allocation->results);
  op_move(after->block, after->before, spare->frees.items[0]);
}

// Each use gets what its block of the loop calls the addition.
static void use_addition(const Additions *additions, uint32_t number, UseVec uses) {
  const Op *loop = block_parent(additions->body);
  for (uint32_t i = 0; i < uses.count; i++) {
    const Op *user = uses.items[i]->op;
    while (op_parent(user) != loop)
      user = op_parent(user);
    use_set(uses.items[i], added_argument(additions, user->block, number));
  }
}

// Whether the copy would be valid after the loop. A nest has bounds, besides its two buffers.
static bool can_follow(Context *ctx, Op *copy, const Op *loop) {
  ValueVec inputs = {0};
  push_inputs(ctx, copy, &inputs);
  for (uint32_t i = 0; i < inputs.count; i++)
    if (!type_is_buffer(inputs.items[i]->type) && is_defined_in(inputs.items[i], loop))
      return false;
  return true;
}

// A copy at the end of each iteration, with the uses of its target and of its source in the loop.
typedef struct CopyBack {
  Overwrite *copy;
  UseVec olds, news;
} CopyBack;

typedef VEC(CopyBack) CopyBackVec;

// After an odd number of iterations, each buffer has what the other should, and the one that is
// still needed gets a copy.
static void swap_and_copy_once(const Accesses *accesses, const CopyBackVec *copies) {
  Context *ctx = accesses->ctx;
  Additions additions = {copies->items->copy->op->block};
  Op *loop = block_parent(additions.body);
  for (uint32_t i = 0; i < copies->count; i++) {
    carry(ctx, &additions, accessed_value(copies->items[i].copy->target));
    carry(ctx, &additions, accessed_value(copies->items[i].copy->accesses));
  }
  Builder before = builder_before(ctx, loop), last = builder_before(ctx, additions.body->last);
  uint32_t is_odd = carry(ctx, &additions, emit_bool(&before, false));
  begin_carrying(ctx, &additions);
  additions.yielded.items[is_odd] =
      emit_not(&last, added_argument(&additions, additions.body, is_odd));
  for (uint32_t i = 0; i < copies->count; i++) {
    guard_poll(&ctx->guard);
    Overwrite *copy = copies->items[i].copy;
    uint32_t old = 2 * i;
    Value *home = additions.inits.items[old], *spare = additions.inits.items[old + 1];
    raise_alignment(ctx, home->op, spare->op);
    raise_alignment(ctx, spare->op, home->op);
    use_addition(&additions, old, copies->items[i].olds);
    use_addition(&additions, old + 1, copies->items[i].news);
    yield_swapped(&additions, old);
    Builder after = builder_after(ctx, loop);
    Builder arm = emit_guarded(&after, added_result(&additions, is_odd));
    bool needs_spare = copy->accesses->next != NULL;
    use_set(copy->accesses->use, needs_spare ? home : spare);
    use_set(copy->target->use, needs_spare ? spare : home);
    op_move(arm.block, arm.before, copy->op);
    move_spare_out(accesses->order, loop, copy->accesses[0].storage, &after);
  }
  end_carrying(ctx, &additions);
}

static bool starts_afresh_in(const Accesses *accesses, const MemoryAccess *first,
                             const Block *block) {
  return access_starts_afresh(accesses, first, block) ||
         access_starts_afresh(accesses, first->prev, block);
}

void swap_instead_of_copying(Accesses *accesses) {
  PtrMap swapped = {0}; // For a storage, the last loop that swaps it.
  PtrMap by_loop = {0};
  VEC(CopyBackVec *) loops = {0};
  Arena *scratch = &accesses->ctx->scratch;
  for (uint32_t i = 0; i < accesses->overwrites.count; i++) {
    Overwrite *copy = accesses->overwrites.items[i];
    Op *loop = copy->op && copy->is_copy ? op_parent(copy->op) : NULL;
    const MemoryAccess *source = &copy->accesses[0], *target = copy->target;
    if (!loop || !can_carry_more(loop) || !is_heap_root(source) || !is_heap_root(target) ||
        !allocations_are_alike(source->storage->allocation, target->storage->allocation) ||
        is_inside(accesses, loop, target->storage->allocation) || !is_spare(accesses, loop, copy) ||
        may_be_freed_in(accesses, loop, target->storage) ||
        !can_follow(accesses->ctx, copy->op, loop) ||
        (target->next && is_inside(accesses, loop, target->next->op)))
      continue;
    const Op *earlier = ptr_map_get(&swapped, target->storage);
    if ((earlier && is_inside(accesses, loop, earlier)) || ptr_map_get(&swapped, source->storage))
      continue;
    UseVec olds = {0}, news = {0};
    const MemoryAccess *first = find_roots(accesses, loop, source, &news);
    // The test of a while loop runs before each copy, and also before the loop ends.
    if (!first || first->prev != source->storage->first ||
        !(starts_afresh_in(accesses, first, op_body(loop, 0)) ||
          (!source->next && starts_afresh_in(accesses, first, copy->op->block))) ||
        !find_roots(accesses, loop, target, &olds))
      continue;
    void **slot = ptr_map_slot(scratch, &by_loop, copy->op->block);
    if (!*slot) {
      *slot = ARENA_NEW(scratch, CopyBackVec);
      VEC_PUSH(scratch, &loops, *slot);
    }
    CopyBackVec *copies = *slot;
    VEC_PUSH(scratch, copies, (CopyBack){copy, olds, news});
    *ptr_map_slot(scratch, &swapped, source->storage) = loop;
    *ptr_map_slot(scratch, &swapped, target->storage) = loop;
  }
  for (uint32_t i = 0; i < loops.count; i++)
    swap_and_copy_once(accesses, loops.items[i]);
}

// Loops that allocate

// Whether a buffer is only read, written and viewed, but for `handed_on` and at most one free.
static bool stays_in_iteration(const BufferGraph *graph, Value *buffer, const Use *handed_on,
                               Op **release) {
  Context *ctx = graph->ctx;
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
        if (op_is_opaque(graph, around))
          return false;
      if (!op_only_accesses(user, use_index(use)) || (op_only_frees(user) && *release))
        return false;
      if (op_only_frees(user))
        *release = user;
      // The result of a reshape is no view of the buffer that gives its sizes.
      for (uint32_t i = 0; op_is_view(user) && use == user->operands && i < user->result_count; i++)
        if (type_is_buffer(user->results[i].type))
          VEC_PUSH(&ctx->scratch, &pending, &user->results[i]);
    }
  }
  return true;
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
  if (condition->op || value_block(condition) != body)
    return (Carried){0};
  Op *loop = block_parent(body);
  Carried flag =
      body == loop_body(loop)
          ? carried_as(condition)
          : (Carried){condition,
                      op_operand(loop, op_handoff(loop, 0).operands.first + condition->index),
                      &loop_body(loop)->last->operands[condition->index]};
  return flag.argument && value_is_int(flag.init, 0) && value_is_int(flag.next->value, 1)
             ? flag
             : (Carried){0};
}

static Value *allocate_before(Context *ctx, Op *loop, const Op *allocation) {
  Op *twin = op_clone(ctx, allocation, &(PtrMap){0});
  op_insert(loop->block, loop, twin);
  clamp_sizes(ctx, twin);
  cause_set(ctx, twin, cause_of(ctx, allocation));
  return twin->results;
}

// The op that gives the first value, also through loops that do no more than run this one again.
static Op *origin_of(Carried carried) {
  while (!carried.init->op) {
    const Value *result = carried_result(carried);
    carried = carried_as(carried.init);
    if (!carried.argument || carried.next->value != result)
      return NULL;
  }
  return carried.init->op;
}

// An allocation in the loop that gives way to buffers from before it.
typedef struct Swap {
  Op *allocation;
  uint32_t first; // Of its additions.
  Value *old;     // If the loop frees its first value, that buffer is one of the two. Or else NULL.
  Op *release;    // The free of the old value, or the op that guards it. May be NULL.
  int32_t flag;   // The result that tells whether the loop ran, if that matters. Or NO_INDEX.
} Swap;

// With a new pair, the result is the second of the two if the loop ran, as the test of a while loop
// always does.
static void apply_swap(Context *ctx, Additions *additions, const Swap *swap) {
  Op *loop = block_parent(additions->body);
  value_replace_uses(swap->allocation->results,
                     added_argument(additions, additions->body, swap->first));
  op_erase(swap->allocation);
  if (swap->release)
    op_erase(swap->release);
  if (swap->old)
    additions->yielded.items[swap->first] = swap->old;
  else
    yield_swapped(additions, swap->first);
  if (!swap->release)
    return;
  Builder after = builder_after(ctx, loop);
  emit_free(&after, added_result(additions, swap->first));
  if (swap->flag == NO_INDEX)
    return;
  Builder arm = emit_guarded(&after, emit_not(&after, &loop->results[swap->flag]));
  emit_free(&arm, added_result(additions, swap->first + 1));
}

// It has no allocation if none can give way.
static Swap plan_swap(const Accesses *accesses, Op *loop, Carried carried, Additions *additions) {
  const BufferGraph *graph = accesses->graph;
  Context *ctx = graph->ctx;
  Value *old = carried.argument;
  Op *allocation = carried_allocation(ctx, carried), *release = NULL;
  if (!allocation || !has_invariant_operands(allocation) ||
      !stays_in_iteration(graph, allocation->results, carried.next, &release) ||
      (carried.passed &&
       !stays_in_iteration(graph, before_cast(carried.passed->value), carried.passed, &release)) ||
      release || !stays_in_iteration(graph, old, NULL, &release))
    return (Swap){0};
  Op *first = origin_of(carried), *guard = release ? op_parent(release) : NULL;
  Carried flag = guard && guard != loop ? ownership_flag(allocation->block, guard) : (Carried){0};
  if (guard == loop && first && old->type == allocation->results->type &&
      allocations_are_alike(first, allocation)) {
    raise_alignment(ctx, first, allocation);
    raise_alignment(ctx, allocation, first);
    return (Swap){allocation, carry(ctx, additions, allocate_before(ctx, loop, allocation)), old,
                  release, NO_INDEX};
  }
  // A loop that frees nothing leaves its pair to deallocation. Once a module has frees, none may
  // come, and a loop that runs at most once may be right without any.
  if (guard ? !flag.argument : accesses->calls->module_frees)
    return (Swap){0};
  uint32_t number = carry(ctx, additions, allocate_before(ctx, loop, allocation));
  carry(ctx, additions, allocate_before(ctx, loop, allocation));
  return (Swap){allocation, number, NULL, guard,
                guard && allocation->block == loop_body(loop) ? (int32_t)carried_result(flag)->index
                                                              : NO_INDEX};
}

static void swap_in_block(const Accesses *accesses, Op *loop, Block *body) {
  Context *ctx = accesses->ctx;
  Additions additions = {body};
  VEC(Swap) swaps = {0};
  for (uint32_t i = additions.body->arguments.count; i-- > 0;) {
    guard_poll(&ctx->guard);
    Carried carried = carried_as(block_argument(additions.body, i));
    Swap swap = carried.argument ? plan_swap(accesses, loop, carried, &additions) : (Swap){0};
    if (swap.allocation)
      VEC_PUSH(&ctx->scratch, &swaps, swap);
  }
  if (!swaps.count)
    return;
  begin_carrying(ctx, &additions);
  for (uint32_t i = 0; i < swaps.count; i++)
    apply_swap(ctx, &additions, &swaps.items[i]);
  end_carrying(ctx, &additions);
}

void swap_instead_of_allocating(const Accesses *accesses, Op *loop) {
  // A loop that never repeats has no use for a second buffer.
  int64_t trips = loop_trip_count(accesses->ctx, loop);
  if (trips == 0 || trips == 1)
    return;
  for (uint32_t region = loop->region_count; region-- > 0 && can_carry_more(loop);)
    swap_in_block(accesses, loop, op_body(loop, region));
}
