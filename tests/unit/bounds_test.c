// Small inputs that stand for vast things, and nesting at its limit, under a cap on memory and
// time.
#include "protocol/formats/json.h"
#include "protocol/job/job.h"
#include "tests/support/suite.h"

#include <sys/resource.h>

#define PASSES                                                                                     \
  "canonicalize,cse,convert-elementwise-to-linalg,func-outline-computation-leaf{dedupe},"          \
  "one-shot-bufferize{bufferize-function-boundaries allow-unknown-ops},"                           \
  "buffer-results-to-out-params{modify-public-functions hoist-dynamic-allocs},buffer-hoisting,"    \
  "promote-buffers-to-stack,buffer-deallocation-pipeline,plan-buffers"

enum { MOST_BYTES = 32 << 20, MOST_CPU_SECONDS = 10, DOUBLINGS = 60 };

static Guard test_guard = {.byte_limit = 4 * (size_t)MOST_BYTES};
static Arena arena = {.guard = &test_guard};

typedef struct Outcome {
  StopReason stop;
  Writer output;
  Diagnostic error; // The first.
} Outcome;

static void on_diagnostic(void *data, const Diagnostic *diagnostic) {
  Outcome *outcome = data;
  if (diagnostic->severity != SEVERITY_ERROR || outcome->error.message.data)
    return;
  outcome->error = *diagnostic;
  outcome->error.message = str_copy(&arena, diagnostic->message);
}

static void on_output(void *data, Str piece) {
  write_str(&((Outcome *)data)->output, piece);
}

static void on_stats(void *data, Str piece) {
  (void)data;
  (void)piece;
}

static Outcome run(JobRequest request, unsigned nesting_limit) {
  request.name = str("in");
  request.pipeline = request.pipeline.data ? request.pipeline : str(PASSES);
  request.options.allow_unregistered_dialect = request.options.verify_each = true;
  request.options.explain = request.options.stats_details = true;
  Outcome outcome = {.output.arena = &arena};
  Context ctx;
  context_init(&ctx, NULL);
  ctx.guard.byte_limit = MOST_BYTES;
  ctx.guard.nesting_limit = nesting_limit;
  outcome.stop = job_run(
      &ctx, &request, &(JobSink){&outcome, on_diagnostic, on_output, on_output, .stats = on_stats});
  context_release(&ctx);
  return outcome;
}

static Str compile(JobRequest request, unsigned nesting_limit) {
  Outcome outcome = run(request, nesting_limit);
  ck_assert_msg(outcome.stop == STOP_NONE, "stopped with %d: %.*s", outcome.stop,
                STR_ARG(outcome.error.message));
  return writer_result(&outcome.output);
}

static void expect_refusal(JobRequest request, StopReason stop, const char *words) {
  Outcome outcome = run(request, DEFAULT_NESTING_LIMIT);
  ck_assert_int_eq(outcome.stop, stop);
  ck_assert_msg(strstr(outcome.error.message.data, words), "%s", outcome.error.message.data);
}

static const char *repeat(const char *text, size_t count) {
  Writer out = {.arena = &arena};
  for (size_t i = 0; i < count; i++)
    write_text(&out, text);
  return writer_result(&out).data;
}

// `count` lines, in each of which '$' is its number from 1 and '~' the number before.
static const char *chain(const char *line, int count) {
  Writer out = {.arena = &arena};
  for (int i = 1; i <= count; i++) {
    for (const char *at = line; *at; at++) {
      if (*at == '$' || *at == '~')
        write_int(&out, i - (*at == '~'));
      else
        write_char(&out, *at);
    }
    write_char(&out, '\n');
  }
  return writer_result(&out).data;
}

// Nesting

// `deepest` is the limit, less the levels that the rest of the text takes.
static const struct {
  const char *before, *open, *inside, *close, *after;
  unsigned deepest;
} nestings[] = {
    {"", "module {", "", "}", "", 128},
    {"func.func @f(%c: i1) {", "scf.if %c {", "", "}", "return }", 127},
    {"!t = ", "tuple<", "i1", ">", "\"t.op\"() : () -> !t", 126},
    {"#a = ", "[", "", "]", "", 128},
    {"\"t.op\"() {a = ", "{a = ", "{}", "}", "} : () -> ()", 126},
    {"#a = affine_map<(d) -> (", "(", "d", ")", ")>", 127},
    {"#a = affine_map<(d) -> (", "", "d", " floordiv 3", ")>", 127},
    {"\"t.op\"() : () -> () loc(", "\"n\"(", "\"n\"", ")", ")", 127},
};

static JobRequest nested(int kind, size_t depth) {
  return (JobRequest){.input =
                          str_format(&arena, "%s%s%s%s%s", nestings[kind].before,
                                     repeat(nestings[kind].open, depth), nestings[kind].inside,
                                     repeat(nestings[kind].close, depth), nestings[kind].after),
                      .options.print_debuginfo = true};
}

