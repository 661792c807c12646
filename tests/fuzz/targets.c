#include "tests/fuzz/targets.h"

#include "clients/common/fallback/stage.h"
#include "clients/common/fallback/upstream.h"
#include "core/passes/pass.h"
#include "protocol/formats/json.h"
#include "tests/fuzz/attempt.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/time.h>
#include <unistd.h>

#define SEPARATOR "\n// -----\n"
#define BUFFERIZE(options) ("one-shot-bufferize{allow-unknown-ops " options "}")
#define BOUNDARIES "bufferize-function-boundaries allow-return-allocs-from-loops "

enum { CPU_SECONDS = 10, HARNESS_BYTES = 1 << 30 };

enum { MOST_STEPS = 8 };

// The passes that a variant leaves out follow its own, so that each has them all.
static const struct {
  const char *steps[MOST_STEPS];
  EmitForm emit;
  bool debug_info, local_scope;
} variants[VARIANT_COUNT] = {
    {{BUFFERIZE(BOUNDARIES), "buffer-deallocation-pipeline", "plan-buffers"}, EMIT_MLIR},
    {{"canonicalize", "cse", "convert-elementwise-to-linalg", "eliminate-empty-tensors",
      BUFFERIZE(BOUNDARIES "function-boundary-type-conversion=identity-layout-map"),
      "plan-buffers"},
     EMIT_JSON},
    {{"fold-transposes-and-broadcasts", "linalg-generalize-named-ops",
      "func-outline-computation-leaf{dedupe}", BUFFERIZE(BOUNDARIES "analysis-heuristic=top-down"),
      "drop-equivalent-buffer-results",
      "buffer-results-to-out-params{hoist-static-allocs hoist-dynamic-allocs add-result-attr}",
      "buffer-results-to-out-params{modify-public-functions}"},
     EMIT_GENERIC},
    {{"reorder-for-memory", "empty-tensor-to-alloc-tensor", BUFFERIZE(""), "buffer-hoisting",
      "buffer-loop-hoisting", "promote-buffers-to-stack", "expand-realloc",
      "ownership-based-buffer-deallocation"},
     EMIT_MLIR,
     .debug_info = true},
    {{"outline-and-bufferize"}, EMIT_MLIR, .local_scope = true},
    {{BUFFERIZE(BOUNDARIES "test-analysis-only print-conflicts dump-alias-sets"),
      "canonicalize{region-simplify=aggressive}"},
     EMIT_GENERIC,
     .debug_info = true},
    {{"func-outline-computation-leaf{named-ops}",
      BUFFERIZE(BOUNDARIES "copy-before-write use-encoding-for-memory-space"), "plan-buffers",
      "ownership-based-buffer-deallocation{private-function-dynamic-ownership}"},
     EMIT_JSON},
    {{"eliminate-empty-tensors", BUFFERIZE(BOUNDARIES "dialect-filter=tensor,bufferization,scf")},
     EMIT_MLIR},
};

static bool is_step_of(Str step, const char *pass) {
  return str_is(str_split(&step, '{'), pass);
}

static StrVec every_pass(Arena *arena, const char *const *first) {
  StrVec steps = {0};
  for (size_t i = 0; i < MOST_STEPS && first[i]; i++)
    VEC_PUSH(arena, &steps, str(first[i]));
  for (const Pass *const *pass = pass_table; *pass; pass++) {
    bool named = false;
    for (uint32_t i = 0; i < steps.count; i++)
      named |= is_step_of(steps.items[i], (*pass)->name);
    if (!named)
      VEC_PUSH(arena, &steps, str((*pass)->name));
  }
  return steps;
}

static Str join_steps(Arena *arena, StrVec steps) {
  Writer text = {.arena = arena};
  for (uint32_t i = 0; i < steps.count; i++) {
    write_text(&text, i ? "," : "");
    write_str(&text, steps.items[i]);
  }
  return writer_result(&text);
}

// False if the pass is not among the steps.
static bool drop_pass(StrVec *steps, const char *pass) {
  uint32_t count = steps->count;
  steps->count = 0;
  for (uint32_t i = 0; i < count; i++)
    if (!is_step_of(steps->items[i], pass))
      steps->items[steps->count++] = steps->items[i];
  return steps->count < count;
}

static JobRequest request_for(InputForm form, Str module, unsigned variant) {
  return (JobRequest){.name = str("input"),
                      .form = form,
                      .input = module,
                      .emit = variants[variant].emit,
                      .options = {.allow_unregistered_dialect = true,
                                  .verify_each = true,
                                  .print_debuginfo = variants[variant].debug_info,
                                  .print_local_scope = variants[variant].local_scope,
                                  .explain = true,
                                  .explain_types = variant % 2,
                                  .stats_details = true}};
}

static Attempt compile(Arena *arena, const JobRequest *request) {
  Attempt attempt = {arena, *request};
  attempt_run(&attempt);
  // Without aliases, text that a dialect's attribute refers to is missing, as in mlir-opt.
  if (attempt.stop == STOP_NONE && !request->options.print_local_scope)
    attempt_read_back(&attempt);
  return attempt;
}

