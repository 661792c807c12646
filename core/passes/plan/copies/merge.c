#include "core/passes/plan/copies/merge.h"

#include "core/ir/effects.h"
#include "core/ir/layout.h"
#include "core/passes/plan/allocations.h"
#include "core/passes/plan/copies/views.h"
#include "core/passes/plan/memory.h"

enum { MOST_HOISTED = 32 };

// What stands for a view of the storage that the run leaves.
typedef struct StandIn {
  const Value *old;
  Value *value; // NULL until it is needed.
} StandIn;

typedef struct Move {
  Touches *touches;
  Overwrite *overwrite;
  Block *block;
  Touch *leaving, *staying; // The op's touches of the two storages.
  Touch *first, *last;      // The run.
  Op *start, *end;          // The ops of the block that hold those.
  Touch *cursor;            // A touch of the storage that stays, before all of the run, or NULL.
  OpVec hoisted;            // What must come before the start, in order.
  OpVec built;
  VEC(StandIn) stand_ins; // First those of the op's operand and its parents, upwards.
  uint32_t parent_count;
} Move;

static bool can_share(Context *ctx, const Type *a, const Type *b) {
  return a->rank != UNRANKED && type_same_shape(a, b) && a->element == b->element &&
         a->memory_space == b->memory_space && memref_strides(ctx, a) && memref_strides(ctx, b);
}

// The last touch of the source's storage by the op, or NULL if one of them would see what the op
// has written.
static Touch *last_read_in_step(const Touches *touches, Touch *source) {
  Touch *touch = source, *last = NULL;
  for (int step = 0; touch->prev && touch->prev->op == source->op; touch = touch->prev)
    if (++step > SEARCH_LIMIT)
      return NULL;
  for (int step = 0; touch && touch->op == source->op; last = touch, touch = touch->next)
    if (++step > SEARCH_LIMIT || !(touch->flags & TOUCH_IN_STEP) ||
        !views_are_same(touches, touched_value(touch), touched_value(source)))
      return NULL;
  return last;
}

static bool is_beside(const Move *move, const Touch *touch) {
  return touch->use &&
         views_are_disjoint(move->touches, touched_value(touch), touched_value(move->staying));
}

// Hoisting

static bool can_run_earlier(const Move *move, const Op *op) {
  if (op == move->staying->storage->allocation)
    return true;
  return !op->region_count && !op_own_effects(op) &&
         (!op_has(op, OP_MAY_TRAP) || op_is(op, "memref.dim"));
}

static bool hoist_value(Move *move, const Value *value, int depth);

static bool hoist_op(Move *move, Op *op, int depth) {
  for (uint32_t i = 0; i < op->operand_count; i++)
    if (!hoist_value(move, op_operand(op, i), depth + 1))
      return false;
  VEC_PUSH(&move->touches->ctx->scratch, &move->hoisted, op);
  return move->hoisted.count <= MOST_HOISTED;
}

static bool hoist_value(Move *move, const Value *value, int depth) {
  Op *op = value->op;
  if (!op || op->block != move->block || op->id < move->start->id)
    return true;
  for (uint32_t i = 0; i < move->hoisted.count; i++)
    if (move->hoisted.items[i] == op)
      return true;
  return depth < MOST_HOISTED && can_run_earlier(move, op) && hoist_op(move, op, depth);
}

// The first of the ops that have its position, or NULL if there are too many.
static Op *first_at_position(Op *op) {
  for (int step = 0; step < SEARCH_LIMIT; step++, op = op->prev)
    if (!op->prev || op->prev->id != op->id)
      return op;
  return NULL;
}

static void commit_hoists(const Move *move, Op *anchor) {
  for (uint32_t i = 0; i < move->hoisted.count; i++) {
    Op *op = move->hoisted.items[i];
    if (op == anchor) {
      anchor = op->next;
      continue;
    }
    op_move(move->block, anchor, op);
    take_position(op);
  }
}

