#include "tests/differential/trial.h"

#include "core/analysis/usage.h"
#include "core/check/check.h"
#include "core/ir/report.h"
#include "core/ir/symbols.h"
#include "core/ir/walk.h"
#include "tests/differential/host.h"
#include "tests/differential/job.h"
#include "tests/differential/random.h"
#include "tests/differential/twins.h"

#include <ctype.h>
#include <inttypes.h>

// The verdict is set before each stage, and stands if that stage stops its job.
typedef struct Running {
  Arena *arena;
  const Setup *setup;
  Trial trial;
  StrVec stages;
  Promises promises;
  bool has_tensors;
  Observed expected[SCHEDULE_COUNT];
  Str output;

  // What the next job is to do.
  TestJob job;
  PtrMap argument_attrs; // On its context.
  Str input, passes;
  bool generic;
  Twins twins;
} Running;

static bool run_job(Running *running, void (*body)(void *)) {
  TestJob *job = &running->job;
  job_begin(job, running->arena->pool);
  running->argument_attrs = (PtrMap){0};
  bool succeeded = job_try(job, body, running);
  running->trial.message = str_copy(running->arena, job->error);
  running->trial.line = job->line;
  job_end(job);
  return succeeded;
}

// What a program has

static bool has_tensors(Context *ctx, Op *root) {
  WALK_OPS (op, ctx, root) {
    for (uint32_t i = 0; i < op->result_count; i++)
      if (type_is_tensor(op->results[i].type))
        return true;
    if (op_is(op, "ml_program.global"))
      return true;
  }
  return false;
}

static void find_tensors(void *data) {
  Running *running = data;
  job_read(&running->job, running->input);
  running->has_tensors = has_tensors(&running->job.ctx, running->job.module->root);
}

bool program_has_tensors(Arena *arena, Str program) {
  Running running = {arena, .input = program};
  return run_job(&running, find_tensors) && running.has_tensors;
}

static bool is_view_of_argument(const Value *value) {
  if (!type_is_memref(value->type) || !value->op)
    return type_is_memref(value->type);
  bool is_view = op_is(value->op, "memref.cast") || op_is(value->op, "memref.subview") ||
                 op_is(value->op, "memref.view") || op_is(value->op, "arith.select");
  for (uint32_t i = 0; is_view && i < value->op->operand_count; i++)
    if (is_view_of_argument(op_operand(value->op, i)))
      return true;
  return false;
}

// Deallocation must clone such a result, and refuses to where a caller would see the difference.
static bool returns_view_in_public(Context *ctx, Op *root) {
  WALK_OPS (op, ctx, root)
    for (uint32_t i = 0; op_is(op, "func.return") && i < op->operand_count; i++)
      if (symbol_is_public(op_parent(op)) && is_view_of_argument(op_operand(op, i)))
        return true;
  return false;
}

// Running and comparing

static Observed kept(Arena *arena, Observed observed) {
  observed.numbers.items =
      arena_copy(arena, observed.numbers.items, observed.numbers.count * sizeof(Number));
  observed.numbers.capacity = observed.numbers.count;
  observed.observations.count = 0;
  observed.first_leak = NULL;
  return observed;
}

static Observed run_main(Running *running, Rules rules) {
  // With copy-before-write, a wide program copies a long tensor hundreds of times in each call.
  enum { MOST_WORK = 50000000 };
  CheckHost host = test_host();
  rules.host = &host;
  rules.most_work = MOST_WORK;
  rules.argument_attrs = &running->argument_attrs;
  Observed observed;
  interpret(&running->job.ctx, running->job.module->root, &rules, &observed);
  return observed;
}

static void run_source(Running *running) {
  for (Schedule schedule = 0; schedule < SCHEDULE_COUNT; schedule++) {
    Rules rules = {.schedule = schedule, .tensors_take_buffers = true};
    running->expected[schedule] = schedule == SCHEDULE_EARLY || running->expected->tasks
                                      ? kept(running->arena, run_main(running, rules))
                                      : *running->expected;
  }
  running->trial.expected = *running->expected;
}

