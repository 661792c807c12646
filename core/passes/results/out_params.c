// buffer-results-to-out-params. See docs/passes/buffer-results-to-out-params.md.
#include "core/buffers/buffer_type.h"
#include "core/buffers/emit.h"
#include "core/ir/cause.h"
#include "core/ir/layout.h"
#include "core/ir/report.h"
#include "core/passes/deallocation/ownership.h"
#include "core/passes/function_filter.h"
#include "core/passes/results/functions.h"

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
  if (result->twin != TWIN_NONE)
    return NULL;
  if (result->sharing_shows)
    return "it may share memory that changes after a call, so a copy would not be the same";
  if (functions->frees && function->calls.count && (result->sharing & BORROWED))
    return "the module frees its buffers, and callers would not free this one";
  if (functions->frees && (result->sharing & SHARED_WITH_RESULT))
    return "the module frees its buffers, and this one may be in the allocation of another result";
  return NULL;
}

static bool choose_results(const Functions *functions, const Function *function,
                           const Options *options) {
  Context *ctx = functions->ctx;
  const Op *op = function->op;
  bool by_default = op_body(op, 0) && (options->modify_public_functions || !symbol_is_public(op));
  if (!op_is(op, "func.func") ||
      !function_is_selected(ctx, "buffer-results-to-out-params", &options->filter, op, by_default))
    return false;
  bool any = false;
  for (uint32_t i = 0; i < function->type->results.count; i++) {
    if (!type_is_buffer(function->type->results.items[i]))
      continue;
    const char *reason = reason_to_stay(functions, function, i);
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
    buffers[i] = emit_new_buffer(&builder, type, sizes.items, hoists ? result->alignment : 0);
  }
  builder = builder_after(ctx, remove_call_results(functions, call, buffers));
  for (uint32_t i = 0; functions->frees && i < call->result_count; i++)
    if (buffers[i] && callee->results[i].twin != TWIN_NONE)
      emit_free(&builder, emit_base_buffer(&builder, buffers[i]));
}

// Bodies

// One operand of one return, as it was before calls were rewritten.
typedef struct Returned {
  Origin origin;
  Sharing sharing;
  bool is_in_place;
} Returned;

typedef struct Conversion {
  const Function *function;
  Returned *returned; // By return, then by result.
} Conversion;

static Conversion plan_conversion(const Functions *functions, const Function *function) {
  size_t count = function->type->results.count;
  Returned *returned =
      ARENA_ARRAY(&functions->ctx->scratch, Returned, function->returns.count * count);
  for (uint32_t r = 0; function->has_origins && r < function->returns.count; r++)
    for (uint32_t i = 0; i < count; i++) {
      Value *value = op_operand(function->returns.items[r], i);
      returned[r * count + i] =
          (Returned){buffer_origin(functions, value), buffer_sharing(functions, value)};
    }
  return (Conversion){function, returned};
}

// NULL if the buffer is no allocation, or if that has been hoisted already.
static Op *allocation_of(const Functions *functions, const Returned *returned) {
  Value *source = returned->origin.source;
  const Value *replacement = source ? ptr_map_get(&functions->replacements, source) : NULL;
  Op *op = replacement ? replacement->op : source ? source->op : NULL;
  if (op && replacement && op_is(op, "memref.cast"))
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
  if (type->layout || !cast_is_certain(ctx, plain, out->type) ||
      (out->type->layout && symbol_is_public(function->op)))
    return NULL;
  if (!reshaped && memref_cast_is_legal(ctx, out->type, type))
    return emit_cast(builder, out, type);
  ValueVec sizes = {0};
  for (uint32_t i = 0; i < allocation->operand_count; i++)
    VEC_PUSH(&ctx->scratch, &sizes, op_operand(allocation, i));
  return emit_contiguous_view(builder, out, type, sizes.items);
}

static bool hoist(Context *ctx, const Conversion *conversion, const Returned *returned,
                  Op *allocation, Value *out, const Options *options) {
  if (!may_hoist(options, allocation->results[0].type) ||
      (returned->sharing & (FREED | SHARED_WITH_MEMORY)))
    return false;
  Builder builder = builder_before(ctx, allocation);
  Value *view = view_as_allocation(&builder, conversion->function, out, allocation,
                                   returned->origin.reshaped);
  if (view) {
    value_replace_uses(allocation->results, view);
    op_erase(allocation);
  }
  return view != NULL;
}

