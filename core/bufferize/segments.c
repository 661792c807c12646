// Turns uses into the events that alias classes hold.
#include "core/bufferize/classes.h"

#include "core/bufferize/model.h"
#include "core/bufferize/snapshots.h"
#include "core/ir/handoff.h"

static Event *new_event(Unit *unit, Event event) {
  return arena_copy(&unit->ctx->scratch, &event, sizeof event);
}

static Reach reach_of(const Unit *unit, const Access *access) {
  Interval interval = access->step->interval;
  Position end = interval.end - 1;
  if (access->flags &
      (ACCESS_WRITES | ACCESS_FREES | ACCESS_CLAIMS | ACCESS_RETURNS | ACCESS_CAPTURED))
    end = interval.start + MOMENT_BEFORE;
  else if (access->flags & ACCESS_ENTERS)
    end = interval.start + MOMENT_AFTER;
  const Block *definition = access->tensor->block;
  if (definition == access->step->block)
    return (Reach){.end = end, .anchor = access->step->op, .definition = definition};
  return reach_of_use(unit->order, definition, access->step->op, end);
}

// Of a view, only the part that it shows is needed.
static const Window *needed_window(const Access *access) {
  return access_only_views(access) ? access->window : access->tensor->window;
}

static void add_read(Unit *unit, const Access *access, Position start, Reach reach) {
  const Tensor *tensor = access->tensor;
  bool plain = !reach.conditional && !reach.repeated;
  class_add(unit, tensor->class,
            new_event(unit, (Event){.start = start,
                                    .end = reach.end,
                                    .kind = EVENT_READ,
                                    .window = needed_window(access),
                                    .tensor = tensor,
                                    .access = access,
                                    .reach = plain ? NULL
                                                   : arena_copy(&unit->ctx->scratch, &reach,
                                                                sizeof reach)}));
}

// Even with no contents, a buffer must exist to be handed on to a write or a free, or to be freed
// in each iteration. A free under a test may run only once, and dropping it would leak.
static bool needs_buffer(const Unit *unit, const Access *use) {
  if (!(unit->all_flags & ACCESS_FREES))
    return false;
  if (use->flags & ACCESS_FREES)
    return (use->step->traits & OP_CALL) || op_flow(op_parent(use->step->op)) != FLOW_BRANCH;
  const Tensor *target = use->target;
  return target && !(use->flags & ACCESS_WRITES) &&
         (target->written || (target->twin && target->twin->written));
}

// Uses are listed from the last to the first, so one that needs everything on every path usually
// makes the segments of the others redundant.
static void add_reads(Unit *unit, const Tensor *tensor) {
  Position covered = 0;
  for (const Access *use = tensor->uses; use; use = use->next_use) {
    guard_poll(&unit->ctx->guard);
    if (!use->use || !(access_needs_contents(use) || needs_buffer(unit, use)))
      continue;
    Reach reach = reach_of(unit, use);
    // No write can fall between a definition and the very next op.
    if (reach.end < covered || reach.end <= tensor->time + 1)
      continue;
    if (!reach.conditional && !use->slice)
      covered = reach.end;
    add_read(unit, use, tensor->time, reach);
  }
}

// Undefined contents may change at any time, except while a parallel loop reads them, which would
// be a race, or an op that counts on what it writes being apart from what it reads, as a callee
// does.
static void add_undefined_reads(Unit *unit, const Tensor *tensor) {
  for (const Access *use = tensor->uses; use; use = use->next_use) {
    guard_poll(&unit->ctx->guard);
    if (!use->use || !access_needs_contents(use))
      continue;
    Reach reach = reach_of(unit, use);
    if (reach.parallel && reach.parallel->info->row->flow == FLOW_PARALLEL) {
      add_read(unit, use, op_interval(unit->order, reach.parallel).start, reach);
    } else if (tensor->contents->mingles && !use->target && !(use->flags & ACCESS_WRITES)) {
      // A call may give it back. A write through that result would look like one that the program
      // counts on seeing here, so deallocation would refuse to clone the result.
      add_read(unit, use, tensor->time, reach);
    } else if (!(use->flags & (ACCESS_WRITES | ACCESS_ENTERS)) &&
               ((use->step->traits & OP_CALL) || (!use->pattern && !use->target))) {
      Interval op = use->step->interval;
      add_read(unit, use, op.start, (Reach){.end = op.end - 1});
    }
  }
}