static void compare(Context *ctx, const Op *root, const Observed *expected,
                    const Observed *actual) {
  REQUIRE(ctx, root, expected->numbers.count == actual->numbers.count,
          "prints %u numbers in place of %u", actual->numbers.count, expected->numbers.count);
  for (uint32_t i = 0; i < expected->numbers.count; i++) {
    Number right = expected->numbers.items[i], given = actual->numbers.items[i];
    REQUIRE(ctx, root, !right.defined || given.defined,
            "prints an undefined value in place of %" PRId64 ", as number %u", right.value, i + 1);
    REQUIRE(ctx, root, !right.defined || right.value == given.value,
            "prints %" PRId64 " in place of %" PRId64 ", as number %u", given.value, right.value,
            i + 1);
  }
}

// A figure that a budget would accept must cover what a run really holds.
static void check_peak(Running *running, uint64_t real) {
  Context *ctx = &running->job.ctx;
  running->trial.verdict = VERDICT_PEAK;
  ArenaMark mark = arena_mark(&ctx->scratch);
  UsageVec usages = usage_of_module(ctx, running->job.module->root);
  arena_rewind(&ctx->scratch, mark);
  for (const Usage *usage = usages.items; usage != VEC_END(&usages); usage++) {
    if (usage->doubt.op || !symbol_name(usage->unit) ||
        !str_is(symbol_name(usage->unit)->text, "main"))
      continue;
    running->trial.has_proven_peak = true;
    REQUIRE(ctx, usage->unit, real <= (uint64_t)usage->peak.bytes,
            "holds %" PRIu64 " bytes, but its peak is given as %" PRId64, real, usage->peak.bytes);
  }
}

// Returns what the early schedule shows.
static Observed check_output(Running *running, bool no_leaks) {
  Context *ctx = &running->job.ctx;
  Op *root = running->job.module->root;
  Trial *trial = &running->trial;
  Observed early = {0};
  no_leaks &= running->setup->no_leaks || !features_lose_buffers(running->setup->features);
  for (Schedule schedule = 0; schedule < SCHEDULE_COUNT; schedule++) {
    if (schedule != SCHEDULE_EARLY && !early.tasks)
      break;
    trial->verdict = VERDICT_FAULT;
    Observed actual =
        run_main(running, (Rules){.schedule = schedule, running->promises.racy_copies});
    trial->verdict = VERDICT_WRONG_VALUE;
    compare(ctx, root, &running->expected[schedule], &actual);
    trial->verdict = VERDICT_LEAK;
    REQUIRE(ctx, actual.first_leak, !no_leaks || !actual.leaks,
            "leaks %" PRIu64 " of %" PRIu64 " allocations", actual.leaks, actual.allocations);
    check_peak(running, actual.peak_bytes);
    early = schedule == SCHEDULE_EARLY ? actual : early;
  }
  return early;
}

static bool forbids_leaks(const Running *running) {
  return running->setup->no_leaks || running->promises.frees_all ||
         (running->promises.adds_no_leak && !running->expected->leaks);
}

static void compile(Running *running, Str passes) {
  running->trial.verdict = VERDICT_NOT_COMPILED;
  job_compile(&running->job, passes);
}

static void require_same_text(Running *running, Str right, Str given) {
  for (uint32_t line = 1; right.length || given.length; line++) {
    Str a = str_split(&right, '\n'), b = str_split(&given, '\n');
    REQUIRE(&running->job.ctx, running->job.module->root, str_equal(a, b),
            "has '%.*s' in place of '%.*s', in line %u of the output", STR_ARG(str_trim(b)),
            STR_ARG(str_trim(a)), line);
  }
}

// Deallocating again

