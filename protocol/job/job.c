#include "protocol/job/job.h"

#include "core/analysis/explain.h"
#include "core/dialects/dialects.h"
#include "core/ir/cause.h"
#include "core/ir/report.h"
#include "core/ir/verify.h"
#include "core/passes/timing.h"
#include "core/support/utf8.h"
#include "protocol/formats/module_json.h"
#include "protocol/formats/pass_list.h"
#include "protocol/job/check_host.h"
#include "protocol/job/expectations.h"
#include "protocol/job/stats.h"

enum { MOST_MARKER_BYTES = 1024 };

typedef struct Job {
  Context *ctx;
  const JobRequest *request;
  const JobSink *sink;
  Pipeline pipeline;
  uint32_t part_number; // Of split input, from 1.
  bool stats_are_open, stats_have_items;
} Job;

// One module of the input: all of it, or what lies between two split markers.
typedef struct Part {
  Job *job;
  Str text;
  uint32_t first_line;
  Writer output, log;
  Timing timing;
} Part;

// Decoding and encoding

const char *job_other_format(Str input) {
  static const struct {
    const char *start, *fault;
  } formats[] = {
      {"\xFF\xFE", "UTF-16; save it as UTF-8"},
      {"\xFE\xFF", "UTF-16; save it as UTF-8"},
      {BYTECODE_START, "MLIR bytecode; name a tool that reads it, as with --fallback=mlir-opt"},
      {"\x1F\x8B", "compressed with gzip; unpack it first"},
  };
  for (size_t i = 0; i < COUNT_OF(formats); i++)
    if (str_starts_with(input, formats[i].start))
      return formats[i].fault;
  return NULL;
}

static Module *decode(const Part *part, const JobRequest *request, Str text) {
  Context *ctx = part->job->ctx;
  if (request->module)
    return module_from_json(ctx, request->module);
  const char *format = job_other_format(text);
  if (format)
    fail_at(ctx, DIAG_SYNTAX, (Loc){.line = 1, .column = 1}, "the input is %s", format);
  if (request->form == INPUT_MLIR)
    return parse_module(ctx, text, part->first_line);
  JsonError error;
  const cJSON *document = json_parse(&ctx->arena, text, &error);
  if (!document)
    fail_at(ctx, DIAG_JSON_MODULE, loc_of_offset(ctx, text, part->first_line, error.offset), "%s",
            error.reason);
  return module_from_json(ctx, document);
}

static PrintOptions print_options(const JobRequest *request) {
  return (PrintOptions){.generic = request->emit == EMIT_GENERIC,
                        .debug_info = request->options.print_debuginfo,
                        .local_scope = request->options.print_local_scope,
                        .elements = request->options.elide_elements,
                        .resource_bytes = request->options.elide_resources};
}

static void encode(Part *part, const Module *module) {
  const JobRequest *request = part->job->request;
  if (request->options.print_for_tool) {
    print_module(part->job->ctx, &part->output, module,
                 (PrintOptions){.generic = true, .debug_info = true});
  } else if (job_emits_json(request)) {
    module_to_json(part->job->ctx, &part->output, module);
  } else {
    print_module(part->job->ctx, &part->output, module, print_options(request));
    // mlir-opt ends with this blank line, and the two outputs should compare equal.
    if (!request->options.print_local_scope)
      write_char(&part->output, '\n');
  }
  writer_flush(&part->output);
}

// Statistics and budgets

static void send_stats(Job *job, UsageVec functions, const Overruns *overruns) {
  const JobSink *sink = job->sink;
  if (!job->stats_are_open)
    sink->stats(sink->data, str("["));
  job->stats_are_open = true;
  for (uint32_t i = 0; i < functions.count; i++) {
    FunctionStats stats = {&functions.items[i], job->part_number, overruns[i],
                           job->request->options.stats_details};
    if (job->stats_have_items)
      sink->stats(sink->data, str(","));
    job->stats_have_items = true;
    sink->stats(sink->data, stats_to_json(job->ctx, &stats));
  }
}

// The statistics go out also when a budget is passed, since they show why.
static void measure(Job *job, UsageVec functions) {
  Context *ctx = job->ctx;
  send_stats(job, functions, budgets_check(ctx, &job->request->options, functions));
  if (ctx->error_count > 0)
    guard_stop(&ctx->guard, STOP_ERROR);
}

