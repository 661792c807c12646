#include "core/passes/plan/copies/merge.h"

#include "core/ir/effects.h"
#include "core/ir/layout.h"
#include "core/passes/plan/allocations.h"
#include "core/passes/plan/copies/callees.h"
#include "core/passes/plan/copies/nests.h"
#include "core/passes/plan/copies/search.h"
#include "core/passes/plan/copies/views.h"

enum { MOST_HOISTED = 32 };

typedef struct Move {
  Accesses *accesses;
  Overwrite *overwrite;
  Block *block;
  MemoryAccess *leaving, *staying; // The op's accesses of the two storages.
  MemoryAccess *first, *last;      // The run.
  Op *start, *end;                 // The ops of the block that hold those.
  MemoryAccess *cursor; // An access of the storage that stays, before all of the run, or NULL.
  OpVec hoisted;        // What must come before the start, in order.
  bool hoists_too_much;
  MemoryAccess *fill; // Of the storage that stays, if one is hoisted.
  OpVec built;
  PtrMap stand_ins; // By view of the storage that the run leaves: what stands for it.
  PtrMap children;  // By view: the next on the way down to the op's operand.
} Move;

static bool can_share(Context *ctx, const Type *a, const Type *b) {
  return a->rank != UNRANKED && type_same_shape(a, b) && a->element == b->element &&
         a->memory_space == b->memory_space && memref_strides(ctx, a) && memref_strides(ctx, b);
}

// The last access of the source's storage by the op, or NULL if one of them would see what the op
// has written.
static MemoryAccess *last_read_in_step(const Accesses *accesses, MemoryAccess *source) {
  MemoryAccess *access = source, *last = NULL;
  for (int step = 0; access->prev && access->prev->op == source->op; access = access->prev)
    if (++step > SEARCH_LIMIT)
      return NULL;
  for (int step = 0; access && access->op == source->op; last = access, access = access->next)
    if (++step > SEARCH_LIMIT || !(access->flags & MEMORY_IN_STEP) ||
        !views_are_same(accesses, accessed_value(access), accessed_value(source)))
      return NULL;
  return last;
}

// Hoisting

static bool can_run_earlier(const Move *move, const Op *op) {
  if (op == move->staying->storage->allocation)
    return true;
  return !op->region_count && !op_own_effects(op) &&
         (!op_has(op, OP_MAY_TRAP) ||
          (op->operand_count && (op_operand_marks(op, 0) & MARK_MEASURED)));
}

static bool hoist_value(Move *move, const Value *value, int depth);

static bool hoist_op(Move *move, Op *op, int depth) {
  Value *room[8];
  ValueVec inputs = VEC_ON(room);
  push_inputs(move->accesses->ctx, op, &inputs);
  for (uint32_t i = 0; i < inputs.count; i++)
    if (!hoist_value(move, inputs.items[i], depth + 1))
      return false;
  VEC_PUSH(&move->accesses->ctx->scratch, &move->hoisted, op);
  move->hoists_too_much |= move->hoisted.count > MOST_HOISTED;
  return !move->hoists_too_much;
}

static bool hoist_value(Move *move, const Value *value, int depth) {
  Op *op = value->op;
  if (!op || op->block != move->block ||
      start_of(move->accesses, op) < start_of(move->accesses, move->start))
    return true;
  for (uint32_t i = 0; i < move->hoisted.count; i++)
    if (move->hoisted.items[i] == op)
      return true;
  move->hoists_too_much |= depth == MOST_HOISTED;
  return !move->hoists_too_much && can_run_earlier(move, op) && hoist_op(move, op, depth);
}

// The first of the ops that have the position of the start, or NULL if there are too many.
static Op *first_at_start(const Move *move) {
  Accesses *accesses = move->accesses;
  Position start = start_of(accesses, move->start);
  Op *op = ptr_map_get(&accesses->fronts, move->start);
  if (!op || op->block != move->block || start_of(accesses, op) != start)
    op = move->start;
  uint32_t steps = 0;
  for (; op->prev && start_of(accesses, op->prev) == start; op = op->prev)
    if (!search_may_step(accesses, move->staying->storage, &steps))
      return NULL;
  if (steps > MOST_HOISTED)
    *ptr_map_slot(&accesses->ctx->scratch, &accesses->fronts, move->start) = op;
  return op;
}