// Whether the buffer or a view of it goes anywhere but into reads and writes in its own block.
static bool is_handed_on(const Value *buffer) {
  static const char *const accesses[] = {
      "memref.copy",  "memref.dealloc",       "memref.dim",           "memref.load",
      "memref.store", "vector.transfer_read", "vector.transfer_write"};
  static const char *const views[] = {"memref.cast", "memref.collapse_shape", "memref.expand_shape",
                                      "memref.subview"};
  FOR_EACH_USE (use, buffer) {
    const Op *op = use->op;
    bool is_harmless = op_has(op, OP_STRUCTURED);
    for (size_t i = 0; i < COUNT_OF(accesses); i++)
      is_harmless |= op_is(op, accesses[i]);
    for (size_t i = 0; i < COUNT_OF(views); i++)
      is_harmless |= op_is(op, views[i]) && !is_handed_on(op->results);
    if (!is_harmless || (op_is(op, "memref.store") && use_index(use) == 0))
      return true;
  }
  return false;
}

// Also through the views of a buffer that is not handed on.
static bool has_other_free(const Value *buffer, const Op *release) {
  FOR_EACH_USE (use, buffer) {
    const Op *op = use->op;
    if (op != release && op_is(op, "memref.dealloc"))
      return true;
    if (op->result_count && type_is_memref(op->results->type) &&
        has_other_free(op->results, release))
      return true;
  }
  return false;
}

static bool is_only_free_of_temporary(const Op *op) {
  const Value *buffer = op_operand(op, 0);
  return buffer->op && op_is(buffer->op, "memref.alloc") && buffer->op->block == op->block &&
         !op_attribute(buffer->op, "bufferization.manual_deallocation") && !is_handed_on(buffer) &&
         !has_other_free(buffer, op);
}

// A function that has taken over an argument tells its callers that they own what it returns.
// Without its frees or those of its callees, that flag would be a lie and not just a leak.
static bool may_back_a_flag(const Op *release, bool has_flags) {
  while (op_parent(release) && !op_has(release, OP_FUNCTION))
    release = op_parent(release);
  return has_flags && !str_is(symbol_name(release)->text, "main");
}

static void erase_every_other_free(Context *ctx, Op *root, bool only_of_temporaries) {
  OpVec frees = {0};
  bool has_flags = false;
  WALK_OPS (op, ctx, root)
    has_flags |= op_attribute(op, "bufd.returns_ownership") != NULL;
  WALK_OPS (op, ctx, root)
    if (op_is(op, "memref.dealloc") &&
        (only_of_temporaries ? is_only_free_of_temporary(op) : !may_back_a_flag(op, has_flags)))
      VEC_PUSH(&ctx->arena, &frees, op);
  for (uint32_t i = 0; i < frees.count; i += 2)
    op_erase(frees.items[i]);
}

// A second run changes nothing. One on a program that has lost some frees brings back those of
// temporaries. Other buffers may then be freed on just some paths, so they can leak but not dangle.
static void deallocate_again(Running *running) {
  TestJob *job = &running->job;
  Str last = VEC_LAST(&running->stages);
  running->trial.verdict = VERDICT_UNSETTLED;
  job_compile(job, last);
  require_same_text(running, running->output, job_print(job, false));

  running->trial.variant = "with half the frees of temporaries erased";
  erase_every_other_free(&job->ctx, job->module->root, true);
  compile(running, last);
  check_output(running, true);
  running->trial.variant = "with half of all frees erased";
  erase_every_other_free(&job->ctx, job->module->root, false);
  compile(running, last);
  check_output(running, false);
  running->trial.variant = "";
}

// The jobs

