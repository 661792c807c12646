#include "core/dialects/dialects.h"
#include "core/ir/float_literal.h"
#include "core/ir/spelling.h"
#include "core/syntax/dense.h"
#include "core/syntax/text.h"
#include "tests/support/suite.h"

#include <inttypes.h>
#include <math.h>

static Context ctx;
static Diagnostic last_error;

static void keep_error(void *data, const Diagnostic *diagnostic) {
  (void)data;
  last_error = *diagnostic;
}

static void set_up(void) {
  context_init(&ctx, NULL);
  ctx.dialects = builtin_dialects;
  ctx.allow_unregistered = true;
  ctx.diagnostic_sink = keep_error;
}

static void tear_down(void) {
  context_release(&ctx);
}

typedef struct Trip {
  Str source;
  StopReason reason;
  const char *printed;
} Trip;

static void read_and_print(void *data) {
  Trip *trip = data;
  Writer out = {.arena = &ctx.arena};
  print_module(&ctx, &out, parse_module(&ctx, trip->source, 1),
               (PrintOptions){.generic = true, .debug_info = true});
  trip->printed = writer_result(&out).data;
}

// The copy has no byte after it, so a sanitizer sees any read past the end.
static Trip round_trip(Str source) {
  Trip trip = {{arena_copy(&ctx.arena, source.data, source.length), source.length}};
  trip.reason = guard_run(&ctx.guard, read_and_print, &trip);
  return trip;
}

static const Attr *attr_of(const char *text) {
  return parse_attr_text(&ctx, str(text), (Loc){0});
}

static uint64_t next_random(uint64_t *state) {
  *state = *state * 6364136223846793005U + 1442695040888963407U;
  return *state ^ *state >> 32;
}

// Floats

static const char *const float_types[] = {
    "f16",        "bf16",          "tf32",      "f32",      "f64",      "f80",
    "f128",       "f8E5M2",        "f8E4M3",    "f8E3M4",   "f8E4M3FN", "f8E5M2FNUZ",
    "f8E4M3FNUZ", "f8E4M3B11FNUZ", "f8E8M0FNU", "f6E2M3FN", "f6E3M2FN", "f4E2M1FN"};

START_TEST(each_bit_pattern_has_its_own_spelling_that_reads_back) {
  const Type *type = type_float(&ctx, str(float_types[_i]));
  PtrMap patterns = {0};
  uint64_t seed = 1;
  for (uint64_t i = 0; i < 2000; i++) {
    uint64_t low = type->width <= 8 ? i : next_random(&seed), high = next_random(&seed);
    if (type->width < 64)
      low &= ((uint64_t)1 << type->width) - 1;
    high = type->width > 64 ? high >> (128 - type->width) : 0;
    Str pattern = str_format(&ctx.arena, "0x%" PRIX64 "%016" PRIX64, high, low);
    const Attr *attr = attr_float_literal(&ctx, type, pattern);
    ck_assert_ptr_eq(attr_float_literal(&ctx, type, attr->text), attr);
    void **earlier = ptr_map_slot(&ctx.arena, &patterns, attr);
    ck_assert_str_eq(*earlier ? *earlier : pattern.data, pattern.data);
    *earlier = (void *)pattern.data;
  }
}
END_TEST

START_TEST(doubles_round_to_f32_as_the_processor_does) {
  const Type *f32 = type_float(&ctx, str("f32"));
  uint64_t seed = 2;
  for (int i = 0; i < 5000; i++) {
    // Few significant bits make ties common. The exponents reach below the subnormals.
    double value = ldexp((double)(next_random(&seed) >> 38), (int)(next_random(&seed) % 280) - 180);
    float rounded = (float)-value;
    uint32_t bits;
    memcpy(&bits, &rounded, sizeof bits);
    Str pattern = str_format(&ctx.scratch, "0x%08X", bits);
    ck_assert_ptr_eq(attr_float(&ctx, f32, -value), attr_float_literal(&ctx, f32, pattern));
  }
}
END_TEST

// Constants

