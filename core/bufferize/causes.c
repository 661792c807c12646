#include "core/bufferize/causes.h"

#include "core/analysis/explain.h"
#include "core/bufferize/model.h"
#include "core/ir/report.h"
#include "core/ir/spelling.h"

const Cause *step_cause(const Unit *unit, const Step *step) {
  Context *ctx = unit->ctx;
  if (!ctx->causes)
    return NULL;
  const char *name = step->op->info->name.data;
  if (step->met_bound)
    return cause_new(ctx, CAUSE_ANALYSIS_LIMIT,
                     "the analysis reached its bound on work before it could make a loop reuse the "
                     "buffer that '%s' needs",
                     name);
  if ((step->model->traits & MODEL_ASKS_FOR_COPY) && step->access_count)
    return cause_new(ctx, CAUSE_REQUESTED, "'%s' asks for a copy", name);
  return cause_new(ctx, CAUSE_NEW_TENSOR, "'%s' makes a new tensor", name);
}

const Cause *slice_cause(const Unit *unit, const Access *source) {
  Context *ctx = unit->ctx;
  if (!ctx->causes)
    return NULL;
  const Op *op = source->step->op;
  Cause *cause = cause_new(ctx, CAUSE_SLICE, "'%s' puts operand #%u into a slice of another buffer",
                           op->info->name.data, use_index(source->use));
  const Tensor *tensor = source->tensor, *contents = tensor->contents;
  cause_note(ctx, cause, ROLE_DEFINITION, value_loc(tensor->value), "the source is defined here");
  // Only a whole tensor that this function computes could have been computed somewhere else.
  if (contents->step && contents->definition != DEFINED_OUTSIDE &&
      tensor->window->whole == contents->window->whole)
    cause_note(ctx, cause, ROLE_FIX, op->loc,
               "to avoid the copy, compute the source in place in that slice of the destination");
  return cause;
}

const Cause *copy_back_cause(const Unit *unit, const Access *yielded, bool through_spare) {
  Context *ctx = unit->ctx;
  Cause *cause =
      cause_new(ctx, CAUSE_LOOP_CARRIED,
                through_spare ? "operand #%u lies in a buffer that the loop is about to refill"
                              : "operand #%u is not in the buffer that the loop carries for it",
                use_index(yielded->use));
  cause_note(ctx, cause, ROLE_DEFINITION, value_loc(yielded->tensor->value),
             "the next value is defined here");
  cause_note(ctx, cause, ROLE_FIX, op_parent(yielded->step->op)->loc,
             "to avoid the copy, update this loop's own argument in place, or set "
             "allow-return-allocs-from-loops");
  return cause;
}

static const char *layout_fix(const Unit *unit, const Op *user, const Tensor *source,
                              const Type *given, const Type *wanted) {
  const Tensor *contents = source ? source->contents : NULL;
  if (given->memory_space != wanted->memory_space)
    return "put both in one memory space";
  if (op_has(user, OP_CALL) || unit_returns_at(unit, user))
    return "let the signature take any layout, as with "
           "function-boundary-type-conversion=fully-dynamic-layout-map";
  if (contents && contents->stays_tensor)
    return "set unknown-type-conversion=identity-layout-map";
  if (contents && source->window->whole == source->window->root && !source->window->root->birth)
    return "have callers pass contiguous buffers, with "
           "function-boundary-type-conversion=identity-layout-map";
  return "give it a tensor that has a whole buffer to itself";
}

const Cause *layout_cause(const Unit *unit, const Step *step, uint32_t position, const Type *given,
                          const Type *wanted) {
  Context *ctx = unit->ctx;
  if (!ctx->causes)
    return NULL;
  const Op *user = step->op;
  const Access *access = step_access(step, position);
  if (given == wanted)
    return cause_new(ctx, CAUSE_LAYOUT,
                     "'%s' needs operand #%u to be contiguous, and an unranked buffer may not be",
                     user->info->name.data, position);
  Cause *cause =
      cause_new(ctx, CAUSE_LAYOUT, "'%s' needs operand #%u as %s, and it is %s",
                user->info->name.data, position, type_text(ctx, wanted), type_text(ctx, given));
  cause_note(ctx, cause, ROLE_FIX, user->loc, "to avoid the copy, %s",
             layout_fix(unit, user, access ? access->tensor : NULL, given, wanted));
  return cause;
}

static void find_causes(Unit *unit) {
  SWEEP (i, &unit->ctx->guard, unit->accesses) {
    const Access *access = unit->accesses.items[i];
    if ((!access->copied_type && !access->copies_result) || access_is_dropped(access))
      continue;
    const Type *wanted = access->copies_result ? access->target->buffer_type : access->wanted;
    const Cause *cause = access->step->met_bound && !access->in_place
                             ? step_cause(unit, access->step)
                         : access->in_place && !access->met_bound
                             ? layout_cause(unit, access->step, use_index(access->use),
                                            access->tensor->buffer_type, wanted)
                             : refusal_cause(unit, access);
    *ptr_map_slot(&unit->ctx->scratch, &unit->causes, access) = (Cause *)cause;
  }
}

void unit_warn_of_bounds(const Unit *unit) {
  const Access *first = NULL;
  uint32_t count = 0;
  for (uint32_t i = 0; unit->met_bound && i < unit->accesses.count; i++)
    if (unit->accesses.items[i]->met_bound && !count++)
      first = unit->accesses.items[i];
  if (first)
    report_emit(unit->ctx,
                report_new(unit->ctx, SEVERITY_WARNING, DIAG_BUFFERIZE, first->step->op->loc,
                           "the analysis reached its bound on work, so %u operand%s from here on "
                           "may be copied needlessly [analysis-limit]",
                           count, plural(count)));
  for (uint32_t i = 0; unit->met_bound && i < unit->steps.count; i++)
    if (unit->steps.items[i]->met_bound) {
      report_emit(unit->ctx, report_new(unit->ctx, SEVERITY_WARNING, DIAG_BUFFERIZE,
                                        unit->steps.items[i]->op->loc,
                                        "the analysis reached its bound on work, so loops from "
                                        "here on may allocate in each iteration [analysis-limit]"));
      break;
    }
}

void unit_explain(Unit *unit) {
  if (unit->ctx->causes)
    find_causes(unit);
  for (uint32_t i = 0; unit->ctx->explains_types && i < unit->tensors.count; i++) {
    const Tensor *tensor = unit->tensors.items[i];
    if (tensor->value && tensor->buffer_type)
      explain_buffer_type(unit->ctx, unit->root, tensor->value, tensor->buffer_type);
  }
}
