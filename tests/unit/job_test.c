// A job can stop anywhere. Under ASan, these also show that no stop leaks or reads freed memory.
#include "protocol/formats/json.h"
#include "protocol/job/job.h"
#include "tests/support/suite.h"

#include <stdio.h>

#define PASSES                                                                                     \
  "func.func(func-outline-computation-leaf),one-shot-bufferize{bufferize-function-boundaries}"

static Guard test_guard = {.byte_limit = DEFAULT_BYTE_LIMIT};
static Arena arena = {.guard = &test_guard};

// One job, and what came of it.
typedef struct Trial {
  JobRequest request;
  size_t byte_limit;  // 0 for the default.
  unsigned cancel_at; // The stage, counted from 1, at whose start the job is cancelled.

  atomic_int interrupt;
  unsigned stages;
  size_t peak_bytes;
  Writer output, messages;
} Trial;

static void on_diagnostic(void *data, const Diagnostic *diagnostic) {
  write_str(&((Trial *)data)->messages, diagnostic->message);
}

static void on_output(void *data, Str piece) {
  write_str(&((Trial *)data)->output, piece);
}

static void on_progress(void *data, const char *stage) {
  (void)stage;
  Trial *trial = data;
  if (++trial->stages == trial->cancel_at)
    trial->interrupt = STOP_CANCELLED;
}

static StopReason run(Trial *trial) {
  trial->output = trial->messages = (Writer){.arena = &arena};
  Context ctx;
  context_init(&ctx, NULL);
  ctx.guard.interrupt = &trial->interrupt;
  if (trial->byte_limit)
    ctx.guard.byte_limit = trial->byte_limit;
  JobSink sink = {trial, on_diagnostic, on_output, on_output, on_progress};
  StopReason stop = job_run(&ctx, &trial->request, &sink);
  context_release(&ctx);
  ck_assert_uint_eq(ctx.guard.bytes, 0);
  trial->peak_bytes = ctx.guard.peak_bytes;
  return stop;
}

static Str run_to_end(Trial *trial) {
  StopReason stop = run(trial);
  ck_assert_msg(stop == STOP_NONE, "stopped with %d: %s", stop,
                writer_result(&trial->messages).data);
  return writer_result(&trial->output);
}

static Str repeat(const char *text, size_t count) {
  Writer out = {.arena = &arena};
  for (size_t i = 0; i < count; i++)
    write_text(&out, text);
  return writer_result(&out);
}

// Many copies of the example, so that each stage needs memory of its own.
static Str networks(void) {
  static char text[4096];
  FILE *file = fopen("docs/examples/network.mlir", "r");
  ck_assert_ptr_nonnull(file);
  ck_assert_uint_lt(fread(text, 1, sizeof text, file), sizeof text);
  fclose(file);
  const char *name = strstr(text, "@classify"), *function = strstr(text, "func.func");
  Writer out = {.arena = &arena};
  write_str(&out, str_format(&arena, "%.*s", (int)(function - text), text));
  for (int i = 0; i < 40; i++)
    write_str(&out, str_format(&arena, "func.func @n%d_%s", i, name + 1));
  return writer_result(&out);
}

enum { TEXT, JSON, EVERY_FLAG, REQUEST_KINDS };

static JobRequest request_of_kind(int kind) {
  JobRequest request = {.name = str("in"), .input = networks()};
  if (kind == JSON) {
    Trial to_json = {request};
    to_json.request.emit = EMIT_JSON;
    request.input = run_to_end(&to_json);
    request.form = INPUT_JSON;
  } else if (kind == EVERY_FLAG) {
    request.input =
        str_format(&arena, "%s// -----\n? // expected-error-re {{{{.+}}}}\n", request.input.data);
    request.options = (JobOptions){.allow_unregistered_dialect = true,
                                   .split_input_file = SPLIT_MARKER,
                                   .verify_diagnostics = "all",
                                   .verify_each = true,
                                   .recover = true,
                                   .print_debuginfo = true,
                                   .print_local_scope = true};
  }
  request.pipeline = str(PASSES);
  return request;
}

