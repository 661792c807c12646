// Takes the units in an order in which a callee comes before its callers.
#include "core/bufferize/bufferize.h"

#include "core/bufferize/calls.h"
#include "core/bufferize/last_uses.h"
#include "core/ir/call_graph.h"
#include "core/ir/report.h"

// A cycle of calls whose summaries still change after this many rounds gets the worst one.
enum { SUMMARY_ROUNDS = 8 };

// Making one loop copy back can change decisions, and so make another loop allocate.
enum { LOOP_ROUNDS = 8 };

typedef struct Survey {
  CallGraphOps graph;
  OpVec addressed; // Functions whose address is taken, so that their types cannot change.
  bool has_unknown_code;
  bool takes_buffers; // Some tensor may work in the buffer that it is made from.
  OpVec others;       // Units that are no functions.
} Survey;

static void find_units(Program *program, Op *root, Survey *survey) {
  Context *ctx = program->ctx;
  WALK_OPS (op, ctx, root) {
    const BufferModel *model = op->info->row->buffers;
    call_graph_note(ctx, &survey->graph, op);
    survey->has_unknown_code |= op_is_unknown_code(op) || op_has(op, OP_INDIRECT_CALL);
    survey->takes_buffers |= op_model_has(op, MODEL_CONVERTS) && op_property(op, "writable");
    Op *addressed = function_addressed_by(&program->summaries.symbols, op);
    if (addressed)
      VEC_PUSH(&ctx->scratch, &survey->addressed, addressed);
    if (op_has(op, OP_FUNCTION)) {
      Function *function = function_new(program, op);
      survey->has_unknown_code |= !op_body(op, 0);
      *ptr_map_slot(&ctx->scratch, &program->functions, op) = function;
    } else if (op == root || op_has(op, OP_ISOLATED)) {
      VEC_PUSH(&ctx->scratch, &survey->others, op);
    } else if (model && model->prepare && program_allows(program, op)) {
      model->prepare(ctx, op);
    } else if (op->properties) {
      program_note_global(program, op);
    }
  }
}

const Lifetimes *unit_lifetimes(Unit *unit) {
  Program *program = unit->program;
  if (unit->lifetimes)
    return unit->lifetimes;
  while (program->summarized_groups < program->rewritten_groups)
    summarize_group(&program->summaries, &program->groups.items[program->summarized_groups++]);
  return unit->lifetimes = lifetimes_of(buffer_graph(&program->summaries, unit->order));
}

static Unit *analyze(Program *program, Op *root) {
  ArenaMark mark = arena_mark(&program->ctx->scratch);
  for (unsigned round = 1;; round++) {
    Unit *unit = unit_describe(program, root);
    unit_find_windows(unit);
    unit_find_liveness(unit);
    unit_find_global_updates(unit);
    unit_decide(unit);
    unit_find_snapshots(unit);
    if (program->options->allocs_from_loops ||
        !unit_find_allocating_loops(unit, round < LOOP_ROUNDS))
      return unit;
    arena_rewind(&program->ctx->scratch, mark);
  }
}

static void bufferize_unit(Program *program, Op *root) {
  ArenaMark mark = arena_mark(&program->ctx->scratch);
  Unit *unit = analyze(program, root);
  if (unit->function && !unit->function->recursive)
    function_summarize(unit);
  if (program->options->analysis_only) {
    unit_warn_of_bounds(unit);
    unit_annotate(unit);
  } else {
    unit_choose_types(unit);
    unit_warn_of_bounds(unit);
    unit_explain(unit);
    unit_rewrite(unit);
  }
  arena_rewind(&program->ctx->scratch, mark);
}

static bool summarize_once(Program *program, const CallGroup *cycle) {
  bool changed = false;
  for (uint32_t i = 0; i < cycle->count; i++) {
    ArenaMark mark = arena_mark(&program->ctx->scratch);
    changed |= function_summarize(analyze(program, cycle->functions[i]));
    arena_rewind(&program->ctx->scratch, mark);
  }
  return changed;
}

// Tells whether the summaries came to hold. If not, it assumes the worst.
static bool settle(Program *program, const CallGroup *cycle, bool or_assume_writes) {
  for (unsigned round = 0; round < SUMMARY_ROUNDS; round++)
    if (!summarize_once(program, cycle))
      return true;
  for (uint32_t i = 0; i < cycle->count; i++)
    function_assume_worst(ptr_map_get(&program->functions, cycle->functions[i]), or_assume_writes);
  return false;
}

static void bufferize_group(Program *program, const CallGroup *group) {
  for (uint32_t i = 0; i < group->count; i++) {
    Function *function = ptr_map_get(&program->functions, group->functions[i]);
    function->recursive = group->is_cycle;
    if (function->bufferized && !program->options->analysis_only)
      function_declare_buffers(program, function);
  }
  // Writes are given up on last, so a cycle that only reads is never taken to write.
  if (group->is_cycle && !settle(program, group, false)) {
    report_emit(program->ctx,
                report_new(program->ctx, SEVERITY_WARNING, DIAG_BUFFERIZE, group->functions[0]->loc,
                           "the analysis reached its bound on work in this cycle of calls, so "
                           "their operands may be copied needlessly [analysis-limit]"));
    settle(program, group, true);
  }
  for (uint32_t i = 0; i < group->count; i++)
    if (op_body(group->functions[i], 0))
      bufferize_unit(program, group->functions[i]);
}

void bufferize(Context *ctx, Op *const *roots, uint32_t count, const BufferizeOptions *options) {
  Program program = {.ctx = ctx, .options = options, .summaries = summaries_new(ctx)};
  for (uint32_t i = 0; i < options->unanalyzed_functions.count; i++)
    *str_map_slot(&ctx->scratch, &program.unanalyzed, options->unanalyzed_functions.items[i]) =
        &program;
  Survey survey = {0};
  for (uint32_t i = 0; i < count; i++)
    find_units(&program, roots[i], &survey);
  for (uint32_t i = 0; i < survey.addressed.count; i++) {
    guard_poll(&ctx->guard);
    Function *function = ptr_map_get(&program.functions, survey.addressed.items[i]);
    if (function)
      function->bufferized = false;
  }
  SWEEP (i, &ctx->guard, survey.graph.calls) {
    Function *callee = program_callee(&program, survey.graph.calls.items[i]);
    if (callee)
      callee->is_called = true;
  }
  if (survey.has_unknown_code)
    program_note_unknown_code(&program);
  program.groups = call_groups_among(&program.summaries.symbols, survey.graph);
  if (survey.takes_buffers && (ctx->marks & MARK_FREE))
    find_given_up_buffers(&program, roots, count, survey.others);
  for (; program.rewritten_groups < program.groups.count; program.rewritten_groups++)
    bufferize_group(&program, &program.groups.items[program.rewritten_groups]);
  for (uint32_t i = 0; i < survey.others.count; i++)
    bufferize_unit(&program, survey.others.items[i]);
}
