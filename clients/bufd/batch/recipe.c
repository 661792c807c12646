// Checks what all the jobs of a batch share.
#include "clients/bufd/batch/batch.h"

typedef struct Trial {
  Batch *batch;
  bool has_begun; // What goes wrong from here on may be due to the module being empty.
  bool is_faulty;
} Trial;

static void print_with_notes(Batch *batch, const Diagnostic *diagnostic) {
  print_diagnostic(&batch->messages, &(Source){batch->arena}, diagnostic->severity,
                   diagnostic->place, diagnostic->message);
  for (uint32_t i = 0; i < diagnostic->notes.count; i++)
    print_with_notes(batch, &diagnostic->notes.items[i]);
}

static void on_diagnostic(void *data, const Diagnostic *diagnostic) {
  Trial *trial = data;
  if (trial->has_begun || diagnostic->severity != SEVERITY_ERROR)
    return;
  trial->is_faulty = true;
  print_with_notes(trial->batch, diagnostic);
}

static void on_progress(void *data, const char *stage) {
  (void)stage;
  ((Trial *)data)->has_begun = true;
}

static void ignore(void *data, Str piece) {
  (void)data, (void)piece;
}

bool recipe_is_sound(Batch *batch, const DescriptionSource *dialects, size_t dialect_count) {
  const Command *command = &batch->command;
  JobRequest request = {.name = str(""),
                        .input = str(""),
                        .pipeline = str(command->pipeline ? command->pipeline : ""),
                        .options.allow_unregistered_dialect =
                            command->options.allow_unregistered_dialect,
                        .dialects = dialects,
                        .dialect_count = dialect_count};
  Trial trial = {batch};
  Context ctx;
  context_init(&ctx, NULL);
  job_run(&ctx, &request, &(JobSink){&trial, on_diagnostic, NULL, ignore, on_progress, ignore});
  context_release(&ctx);
  return !trial.is_faulty;
}
