#include "clients/lsp/analysis.h"

#include <stdlib.h>

typedef struct Original {
  Analysis *analysis;
  const char *uri;
  Str text;
  const Settings *settings;
} Original;

static void copy_original(void *data) {
  const Original *original = data;
  Analysis *analysis = original->analysis;
  Arena *arena = &analysis->arena;
  analysis->uri = str_copy(arena, str(original->uri)).data;
  analysis->settings = settings_copy(arena, original->settings);
  analysis->lines.text = str_copy(arena, original->text);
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

// bufd's own job on the text.
typedef struct OwnJob {
  Analysis *analysis;
  JobRequest request;
  bool has_begun; // The pipeline has been read.
  bool is_in_passes, has_wrong_pipeline;
} OwnJob;

static void on_diagnostic(void *data, const Diagnostic *diagnostic) {
  OwnJob *job = data;
  Analysis *analysis = job->analysis;
  if (!job->has_begun && diagnostic->code == DIAG_PIPELINE) {
    add_pipeline_notice(analysis, diagnostic);
    job->has_wrong_pipeline = true;
  } else if (!analysis->uses_tool) {
    Finding finding = finding_of_diagnostic(&analysis->ctx.arena, diagnostic);
    add_finding(analysis, &finding, job->is_in_passes);
  }
}

static void on_output(void *data, Str piece) {
  write_str(&((OwnJob *)data)->analysis->output, piece);
}

static void on_progress(void *data, const char *stage) {
  OwnJob *job = data;
  job->has_begun = true;
  job->is_in_passes = !str_is_among(str(stage), "decode verify");
}

static void on_index(void *data, const TextIndex *index) {
  Analysis *analysis = data;
  names_add(&analysis->names, &analysis->ctx, index);
}

static void ignore(void *data, Str piece) {
  (void)data, (void)piece;
}

// With the tool, this job only gives the names.
static StopReason run_own_job(Analysis *analysis) {
  Context *ctx = &analysis->ctx;
  OwnJob job = {analysis, analysis->recipe.request};
  job.request.options.recover = true;
  if (analysis->uses_tool)
    job.request.pipeline = str("");
  ctx->places_in_input = true;
  ctx->index_sink = on_index;
  ctx->index_data = analysis;
  bool prints = analysis->is_detailed && !analysis->uses_tool;
  JobSink sink = {&job, on_diagnostic, prints ? on_output : NULL, ignore, on_progress, ignore};
  StopReason stop = job_run(ctx, &job.request, &sink);
  if (stop != STOP_ERROR || !job.has_wrong_pipeline)
    return stop;
  ctx->error_count = 0; // It has made no IR yet, so the context can serve again.
  job.request.pipeline = str("");
  return job_run(ctx, &job.request, &sink);
}

static void tell_of_unread_ops(Analysis *analysis) {
  const PlacedOp *first = NULL;
  uint32_t count = 0;
  for (uint32_t i = 0; i < analysis->names.ops.count; i++) {
    const PlacedOp *op = &analysis->names.ops.items[i];
    count += op->is_stepped_over;
    if (op->is_stepped_over && (!first || op->name.start < first->name.start))
      first = op;
  }
  if (!first)
    return;
  Arena *arena = &analysis->arena;
  const char *others =
      count > 1 ? str_format(arena, " and %u more op%s", count - 1, plural(count - 1)).data : "";
  add_notice(analysis, first->name,
             str_format(arena,
                        "bufd does not know the syntax of '%.*s'%s, so it runs no pass here%s",
                        STR_ARG(first->kind->name), others,
                        analysis->settings.fallback
                            ? ""
                            : "; for hints, name a tool that does in the setting 'fallback'"));
}

static bool has_error(const Analysis *analysis) {
  for (uint32_t i = 0; i < analysis->annotations.count; i++)
    if (analysis->annotations.items[i].severity == SEVERITY_ERROR)
      return true;
  return false;
}

static void analyse(void *data) {
  Analysis *analysis = data;
  Context *ctx = &analysis->ctx;
  Arena *arena = &analysis->arena;
  Recipe *recipe = &analysis->recipe;
  Str text = analysis->lines.text;
  analysis->lines = lines_of(arena, text, analysis->lines.counts_bytes);
  analysis->names.is_detailed = analysis->is_detailed;
  *recipe = recipe_for(ctx, arena, text, path_of_uri(arena, analysis->uri), &analysis->settings,
                       analysis->uses_tool);
  for (uint32_t i = 0; i < recipe->notices.count; i++)
    add_notice(analysis, recipe->origin, recipe->notices.items[i]);
  // Under this name the driver gives a tool the editor's text, and never the saved file.
  recipe->request.name = str("<stdin>");
  recipe->request.input = text;
  recipe->request.options.explain = true;
  recipe->request.options.explain_types = analysis->is_detailed;

  StopReason stop = run_own_job(analysis);
  bool has_ended = stop == STOP_NONE || stop == STOP_ERROR;
  if (has_ended && analysis->uses_tool) {
    stop = compile_with_tool(analysis);
  } else if (has_ended) {
    tell_of_unread_ops(analysis);
    analysis->wants_tool = analysis->settings.fallback && !has_error(analysis) &&
                           (analysis->notice.message.length || tool_would_lower(analysis));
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
