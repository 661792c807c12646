// Pipelines are tested with passes that write down where they ran, and with which options.
#include "core/dialects/dialects.h"
#include "core/ir/report.h"
#include "core/ir/symbols.h"
#include "protocol/formats/pass_list.h"
#include "tests/support/suite.h"

static Writer trace;

static void trace_roots(const char *pass, Op *const *roots, uint32_t count) {
  write_text(&trace, pass);
  for (uint32_t i = 0; i < count; i++) {
    write_char(&trace, '@');
    write_str(&trace, symbol_name(roots[i])->text);
  }
  write_char(&trace, ' ');
}

static void run_visit(Context *ctx, Op *root, const void *options) {
  (void)ctx, (void)options;
  trace_roots("visit", &root, 1);
}

static void run_batch(Context *ctx, Op *const *roots, uint32_t count, const void *options) {
  (void)ctx, (void)options;
  trace_roots("batch", roots, count);
}

static void run_erase(Context *ctx, Op *root, const void *options) {
  (void)ctx, (void)options;
  op_erase(root);
}

static void run_object(Context *ctx, Op *root, const void *options) {
  (void)options;
  report_emit(ctx, report_new(ctx, SEVERITY_ERROR, DIAG_INVALID_IR, root->loc, "no;"));
}

static void run_spoil(Context *ctx, Op *root, const void *options) {
  (void)options;
  op_set_property(ctx, root, "sym_name", attr_string(ctx, str("same")));
}

typedef struct ShowOptions {
  bool on;
  int64_t size;
  Str text;
  int order;
  StrVec list;
} ShowOptions;

static const PassOption show_options[] = {
    {"on", OPTION_BOOL, offsetof(ShowOptions, on)},
    {"size", OPTION_INTEGER, offsetof(ShowOptions, size), "64"},
    {"text", OPTION_STRING, offsetof(ShowOptions, text), ""},
    {"order", OPTION_CHOICE, offsetof(ShowOptions, order), "top-down", "bottom-up|top-down"},
    {"list", OPTION_LIST, offsetof(ShowOptions, list), "p,q"},
};

static void run_show(Context *ctx, Op *root, const void *data) {
  (void)root;
  const ShowOptions *options = data;
  write_str(&trace, str_format(&ctx->scratch, "%d %lld '%.*s' %d ", options->on,
                               (long long)options->size, STR_ARG(options->text), options->order));
  for (uint32_t i = 0; i < options->list.count; i++)
    write_str(&trace, str_format(&ctx->scratch, "[%.*s]", STR_ARG(options->list.items[i])));
}

static const Pass *const passes[] = {
    &(const Pass){"batch", .anchor = "func.func", .run_together = run_batch},
    &(const Pass){"erase", .anchor = "func.func", .run = run_erase},
    &(const Pass){"object", .run = run_object},
    &(const Pass){"show", "", "builtin.module", show_options, COUNT_OF(show_options),
                  sizeof(ShowOptions), run_show},
    &(const Pass){"spoil", .anchor = "func.func", .run = run_spoil},
    &(const Pass){"visit", .run = run_visit},
    NULL,
};

static const char source[] = "module @top {\n"
                             "  func.func private @f()\n"
                             "  module @m { func.func private @h() func.func private @i() }\n"
                             "  memref.global @global : memref<f32>\n"
                             "  module @n { func.func private @j() }\n"
                             "  func.func private @g()\n"
                             "}\n";

// A pipeline that starts with '[' is JSON. `result` is the trace, or the start of the error.
typedef struct Case {
  const char *pipeline, *result;
} Case;

