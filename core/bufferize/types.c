// Gives each tensor a buffer type, finds the operands that must be copied because their type does
// not fit, and then works out which tensors are certain to share a buffer.
#include "core/bufferize/calls.h"

#include "core/ir/layout.h"
#include "core/ir/report.h"
#include "core/ir/spelling.h"

#include <assert.h>

// A loop that still disagrees with its own type after this many sweeps gets the widest.
enum { SWEEPS = 8 };

const Type *access_buffer_type(const Access *access) {
  if (access->wanted)
    return access->wanted;
  return access->copied_type ? access->copied_type : access->tensor->buffer_type;
}

static const Type *wanted_type(Unit *unit, const Access *access, const Type *given) {
  const Step *step = access->step;
  if (!step->model || (access->flags & ACCESS_CAPTURED))
    return NULL;
  if (step->traits & OP_CALL)
    return step->callee->type->inputs.items[use_index(access->use)];
  if ((step->traits & OP_RETURN_LIKE) && block_parent(step->block) == unit->root)
    return function_infers_results(unit->program, unit->function)
               ? NULL
               : unit->function->type->results.items[use_index(access->use)];
  if (access->target && access->target->definition == DEFINED_JOINED)
    return access->target->buffer_type;
  return step->model->operand_type ? step->model->operand_type(unit, access, given) : NULL;
}

// Some views are copied after they are taken: a slice because it is smaller, a cast from an
// unranked buffer because its rank is known, and a load because it has no operand.
static bool copies_result(const Access *access) {
  const Tensor *target = access->flags & ACCESS_CAPTURED ? NULL : access->target;
  if (access->in_place || !target || !access->use)
    return !access->in_place && target;
  return target->definition == DEFINED_SLICED ||
         (target->definition == DEFINED_SAME && access_only_views(access) &&
          access->tensor->type->rank == UNRANKED && target->type->rank != UNRANKED);
}

// The type of a copy of the view, if its new encoding asks for another memory space. Otherwise
// NULL.
static const Type *moved_view_type(Unit *unit, const Access *access) {
  const Tensor *view = access->target;
  if (!view || !view->step || !tensor_is_view(view) || !access_only_views(access) ||
      !view->type->encoding || view->type->encoding == access->tensor->type->encoding)
    return NULL;
  const Type *type = result_type_near_operand(unit, view);
  return type->memory_space != access->tensor->buffer_type->memory_space ? type : NULL;
}

static const Type *copy_type(const Unit *unit, const Access *access, const Type *wanted) {
  const Tensor *tensor = access->tensor;
  return buffer_type_of_copy(unit, access->step->op->loc, tensor->type, tensor->buffer_type,
                             wanted);
}

// The models of built-in ops know memrefs alone.
static void require_memref(const Unit *unit, const Step *step, const Type *type) {
  if (!type_is_memref(type) && step->model &&
      !(step->model->traits & (MODEL_CONTROL_FLOW | MODEL_ANY_BUFFER)))
    fail_op(unit->ctx, DIAG_BUFFERIZE, step->op, "has no form on buffers of type %s",
            type_text(unit->ctx, type));
}

// An unranked type does not say how the elements lie, so only the op that made the buffer can.
static bool may_be_scattered(const Tensor *tensor) {
  if (tensor->buffer_type->rank != UNRANKED || tensor->definition == DEFINED_RESHAPED)
    return false;
  if (tensor->definition != DEFINED_SAME)
    return true;
  const Type *source = access_buffer_type(tensor->sources);
  return source->rank == UNRANKED || source->layout;
}

static void fit_operand(Unit *unit, Access *access) {
  access->copies_result = copies_result(access) || moved_view_type(unit, access);
  const Type *given = access->tensor->buffer_type;
  if (!access->use || !given)
    return;
  bool stays = access->in_place || access->copies_result;
  const Type *offered = stays ? given : copy_type(unit, access, NULL);
  if (!(access->flags & ACCESS_CAPTURED))
    require_memref(unit, access->step, offered);
  access->wanted = wanted_type(unit, access, offered);
  bool fits = !access->wanted || cast_is_certain(unit->ctx, given, access->wanted);
  if (access->target && access->target->definition == DEFINED_RESHAPED)
    fits &= !may_be_scattered(access->tensor);
  access->copied_type = stays && fits ? NULL : copy_type(unit, access, access->wanted);
}

