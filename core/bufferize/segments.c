// Turns uses into the events that alias classes hold.
#include "core/bufferize/classes.h"

#include "core/bufferize/model.h"
#include "core/ir/signature.h"

// Views of an escaped buffer are followed this far; beyond that it counts as escaped for good.
enum { ESCAPED_VIEWS = 64 };

static Event *new_event(Unit *unit, Event event) {
  return arena_copy(&unit->ctx->scratch, &event, sizeof event);
}

static Interval interval_of(const Unit *unit, const Op *op) {
  return unit->timeline.ops[op->id];
}

static Reach reach_of(const Unit *unit, const Access *access) {
  Interval interval = access->step->interval;
  Time end = interval.end - 1;
  if (access->flags & (ACCESS_WRITES | ACCESS_CLAIMS | ACCESS_RETURNS))
    end = interval.start + MOMENT_BEFORE;
  else if (access->flags & ACCESS_ENTERS || access->pattern)
    end = interval.start + MOMENT_AFTER;
  const Block *definition = access->tensor->block;
  if (definition == access->step->block)
    return (Reach){.end = end, .anchor = access->step->op, .definition = definition};
  return timeline_reach(&unit->timeline, definition, access->step->op, end);
}

// Of a view, only the part that it shows is needed.
static const Window *needed_window(const Access *access) {
  return access_only_views(access) ? access->window : access->tensor->window;
}

static void add_read(Unit *unit, const Access *access, Time start, Reach reach) {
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
  Time covered = 0;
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

// Undefined contents may change at any time, except while a parallel loop reads them, which would
// be a race, or a callee, which counts on what it writes being apart from its other arguments.
static void add_undefined_reads(Unit *unit, const Tensor *tensor) {
  for (const Access *use = tensor->uses; use; use = use->next_use) {
    guard_poll(&unit->ctx->guard);
    if (!use->use || !access_needs_contents(use))
      continue;
    Reach reach = reach_of(unit, use);
    if (reach.parallel && reach.parallel->info->row->flow == FLOW_PARALLEL) {
      add_read(unit, use, interval_of(unit, reach.parallel).start, reach);
    } else if ((use->step->traits & OP_CALL) && !(use->flags & ACCESS_WRITES)) {
      Interval call = use->step->interval;
      add_read(unit, use, call.start, (Reach){.end = call.end - 1});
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
  class->first_result = NO_POSITION;
  Event whole = {.window = tensor->window, .tensor = tensor};
  if (tensor->read_only) {
    class->read_only = tensor->step || tensor->is_foreign;
    whole.kind = EVENT_READ_ONLY;
    whole.end = END_OF_TIME;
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
  if (tensor->undefined)
    add_undefined_reads(unit, tensor);
  else
    add_reads(unit, tensor);
}

void classes_begin(Unit *unit) {
  const Window *any_constant = window_root(unit->ctx, WINDOW_BUFFER, 0);
  AliasClass *classes = ARENA_ARRAY(&unit->ctx->scratch, AliasClass, unit->tensors.count);
  SWEEP (i, &unit->ctx->guard, unit->tensors) {
    unit->tensors.items[i]->class = &classes[i];
    begin_class(unit, unit->tensors.items[i], any_constant);
  }
}

Event *access_write_event(Unit *unit, const Access *access) {
  if (!(access->flags & (ACCESS_WRITES | ACCESS_CLAIMS)))
    return NULL;
  Time moment = access->step->interval.start + MOMENT_WRITE;
  return new_event(unit, (Event){.start = moment,
                                 .end = moment,
                                 .kind = EVENT_WRITE,
                                 .window = access->window,
                                 .tensor = access->tensor,
                                 .access = access});
}

// The last moment at which a memref, or a view of it, is used.
static Time escape_end(Unit *unit, const Value *memref) {
  const Value *views[ESCAPED_VIEWS] = {memref};
  Time end = 0;
  for (uint32_t next = 0, count = 1; next < count; next++)
    FOR_EACH_USE (use, views[next]) {
      const Op *user = use->op;
      if (op_has(user, OP_TERMINATOR))
        return END_OF_TIME;
      Reach reach =
          timeline_reach(&unit->timeline, value_block(memref), user, interval_of(unit, user).end);
      end = reach.end > end ? reach.end : end;
      for (uint32_t i = 0; i < user->result_count; i++) {
        const Value *result = &user->results[i];
        bool may_alias = type_is_tensor_like(result->type) || type_is_buffer(result->type);
        if (!may_alias || (op_result_marks(user, i) & MARK_ALLOC))
          continue;
        if (count == ESCAPED_VIEWS || type_is_tensor_like(result->type) || user->region_count)
          return END_OF_TIME;
        views[count++] = result;
      }
    }
  return end;
}

// From when on writes to the access's buffer may follow it: those earlier in a loop do, unless each
// iteration has a buffer of its own.
static Time first_later_moment(const Unit *unit, const Access *access, Time earliest) {
  Time moment = access->step->interval.start;
  for (const Op *op = access->step->op; op != unit->root; op = op_parent(op)) {
    RegionFlow flow = op_parent(op)->info->row->flow;
    Time start = interval_of(unit, op_parent(op)).start;
    bool repeats = op_parent(op) != unit->root && flow != FLOW_ONCE && flow != FLOW_BRANCH;
    const BlockTime *block = &unit->timeline.blocks[op->block->id];
    if (block->region_has_loops || (repeats && earliest <= block->interval.start))
      moment = start;
  }
  return moment;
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
  } else if (access->flags & ACCESS_ESCAPES) {
    hold.kind = EVENT_ESCAPE;
    hold.end = escape_end(unit, op->results);
    // A memref that cannot be followed may be carried into the next iteration.
    Time first = hold.end == END_OF_TIME ? first_later_moment(unit, access, 0) : END_OF_TIME;
    hold.start = first < interval_of(unit, op).start ? first : interval_of(unit, op).end;
  } else if (access->flags & ACCESS_LEAVES) {
    hold.kind = EVENT_ESCAPE;
    hold.start = first_later_moment(unit, access, class_of(access->tensor)->earliest);
    hold.end = END_OF_TIME;
  }
  return hold.end > hold.start ? new_event(unit, hold) : NULL;
}