// One part

static void begin_stage(void *data, const char *name) {
  Part *part = data;
  const Job *job = part->job;
  guard_poll(&job->ctx->guard);
  if (job->request->options.timing)
    timing_begin(&job->ctx->arena, &part->timing, name);
  if (job->sink->progress)
    job->sink->progress(job->sink->data, name);
}

static void report_usage(Part *part, Op *root) {
  Context *ctx = part->job->ctx;
  const JobOptions *options = &part->job->request->options;
  UsageVec functions = {0};
  if (options->explain) {
    begin_stage(part, "explain");
    functions = usage_of_module(ctx, root);
    explain_buffers(ctx, functions);
  }
  if (job_wants_stats(options)) {
    begin_stage(part, "measure");
    measure(part->job, options->explain ? functions : usage_of_module(ctx, root));
  }
}

static Module *read_module(Part *part, const JobRequest *request, Str text) {
  Context *ctx = part->job->ctx;
  ArenaMark scratch = arena_mark(&ctx->scratch);
  begin_stage(part, "decode");
  Module *module = decode(part, request, text);
  arena_rewind(&ctx->scratch, scratch);

  begin_stage(part, "verify");
  verify(ctx, module->root);
  arena_rewind(&ctx->scratch, scratch);
  if (ctx->error_count > 0)
    guard_stop(&ctx->guard, STOP_ERROR);
  return module;
}

// Only a run on the whole module counts, and only if nothing is bufferized after it.
static Deallocation deallocation_in(const Pipeline *pipeline) {
  Deallocation deallocation = DEALLOCATION_NOT_RUN;
  for (uint32_t i = 0; i < pipeline->steps.count; i++) {
    const PipelineStep *step = &pipeline->steps.items[i];
    Str name = str(step->pass->name);
    if (str_is(name, "one-shot-bufferize"))
      deallocation = DEALLOCATION_NOT_RUN;
    else if (!step->nest &&
             str_is_among(name, "buffer-deallocation-pipeline ownership-based-buffer-deallocation"))
      deallocation = DEALLOCATION_RUN;
  }
  return deallocation;
}

// Passes change the module in place, so --check reads the input again.
static void check_output(Part *part, const Module *output) {
  Context *ctx = part->job->ctx;
  const JobRequest *request = part->job->request;
  JobOriginal own = {.first_seed = 1}, *original = request->original ? request->original : &own;
  CheckedModule after = checked_module(ctx, output);
  Module *module = NULL;
  if (request->original) {
    ctx->input_name = original->name;
    module =
        read_module(part, &(JobRequest){.form = original->form}, utf8_skip_bom(original->input));
  } else {
    begin_stage(part, "check");
    module = decode(part, request, part->text);
  }
  CheckedModule before = checked_module(ctx, module);
  ctx->places_in_input |= original->points_into_inputs;
  CheckOptions options = {&check_host, original->first_seed, original->seeds,
                          request->original ? DEALLOCATION_UNKNOWN
                                            : deallocation_in(&part->job->pipeline)};
  original->result = check_modules(ctx, &before, &after, &options);
  if (original->result.agreement == CHECK_DIFFERS)
    guard_stop(&ctx->guard, STOP_ERROR);
}

static void compile(void *data) {
  Part *part = data;
  Context *ctx = part->job->ctx;
  const JobRequest *request = part->job->request;
  ArenaMark scratch = arena_mark(&ctx->scratch);
  Module *module = read_module(part, request, part->text);
  if (request->options.explain || request->options.stats_details)
    causes_begin(ctx, module->root);

  Dumps dumps = {&request->options.dumps, &part->log, print_options(request)};
  // A description or a hook can be wrong in ways that only the IR after a pass shows.
  RunOptions run = {.verify_each =
                        request->options.verify_each || request->dialect_count || ctx->hooks.count,
                    .dumps = dumps_are_wanted(dumps.options) ? &dumps : NULL,
                    .on_stage = begin_stage,
                    .data = part};
  pipeline_run(ctx, &part->job->pipeline, module->root, &run);
  report_usage(part, module->root);
  arena_rewind(&ctx->scratch, scratch);

  if (request->options.check || request->original)
    check_output(part, module);
  arena_rewind(&ctx->scratch, scratch);

  if (part->job->sink->output && !request->original) {
    begin_stage(part, "encode");
    encode(part, module);
  }
}

