// Windows are found before any decision, as if nothing were copied. A copy only moves a tensor to a
// buffer of its own, so what windows say holds under any decisions: tensors with one window
// coincide or do not overlap at all, and disjoint windows never overlap.
#include "core/bufferize/unit.h"

enum { SWEEPS = 8 };

static const Window *access_window(Unit *unit, Access *access) {
  access->window = access->slice ? window_sliced(unit->windows, access->tensor->window,
                                                 access->tensor->type, access->slice)
                                 : access->tensor->window;
  return access->window;
}

// What all sources agree on, or NULL. Until a loop is seen to drift, its way back is ignored.
static const Window *agreed_window(const Tensor *tensor) {
  const Window *agreed = NULL;
  for (const Access *source = tensor->sources; source; source = source->next_source) {
    if (source->flags & ACCESS_REPEATS)
      continue;
    if (agreed && source->tensor->window != agreed)
      return NULL;
    agreed = source->tensor->window;
  }
  return tensor->drifts ? NULL : agreed;
}

// A window that is made in a loop may have other sizes in each iteration. A result has those of the
// last, so they get names of their own.
static const Window *after_loop(Unit *unit, const Tensor *result, const Window *window) {
  return window->birth >= result->step->interval.start && type_is_tensor(window->type) &&
                 !type_has_static_shape(window->type)
             ? window_reshaped(unit->windows, window, window->type)
             : window;
}

static const Window *window_of(Unit *unit, const Tensor *tensor) {
  const Window *window = NULL;
  switch (tensor->definition) {
  case DEFINED_FRESH:
    return window_root(unit->ctx, WINDOW_BUFFER, tensor->time, tensor->type);
  case DEFINED_OUTSIDE:
    return window_root(unit->ctx, WINDOW_BUFFER, 0, tensor->type);
  case DEFINED_TWIN:
    return after_loop(unit, tensor, tensor->twin->window);
  case DEFINED_SAME:
    return tensor->sources->tensor->window;
  case DEFINED_PASSED:
    return tensor->passed->tensor->window;
  case DEFINED_RESHAPED:
    window = window_reshaped(unit->windows, tensor->sources->tensor->window, tensor->type);
    break;
  case DEFINED_SLICED:
    window = access_window(unit, tensor->sources);
    if (tensor->type->rank != tensor->sources->tensor->type->rank)
      window = window_reshaped(unit->windows, window, tensor->type);
    break;
  case DEFINED_JOINED:
    window = agreed_window(tensor);
    if (window && tensor->step &&
        block_order(unit->order, tensor->sources->step->block)->region_has_cycles)
      window = after_loop(unit, tensor, window);
    break;
  case DEFINED_UNKNOWN:
    break;
  }
  return window ? window : window_root(unit->ctx, WINDOW_ANY, tensor->time, tensor->type);
}

static void unsettle(Unit *unit, TensorVec *pending, Tensor *tensor) {
  if (tensor && !tensor->unsettled) {
    tensor->unsettled = true;
    VEC_PUSH(&unit->ctx->scratch, pending, tensor);
  }
}

void unit_spread_unsettled(Unit *unit) {
  TensorVec pending = {0};
  SWEEP (i, &unit->ctx->guard, unit->tensors) {
    if (unit->tensors.items[i]->unsettled)
      VEC_PUSH(&unit->ctx->scratch, &pending, unit->tensors.items[i]);
  }
  while (pending.count) {
    guard_poll(&unit->ctx->guard);
    const Tensor *tensor = VEC_POP(&pending);
    unsettle(unit, &pending, tensor->twin);
    for (const Access *use = tensor->uses; use; use = use->next_use)
      unsettle(unit, &pending, use->target);
  }
}

// Marks the loops that come back with another window, and tells whether there were any. Offsets
// that are sizes of tensors can hand a change on to other buffers, so in the end all loops drift.
static bool find_drift(Unit *unit, unsigned sweep) {
  if (!(unit->all_flags & ACCESS_REPEATS))
    return false;
  bool found = false;
  SWEEP (i, &unit->ctx->guard, unit->accesses) {
    const Access *access = unit->accesses.items[i];
    Tensor *carried = access->target;
    if ((access->flags & ACCESS_REPEATS) && !carried->drifts &&
        (sweep == 2 * SWEEPS || access->tensor->window != carried->window)) {
      found = carried->drifts = true;
      carried->unsettled |= sweep >= SWEEPS;
    }
  }
  if (!found || sweep < SWEEPS)
    return found;
  unit_spread_unsettled(unit);
  SWEEP (i, &unit->ctx->guard, unit->accesses) {
    const Access *access = unit->accesses.items[i];
    if (access->flags & ACCESS_REPEATS)
      access->target->drifts |= access->target->unsettled;
  }
  return true;
}

static const Window *window_of_value(const void *unit, const Value *value) {
  const Tensor *tensor = unit_tensor(unit, value);
  return tensor ? tensor->window : NULL;
}

void unit_find_windows(Unit *unit) {
  Context *ctx = unit->ctx;

  unsigned sweep = 0;
  do {
    unit->windows = window_finder(unit->order, window_of_value, unit);
    SWEEP (i, &ctx->guard, unit->tensors) {
      Tensor *tensor = unit->tensors.items[i];
      tensor->window = window_of(unit, tensor);
      if (tensor->window->parent && !tensor->window->birth)
        ((Window *)tensor->window)->birth = tensor->time;
    }
  } while (find_drift(unit, ++sweep));
  SWEEP (i, &ctx->guard, unit->accesses) {
    Access *access = unit->accesses.items[i];
    if (!access->target || access->target->definition != DEFINED_SLICED)
      access_window(unit, access);
  }
}
