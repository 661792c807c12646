// A trial computes every element if that is cheap, and otherwise compares fingerprints.
// Fingerprints that differ prove nothing, since one value can be computed in many ways. So the
// trial then computes every element after all, if it can afford to. Failing that, a trace must show
// that the second program gave other contents to a computation that the original has too.
#include "core/check/trial.h"

#include "core/ir/report.h"

#include <inttypes.h>

enum { CHEAP_WORK = 100000, MOST_WORK = 12000000 };

typedef struct Trial {
  Comparison *comparison;
  Entry before, after;
} Trial;

typedef struct Method {
  bool summarizes, traces;
  uint64_t most_work;
} Method;

typedef struct Outcome {
  TrialResult result;
  bool is_out_of_work;
  bool is_certain; // It rests on no fingerprint and no stand-in.
  uint64_t exact_work;
} Outcome;

typedef struct Run {
  Context *ctx;
  const CheckedModule *module;
  Rules rules;
  Observed observed;
  Diagnostic *error;
} Run;

void point_into(Context *ctx, const CheckedModule *module) {
  ctx->input_name = module->name;
  ctx->json_path = module->json_path;
  ctx->json_path_data = module->json_path_data;
  ctx->origin_file = module->origin_file;
  ctx->origins.items = module->origins;
  ctx->origins.count = ctx->origins.capacity = module->origin_count;
}

static void keep_error(void *data, const Diagnostic *diagnostic) {
  Run *run = data;
  run->error = arena_copy(&run->ctx->arena, diagnostic, sizeof *diagnostic);
}

static void interpret_run(void *data) {
  Run *run = data;
  interpret(run->ctx, run->module->root, &run->rules, &run->observed);
}

// Keeps the run's error from the job. A limit or a cancellation still stops that.
static void perform(Comparison *comparison, Run *run) {
  Context *ctx = run->ctx;
  ArenaMark mark = arena_mark(&ctx->scratch);
  point_into(ctx, run->module);
  StopReason reason = report_diverted(ctx, interpret_run, keep_error, run);
  if (reason != STOP_NONE && reason != STOP_ERROR)
    guard_stop(&ctx->guard, reason);
  arena_rewind(&ctx->scratch, mark);
  // A run that gives up has counted work that it never did.
  comparison->work +=
      run->observed.work < run->rules.most_work ? run->observed.work : run->rules.most_work;
}

static Diagnostic *leak_of(const Comparison *comparison, const Observed *before,
                           const Observed *after) {
  if (comparison->leaks == LEAKS_ALLOWED || after->leaks <= before->leaks ||
      (comparison->leaks == LEAKS_IF_NEW && (before->leaks || !before->allocations)))
    return NULL;
  const Op *op = after->first_leak;
  return report_new(comparison->ctx, SEVERITY_ERROR, DIAG_CHECK, op->loc,
                    "'%s' op allocates a buffer that is never freed; %" PRIu64 " of %" PRIu64
                    " allocations leak",
                    op->info->name.data, after->leaks, after->allocations);
}

// The first observation that has numbers, if none of them all is defined. Otherwise NULL.
static const Observation *all_undefined(const Observed *observed) {
  for (uint32_t i = 0; i < observed->numbers.count; i++)
    if (observed->numbers.items[i].defined)
      return NULL;
  for (uint32_t i = 0; i < observed->observations.count; i++)
    if (observed->observations.items[i].numbers.count)
      return &observed->observations.items[i];
  return NULL;
}

static void judge(const Comparison *comparison, const Run *before, const Run *after,
                  Outcome *outcome) {
  Context *ctx = comparison->ctx;
  const Observed *seen = &after->observed;
  Diagnostic *reason = after->error ? after->error : leak_of(comparison, &before->observed, seen);
  // Stand-ins for different numbers often choose the same path. A pass may add a choice or remove
  // one, but if it seems to have done both, it may have changed one.
  const Op *guess = reason ? NULL : unshared_guess(seen, &before->observed);
  if (guess && unshared_guess(&before->observed, seen))
    reason = report_new(ctx, SEVERITY_ERROR, DIAG_UNDECIDED, guess->loc,
                        "'%s' op has a condition or an index that may differ from the original's",
                        guess->info->name.data);
  point_into(ctx, comparison->before);
  if (reason && seen->unmet) {
    report_note(ctx, reason, seen->unmet->op->loc, "the original has %s here", seen->unmet->what);
    // Unknown ops that have been merged, split or erased are not observed in step.
    if (seen->has_run_unknown && !comparison->has_same_unknown_ops)
      reason->code = DIAG_UNDECIDED;
  }
  if (!reason && before->observed.doubt)
    reason = report_new(
        ctx, SEVERITY_ERROR, DIAG_UNDECIDED, before->observed.doubt->loc,
        "'%s' op has contents that may be partly undefined, and that a fingerprint cannot compare",
        before->observed.doubt->info->name.data);
  outcome->result.reason = reason;
  outcome->result.verdict = !reason                      ? TRIAL_AGREES
                            : reason->code == DIAG_CHECK ? TRIAL_DIFFERS
                                                         : TRIAL_UNDECIDED;
  const Observation *blank = reason ? NULL : all_undefined(&before->observed);
  if (blank) {
    outcome->result.verdict = TRIAL_SKIPPED;
    outcome->result.reason =
        report_new(ctx, SEVERITY_ERROR, DIAG_CHECK, blank->op->loc,
                   "%s is undefined, as is all else that can be seen", blank->what);
  }
  outcome->is_out_of_work = seen->is_out_of_work;
  outcome->is_certain = !seen->is_uncertain && !seen->has_guessed;
}

