// The public header, as a program that embeds the compiler uses it.
#include "core/support/vec.h"
#include "protocol/bufd.h"
#include "tests/support/suite.h"

#include <cjson/cJSON.h>
#include <locale.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define BUFFERIZE "one-shot-bufferize{bufferize-function-boundaries}"
#define PIPELINE(passes) "builtin.module(" passes ")"

typedef struct Trial {
  bufd_outcome outcome;
  char output[8192], messages[1024];
} Trial;

static void on_output(void *data, const char *bytes, size_t length) {
  Trial *trial = data;
  size_t used = strlen(trial->output);
  snprintf(trial->output + used, sizeof trial->output - used, "%.*s", (int)length, bytes);
}

static void on_diagnostic(void *data, const bufd_diagnostic *diagnostic) {
  Trial *trial = data;
  size_t used = strlen(trial->messages);
  snprintf(trial->messages + used, sizeof trial->messages - used, "%s:%u:%u:%s %s %s: %s\n",
           diagnostic->file, diagnostic->line, diagnostic->column, diagnostic->json_path,
           diagnostic->severity, diagnostic->code, diagnostic->message);
}

static Trial run(bufd_job job) {
  Trial trial = {0};
  job.verify_each = job.allow_unregistered_dialects = true;
  job.data = &trial;
  job.on_output = on_output;
  job.on_diagnostic = on_diagnostic;
  trial.outcome = bufd_run(&job);
  return trial;
}

static Trial compile(const char *source, const char *pipeline, bufd_hooks hooks) {
  Trial trial = run((bufd_job){.source = source, .pipeline = pipeline, .hooks = &hooks});
  ck_assert_msg(trial.outcome == BUFD_RUN_COMPILED, "%s", trial.messages);
  return trial;
}

#define ASSERT_HAS(text, part) ck_assert_msg(strstr(text, part), "no %s in %.1500s", part, text)

static const char update[] = "func.func @f(%t: tensor<?xf32>, %x: f32, %i: index) -> (f32, f32) {\n"
                             "  %u = tensor.insert %x into %t[%i] : tensor<?xf32>\n"
                             "  %a = tensor.extract %t[%i] : tensor<?xf32>\n"
                             "  %b = tensor.extract %u[%i] : tensor<?xf32>\n"
                             "  return %a, %b : f32, f32\n"
                             "}\n";

// Filters

static bufd_verdict choose_function(void *data, const char *pass, const char *function) {
  if (strcmp(pass, data) != 0 || strcmp(function, "usual") == 0)
    return BUFD_NO_OPINION;
  return strcmp(function, "wanted") == 0 ? BUFD_YES : BUFD_NO;
}

#define ALLOCATING(head)                                                                           \
  "func.func " head "() -> memref<2xf32> {\n"                                                      \
  "  %m = memref.alloc() : memref<2xf32>\n"                                                        \
  "  return %m : memref<2xf32>\n"                                                                  \
  "}\n"

START_TEST(the_function_filter_overrules_the_options) {
  char pass[] = "buffer-results-to-out-params";
  Trial trial =
      compile(ALLOCATING("@wanted") ALLOCATING("private @spared") ALLOCATING("private @usual"),
              PIPELINE("buffer-results-to-out-params{except=wanted}"),
              (bufd_hooks){pass, .filter_function = choose_function});
  ASSERT_HAS(trial.output, "@wanted(%arg0: memref<2xf32>) {");
  ASSERT_HAS(trial.output, "@spared() -> memref<2xf32>");
  ASSERT_HAS(trial.output, "@usual(%arg0: memref<2xf32>) {");
}

#define ADDING(name)                                                                               \
  "func.func " name "(%t: tensor<2xf32>) -> tensor<2xf32> {\n"                                     \
  "  %u = linalg.add ins(%t, %t : tensor<2xf32>, tensor<2xf32>) outs(%t : tensor<2xf32>)"          \
  " -> tensor<2xf32>\n"                                                                            \
  "  return %u : tensor<2xf32>\n"                                                                  \
  "}\n"

