// buffer-results-to-out-params. See docs/passes/buffer-results-to-out-params.md.
#include "core/analysis/sharing.h"
#include "core/analysis/validity.h"
#include "core/buffers/buffer_type.h"
#include "core/buffers/emit.h"
#include "core/ir/cause.h"
#include "core/ir/edit.h"
#include "core/ir/layout.h"
#include "core/ir/report.h"
#include "core/passes/function_filter.h"
#include "core/passes/results/functions.h"

typedef struct Options {
  FunctionFilter filter;
  bool add_result_attr, hoist_dynamic_allocs, hoist_static_allocs, modify_public_functions;
} Options;

// What the functions do with their results

// One operand of one return, as it was before calls were rewritten.
typedef struct Returned {
  Value *source; // What it is, seen through casts and reshapes.
  bool is_reshaped, is_in_place;
  Fates fates; // Of the source.
} Returned;

// A buffer that a function gives to a callee.
typedef struct Operand {
  Function *callee;
  uint32_t slot;
  Hazards hazards;
} Operand;

typedef struct Survey {
  Function *function;
  Returned *returned;        // By return, then by result.
  ValueVec passed_on;        // Results of its callees that it may return.
  bool is_freed, is_widened; // What it has told those.
  VEC(Operand) operands;
  bool has_told_callees; // Of all that it has been given.
} Survey;

static int64_t alignment_of(const Functions *functions, const Value *buffer) {
  const Function *callee = buffer->op ? function_of(functions, buffer->op) : NULL;
  return callee                        ? callee->results[buffer->index].alignment
         : value_is_allocation(buffer) ? asked_alignment(buffer->op)
                                       : 0;
}

// A callee that has not been surveyed yet, as in a cycle, has no result that is.
static bool is_whole(const Functions *functions, const BufferNode *source) {
  const Function *callee = source->is_new ? function_of(functions, source->op) : NULL;
  return callee ? callee->results[source->value->index].is_whole
                : source->is_new && !source->value->type->layout &&
                      !op_has(source->op, OP_CALL | OP_INDIRECT_CALL);
}

static void survey_returns(const Functions *functions, Survey *survey, const BufferGraph *graph,
                           const Hazards *hazards) {
  const Function *function = survey->function;
  size_t count = function->type->results.count;
  BufferNode **same = graph_find_roots(graph, MARK_SAME),
             **reshaped = graph_find_roots(graph, MARK_SAME | MARK_RESHAPED);
  survey->returned =
      ARENA_ARRAY(&functions->ctx->scratch, Returned, function->returns.count * count);
  for (uint32_t r = 0; r < function->returns.count; r++)
    for (uint32_t i = 0; i < count; i++) {
      if (!type_is_buffer(function->type->results.items[i]))
        continue;
      uint32_t index = buffer_node(graph, op_operand(function->returns.items[r], i))->index;
      const BufferNode *source = reshaped[index];
      survey->returned[r * count + i] =
          (Returned){source->value, source != same[index], .fates = source->fates};
      function->results[i].hazards |= hazards[index];
      function->results[i].is_whole =
          (!r || function->results[i].is_whole) && is_whole(functions, source);
      if (alignment_of(functions, source->value) > function->results[i].alignment)
        function->results[i].alignment = alignment_of(functions, source->value);
    }
}

// Whether the function frees allocations other than those that say that they are special.
static bool frees_buffers(const BufferGraph *graph) {
  bool frees = op_attribute(graph->order->root, DEALLOCATED_ATTRIBUTE);
  for (uint32_t i = 0; !frees && (graph->all_fates & FATE_FREED) && i < graph->nodes.count; i++) {
    const BufferNode *node = graph->nodes.items[i];
    frees = node->is_new && (node->fates & FATE_FREED) && !op_attribute(node->op, MANUAL_ATTRIBUTE);
  }
  return frees;
}