static const Type *agree(const Unit *unit, const Tensor *tensor, const Type *first,
                         const Type *second) {
  Context *ctx = unit->ctx;
  if (!first || !second || first == second)
    return first ? first : second;
  const Type *chosen = hooks_resolve_mismatch(ctx, value_loc(tensor->value), first, second);
  if (chosen)
    return chosen;
  if (!type_is_memref(first) || !type_is_memref(second) ||
      first->memory_space != second->memory_space)
    fail_at(ctx, DIAG_BUFFERIZE, value_loc(tensor->value),
            "inconsistent %s: this tensor would be %s or %s",
            type_is_memref(first) && type_is_memref(second) ? "memory spaces" : "buffer types",
            type_text(ctx, first), type_text(ctx, second));
  return buffer_type_fully_dynamic(ctx, first);
}

// The ways back into a loop have their types only once the sweep has passed its body. Sources are
// listed from the last to the first.
static const Type *joined_type(Unit *unit, const Tensor *tensor, bool with_repeats) {
  const Type *joined = NULL;
  for (const Access *source = tensor->sources; source; source = source->next_source)
    if (with_repeats || !(source->flags & ACCESS_REPEATS))
      joined = agree(unit, tensor,
                     source->in_place ? source->tensor->buffer_type : copy_type(unit, source, NULL),
                     joined);
  assert(joined);
  // Iterations insert into slices of the very buffer, so a copy has to come before the loop.
  if (tensor_is_shared_by_iterations(tensor) && !memref_strides(unit->ctx, joined))
    return buffer_type_like(unit->ctx, joined, joined);
  return agree(unit, tensor, tensor->loop_type, joined);
}

static const Type *result_type(Unit *unit, const Tensor *tensor) {
  const Step *step = tensor->step;
  if (step->traits & OP_CALL)
    return call_result_type(unit, tensor);
  if (tensor->sources)
    fit_operand(unit, tensor->sources);
  if (step->model->result_type)
    return step->model->result_type(unit, tensor);
  if (tensor->sources && tensor->sources->use)
    return access_buffer_type(tensor->sources);
  return buffer_type_for(
      unit->program, step->op->loc, tensor->type,
      tensor->definition == DEFINED_FRESH ? BUFD_PLACE_ALLOCATION : BUFD_PLACE_CONSTANT, NULL);
}

static bool needs_buffer(const Tensor *tensor) {
  const Access *use = tensor->uses;
  while (use && !use->step->model)
    use = use->next_use;
  return use != NULL;
}

static void choose_type(Unit *unit, Tensor *tensor, bool is_last_sweep) {
  if (tensor_is_captured(tensor)) {
    fit_operand(unit, tensor->sources);
    tensor->buffer_type = access_buffer_type(tensor->sources);
  } else if (tensor->definition == DEFINED_JOINED) {
    tensor->buffer_type = joined_type(unit, tensor, false);
  } else if (tensor->definition == DEFINED_TWIN) {
    tensor->buffer_type =
        is_last_sweep ? tensor->twin->buffer_type : joined_type(unit, tensor->twin, true);
  } else if (tensor->step && tensor->step->model) {
    tensor->view_type = result_type(unit, tensor);
    require_memref(unit, tensor->step, tensor->view_type);
    bool copied = tensor->is_snapshot || (tensor->sources && tensor->sources->copies_result);
    const Type *moved = copied && tensor->sources ? moved_view_type(unit, tensor->sources) : NULL;
    tensor->buffer_type = copied ? buffer_type_of_copy(unit, tensor->step->op->loc, tensor->type,
                                                       tensor->view_type, moved)
                                 : tensor->view_type;
  } else if (tensor->value && !tensor->buffer_type && needs_buffer(tensor)) {
    tensor->buffer_type = buffer_type_for(unit->program, value_loc(tensor->value), tensor->type,
                                          BUFD_PLACE_UNKNOWN_OP, NULL);
  }
}

static bool is_way_back(const Access *access) {
  return (access->flags & ACCESS_REPEATS) && access == access->target->sources;
}