START_TEST(the_function_filter_reaches_outlining) {
  char pass[] = "func-outline-computation-leaf";
  const char *pipeline = PIPELINE("func.func(func-outline-computation-leaf{named-ops})");
  bufd_hooks hooks = {pass, .filter_function = choose_function};
  ASSERT_HAS(compile(ADDING("@wanted"), pipeline, hooks).output, "call @");
  ck_assert_ptr_null(strstr(compile(ADDING("@spared"), pipeline, hooks).output, "call @"));
}

static bufd_verdict spare_extracts(void *data, const char *op) {
  (void)data;
  return strcmp(op, "tensor.extract") == 0 ? BUFD_NO : BUFD_NO_OPINION;
}

START_TEST(the_op_filter_leaves_ops_on_tensors) {
  Trial trial = compile(update, PIPELINE(BUFFERIZE), (bufd_hooks){.filter_op = spare_extracts});
  ASSERT_HAS(trial.output, "memref.store");
  ASSERT_HAS(trial.output, "tensor.extract");
}

// Types

static void encoding_to_space(void *data, const bufd_type *tensor, bufd_place place,
                              bufd_conversion *conversion) {
  if (place != BUFD_PLACE_ARGUMENT)
    return;
  snprintf(data, 128, "%s|%s|%s|%s|%d", tensor->text, tensor->shape, tensor->element,
           tensor->encoding, tensor->rank);
  conversion->memory_space = tensor->encoding;
}

START_TEST(the_converter_sees_the_type_and_its_place) {
  char seen[128] = "";
  Trial trial = compile("func.func private @f(tensor<2x?xi8, 3>) -> tensor<2x?xi8, 3>",
                        PIPELINE(BUFFERIZE), (bufd_hooks){seen, .convert_type = encoding_to_space});
  ck_assert_str_eq(seen, "tensor<2x?xi8, 3 : i64>|2x?x|i8|3|2");
  ASSERT_HAS(trial.output, "(memref<2x?xi8, strided<[?, ?], offset: ?>, 3>) -> "
                           "memref<2x?xi8, strided<[?, ?], offset: ?>>");
}

static const char *second_wins(void *data, const bufd_type *first, const bufd_type *second) {
  (void)data, (void)first;
  return second->text;
}

static bufd_op retile(void *data, const bufd_type *from, const bufd_type *to) {
  snprintf(data, 128, "{from = %s, to = %s}", from->layout, to->layout);
  return (bufd_op){"my.retile", data};
}

START_TEST(a_mismatch_is_resolved_and_cast) {
  char attributes[128];
  Trial trial = compile("!a = memref<4xf32, #my.tiled<1>>\n"
                        "!b = memref<4xf32, #my.tiled<2>>\n"
                        "func.func @f(%c: i1, %a: !a, %b: !b) -> tensor<4xf32> {\n"
                        "  %x = bufferization.to_tensor %a restrict : !a to tensor<4xf32>\n"
                        "  %y = bufferization.to_tensor %b restrict : !b to tensor<4xf32>\n"
                        "  %t = arith.select %c, %x, %y : tensor<4xf32>\n"
                        "  return %t : tensor<4xf32>\n"
                        "}\n",
                        PIPELINE(BUFFERIZE),
                        (bufd_hooks){attributes, .resolve_mismatch = second_wins, .cast = retile,
                                     .layout_attributes = (const char *[]){"my.tiled", NULL}});
  ASSERT_HAS(trial.output, "-> memref<4xf32, #my.tiled<2>> {");
  ASSERT_HAS(trial.output, "\"my.retile\"(%arg1) {from = #my.tiled<1>, to = #my.tiled<2>}");
}

START_TEST(the_defaults_are_taken) {
  Trial trial = compile(
      "func.func @f() -> tensor<2xf32> {\n"
      "  %t = tensor.empty() : tensor<2xf32>\n"
      "  return %t : tensor<2xf32>\n"
      "}\n",
      PIPELINE(BUFFERIZE),
      (bufd_hooks){.default_memory_space = "7", .alignment = 16, .infer_result_layouts = BUFD_NO});
  ASSERT_HAS(trial.output, "memref.alloc() {alignment = 16 : i64} : memref<2xf32, 7>");
  ASSERT_HAS(trial.output, "@f() -> memref<2xf32, strided<[?], offset: ?>, 7>");
}

