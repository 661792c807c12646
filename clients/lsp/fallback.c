// Compiling a document with the user's fallback tool, through the driver that bufd-opt uses.
//
// Opening a file must be safe, whoever wrote it. So the tool gets no flag from a file or a setting,
// and only passes that can do nothing but rewrite the module.
#include "clients/common/driver.h"
#include "clients/common/fallback/upstream.h"
#include "clients/lsp/analysis.h"
#include "core/ir/spelling.h"

enum { DEADLINE_MS = 30000 };

#define TOSA_PASSES                                                                                \
  "func.func(tosa-to-scf,tosa-to-linalg-named,tosa-to-linalg,tosa-to-arith,tosa-to-tensor)"

// Which passes the tool gets

// Others of MLIR's passes start programs, open files or run pipelines that their options name.
static bool only_rewrites(Str name) {
  Str rest = name, family = str_split(&rest, '-');
  return upstream_has_pass(name) &&
         (str_is_among(family,
                       "affine arith buffer convert eliminate expand finalize fold linalg "
                       "loop lower math memref normalize reconcile remove resolve scf tosa") ||
          str_is_among(name, "mem2reg sccp sroa strip-debuginfo symbol-privatize"));
}

// With quotes or brackets, the tool could find a pass in what bufd takes for an option or a name.
static bool is_plain(Str text) {
  for (size_t i = 0; i < text.length; i++)
    if (!continues_identifier(text.data[i]) && !strchr(" =,-", text.data[i]))
      return false;
  return true;
}

static bool may_run(const Recipe *recipe, const WrittenPass *pass) {
  for (const Nest *nest = pass->nest; nest; nest = nest->outer)
    if (!is_plain(nest->op_name))
      return false;
  if (!is_plain(pass->name) || !is_plain(pass->options))
    return false;
  if (pass_named(pass->name) || only_rewrites(pass->name))
    return true;
  bool is_projects_own = recipe->source == FROM_SETTING && !upstream_has_pass(pass->name) &&
                         !str_starts_with(pass->name, "test-");
  return !pass->options.length && (is_projects_own || str_is(pass->name, "inline"));
}

bool tool_would_lower(const Analysis *analysis) {
  for (uint32_t i = 0; analysis->recipe.source == FROM_DEFAULT && i < analysis->names.kinds.count;
       i++)
    if (str_starts_with(analysis->names.kinds.items[i]->name, "tosa."))
      return true;
  return false;
}

typedef struct Attempt {
  Analysis *analysis;
  Command command;
  JobRequest request;
  WrittenPasses passes;
  VEC(Finding) findings;
  const char *trouble;
} Attempt;

static void choose_passes(void *data) {
  Attempt *attempt = data;
  Analysis *analysis = attempt->analysis;
  const Recipe *recipe = &analysis->recipe;
  Str text = recipe->request.pipeline;
  if (tool_would_lower(analysis))
    text = str_format(&analysis->arena, TOSA_PASSES ",%s", text.data);
  WrittenPasses passes = pipeline_read(&analysis->ctx, text);
  uint32_t count = 0;
  while (count < passes.count && may_run(recipe, &passes.items[count]))
    count++;
  if (count < passes.count)
    add_notice(analysis, recipe->origin,
               str_format(&analysis->arena,
                          "an editor does not give '%.*s'%s to the fallback tool, so only the "
                          "passes before it run",
                          STR_ARG(passes.items[count].name),
                          passes.items[count].options.length ? " with these options" : ""));
  passes.count = count;
  attempt->passes = passes;
}

// The text

static size_t length_of_location(Str text) {
  size_t depth = 0;
  for (uint32_t at = 0; at < text.length; at++) {
    if (text.data[at] == '"')
      at = token_at(text, at).end - 1;
    else if (text.data[at] == '(')
      depth++;
    else if (text.data[at] == ')' && --depth == 0)
      return at + 1;
  }
  return text.length;
}

static void blank_out(char *text, Extent extent) {
  for (uint32_t i = extent.start; i < extent.end; i++)
    text[i] = text[i] == '\n' ? '\n' : ' ';
}