// Such as an input or a weight that is only sliced and read. Its sources come before it.
static bool is_quiet(const Tensor *tensor) {
  if (tensor->written || tensor->mingles)
    return false;
  if (tensor_is_view(tensor))
    return tensor->sources->tensor->is_quiet;
  return !tensor->sources && !tensor->twin &&
         (tensor->definition == DEFINED_FRESH || tensor->definition == DEFINED_OUTSIDE);
}

static void begin_class(Unit *unit, Tensor *tensor, const Window *any_constant) {
  const Window *root = tensor->window->root;
  AliasClass *class = tensor->class;
  class->size = 1;
  bool is_older =
      tensor->read_only || tensor->is_never_freed || tensor->definition == DEFINED_OUTSIDE;
  class->earliest = is_older ? 0 : tensor->time;
  class->has_global = !tensor->value;
  class->first_result = NO_INDEX;
  class->first_free = LAST_POSITION;
  if (tensor->may_repeat || (tensor->read_only && (tensor->step || tensor->stays_tensor)))
    class->origins = ORIGIN_CONSTANT;
  class->origins |= tensor->is_never_freed ? ORIGIN_BORROWED : 0;
  Event whole = {.window = tensor->window, .tensor = tensor};
  if (tensor->read_only) {
    whole.kind = EVENT_READ_ONLY;
    whole.end = LAST_POSITION;
    whole.window = root->kind == WINDOW_BUFFER ? root : any_constant;
    class_add(unit, class, new_event(unit, whole));
  }
  if (tensor->is_never_freed)
    class_add(unit, class,
              new_event(unit, (Event){0, LAST_POSITION, EVENT_REUSED, .window = tensor->window,
                                      .tensor = tensor}));
  if (tensor_is_shared_by_iterations(tensor)) {
    whole.kind = EVENT_SHARE;
    whole.start = tensor->time;
    whole.end = tensor->twin->time;
    class_add(unit, class, new_event(unit, whole));
  }
  tensor->is_quiet = is_quiet(tensor);
  if (tensor->is_quiet)
    return;
  // Even undefined contents need their buffer to exist.
  if (tensor->undefined && !(unit->all_flags & ACCESS_FREES))
    add_undefined_reads(unit, tensor);
  else
    add_reads(unit, tensor);
}

void classes_begin(Unit *unit) {
  const Window *any_constant = window_root(unit->ctx, WINDOW_BUFFER, 0, NULL);
  AliasClass *classes = ARENA_ARRAY(&unit->ctx->scratch, AliasClass, unit->tensors.count);
  SWEEP (i, &unit->ctx->guard, unit->tensors) {
    unit->tensors.items[i]->class = &classes[i];
    begin_class(unit, unit->tensors.items[i], any_constant);
  }
}

static const Window *everything(Unit *unit) {
  return window_root(unit->ctx, WINDOW_ANY, LAST_POSITION, NULL);
}

Event *access_write_event(Unit *unit, const Access *access) {
  if (!(access->flags & (ACCESS_WRITES | ACCESS_CLAIMS | ACCESS_FREES)))
    return NULL;
  Position moment = access->step->interval.start + MOMENT_WRITE;
  return new_event(
      unit, (Event){.start = moment,
                    .end = moment,
                    .kind = EVENT_WRITE,
                    .window = access->flags & ACCESS_FREES ? everything(unit) : access->window,
                    .tensor = access->tensor,
                    .access = access});
}

// Until the last op in the region that may reach what unknown code has kept, or 0 if none follows.
static Position last_unknown_access_in(Unit *unit, const Access *access, const Region *region) {
  Interval scope = region_interval(unit->order, region);
  Position last = last_position_in(&unit_lifetimes(unit)->graph->unknown_accesses,
                                   (Interval){access->step->interval.end, scope.end});
  return last ? order_extent(unit->order, order_op_at(unit->order, last), scope.start).end : 0;
}

// What is lent stays so in the region that defines the tensor under any of its names, and in those
// that this region may yield it to. That of an argument may be a caller's.
static Position end_of_loan(Unit *unit, const Access *access) {
  const Tensor *oldest = access->tensor->oldest;
  if (unit->function && unit->function->is_called && !oldest->step &&
      oldest->block == op_body(unit->root, 0))
    return LAST_POSITION;
  const Region *region = oldest->block->region;
  while (region->op != unit->root && op_runs_regions_once(region->op))
    region = region->op->block->region;
  return last_unknown_access_in(unit, access, region);
}