// Memory

static bufd_op take(void *data, const bufd_type *buffer) {
  (void)buffer;
  return (bufd_op){data ? data : "my.take", NULL};
}

static bufd_op move(void *data, const bufd_type *source, const bufd_type *target) {
  (void)data, (void)source, (void)target;
  return (bufd_op){"my.move", "{burst = 4}"};
}

static bufd_op give(void *data, const bufd_type *buffer) {
  (void)data, (void)buffer;
  return (bufd_op){"my.give", NULL};
}

START_TEST(chosen_ops_allocate_copy_and_free) {
  Trial trial = compile(update, PIPELINE(BUFFERIZE ",buffer-deallocation-pipeline"),
                        (bufd_hooks){.allocate = take, .copy = move, .free = give});
  ASSERT_HAS(trial.output, "%0 = \"my.take\"(%dim) : (index) -> memref<?xf32>");
  ASSERT_HAS(trial.output, "\"my.move\"(%arg0, %0) {burst = 4 : i64}");
  ASSERT_HAS(trial.output, "\"my.give\"(%0)");
}

static bufd_op locate(void *data, const bufd_type *buffer) {
  (void)data, (void)buffer;
  return (bufd_op){"my.address", NULL};
}

START_TEST(a_chosen_op_gives_addresses) {
  Trial trial =
      compile("!m = memref<2xf32>\n"
              "func.func @f(%a: !m, %b: !m, %c: i1) -> i1 {\n"
              "  %kept = bufferization.dealloc (%a : !m) if (%c) retain (%b : !m)\n"
              "  return %kept : i1\n"
              "}\n",
              PIPELINE("bufferization-lower-deallocations"), (bufd_hooks){.address = locate});
  ASSERT_HAS(trial.output, "\"my.address\"(%arg1)");
}

static void give_layout(void *data, const bufd_type *tensor, bufd_place place,
                        bufd_conversion *conversion) {
  (void)tensor, (void)place;
  conversion->layout = data;
}

static const struct {
  bufd_hooks hooks;
  const char *message;
} faults[] = {
    {{(char[]){"strided<["}, .convert_type = give_layout}, "'strided<[', which cannot be read"},
    {{(char[]){"strided<[1, 1]>"}, .convert_type = give_layout}, "no layout for tensor<?xf32>"},
    {{(char[]){"take"}, .allocate = take}, "'take', which has no dialect"},
    {{.default_memory_space = "[1]"}, "cannot be a memory space"},
    {{.alignment = 3}, "no power of two"},
};

START_TEST(a_faulty_answer_is_an_error) {
  Trial trial = run(
      (bufd_job){.source = update, .pipeline = PIPELINE(BUFFERIZE), .hooks = &faults[_i].hooks});
  ck_assert_int_eq(trial.outcome, BUFD_RUN_FAILED);
  ASSERT_HAS(trial.messages, "error policy: ");
  ASSERT_HAS(trial.messages, faults[_i].message);
}

// Jobs

static const bufd_description pool = {
    "pool.json",
    "{\"version\": 1, \"policies\": {\"allocate\": \"pool.take\", \"copy\": \"pool.move\"}}"};

static bufd_job pooled_job(const bufd_hooks *hooks) {
  return (bufd_job){.source = update,
                    .pipeline = PIPELINE(BUFFERIZE),
                    .hooks = hooks,
                    .descriptions = &pool,
                    .description_count = 1};
}

START_TEST(hooks_come_before_descriptions) {
  Trial trial = run(pooled_job(&(bufd_hooks){.allocate = take}));
  ASSERT_HAS(trial.output, "my.take");
  ASSERT_HAS(trial.output, "pool.move");
}