START_TEST(text_nests_up_to_the_limit) {
  compile(nested(_i, nestings[_i].deepest), DEFAULT_NESTING_LIMIT);
  expect_refusal(nested(_i, nestings[_i].deepest + 1), STOP_NESTING, "limit of 128");
}
END_TEST

static JobRequest as_json(JobRequest request) {
  request.emit = EMIT_JSON;
  return (JobRequest){.form = INPUT_JSON, .input = compile(request, 2 * DEFAULT_NESTING_LIMIT)};
}

START_TEST(a_json_module_nests_up_to_the_limit) {
  compile(as_json(nested(0, DEFAULT_NESTING_LIMIT)), DEFAULT_NESTING_LIMIT);
  expect_refusal(as_json(nested(0, DEFAULT_NESTING_LIMIT + 1)), STOP_NESTING, "limit of 128");
  expect_refusal((JobRequest){.form = INPUT_JSON, .input = str(repeat("[", 100000))}, STOP_ERROR,
                 "nested too deeply");
}
END_TEST

static JobRequest nested_aliases(int depth) {
  return (JobRequest){.input = str_format(&arena, "#a0 = []\n%s", chain("#a$ = [#a~]", depth - 1))};
}

START_TEST(aliases_nest_up_to_the_limit) {
  compile(nested_aliases(DEFAULT_NESTING_LIMIT), DEFAULT_NESTING_LIMIT);
  expect_refusal(nested_aliases(DEFAULT_NESTING_LIMIT + 1), STOP_NESTING, "limit of 128");
}
END_TEST

static JobRequest nested_pipeline(size_t depth) {
  return (JobRequest){.input = str("module {}"),
                      .pipeline = str_format(&arena, "%scse%s", repeat("builtin.module(", depth),
                                             repeat(")", depth))};
}

START_TEST(a_pipeline_nests_up_to_the_limit) {
  compile(nested_pipeline(DEFAULT_NESTING_LIMIT), DEFAULT_NESTING_LIMIT);
  expect_refusal(nested_pipeline(DEFAULT_NESTING_LIMIT + 1), STOP_NESTING, "limit of 128");
}
END_TEST

// Aliases

#define EXPANDS "more text than the input has"

static JobRequest with_doublings(const char *before, const char *after) {
  return (JobRequest){.input = str_format(&arena, "%s\n#a0 = 1\n!t0 = i1\n#l0 = loc(\"n\")\n%s%s",
                                          before,
                                          chain("#a$ = [#a~, #a~]\n!t$ = tuple<!t~, !t~>\n"
                                                "#l$ = loc(callsite(#l~ at #l~))",
                                                DOUBLINGS),
                                          after)};
}

// Each is refused when it is repeated, or at once.
static const char *const expanding_uses[] = {
    "\"t.op\"() {a = #a60} : () -> ()",
    "\"t.op\"() {a = #a18} : () -> ()",
    "\"t.op\"() : () -> tensor<4xf32, !t17>",
    "\"t.op\"() {a = #t.text<#a60>} : () -> ()",
    "#b$ = #llvm.text<#a18>",
    "#m$ = loc(fused<#a60>[\"n\"])",
};

START_TEST(aliases_that_double_are_refused) {
  expect_refusal(with_doublings("", chain(expanding_uses[_i], 100)), STOP_ERROR, EXPANDS);
}
END_TEST

// The text of #a10 has 2^10 numbers, which is more than the input but costs little.
START_TEST(aliases_that_double_a_little_are_spelt_out) {
  Str output =
      compile(with_doublings("", "\"t.op\"() {a = #a10} : () -> ()"), DEFAULT_NESTING_LIMIT);
  ck_assert_uint_gt(output.length, 4 << 10);
}
END_TEST

static const char *const location_uses[][2] = {
    {"", "\"t.op\"() : () -> () loc(#l60)"},
    {"\"t.op\"() : () -> () loc(#l60)", ""},
    {"", "\"t.op\"() {a = [#l60]} : () -> ()"},
    {"", "func.func @f(%t: tensor<2xf32> loc(#l60)) -> tensor<2xf32> {\n"
         "%0 = arith.addf %t, %t : tensor<2xf32> loc(#l60)\n return %0 : tensor<2xf32> }"},
};

START_TEST(locations_that_double_stay_shared_or_are_refused) {
  JobRequest request = with_doublings(location_uses[_i][0], location_uses[_i][1]);
  request.options.print_debuginfo = true;
  ck_assert_uint_lt(compile(request, DEFAULT_NESTING_LIMIT).length, 2 * request.input.length);
  request.options.print_local_scope = true;
  expect_refusal(request, STOP_ERROR, EXPANDS);
  request.emit = EMIT_JSON;
  expect_refusal(request, STOP_ERROR, EXPANDS);
}
END_TEST

START_TEST(a_message_cuts_a_vast_location_short) {
  Outcome outcome = run(with_doublings("", "%0 = arith.constant #l60"), DEFAULT_NESTING_LIMIT);
  ck_assert_int_eq(outcome.stop, STOP_ERROR);
  ck_assert_uint_lt(outcome.error.message.length, 1000);
}
END_TEST