static bool run_part(Job *job, Str text, uint32_t first_line) {
  Context *ctx = job->ctx;
  descriptions_load(ctx, job->request->dialects, job->request->dialect_count);
  const JobSink *sink = job->sink;
  Part part = {job, text, first_line, .output = {&ctx->arena, sink->output, sink->data},
               .log = {&ctx->arena, sink->log, sink->data}};
  const char *mode = job->request->options.verify_diagnostics;
  Expectations *expectations = mode ? expectations_begin(ctx, mode, text, first_line) : NULL;
  bool compiled = guard_try(&ctx->guard, compile, &part);
  if (job->request->options.timing) {
    timing_report(&part.log, &part.timing);
    writer_flush(&part.log);
  }
  return expectations ? expectations_end(expectations) : compiled;
}

// Split input

// Puts the context back as it was, so that parts share nothing and their memory does not add up.
// That is sound because no type, attribute or op is made before the first part: each part loads
// the descriptions for itself.
static bool run_part_and_forget(Job *job, Str text, uint32_t first_line) {
  Context *ctx = job->ctx;
  Context before = *ctx;
  bool passed = run_part(job, text, first_line);
  arena_rewind(&ctx->arena, arena_mark(&before.arena));
  arena_rewind(&ctx->scratch, arena_mark(&before.scratch));
  context_restore(ctx, &before);
  return passed;
}

// As in mlir-opt, a marker may stand anywhere in a line, and the next part starts right after it.
static bool run_split(Job *job, Str rest) {
  const JobOptions *options = &job->request->options;
  const char *marker = options->split_input_file;
  Str between = str(options->output_split_marker ? options->output_split_marker : SPLIT_MARKER);
  if (strlen(marker) > MOST_MARKER_BYTES || between.length > MOST_MARKER_BYTES)
    fail_at(job->ctx, DIAG_LIMIT, (Loc){0}, "a split marker has at most %d bytes",
            MOST_MARKER_BYTES);
  bool passed = true;
  for (uint32_t line = 1;;) {
    const char *found = str_find(&job->ctx->guard, rest, marker);
    Str text = {rest.data, found ? (size_t)(found - rest.data) : rest.length};
    job->part_number++;
    passed &= run_part_and_forget(job, text, line);
    if (!found)
      return passed;
    if (job->sink->output) {
      job->sink->output(job->sink->data, between);
      job->sink->output(job->sink->data, str("\n"));
    }
    size_t length = text.length + strlen(marker);
    line = loc_of_offset(job->ctx, rest, line, length).line;
    rest = str_drop(rest, length);
  }
}

static void run_job(void *data) {
  Job *job = data;
  const JobRequest *request = job->request;
  if (request->pass_list)
    pipeline_from_json(job->ctx, &job->pipeline, request->pass_list);
  else
    pipeline_parse(job->ctx, &job->pipeline, request->pipeline);

  Str input = request->input.data ? utf8_skip_bom(request->input) : str("");
  bool passed = job_splits(request) ? run_split(job, input) : run_part(job, input, 1);
  if (job->stats_are_open)
    job->sink->stats(job->sink->data, str("]"));
  if (!passed)
    guard_stop(&job->ctx->guard, STOP_ERROR);
}

StopReason job_run(Context *ctx, const JobRequest *request, const JobSink *sink) {
  ctx->dialects = ctx->dialects ? ctx->dialects : builtin_dialects;
  ctx->allow_unregistered = request->options.allow_unregistered_dialect;
  ctx->explains_types = request->options.explain_types;
  ctx->refuses_undescribed = request->options.refuse_undescribed_ops;
  ctx->recovers = request->options.recover;
  ctx->input_name = request->name;
  ctx->diagnostic_sink = sink->diagnostic;
  ctx->diagnostic_data = sink->data;
  Job job = {ctx, request, sink, .pipeline = {.known = pass_table}};
  return guard_run(&ctx->guard, run_job, &job);
}