// Views of the storage that stays

static Value *adopt(Move *move, Value *made, const Value *from) {
  if (made && made != from) {
    touches_add_view(move->touches, made->op);
    VEC_PUSH(&move->touches->ctx->scratch, &move->built, made->op);
  }
  return made;
}

// Users ask in order, so a view that is made for the first is there for the others.
static Value *stand_in(Move *move, const Value *old, Op *user, int depth) {
  Context *ctx = move->touches->ctx;
  uint32_t at = 0;
  while (at < move->stand_ins.count && move->stand_ins.items[at].old != old)
    at++;
  if (at < move->stand_ins.count && move->stand_ins.items[at].value)
    return move->stand_ins.items[at].value;
  if (depth > VIEW_DEPTH_LIMIT || at > SEARCH_LIMIT)
    return NULL;
  Builder builder = builder_before(ctx, ancestor_in(move->block, user));
  if (at < move->parent_count) {
    const Value *child = move->stand_ins.items[at - 1].old;
    Value *from = stand_in(move, child, user, depth + 1);
    Value *made = from ? view_kind(child->op)->invert(&builder, child->op, from) : NULL;
    return move->stand_ins.items[at].value = adopt(move, made, from);
  }
  const Value *parent = view_of(move->touches, old)->parent;
  Value *from = parent ? stand_in(move, parent, user, depth + 1) : NULL;
  if (!from)
    return NULL;
  if (old->op->block != move->block && ancestor_in(move->block, old->op))
    builder = builder_before(ctx, old->op);
  Value *made = adopt(move, view_again(&builder, old->op, from), from);
  VEC_PUSH(&ctx->scratch, &move->stand_ins, (StandIn){old, made});
  return made;
}

// Only an op that takes any layout may get less than a whole allocation of the type that it had.
static bool accepts(const Move *move, const Touch *touch, const Value *value) {
  const Op *op = touch->op;
  if (op == move->overwrite->op && move->overwrite->is_copy)
    return true;
  if (op_has(op, OP_ANY_LAYOUT) && !op_property(op, "alignment") &&
      !op_property(op, "library_call"))
    return true;
  return value->type == touched_value(touch)->type && move->staying->storage->allocation &&
         view_of(move->touches, touched_value(move->staying))->is_whole;
}

static bool build_stand_ins(Move *move) {
  const Touches *touches = move->touches;
  for (const Value *old = touched_value(move->leaving); old; old = view_of(touches, old)->parent) {
    if (move->parent_count++ > VIEW_DEPTH_LIMIT)
      return false;
    VEC_PUSH(&touches->ctx->scratch, &move->stand_ins, (StandIn){old});
  }
  move->stand_ins.items[0].value = touched_value(move->staying);
  for (const Touch *touch = move->first; touch != move->last->next; touch = touch->next) {
    const Value *value = touch->use ? stand_in(move, touched_value(touch), touch->op, 0) : NULL;
    if (!value || !accepts(move, touch, value))
      return false;
  }
  return true;
}

// Moving a run

// Whether the allocation that stays gives all that the other promised, or can be made to.
static bool keeps_promises(const Op *leaving, const Op *staying) {
  if (!staying)
    return !leaving->attributes;
  return (!leaving->attributes || leaving->attributes == staying->attributes) &&
         (leaving->info == staying->info || asked_alignment(leaving) <= asked_alignment(staying));
}

// Within an op, the touch that discards comes last.
static bool comes_first(const Touch *there, const Touch *added) {
  if (there->op == added->op)
    return !(there->flags & TOUCH_DISCARDS);
  return there->op->id <= added->op->id;
}

