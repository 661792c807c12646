#include "clients/common/fallback/plan.h"

#include "clients/common/fallback/upstream.h"
#include "core/dialects/dialects.h"

// Passes that only tidy. MLIR's do more, and its later passes rely on that.
#define EITHER_PASSES                                                                              \
  "canonicalize convert-elementwise-to-linalg cse empty-tensor-to-alloc-tensor "                   \
  "linalg-generalize-named-ops symbol-dce"
// Passes that decide nothing, unless a description has policies for the ops that they make.
#define LOWERING_PASSES                                                                            \
  "bufferization-lower-deallocations convert-bufferization-to-memref expand-realloc"

typedef struct Planner {
  Plan *plan;
  const Command *command;
  const JobRequest *request;
  Context ctx;
  const char *complaint; // The last error of the context.
} Planner;

static bool is_open(const Step *step) {
  return step->claim == CLAIM_EITHER || step->claim == CLAIM_LOWERING;
}

// Steps from `first` up to `end` are open, and those around them are not.
static void assign_open_steps(Plan *plan, uint32_t first, uint32_t end) {
  Step *steps = plan->steps.items;
  bool at_start = first == 0, at_end = end == plan->steps.count;
  bool after_tool = !at_start && steps[first - 1].claim == CLAIM_TOOL;
  bool before_tool = !at_end && steps[end].claim == CLAIM_TOOL;
  bool saves_stage = (after_tool && (before_tool || at_end)) || (before_tool && at_start);
  for (uint32_t i = first; i < end; i++)
    steps[i].by_tool = saves_stage;
  for (uint32_t i = first; after_tool && i < end && steps[i].claim == CLAIM_EITHER; i++)
    steps[i].by_tool = true;
  for (uint32_t i = end; before_tool && i > first && steps[i - 1].claim == CLAIM_EITHER; i--)
    steps[i - 1].by_tool = true;
}

static void assign(Plan *plan) {
  Step *steps = plan->steps.items;
  for (uint32_t first = 0, end = 0; first < plan->steps.count; first = ++end) {
    while (end < plan->steps.count && is_open(&steps[end]))
      end++;
    assign_open_steps(plan, first, end);
    if (end < plan->steps.count)
      steps[end].by_tool = steps[end].claim == CLAIM_TOOL;
  }
}

void plan_hand_over(Plan *plan, uint32_t step) {
  plan->steps.items[step].claim = CLAIM_TOOL;
  assign(plan);
}

bool plan_uses_tool(const Plan *plan) {
  Stage stage = plan_stage_at(plan, 0);
  return stage.by_tool || stage.end < plan->steps.count;
}

Stage plan_stage_at(const Plan *plan, uint32_t first) {
  Stage stage = {first, first, plan->steps.items[first].by_tool};
  for (; stage.end < plan->steps.count; stage.end++) {
    const Step *step = &plan->steps.items[stage.end];
    if (step->by_tool != stage.by_tool)
      break;
    stage.measures |= step->measures;
    if (step->pass.name.length)
      VEC_PUSH(plan->arena, &stage.passes, step->pass);
  }
  return stage;
}

// Making a plan

static void keep_complaint(void *data, const Diagnostic *diagnostic) {
  Planner *planner = data;
  planner->complaint = str_copy(planner->plan->arena, diagnostic->message).data;
}

static _Noreturn void refuse(Planner *planner, const char *complaint) {
  planner->complaint = complaint;
  guard_stop(&planner->ctx.guard, STOP_ERROR);
}

typedef struct Trial {
  Context *ctx;
  const WrittenPass *pass;
} Trial;

static void try_options(void *data) {
  const Trial *trial = data;
  pipeline_add_written(trial->ctx, &(Pipeline){pass_table}, trial->pass);
}

static Step step_for(Planner *planner, WrittenPass pass) {
  Context *ctx = &planner->ctx;
  if (!pass_named(pass.name) || command_has_tool_flag(planner->command, USE_TOOL_ALONE))
    return (Step){pass, CLAIM_TOOL};
  if (!guard_try(&ctx->guard, try_options, &(Trial){ctx, &pass})) {
    if (!upstream_has_pass(pass.name))
      guard_stop(&ctx->guard, STOP_ERROR);
    return (Step){pass, CLAIM_TOOL, .remark = planner->complaint};
  }
  // MLIR's pass of this name has no options.
  if (str_is(pass.name, "convert-elementwise-to-linalg") && pass.options.length)
    return (Step){pass, CLAIM_BUFD};
  if (str_is_among(pass.name, EITHER_PASSES))
    return (Step){pass, CLAIM_EITHER};
  bool lowers = str_is_among(pass.name, LOWERING_PASSES) && !planner->request->dialect_count;
  return (Step){pass, lowers ? CLAIM_LOWERING : CLAIM_BUFD};
}