static void find_unsettled_types(Unit *unit) {
  SWEEP (i, &unit->ctx->guard, unit->tensors)
    unit->tensors.items[i]->unsettled = false;
  SWEEP (i, &unit->ctx->guard, unit->accesses) {
    Tensor *carried = unit->accesses.items[i]->target;
    if (is_way_back(unit->accesses.items[i]))
      carried->unsettled = joined_type(unit, carried, true) != carried->buffer_type;
  }
  unit_spread_unsettled(unit);
}

// Tells whether any loop's type turned out too narrow.
static bool widen_loops(Unit *unit, bool give_up) {
  if (!(unit->all_flags & ACCESS_REPEATS))
    return false;
  if (give_up)
    find_unsettled_types(unit);
  bool changed = false;
  SWEEP (i, &unit->ctx->guard, unit->accesses) {
    const Access *access = unit->accesses.items[i];
    if (!is_way_back(access))
      continue;
    Tensor *carried = access->target;
    const Type *type = joined_type(unit, carried, true);
    if (give_up && carried->unsettled && type_is_memref(type) && memref_strides(unit->ctx, type))
      type = buffer_type_fully_dynamic(unit->ctx, type);
    if (type != carried->buffer_type) {
      carried->loop_type = type;
      changed = true;
    }
  }
  return changed;
}

static const Tensor *origin_through(const Access *access) {
  return access->copied_type || access->copies_result ? NULL : access->tensor->origin;
}

bool access_copies_onto_itself(const Access *write) {
  const Access *source = write->copies;
  return origin_through(write) && origin_through(write) == origin_through(source) &&
         source->tensor->window->whole == write->window->whole;
}

// A loop's argument is an origin of its own, since the body is seen before its way back.
static const Tensor *joined_origin(const Tensor *tensor, bool loop_has_ended) {
  const Tensor *agreed = NULL;
  for (const Access *source = tensor->sources; source; source = source->next_source) {
    const Tensor *origin = origin_through(source);
    if (source->flags & ACCESS_REPEATS) {
      if (!loop_has_ended || origin != tensor)
        return NULL;
    } else if (!origin || (agreed && origin != agreed)) {
      return NULL;
    } else {
      agreed = origin;
    }
  }
  return agreed;
}

static const Tensor *origin_of(const Tensor *tensor) {
  if (tensor->is_snapshot)
    return NULL;
  switch (tensor->definition) {
  case DEFINED_SAME:
  case DEFINED_RESHAPED:
  case DEFINED_SLICED:
    return origin_through(tensor->sources);
  case DEFINED_PASSED:
    // Deallocation has the callee return a clone, so a later write would miss the operand.
    return !tensor->written &&
                   tensor->step->callee->summary->results[tensor->value->index].base.kind !=
                       TWIN_NONE
               ? origin_through(tensor->passed)
               : NULL;
  case DEFINED_JOINED:
    return joined_origin(tensor, false);
  case DEFINED_TWIN: {
    // Behind the test of a while loop lies the argument that the loop carries.
    const Tensor *carried = tensor->twin->origin;
    bool is_own = carried->definition == DEFINED_JOINED && carried->value && !carried->step &&
                  block_parent(carried->block) == tensor->step->op;
    const Tensor *first = is_own ? joined_origin(carried, true) : NULL;
    return first ? first : carried;
  }
  case DEFINED_FRESH:
  case DEFINED_OUTSIDE:
  case DEFINED_UNKNOWN:
    break;
  }
  return NULL;
}

void unit_choose_types(Unit *unit) {
  unsigned sweep = 0;
  for (; sweep == 0 || (sweep <= SWEEPS && widen_loops(unit, sweep == SWEEPS)); sweep++)
    SWEEP (i, &unit->ctx->guard, unit->tensors) {
      ir_look_ahead(unit->tensors.items[i]->value);
      choose_type(unit, unit->tensors.items[i], sweep == SWEEPS);
    }
  SWEEP (i, &unit->ctx->guard, unit->accesses) {
    Access *access = unit->accesses.items[i];
    fit_operand(unit, access);
    if (sweep > SWEEPS && access->in_place && access->copied_type && access->tensor->unsettled)
      unit->met_bound = access->met_bound = true;
  }
  SWEEP (i, &unit->ctx->guard, unit->tensors) {
    Tensor *tensor = unit->tensors.items[i];
    const Tensor *origin = origin_of(tensor);
    tensor->origin = origin ? origin : tensor;
  }
}
