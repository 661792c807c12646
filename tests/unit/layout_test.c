// The answers of core/ir/layout.h that only passes ask for. The cases under tests/ir/dialects check
// the others through the verifier.
#include "core/dialects/dialects.h"
#include "core/ir/layout.h"
#include "core/ir/spelling.h"
#include "core/syntax/text.h"
#include "tests/support/suite.h"

static Context ctx;

static void set_up(void) {
  context_init(&ctx, NULL);
  ctx.dialects = builtin_dialects;
}

static void tear_down(void) {
  context_release(&ctx);
}

static const Type *type_of(const char *text) {
  return parse_type_text(&ctx, str(text), (Loc){0});
}

static const char *text_of(const Type *type) {
  return type ? type_text(&ctx, type) : "nothing";
}

static const struct {
  const char *memref, *strides;
} layouts[] = {
    {"memref<f32>", "strided<[]>"},
    {"memref<2x?x5xf32>", "strided<[?, 5, 1]>"},
    {"memref<2x0x5xf32>", "strided<[?, 5, 1]>"},
    {"memref<2x4294967296x4294967296xf32>", "strided<[?, 4294967296, 1]>"},
    {"memref<2x3xf32, affine_map<(i, j) -> ((i + j * 2) * 3 - 1)>>", "strided<[3, 6], offset: -1>"},
    {"memref<2x3xf32, affine_map<(i, j)[a, b] -> (i * a + b)>>", "strided<[?, 0], offset: ?>"},
    {"memref<4xf32, affine_map<(i) -> (i mod 2)>>", "nothing"},
    {"memref<2x3xf32, affine_map<(i, j) -> (j, i)>>", "nothing"},
    {"memref<*xf32>", "nothing"},
};

START_TEST(strides_follow_from_the_layout) {
  const Attr *strides = memref_strides(&ctx, type_of(layouts[_i].memref));
  ck_assert_str_eq(strides ? attr_text(&ctx, strides) : "nothing", layouts[_i].strides);
}
END_TEST

// Of sizes [1, 1, 3], at offsets [1, 0, 2] of a memref<4x6x8xf32>.
static const struct {
  const char *shape, *subview;
} reductions[] = {
    {"tensor<1x1x3xf32>", "memref<1x1x3xf32, strided<[48, 8, 1], offset: 50>>"},
    {"tensor<1x3xf32>", "memref<1x3xf32, strided<[48, 1], offset: 50>>"},
    {"tensor<3xf32>", "memref<3xf32, strided<[1], offset: 50>>"},
    {"tensor<3x1xf32>", "nothing"},
    {"tensor<f32>", "nothing"},
};

START_TEST(subviews_drop_unit_dimensions) {
  const Type *subview = memref_subview_type(&ctx, type_of("memref<4x6x8xf32>"),
                                            (int64_t[]){1, 0, 2}, (int64_t[]){1, 1, 3},
                                            (int64_t[]){1, 1, 1}, type_of(reductions[_i].shape));
  ck_assert_str_eq(text_of(subview), reductions[_i].subview);
}
END_TEST

static const struct {
  const char *memref, *collapsed;
} certain_collapses[] = {
    {"memref<?x?xf32>", "memref<?xf32>"},
    {"memref<2x3xf32, strided<[6, 2], offset: ?>>", "memref<6xf32, strided<[2], offset: ?>>"},
    {"memref<1x3xf32, strided<[?, ?]>>", "memref<3xf32, strided<[?]>>"},
    {"memref<2x3xf32, strided<[?, 1]>>", "nothing"},
    {"memref<2x?xf32, strided<[3, 1]>>", "nothing"},
    {"memref<2x3xf32, strided<[4, 1]>>", "nothing"},
};

START_TEST(a_certain_collapse_needs_known_strides) {
  const Attr *groups = parse_attr_text(&ctx, str("[[0, 1]]"), (Loc){0});
  const Type *source = type_of(certain_collapses[_i].memref);
  ck_assert_str_eq(text_of(memref_collapsed_type(&ctx, source, groups, true)),
                   certain_collapses[_i].collapsed);
}
END_TEST

Suite *test_suite(void) {
  TCase *cases = tcase_create("layout");
  tcase_add_checked_fixture(cases, set_up, tear_down);
  tcase_add_loop_test(cases, strides_follow_from_the_layout, 0, COUNT_OF(layouts));
  tcase_add_loop_test(cases, subviews_drop_unit_dimensions, 0, COUNT_OF(reductions));
  tcase_add_loop_test(cases, a_certain_collapse_needs_known_strides, 0,
                      COUNT_OF(certain_collapses));
  Suite *suite = suite_create("layout");
  suite_add_tcase(suite, cases);
  return suite;
}