// So that the tool can take one of the parts, and the order of the others is checked.
static WrittenPasses expand_passes(Planner *planner, WrittenPasses passes) {
  Context *ctx = &planner->ctx;
  WrittenPasses expanded = {0};
  for (const WrittenPass *written = passes.items; written != VEC_END(&passes); written++) {
    const Pass *pass = pass_named(written->name);
    if (!pass || !pass->expand) {
      VEC_PUSH(&ctx->arena, &expanded, *written);
      continue;
    }
    Pipeline whole = {pass_table};
    pipeline_add_written(ctx, &whole, written);
    WrittenPasses parts =
        pipeline_read(ctx, pass->expand(planner->plan->arena, whole.steps.items->options));
    for (uint32_t i = 0; i < parts.count; i++)
      VEC_PUSH(&ctx->arena, &expanded,
               (WrittenPass){parts.items[i].name, parts.items[i].options, written->nest});
  }
  return expanded;
}

static void check_order(Planner *planner, WrittenPasses passes) {
  bool is_planned = false;
  for (uint32_t i = 0; i < passes.count; i++) {
    Str name = passes.items[i].name;
    if (is_planned && upstream_must_precede_planning(name))
      refuse(planner, str_format(planner->plan->arena,
                                 "'%.*s' can give a wrong program once buffers share memory; run "
                                 "'plan-buffers' after it",
                                 STR_ARG(name))
                          .data);
    is_planned |= str_is(name, "plan-buffers");
  }
}

// Only bufd reads JSON and described syntax, and names what is wrong with a file that is no text.
static Claim reader_of(const Planner *planner) {
  const JobRequest *request = planner->request;
  if (request->input.length && str_starts_with(request->input, BYTECODE_START))
    return CLAIM_TOOL;
  if (request->form == INPUT_JSON || job_other_format(request->input))
    return CLAIM_BUFD;
  if (command_has_tool_flag(planner->command, USE_TOOL_ALONE))
    return CLAIM_TOOL;
  return request->dialect_count ? CLAIM_BUFD : CLAIM_EITHER;
}

static Claim printer_of(Planner *planner) {
  const JobRequest *request = planner->request;
  if (!command_has_tool_flag(planner->command, USE_TOOL_ONLY | USE_TOOL_PRINTS))
    return job_emits_json(request) ? CLAIM_BUFD : CLAIM_EITHER;
  if (request->emit == EMIT_JSON)
    refuse(planner,
           "'--emit=json' cannot be used together with the fallback tool's printing flags");
  return CLAIM_TOOL;
}

// How many passes run before the module is measured. After bufd's last one, the tool's passes
// usually lower the buffers away.
static uint32_t passes_before_measuring(WrittenPasses passes) {
  for (uint32_t count = passes.count; count > 0; count--) {
    Str name = passes.items[count - 1].name;
    if (pass_named(name) && !str_is_among(name, EITHER_PASSES))
      return count;
  }
  return passes.count;
}

static const Nest *copy_nest(Arena *arena, PtrMap *copies, const Nest *nest) {
  const Nest *copy = nest ? ptr_map_get(copies, nest) : NULL;
  if (!nest || copy)
    return copy;
  Nest made = {copy_nest(arena, copies, nest->outer), nest->op_name};
  return *ptr_map_slot(arena, copies, nest) = arena_copy(arena, &made, sizeof made);
}

static void add_steps(void *data) {
  Planner *planner = data;
  Plan *plan = planner->plan;
  const JobOptions *options = &planner->request->options;
  WrittenPasses passes = planner->command->pass_flags;
  if (!passes.count)
    passes = pipeline_read(&planner->ctx, planner->request->pipeline);
  passes = expand_passes(planner, passes);
  check_order(planner, passes);
  bool measures = options->explain || job_wants_stats(options);
  bool is_uncut = command_has_tool_flag(planner->command, USE_TOOL_ALONE);
  uint32_t measured = is_uncut ? passes.count : passes_before_measuring(passes);
  PtrMap nests = {0}; // Those that were read go with the context.
  VEC_PUSH(plan->arena, &plan->steps, (Step){.claim = reader_of(planner)});
  for (uint32_t i = 0; i <= passes.count; i++) {
    if (measures && i == measured)
      VEC_PUSH(plan->arena, &plan->steps, (Step){.claim = CLAIM_BUFD, .measures = true});
    if (i == passes.count)
      break;
    Step step = step_for(planner, passes.items[i]);
    step.pass.nest = copy_nest(plan->arena, &nests, step.pass.nest);
    VEC_PUSH(plan->arena, &plan->steps, step);
  }
  VEC_PUSH(plan->arena, &plan->steps, (Step){.claim = printer_of(planner)});
}

const char *plan_make(Plan *plan, Arena *arena, const Command *command, const JobRequest *request) {
  *plan = (Plan){arena};
  Planner planner = {plan, command, request};
  Context *ctx = &planner.ctx;
  context_init(ctx, NULL);
  ctx->dialects = builtin_dialects;
  ctx->allow_unregistered = true; // Passes may be nested on the tool's own ops.
  ctx->diagnostic_sink = keep_complaint;
  ctx->diagnostic_data = &planner;
  StopReason stop = guard_run(&ctx->guard, add_steps, &planner);
  context_release(ctx);
  if (stop != STOP_NONE)
    return stop == STOP_MEMORY ? "out of memory" : planner.complaint;
  assign(plan);
  return NULL;
}