// Findings come back from the tool with the locations of their ops. Where the text gives none,
// those are places in the text. So this writes spaces over each loc(...) that is no attribute. It
// does the same to comments but for split markers, since the tool splits at any row of dashes.
static void prepare_input(Arena *arena, JobRequest *request) {
  Str text = request->input;
  const char *marker = request->options.split_input_file;
  char *copy = (char *)str_copy(arena, text).data, previous = '=';
  for (Extent token = {0}; token.end < text.length;) {
    guard_poll(arena->guard);
    token = (Extent){token.end, token.end + 1};
    Str rest = str_drop(text, token.start);
    if (str_starts_with(rest, "//")) {
      Str line = str_split(&rest, '\n');
      token.end = (uint32_t)(text.length - rest.length);
      line.length = token.end - token.start;
      if (!marker || !str_find(arena->guard, line, marker))
        blank_out(copy, token);
    } else if (str_starts_with(rest, "loc(")) {
      token.end = token.start + (uint32_t)length_of_location(rest);
      if (!strchr("=,([<", previous))
        blank_out(copy, token);
      previous = ')';
    } else if (!strchr(" \t\r\n", rest.data[0])) {
      token = token_at(text, token.start);
      previous = text.data[token.end - 1];
    }
  }
  request->input = (Str){copy, text.length};
  if (marker)
    request->options.split_input_file = str_copy(arena, str_trim(str(marker))).data;
}

// Running

static void on_finding(void *data, const Finding *finding) {
  Attempt *attempt = data;
  Arena *arena = &attempt->analysis->arena;
  // The tool's remarks, and the driver's on who ran what, would each be one more notice.
  if (finding->severity == SEVERITY_ERROR || !code_is(finding->code, DIAG_FALLBACK))
    VEC_PUSH(arena, &attempt->findings, finding_copy(arena, finding));
}

static void on_output(void *data, Str piece) {
  write_str(&((Attempt *)data)->analysis->output, piece);
}

static void ignore(void *data, Str piece) {
  (void)data, (void)piece;
}

static Verdict run(Attempt *attempt) {
  Analysis *analysis = attempt->analysis;
  Arena *arena = &analysis->arena;
  attempt->request.pipeline = pipeline_write(arena, attempt->passes);
  // As flags, passes find the ops that they run on by themselves.
  if (analysis->recipe.source == FROM_FLAGS)
    attempt->command.pass_flags = attempt->passes;
  Driver driver = {arena, &attempt->command, .interrupt = &analysis->interrupt};
  Verdict verdict =
      driver_compile(&driver, &attempt->request,
                     &(Receiver){attempt, on_finding, on_output, NULL, ignore, ignore});
  attempt->trouble = driver.trouble;
  return verdict;
}

// The tool may lack a dialect too.
static bool finds_fault(const Attempt *attempt) {
  Guard *guard = attempt->analysis->arena.guard;
  for (uint32_t i = 0; i < attempt->findings.count; i++) {
    Str message = attempt->findings.items[i].message;
    if (str_find(guard, message, "not found for custom op") ||
        str_find(guard, message, "' is unknown"))
      return false;
  }
  return true;
}

StopReason compile_with_tool(Analysis *analysis) {
  Arena *arena = &analysis->arena;
  Context *ctx = &analysis->ctx;
  Attempt whole = {analysis,
                   {.input = "-",
                    .output = "",
                    .deadline_ms = DEADLINE_MS,
                    .in_process = true,
                    .fallback = analysis->settings.fallback},
                   analysis->recipe.request};
  VEC_PUSH(arena, &whole.command.tool_flags, (ToolFlag){"--allow-unregistered-dialect", USE_TOOL});
  VEC_PUSH(arena, &whole.command.tool_flags,
           (ToolFlag){"--mlir-print-op-on-diagnostic=false", USE_TOOL});
  prepare_input(arena, &whole.request);
  Attempt reading = whole;
  ctx->diagnostic_sink = add_pipeline_notice;
  ctx->diagnostic_data = analysis;
  guard_try(&ctx->guard, choose_passes, &whole);

  Verdict verdict = run(&whole);
  // The tool does not say whether the text or a pass is at fault, so it reads the text once more.
  bool is_in_text =
      verdict == VERDICT_FAULTY && run(&reading) == VERDICT_FAULTY && finds_fault(&reading);
  const Attempt *shown = is_in_text ? &reading : &whole;
  for (uint32_t i = 0; i < shown->findings.count; i++) {
    const Finding *finding = &shown->findings.items[i];
    // The driver's last error only says that the tool has failed.
    if (i == 0 || finding->place.file.length || !code_is(finding->code, DIAG_FALLBACK))
      add_finding(analysis, finding, !is_in_text);
  }
  if (whole.trouble)
    add_notice(analysis, analysis->recipe.origin, str(whole.trouble));
  return verdict == VERDICT_COMPILED ? STOP_NONE : STOP_ERROR;
}