static const Case accepted[] = {
    {"", ""},
    {"builtin.module()", ""},
    {"visit", "visit@top "},
    {"any(visit)", "visit@top "},
    {" builtin.module (\r\n\tvisit { } , visit )\n", "visit@top visit@top "},
    {"func.func(visit)", "visit@f visit@g "},
    {"builtin.module(func.func(visit,batch),visit)", "visit@f visit@g batch@f@g visit@top "},
    {"batch", "batch@f@g "},
    {"builtin.module(any(visit))", "visit@f visit@m visit@n visit@g "},
    {"builtin.module(any(batch))", "batch@f@g "},
    {"builtin.module(builtin.module(batch))", "batch@h@i@j "},
    {"builtin.module(visit),visit", "visit@m visit@n visit@top "},
    {"gpu.module(visit)", ""},
    {"builtin.module(any(erase,visit))", "visit@m visit@n "},

    {"show", "0 64 '' 1 [p][q]"},
    {"show{on size=0 text=a=b order=bottom-up list=a,b}", "1 0 'a=b' 0 [a][b]"},
    {"show{ on=true\ton=0 size=9223372036854775807 list= }", "0 9223372036854775807 '' 1 "},
    {"builtin.module(show{text=\"a }), b\" list={x, 'y,z'} list=w})",
     "0 64 'a }), b' 1 [x][y,z][w]"},
    {"show{list={a,b},{c}}", "0 64 '' 1 [a,b][c]"},

    {"[]", ""},
    {"[{\"pass\":\"batch\"},{\"pass\":\"visit\",\"options\":{}}]", "batch@f@g visit@top "},
    {"[{\"pass\":\"show\",\"options\":{\"on\":true,\"size\":3000000000,\"text\":\"'} x\","
     "\"order\":\"bottom-up\",\"list\":[\"a,b\",2]}}]",
     "1 3000000000 ''} x' 0 [a,b][2]"},
};

static const Case refused[] = {
    {"vist", "unknown pass 'vist'; did you mean 'visit'?"},
    {"canonicalize", "unknown pass 'canonicalize'; the nearest known one is '"},
    {"show{quiet}", "unknown option 'quiet' of pass 'show'; the nearest known one is '"},
    {"show{sise=1}", "unknown option 'sise' of pass 'show'; did you mean 'size'?"},
    {"visit{x}", "unknown option 'x': pass 'visit' takes none"},
    {"show{order=topdown}", "option 'order' of pass 'show' takes bottom-up|top-down, not "
                            "'topdown'; did you mean 'top-down'?"},
    {"show{on=yes}", "option 'on' of pass 'show' takes true or false, not 'yes'"},
    {"show{size=-1}", "option 'size' of pass 'show' takes a whole number"},
    {"show{size}", "option 'size' of pass 'show' takes a whole number"},
    {"show{size=9223372036854775808}", "option 'size' of pass 'show' takes a whole number"},
    {"show{on", "expected a closing '}' or quote at the end"},
    {"show{text='a}", "expected a closing '}' or quote at the end"},
    {"visit,", "expected the name of a pass at the end"},
    {"visit visit", "expected ',' or the end in the pass pipeline, before 'visit'"},
    {"builtin.module(visit", "expected ',' or ')' at the end"},
    {"builtin.module(visit))", "expected ',' or the end in the pass pipeline, before ')'"},
    {"func(visit)", "expected 'any' or an op's full name"},
    {"func.func(show)", "pass 'show' runs on 'builtin.module', but is nested in 'func.func'"},
    {"func.fnuc(visit)", "unknown op 'func.fnuc' in the pass pipeline; did you mean 'func.func'?"},
    {"fun.func(visit)", "unknown op 'fun.func' in the pass pipeline; did you mean 'func.func'?"},
    {"gpu.module(batch)", "pass 'batch' runs on 'func.func', but is nested in 'gpu.module'"},
    {"memref.global(visit)", "'memref.global' op is not isolated from above"},

    {"[1]", "pipeline[0]: expected an object"},
    {"[{\"pass\":\"visit\"},{}]", "pipeline[1]: 'pass' must be a string"},
    {"[{\"pass\":\"visit\",\"pass\":\"show\"}]", "pipeline[0]: 'pass' is unexpected"},
    {"[{\"pass\":\"show\",\"options\":[]}]", "pipeline[0]: 'options' must be an object"},
    {"[{\"pass\":\"show\",\"options\":{\"on\":1,\"on\":0}}]", "pipeline[0]: 'on' is given twice"},
    {"[{\"pass\":\"show\",\"options\":{\"size\":1.5}}]", "pipeline[0]: 'size' must be a whole"},
    {"[{\"pass\":\"show\",\"options\":{\"size\":1e999}}]", "pipeline[0]: 'size' must be a whole"},
    {"[{\"pass\":\"show\",\"options\":{\"text\":null}}]", "pipeline[0]: 'text' must be a boolean"},
    {"[{\"pass\":\"show\",\"options\":{\"list\":\"a\"}}]", "pipeline[0]: 'list' must be an array"},
};