static void commit_touches(Move *move) {
  Touches *touches = move->touches;
  Op *leaving = move->leaving->storage->allocation, *staying = move->staying->storage->allocation;
  if (staying)
    raise_alignment(touches->ctx, staying, leaving);
  Touch *cursor = move->cursor, *stop = move->last->next;
  for (Touch *touch = move->first, *next; touch != stop; cursor = touch, touch = next) {
    next = touch->next;
    VEC_PUSH(&touches->ctx->scratch, &touches->orphans, touched_value(touch));
    use_set(touch->use, stand_in(move, touched_value(touch), touch->op, 0));
    touch_unlink(touch);
    Storage *storage = move->staying->storage;
    for (Touch *after;
         (after = cursor ? cursor->next : storage->first) && comes_first(after, touch);)
      cursor = after;
    touch_link(touch, storage, cursor);
  }
}

static bool move_run(Move *move, Headroom *headroom, Stay longer) {
  Storage *leaving = move->leaving->storage, *staying = move->staying->storage;
  // An op that is no copy gains nothing unless the memory is then free.
  if ((!move->overwrite->is_copy && move->last->next) ||
      !keeps_promises(leaving->allocation, staying->allocation))
    return false;
  Stay now = stay_until(leaving->last);
  Stay shorter =
      move->last->next ? now : stay_until(move->first->prev ? move->first->prev : move->last);
  Op *anchor = NULL;
  if (!build_stand_ins(move) || !(anchor = first_at_position(move->start)) ||
      !headroom_allows(headroom, (StayChange){leaving, now, shorter},
                       (StayChange){staying, stay_until(staying->last), longer})) {
    while (move->built.count)
      op_erase(VEC_POP(&move->built));
    return false;
  }
  commit_hoists(move, anchor);
  commit_touches(move);
  return true;
}

// The source moves into the target

static bool find_run_before(Move *move) {
  Touch *first = move->last;
  for (int step = 0; !touch_starts_afresh(move->touches, first, move->block); step++) {
    first = first->prev;
    if (!first || step > SEARCH_LIMIT)
      return false;
  }
  move->first = first->use ? first : first->next;
  move->start = ancestor_in(move->block, move->first->op);
  return move->start != NULL;
}

// Whether the run starts by computing each element from the target's same element. In a loop,
// that op would go on to read its own results.
static bool is_read_in_place(const Move *move, const Touch *touch) {
  const Touches *touches = move->touches;
  return touch->op == move->first->op && touch->op == move->start &&
         (touch->flags & TOUCH_IN_STEP) &&
         views_are_same(touches, touched_value(touch), touched_value(move->staying)) &&
         views_are_same(touches, touched_value(move->first), touched_value(move->leaving));
}

// Whether nothing needs the target during the run, once a fill around it has been hoisted.
static bool clear_target(Move *move) {
  const Storage *storage = move->staying->storage;
  const Touch *after = move->staying->next;
  if (after && after->op->id <= move->end->last_id)
    return false;
  Op *fill = NULL;
  Touch *touch = move->staying->prev;
  for (int step = 0; touch && touch->op->id >= move->start->id; touch = touch->prev) {
    if (++step > SEARCH_LIMIT)
      return false;
    if (touch->op == storage->allocation)
      continue;
    if (fill)
      return false;
    if (is_beside(move, touch) || is_read_in_place(move, touch))
      continue;
    if (!storage->allocation || !touch->overwrite || !touch->overwrite->filler ||
        touch->op->block != move->block || !hoist_value(move, touch->overwrite->filler, 0))
      return false;
    fill = touch->op;
  }
  move->cursor = touch;
  return hoist_value(move, touched_value(move->staying), 0) && (!fill || hoist_op(move, fill, 0));
}

static bool move_source(Move move, Headroom *headroom, Touch *last_read) {
  const Touches *touches = move.touches;
  const Storage *storage = move.staying->storage;
  move.last = last_read;
  move.end = move.overwrite->op;
  if (!view_of(touches, touched_value(move.leaving))->is_whole || storage->constant ||
      !is_dead_after(touches, last_read, move.block) || !find_run_before(&move) ||
      !clear_target(&move))
    return false;
  Stay longer = stay_until(storage->last);
  if (storage->allocation && storage->allocation->block == move.block &&
      longer.first > move.start->id)
    longer.first = move.start->id;
  return move_run(&move, headroom, longer);
}