// Values

static const char *const doubling_steps[] = {
    "%v$ = arith.addi %v~, %v~ : index",
    "%v$ = arith.muli %v~, %v~ : index",
    "%v$ = affine.apply affine_map<(a, b) -> (a floordiv 3 + b mod 5)>(%v~, %v~)",
    "%v$ = affine.min affine_map<(a, b) -> (a, b + 1)>(%v~, %v~)",
};

START_TEST(index_arithmetic_that_doubles_is_not_expanded) {
  Str input =
      str_format(&arena,
                 "!t = tensor<?xf32>\n"
                 "func.func @f(%%v0: index, %%t: !t, %%x: f32) -> (!t, !t) {\n%s"
                 "%%new = tensor.splat %%x[%%v60] : !t\n"
                 "%%tile = tensor.extract_slice %%t[%%v59] [%%v60] [1] : !t to !t\n"
                 "%%filled = linalg.fill ins(%%x : f32) outs(%%tile : !t) -> !t\n"
                 "%%whole = tensor.insert_slice %%filled into %%t[%%v58] [%%v60] [1] : !t into !t\n"
                 "return %%new, %%whole : !t, !t }",
                 chain(doubling_steps[_i], DOUBLINGS));
  ck_assert_uint_lt(compile((JobRequest){.input = input}, DEFAULT_NESTING_LIMIT).length,
                    4 * input.length);
}
END_TEST

static const char *const vast_shapes[] = {
    "1000000x1000000",                         // Only large.
    "2305843009213693952x2",                   // Its bytes overflow.
    "4611686018427387904x4611686018427387904", // Its elements overflow.
    "0x9223372036854775807",
};

START_TEST(vast_splats_cost_nothing) {
  JobRequest request = {.input =
                            str_format(&arena,
                                       "!t = tensor<%sxf32>\n"
                                       "func.func @f(%%i: index, %%x: f32) -> (!t, !t) {\n"
                                       "%%ones = arith.constant dense<1.0> : !t\n"
                                       "%%few = arith.constant sparse<> : !t\n"
                                       "%%changed = tensor.insert %%x into %%ones[%%i, %%i] : !t\n"
                                       "%%twos = arith.addf %%ones, %%ones : !t\n"
                                       "%%sum = arith.addf %%changed, %%twos : !t\n"
                                       "%%all = arith.addf %%sum, %%few : !t\n"
                                       "return %%all, %%ones : !t, !t }",
                                       vast_shapes[_i])};
  ck_assert_uint_lt(compile(request, DEFAULT_NESTING_LIMIT).length, 20000);
  ck_assert_uint_lt(as_json(request).input.length, 40000);
}
END_TEST

static const char *const vast_counts[][2] = {
    {"%a:4000000000 = \"t.op\"() : () -> ()", "differ"},
    {"!t = tensor<9223372036854775808xf32>", "64 bits"},
    {"#a = dense<\"0x0000000000000000\"> : tensor<4611686018427387906xi32>", "do not fill"},
};

START_TEST(vast_counts_are_refused) {
  expect_refusal((JobRequest){.input = str(vast_counts[_i][0])}, STOP_ERROR, vast_counts[_i][1]);
}
END_TEST

// Each test has a process of its own.
static void set_up(void) {
  json_install_hooks();
  ck_assert_int_eq(setrlimit(RLIMIT_CPU, &(struct rlimit){MOST_CPU_SECONDS, MOST_CPU_SECONDS}), 0);
}

static void tear_down(void) {
  arena_release(&arena);
}

Suite *test_suite(void) {
  TCase *tests = tcase_create("bounds");
  tcase_add_checked_fixture(tests, set_up, tear_down);
  tcase_set_timeout(tests, 60);
  tcase_add_loop_test(tests, text_nests_up_to_the_limit, 0, COUNT_OF(nestings));
  tcase_add_test(tests, a_json_module_nests_up_to_the_limit);
  tcase_add_test(tests, aliases_nest_up_to_the_limit);
  tcase_add_test(tests, a_pipeline_nests_up_to_the_limit);
  tcase_add_loop_test(tests, aliases_that_double_are_refused, 0, COUNT_OF(expanding_uses));
  tcase_add_test(tests, aliases_that_double_a_little_are_spelt_out);
  tcase_add_loop_test(tests, locations_that_double_stay_shared_or_are_refused, 0,
                      COUNT_OF(location_uses));
  tcase_add_test(tests, a_message_cuts_a_vast_location_short);
  tcase_add_loop_test(tests, index_arithmetic_that_doubles_is_not_expanded, 0,
                      COUNT_OF(doubling_steps));
  tcase_add_loop_test(tests, vast_splats_cost_nothing, 0, COUNT_OF(vast_shapes));
  tcase_add_loop_test(tests, vast_counts_are_refused, 0, COUNT_OF(vast_counts));
  Suite *suite = suite_create("bounds");
  suite_add_tcase(suite, tests);
  return suite;
}