// The out-parameter may stand for one allocation on each path, and that must run once or leave
// nothing of an earlier run in reach.
static void hoist_result(const Functions *functions, const Conversion *conversion, uint32_t index,
                         Value *out, const Options *options) {
  const Function *function = conversion->function;
  size_t stride = function->type->results.count;
  Returned *first = &conversion->returned[index];
  bool is_common = function->returns.count > 0;
  for (uint32_t r = 1; r < function->returns.count; r++)
    is_common &= first[r * stride].origin.source == first->origin.source &&
                 first[r * stride].origin.reshaped == first->origin.reshaped;
  Op *common = is_common ? allocation_of(functions, first) : NULL;
  bool is_hoisted = common &&
                    (common->block == op_body(function->op, 0) || !(first->sharing & HANDED_ON)) &&
                    hoist(functions->ctx, conversion, first, common, out, options);
  for (uint32_t r = 0; r < function->returns.count; r++) {
    Returned *returned = &first[r * stride];
    Op *own = allocation_of(functions, returned);
    returned->is_in_place =
        is_hoisted || (own && own->block == function->returns.items[r]->block &&
                       hoist(functions->ctx, conversion, returned, own, out, options));
  }
}

// Whether it fell to callers to free the result.
static bool was_callers(const Functions *functions, const Function *function,
                        const Result *result) {
  return functions->frees && result->twin == TWIN_NONE &&
         !(result->sharing & (SHARED | BORROWED)) &&
         (result->caller_may_free || !function->calls.count);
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

static void convert_body(const Functions *functions, const Conversion *conversion,
                         const Options *options) {
  Context *ctx = functions->ctx;
  const Function *function = conversion->function;
  Types results = function->type->results;
  Value **outs = ARENA_ARRAY(&ctx->scratch, Value *, results.count);
  for (uint32_t i = 0; i < results.count; i++) {
    if (!function->results[i].is_removed)
      continue;
    outs[i] =
        block_add_argument(ctx, op_body(function->op, 0), results.items[i], function->op->loc);
    // Callers go on using the twin, so that is where the buffer has to be.
    if (function->results[i].twin == TWIN_NONE)
      hoist_result(functions, conversion, i, outs[i], options);
  }
  for (uint32_t r = 0; r < function->returns.count; r++) {
    guard_poll(&ctx->guard);
    Op *exit = function->returns.items[r];
    const Returned *returned = &conversion->returned[(size_t)r * results.count];
    Builder builder = builder_before(ctx, exit);
    for (uint32_t i = 0; i < results.count; i++)
      if (outs[i] && !returned[i].is_in_place)
        copy_out(builder, op_operand(exit, i), outs[i], i, options);
    for (uint32_t i = 0; i < results.count; i++)
      if (outs[i] && !returned[i].is_in_place &&
          was_callers(functions, function, &function->results[i]))
        emit_free(&builder, emit_base_buffer(&builder, op_operand(exit, i)));
  }
}

static void run(Context *ctx, Op *root, const void *chosen) {
  const Options *options = chosen;
  Functions functions;
  functions_collect(&functions, ctx, root);
  functions_find_origins(&functions, true);
  functions_find_sharing(&functions);
  VEC(Conversion) conversions = {0};
  for (uint32_t i = 0; i < functions.all.count; i++) {
    Function *function = functions.all.items[i];
    function->loses_results = choose_results(&functions, function, options);
    if (function->loses_results)
      VEC_PUSH(&ctx->scratch, &conversions, plan_conversion(&functions, function));
  }
  // Calls go first, so that the buffers which they gain can be hoisted in turn.
  for (uint32_t i = 0; i < functions.calls.count; i++) {
    const Function *callee = function_of(&functions, functions.calls.items[i]);
    if (callee->loses_results)
      convert_call(&functions, callee, functions.calls.items[i], options);
  }
  for (uint32_t c = 0; c < conversions.count; c++) {
    const Function *function = conversions.items[c].function;
    if (op_body(function->op, 0))
      convert_body(&functions, &conversions.items[c], options);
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
    .options = option_rows,
    .option_count = COUNT_OF(option_rows),
    .options_size = sizeof(Options),
    .run = run,
};