START_TEST(equal_small_constants_are_one_attribute) {
  const Attr *list = attr_of("dense<[1, -1]> : tensor<2xi8>");
  ck_assert_ptr_eq(attr_of("dense<[ 0x1,255 ]> : tensor<2xi8>"), list);
  ck_assert_ptr_eq(attr_of("dense<\"0x01ff\"> : tensor<2xi8>"), list);
  ck_assert_ptr_eq(attr_dense(&ctx, list->type, dense_elements(&ctx, list, 2), 2), list);
  ck_assert_ptr_null(dense_elements(&ctx, list, 1));
  ck_assert_ptr_null(dense_splat(&ctx, list));

  const Attr *splat = attr_of("dense<[0.5, 5.0e-1]> : tensor<2xf16>");
  ck_assert_ptr_eq(dense_splat(&ctx, splat), attr_of("0.5 : f16"));
  ck_assert_ptr_eq(dense_elements(&ctx, splat, 2)[1], attr_of("0.5 : f16"));
  ck_assert_ptr_null(dense_elements(&ctx, attr_of("dense<(1,2)> : tensor<complex<i8>>"), 2));
}
END_TEST

START_TEST(large_constants_are_borrowed_and_decoded_on_demand) {
  enum { COUNT = 200 };
  bool hex = _i;
  Writer out = {.arena = &ctx.arena};
  write_text(&out, hex ? "dense<\"0x" : "dense<[");
  for (int i = 0; i < COUNT; i++)
    write_str(&out, hex ? str_format(&ctx.arena, "%02X00", i)
                        : str_format(&ctx.arena, "%s%d", i ? ", " : "", i));
  write_text(&out, hex ? "\"> : tensor<200xi16>" : "]> : tensor<200xi16>");
  const char *source = writer_result(&out).data;
  const Attr *dense = attr_of(source);
  ck_assert_ptr_eq(dense->text.data, source + strlen("dense<"));
  const Attr *const *elements = dense_elements(&ctx, dense, COUNT);
  for (int i = 0; i < COUNT; i++)
    ck_assert_int_eq(elements[i]->value, i);
  ck_assert_str_eq(attr_text(&ctx, dense) + 400, "...");
}
END_TEST

// Files

static const char sample[] =
    "#map = affine_map<(i)[n] -> (i floordiv 2 - n)> // A comment.\n"
    "!row = memref<4xf32, #map, 1>\n"
    "func.func @f(%a: !row loc(#end)) {\n"
    "  %0:2 = \"t.op\"(%a)[^next] <{p = dense<\"0x0102\"> : vector<[2]xi8>}> ({}) {\n"
    "    q = #t.text<\"\\41\", (#map)\n"
    "      -> b>, r = [-1.5e+3, @a::@\"b\", array<i8: 0x7>, dense<[1,\n"
    "      2]> : tensor<2xi8>, sparse<[[0]], [1]> : tensor<2xi8>]} : (!row) -> (i1, i1)\n"
    "^next:\n"
    "  \"t.end\"(%0#1) : (i1) -> () loc(fused<1>[\"f\":1:2 to :3])\n"
    "}\n"
    "#end = loc(unknown)\n"
    "{-# external_resources: {t: {k: \"0x01\", s: \"text\"}} #-}";

START_TEST(a_byte_order_mark_and_carriage_returns_change_nothing) {
  Writer saved = {.arena = &ctx.arena};
  write_text(&saved, "\xEF\xBB\xBF");
  for (const char *at = sample; *at; at++) {
    if (*at == '\n')
      write_char(&saved, '\r');
    write_char(&saved, *at);
  }
  Trip clean = round_trip(str(sample));
  ck_assert_int_eq(clean.reason, STOP_NONE);
  ck_assert_ptr_nonnull(strstr(clean.printed, "loc(\"\":4:10)"));
  ck_assert_pstr_eq(round_trip(writer_result(&saved)).printed, clean.printed);
}
END_TEST

START_TEST(a_file_cut_anywhere_is_read_or_gets_a_located_error) {
  for (size_t length = 1; length < sizeof sample; length++) {
    last_error = (Diagnostic){0};
    StopReason reason = round_trip((Str){sample, length}).reason;
    ck_assert_msg(reason == STOP_NONE || (reason == STOP_ERROR && last_error.place.line),
                  "cut at %zu", length);
  }
}
END_TEST

START_TEST(lines_are_counted_through_constants_and_dialect_text) {
  ck_assert_int_eq(round_trip(str_format(&ctx.arena, "%s\n  ?", sample)).reason, STOP_ERROR);
  ck_assert_uint_eq(last_error.place.line, 13);
  ck_assert_uint_eq(last_error.place.column, 3);
}
END_TEST

