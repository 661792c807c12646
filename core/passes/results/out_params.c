// buffer-results-to-out-params. See docs/passes/buffer-results-to-out-params.md.
#include "core/buffers/buffer_type.h"
#include "core/buffers/emit.h"
#include "core/ir/cause.h"
#include "core/ir/edit.h"
#include "core/ir/layout.h"
#include "core/ir/report.h"
#include "core/passes/function_filter.h"
#include "core/passes/results/survey.h"

typedef struct Options {
  FunctionFilter filter;
  bool add_result_attr, hoist_dynamic_allocs, hoist_static_allocs, modify_public_functions;
} Options;

// Which results go

static bool sizes_are_known(const Type *type, const Result *result) {
  for (int32_t dim = 0; dim < type->rank; dim++)
    if (type->shape[dim] == DYNAMIC && !(result->sizes && result->sizes[dim]))
      return false;
  return type->rank != UNRANKED;
}

// A function that may free its argument may also give it back, and a caller go on using that.
static bool may_not_be_new(const Function *function, uint32_t index) {
  return function->summary->results[index].origins & (ORIGIN_BORROWED | ORIGIN_ARGUMENT);
}

// NULL if the result can become an out-parameter.
static const char *reason_to_stay(const Functions *functions, const Function *function,
                                  uint32_t index) {
  const Type *type = function->type->results.items[index];
  const Result *result = &function->results[index];
  if (function->other_user)
    return "the function is used other than by calls";
  if (op_attribute(function->op, RETURNS_OWNERSHIP_ATTRIBUTE))
    return "the function also returns who owns it";
  if (!sizes_are_known(type, result))
    return "no caller can work out its size from the arguments";
  if (!buffer_type_can_be_allocated(functions->ctx, type))
    return "no buffer with its layout can be allocated";
  Hazards hazards = hazards_in(function, result->hazards);
  hazards |= hazards & HAZARD_INDIRECT ? functions->indirect : 0;
  if (hazards & HAZARD_INVALID)
    return "it may be poison, freed or loaded from a place that is not set, so it cannot be copied";
  // Callers outside the module have asked for a copy of all its elements.
  if ((hazards & HAZARD_IRREGULAR) && function->calls.count)
    return "it may overlap itself or reach past its allocation, so a copy would not be the same";
  if (result->twin.kind != TWIN_NONE)
    return result->may_be_in_flight && symbol_is_public(function->op)
               ? "a copy could race with a thread, a task or a transfer"
               : NULL;
  if (function->summary && (function->summary->results[index].holds & HOLDS_BUFFERS) &&
      !type_holds_buffers(type) && type_is_memref(type))
    return "a view has stored buffers in it, which a copy of its bytes would not hold";
  if (result->is_widened && !result->is_whole)
    return "a caller looks at its layout or its address, or at the rest of its allocation";
  if (result->sharing_shows)
    return "it may share memory that changes after a call, so a copy would not be the same";
  if (function->summary && may_not_be_new(function, index) && function->calls.count &&
      (result->is_freed || result->has_freeing_caller))
    return "the module frees its buffers, and callers would not free this one";
  if (result->is_freed && result->shares_with_result)
    return "the module frees its buffers, and this one may be in the allocation of another result";
  return NULL;
}

static bool is_candidate(Context *ctx, const Op *function, const void *chosen) {
  const Options *options = chosen;
  bool by_default =
      op_body(function, 0) && (options->modify_public_functions || !symbol_is_public(function));
  return function_is_selected(ctx, "buffer-results-to-out-params", &options->filter, function,
                              by_default);
}

