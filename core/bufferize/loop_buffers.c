// A loop that yields a buffer which it allocated would allocate in every iteration. Unless the
// options allow that, such a loop keeps the buffers that it was given and copies each next value
// into them. Those of its other buffers that die with the iteration are allocated once, before the
// loop.
#include "core/bufferize/classes.h"
#include "core/bufferize/describe.h"
#include "core/ir/handoff.h"
#include "core/ir/signature.h"

static Step *allocator_through(const Access *source) {
  return source->in_place ? source->tensor->allocator : source->step;
}

static Position time_of(const Step *allocator) {
  return allocator ? allocator->interval.start : 0;
}

// It may miss one, which only leaves a loop allocating. What a callee allocates cannot be moved out
// of the loop, so it does not count.
static Step *allocator_of(const Tensor *tensor) {
  if (tensor->is_snapshot)
    return tensor->step;
  if (tensor->definition == DEFINED_FRESH)
    return tensor->step->traits & OP_CALL ? NULL : tensor->step;
  bool has_ended = tensor->definition == DEFINED_TWIN;
  Step *latest = NULL;
  for (const Access *source = (has_ended ? tensor->twin : tensor)->sources; source;
       source = source->next_source) {
    Step *step = has_ended || !(source->flags & ACCESS_REPEATS) ? allocator_through(source) : NULL;
    latest = time_of(step) > time_of(latest) ? step : latest;
  }
  return latest;
}

static bool carries_an_allocation(const Access *access) {
  return (access->flags & ACCESS_REPEATS) &&
         time_of(allocator_through(access)) > access->target->time;
}

// A buffer can reach the next run of the op that allocated it only by going back, from after that
// op to before it. Its class has every way that it may take, whatever is copied for a layout later.
static void note_lifetime(const Access *access) {
  if (access->flags & (ACCESS_FREES | ACCESSES_HOLDING))
    class_of(access->tensor)->carried = (Interval){0, LAST_POSITION};
  if (!(access->flags & ACCESS_REPEATS))
    return;
  Interval *carried = &class_of(access->target)->carried;
  if (!carried->end || access->target->time < carried->start)
    carried->start = access->target->time;
  carried->end = position_later(carried->end, access->step->interval.end);
}

bool unit_find_allocating_loops(Unit *unit, bool may_mark) {
  if (!(unit->all_flags & (ACCESS_REPEATS | ACCESS_RETURNS)))
    return false;
  SWEEP (i, &unit->ctx->guard, unit->tensors)
    unit->tensors.items[i]->allocator = allocator_of(unit->tensors.items[i]);
  PtrMap *copying_loops = &unit->program->copying_loops;
  bool found = false;
  SWEEP (i, &unit->ctx->guard, unit->accesses) {
    const Access *access = unit->accesses.items[i];
    Op *op = access->step->op;
    note_lifetime(access);
    if (!carries_an_allocation(access) || !op_has(op, OP_RETURN_LIKE) ||
        class_of(access->target)->first_free <= access->step->interval.start ||
        !type_has_static_shape(access->tensor->type) || ptr_map_get(copying_loops, op))
      continue;
    found = may_mark;
    if (may_mark)
      *ptr_map_slot(&unit->ctx->arena, copying_loops, op) = op;
    else
      unit->met_bound = allocator_through(access)->met_bound = true;
  }
  return found;
}

void describe_copy_back(Unit *unit, Access *yielded, Tensor *carried) {
  Access *write = step_add_access(unit, yielded->step, carried, ACCESS_WRITES | ACCESS_FORCED);
  write->copies = yielded;
  yielded->copied_by = write;
  yielded->flags = ACCESS_READS | ACCESS_RETURNS;
  carried->refilled = true;
}

// The copies of one terminator all happen at once, so none may overwrite what another has yet to
// read.
typedef struct Move {
  const Access *write;
  Value *source, *target;
  struct Readers *reads; // NULL once it is safe from the other moves.
  struct Move *next_waiting;
} Move;

typedef struct Readers {
  uint32_t count;
  Move *waiting; // The moves that write the class.
} Readers;

typedef VEC(Move *) MoveVec;

static Readers *readers_of(Arena *arena, PtrMap *classes, const Tensor *tensor) {
  void **slot = ptr_map_slot(arena, classes, class_of(tensor));
  if (!*slot)
    *slot = ARENA_NEW(arena, Readers);
  return *slot;
}

static void finish_reading(Arena *arena, Move *move, MoveVec *ready) {
  Readers *readers = move->reads;
  move->reads = NULL;
  if (!readers || --readers->count)
    return;
  for (Move *waiting = readers->waiting; waiting; waiting = waiting->next_waiting)
    VEC_PUSH(arena, ready, waiting);
}

