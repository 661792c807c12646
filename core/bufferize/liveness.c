// Which tensors hold anything, which are needed, and which will be written. None of it depends on
// what is decided later.
#include "core/bufferize/unit.h"

bool access_needs_contents(const Access *access) {
  if (access->flags & ACCESS_READS)
    return true;
  const Tensor *target = access->target;
  if (!(access->flags & ACCESS_KEEPS) || !target)
    return false;
  bool reaches_twin = target->twin && !(access->flags & ACCESS_ITERATES);
  return target->needed || (reaches_twin && target->twin->needed);
}

static void find_contents(Tensor *tensor) {
  tensor->contents = tensor;
  if (!tensor->sources || tensor->twin || tensor->refilled)
    return;
  tensor->undefined = true;
  for (const Access *source = tensor->sources; source; source = source->next_source)
    tensor->undefined &=
        access_only_views(source) && !(source->flags & ACCESS_REPEATS) && source->tensor->undefined;
  if (tensor->definition != DEFINED_JOINED && access_only_views(tensor->sources))
    tensor->contents = tensor->sources->tensor->contents;
}

static bool hands_on_unchanged(const Access *access) {
  return access->use &&
         !(access->flags & (ACCESS_WRITES | ACCESS_FREES | ACCESS_ENTERS | ACCESS_REPEATS));
}

static void find_oldest(Tensor *tensor) {
  tensor->oldest = tensor;
  for (const Access *source = tensor->sources; source && !tensor->twin;
       source = source->next_source)
    if (hands_on_unchanged(source) && source->tensor->oldest->time < tensor->oldest->time)
      tensor->oldest = source->tensor->oldest;
}

static bool writes(const Access *access) {
  const Tensor *target = access->target;
  if (access->flags & ACCESS_COPIED)
    return false;
  return (access->flags & (ACCESS_WRITES | ACCESS_FREES)) ||
         (target && (target->written || (target->twin && target->twin->written)));
}

static bool mingles_through(const Access *access) {
  const Tensor *target = access->target;
  return target && (target->mingles || !tensor_is_view(target) || target->sources->next_source);
}

static void note_access(Unit *unit, TensorVec *changed, const Access *access) {
  Tensor *tensor = access->tensor;
  bool needed = tensor->needed || access_needs_contents(access);
  bool written = tensor->written || writes(access);
  bool mingles = tensor->mingles || mingles_through(access);
  if (needed == tensor->needed && written == tensor->written && mingles == tensor->mingles)
    return;
  tensor->mingles = mingles;
  tensor->needed = needed;
  tensor->written = written;
  VEC_PUSH(&unit->ctx->scratch, changed, tensor);
}

// A tensor changes at most three times, so this is linear.
static void propagate_backwards(Unit *unit) {
  TensorVec changed = {0};
  SWEEP_BACK (i, &unit->ctx->guard, unit->accesses) {
    note_access(unit, &changed, unit->accesses.items[i]);
    while (changed.count) {
      guard_poll(&unit->ctx->guard);
      const Tensor *tensor = VEC_POP(&changed);
      // Operands flow only to the first of the results that may share their buffer.
      if (tensor->written && tensor->shares_with && !tensor->shares_with->written) {
        tensor->shares_with->written = true;
        VEC_PUSH(&unit->ctx->scratch, &changed, tensor->shares_with);
      }
      if (tensor->definition == DEFINED_TWIN)
        tensor = tensor->twin;
      for (const Access *source = tensor->sources; source; source = source->next_source)
        note_access(unit, &changed, source);
    }
  }
}

static bool only_repeats(const Step *yield) {
  for (uint32_t i = 0; i < yield->access_count; i++)
    if (!(yield->accesses[i].flags & ACCESS_REPEATS))
      return false;
  return true;
}