START_TEST(any_byte_limit_gives_the_result_or_stops) {
  enum { STEPS = 48 };
  Trial whole = {request_of_kind(_i)};
  Str expected = run_to_end(&whole);
  for (size_t step = 0; step <= STEPS; step++) {
    Trial trial = {whole.request, .byte_limit = 1 + whole.peak_bytes * step / STEPS};
    StopReason stop = run(&trial);
    ck_assert_uint_le(trial.peak_bytes, trial.byte_limit);
    ck_assert_uint_eq(trial.messages.length, 0);
    if (step == 0 || (step < STEPS && stop != STOP_NONE))
      ck_assert_int_eq(stop, STOP_MEMORY);
    else
      ck_assert(stop == STOP_NONE && str_equal(writer_result(&trial.output), expected));
  }
}
END_TEST

START_TEST(cancelling_stops_the_stage_that_is_running) {
  Trial whole = {request_of_kind(_i)};
  run_to_end(&whole);
  ck_assert_uint_ge(whole.stages, 5);
  for (unsigned stage = 1; stage <= whole.stages; stage++) {
    Trial trial = {whole.request, .cancel_at = stage};
    ck_assert_int_eq(run(&trial), STOP_CANCELLED);
    ck_assert_uint_eq(trial.stages, stage);
  }
}
END_TEST

START_TEST(a_job_cancelled_beforehand_does_nothing) {
  Trial trial = {{.input = str("")}, .interrupt = STOP_CANCELLED};
  ck_assert_int_eq(run(&trial), STOP_CANCELLED);
  ck_assert_uint_eq(trial.stages + trial.output.length, 0);
}
END_TEST

static const struct {
  const char *before, *open, *inside, *close, *after;
} nestings[] = {
    {"", "module {", "", "}", ""},
    {"func.func @f(%c: i1) {", "scf.if %c {", "", "}", "return }"},
    {"func.func private @f(", "tuple<", "i1", ">", ")"},
    {"module attributes {a.b = ", "[", "", "]", "} {}"},
    {"module attributes {a.b = affine_map<(d) -> (", "(", "d", ")", ")>} {}"},
};

static Trial nested(int kind, size_t depth) {
  Str text = str_format(&arena, "%s%s%s%s%s", nestings[kind].before,
                        repeat(nestings[kind].open, depth).data, nestings[kind].inside,
                        repeat(nestings[kind].close, depth).data, nestings[kind].after);
  return (Trial){{.input = text, .pipeline = str(PASSES), .options.verify_diagnostics = "all"}};
}

// What surrounds the nest takes a few levels too.
START_TEST(nesting_stops_at_the_limit) {
  Trial below = nested(_i, DEFAULT_NESTING_LIMIT - 6);
  ck_assert_uint_gt(run_to_end(&below).length, 0);
  const size_t too_deep[] = {DEFAULT_NESTING_LIMIT + 1, 100000};
  for (size_t i = 0; i < COUNT_OF(too_deep); i++) {
    Trial above = nested(_i, too_deep[i]);
    ck_assert_int_eq(run(&above), STOP_NESTING);
    ck_assert_ptr_nonnull(strstr(writer_result(&above.messages).data, "limit of 128"));
  }
}
END_TEST

START_TEST(split_parts_reuse_their_memory) {
  const char *part = "func.func private @f(tensor<4xf32>)\n// -----\n";
  Trial one = {{.input = str(part), .options.split_input_file = SPLIT_MARKER}};
  Trial many = {{.input = repeat(part, 500), .options.split_input_file = SPLIT_MARKER}};
  run_to_end(&one);
  run_to_end(&many);
  ck_assert_uint_eq(many.stages, 3 * 501);
  ck_assert_uint_le(many.peak_bytes, 2 * one.peak_bytes);
}
END_TEST

static void tear_down(void) {
  arena_release(&arena);
}

Suite *test_suite(void) {
  TCase *tests = tcase_create("job");
  tcase_add_checked_fixture(tests, json_install_hooks, tear_down);
  tcase_add_loop_test(tests, any_byte_limit_gives_the_result_or_stops, 0, REQUEST_KINDS);
  tcase_add_loop_test(tests, cancelling_stops_the_stage_that_is_running, 0, REQUEST_KINDS);
  tcase_add_test(tests, a_job_cancelled_beforehand_does_nothing);
  tcase_add_loop_test(tests, nesting_stops_at_the_limit, 0, COUNT_OF(nestings));
  tcase_add_test(tests, split_parts_reuse_their_memory);
  Suite *suite = suite_create("job");
  suite_add_tcase(suite, tests);
  return suite;
}
