#include "core/passes/plan/copies/merge.h"

#include "core/ir/effects.h"
#include "core/ir/layout.h"
#include "core/passes/plan/allocations.h"
#include "core/passes/plan/copies/callees.h"
#include "core/passes/plan/copies/nests.h"
#include "core/passes/plan/copies/views.h"
#include "core/passes/plan/memory.h"

enum { MOST_HOISTED = 32 };

// What stands for a view of the storage that the run leaves.
typedef struct StandIn {
  const Value *old;
  Value *value; // NULL until it is needed.
} StandIn;

typedef struct Move {
  Accesses *accesses;
  Overwrite *overwrite;
  Block *block;
  MemoryAccess *leaving, *staying; // The op's accesses of the two storages.
  MemoryAccess *first, *last;      // The run.
  Op *start, *end;                 // The ops of the block that hold those.
  MemoryAccess *cursor; // An access of the storage that stays, before all of the run, or NULL.
  OpVec hoisted;        // What must come before the start, in order.
  OpVec built;
  VEC(StandIn) stand_ins; // First those of the op's operand and its parents, upwards.
  uint32_t parent_count;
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

static bool is_beside(const Move *move, const MemoryAccess *access) {
  return access->use &&
         views_are_disjoint(move->accesses, accessed_value(access), accessed_value(move->staying));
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
  return move->hoisted.count <= MOST_HOISTED;
}

static bool hoist_value(Move *move, const Value *value, int depth) {
  Op *op = value->op;
  if (!op || op->block != move->block ||
      start_of(move->accesses, op) < start_of(move->accesses, move->start))
    return true;
  for (uint32_t i = 0; i < move->hoisted.count; i++)
    if (move->hoisted.items[i] == op)
      return true;
  return depth < MOST_HOISTED && can_run_earlier(move, op) && hoist_op(move, op, depth);
}

// The first of the ops that have its position, or NULL if there are too many.
static Op *first_at_position(const Move *move, Op *op) {
  for (int step = 0; step < SEARCH_LIMIT; step++, op = op->prev)
    if (!op->prev || start_of(move->accesses, op->prev) != start_of(move->accesses, op))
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
    order_adopt(move->accesses->order, op);
  }
}

// Views of the storage that stays

static Value *adopt(Move *move, Value *made, const Value *from) {
  if (made && made != from) {
    accesses_add_view(move->accesses, made->op);
    VEC_PUSH(&move->accesses->ctx->scratch, &move->built, made->op);
  }
  return made;
}