// `anchor` is the first op with its position. Those of `ops` that come before it stay.
static void move_before(Accesses *accesses, const OpVec *ops, Op *anchor) {
  Position position = start_of(accesses, anchor);
  for (uint32_t i = 0; i < ops->count; i++) {
    Op *op = ops->items[i];
    if (op == anchor) {
      anchor = op->next;
    } else if (start_of(accesses, op) >= position) {
      op_move(anchor->block, anchor, op);
      order_adopt(accesses->order, op);
    }
  }
}

// An access is indexed by its position.
static void note_new_position(MemoryAccess *access) {
  if (access) {
    search_remove(access);
    search_add(access);
  }
}

static void commit_hoists(const Move *move, Op *anchor) {
  move_before(move->accesses, &move->hoisted, anchor);
  const Storage *storage = move->staying->storage;
  note_new_position(move->hoisted.count && storage->allocation ? storage->first : NULL);
  note_new_position(move->fill);
}

static bool is_arithmetic(const Move *move, const Op *op) {
  for (uint32_t i = 0; i < op->operand_count; i++)
    if (type_is_buffer(op_operand_type(op, i)))
      return false;
  return op->result_count == 1 && !type_is_buffer(op->results->type) && can_run_earlier(move, op);
}

// Each offset may be the last plus a constant, and each copy would then hoist nearly all of them a
// little further. So the arithmetic behind such a view moves once, as far up as its inputs allow.
static void lift_arithmetic(const Move *move, const Op *view) {
  typedef struct Visit {
    Op *op;
    uint32_t next;
  } Visit;
  Accesses *accesses = move->accesses;
  Arena *arena = &accesses->ctx->scratch;
  VEC(Visit) path = {0};
  OpVec lifted = {0};
  Op *last_input = NULL;
  VEC_PUSH(arena, &path, (Visit){(Op *)view});
  while (path.count) {
    guard_poll(&accesses->ctx->guard);
    Visit *visit = &VEC_LAST(&path);
    if (visit->next == visit->op->operand_count) {
      if (--path.count)
        VEC_PUSH(arena, &lifted, visit->op);
      continue;
    }
    Op *input = op_operand(visit->op, visit->next++)->op;
    const Op *lifted_for = input ? ptr_map_get(&accesses->lifted, input) : NULL;
    if (!input || input->block != move->block || lifted_for == move->overwrite->op)
      continue;
    if (!lifted_for && is_arithmetic(move, input)) {
      *ptr_map_slot(arena, &accesses->lifted, input) = move->overwrite->op;
      VEC_PUSH(arena, &path, (Visit){input});
    } else if (path.count > 1 &&
               (!last_input || start_of(accesses, input) > start_of(accesses, last_input))) {
      last_input = input;
    }
  }
  Op *anchor = last_input ? last_input : move->block->first;
  for (uint32_t steps = 0;
       last_input && anchor && start_of(accesses, anchor) == start_of(accesses, last_input);)
    anchor = search_may_step(accesses, move->staying->storage, &steps) ? anchor->next : NULL;
  if (anchor)
    move_before(accesses, &lifted, anchor);
}

static bool hoist_target(Move *move) {
  const Value *target = accessed_value(move->staying);
  if (hoist_value(move, target, 0))
    return true;
  if (!move->hoists_too_much)
    return false;
  lift_arithmetic(move, target->op);
  move->hoisted.count = 0;
  move->hoists_too_much = false;
  return hoist_value(move, target, 0);
}

// Views of the storage that stays

static Value *adopt(Move *move, Value *made, const Value *from) {
  if (made && made != from) {
    accesses_add_view(move->accesses, made->op);
    VEC_PUSH(&move->accesses->ctx->scratch, &move->built, made->op);
  }
  return made;
}