static Outcome attempt(const Trial *trial, Method method) {
  Comparison *comparison = trial->comparison;
  Outcome outcome = {{.is_summarized = method.summarizes}};
  for (Schedule schedule = 0; schedule < SCHEDULE_COUNT; schedule++) {
    Trace trace = {0};
    Run before = {comparison->ctx,
                  comparison->before,
                  {comparison->host, method.most_work, schedule, .racy_copies = true,
                   .tensors_take_buffers = true, &comparison->argument_attrs, method.summarizes,
                   &comparison->opaque_constants, &trial->before,
                   .trace = method.traces ? &trace : NULL}};
    perform(comparison, &before);
    outcome.exact_work = before.observed.work + before.observed.spared;
    outcome.result.has_guessed = before.observed.has_guessed;
    if (before.error) {
      outcome.result.reason = before.error;
      outcome.result.verdict = before.error->code == DIAG_CHECK ? TRIAL_SKIPPED : TRIAL_UNDECIDED;
      outcome.is_out_of_work = before.observed.is_out_of_work;
      outcome.is_certain = !before.observed.has_guessed;
      break;
    }
    Run after = {comparison->ctx, comparison->after, before.rules};
    after.rules.most_work *= 2;
    after.rules.tensors_take_buffers = false;
    after.rules.entry = &trial->after;
    after.rules.expected = &before.observed;
    after.rules.reached = &comparison->reached;
    perform(comparison, &after);
    judge(comparison, &before, &after, &outcome);
    if (outcome.result.verdict != TRIAL_AGREES || !(before.observed.tasks || after.observed.tasks))
      break;
  }
  return outcome;
}

// Runs a pair that has differed again, to learn where.
static TrialResult traced(const Trial *trial, Outcome outcome, Method method) {
  if (outcome.result.verdict != TRIAL_DIFFERS)
    return outcome.result;
  method.traces = true;
  TrialResult result = attempt(trial, method).result;
  return result.verdict == TRIAL_DIFFERS || !outcome.is_certain ? result : outcome.result;
}

TrialResult trial_run(Comparison *comparison, const Pair *pair, const ResultPlace *placing,
                      const Argument *arguments, uint64_t seed) {
  Trial trial = {comparison,
                 {pair->before, pair->before, arguments, NULL, pair->globals_before, seed},
                 {pair->after, pair->before, arguments, placing, pair->globals_after, seed}};
  Method cheaply = {.most_work = CHEAP_WORK}, by_summaries = {true, .most_work = MOST_WORK};
  Outcome exact = attempt(&trial, cheaply);
  if (!exact.is_out_of_work)
    return traced(&trial, exact, cheaply);

  Outcome summarized = attempt(&trial, by_summaries);
  TrialVerdict verdict = summarized.result.verdict;
  bool is_settled =
      verdict == TRIAL_AGREES || (verdict != TRIAL_UNDECIDED && summarized.is_certain);
  // If only the second run was out of work, a summary may have hidden what ends one of its loops.
  if (is_settled || summarized.exact_work > MOST_WORK)
    return traced(&trial, summarized, by_summaries);

  exact = attempt(&trial, (Method){.most_work = MOST_WORK});
  if (exact.result.verdict == TRIAL_AGREES || exact.result.verdict == TRIAL_SKIPPED)
    return exact.result;
  TrialResult result = traced(&trial, summarized, by_summaries);
  bool is_proven = exact.result.verdict == TRIAL_DIFFERS && exact.is_certain;
  return is_proven && result.verdict != TRIAL_DIFFERS ? exact.result : result;
}
