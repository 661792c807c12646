#include "protocol/bufd.h"

#include "protocol/job/host.h"
#include "protocol/job/job.h"

// Keeps the scratch arena from going back to malloc each time that it is rewound.
enum { POOL_BYTES = 64 << 20 };

typedef struct Embedded {
  Context ctx;
  const bufd_job *job;
  Host host;
} Embedded;

static Str text_or(const char *text, const char *fallback) {
  return str(text ? text : fallback);
}

static void on_diagnostic(void *data, const Diagnostic *diagnostic) {
  Embedded *embedded = data;
  const bufd_job *job = embedded->job;
  Arena *arena = &embedded->ctx.arena;
  if (!job->on_diagnostic)
    return;
  Place place = diagnostic->place;
  bufd_diagnostic shown = {severity_name(diagnostic->severity),
                           diagnostic_code_name(diagnostic->code),
                           str_copy(arena, diagnostic->message).data,
                           str_copy(arena, place.file).data,
                           str_copy(arena, place.json_path).data,
                           place.line,
                           place.column};
  IN_HOST_LOCALE(&embedded->host, job->on_diagnostic(job->data, &shown));
  for (uint32_t i = 0; i < diagnostic->notes.count; i++)
    on_diagnostic(data, &diagnostic->notes.items[i]);
}

static void on_output(void *data, Str piece) {
  Embedded *embedded = data;
  const bufd_job *job = embedded->job;
  if (job->on_output)
    IN_HOST_LOCALE(&embedded->host, job->on_output(job->data, piece.data, piece.length));
}

static void run(void *data) {
  Embedded *embedded = data;
  Context *ctx = &embedded->ctx;
  const bufd_job *job = embedded->job;
  if (job->hooks)
    VEC_PUSH(&ctx->arena, &ctx->hooks, host_relay_hooks(&embedded->host, job->hooks));
  DescriptionSource *dialects = ARENA_ARRAY(&ctx->arena, DescriptionSource, job->description_count);
  for (size_t i = 0; i < job->description_count; i++)
    dialects[i] = (DescriptionSource){text_or(job->descriptions[i].name, "<description>"),
                                      text_or(job->descriptions[i].json, "")};
  JobRequest request = {.name = text_or(job->name, "<source>"),
                        .form = job->source_form == BUFD_AS_JSON ? INPUT_JSON : INPUT_MLIR,
                        .input = job->source_length ? (Str){job->source, job->source_length}
                                                    : text_or(job->source, ""),
                        .pipeline = text_or(job->pipeline, ""),
                        .emit = job->output_form == BUFD_AS_JSON           ? EMIT_JSON
                                : job->output_form == BUFD_AS_GENERIC_MLIR ? EMIT_GENERIC
                                                                           : EMIT_MLIR,
                        .options = {.allow_unregistered_dialect = job->allow_unregistered_dialects,
                                    .verify_each = job->verify_each},
                        .dialects = dialects,
                        .dialect_count = job->description_count};
  StopReason stop = job_run(ctx, &request, &(JobSink){embedded, on_diagnostic, on_output});
  if (stop != STOP_NONE)
    guard_stop(&ctx->guard, stop);
}

bufd_outcome bufd_run(const bufd_job *job) {
  ChunkPool pool = {.byte_limit = POOL_BYTES};
  Embedded embedded = {.job = job};
  if (!host_begin_job(&embedded.host))
    return BUFD_RUN_OUT_OF_MEMORY;
  context_init(&embedded.ctx, &pool);
  if (job->byte_limit)
    embedded.ctx.guard.byte_limit = job->byte_limit;
  StopReason stop = guard_run(&embedded.ctx.guard, run, &embedded);
  context_release(&embedded.ctx);
  chunk_pool_drain(&pool);
  host_end_job(&embedded.host);
  if (stop == STOP_NONE)
    return BUFD_RUN_COMPILED;
  return stop == STOP_MEMORY ? BUFD_RUN_OUT_OF_MEMORY : BUFD_RUN_FAILED;
}