static void survey_operands(Functions *functions, Survey *survey, const BufferGraph *graph,
                            const Hazards *hazards) {
  bool frees =
      (graph->all_fates & FATE_FREED) && !op_attribute(graph->order->root, DEALLOCATED_ATTRIBUTE);
  const Position *stale = frees ? find_first_frees(graph, false, 0) : NULL;
  for (uint32_t i = 0; i < graph->buffer_use_count; i++) {
    guard_poll(&functions->ctx->guard);
    const BufferUse *use = &graph->uses.items[i];
    bool is_call = op_has(use->op, OP_CALL | OP_INDIRECT_CALL);
    bool is_argument = use->node->origins & ORIGIN_ARGUMENT;
    // What a call frees may be another of its operands, and a freed argument may be another too.
    functions->frees_arguments |= (use->marks & MARK_FREE) && (is_call || is_argument);
    if (!is_call || !use->operand)
      continue;
    Function *callee = function_of(functions, use->op);
    Operand operand = {callee, argument_slot(use_index(use->operand)), hazards[use->node->index]};
    if (may_be_stale(stale, use->node, op_interval(graph->order, use->op).start))
      operand.hazards |= HAZARD_INVALID;
    functions->passed |= operand.hazards & HAZARDS_OWN;
    if (!callee)
      continue;
    callee->given[operand.slot] |= operand.hazards & HAZARDS_OWN;
    VEC_PUSH(&functions->ctx->scratch, &survey->operands, operand);
  }
}

static void survey_calls(Functions *functions, Survey *survey, const Lifetimes *lifetimes,
                         bool frees, const Hazards *hazards) {
  const Function *caller = survey->function;
  Callers callers = {!caller || caller->calls.count || caller->other_user};
  const BufferGraph *graph = lifetimes->graph;
  const bool *shown = find_shown_sharing(lifetimes, callers);
  survey_operands(functions, survey, graph, hazards);
  for (uint32_t c = 0; c < graph->calls.count; c++) {
    const Op *call = graph->calls.items[c];
    const Function *callee = function_of(functions, call);
    for (uint32_t i = 0; callee && i < call->result_count; i++) {
      if (!type_is_buffer(call->results[i].type))
        continue;
      Result *result = &callee->results[i];
      Fates fates = buffer_node(graph, &call->results[i])->fates;
      result->sharing_shows |=
          shown[call->results[i].id] && callee->summary &&
          (result->shares_with_result || result_may_share(&callee->summary->results[i]));
      result->may_be_in_flight |=
          result->twin.kind != TWIN_NONE &&
          (functions->summaries.has_concurrent_calls ||
           (class_of_node(buffer_node(graph, &call->results[i]))->class_fates & FATES_CONCURRENT));
      result->is_widened |= node_is_widened(buffer_node(graph, &call->results[i]), callers);
      result->is_freed |= (fates & FATE_FREED) != 0;
      result->has_freeing_caller |= frees;
      if (fates & FATE_RETURNED)
        VEC_PUSH(&functions->ctx->scratch, &survey->passed_on, &call->results[i]);
    }
  }
}

// `unit` is a function, or other code that may call one.
static Survey survey_unit(Functions *functions, Formulas *formulas, Op *unit) {
  Survey survey = {function_of(functions, unit)};
  Function *function = survey.function;
  bool has_results = function && function->summary;
  if (!has_results && !functions->calls.count)
    return survey;
  BufferGraph *graph =
      buffer_graph(&functions->summaries, order_of(functions->ctx, unit, UNREACHABLE_LAST));
  const Lifetimes *lifetimes = lifetimes_of(graph);
  const Hazards *hazards = find_hazards(functions, lifetimes);
  if (has_results) {
    survey_returns(functions, &survey, graph, hazards);
    find_result_sizes(functions, formulas, function, graph);
  }
  functions->has_detached |= (graph->all_fates & FATES_CONCURRENT) != 0;
  bool frees = frees_buffers(graph);
  for (uint32_t i = 0; has_results && i < function->type->results.count; i++)
    function->results[i].is_freed |= frees;
  if (graph->calls.count)
    survey_calls(functions, &survey, lifetimes, frees, hazards);
  return survey;
}

static Hazards hazards_of_results(const Function *function) {
  Hazards hazards = 0;
  for (uint32_t i = 0; i < function->type->results.count; i++)
    hazards |= function->results[i].hazards;
  return hazards & HAZARDS_OWN;
}