// The target moves into the source

static bool find_run_after(Move *move, bool *writes) {
  Storage *storage = move->leaving->storage;
  // The run of an op that is no copy must reach the last touch. See move_run.
  if (!move->overwrite->is_copy && move->overwrite->op->id < storage->too_early)
    return false;
  move->first = move->last = move->leaving;
  for (int step = 0; !is_dead_after(move->touches, move->last, move->block); step++) {
    move->last = move->last->next;
    if (step > SEARCH_LIMIT)
      storage->too_early = move->overwrite->op->id;
    if (!move->last || step > SEARCH_LIMIT)
      return false;
    *writes |= move->last->flags & TOUCH_WRITES;
  }
  move->start = move->overwrite->op;
  move->end = ancestor_in(move->block, move->last->op);
  return move->end && move->end->next;
}

static bool is_freed_in_run(const Move *move, const Op *release) {
  return release->id >= move->start->id && release->id <= move->end->last_id;
}

// Whether nothing that happens to the source during the run would be seen by it, or see it.
static bool keeps_source(const Move *move, bool writes) {
  int step = 0;
  for (const Touch *touch = move->cursor->next; touch && touch->op->id <= move->end->last_id;
       touch = touch->next)
    if (++step > SEARCH_LIMIT ||
        (writes || ((touch->flags & TOUCH_WRITES) && !is_beside(move, touch))))
      return false;
  OpVec frees = move->staying->storage->frees;
  for (uint32_t i = 0; i < frees.count; i++)
    if (i > SEARCH_LIMIT ||
        (is_freed_in_run(move, frees.items[i]) && frees.items[i]->block != move->block))
      return false;
  return true;
}

static bool move_target(Move move, Headroom *headroom, Touch *last_read) {
  const Touches *touches = move.touches;
  const Storage *storage = move.staying->storage;
  bool writes = !move.overwrite->is_copy;
  move.cursor = last_read;
  if (!touch_starts_afresh(touches, move.leaving, move.block) ||
      (writes && !is_dead_after(touches, last_read, move.block)) ||
      !find_run_after(&move, &writes) || !keeps_source(&move, writes))
    return false;
  if (writes && !(view_of(touches, touched_value(move.staying))->is_plain &&
                  is_dead_after(touches, last_read, move.block)))
    return false;
  Stay longer = stay_until(storage->last);
  if (storage->allocation && longer.last < move.end->last_id)
    longer.last = move.end->last_id;
  if (!move_run(&move, headroom, longer))
    return false;
  for (uint32_t i = 0; i < storage->frees.count; i++) {
    Op *release = storage->frees.items[i];
    if (!is_freed_in_run(&move, release))
      continue;
    op_move(move.block, move.end->next, release);
    take_position(release);
  }
  return true;
}

bool merge_source_and_target(Touches *touches, Headroom *headroom, Overwrite *overwrite,
                             Touch *source) {
  Touch *target = overwrite->target;
  const Value *from = touched_value(source), *to = touched_value(target);
  if (source->storage == target->storage || !can_share(touches->ctx, from->type, to->type))
    return false;
  // Sparing a temporary is not worth strided accesses, or keeping a larger buffer.
  if (!overwrite->is_copy && !(view_of(touches, from)->is_whole && view_of(touches, to)->is_whole))
    return false;
  Touch *last_read = last_read_in_step(touches, source);
  Block *block = overwrite->op->block;
  return last_read &&
         (move_source((Move){touches, overwrite, block, source, target}, headroom, last_read) ||
          move_target((Move){touches, overwrite, block, target, source}, headroom, last_read));
}