// Users ask in order, so a view that is made for the first is there for the others. The way to a
// view leads up from the op's operand by inverse views, and then down by views like the old ones.
static Value *stand_in(Move *move, const Value *old, Op *user, uint32_t *steps) {
  Accesses *accesses = move->accesses;
  Context *ctx = accesses->ctx;
  const Value *room[8];
  VEC(const Value *) way = VEC_ON(room);
  Value *made = NULL;
  while (!(made = ptr_map_get(&move->stand_ins, old))) {
    VEC_PUSH(&ctx->scratch, &way, old);
    const Value *child = ptr_map_get(&move->children, old);
    old = child ? child : view_of(accesses, old)->parent;
    if (!old || !search_may_step(accesses, move->leaving->storage, steps))
      return NULL;
  }
  while (made && way.count) {
    old = VEC_POP(&way);
    const Value *child = ptr_map_get(&move->children, old);
    bool is_nested =
        !child && old->op->block != move->block && op_ancestor_in(old->op, move->block);
    Builder builder = builder_before(ctx, is_nested ? old->op : op_ancestor_in(user, move->block));
    made = adopt(move,
                 child ? view_inverted(&builder, child->op, made)
                       : view_again(&builder, old->op, made),
                 made);
    *ptr_map_slot(&ctx->scratch, &move->stand_ins, old) = made;
  }
  return made;
}

static bool takes_vectors(const Op *op) {
  for (uint32_t i = 0; i < op->operand_count; i++)
    if (op_operand_type(op, i)->kind == TYPE_VECTOR)
      return true;
  return op->result_count && op->results->type->kind == TYPE_VECTOR;
}

// Only an op that takes any layout may get another type. One that may count on the alignment of an
// allocation must still get a whole one.
static bool accepts(const Move *move, const MemoryAccess *access, const Value *value) {
  const Op *op = access->use->op;
  if (access->op == move->overwrite->op && move->overwrite->is_copy)
    return true;
  bool is_same = value->type == accessed_value(access)->type;
  if (use_takes_any_view(move->accesses->calls, access->use) && (is_same || !op_has(op, OP_CALL)))
    return true;
  if (is_same && op_has(op, OP_PURE) && !takes_vectors(op) && !op_property(op, "alignment") &&
      !op_property(op, "library_call"))
    return true;
  return is_same && move->staying->storage->allocation &&
         view_of(move->accesses, accessed_value(move->staying))->is_whole;
}

