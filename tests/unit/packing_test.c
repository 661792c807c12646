#include "core/passes/plan/packing_methods.h"
#include "tests/differential/random.h"
#include "tests/support/suite.h"

typedef struct Shape {
  uint32_t count, longest, largest;
} Shape;

static const Shape shapes[] = {{1, 1, 9}, {12, 6, 300}, {400, 20, 5000}, {2000, 2000, 5000}};

static bool are_apart(const PackedItem *a, const PackedItem *b) {
  return a->range.end < b->range.start || b->range.end < a->range.start ||
         a->offset + a->bytes <= b->offset || b->offset + b->bytes <= a->offset;
}

static void check_packing(const PackedItem *items, uint32_t count, int64_t height) {
  bool is_sound = true;
  for (uint32_t i = 0; i < count; i++) {
    const PackedItem *a = &items[i];
    is_sound &= a->offset >= 0 && a->offset % a->alignment == 0 && a->offset + a->bytes <= height;
    for (const PackedItem *b = items; b < a; b++)
      is_sound &= are_apart(a, b);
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
  ck_assert_int_eq(fit_items(data, items, 2, 64, INT64_MAX, &(int64_t){0}), FIT_TOO_MUCH_LIVE);
}

// Tries every offset for every item from `next` on.
static bool can_fit(PackedItem *items, uint32_t count, uint32_t next, int64_t capacity) {
  if (next == count)
    return true;
  PackedItem *item = &items[next];
  for (item->offset = 0; item->offset + item->bytes <= capacity; item->offset += item->alignment) {
    uint32_t i = 0;
    while (i < next && are_apart(item, &items[i]))
      i++;
    if (i == next && can_fit(items, count, next + 1, capacity))
      return true;
  }
  return false;
}

// Each problem is tried with every capacity from below its lower bound up to the least that fits.
static void compare_with_brute_force(void *data) {
  Context *ctx = data;
  uint32_t proofs = 0, improvements = 0;
  for (uint64_t seed = 0; seed < 4000; seed++) {
    uint64_t random = seed;
    PackedItem items[8];
    uint32_t count = 3 + random_below(&random, COUNT_OF(items) - 2);
    uint32_t shared = random_below(&random, 2), alignments = 1 + random_below(&random, 3);
    for (uint32_t i = 0; i < count; i++) {
      uint32_t first = random_below(&random, 8);
      items[i].bytes = 1 + random_below(&random, 5);
      items[i].alignment = 1 << (shared + random_below(&random, alignments));
      items[i].range = (Interval){first, first + random_below(&random, 4)};
    }
    int64_t bound = most_live_bytes(ctx, items, count, &(uint32_t){0});
    Fit fit = FIT_NOT_FOUND;
    for (int64_t capacity = bound - 1, bytes = 0; fit != FIT_FOUND; capacity++) {
      Fit expected = capacity < bound                     ? FIT_TOO_MUCH_LIVE
                     : can_fit(items, count, 0, capacity) ? FIT_FOUND
                                                          : FIT_IMPOSSIBLE;
      Fit quick = fit_items(ctx, items, count, capacity, 0, &bytes);
      fit = fit_items(ctx, items, count, capacity, INT64_MAX, &bytes);
      ck_assert_int_eq(fit, expected);
      ck_assert_int_eq(bytes <= capacity, fit == FIT_FOUND);
      check_packing(items, count, bytes);
      proofs += fit == FIT_IMPOSSIBLE;
      improvements += fit == FIT_FOUND && quick != FIT_FOUND;
    }
  }
  ck_assert_uint_gt(proofs, 1000);
  ck_assert_uint_gt(improvements, 100);
}

enum { FULL_BYTES = 192, FULL_POSITIONS = 16, MOST_FULL_ITEMS = FULL_BYTES * FULL_POSITIONS };

// Plays an allocator that keeps all of its memory in use, so the items fit with no byte to spare.
static uint32_t fill_memory(PackedItem *items, uint64_t random) {
  uint32_t count = 0;
  bool is_used[FULL_BYTES];
  for (uint32_t now = 0; now < FULL_POSITIONS; now++) {
    memset(is_used, 0, sizeof is_used);
    for (PackedItem *item = items; item < items + count; item++)
      if (item->range.end + 1 == now && random_below(&random, 4)) {
        item->range.end = now;
        memset(is_used + item->offset, 1, (size_t)item->bytes);
      }
    for (uint32_t start = 0, end = 0; start < FULL_BYTES; start = end + (start == end)) {
      uint32_t most = 8 + random_below(&random, 64);
      for (end = start; end < FULL_BYTES && end - start < most && !is_used[end];)
        end++;
      if (end > start)
        items[count++] = (PackedItem){end - start, start % 4 ? 1 : 4, {now, now}, start};
    }
  }
  return count;
}

static void fit_full_memories(void *data) {
  Context *ctx = data;
  PackedItem *items = ARENA_ARRAY(&ctx->arena, PackedItem, MOST_FULL_ITEMS);
  uint32_t searches = 0;
  for (uint64_t seed = 0; seed < 30; seed++) {
    uint32_t count = fill_memory(items, seed);
    int64_t bytes = 0;
    searches += fit_items(ctx, items, count, FULL_BYTES, 1000, &bytes) == FIT_NOT_FOUND;
    check_packing(items, count, bytes);
    ck_assert_int_eq(fit_items(ctx, items, count, FULL_BYTES, INT64_MAX, &bytes), FIT_FOUND);
    check_packing(items, count, FULL_BYTES);
  }
  ck_assert_uint_gt(searches, 10);
}

static void search_when_cancelled(void *data) {
  Context *ctx = data;
  PackedItem items[] = {{1, 1, {0, 0}}};
  int64_t steps = INT64_MAX;
  static const atomic_int cancelled = STOP_CANCELLED;
  ctx->guard.interrupt = &cancelled;
  search_for_packing(ctx, items, 1, 1, 1, &steps);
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

START_TEST(a_packing_is_found_exactly_if_there_is_one) {
  with_context(compare_with_brute_force);
}
END_TEST

START_TEST(enough_steps_fill_a_memory_to_its_last_byte) {
  with_context(fit_full_memories);
}
END_TEST

START_TEST(the_search_can_be_cancelled) {
  Context ctx;
  context_init(&ctx, NULL);
  ck_assert_int_eq(guard_run(&ctx.guard, search_when_cancelled, &ctx), STOP_CANCELLED);
  context_release(&ctx);
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("packing");
  TCase *tests = tcase_create("packing");
  tcase_add_test(tests, items_that_are_live_at_once_never_overlap);
  tcase_add_test(tests, sizes_that_overflow_saturate);
  tcase_add_test(tests, a_packing_is_found_exactly_if_there_is_one);
  tcase_add_test(tests, enough_steps_fill_a_memory_to_its_last_byte);
  tcase_add_test(tests, the_search_can_be_cancelled);
  suite_add_tcase(suite, tests);
  return suite;
}
