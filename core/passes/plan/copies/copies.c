#include "core/passes/plan/copies/copies.h"

#include "core/buffers/emit.h"
#include "core/passes/plan/copies/carried.h"
#include "core/passes/plan/copies/loops.h"
#include "core/passes/plan/copies/merge.h"
#include "core/passes/plan/copies/views.h"
#include "core/passes/plan/memory.h"
#include "core/support/sweep.h"
#include "core/syntax/dense.h"

// Filling again

static bool is_written_until(const Touch *touch, const Op *end) {
  for (int step = 0; touch && touch->op->id <= end->last_id; touch = touch->next)
    if (++step > SEARCH_LIMIT || (touch->flags & TOUCH_WRITES))
      return true;
  return false;
}

// The last write before a read, if the read sees no other whichever way it is reached.
static const Touch *only_write_before(const Touch *read) {
  const Touch *write = read;
  for (int step = 0; !(write->flags & TOUCH_WRITES); step++) {
    write = write->prev;
    if (!write || step > SEARCH_LIMIT)
      return NULL;
  }
  const Op *around = ancestor_in(write->op->block, read->op);
  return around && (around == read->op || !is_written_until(read, around)) ? write : NULL;
}

static Value *filler_in(const Touches *touches, const Touch *write, const Value *source) {
  if (!write || !write->overwrite || !write->overwrite->filler)
    return NULL;
  const View *filled = view_of(touches, touched_value(write));
  bool covers = (filled->is_whole && filled->storage == view_of(touches, source)->storage) ||
                views_are_same(touches, touched_value(write), source);
  return covers ? write->overwrite->filler : NULL;
}

static bool can_fill(const Type *source, const Type *target) {
  TypeKind kind = target->element->kind;
  // What reaches another memory space is the copy's business.
  return (kind == TYPE_INTEGER || kind == TYPE_FLOAT) && target->rank != UNRANKED &&
         (!target->memory_space || target->memory_space == source->memory_space);
}

static Value *splat_in(const Touches *touches, Builder *builder, const Value *source) {
  const View *view = view_of(touches, source);
  const Attr *constant = view->is_plain ? view->storage->constant : NULL;
  const Attr *splat = attr_is(constant, ATTR_DENSE) ? dense_splat(builder->ctx, constant) : NULL;
  if (!splat || splat->type->signedness != SIGNLESS)
    return NULL;
  Value *filler = emit_constant(builder, splat);
  take_position(filler->op);
  return filler;
}

static void replace_by_fill(Touches *touches, Overwrite *copy, Value *filler) {
  Op *old = copy->op;
  Builder builder = builder_before(touches->ctx, old);
  emit_linalg_fill(&builder, touched_value(copy->target), filler);
  copy->op = copy->target->op = old->prev;
  take_position(copy->op);
  copy->target->use = &copy->op->operands[1];
  copy->is_copy = false;
  copy->filler = filler;
  touch_unlink(&copy->touches[0]);
  copy->touches[0] = (Touch){0};
  VEC_PUSH(&touches->ctx->scratch, &touches->orphans, op_operand(old, 0));
  op_erase(old);
}

static bool copies_onto_itself(const Touches *touches, const Overwrite *copy) {
  return views_are_same(touches, op_operand(copy->op, 0), touched_value(copy->target));
}

static void simplify_copy(Touches *touches, Overwrite *copy) {
  const Value *source = op_operand(copy->op, 0);
  const Touch *write = only_write_before(&copy->touches[0]);
  bool is_undefined = write && write->op == write->storage->allocation;
  if (is_undefined || copies_onto_itself(touches, copy)) {
    overwrite_erase(touches, copy);
    return;
  }
  if (!can_fill(source->type, touched_value(copy->target)->type))
    return;
  Builder builder = builder_before(touches->ctx, copy->op);
  Value *filler = filler_in(touches, write, source);
  filler = filler ? filler : splat_in(touches, &builder, source);
  if (filler && filler->type == source->type->element)
    replace_by_fill(touches, copy, filler);
}

// Writes that nobody reads

static bool is_never_read(const Touches *touches, const Overwrite *overwrite) {
  const Touch *target = overwrite->target, *next = target->next;
  const Block *block = overwrite->op->block;
  return is_dead_after(touches, target, block) ||
         (next && next->use && next->op->block == block && touch_only_discards(next) &&
          views_are_same(touches, touched_value(next), touched_value(target)));
}

// The order of stages

static void simplify_copies(Touches *touches) {
  SWEEP (i, &touches->ctx->guard, touches->overwrites) {
    if (touches->overwrites.items[i]->is_copy)
      simplify_copy(touches, touches->overwrites.items[i]);
  }
}

static void drop_unread_writes(Touches *touches) {
  SWEEP_BACK (i, &touches->ctx->guard, touches->overwrites) {
    Overwrite *overwrite = touches->overwrites.items[i];
    if (overwrite->op && (overwrite->is_copy || overwrite->filler) &&
        is_never_read(touches, overwrite))
      overwrite_erase(touches, overwrite);
  }
}

// Backwards, so that along a chain each run moves once, straight to where it ends up.
static void merge_copies(Touches *touches, Headroom *headroom) {
  SWEEP_BACK (i, &touches->ctx->guard, touches->overwrites) {
    Overwrite *copy = touches->overwrites.items[i];
    if (copy->op && copy->is_copy &&
        (copies_onto_itself(touches, copy) ||
         merge_source_and_target(touches, headroom, copy, &copy->touches[0])))
      overwrite_erase(touches, copy);
  }
}

static void overwrite_dying_inputs(Touches *touches, Headroom *headroom) {
  SWEEP_BACK (i, &touches->ctx->guard, touches->overwrites) {
    Overwrite *overwrite = touches->overwrites.items[i];
    if (!overwrite->op || overwrite->is_copy)
      continue;
    for (Touch *input = overwrite->touches; input != overwrite->target; input++)
      if ((input->flags & TOUCH_IN_STEP) &&
          merge_source_and_target(touches, headroom, overwrite, input))
        break;
  }
}

static void remove_in(Context *ctx, Op *function, SymbolTables *symbols) {
  OpVec loops = {0};
  expose_buffers(ctx, function, &loops);
  Touches *touches = touches_of(ctx, function, symbols);
  simplify_copies(touches);
  drop_unread_writes(touches);
  if (touches->allocations.count && touches->overwrites.count) {
    Headroom *headroom = headroom_of(touches);
    merge_copies(touches, headroom);
    overwrite_dying_inputs(touches, headroom);
  }
  touches_sweep(touches);
  swap_instead_of_copying(touches);
  for (uint32_t i = 0; i < loops.count; i++) {
    guard_poll(&ctx->guard);
    swap_instead_of_allocating(ctx, loops.items[i]);
  }
}

void remove_copies(Context *ctx, Op *const *functions, uint32_t count) {
  SymbolTables symbols = {ctx, &ctx->arena};
  for (uint32_t i = 0; i < count; i++) {
    ArenaMark mark = arena_mark(&ctx->scratch);
    remove_in(ctx, functions[i], &symbols);
    arena_rewind(&ctx->scratch, mark);
  }
}
