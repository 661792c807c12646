// Checks what all the jobs of a batch share.
#include "clients/bufd/batch/batch.h"
#include "clients/common/fallback/plan.h"
#include "clients/common/fallback/tool.h"

typedef struct Trial {
  Batch *batch;
  bool has_begun; // What goes wrong from here on may be due to the module being empty.
  bool is_faulty;
} Trial;

static void on_diagnostic(void *data, const Diagnostic *diagnostic) {
  Trial *trial = data;
  if (trial->has_begun || diagnostic->severity != SEVERITY_ERROR)
    return;
  trial->is_faulty = true;
  Batch *batch = trial->batch;
  Finding finding = finding_of_diagnostic(batch->arena, diagnostic);
  findings_add(&batch->findings, &finding);
}

static void on_progress(void *data, const char *stage) {
  (void)stage;
  ((Trial *)data)->has_begun = true;
}

static void ignore(void *data, Str piece) {
  (void)data, (void)piece;
}

// The plan checks the passes, so it takes them out of the request.
static bool plan_is_sound(Batch *batch, JobRequest *request) {
  Driver driver = {batch->arena, &batch->command};
  Plan plan;
  if (!succeeds(&batch->messages, plan_make(&plan, batch->arena, &batch->command, request)))
    return false;
  if (plan_uses_tool(&plan) && !tool_find(&driver))
    return succeeds(&batch->messages, driver.trouble);
  request->pipeline = str("");
  return true;
}

bool recipe_is_sound(Batch *batch) {
  JobRequest request = batch->request;
  request.options =
      (JobOptions){.allow_unregistered_dialect = request.options.allow_unregistered_dialect};
  if (batch->command.fallback && !plan_is_sound(batch, &request))
    return false;
  // SARIF needs a file for every fault, and these would have failed the first.
  batch->source.name = str(batch->tasks.count ? batch->tasks.items[0].input : batch->folder);
  Trial trial = {batch};
  Context ctx;
  context_init(&ctx, NULL);
  job_run(&ctx, &request, &(JobSink){&trial, on_diagnostic, NULL, ignore, on_progress, ignore});
  context_release(&ctx);
  return !trial.is_faulty;
}
