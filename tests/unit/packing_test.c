#include "core/passes/plan/packing.h"
#include "tests/differential/random.h"
#include "tests/support/suite.h"

typedef struct Shape {
  uint32_t count, longest, largest;
} Shape;

// The last has more pairs live at once than the greedy method may look at.
static const Shape shapes[] = {{1, 1, 9}, {12, 6, 300}, {400, 20, 5000}, {2000, 2000, 5000}};

static void check_packing(const PackedItem *items, uint32_t count, int64_t height) {
  bool is_sound = true;
  for (uint32_t i = 0; i < count; i++) {
    const PackedItem *a = &items[i];
    is_sound &= a->offset >= 0 && a->offset % a->alignment == 0 && a->offset + a->bytes <= height;
    for (const PackedItem *b = items; b < a; b++)
      is_sound &= a->range.end < b->range.start || b->range.end < a->range.start ||
                  a->offset + a->bytes <= b->offset || b->offset + b->bytes <= a->offset;
  }
  ck_assert(is_sound);
}

static void pack_random_items(void *data) {
  Context *ctx = data;
  for (uint64_t seed = 0; seed < 10 * COUNT_OF(shapes); seed++) {
    Shape shape = shapes[seed % COUNT_OF(shapes)];
    uint64_t random = seed;
    PackedItem *items = ARENA_ARRAY(&ctx->arena, PackedItem, shape.count);
    for (uint32_t i = 0; i < shape.count; i++) {
      uint32_t first = random_below(&random, shape.count);
      items[i].bytes = 1 + random_below(&random, shape.largest);
      items[i].alignment = 1 << random_below(&random, 7);
      items[i].range = (Interval){first, first + random_below(&random, shape.longest)};
    }
    int64_t height = pack_items(ctx, items, shape.count);
    int64_t bound = most_live_bytes(ctx, items, shape.count, &(uint32_t){0});
    check_packing(items, shape.count, height);
    ck_assert_int_ge(height, bound);
    ck_assert_int_le(height, bound + bound / 3);
  }
}

static void pack_huge_items(void *data) {
  PackedItem items[] = {{INT64_MAX - 1, 64, {1, 2}}, {INT64_MAX, 64, {2, 3}}};
  ck_assert_int_eq(pack_items(data, items, 2), INT64_MAX);
  ck_assert_int_eq(most_live_bytes(data, items, 2, &(uint32_t){0}), INT64_MAX);
}

static void with_context(void (*body)(void *data)) {
  Context ctx;
  context_init(&ctx, NULL);
  ck_assert_int_eq(guard_run(&ctx.guard, body, &ctx), STOP_NONE);
  context_release(&ctx);
}

START_TEST(items_that_are_live_at_once_never_overlap) {
  with_context(pack_random_items);
}
END_TEST

START_TEST(sizes_that_overflow_saturate) {
  with_context(pack_huge_items);
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("packing");
  TCase *tests = tcase_create("packing");
  tcase_add_test(tests, items_that_are_live_at_once_never_overlap);
  tcase_add_test(tests, sizes_that_overflow_saturate);
  suite_add_tcase(suite, tests);
  return suite;
}