// A loop that only permutes buffers which it has claimed keeps them apart in every iteration.
static void find_siblings(Unit *unit, const Step *yield) {
  PtrMap owners = {0};
  for (uint32_t i = 0; i < yield->access_count; i++) {
    const Tensor *carried = yield->accesses[i].target;
    if (carried->drifts && carried->written)
      *ptr_map_slot(&unit->ctx->scratch, &owners, carried->window) = (void *)carried;
  }
  for (uint32_t i = 0; owners.count && i < yield->access_count; i++) {
    const Access *access = &yield->accesses[i];
    if (!access->target->drifts || !access->target->written)
      continue;
    void **owner = ptr_map_slot(&unit->ctx->scratch, &owners, access->tensor->window);
    if (!*owner)
      return;
    *owner = NULL;
  }
  for (uint32_t i = 0; owners.count && i < yield->access_count; i++) {
    const Tensor *carried = yield->accesses[i].target;
    if (carried->drifts && carried->written)
      ((Window *)carried->window)->siblings = yield;
  }
}

static void claim_for_loops(Unit *unit) {
  SWEEP (i, &unit->ctx->guard, unit->accesses) {
    Access *access = unit->accesses.items[i];
    if ((access->flags & ACCESS_ENTERS) && access->target->written)
      access->flags |= ACCESS_CLAIMS;
  }
  SWEEP (i, &unit->ctx->guard, unit->steps) {
    const Step *step = unit->steps.items[i];
    if (step->access_count && (step->traits & OP_RETURN_LIKE) && only_repeats(step))
      find_siblings(unit, step);
  }
}

// Such a slice cannot be written in place. Inserting it again with the same strides would be
// undefined if they did repeat an element, so a program that does that promises that they do not.
static void copy_repeating_slices(Unit *unit) {
  PtrMap inserted = {0};
  AccessVec views = {0};
  SWEEP (i, &unit->ctx->guard, unit->accesses) {
    Access *access = unit->accesses.items[i];
    if (!access->slice || !slice_may_repeat(access->slice))
      continue;
    if (access->flags & ACCESS_WRITES)
      *ptr_map_slot(&unit->ctx->scratch, &inserted, access->window) = access;
    else
      VEC_PUSH(&unit->ctx->scratch, &views, access);
  }
  for (uint32_t i = 0; i < views.count; i++) {
    Access *view = views.items[i];
    const Access *insertion = ptr_map_get(&inserted, view->window);
    if (insertion && (insertion->step->block == view->step->block ||
                      (insertion->step->traits & OP_IN_TERMINATOR)))
      continue;
    view->flags |= view->target->written ? ACCESS_COPIED : 0;
    view->target->may_repeat = !view->target->written;
  }
}

static void find_loans(Unit *unit) {
  SWEEP_BACK (i, &unit->ctx->guard, unit->accesses) {
    Access *access = unit->accesses.items[i];
    if (!hands_on_unchanged(access) || !((access->fates & (FATE_LENT | FATE_DETACHED)) ||
                                         (access->target && access->target->is_lent)))
      continue;
    access->tensor->is_lent = true;
    access->flags |= ACCESS_LENDS;
    unit->all_flags |= ACCESS_LENDS;
  }
}

void unit_find_liveness(Unit *unit) {
  bool has_repeating_slices = false;
  SWEEP (i, &unit->ctx->guard, unit->tensors) {
    Tensor *tensor = unit->tensors.items[i];
    find_contents(tensor);
    find_oldest(tensor);
    tensor->needed = tensor_is_shared_by_iterations(tensor);
  }
  SWEEP (i, &unit->ctx->guard, unit->accesses) {
    Access *access = unit->accesses.items[i];
    if (access->slice && (access->flags & ACCESS_WRITES) &&
        access->window == access->tensor->window)
      access->flags &= ~(AccessFlags)ACCESS_KEEPS;
    has_repeating_slices |= access->slice && slice_may_repeat(access->slice);
  }
  propagate_backwards(unit);
  if (unit->all_flags & ACCESS_KEPT)
    find_loans(unit);
  if (has_repeating_slices)
    copy_repeating_slices(unit);
  if (unit->all_flags & (ACCESS_ENTERS | ACCESS_REPEATS))
    claim_for_loops(unit);
}
