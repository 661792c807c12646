// Decides, for each operand, whether it can use its tensor's buffer.
#include "core/bufferize/classes.h"

#include "core/ir/handoff.h"
#include "core/ir/report.h"

// A value for the next iteration that lies in buffers allocated during this one. No write to them
// can have harmed an older tensor, and no older write can have harmed them.
static bool is_new_this_iteration(const Unit *unit, const Access *access) {
  if (!access->target || !(access->flags & ACCESS_REPEATS) ||
      class_of(access->tensor)->is_held_over)
    return false;
  const BlockOrder *header = &unit->order->blocks[access->target->block->id];
  const BlockOrder *latch = &unit->order->blocks[access->step->block->id];
  return class_of(access->tensor)->earliest > header->interval.start &&
         (!access->step->op->successor_count || flow_dominates(header->node, latch->node));
}

// What an access adds to its class if it is in place. Any may be NULL.
enum { WRITE, HOLD, FREE, EVENT_COUNT };

static Conflict find_conflict(Unit *unit, const Access *access, Event *const *events) {
  // Undefined contents have no segment that would keep the buffers of two iterations apart.
  if (events[WRITE] && events[HOLD] &&
      (events[HOLD]->kind == EVENT_RACE ||
       (access->tensor->undefined && events[HOLD]->start < events[WRITE]->start)))
    return (Conflict){events[WRITE], events[HOLD]};
  AliasClass *own = class_of(access->tensor);
  AliasClass *target = access->target ? class_of(access->target) : own;
  // Stores to any global are kept once, and not in the class of each global.
  AliasClass *stores =
      unit->any_global && (own->has_global || target->has_global) ? unit->any_global->class : NULL;
  Conflict found = {0};
  for (size_t i = 0; i < EVENT_COUNT && !found.write; i++) {
    if (events[i])
      found = class_conflict(unit, own, events[i]);
    if (events[i] && !found.write && target != own)
      found = class_conflict(unit, target, events[i]);
    if (events[i] && !found.write && stores)
      found = class_conflict(unit, stores, events[i]);
  }
  if (found.write || is_new_this_iteration(unit, access))
    return found;
  found = classes_conflict(unit, own, target);
  if (found.write || !stores || own->has_global == target->has_global)
    return found;
  return classes_conflict(unit, stores, own->has_global ? target : own);
}

static _Noreturn void refuse(const Unit *unit, const Access *access) {
  Context *ctx = unit->ctx;
  const Op *op = access->step->op;
  const Event *segment = access->refused_segment;
  bool read_only = segment->kind == EVENT_READ_ONLY;
  Diagnostic *error = report_new(
      ctx, SEVERITY_ERROR, DIAG_BUFFERIZE, op->loc, "'%s' op " MUST_BE_IN_PLACE ", but %s",
      op->info->name.data,
      access->met_bound ? "the analysis reached its bound on work before it could allow that"
      : read_only       ? "that buffer is read-only"
                        : "the old contents are still needed");
  if (segment->tensor->value)
    report_note(ctx, error, value_loc(segment->tensor->value), "the contents are defined here");
  if (segment->access)
    report_note(ctx, error, segment->access->step->op->loc, "and used here");
  report_fail(ctx, error);
}

// Whether a write that is forced, and conflicts, can go to a new buffer all the same.
static bool may_move(const Unit *unit, const Access *access) {
  const Event *segment = access->refused_segment;
  bool is_in_payload = segment->kind == EVENT_RACE &&
                       op_flow(order_op_at(unit->order, segment->start)) != FLOW_PARALLEL;
  return access->target && (unit->copies_before_writes || is_in_payload ||
                            !tensor_names_a_buffer(unit, access->tensor));
}

