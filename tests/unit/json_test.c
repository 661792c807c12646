#include "core/ir/context.h"
#include "protocol/formats/json.h"
#include "tests/support/suite.h"

#define BYTES(literal)                                                                             \
  { literal, sizeof(literal) - 1 }

static Context ctx;

static void set_up(void) {
  json_install_hooks();
  context_init(&ctx, NULL);
}

static void tear_down(void) {
  context_release(&ctx);
}

typedef struct Parsed {
  Str text;
  const cJSON *tree;
  JsonError error;
} Parsed;

static void parse_body(void *data) {
  Parsed *parsed = data;
  parsed->tree = json_parse_strictly(&ctx.arena, parsed->text, &parsed->error);
}

static Parsed parse(Str text, StopReason expected) {
  Parsed parsed = {text};
  ck_assert_int_eq(guard_run(&ctx.guard, parse_body, &parsed), expected);
  return parsed;
}

static const struct {
  Str text;
  const char *value;
} accepted[] = {
    {BYTES("\"a\""), "a"},
    {BYTES("\xEF\xBB\xBF\"a\"\r\n"), "a"},
    {BYTES("\"\\\\u0000\""), "\\u0000"},
    {BYTES("\"\\u00e9\\ud83d\\ude00\""), "\xC3\xA9\xF0\x9F\x98\x80"},
    {{"\"a\"junk", 3}, "a"},
};

START_TEST(reads_whole_strings) {
  Parsed parsed = parse(accepted[_i].text, STOP_NONE);
  ck_assert_pstr_eq(cJSON_GetStringValue(parsed.tree), accepted[_i].value);
}
END_TEST

static const struct {
  Str text;
  size_t offset;
  const char *reason;
} refused[] = {
    {BYTES(""), 0, "expected a JSON value"},
    {BYTES("\xEF\xBB\xBF \n"), 5, "expected a JSON value"},
    {BYTES("{} junk"), 3, "after the JSON value"},
    {BYTES("\"a\\u0000b\""), 2, "cannot hold"},
    {BYTES("{\"\\\\\\u0000\":1}"), 4, "cannot hold"},
    {BYTES("\"a\\uZZZZ\""), 2, "four hexadecimal digits"},
    {BYTES("\"a\\u00"), 2, "four hexadecimal digits"},
    {BYTES("\"a\0b\""), 2, "NUL"},
    {BYTES("01"), 0, "leading zero"},
    {BYTES("[\"\\\"01\\\\\",0,-0,1.00,1e01,1E-01,-01]"), 32, "leading zero"},
    {BYTES("[1.]"), 2, "both sides"},
    {BYTES("[1.e2]"), 2, "both sides"},
    {BYTES("-.5"), 1, "both sides"},
    {BYTES("[1 2]"), 3, "not valid JSON"},
    {BYTES("\xEF\xBB\xBF[1,]"), 6, "no comma before"},
    {BYTES("{\"a,}/\":1, }"), 11, "no comma before"},
    {BYTES("// a\n{}"), 0, "no comments"},
    {BYTES("{'a':1}"), 1, "double quotes"},
    {BYTES("[[1]"), 3, "not closed"},
    {BYTES("[\"a\\"), 2, "string is not closed"},
};

START_TEST(refuses_what_cjson_would_lose) {
  Parsed parsed = parse(refused[_i].text, STOP_NONE);
  ck_assert_ptr_null(parsed.tree);
  ck_assert_msg(strstr(parsed.error.reason, refused[_i].reason), "got: %s", parsed.error.reason);
  ck_assert_uint_eq(parsed.error.offset, refused[_i].offset);
}
END_TEST

static Str nested_arrays(size_t depth) {
  static char text[2 * (CJSON_NESTING_LIMIT + 1)];
  memset(text, '[', depth);
  memset(text + depth, ']', depth);
  return (Str){text, 2 * depth};
}

START_TEST(names_the_nesting_limit) {
  ck_assert_ptr_nonnull(parse(nested_arrays(CJSON_NESTING_LIMIT), STOP_NONE).tree);
  ck_assert_pstr_eq(parse(nested_arrays(CJSON_NESTING_LIMIT + 1), STOP_NONE).error.reason,
                    "arrays and objects are nested too deeply");
}
END_TEST

START_TEST(allocates_only_while_parsing) {
  ck_assert_ptr_null(cJSON_CreateObject());
  ck_assert_ptr_nonnull(parse(str("{}"), STOP_NONE).tree);
  ck_assert_ptr_null(cJSON_CreateObject());
}
END_TEST

START_TEST(stops_inside_cjson) {
  atomic_int interrupt = STOP_CANCELLED;
  ctx.guard.byte_limit = 1000;
  parse(nested_arrays(CJSON_NESTING_LIMIT), STOP_MEMORY);
  ctx.guard.byte_limit = DEFAULT_BYTE_LIMIT;
  ck_assert_ptr_null(cJSON_CreateObject());
  ctx.guard.interrupt = &interrupt;
  parse(str("[1]"), STOP_CANCELLED);
  interrupt = STOP_NONE;
  ck_assert_ptr_nonnull(parse(str("[1]"), STOP_NONE).tree);
}
END_TEST

#define REPLACED "\xEF\xBF\xBD"

static const struct {
  Str text;
  const char *json;
} written[] = {
    {BYTES(""), "\"\""},
    {BYTES("a\"\\/\n\r\t\x1B\0"), "\"a\\\"\\\\/\\n\\r\\t\\u001b\\u0000\""},
    {BYTES("\xC3\xA9\xF4\x8F\xBF\xBF"), "\"\xC3\xA9\xF4\x8F\xBF\xBF\""},
    {BYTES("\xC0\x80"), "\"" REPLACED REPLACED "\""},
    {BYTES("\xED\xA0\x80"), "\"" REPLACED REPLACED REPLACED "\""},
    {BYTES("\xF4\x90\x80\x80"), "\"" REPLACED REPLACED REPLACED REPLACED "\""},
    {BYTES("x\xE2\x82"), "\"x" REPLACED REPLACED "\""},
};

START_TEST(writes_valid_strings) {
  Writer out = {.arena = &ctx.arena};
  json_write_string(&out, written[_i].text);
  ck_assert_str_eq(writer_result(&out).data, written[_i].json);
}
END_TEST

Suite *test_suite(void) {
  TCase *tests = tcase_create("json");
  tcase_add_checked_fixture(tests, set_up, tear_down);
  tcase_add_loop_test(tests, reads_whole_strings, 0, COUNT_OF(accepted));
  tcase_add_loop_test(tests, refuses_what_cjson_would_lose, 0, COUNT_OF(refused));
  tcase_add_test(tests, names_the_nesting_limit);
  tcase_add_test(tests, allocates_only_while_parsing);
  tcase_add_test(tests, stops_inside_cjson);
  tcase_add_loop_test(tests, writes_valid_strings, 0, COUNT_OF(written));
  Suite *suite = suite_create("json");
  suite_add_tcase(suite, tests);
  return suite;
}