START_TEST(diagnostics_have_their_places) {
  ASSERT_HAS(run((bufd_job){"a.mlir", "\n  ]"}).messages, "a.mlir:2:3: error syntax: ");
  bufd_description faulty = {"b.json", "{\"version\": 1, \"policies\": {\"alignment\": 3}}"};
  Trial trial = run((bufd_job){.descriptions = &faulty, .description_count = 1});
  ck_assert_int_eq(trial.outcome, BUFD_RUN_FAILED);
  ASSERT_HAS(trial.messages, "b.json");
  ASSERT_HAS(trial.messages, "policies.alignment error");
}

START_TEST(json_goes_out_and_comes_back) {
  Trial json = run((bufd_job){.source = update, .output_form = BUFD_AS_JSON});
  Trial back = run((bufd_job){.source = json.output, .source_form = BUFD_AS_JSON});
  Trial direct = run((bufd_job){.source = update, .source_length = sizeof update - 1});
  ASSERT_HAS(direct.output, "tensor.insert");
  ck_assert_str_eq(back.output, direct.output);
}

START_TEST(a_job_may_be_all_zeros) {
  ck_assert_int_eq(bufd_run(&(bufd_job){0}), BUFD_RUN_COMPILED);
}

static int live_blocks, all_blocks;

static void *counted_malloc(size_t size) {
  live_blocks++, all_blocks++;
  return malloc(size);
}

static void counted_free(void *block) {
  live_blocks -= block != NULL;
  free(block);
}

START_TEST(the_program_keeps_its_use_of_cjson_however_a_job_ends) {
  cJSON_InitHooks(&(cJSON_Hooks){counted_malloc, counted_free});
  bufd_job job = pooled_job(NULL);
  job.byte_limit = 1;
  while (run(job).outcome == BUFD_RUN_OUT_OF_MEMORY)
    job.byte_limit *= 2;
  ck_assert_uint_gt(job.byte_limit, 1);
  ASSERT_HAS(run(job).output, "pool.take");
  ck_assert_int_eq(live_blocks, 0);
  int before = all_blocks;
  cJSON *own = cJSON_CreateNull();
  ck_assert_ptr_nonnull(own);
  ck_assert_int_eq(all_blocks, before + 1);
  cJSON_Delete(own);
  cJSON_InitHooks(NULL);
}

// Gives back `name` if every run had that op.
static void *allocate_repeatedly(void *name) {
  for (int i = 0; i < 50; i++)
    if (!strstr(run(pooled_job(&(bufd_hooks){name, .allocate = take})).output, name))
      return NULL;
  return name;
}

START_TEST(threads_keep_their_own_hooks) {
  char names[][16] = {"left.take", "right.take"};
  pthread_t threads[COUNT_OF(names)];
  for (size_t i = 0; i < COUNT_OF(names); i++)
    ck_assert_int_eq(pthread_create(&threads[i], NULL, allocate_repeatedly, names[i]), 0);
  for (size_t i = 0; i < COUNT_OF(names); i++) {
    void *result = NULL;
    pthread_join(threads[i], &result);
    ck_assert_ptr_eq(result, names[i]);
  }
}

// Locales

// Turkish writes 1,5 and takes bytes above 127 for letters. Few machines have it installed.
static void set_turkish_locale(void) {
  char folder[] = "/tmp/bufd-locale-XXXXXX", command[128];
  ck_assert_ptr_nonnull(mkdtemp(folder));
  snprintf(command, sizeof command, "localedef -i tr_TR -f ISO-8859-9 %s/tr_TR", folder);
  ck_assert_int_eq(system(command), 0); // NOLINT(cert-env33-c)
  setenv("LOCPATH", folder, 1);
  const char *set = setlocale(LC_ALL, "tr_TR");
  unsetenv("LOCPATH");
  snprintf(command, sizeof command, "rm -r %s", folder);
  ck_assert_int_eq(system(command), 0); // NOLINT(cert-env33-c)
  ck_assert_ptr_nonnull(set);
}

