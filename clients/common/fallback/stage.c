#include "clients/common/fallback/stage.h"

#include "clients/common/fallback/tool.h"
#include "clients/common/fallback/upstream.h"
#include "clients/common/path.h"
#include "core/dialects/dialects.h"
#include "core/ir/spelling.h"
#include "core/support/utf8.h"

#include <sys/stat.h>
#include <sys/wait.h>

static const char *input_marker(const StageRun *run) {
  return run->stage.first == 0 ? run->request->options.split_input_file : PART_MARKER;
}

// By bufd

typedef struct Capture {
  StageRun *run;
  Writer output;
} Capture;

static void on_finding(void *data, const Finding *finding) {
  transcript_add_finding(&((Capture *)data)->run->transcript, finding);
}

static void on_output(void *data, Str piece) {
  write_str(&((Capture *)data)->output, piece);
}

static void on_restart(void *data) {
  ((Capture *)data)->output.length = 0;
}

static void on_log(void *data, Str piece) {
  transcript_add_log(&((Capture *)data)->run->transcript, piece);
}

static void on_stats(void *data, Str json) {
  StageRun *run = ((Capture *)data)->run;
  run->stats = str_copy(run->driver->arena, json);
}

static void on_progress(void *data, const char *stage) {
  StageRun *run = ((Capture *)data)->run;
  uint32_t *begun = &run->transcript.passes_begun;
  if (strcmp(stage, "decode") == 0)
    *begun = 0;
  else if (*begun < run->stage.passes.count && str_is(run->stage.passes.items[*begun].name, stage))
    ++*begun;
}

static JobOptions options_for_bufd(const StageRun *run) {
  JobOptions options = run->request->options;
  // Unless the tool has seen them, ops that the user calls unregistered are unknown to it too.
  options.refuse_undescribed_ops |= run->follows_tool || !options.allow_unregistered_dialect;
  options.allow_unregistered_dialect |= run->follows_tool;
  options.split_input_file = job_splits(run->request) ? input_marker(run) : NULL;
  options.output_split_marker = PART_MARKER;
  options.verify_diagnostics = NULL;
  options.check &= run->stage.passes.count > 0;
  options.print_for_tool |= !run->is_last;
  if (!run->stage.measures) {
    options.explain = run->explains_early;
    options.stats = options.stats_details = false;
    options.max_copies = options.max_peak_bytes = (Bound){0};
  }
  return options;
}

static Verdict run_by_bufd(StageRun *run) {
  Driver *driver = run->driver;
  JobRequest request = *run->request;
  request.pipeline = str_format(driver->arena, "builtin.module(%s)",
                                pipeline_write(driver->arena, run->stage.passes).data);
  request.options = options_for_bufd(run);
  request.emit = job_emits_json(run->request) ? EMIT_JSON : request.emit;
  if (run->stage.first > 0) {
    request.name = str_format(driver->arena, "<output of %s>", driver->command->fallback);
    request.form = INPUT_MLIR;
    request.input = run->input;
  }
  Capture capture = {run, {.arena = driver->arena}};
  Receiver receiver = {&capture, on_finding, on_output,  driver->client ? NULL : on_restart,
                       on_log,   on_stats,   on_progress};
  Verdict verdict = driver_run_job(driver, &request, &receiver);
  run->output = writer_result(&capture.output);
  return verdict;
}

// By the tool

typedef struct ToolCall {
  StageRun *run;
  Arena *arena;
  TextVec arguments;
} ToolCall;

PRINTF_LIKE(2) static void add(ToolCall *call, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  Str text = str_vformat(call->arena, format, arguments);
  va_end(arguments);
  VEC_PUSH(call->arena, &call->arguments, text.data);
}

static void add_flags(ToolCall *call, unsigned uses) {
  const Command *command = call->run->driver->command;
  for (uint32_t i = 0; i < command->tool_flags.count; i++)
    if (command->tool_flags.items[i].uses & uses)
      add(call, "%s", command->tool_flags.items[i].text);
}

// As flags, passes nest by themselves; in a pipeline they do not. So each keeps its form.
static void add_passes(ToolCall *call) {
  const Command *command = call->run->driver->command;
  WrittenPasses passes = call->run->stage.passes;
  bool has_whole_job = !call->run->follows_tool && command_has_tool_flag(command, USE_TOOL_ALONE);
  if (has_whole_job)
    add_flags(call, USE_TOOL_ALONE);
  if (command->pass_flags.count)
    for (uint32_t i = 0; i < passes.count; i++)
      add(call, "--%.*s%s%.*s", STR_ARG(passes.items[i].name),
          passes.items[i].options.length ? "=" : "", STR_ARG(passes.items[i].options));
  else if (command->pipeline && has_whole_job)
    add(call, "--pass-pipeline=%s", command->pipeline);
  else if (passes.count)
    add(call, "--pass-pipeline=builtin.module(%s)", pipeline_write(call->arena, passes).data);
}

// Tells whether it has added any. A pass that the stage does not name may still run inside one that
// it does. The tool would refuse the name of a pass that only bufd has.
static bool add_dump_flags(ToolCall *call, const char *moment, TextVec names) {
  uint32_t before = call->arguments.count;
  for (uint32_t i = 0; call->run->stage.passes.count && i < names.count; i++)
    if (!pass_named(str(names.items[i])) || upstream_has_pass(str(names.items[i])))
      add(call, "--mlir-print-ir-%s=%s", moment, names.items[i]);
  return call->arguments.count > before;
}