// A function of a cycle is surveyed before some of its callees, so whatever it returns or gives to
// a call may have the hazards of their results.
static void share_hazards(Functions *functions, const Survey *cycle, uint32_t count) {
  Hazards any = 0;
  for (const Survey *at = cycle; at != ITEMS_AFTER(cycle, count); at++)
    any |= hazards_of_results(at->function);
  functions->passed |= any;
  for (const Survey *at = cycle; at != ITEMS_AFTER(cycle, count); at++) {
    for (uint32_t i = 0; i < at->function->type->results.count; i++)
      at->function->results[i].hazards |= any;
    for (uint32_t i = 0; i < at->operands.count; i++)
      at->operands.items[i].hazards |= any;
  }
}

typedef VEC(Survey) Surveys;

// Callees come first.
static Surveys survey_functions(Functions *functions, Formulas *formulas) {
  Surveys surveys = {0};
  for (uint32_t g = 0; g < functions->groups.count; g++) {
    const CallGroup *group = &functions->groups.items[g];
    for (uint32_t i = 0; i < group->count; i++) {
      Op *op = group->functions[i];
      Survey survey = op_body(op, 0) ? survey_unit(functions, formulas, op)
                                     : (Survey){function_of(functions, op)};
      VEC_PUSH(&functions->ctx->scratch, &surveys, survey);
    }
    if (group->is_cycle)
      share_hazards(functions, VEC_END(&surveys) - group->count, group->count);
  }
  return surveys;
}

// Whoever frees or widens a function's results does so to what that passes on from its callees.
// What a function is given, it may give to those.
static void pass_down(const Functions *functions, Survey *surveys, uint32_t count) {
  Arena *scratch = &functions->ctx->scratch;
  PtrMap by_function = {0};
  VEC(Survey *) pending = {0};
  for (Survey *survey = surveys; survey != ITEMS_AFTER(surveys, count); survey++) {
    *ptr_map_slot(scratch, &by_function, survey->function) = survey;
    for (uint32_t slot = 0; survey->function->other_user && slot < ARGUMENT_SLOTS; slot++)
      survey->function->given[slot] |= functions->passed;
    VEC_PUSH(scratch, &pending, survey);
  }
  while (pending.count) {
    guard_poll(scratch->guard);
    Survey *survey = VEC_POP(&pending);
    bool tells = add_flag(&survey->has_told_callees, true), changed = false;
    for (uint32_t i = 0; tells && i < survey->operands.count; i++) {
      Operand operand = survey->operands.items[i];
      if (!add_flags(&operand.callee->given[operand.slot],
                     hazards_in(survey->function, operand.hazards)))
        continue;
      Survey *callee = ptr_map_get(&by_function, operand.callee);
      callee->has_told_callees = false;
      VEC_PUSH(scratch, &pending, callee);
    }
    for (uint32_t i = 0; i < survey->function->type->results.count; i++) {
      changed |= add_flag(&survey->is_freed, survey->function->results[i].is_freed);
      changed |= add_flag(&survey->is_widened, survey->function->results[i].is_widened);
    }
    for (uint32_t i = 0; changed && i < survey->passed_on.count; i++) {
      const Function *callee = function_of(functions, survey->passed_on.items[i]->op);
      Result *result = &callee->results[survey->passed_on.items[i]->index];
      result->is_freed |= survey->is_freed;
      result->is_widened |= survey->is_widened;
      VEC_PUSH(scratch, &pending, ptr_map_get(&by_function, callee));
    }
  }
}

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
  Formulas formulas = {ctx};
  Surveys surveys = survey_functions(&functions, &formulas);
  OpVec units = functions.calls.count ? units_in(ctx, &root, 1) : (OpVec){0};
  for (uint32_t i = 0; i < units.count; i++)
    if (!op_has(units.items[i], OP_FUNCTION))
      survey_unit(&functions, &formulas, units.items[i]);
  for (uint32_t i = 0; i < functions.all.count; i++)
    if (functions.all.items[i]->other_user)
      functions.indirect |= hazards_of_results(functions.all.items[i]);
  pass_down(&functions, surveys.items, surveys.count);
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