// No op is known to wait for a task. Only one that reads this function's own buffer, and whose
// token cannot reach a caller, must be over by the last op that might.
static Position end_of_task(Unit *unit, const Access *access) {
  if (!tensor_is_allocated_here(access->tensor) ||
      (unit->function && unit->function->passes_handles))
    return LAST_POSITION;
  const Op *outermost = access->step->op;
  while (op_parent(outermost) != unit->root)
    outermost = op_parent(outermost);
  Position last = last_unknown_access_in(unit, access, outermost->block->region);
  return last ? last : LAST_POSITION;
}

// From the op on, and in all of each cycle whose end the hold reaches.
static void find_hold(Unit *unit, Event *hold) {
  const Access *access = hold->access;
  const Op *op = access->step->op;
  hold->fates = access->fates;
  if (access->flags & ACCESS_ESCAPES) {
    BufferHold buffer = buffer_hold(unit_lifetimes(unit), &op->results[access->result]);
    hold->end = buffer.end;
    hold->fates |= buffer.fates;
  }
  if (hold->fates & (FATE_ESCAPED | FATE_KEPT_BY_CALLER))
    hold->end = LAST_POSITION;
  else if (hold->fates & FATE_DETACHED)
    hold->end = position_later(hold->end, end_of_task(unit, access));
  else if (access->fates & FATE_LENT)
    hold->end = position_later(hold->end, end_of_loan(unit, access));
  Interval own = access->step->interval, repeated = extent_until(unit->order, op, hold->end);
  // Its class is complete by now, so a cycle that starts before all of it makes a new buffer each
  // time.
  if (access->flags & ACCESS_LEAVES)
    repeated = order_extent(
        unit->order, op, position_before_carrying(unit->order, class_of(access->tensor)->earliest));
  hold->start = repeated.start < own.start        ? repeated.start
                : access->flags & ACCESS_CAPTURED ? own.start + MOMENT_AFTER
                                                  : own.end;
  hold->end = position_later(hold->end, position_later(repeated.end, own.end + 1));
  // A window that is made in the cycle tells where a tensor lies only within one iteration.
  const Window *root = hold->window->root;
  if (repeated.start < own.start && hold->window->birth >= repeated.start)
    hold->window = root->birth < repeated.start ? root : everything(unit);
}

Event *access_free_event(Unit *unit, const Access *access) {
  if (!(unit->all_flags & ACCESS_FREES) || !access->use)
    return NULL;
  Event event = {access->step->interval.start + MOMENT_WRITE,
                 LAST_POSITION,
                 EVENT_FREED,
                 .window = everything(unit),
                 .tensor = access->tensor,
                 .access = access,
                 .fates = FATE_FREED};
  if (access->flags & ACCESS_FREES)
    return new_event(unit, event);
  const Cycle *cycle =
      order_cycle_after(block_order(unit->order, access->step->block), access->tensor->time);
  if (!cycle || !access->target)
    return NULL;
  return new_event(unit,
                   (Event){cycle->interval.start, cycle->interval.end, EVENT_REUSED,
                           .window = event.window, .tensor = access->tensor, .access = access});
}

// The op whose runs of the user would all reach the buffer. Options cannot vouch for a payload,
// since the op around it may be reading or writing that same buffer.
static const Op *op_sharing_buffer(const Unit *unit, const Access *access) {
  if (!access->use || !access->step->may_race)
    return NULL;
  Reach reach = reach_of(unit, access);
  return unit->options->check_parallel_regions ? reach.parallel : reach.payload;
}

Event *access_hold_event(Unit *unit, const Access *access) {
  Event hold = {.window = access->window, .tensor = access->tensor, .access = access};
  const Op *parallel = op_sharing_buffer(unit, access);
  if (parallel && (access->target || (access->flags & ACCESS_WRITES))) {
    hold.kind = EVENT_RACE;
    hold.start = op_interval(unit->order, parallel).start + MOMENT_AFTER;
    hold.end = op_interval(unit->order, parallel).end;
  } else if (access->flags & ACCESSES_HOLDING) {
    hold.kind = EVENT_ESCAPE;
    find_hold(unit, &hold);
  } else {
    return NULL;
  }
  return new_event(unit, hold);
}