// A pass may refuse a valid module. The others still get it.
static void compile_with_every_pass(Arena *arena, JobRequest request, unsigned variant) {
  if (compile(arena, &request).stop != STOP_NONE)
    return;
  StrVec steps = every_pass(arena, variants[variant].steps);
  for (;;) {
    request.pipeline = join_steps(arena, steps);
    Attempt attempt = compile(arena, &request);
    if (attempt.stop == STOP_ERROR && !attempt.pass)
      fault("a valid module fails before the first pass: %s", attempt.error.data);
    if (attempt.stop == STOP_NONE || !attempt.pass || !drop_pass(&steps, attempt.pass))
      return;
  }
}

// Takes the module that follows the separator out of `input`. Each gets memory of its own, so that
// ASan sees a read past its end.
static Str take_module(Arena *arena, Str *input) {
  const char *separator = memmem(input->data, input->length, SEPARATOR, strlen(SEPARATOR));
  if (!separator)
    return str("");
  size_t length = (size_t)(separator - input->data);
  Str module = str_drop(*input, length + strlen(SEPARATOR));
  *input = (Str){arena_copy(arena, input->data, length), length};
  return module;
}

static void fuzz_text(Arena *arena, Str input, unsigned variant) {
  compile_with_every_pass(arena, request_for(INPUT_MLIR, input, variant), variant);
}

static void fuzz_json(Arena *arena, Str input, unsigned variant) {
  compile_with_every_pass(arena, request_for(INPUT_JSON, input, variant), variant);
}

static void fuzz_pipeline(Arena *arena, Str input, unsigned variant) {
  JobRequest request = request_for(INPUT_MLIR, take_module(arena, &input), variant);
  request.pipeline = input;
  if (str_starts_with(input, "["))
    request.pass_list = json_parse(arena, input, &(JsonError){0});
  compile(arena, &request);
}

static void fuzz_description(Arena *arena, Str input, unsigned variant) {
  JobRequest request = request_for(INPUT_MLIR, take_module(arena, &input), variant);
  request.dialects = &(DescriptionSource){str("description"), input};
  request.dialect_count = 1;
  compile_with_every_pass(arena, request, variant);
}

static void fuzz_check(Arena *arena, Str input, unsigned variant) {
  Str after = take_module(arena, &input);
  JobOriginal original = {str("before"), INPUT_MLIR, input, .first_seed = 1 + variant, .seeds = 1};
  JobRequest request = request_for(INPUT_MLIR, after.length ? after : input, variant);
  request.original = after.length ? &original : NULL;
  request.options.check = !after.length;
  request.pipeline = str(after.length  ? ""
                         : variant % 2 ? "outline-and-bufferize"
                                       : BUFFERIZE(BOUNDARIES));
  attempt_run(&(Attempt){arena, request});
}

static void ignore_finding(void *data, const Finding *finding) {
  (void)data, (void)finding;
}

// Whatever a fallback tool prints may be its diagnostics, its help or its module.
static void fuzz_tool(Arena *arena, Str input, unsigned variant) {
  JobRequest request = request_for(INPUT_MLIR, take_module(arena, &input), variant);
  request.options.verify_diagnostics = variant % 2 ? "all" : "only-expected";
  Transcript transcript = {arena};
  transcript_read(&transcript, input, str("<stdin>"), request.name);
  transcript_meets_expectations(&transcript, &request, &(Receiver){NULL, ignore_finding});
  upstream_option_form(input, str("threads"));
  text_has_unknown_op(arena, input);
}

const Target *target_named(Str name) {
  static const Target targets[] = {
      {"requests", fuzz_requests},
      {"json", fuzz_json},
      {"text", fuzz_text},
      {"pipeline", fuzz_pipeline},
      {"description", fuzz_description},
      {"tool", fuzz_tool},
      {"check", fuzz_check},
  };
  for (size_t i = 0; i < COUNT_OF(targets); i++)
    if (str_is(name, targets[i].name))
      return &targets[i];
  return NULL;
}

typedef struct Call {
  const Target *target;
  Arena arena;
  Str input;
  unsigned variant;
} Call;

static void call_target(void *data) {
  Call *call = data;
  call->target->run(&call->arena, call->input, call->variant);
}

static void on_time_up(int number) {
  (void)number;
  static const char message[] = "fault: out of CPU time\n";
  (void)!write(STDERR_FILENO, message, sizeof message - 1);
  abort();
}

// CPU time, since the time on the clock depends on what else the machine does.
static void set_time_limit(time_t seconds) {
  signal(SIGPROF, on_time_up);
  setitimer(ITIMER_PROF, &(struct itimerval){.it_value.tv_sec = seconds}, NULL);
}

void target_run(const Target *target, Str input, unsigned variant) {
  static ChunkPool pool = {.byte_limit = 4 << 20};
  Guard guard = {.byte_limit = HARNESS_BYTES};
  Call call = {target, {&guard, &pool}, input, variant};
  set_time_limit(CPU_SECONDS);
  if (guard_run(&guard, call_target, &call) != STOP_NONE)
    fault("the results take more than %d MiB", HARNESS_BYTES >> 20);
  set_time_limit(0);
  arena_release(&call.arena);
}