static bool choose_results(const Functions *functions, const Function *function,
                           const Options *options) {
  Context *ctx = functions->ctx;
  const Op *op = function->op;
  if (!is_candidate(ctx, op, options))
    return false;
  bool any = false;
  const char **reasons = ARENA_ARRAY(&ctx->scratch, const char *, function->type->results.count);
  for (uint32_t i = function->type->results.count; i-- > 0;) {
    Twin twin = function->results[i].twin;
    const char *own = type_is_buffer(function->type->results.items[i])
                          ? reason_to_stay(functions, function, i)
                          : NULL;
    reasons[i] = own ? own : reasons[i];
    if (reasons[i] && twin.kind == TWIN_RESULT)
      reasons[twin.index] = "another result that stays is the same buffer";
  }
  for (uint32_t i = 0; i < function->type->results.count; i++) {
    if (!type_is_buffer(function->type->results.items[i]))
      continue;
    const char *reason = reasons[i];

    function->results[i].is_removed = !reason;
    any |= !reason;
    if (!reason)
      continue;
    Diagnostic *warning = report_new(ctx, SEVERITY_WARNING, DIAG_BUFFERIZE, op->loc,
                                     "result %u of @%.*s stays a result: %s", i,
                                     STR_ARG(symbol_name(op)->text), reason);
    if (function->other_user)
      report_note(ctx, warning, function->other_user->loc, "it is used here");
    report_emit(ctx, warning);
  }
  return any;
}

// Callers

static bool may_hoist(const Options *options, const Type *allocated) {
  return type_dynamic_dims(allocated) ? options->hoist_dynamic_allocs
                                      : options->hoist_static_allocs;
}

static void convert_call(Functions *functions, const Function *callee, Op *call,
                         const Options *options) {
  Context *ctx = functions->ctx;
  Builder builder = builder_before(ctx, call);
  Value **buffers = ARENA_ARRAY(&ctx->scratch, Value *, call->result_count);
  bool hoists = options->hoist_static_allocs || options->hoist_dynamic_allocs;
  PtrMap emitted = {0};
  for (uint32_t i = 0; i < call->result_count; i++) {
    const Result *result = &callee->results[i];
    const Type *type = call->results[i].type;
    if (!result->is_removed)
      continue;
    ValueVec sizes = {0};
    for (int32_t dim = 0; dim < type->rank; dim++)
      if (type->shape[dim] == DYNAMIC)
        VEC_PUSH(&ctx->scratch, &sizes, formula_emit(&builder, result->sizes[dim], call, &emitted));
    builder.cause =
        cause_new(ctx, CAUSE_OUT_PARAM, "the caller provides the buffer for result #%u", i);
    buffers[i] = emit_new_buffer(&builder, type, sizes.items,
                                 hoists || result->is_widened ? result->alignment : 0);
  }
  builder = builder_after(ctx, remove_call_results(functions, call, buffers));
  for (uint32_t i = 0; i < call->result_count; i++)
    if (buffers[i] && callee->results[i].twin.kind != TWIN_NONE &&
        (callee->results[i].is_freed || callee->results[i].has_freeing_caller))
      emit_free(&builder, emit_base_buffer(&builder, buffers[i]));
}

// Bodies

// NULL if the buffer is no allocation, or if that has been hoisted already.
static Op *allocation_of(const Functions *functions, const Returned *returned) {
  Value *source = returned->source;
  const Value *replacement = source ? ptr_map_get(&functions->replacements, source) : NULL;
  Op *op = replacement ? replacement->op : source ? source->op : NULL;
  if (op && replacement && op_is_view(op) && (op_operand_marks(op, 0) & MARK_SAME))
    op = op_operand(op, 0)->op;
  return op && op->block && op_is_allocation(functions->ctx, op) ? op : NULL;
}

// The out-parameter with the allocation's type, or NULL if it may not have that layout.
static Value *view_as_allocation(Builder *builder, const Function *function, Value *out,
                                 const Op *allocation, bool reshaped) {
  Context *ctx = builder->ctx;
  const Type *type = allocation->results[0].type;
  if (out->type == type && !reshaped)
    return out;
  // Only the callers in sight are known to pass the identity layout.
  const Type *plain = buffer_type_like(ctx, out->type, out->type);
  if (!type_is_memref(type) || type->layout || type->memory_space != out->type->memory_space ||
      !cast_is_certain(ctx, plain, out->type) ||
      (out->type->layout && symbol_is_public(function->op)))
    return NULL;
  if (!reshaped && memref_cast_is_legal(ctx, out->type, type))
    return emit_cast(builder, out, type);
  return emit_contiguous_view(builder, out, type, op_operand_values(ctx, allocation).items);
}