static void add_job_flags(ToolCall *call) {
  const StageRun *run = call->run;
  const JobOptions *options = &run->request->options;
  add_flags(call, USE_TOOL);
  if (run->stage.first > 0 && run->request->dialect_count)
    add(call, "--allow-unregistered-dialect");
  if (job_splits(run->request)) {
    add(call, "--split-input-file=%s", input_marker(run));
    add(call, "--output-split-marker=" PART_MARKER);
  }
  if (options->verify_diagnostics && stage_is_tool_alone(run))
    add(call, "--verify-diagnostics=%s", options->verify_diagnostics);
  else if (options->verify_diagnostics)
    add(call, "--mlir-print-op-on-diagnostic=false");
}

static void add_printing_flags(ToolCall *call, bool for_user) {
  if (for_user)
    add_flags(call, USE_TOOL_PRINTS);
  else
    add(call, "--mlir-print-debuginfo");
  if (!for_user || call->run->request->emit == EMIT_GENERIC)
    add(call, "--mlir-print-op-generic");
}

// Given the path, the tool puts the user's name for the file in its locations.
static bool tool_can_open(const StageRun *run) {
  const char *path = run->request->name.data;
  struct stat status;
  return run->stage.first == 0 && !str_is(run->request->name, "<stdin>") &&
         !strchr("-@", path[0]) && !str_starts_with(str(path), "/dev/") &&
         !str_starts_with(str(path), "/proc/") &&
         utf8_skip_bom(run->input).length == run->input.length &&
         stat(path_in(run->driver->arena, run->driver->folder, path), &status) == 0 &&
         S_ISREG(status.st_mode);
}

static Str rename_locations(Arena *arena, Str text, Str name) {
  static const char old[] = "loc(\"<stdin>\":";
  Writer out = {.arena = arena};
  for (const char *at; (at = str_find(arena->guard, text, old));) {
    size_t length = (size_t)(at - text.data);
    write_str(&out, (Str){text.data, length + strlen("loc(")});
    spell_string(&out, name);
    text = str_drop(text, length + strlen(old) - 1);
  }
  write_str(&out, text);
  return writer_result(&out);
}

static Verdict call_tool(ToolCall *call, Str input, Str known_as) {
  StageRun *run = call->run;
  Process process = {.input = input};
  Verdict verdict = tool_run(run->driver, call->arguments, &process);
  transcript_read(&run->transcript, process.errors, known_as, run->request->name);
  run->output = process.result;
  run->printed = run->printed.length ? run->printed : process.output;
  const char *tool = run->driver->command->fallback;
  if (verdict == VERDICT_FAULTY && !transcript_has_error(&run->transcript))
    return driver_give_up(run->driver, "the fallback tool '%s' failed with exit status %d", tool,
                          WEXITSTATUS(process.status));
  bool may_be_empty = stage_is_tool_alone(run) && run->request->options.verify_diagnostics;
  if (verdict == VERDICT_COMPILED && run->output.length == 0 && !may_be_empty)
    return driver_give_up(run->driver, "the fallback tool '%s' wrote no module to its -o file",
                          tool);
  return verdict;
}

static Verdict run_by_tool(StageRun *run) {
  Arena *arena = run->driver->arena;
  const JobRequest *request = run->request;
  const DumpOptions *dumps = &request->options.dumps;
  bool by_path = tool_can_open(run), renames = run->stage.first == 0 && !by_path;
  ToolCall call = {run, arena};
  if (by_path)
    add(&call, "%s", request->name.data);
  add_passes(&call);
  add_job_flags(&call);
  bool may_dump = run->stage.passes.count && (dumps->before_all || dumps->after_all);
  may_dump |= add_dump_flags(&call, "before", dumps->before);
  may_dump |= add_dump_flags(&call, "after", dumps->after);
  // The tool prints its dumps as it prints its result. For them to be as the user asks, the result
  // is bytecode, and a second run makes text of it.
  bool via_bytecode = may_dump && !run->is_last && !job_splits(request);
  add_printing_flags(&call, run->is_last || via_bytecode);
  if (via_bytecode) {
    add(&call, "--emit-bytecode");
    add(&call, "--elide-resource-data-from-bytecode=false");
  }
  Str known_as = renames ? str("<stdin>") : request->name;
  Verdict verdict = call_tool(&call, by_path ? str("") : utf8_skip_bom(run->input), known_as);
  if (via_bytecode && verdict == VERDICT_COMPILED) {
    call = (ToolCall){run, arena};
    add_job_flags(&call);
    add_printing_flags(&call, false);
    verdict = call_tool(&call, run->output, known_as);
  }
  if (renames && !str_equal(known_as, request->name) && verdict != VERDICT_UNFINISHED &&
      !str_starts_with(run->output, BYTECODE_START))
    run->output = rename_locations(arena, run->output, request->name);
  return verdict;
}

Verdict stage_run(StageRun *run) {
  run->transcript = (Transcript){run->driver->arena};
  return run->stage.by_tool ? run_by_tool(run) : run_by_bufd(run);
}

bool text_has_unknown_op(Arena *arena, Str text) {
  StrMap rows = {0};
  for (const Dialect *const *dialect = builtin_dialects; *dialect; dialect++)
    for (size_t i = 0; i < (*dialect)->row_count; i++)
      *str_map_slot(arena, &rows, str((*dialect)->rows[i].name)) = arena;
  // An op starts its line, and only its results come before its name.
  while (text.length > 0) {
    Str line = str_trim(str_split(&text, '\n'));
    if (!str_starts_with(line, "%") && !str_starts_with(line, "\""))
      continue;
    str_split(&line, '"');
    if (!str_map_get(&rows, str_split(&line, '"')))
      return true;
  }
  return false;
}