START_TEST(stray_bytes_are_printed_as_escapes) {
  Trip trip = round_trip(str("\"t.op\"() {a = \"\xFF\", b = #t<\"\xC3\xA9\xC3\">} : () -> ()"));
  ck_assert_ptr_nonnull(strstr(trip.printed, "{a = \"\\FF\", b = #t<\"\xC3\xA9\\C3\">}"));
  ck_assert_int_eq(round_trip(str("#a = #t<\xFF>")).reason, STOP_ERROR);
}
END_TEST

// Limits

static const struct {
  const char *start, *repeated;
} nestings[] = {
    {"", "\"t.op\"() ({"},
    {"!t = ", "tuple<"},
    {"!t = ", "("},
    {"#a = ", "["},
    {"#a = ", "{a = "},
    {"#a = loc(", "\"n\"("},
    {"#a = affine_map<(i) -> (", "("},
    {"#a = affine_map<(i) -> (", "-"},
    {"#a = affine_map<(i, j) -> (", "i mod 3 + j floordiv 2 + "},
    {"#a = ", "dense<1> : tensor<i1, "},
};

START_TEST(deep_nesting_stops_at_the_limit) {
  Writer out = {.arena = &ctx.arena};
  write_text(&out, nestings[_i].start);
  for (int i = 0; i < 100000; i++)
    write_text(&out, nestings[_i].repeated);
  ck_assert_int_eq(round_trip(writer_result(&out)).reason, STOP_NESTING);
}
END_TEST

// Each alias holds the one before it twice, so the last stands for 2^60 of the first.
static const struct {
  const char *name, *first, *open, *separator, *close, *use;
  StopReason reason;
} doublings[] = {
    {"!t", "i1", "tuple<", ", ", ">", "", STOP_NONE},
    {"!t", "i1", "tuple<", ", ", ">", "\"t.op\"() : () -> !t60", STOP_ERROR},
    {"#a", "1", "[", ", ", "]", "#b = #t.text<#a60>", STOP_ERROR},
    {"#a", "1", "[", ", ", "]", "#b = #llvm.text<#a60>", STOP_ERROR},
    {"#l", "loc(\"n\")", "loc(callsite(", " at ", "))", "\"t.op\"() : () -> () loc(#l60)",
     STOP_NONE},
};

START_TEST(shared_aliases_take_no_exponential_work) {
  const char *name = doublings[_i].name;
  Writer out = {.arena = &ctx.arena};
  write_str(&out, str_format(&ctx.arena, "%s0 = %s\n", name, doublings[_i].first));
  for (int i = 0; i < 60; i++)
    write_str(&out,
              str_format(&ctx.arena, "%s%d = %s%s%d%s%s%d%s\n", name, i + 1, doublings[_i].open,
                         name, i, doublings[_i].separator, name, i, doublings[_i].close));
  write_text(&out, doublings[_i].use);
  ck_assert_int_eq(round_trip(writer_result(&out)).reason, doublings[_i].reason);
  if (doublings[_i].reason == STOP_ERROR)
    ck_assert_int_eq(last_error.code, DIAG_LIMIT);
}
END_TEST

Suite *test_suite(void) {
  TCase *tests = tcase_create("text");
  tcase_add_checked_fixture(tests, set_up, tear_down);
  tcase_set_timeout(tests, 60);
  tcase_add_loop_test(tests, each_bit_pattern_has_its_own_spelling_that_reads_back, 0,
                      COUNT_OF(float_types));
  tcase_add_test(tests, doubles_round_to_f32_as_the_processor_does);
  tcase_add_test(tests, equal_small_constants_are_one_attribute);
  tcase_add_loop_test(tests, large_constants_are_borrowed_and_decoded_on_demand, 0, 2);
  tcase_add_test(tests, a_byte_order_mark_and_carriage_returns_change_nothing);
  tcase_add_test(tests, a_file_cut_anywhere_is_read_or_gets_a_located_error);
  tcase_add_test(tests, lines_are_counted_through_constants_and_dialect_text);
  tcase_add_test(tests, stray_bytes_are_printed_as_escapes);
  tcase_add_loop_test(tests, deep_nesting_stops_at_the_limit, 0, COUNT_OF(nestings));
  tcase_add_loop_test(tests, shared_aliases_take_no_exponential_work, 0, COUNT_OF(doublings));
  Suite *suite = suite_create("text");
  suite_add_tcase(suite, tests);
  return suite;
}