static void run_plain(void *data) {
  Running *running = data;
  TestJob *job = &running->job;
  running->trial.verdict = VERDICT_BAD_PROGRAM;
  job_read(job, running->setup->program);
  running->promises = pipeline_promises(&running->stages, has_tensors(&job->ctx, job->module->root),
                                        features_lack_frees(running->setup->features));
  running->trial.may_be_refused = features_return_any_argument(running->setup->features) ||
                                  returns_view_in_public(&job->ctx, job->module->root);
  run_source(running);

  compile(running, running->setup->passes);
  running->output = str_copy(running->arena, job_print(job, false));
  running->trial.actual = kept(running->arena, check_output(running, forbids_leaks(running)));
  if (running->promises.ends_in_frees)
    deallocate_again(running);
}

static void keep_finding(void *data, const Diagnostic *diagnostic) {
  Diagnostic *first = data;
  if (diagnostic->severity < first->severity)
    *first = *diagnostic;
}

// The output has passed, so `bufd check` must find nothing. It calls other public functions too,
// with arguments that need not keep to the contracts, so only @main stays public.
static void run_checker(void *data) {
  Running *running = data;
  TestJob *job = &running->job;
  Context *ctx = &job->ctx;
  job_read(job, running->output);
  CheckedModule after = checked_module(ctx, job->module);
  job_read(job, running->setup->program);
  CheckedModule before = checked_module(ctx, job->module);
  FOR_EACH_OP (op, op_body(before.root, 0))
    if (op_has(op, OP_FUNCTION) && !str_is(symbol_name(op)->text, "main"))
      op_set_property(ctx, op, "sym_visibility", attr_string(ctx, str("private")));
  CheckHost host = test_host();
  Diagnostic first = {SEVERITY_REMARK};
  ctx->diagnostic_sink = keep_finding;
  ctx->diagnostic_data = &first;
  if (check_modules(ctx, &before, &after, &(CheckOptions){&host, 1}).agreement == CHECK_AGREES)
    return;
  job->error = first.message;
  job->line = first.place.line;
}

static bool survives_checker(Running *running) {
  running->trial.verdict = VERDICT_FALSE_ALARM;
  if (!running->setup->checks || run_job(running, run_checker))
    return true;
  const char *message = running->trial.message.data;
  return strstr(message, "as is all else that can be seen") ||
         (running->trial.actual.leaks && strstr(message, "is never freed"));
}

static void run_first_part(void *data) {
  Running *running = data;
  job_read(&running->job, running->setup->program);
  job_compile(&running->job, running->passes);
  running->input = str_copy(running->arena, job_print(&running->job, running->generic));
}

static void run_second_part(void *data) {
  Running *running = data;
  job_read(&running->job, running->input);
  job_compile(&running->job, running->passes);
  require_same_text(running, running->output, job_print(&running->job, false));
}

static bool survives_cuts(Running *running) {
  const Setup *setup = running->setup;
  const StrVec *stages = &running->stages;
  uint64_t random = setup->seed;
  uint32_t chosen = stages->count > 1 ? 1 + random_below(&random, stages->count - 1) : 0;
  running->generic = random_below(&random, 2);
  for (uint32_t cut = 1; cut < stages->count && setup->cuts != CUT_NOWHERE; cut++) {
    if (setup->cuts == CUT_ONCE && cut != chosen)
      continue;
    running->trial.verdict = VERDICT_CUT_DIFFERS;
    running->passes = pipeline_of_stages(running->arena, stages->items, cut);
    if (!run_job(running, run_first_part))
      return false;
    running->passes = pipeline_of_stages(running->arena, stages->items + cut, stages->count - cut);
    if (!run_job(running, run_second_part))
      return false;
  }
  return true;
}

static void compile_with_twins(Running *running) {
  TestJob *job = &running->job;
  running->trial.verdict = VERDICT_NOT_COMPILED;
  twins_describe(&job->ctx, running->twins);
  job_read(job, running->setup->program);
  running->trial.twins += twins_put(&job->ctx, job->module->root, running->twins);
  compile(running, running->setup->passes);
  twins_remove(&job->ctx, job->module->root);
}