static Context context;

static void trace_diagnostic(void *data, const Diagnostic *diagnostic) {
  (void)data;
  write_str(&trace, diagnostic->message);
}

static void set_up(void) {
  json_install_hooks();
  context_init(&context, NULL);
  context.dialects = builtin_dialects;
  context.diagnostic_sink = trace_diagnostic;
  trace = (Writer){.arena = &context.arena};
}

static void tear_down(void) {
  context_release(&context);
}

static void run_body(void *data) {
  const char *text = data;
  Pipeline pipeline = {.known = passes};
  JsonError error;
  if (text[0] == '[')
    pipeline_from_json(&context, &pipeline, json_parse(&context.arena, str(text), &error));
  else
    pipeline_parse(&context, &pipeline, str(text));
  Op *root = parse_module(&context, str(source), 1)->root;
  pipeline_run(&context, &pipeline, root, &(RunOptions){.verify_each = true});
}

static const char *run(const char *pipeline, StopReason expected) {
  StopReason stop = guard_run(&context.guard, run_body, (void *)pipeline);
  const char *result = writer_result(&trace).data;
  ck_assert_msg(stop == expected, "'%s' stopped with %d: %s", pipeline, stop, result);
  return result;
}

START_TEST(runs_passes_where_they_are_nested) {
  const char *result = run(accepted[_i].pipeline, STOP_NONE);
  ck_assert_str_eq(result, accepted[_i].result);
}
END_TEST

START_TEST(names_each_fault) {
  const char *result = run(refused[_i].pipeline, STOP_ERROR);
  ck_assert_msg(str_starts_with(str(result), refused[_i].result), "got: %s", result);
}
END_TEST

START_TEST(stops_after_a_pass_that_reports_errors) {
  const char *result = run("func.func(object,visit)", STOP_ERROR);
  ck_assert_str_eq(result, "no;no;");
}
END_TEST

START_TEST(verifies_after_each_pass) {
  const char *result = run("spoil,visit", STOP_ERROR);
  ck_assert_msg(strstr(result, "same") && !strstr(result, "visit@"), "got: %s", result);
}
END_TEST

START_TEST(limits_nesting) {
  Writer text = {.arena = &context.arena};
  for (int i = 0; i < 100000; i++)
    write_text(&text, "any(");
  const char *result = run(writer_result(&text).data, STOP_NESTING);
  ck_assert_ptr_nonnull(strstr(result, "128"));
}
END_TEST

START_TEST(table_is_sorted_and_its_defaults_are_valid) {
  Pipeline pipeline = {.known = pass_table};
  for (size_t i = 0; pass_table[i]; i++) {
    const Pass *pass = pass_table[i];
    ck_assert(i == 0 || strcmp(pass_table[i - 1]->name, pass->name) < 0);
    ck_assert(pass->summary && !!pass->run + !!pass->run_together + !!pass->expand == 1);
    ck_assert_ptr_eq(pipeline_add(&context, &pipeline, NULL, str(pass->name))->pass, pass);
  }
}
END_TEST

Suite *test_suite(void) {
  TCase *tests = tcase_create("pipeline");
  tcase_add_checked_fixture(tests, set_up, tear_down);
  tcase_add_loop_test(tests, runs_passes_where_they_are_nested, 0, COUNT_OF(accepted));
  tcase_add_loop_test(tests, names_each_fault, 0, COUNT_OF(refused));
  tcase_add_test(tests, stops_after_a_pass_that_reports_errors);
  tcase_add_test(tests, verifies_after_each_pass);
  tcase_add_test(tests, limits_nesting);
  tcase_add_test(tests, table_is_sorted_and_its_defaults_are_valid);
  Suite *suite = suite_create("pipeline");
  suite_add_tcase(suite, tests);
  return suite;
}
