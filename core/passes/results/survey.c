#include "core/passes/results/survey.h"

#include "core/analysis/sharing.h"
#include "core/analysis/validity.h"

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

Surveys survey_results(Functions *functions, Op *root) {
  Context *ctx = functions->ctx;
  Formulas formulas = {ctx};
  Surveys surveys = survey_functions(functions, &formulas);
  OpVec units = functions->calls.count ? units_in(ctx, &root, 1) : (OpVec){0};
  for (uint32_t i = 0; i < units.count; i++)
    if (!op_has(units.items[i], OP_FUNCTION))
      survey_unit(functions, &formulas, units.items[i]);
  for (uint32_t i = 0; i < functions->all.count; i++)
    if (functions->all.items[i]->other_user)
      functions->indirect |= hazards_of_results(functions->all.items[i]);
  pass_down(functions, surveys.items, surveys.count);
  return surveys;
}
