#include "clients/opt/run.h"
#include "protocol/formats/json.h"

// Keeps the scratch arena from going back to malloc each time that it is rewound.
enum { POOL_BYTES = 64 << 20 };

static Finding finding_of(const Diagnostic *diagnostic) {
  return (Finding){diagnostic->severity,
                   diagnostic_code_name(diagnostic->code),
                   diagnostic->place,
                   diagnostic->message,
                   .buffer =
                       diagnostic->buffer ? *diagnostic->buffer : (BufferFacts){.cause = NULL},
                   .role = note_role_name(diagnostic->role)};
}

static void on_diagnostic(void *data, const Diagnostic *diagnostic) {
  Run *run = data;
  for (uint32_t i = 0; i < diagnostic->notes.count; i++)
    VEC_PUSH(run->arena, &run->notes, finding_of(&diagnostic->notes.items[i]));
  run_report(run, finding_of(diagnostic));
}

static void on_output(void *data, Str piece) {
  Run *run = data;
  output_write(&run->output, piece);
}

static void on_log(void *data, Str piece) {
  Run *run = data;
  print_log(&run->messages, piece);
}

static void on_stats(void *data, Str piece) {
  Run *run = data;
  if (run->stats.length == 0)
    write_text(&run->stats, "{\"functions\":");
  write_str(&run->stats, piece);
}

Verdict run_in_process(Run *run) {
  const Command *command = &run->command;
  JobRequest request = {.name = run->source.name,
                        .form = run->input.form,
                        .input = run->input.text,
                        .pipeline = str(command->pipeline ? command->pipeline : ""),
                        .emit = command->emit,
                        .options = command->options,
                        .dialects = run->dialects.items,
                        .dialect_count = run->dialects.count};
  if (run->invocation->owns_process)
    json_install_hooks();
  ChunkPool pool = {.byte_limit = POOL_BYTES};
  Context ctx;
  context_init(&ctx, &pool);
  ctx.guard.interrupt = run->invocation->interrupt;
  StopReason stop =
      job_run(&ctx, &request, &(JobSink){run, on_diagnostic, on_output, on_log, .stats = on_stats});
  if (run->stats.length > 0)
    write_char(&run->stats, '}');
  context_release(&ctx);
  chunk_pool_drain(&pool);

  if (stop == STOP_MEMORY)
    complain(&run->messages, "out of memory; a job may use at most %zu MiB",
             DEFAULT_BYTE_LIMIT >> 20);
  if (stop == STOP_NONE)
    return VERDICT_COMPILED;
  return stop == STOP_ERROR ? VERDICT_FAULTY : VERDICT_UNFINISHED;
}