static bool hoist(Context *ctx, const Survey *survey, const Returned *returned, Op *allocation,
                  Value *out, const Options *options) {
  if (!may_hoist(options, allocation->results[0].type) ||
      (returned->fates &
       (FATE_FREED | FATE_HELD | FATE_DETACHED | FATE_KEPT_BY_CALLER | FATE_ESCAPED)))
    return false;
  Builder builder = builder_before(ctx, allocation);
  Value *view =
      view_as_allocation(&builder, survey->function, out, allocation, returned->is_reshaped);
  if (view) {
    value_replace_uses(allocation->results, view);
    op_erase(allocation);
  }
  return view != NULL;
}

// The out-parameter may stand for one allocation on each path, and that must run once or leave
// nothing of an earlier run in reach.
static void hoist_result(const Functions *functions, const Survey *survey, uint32_t index,
                         Value *out, const Options *options) {
  const Function *function = survey->function;
  size_t stride = function->type->results.count;
  Returned *first = &survey->returned[index];
  bool is_common = function->returns.count > 0;
  for (uint32_t r = 1; r < function->returns.count; r++)
    is_common &= first[r * stride].source == first->source &&
                 first[r * stride].is_reshaped == first->is_reshaped;
  Op *common = is_common ? allocation_of(functions, first) : NULL;
  bool is_hoisted =
      common && (common->block == op_body(function->op, 0) || !(first->fates & FATE_HANDED_ON)) &&
      hoist(functions->ctx, survey, first, common, out, options);
  for (uint32_t r = 0; r < function->returns.count; r++) {
    Returned *returned = &first[r * stride];
    Op *own = allocation_of(functions, returned);
    returned->is_in_place =
        is_hoisted || (own && own->block == function->returns.items[r]->block &&
                       hoist(functions->ctx, survey, returned, own, out, options));
  }
}

// Whether it fell to callers to free the result.
static bool was_callers(const Function *function, uint32_t index) {
  const Result *result = &function->results[index];
  return result->is_freed && result->twin.kind == TWIN_NONE && !may_not_be_new(function, index) &&
         !(function->summary->results[index].fates & (FATE_KEPT_BY_CALLER | FATE_UNFINISHED));
}

static void copy_out(Builder builder, Value *result, Value *out, uint32_t position,
                     const Options *options) {
  Cause *cause =
      cause_new(builder.ctx, CAUSE_OUT_PARAM,
                "result #%u is not computed in the buffer that the caller provides", position);
  cause_note(builder.ctx, cause, ROLE_DEFINITION, value_loc(result), "the result is defined here");
  cause_note(builder.ctx, cause, ROLE_FIX, builder.loc,
             "to avoid the copy, return a whole new buffer%s",
             options->hoist_static_allocs && options->hoist_dynamic_allocs
                 ? ""
                 : ", and set hoist-static-allocs and hoist-dynamic-allocs");
  builder.cause = cause;
  emit_copy(&builder, result, out);
}

// Callers in the module go on using the twin, and a private function has no others.
static bool copy_could_only_harm(const Functions *functions, const Function *function,
                                 uint32_t index) {
  return (functions->has_detached || functions->frees_arguments ||
          functions->summaries.has_concurrent_calls) &&
         function->results[index].twin.kind != TWIN_NONE && !symbol_is_public(function->op);
}