static void decide(Unit *unit, Access *access) {
  guard_poll(&unit->ctx->guard);
  access->decided = true;
  access->in_place = !(access->flags & ACCESS_COPIED);
  if (!access->in_place ||
      (!access->target && !(access->flags & (ACCESS_WRITES | ACCESS_FREES | ACCESSES_HOLDING))))
    return;
  Event *events[] = {access_write_event(unit, access), access_hold_event(unit, access),
                     access_free_event(unit, access)};
  access->fates |= events[HOLD] ? events[HOLD]->fates : 0;
  // Whatever is given a buffer to write may do that for as long as it has it.
  if (events[WRITE] && events[HOLD] && !access->target &&
      ((access->flags & ACCESS_ESCAPES) || (access->fates & FATE_ESCAPED)))
    events[WRITE]->end = events[HOLD]->end;
  // A store comes before any load has joined its global, so the loads will give way to it.
  Conflict conflict =
      access->flags & ACCESS_STORES ? (Conflict){0} : find_conflict(unit, access, events);
  if (conflict.write) {
    access->in_place = false;
    access->refused_write = conflict.write;
    access->refused_segment = conflict.segment;
    access->met_bound = conflict.is_assumed;
    unit->met_bound |= conflict.is_assumed;
    if ((access->flags & ACCESS_FORCED) && !may_move(unit, access))
      refuse(unit, access);
    return;
  }
  if (events[HOLD] && events[HOLD]->kind == EVENT_ESCAPE)
    access->held = (Interval){events[HOLD]->start, events[HOLD]->end};
  for (size_t i = 0; i < EVENT_COUNT; i++)
    if (events[i])
      class_add(unit, class_of(access->tensor), events[i]);
  if (access->target)
    classes_merge(unit, class_of(access->tensor), class_of(access->target));
}

static void decide_flagged(Unit *unit, const AccessVec *order, AccessFlags flag) {
  if (!(unit->all_flags & flag))
    return;
  SWEEP (i, &unit->ctx->guard, *order) {
    if ((order->items[i]->flags & flag) && !order->items[i]->decided)
      decide(unit, order->items[i]);
  }
}

// Inner loops first: their headers come later.
static void decide_repeats(Unit *unit) {
  SWEEP_BACK (i, &unit->ctx->guard, unit->tensors) {
    for (Access *source = unit->tensors.items[i]->sources; source; source = source->next_source)
      if ((source->flags & ACCESS_REPEATS) && !source->decided)
        decide(unit, source);
  }
}

void unit_decide(Unit *unit) {
  classes_begin(unit);
  SWEEP (i, &unit->ctx->guard, unit->tensors) {
    const Tensor *tensor = unit->tensors.items[i];
    const Tensor *partner = tensor->twin ? tensor->twin : tensor->shares_with;
    if (partner)
      classes_merge(unit, class_of(tensor), class_of(partner));
  }
  // A result that is kept has no copy to fall back on, so all else gives way to it.
  for (uint32_t i = 0; (unit->all_flags & ACCESS_KEPT) && i < unit->accesses.count; i++)
    if (!unit->accesses.items[i]->use && (unit->accesses.items[i]->flags & ACCESS_KEPT))
      decide(unit, unit->accesses.items[i]);
  AccessVec order = decision_order(unit);
  decide_flagged(unit, &order, ACCESS_FORCED);
  // A copy that is made to be lent may end before the tensor does.
  decide_flagged(unit, &order, ACCESS_LENDS);
  decide_flagged(unit, &order, ACCESS_FREES);
  decide_flagged(unit, &order, ACCESS_EAGER);
  // Two kinds wait until it is known what else their buffers hold.
  SWEEP (i, &unit->ctx->guard, order) {
    if (!(order.items[i]->flags & (ACCESS_REPEATS | ACCESS_LEAVES)) && !order.items[i]->decided)
      decide(unit, order.items[i]);
  }
  if (unit->all_flags & ACCESS_REPEATS)
    decide_repeats(unit);
  decide_flagged(unit, &order, ACCESS_LEAVES);
}