static void run_any_twins(void *data) {
  Running *running = data;
  compile_with_twins(running);
  check_output(running, forbids_leaks(running));
}

static void run_exact_twins(void *data) {
  Running *running = data;
  compile_with_twins(running);
  running->trial.verdict = VERDICT_TWINS_DIFFER;
  require_same_text(running, running->output, job_print(&running->job, false));
}

static bool survives_twins(Running *running) {
  if (!running->setup->twins)
    return true;
  running->trial.variant = "with twins";
  Twins chosen = running->twins = twins_choose(running->setup->seed);
  Twins exact = chosen & twins_exact_under(running->setup->passes);
  if (exact != chosen && !run_job(running, run_any_twins))
    return false;
  running->twins = exact;
  return run_job(running, run_exact_twins);
}

Trial run_trial(Arena *arena, const Setup *setup) {
  Running running = {arena, setup, {.variant = ""}, pipeline_stages(arena, setup->passes)};
  Trial *trial = &running.trial;
  if (run_job(&running, run_plain) && survives_checker(&running) && survives_cuts(&running) &&
      survives_twins(&running))
    trial->verdict = VERDICT_PASSED;
  else if (trial->verdict == VERDICT_NOT_COMPILED && trial->may_be_refused &&
           strstr(trial->message.data, "a clone would change"))
    trial->verdict = VERDICT_REFUSED;
  if (trial->verdict == VERDICT_NOT_COMPILED &&
      strstr(trial->message.data, "cannot do without the heap"))
    trial->verdict = VERDICT_REFUSED;
  return *trial;
}

// Describing a failure

static Str heading(Arena *arena, const Trial *trial) {
#define X(verdict, name) name,
  static const char *const names[] = {VERDICTS(X)};
#undef X
  return str_format(arena, "%s%s%s", names[trial->verdict], *trial->variant ? ", " : "",
                    trial->variant);
}

Str trial_text(Arena *arena, const Trial *trial) {
  Str place = trial->line ? str_format(arena, " (line %u)", trial->line) : str("");
  return str_format(arena, "%s: %s%s", heading(arena, trial).data, trial->message.data, place.data);
}

Str trial_symptom(Arena *arena, const Trial *trial) {
  const char *at = trial->message.data, *after_op = strstr(at, "' op ");
  bool compares_text = strstr(at, "of the output") != NULL;
  if (trial->verdict == VERDICT_WRONG_VALUE || trial->verdict == VERDICT_LEAK || compares_text)
    return heading(arena, trial);
  // Which op runs into a fault is a matter of chance.
  if (trial->verdict == VERDICT_FAULT && after_op && !strstr(at, "interpret"))
    at = after_op + strlen("' op ");
  char *text = ARENA_ARRAY(arena, char, strlen(at) + 1), *end = text;
  for (int brackets = 0; *at; at++) {
    brackets += *at == '<';
    if (!brackets && !isdigit((unsigned char)*at))
      *end++ = *at;
    brackets -= brackets && *at == '>';
  }
  return str_format(arena, "%s: %s", heading(arena, trial).data, text);
}

Str blamed_pass(Arena *arena, const Setup *setup) {
  StrVec stages = pipeline_stages(arena, setup->passes);
  Trial whole = run_trial(arena, setup);
  if (whole.verdict == VERDICT_BAD_PROGRAM || !stages.count)
    return str("");
  Setup part = *setup;
  part.no_leaks = false;
  part.cuts = whole.verdict == VERDICT_CUT_DIFFERS ? CUT_EVERYWHERE : CUT_NOWHERE;
  uint32_t count = 1;
  for (; count < stages.count; count++) {
    part.passes = pipeline_of_stages(arena, stages.items, count);
    Trial trial = run_trial(arena, &part);
    if (trial.verdict == whole.verdict && strcmp(trial.variant, whole.variant) == 0)
      break;
  }
  return str_copy(arena, stage_pass(stages.items[count - 1]));
}