// Callers would have freed these, so deallocation must now.
static void unmark_adopted(const Functions *functions, Op *function) {
  if (!functions->summaries.adopted.count)
    return;
  WALK_OPS (op, functions->ctx, function)
    if (ptr_map_get(&functions->summaries.adopted, op))
      op_set_attribute(functions->ctx, op, MANUAL_ATTRIBUTE, NULL);
}

static void convert_body(const Functions *functions, const Survey *survey, const Options *options) {
  Context *ctx = functions->ctx;
  const Function *function = survey->function;
  Types results = function->type->results;
  Value **outs = ARENA_ARRAY(&ctx->scratch, Value *, results.count);
  unmark_adopted(functions, function->op);
  for (uint32_t i = 0; i < results.count; i++) {
    if (!function->results[i].is_removed)
      continue;
    outs[i] =
        block_add_argument(ctx, op_body(function->op, 0), results.items[i], function->op->loc);
    // Callers go on using the twin, so that is where the buffer has to be.
    if (function->results[i].twin.kind == TWIN_NONE)
      hoist_result(functions, survey, i, outs[i], options);
  }
  for (uint32_t r = 0; r < function->returns.count; r++) {
    guard_poll(&ctx->guard);
    Op *exit = function->returns.items[r];
    const Returned *returned = &survey->returned[(size_t)r * results.count];
    Builder builder = builder_before(ctx, exit);
    for (uint32_t i = 0; i < results.count; i++)
      if (outs[i] && !returned[i].is_in_place && !copy_could_only_harm(functions, function, i))
        copy_out(builder, op_operand(exit, i), outs[i], i, options);
    for (uint32_t i = 0; i < results.count; i++)
      if (outs[i] && !returned[i].is_in_place && was_callers(function, i))
        emit_free(&builder, emit_base_buffer(&builder, op_operand(exit, i)));
  }
}

static void run(Context *ctx, Op *root, const void *chosen) {
  const Options *options = chosen;
  Functions functions;
  if (!functions_collect(&functions, ctx, root, is_candidate, options))
    return;
  Surveys surveys = survey_results(&functions, root);
  for (uint32_t i = 0; i < functions.all.count; i++)
    functions.all.items[i]->loses_results =
        choose_results(&functions, functions.all.items[i], options);

  // Calls go first, so that the buffers which they gain can be hoisted in turn.
  for (uint32_t i = 0; i < functions.calls.count; i++) {
    const Function *callee = function_of(&functions, functions.calls.items[i]);
    if (callee->loses_results)
      convert_call(&functions, callee, functions.calls.items[i], options);
  }
  for (uint32_t c = 0; c < surveys.count; c++) {
    const Function *function = surveys.items[c].function;
    if (!function->loses_results)
      continue;
    if (op_body(function->op, 0))
      convert_body(&functions, &surveys.items[c], options);
    remove_function_results(ctx, function, true,
                            options->add_result_attr ? "bufferize.result" : NULL);
  }
}

#define FIELD(name) offsetof(Options, name)

static const PassOption option_rows[] = {
    {"add-result-attr", OPTION_BOOL, FIELD(add_result_attr),
     .summary = "Mark each out-parameter with bufferize.result"},
    EXCEPT_OPTION(FIELD(filter)),
    {"hoist-dynamic-allocs", OPTION_BOOL, FIELD(hoist_dynamic_allocs),
     .summary = "Use the out-parameter in place of a returned allocation of dynamic size"},
    {"hoist-static-allocs", OPTION_BOOL, FIELD(hoist_static_allocs),
     .summary = "Use the out-parameter in place of a returned allocation of static size"},
    {"modify-public-functions", OPTION_BOOL, FIELD(modify_public_functions),
     .summary = "Convert public functions too"},
    ONLY_OPTION(FIELD(filter)),
};

const Pass buffer_results_to_out_params_pass = {
    .name = "buffer-results-to-out-params",
    .summary = "Have callers pass in the buffers that functions return",
    .anchor = "builtin.module",
    PASS_OPTIONS(option_rows, Options),
    .run = run,
};
