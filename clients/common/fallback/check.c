#include "clients/common/fallback/check.h"

static const char *runner_of(const StageRun *run) {
  return run->stage.by_tool ? run->driver->command->fallback : "bufd";
}

static bool has_code(const Finding *finding, DiagnosticCode code) {
  return strcmp(finding->code, diagnostic_code_name(code)) == 0;
}

// Any other error is from reading.
static void on_finding(void *data, const Finding *finding) {
  StageRun *run = data;
  Arena *arena = run->driver->arena;
  Finding told = *finding;
  if (!has_code(finding, DIAG_CHECK) && !has_code(finding, DIAG_UNDECIDED)) {
    if (finding->severity != SEVERITY_ERROR)
      return;
    told = (Finding){
        SEVERITY_WARNING, diagnostic_code_name(DIAG_UNDECIDED), finding->place,
        str_format(arena, "the check cannot read a module: %.*s", STR_ARG(finding->message))};
  }
  if (told.severity == SEVERITY_WARNING)
    told.message =
        str_format(arena, "%.*s (in the stage of %s)", STR_ARG(told.message), runner_of(run));
  transcript_add_finding(&run->transcript, &told);
}

Verdict stage_check(StageRun *run, Str before, Str after) {
  const JobRequest *whole = run->request;
  Arena *arena = run->driver->arena;
  Str name = run->stage.first ? str_format(arena, "<input of %s>", runner_of(run)) : whole->name;
  JobOriginal original = {name, INPUT_MLIR, before, .first_seed = 1};
  JobRequest request = {str_format(arena, "<output of %s>", runner_of(run)),
                        INPUT_MLIR,
                        after,
                        .pipeline = str(""),
                        .options.allow_unregistered_dialect = true,
                        .dialects = whole->dialects,
                        whole->dialect_count,
                        &original};
  Verdict verdict = driver_run_in_process(run->driver, &request, &(Receiver){run, on_finding});
  if (verdict == VERDICT_UNFINISHED && run->driver->trouble)
    return verdict;
  return original.result.agreement == CHECK_DIFFERS ? VERDICT_FAULTY : VERDICT_COMPILED;
}

void stage_blame(StageRun *run) {
  Arena *arena = run->driver->arena;
  for (uint32_t i = 0; i < run->transcript.entries.count; i++) {
    const Finding *finding = run->transcript.entries.items[i].finding;
    if (!finding || finding->severity != SEVERITY_ERROR || !has_code(finding, DIAG_CHECK))
      continue;
    Str message = str_format(arena, "%s is at fault: it has changed what the module does, in %s",
                             runner_of(run), pipeline_write(arena, run->stage.passes).data);
    transcript_add_finding(&run->transcript,
                           &(Finding){SEVERITY_ERROR, finding->code, .message = message});
    return;
  }
}
