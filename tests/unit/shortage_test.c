// Fails each allocation of some jobs in turn. The linker sends the compiler's calls through the
// __wrap_ functions here. Under ASan that is each object on an arena, and otherwise each chunk.
#include "clients/opt/report/report.h"
#include "core/passes/pass.h"
#include "tests/support/suite.h"

#include <errno.h>
#include <regex.h>
#include <stdio.h>
#include <stdlib.h>

static Guard test_guard = {.byte_limit = DEFAULT_BYTE_LIMIT};
static Arena arena = {.guard = &test_guard};

static Context ctx;
static bool counting;
static size_t allocations, failing; // The one that fails, counted from 1.

static bool fails(void) {
  return counting && ++allocations == failing;
}

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,readability-identifier-naming)
#define WRAP(type, name, ...)                                                                      \
  type __real_##name(__VA_ARGS__);                                                                 \
  type __wrap_##name(__VA_ARGS__);                                                                 \
  type __wrap_##name(__VA_ARGS__)

WRAP(void *, arena_alloc_slow, Arena *from, size_t size) {
  if (fails())
    guard_stop(from->guard, STOP_MEMORY);
  return __real_arena_alloc_slow(from, size);
}

WRAP(void *, arena_copy, Arena *from, const void *source, size_t size) {
  if (fails())
    guard_stop(from->guard, STOP_MEMORY);
  return __real_arena_copy(from, source, size);
}

WRAP(void *, malloc, size_t size) {
  if (!fails())
    return __real_malloc(size);
  errno = ENOMEM;
  return NULL;
}

WRAP(int, regcomp, regex_t *compiled, const char *regex, int flags) {
  return fails() ? REG_ESPACE : __real_regcomp(compiled, regex, flags);
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,readability-identifier-naming)

// What a job gives. These buffers never grow, so the test itself allocates nothing.
typedef struct Results {
  Writer output, stats;
  unsigned errors;
} Results;

static void on_diagnostic(void *data, const Diagnostic *diagnostic) {
  if (!failing && diagnostic->severity == SEVERITY_ERROR)
    ck_abort_msg("%s", diagnostic->message.data);
  ((Results *)data)->errors += diagnostic->severity == SEVERITY_ERROR;
}

static void on_output(void *data, Str piece) {
  write_str(&((Results *)data)->output, piece);
}

static void on_stats(void *data, Str piece) {
  write_str(&((Results *)data)->stats, piece);
}

typedef struct Trial {
  const JobRequest *request;
  Results results;
} Trial;

static void make_report(void *data) {
  Trial *trial = data;
  const JobRequest *request = trial->request;
  const cJSON *functions =
      json_parse(&ctx.arena, writer_result(&trial->results.stats), &(JsonError){0});
  Writer page = {.arena = &ctx.arena};
  report_write(&page, functions, &(Command){.input = "in", .options = request->options},
               &(Source){&ctx.arena, request->name, request->input});
}

static StopReason run(const JobRequest *request, size_t fail_at, ChunkPool *pool,
                      Results *results) {
  static char output[1 << 18], stats[1 << 18];
  Trial trial = {request,
                 {{&arena, .data = output, .capacity = sizeof output},
                  {&arena, .data = stats, .capacity = sizeof stats}}};
  JobSink sink = {&trial.results, on_diagnostic, on_output, on_output, .stats = on_stats};
  context_init(&ctx, pool);
  allocations = 0;
  failing = fail_at;
  counting = true;
  StopReason stop = job_run(&ctx, request, &sink);
  if (stop == STOP_NONE && request->options.stats_details)
    stop = guard_run(&ctx.guard, make_report, &trial);
  counting = false;
  context_release(&ctx);
  *results = trial.results;
  return stop;
}

static Str read_file(const char *path) {
  enum { MOST_BYTES = 1 << 14 };
  char *text = arena_alloc_raw(&arena, MOST_BYTES);
  FILE *file = fopen(path, "r");
  ck_assert_ptr_nonnull(file);
  size_t length = fread(text, 1, MOST_BYTES, file);
  fclose(file);
  ck_assert_uint_lt(length, MOST_BYTES);
  return (Str){text, length};
}

static const char program[] =
    "func.func private @twice(%t: tensor<8xf32>) -> tensor<8xf32> {\n"
    "  %0 = arith.addf %t, %t : tensor<8xf32>\n"
    "  return %0 : tensor<8xf32>\n"
    "}\n"
    "func.func @main(%t: tensor<8xf32>, %i: index, %x: f32) -> (tensor<8xf32>, tensor<8xf32>) {\n"
    "  %0 = call @twice(%t) : (tensor<8xf32>) -> tensor<8xf32>\n"
    "  %1 = scf.for %j = %i to %i step %i iter_args(%a = %0) -> tensor<8xf32> {\n"
    "    %2 = tensor.insert %x into %a[%j] : tensor<8xf32>\n"
    "    scf.yield %2 : tensor<8xf32>\n"
    "  }\n"
    "  return %0, %1 : tensor<8xf32>, tensor<8xf32>\n"
    "}\n";