static void assert_writes_commas(void) {
  char text[8];
  snprintf(text, sizeof text, "%.1f", 1.5);
  ck_assert_str_eq(text, "1,5");
}

static bufd_verdict filter_with_commas(void *data, const char *op) {
  (void)op;
  assert_writes_commas();
  ++*(int *)data;
  return BUFD_NO_OPINION;
}

static void output_with_commas(void *data, const char *bytes, size_t length) {
  assert_writes_commas();
  on_output(data, bytes, length);
}

static void diagnostic_with_commas(void *data, const bufd_diagnostic *diagnostic) {
  assert_writes_commas();
  on_diagnostic(data, diagnostic);
}

START_TEST(the_locale_reaches_callbacks_and_not_the_job) {
  static const char source[] =
      "func.func @f() -> tensor<2xf32> {\n"
      "  %x = arith.constant 1.5 : f32\n"
      "  %t = tensor.splat %x {other.scale = 0.1234567890123} : tensor<2xf32>\n"
      "  return %t : tensor<2xf32>\n"
      "}\n";
  Trial json = run((bufd_job){.source = source, .output_form = BUFD_AS_JSON});
  const bufd_job jobs[] = {
      {.source = source, .pipeline = PIPELINE(BUFFERIZE)},
      {.source = source, .output_form = BUFD_AS_JSON},
      {.source = json.output, .source_form = BUFD_AS_JSON},
      {.source = "func.func private @\"\\E7\"()"},
      {.source = "func.func private @\xE7()"},
  };
  Trial expected[COUNT_OF(jobs)];
  for (size_t i = 0; i < COUNT_OF(jobs); i++)
    expected[i] = run(jobs[i]);
  ASSERT_HAS(expected[0].output, "1.500000e+00");

  set_turkish_locale();
  int questions = 0;
  bufd_hooks hooks = {.data = &questions, .filter_op = filter_with_commas};
  for (size_t i = 0; i < COUNT_OF(jobs); i++) {
    Trial trial = {0};
    bufd_job job = jobs[i];
    job.hooks = &hooks;
    job.data = &trial;
    job.on_output = output_with_commas;
    job.on_diagnostic = diagnostic_with_commas;
    ck_assert_int_eq(bufd_run(&job), expected[i].outcome);
    ck_assert_str_eq(trial.output, expected[i].output);
    ck_assert_str_eq(trial.messages, expected[i].messages);
    assert_writes_commas();
  }
  ck_assert_int_gt(questions, 0);
  setlocale(LC_ALL, "C");
}

Suite *test_suite(void) {
  TCase *tests = tcase_create("embed");
  tcase_add_test(tests, the_function_filter_overrules_the_options);
  tcase_add_test(tests, the_function_filter_reaches_outlining);
  tcase_add_test(tests, the_op_filter_leaves_ops_on_tensors);
  tcase_add_test(tests, the_converter_sees_the_type_and_its_place);
  tcase_add_test(tests, a_mismatch_is_resolved_and_cast);
  tcase_add_test(tests, the_defaults_are_taken);
  tcase_add_test(tests, chosen_ops_allocate_copy_and_free);
  tcase_add_test(tests, a_chosen_op_gives_addresses);
  tcase_add_loop_test(tests, a_faulty_answer_is_an_error, 0, COUNT_OF(faults));
  tcase_add_test(tests, hooks_come_before_descriptions);
  tcase_add_test(tests, diagnostics_have_their_places);
  tcase_add_test(tests, json_goes_out_and_comes_back);
  tcase_add_test(tests, a_job_may_be_all_zeros);
  tcase_add_test(tests, the_program_keeps_its_use_of_cjson_however_a_job_ends);
  tcase_add_test(tests, threads_keep_their_own_hooks);
  TCase *locales = tcase_create("locales");
  tcase_set_timeout(locales, 60);
  tcase_add_test(locales, the_locale_reaches_callbacks_and_not_the_job);
  Suite *suite = suite_create("embed");
  suite_add_tcase(suite, locales);
  suite_add_tcase(suite, tests);
  return suite;
}