// Users ask in order, so a view that is made for the first is there for the others.
static Value *stand_in(Move *move, const Value *old, Op *user, int depth) {
  Context *ctx = move->accesses->ctx;
  uint32_t at = 0;
  while (at < move->stand_ins.count && move->stand_ins.items[at].old != old)
    at++;
  if (at < move->stand_ins.count && move->stand_ins.items[at].value)
    return move->stand_ins.items[at].value;
  if (depth > VIEW_DEPTH_LIMIT || at > SEARCH_LIMIT)
    return NULL;
  Builder builder = builder_before(ctx, op_ancestor_in(user, move->block));
  if (at < move->parent_count) {
    const Value *child = move->stand_ins.items[at - 1].old;
    Value *from = stand_in(move, child, user, depth + 1);
    Value *made = from ? view_inverted(&builder, child->op, from) : NULL;
    return move->stand_ins.items[at].value = adopt(move, made, from);
  }
  const Value *parent = view_of(move->accesses, old)->parent;
  Value *from = parent ? stand_in(move, parent, user, depth + 1) : NULL;
  if (!from)
    return NULL;
  if (old->op->block != move->block && op_ancestor_in(old->op, move->block))
    builder = builder_before(ctx, old->op);
  Value *made = adopt(move, view_again(&builder, old->op, from), from);
  VEC_PUSH(&ctx->scratch, &move->stand_ins, (StandIn){old, made});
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
  const Accesses *accesses = move->accesses;
  for (const Value *old = accessed_value(move->leaving); old;
       old = view_of(accesses, old)->parent) {
    if (move->parent_count++ > VIEW_DEPTH_LIMIT)
      return false;
    VEC_PUSH(&accesses->ctx->scratch, &move->stand_ins, (StandIn){old});
  }
  move->stand_ins.items[0].value = accessed_value(move->staying);
  for (const MemoryAccess *access = move->first; access != move->last->next;
       access = access->next) {
    const Value *value = access->use ? stand_in(move, accessed_value(access), access->op, 0) : NULL;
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
  MemoryAccess *cursor = move->cursor, *stop = move->last->next;
  for (MemoryAccess *access = move->first, *next; access != stop; cursor = access, access = next) {
    next = access->next;
    VEC_PUSH(&accesses->ctx->scratch, &accesses->orphans, accessed_value(access));
    use_set(access->use, stand_in(move, accessed_value(access), access->op, 0));
    access_unlink(access);
    Storage *storage = move->staying->storage;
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
  if (!build_stand_ins(move) || !(anchor = first_at_position(move, move->start)) ||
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
  for (int step = 0; !access_starts_afresh(move->accesses, first, move->block); step++) {
    first = first->prev;
    if (!first || step > SEARCH_LIMIT)
      return false;
  }
  move->first = first->use ? first : first->next;
  move->start = op_ancestor_in(move->first->op, move->block);
  return move->start != NULL;
}

// Whether the run starts by computing each element from the target's same element. In a loop,
// that op would go on to read its own results.
static bool is_read_in_place(const Move *move, const MemoryAccess *access) {
  const Accesses *accesses = move->accesses;
  return access->op == move->first->op && access->op == move->start &&
         (access->flags & MEMORY_IN_STEP) &&
         views_are_same(accesses, accessed_value(access), accessed_value(move->staying)) &&
         views_are_same(accesses, accessed_value(move->first), accessed_value(move->leaving));
}

// Whether nothing needs the target during the run, once a fill around it has been hoisted.
static bool clear_target(Move *move) {
  const Storage *storage = move->staying->storage;
  const MemoryAccess *after = move->staying->next;
  if (after && start_of(move->accesses, after->op) <= end_of(move->accesses, move->end))
    return false;
  Op *fill = NULL;
  MemoryAccess *access = move->staying->prev;
  for (int step = 0;
       access && start_of(move->accesses, access->op) >= start_of(move->accesses, move->start);
       access = access->prev) {
    if (++step > SEARCH_LIMIT)
      return false;
    if (access->op == storage->allocation)
      continue;
    if (fill)
      return false;
    if (is_beside(move, access) || is_read_in_place(move, access))
      continue;
    if (!storage->allocation || !access->overwrite || !access->overwrite->filler ||
        access->op->block != move->block || !hoist_value(move, access->overwrite->filler, 0))
      return false;
    fill = access->op;
  }
  move->cursor = access;
  return hoist_value(move, accessed_value(move->staying), 0) && (!fill || hoist_op(move, fill, 0));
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
  for (int step = 0; !is_dead_after(move->accesses, move->last, move->block); step++) {
    move->last = move->last->next;
    if (step > SEARCH_LIMIT)
      storage->too_early = start_of(move->accesses, move->overwrite->op);
    if (!move->last || step > SEARCH_LIMIT)
      return false;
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
  int step = 0;
  for (const MemoryAccess *access = move->cursor->next;
       access && start_of(move->accesses, access->op) <= end_of(move->accesses, move->end);
       access = access->next)
    if (++step > SEARCH_LIMIT ||
        (writes || ((access->flags & MEMORY_WRITES) && !is_beside(move, access))))
      return false;
  OpVec frees = move->staying->storage->frees;
  for (uint32_t i = 0; i < frees.count; i++)
    if (i > SEARCH_LIMIT ||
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