#define BUFFERIZE "one-shot-bufferize{bufferize-function-boundaries}"

static JobRequest every_pass(void) {
  Writer pipeline = {.arena = &arena};
  write_text(&pipeline, "convert-elementwise-to-linalg,eliminate-empty-tensors,"
                        "func-outline-computation-leaf," BUFFERIZE);
  for (const Pass *const *pass = pass_table; *pass; pass++)
    if (!strstr((*pass)->name, "one-shot") && !strstr((*pass)->name, "ownership") &&
        !strstr((*pass)->name, "pipeline") && !strstr((*pass)->name, "plan"))
      write_str(&pipeline, str_format(&arena, ",%s", (*pass)->name));
  return (JobRequest){.input = str(program), .pipeline = writer_result(&pipeline)};
}

static JobRequest explained_and_reported(void) {
  return (JobRequest){.input = str(program),
                      .pipeline = str("convert-elementwise-to-linalg," BUFFERIZE
                                      ",buffer-deallocation-pipeline,plan-buffers"),
                      .emit = EMIT_JSON,
                      .options = {.explain = true, .explain_types = true, .stats_details = true}};
}

static JobRequest from_json(void) {
  return (JobRequest){.form = INPUT_JSON,
                      .input = read_file("docs/examples/dense-layer.json"),
                      .pipeline = str(BUFFERIZE ",ownership-based-buffer-deallocation"),
                      .emit = EMIT_GENERIC,
                      .options.print_debuginfo = true};
}

static JobRequest described(void) {
  DescriptionSource *source = ARENA_NEW(&arena, DescriptionSource);
  *source = (DescriptionSource){str("npu"), read_file("docs/examples/accelerator.json")};
  return (JobRequest){.input = read_file("docs/examples/accelerator.mlir"),
                      .pipeline = str(BUFFERIZE),
                      .dialects = source,
                      .dialect_count = 1};
}

static JobRequest split_with_expected_errors(void) {
  return (JobRequest){.input = str("module {}\n// -----\n? // expected-error-re {{{{.+}}}}\n"),
                      .pipeline = str("cse"),
                      .options = {.split_input_file = SPLIT_MARKER,
                                  .verify_diagnostics = "all",
                                  .dumps = {.after_all = true, .after_change = true}}};
}

static JobRequest (*const samples[])(void) = {every_pass, explained_and_reported, from_json,
                                              described, split_with_expected_errors};

static void fail_each_allocation(JobRequest request, ChunkPool *pool) {
  request.name = str("in");
  Results results;
  ck_assert_int_eq(run(&request, 0, pool, &results), STOP_NONE);
  Str expected = str_copy(&arena, writer_result(&results.output));
  size_t failed = 1;
  // The assertions of Check are too slow for this loop.
  for (StopReason stop; (stop = run(&request, failed, pool, &results)) != STOP_NONE; failed++)
    if (stop != STOP_MEMORY || results.errors || ctx.guard.bytes)
      ck_abort_msg("allocation %zu: stopped with %d after %u errors, holding %zu bytes", failed,
                   stop, results.errors, ctx.guard.bytes);
  ck_assert_msg(failed == allocations + 1, "the failure of allocation %zu went unnoticed", failed);
  ck_assert_uint_gt(allocations, 2);
  ck_assert(str_equal(writer_result(&results.output), expected));
  printf("failed each of %zu allocations\n", allocations);
}

START_TEST(a_failed_allocation_stops_the_job_and_leaks_nothing) {
  json_install_hooks();
  ChunkPool pool = {.byte_limit = 4 << 20};
  fail_each_allocation(samples[_i](), &pool);
  chunk_pool_drain(&pool);
}
END_TEST

// As in a program that embeds the library: no pool, and cJSON on the heap.
START_TEST(a_failed_malloc_stops_the_job_and_leaks_nothing) {
  cJSON_InitHooks(&(cJSON_Hooks){malloc, free});
  JobRequest request = from_json();
  request.pipeline = str("");
  fail_each_allocation(request, NULL);
}
END_TEST

static void tear_down(void) {
  arena_release(&arena);
}

Suite *test_suite(void) {
  TCase *tests = tcase_create("shortage");
  tcase_add_checked_fixture(tests, NULL, tear_down);
  tcase_set_timeout(tests, 60);
  tcase_add_loop_test(tests, a_failed_allocation_stops_the_job_and_leaks_nothing, 0,
                      COUNT_OF(samples));
  tcase_add_test(tests, a_failed_malloc_stops_the_job_and_leaks_nothing);
  Suite *suite = suite_create("shortage");
  suite_add_tcase(suite, tests);
  return suite;
}