static void emit_moves(Unit *unit, Builder *builder, const MoveVec *moves) {
  Arena *arena = &unit->ctx->scratch;
  PtrMap classes = {0};
  MoveVec ready = {0};
  for (uint32_t i = moves->count; i-- > 0;) {
    Move *move = moves->items[i];
    Readers *readers = readers_of(arena, &classes, move->write->tensor);
    move->next_waiting = readers->waiting;
    readers->waiting = move;
  }
  for (uint32_t i = 0; i < moves->count; i++) {
    Move *move = moves->items[i];
    const Tensor *source = move->write->copies->tensor;
    Readers *readers = readers_of(arena, &classes, source);
    // An aligned move cannot harm itself, but its source may be the target of another move.
    bool is_only_writer = readers->waiting == move && !move->next_waiting;
    if (!is_only_writer || !windows_aligned(source->window, move->write->window)) {
      move->reads = readers;
      readers->count++;
    }
  }
  for (uint32_t i = moves->count; i-- > 0;)
    if (!readers_of(arena, &classes, moves->items[i]->write->tensor)->count)
      VEC_PUSH(arena, &ready, moves->items[i]);
  for (uint32_t next = 0; ready.count || next < moves->count;) {
    Move *move = ready.count ? ready.items[ready.count - 1] : moves->items[next++];
    if (ready.count) {
      ready.count--;
      builder->cause = copy_back_cause(unit, move->write->copies, false);
      emit_copy(builder, move->source, move->target);
    } else if (move->reads) {
      // The moves that are left wait for each other, so one of them reads into a spare buffer.
      const Type *type = buffer_type_of_copy(unit, builder->loc, move->write->tensor->type,
                                             move->source->type, NULL);
      builder->cause = copy_back_cause(unit, move->write->copies, true);
      move->source = emit_copy_of(unit, builder, move->source, type, true);
    }
    finish_reading(arena, move, &ready);
  }
}

void rewrite_copies_back(Unit *unit, Step *yield, Builder *builder) {
  Arena *arena = &unit->ctx->scratch;
  MoveVec moves = {0};
  for (uint32_t i = 0; i < yield->access_count; i++) {
    const Access *yielded = &yield->accesses[i], *write = yielded->copied_by;
    if (!write)
      continue;
    // The body of a while loop cannot see the argument of its test, which is what the loop was
    // given.
    Value *carried = write->tensor->value;
    Value *target =
        value_block(carried) == yield->op->block ? carried : write->tensor->sources->use->value;
    Move move = {write, yielded->use->value, target};
    if (!access_copies_onto_itself(write) && !yielded->tensor->undefined)
      VEC_PUSH(arena, &moves, arena_copy(arena, &move, sizeof move));
    use_set(yielded->use, target);
  }
  if (moves.count)
    emit_moves(unit, builder, &moves);
}

static bool may_outlive_iteration(const Tensor *tensor, const Step *allocating) {
  Interval carried = tensor ? class_of(tensor)->carried : (Interval){0};
  return carried.start <= allocating->interval.start && allocating->interval.start < carried.end;
}

static bool is_pinned(const Unit *unit, const Step *step) {
  bool pinned = step->captures != NULL;
  for (uint32_t i = 0; i < step->access_count; i++) {
    const Access *access = &step->accesses[i];
    pinned |= (access->flags & (ACCESS_FREES | ACCESSES_HOLDING)) ||
              may_outlive_iteration(access->target, step);
  }
  for (uint32_t i = 0; i < step->result_count; i++)
    pinned |= may_outlive_iteration(step_result(unit, step, i), step);
  return pinned;
}

// The outermost of the sequential loops around `op`, if any of them copies back.
static Op *outermost_loop(const Unit *unit, const Op *op) {
  Op *outermost = NULL;
  bool copies = false;
  for (Op *parent = op_parent(op); parent != unit->root; parent = op_parent(parent)) {
    if (op_is_sequential_loop(parent)) {
      if (!program_model(unit->program, parent))
        break;
      outermost = parent;
      copies |= ptr_map_get(&unit->program->copying_loops,
                            op_body(parent, parent->region_count - 1)->last) != NULL;
    } else if (!op_runs_regions_once(parent)) {
      break;
    }
  }
  return copies ? outermost : NULL;
}

void hoist_allocations(Unit *unit, const Step *step, uint32_t first_added) {
  if (first_added == unit->maybe_unused.count || is_pinned(unit, step))
    return;
  for (uint32_t i = first_added; i < unit->maybe_unused.count; i++) {
    Op *op = unit->maybe_unused.items[i];
    bool is_static_allocation = op->block && !op->operand_count && op->result_count &&
                                (op_result_marks(op, 0) & MARK_ALLOC);
    Op *loop = is_static_allocation ? outermost_loop(unit, op) : NULL;
    if (loop)
      op_move(loop->block, loop, op);
  }
}
