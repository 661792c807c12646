// Turns uses into the events that alias classes hold.
#include "core/bufferize/classes.h"

#include "core/bufferize/model.h"
#include "core/ir/signature.h"

static Event *new_event(Unit *unit, Event event) {
  return arena_copy(&unit->ctx->scratch, &event, sizeof event);
}

static Interval interval_of(const Unit *unit, const Op *op) {
  return unit->order->ops[op->id];
}

static Reach reach_of(const Unit *unit, const Access *access) {
  Interval interval = access->step->interval;
  Position end = interval.end - 1;
  if (access->flags &
      (ACCESS_WRITES | ACCESS_FREES | ACCESS_CLAIMS | ACCESS_RETURNS | ACCESS_CAPTURED))
    end = interval.start + MOMENT_BEFORE;
  else if (access->flags & ACCESS_ENTERS || access->pattern)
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

// Uses are listed from the last to the first, so one that needs everything on every path usually
// makes the segments of the others redundant.
static void add_reads(Unit *unit, const Tensor *tensor) {
  Position covered = 0;
  for (const Access *use = tensor->uses; use; use = use->next_use) {
    guard_poll(&unit->ctx->guard);
    if (!use->use || !access_needs_contents(use))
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

static bool takes_buffers(const Op *op) {
  bool any = false;
  for (uint32_t i = 0; i < op->operand_count && !any; i++)
    any = type_is_buffer(op_operand_type(op, i));
  return any;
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
      add_read(unit, use, interval_of(unit, reach.parallel).start, reach);
    } else if (!(use->flags & (ACCESS_WRITES | ACCESS_ENTERS)) &&
               ((use->step->traits & OP_CALL) || (!use->pattern && !use->target))) {
      Interval op = use->step->interval;
      // A buffer of the program may have been made from this tensor at any time before.
      add_read(unit, use,
               (unit->all_flags & ACCESS_ESCAPES) && takes_buffers(use->step->op) ? tensor->time
                                                                                  : op.start,
               (Reach){.end = op.end - 1});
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
  class->earliest = tensor->read_only || tensor->definition == DEFINED_OUTSIDE ? 0 : tensor->time;
  class->first_result = NO_INDEX;
  class->first_free = LAST_POSITION;
  if (tensor->may_repeat || (tensor->read_only && (tensor->step || tensor->stays_tensor)))
    class->origins = ORIGIN_CONSTANT;
  Event whole = {.window = tensor->window, .tensor = tensor};
  if (tensor->read_only) {
    whole.kind = EVENT_READ_ONLY;
    whole.end = LAST_POSITION;
    whole.window = root->kind == WINDOW_BUFFER ? root : any_constant;
    class_add(unit, class, new_event(unit, whole));
  }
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

// From when on writes to the access's buffer may follow it: those earlier in a cycle that starts
// after `defined` do.
static Position first_later_moment(const Unit *unit, const Access *access, Position defined) {
  const Cycle *cycle = order_cycle_after(block_order(unit->order, access->step->block), defined);
  return cycle ? cycle->interval.start : access->step->interval.end;
}

// While the op's result, a buffer, gives access to the tensor's.
static void hold_for_buffer(Unit *unit, Event *hold) {
  const Lifetimes *lifetimes = unit_lifetimes(unit);
  const Lifetime *lifetime = lifetime_of(lifetimes, hold->access->step->op->results);
  Fates fates = lifetime->node->fates;
  bool outlives = fates & (FATES_OUTLIVING | FATE_UNFINISHED);
  Position named_from = outlives || (fates & FATE_DETACHED)
                            ? 0
                            : position_before_carrying(unit->order, lifetime->first_alias);
  hold->start = first_later_moment(unit, hold->access, named_from);
  hold->end =
      outlives ? LAST_POSITION
               : position_later(live_range_of(lifetimes, lifetime).end,
                                order_extent(unit->order, hold->access->step->op, named_from).end);
  hold->fates = (outlives ? FATE_ESCAPED : 0) | (fates & (FATE_LENT | FATE_SHARED) ? FATE_LENT : 0);
}

// Until the last op in the region that may reach what unknown code has kept, or 0 if none follows.
static Position last_unknown_access_in(Unit *unit, const Access *access, const Region *region) {
  Interval scope = region_interval(unit->order, region);
  Position last = last_position_in(&unit_lifetimes(unit)->graph->unknown_accesses,
                                   (Interval){access->step->interval.end, scope.end});
  return last ? order_extent(unit->order, order_op_at(unit->order, last), scope.start).end : 0;
}

static bool returns_handles(const Unit *unit) {
  Types results = unit->function ? unit->function->tensor_type->results : (Types){0};
  for (uint32_t i = 0; i < results.count; i++)
    if (results.items[i]->kind == TYPE_DIALECT && !type_is_tensor_like(results.items[i]))
      return true;
  return false;
}

static void hold_for_task(Unit *unit, Event *hold) {
  const Op *task = hold->access->step->op;
  while (op_parent(task) != unit->root)
    task = op_parent(task);
  Position last = last_unknown_access_in(unit, hold->access, task->block->region);
  hold->start = first_later_moment(unit, hold->access, 0);
  hold->start = hold->start < hold->access->step->interval.start
                    ? hold->start
                    : hold->access->step->interval.start + MOMENT_AFTER;
  hold->end = last && !returns_handles(unit)
                  ? position_later(last, order_extent(unit->order, hold->access->step->op, 0).end)
                  : LAST_POSITION;
  hold->fates = hold->end == LAST_POSITION ? FATE_ESCAPED : 0;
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

Event *access_hold_event(Unit *unit, const Access *access) {
  const Op *op = access->step->op;
  Event hold = {.window = access->window, .tensor = access->tensor, .access = access};
  if (!access->use)
    return NULL;
  const Op *parallel = unit->options->check_parallel_regions && access->step->may_race
                           ? reach_of(unit, access).parallel
                           : NULL;
  if (parallel && (access->target || (access->flags & ACCESS_WRITES))) {
    hold.kind = EVENT_RACE;
    hold.start = interval_of(unit, parallel).start + MOMENT_AFTER;
    hold.end = interval_of(unit, parallel).end;
    return new_event(unit, hold);
  }
  hold.kind = EVENT_ESCAPE;
  if (access->flags & ACCESS_ESCAPES) {
    hold_for_buffer(unit, &hold);
  } else if (access->flags & ACCESS_CAPTURED) {
    hold_for_task(unit, &hold);
  } else if (access->flags & (ACCESS_LEAVES | ACCESS_KEPT)) {
    bool is_kept = access->flags & ACCESS_KEPT;
    hold.start = first_later_moment(
        unit, access,
        is_kept ? 0 : position_before_carrying(unit->order, class_of(access->tensor)->earliest));
    hold.end = LAST_POSITION;
    hold.fates = is_kept ? FATE_ESCAPED : 0;
  } else if (access->flags & ACCESS_LENT) {
    hold.start = interval_of(unit, op).end;
    hold.end = position_later(hold.start + 1,
                              last_unknown_access_in(unit, access, access->tensor->block->region));
    hold.fates = FATE_LENT;
  }
  return hold.end > hold.start || hold.fates ? new_event(unit, hold) : NULL;
}
