#include "clients/lsp/analysis.h"

#include <stdlib.h>

typedef struct Original {
  Analysis *analysis;
  const char *uri;
  Str text;
  const Settings *settings;
} Original;

static const char *copy_text(Arena *arena, const char *text) {
  return text ? str_copy(arena, str(text)).data : NULL;
}

static void copy_original(void *data) {
  const Original *original = data;
  Analysis *analysis = original->analysis;
  Arena *arena = &analysis->arena;
  const Settings *settings = original->settings;
  analysis->uri = copy_text(arena, original->uri);
  analysis->lines.text = str_copy(arena, original->text);
  analysis->settings =
      (Settings){copy_text(arena, settings->root), copy_text(arena, settings->pipeline)};
  for (uint32_t i = 0; i < settings->flags.count; i++)
    VEC_PUSH(arena, &analysis->settings.flags, copy_text(arena, settings->flags.items[i]));
}

Analysis *analysis_new(const char *uri, Str text, const Settings *settings, bool counts_bytes) {
  Analysis *analysis = calloc(1, sizeof *analysis);
  if (!analysis)
    return NULL;
  context_init(&analysis->ctx, NULL);
  analysis->arena.guard = &analysis->ctx.guard;
  analysis->lines.counts_bytes = counts_bytes;
  analysis->names = (Names){&analysis->arena, &analysis->lines};
  analysis->output.arena = &analysis->arena;
  Original original = {analysis, uri, text, settings};
  if (guard_run(&analysis->ctx.guard, copy_original, &original) == STOP_NONE)
    return analysis;
  analysis_free(analysis);
  return NULL;
}

void analysis_free(Analysis *analysis) {
  if (analysis)
    arena_release(&analysis->arena);
  free(analysis);
}

// What has no place in the document is put at the RUN line, and says where it is.
static Finding finding_of(Analysis *analysis, const Diagnostic *diagnostic) {
  Arena *arena = &analysis->arena;
  Place place = diagnostic->place;
  Finding finding = {diagnostic->severity, diagnostic->code, analysis->recipe.origin,
                     str_copy(arena, diagnostic->message)};
  if (place.line && str_is(place.file, analysis->uri))
    finding.extent =
        token_at(analysis->lines.text, offset_of_place(&analysis->lines, place.line, place.column));
  else if (place.file.length && !str_is(place.file, analysis->uri))
    finding.message =
        str_format(arena, "%.*s%s%.*s: %s", STR_ARG(place.file),
                   place.json_path.length ? ", at " : "", (int)place.json_path.length,
                   place.json_path.length ? place.json_path.data : "", finding.message.data);
  for (uint32_t i = 0; i < diagnostic->notes.count; i++)
    VEC_PUSH(arena, &finding.notes, finding_of(analysis, &diagnostic->notes.items[i]));
  if (diagnostic->buffer) {
    finding.buffer = *diagnostic->buffer;
    finding.buffer.type = str_copy(arena, finding.buffer.type);
    finding.buffer.function = (Str){0};
  }
  return finding;
}

static void add_notice(Analysis *analysis, Str message) {
  VEC_PUSH(&analysis->arena, &analysis->findings,
           (Finding){SEVERITY_REMARK, DIAG_PIPELINE, analysis->recipe.origin, message});
}

static void on_diagnostic(void *data, const Diagnostic *diagnostic) {
  Analysis *analysis = data;
  if (!analysis->has_begun && diagnostic->code == DIAG_PIPELINE) {
    add_notice(analysis,
               str_format(&analysis->arena,
                          "bufd cannot run this pipeline, so it only checks the file: %.*s",
                          STR_ARG(diagnostic->message)));
    analysis->recipe.request.pipeline = str("");
  } else {
    VEC_PUSH(&analysis->arena, &analysis->findings, finding_of(analysis, diagnostic));
  }
}

static void on_output(void *data, Str piece) {
  write_str(&((Analysis *)data)->output, piece);
}

static void on_progress(void *data, const char *stage) {
  (void)stage;
  ((Analysis *)data)->has_begun = true;
}

static void on_index(void *data, const TextIndex *index) {
  Analysis *analysis = data;
  names_add(&analysis->names, &analysis->ctx, index);
}

static void ignore(void *data, Str piece) {
  (void)data, (void)piece;
}

static void analyse(void *data) {
  Analysis *analysis = data;
  Context *ctx = &analysis->ctx;
  Arena *arena = &analysis->arena;
  Str text = analysis->lines.text;
  analysis->lines = lines_of(arena, text, analysis->lines.counts_bytes);
  analysis->recipe =
      recipe_for(ctx, arena, text, path_of_uri(arena, analysis->uri), &analysis->settings);
  for (uint32_t i = 0; i < analysis->recipe.notices.count; i++)
    add_notice(analysis, analysis->recipe.notices.items[i]);

  JobRequest *request = &analysis->recipe.request;
  request->name = str(analysis->uri);
  request->input = text;
  request->options.recover = request->options.explain = true;
  request->options.explain_types = analysis->is_detailed;
  ctx->places_in_input = true;
  ctx->index_sink = on_index;
  ctx->index_data = analysis;
  JobSink sink = {analysis, on_diagnostic, analysis->is_detailed ? on_output : NULL,
                  ignore,   on_progress,   ignore};
  bool had_passes = request->pipeline.length > 0;
  StopReason stop = job_run(ctx, request, &sink);
  if (stop == STOP_ERROR && had_passes && !request->pipeline.length) {
    ctx->error_count = 0; // It has made no IR yet, so the context can serve again.
    stop = job_run(ctx, request, &sink);
  }
  if (stop != STOP_NONE)
    guard_stop(&ctx->guard, stop);
}

void analysis_run(Analysis *analysis, ChunkPool *pool) {
  Context *ctx = &analysis->ctx;
  ctx->arena.pool = ctx->scratch.pool = pool;
  ctx->guard.interrupt = &analysis->interrupt;
  analysis->stop = guard_run(&ctx->guard, analyse, analysis);
  context_release(ctx);
}