static bool build_stand_ins(Move *move) {
  Accesses *accesses = move->accesses;
  Arena *arena = &accesses->ctx->scratch;
  uint32_t steps = 0;
  Value *old = accessed_value(move->leaving);
  *ptr_map_slot(arena, &move->stand_ins, old) = accessed_value(move->staying);
  for (Value *parent; (parent = view_of(accesses, old)->parent); old = parent) {
    if (!search_may_step(accesses, move->leaving->storage, &steps))
      return false;
    *ptr_map_slot(arena, &move->children, parent) = old;
  }
  for (const MemoryAccess *access = move->first; access != move->last->next;
       access = access->next) {
    const Value *value =
        access->use ? stand_in(move, accessed_value(access), access->op, &steps) : NULL;
    if (!value || !accepts(move, access, value))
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

// Within an op, the access that discards comes last.
static bool comes_first(const Move *move, const MemoryAccess *there, const MemoryAccess *added) {
  if (there->op == added->op)
    return !(there->flags & MEMORY_DISCARDS);
  return start_of(move->accesses, there->op) <= start_of(move->accesses, added->op);
}

static void commit_accesses(Move *move) {
  Accesses *accesses = move->accesses;
  Op *leaving = move->leaving->storage->allocation, *staying = move->staying->storage->allocation;
  if (staying)
    raise_alignment(accesses->ctx, staying, leaving);
  Storage *left = move->leaving->storage, *storage = move->staying->storage;
  // A storage that is left empty has no more use for its fuel.
  if (!move->last->next && left->first->next == move->first) {
    storage->fuel += left->fuel;
    left->fuel = 0;
  }
  MemoryAccess *cursor = move->cursor, *stop = move->last->next;
  for (MemoryAccess *access = move->first, *next; access != stop; cursor = access, access = next) {
    next = access->next;
    VEC_PUSH(&accesses->ctx->scratch, &accesses->orphans, accessed_value(access));
    use_set(access->use, ptr_map_get(&move->stand_ins, accessed_value(access)));
    access_unlink(access);
    if (!cursor || start_of(accesses, cursor->op) < start_of(accesses, access->op))
      cursor = last_access_before(accesses, storage, cursor, start_of(accesses, access->op));
    for (MemoryAccess *after;
         (after = cursor ? cursor->next : storage->first) && comes_first(move, after, access);)
      cursor = after;
    access_link(access, storage, cursor);
  }
}

static bool move_run(Move *move, Headroom *headroom, Interval longer) {
  Storage *leaving = move->leaving->storage, *staying = move->staying->storage;
  // An op that is no copy gains nothing unless the memory is then free.
  if ((!move->overwrite->is_copy && move->last->next) ||
      !keeps_promises(leaving->allocation, staying->allocation))
    return false;
  Interval now = held_until(headroom, leaving->last);
  Interval shorter = move->last->next
                         ? now
                         : held_until(headroom, move->first->prev ? move->first->prev : move->last);
  Op *anchor = NULL;
  if (!build_stand_ins(move) || !(anchor = first_at_start(move)) ||
      !headroom_allows(headroom, (LifetimeChange){leaving, now, shorter},
                       (LifetimeChange){staying, held_until(headroom, staying->last), longer})) {
    while (move->built.count)
      op_erase(VEC_POP(&move->built));
    return false;
  }
  commit_hoists(move, anchor);
  commit_accesses(move);
  return true;
}

// The source moves into the target

static bool find_run_before(Move *move) {
  MemoryAccess *first = move->last;
  for (uint32_t steps = 0; !access_starts_afresh(move->accesses, first, move->block);) {
    first = first->prev;
    if (!first || !search_may_step(move->accesses, first->storage, &steps))
      return false;
  }
  move->first = first->use ? first : first->next;
  move->start = op_ancestor_in(move->first->op, move->block);
  return move->start != NULL;
}

// Whether the run starts by computing each element from the target's same element. In a loop,
// that op would go on to read its own results. If it reads the source too, that access comes first,
// and says nothing of the order in which it writes.
static bool is_read_in_place(const Move *move, const MemoryAccess *access) {
  const Accesses *accesses = move->accesses;
  return access->op == move->first->op && access->op == move->start && move->first->overwrite &&
         (access->flags & MEMORY_IN_STEP) &&
         views_are_same(accesses, accessed_value(access), accessed_value(move->staying)) &&
         views_are_same(accesses, accessed_value(move->first), accessed_value(move->leaving));
}

static bool leaves_target_clear(const void *data, const MemoryAccess *access) {
  const Move *move = data;
  return access == move->staying || access == move->fill ||
         access->op == access->storage->allocation || is_read_in_place(move, access);
}

// A fill may name other buffers for their sizes, and its accesses of those could not move with it.
static bool is_plain_fill(const Overwrite *overwrite) {
  for (uint32_t i = 0; overwrite && overwrite->filler && i < overwrite->access_count; i++)
    if (overwrite->accesses[i].storage && &overwrite->accesses[i] != overwrite->target)
      return false;
  return overwrite && overwrite->filler;
}

// Whether nothing needs the target during the run, once a fill around it has been hoisted.
static bool clear_target(Move *move) {
  Accesses *accesses = move->accesses;
  Storage *storage = move->staying->storage;
  const Value *target = accessed_value(move->staying);
  const MemoryAccess *after = move->staying->next;
  Position end = end_of(accesses, move->end);
  if (after && start_of(accesses, after->op) <= end)
    return false;
  move->cursor =
      last_access_before(accesses, storage, move->staying, start_of(accesses, move->start));
  MemoryAccess *first = move->cursor ? move->cursor->next : storage->first;
  first = first->op == storage->allocation ? first->next : first;
  if (storage->allocation && first != move->staying && is_plain_fill(first->overwrite) &&
      first->op->block == move->block &&
      !views_are_disjoint(accesses, accessed_value(first), target))
    move->fill = first;
  if (has_access(accesses,
                 (AccessQuery){first, end, target, .is_excused = leaves_target_clear, move}))
    return false;
  bool is_clear = hoist_target(move) && (!move->fill || hoist_op(move, first->op, 0));
  accesses->met_bound |= move->hoists_too_much;
  return is_clear;
}

static bool move_source(Move move, Headroom *headroom, MemoryAccess *last_read) {
  const Accesses *accesses = move.accesses;
  const Storage *storage = move.staying->storage;
  move.last = last_read;
  move.end = move.overwrite->op;
  if (!view_of(accesses, accessed_value(move.leaving))->is_whole || storage->constant ||
      !is_dead_after(accesses, last_read, move.block) || !find_run_before(&move) ||
      !clear_target(&move))
    return false;
  Interval longer = held_until(headroom, storage->last);
  if (storage->allocation && storage->allocation->block == move.block &&
      longer.start > start_of(accesses, move.start))
    longer.start = start_of(accesses, move.start);
  return move_run(&move, headroom, longer);
}

// The target moves into the source

static bool find_run_after(Move *move, bool *writes) {
  Storage *storage = move->leaving->storage;
  // The run of an op that is no copy must reach the last access. See move_run.
  if (!move->overwrite->is_copy &&
      start_of(move->accesses, move->overwrite->op) < storage->too_early)
    return false;
  move->first = move->last = move->leaving;
  for (uint32_t steps = 0; !is_dead_after(move->accesses, move->last, move->block);) {
    move->last = move->last->next;
    if (!move->last)
      return false;
    if (!search_may_step(move->accesses, storage, &steps)) {
      storage->too_early = start_of(move->accesses, move->overwrite->op);
      return false;
    }
    *writes |= move->last->flags & MEMORY_WRITES;
  }
  move->start = move->overwrite->op;
  move->end = op_ancestor_in(move->last->op, move->block);
  return move->end && move->end->next;
}

static bool is_freed_in_run(const Move *move, const Op *release) {
  return start_of(move->accesses, release) >= start_of(move->accesses, move->start) &&
         start_of(move->accesses, release) <= end_of(move->accesses, move->end);
}

// Whether nothing that happens to the source during the run would be seen by it, or see it.
static bool keeps_source(const Move *move, bool writes) {
  if (has_access(move->accesses,
                 (AccessQuery){move->cursor->next, end_of(move->accesses, move->end),
                               writes ? NULL : accessed_value(move->staying),
                               .only_writes = !writes}))
    return false;
  uint32_t steps = 0;
  OpVec frees = move->staying->storage->frees;
  for (uint32_t i = 0; i < frees.count; i++)
    if (!search_may_step(move->accesses, move->staying->storage, &steps) ||
        (is_freed_in_run(move, frees.items[i]) && frees.items[i]->block != move->block))
      return false;
  return true;
}

static bool move_target(Move move, Headroom *headroom, MemoryAccess *last_read) {
  const Accesses *accesses = move.accesses;
  const Storage *storage = move.staying->storage;
  bool writes = !move.overwrite->is_copy;
  move.cursor = last_read;
  if (!access_starts_afresh(accesses, move.leaving, move.block) ||
      (writes && !is_dead_after(accesses, last_read, move.block)) ||
      !find_run_after(&move, &writes) || !keeps_source(&move, writes))
    return false;
  if (writes && !(view_of(accesses, accessed_value(move.staying))->is_plain &&
                  is_dead_after(accesses, last_read, move.block)))
    return false;
  Interval longer = held_until(headroom, storage->last);
  if (storage->allocation && longer.end < end_of(accesses, move.end))
    longer.end = end_of(accesses, move.end);
  if (!move_run(&move, headroom, longer))
    return false;
  for (uint32_t i = 0; i < storage->frees.count; i++) {
    Op *release = storage->frees.items[i];
    if (!is_freed_in_run(&move, release))
      continue;
    op_move(move.block, move.end->next, release);
    order_adopt(accesses->order, release);
  }
  return true;
}

bool merge_source_and_target(Accesses *accesses, Headroom *headroom, Overwrite *overwrite,
                             MemoryAccess *source) {
  MemoryAccess *target = overwrite->target;
  const Value *from = accessed_value(source), *to = accessed_value(target);
  if (source->storage == target->storage || !can_share(accesses->ctx, from->type, to->type))
    return false;
  // Sparing a temporary is not worth strided accesses, or keeping a larger buffer.
  if (!overwrite->is_copy &&
      !(view_of(accesses, from)->is_whole && view_of(accesses, to)->is_whole))
    return false;
  MemoryAccess *last_read = last_read_in_step(accesses, source);
  Block *block = overwrite->op->block;
  return last_read &&
         (move_source((Move){accesses, overwrite, block, source, target}, headroom, last_read) ||
          move_target((Move){accesses, overwrite, block, target, source}, headroom, last_read));
}
