// Work that is done in pieces gives the same result across their seams, and can be cancelled.
#include "core/support/str.h"
#include "tests/support/suite.h"

static atomic_int interrupt;
static Guard guard = {.byte_limit = DEFAULT_BYTE_LIMIT, .interrupt = &interrupt};
static Arena arena = {.guard = &guard};

enum { ITEMS = 100003, BYTES = 2 * BULK_PIECE_BYTES + 5 };

static size_t comparisons, cancel_at;

static int compare_numbers(const void *left, const void *right) {
  if (++comparisons == cancel_at)
    interrupt = STOP_CANCELLED;
  uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
  return (a > b) - (a < b);
}

// Each number below ITEMS, which is prime, once.
static uint64_t *shuffled(void) {
  uint64_t *numbers = ARENA_ARRAY(&arena, uint64_t, ITEMS);
  for (uint64_t i = 0; i < ITEMS; i++)
    numbers[i] = i * 7919 % ITEMS;
  return numbers;
}

static void sort(void *numbers) {
  bulk_sort(&arena, numbers, ITEMS, sizeof(uint64_t), compare_numbers);
}

START_TEST(a_long_list_is_sorted) {
  uint64_t *numbers = shuffled(), in_order = 0;
  size_t bytes = guard.bytes;
  sort(numbers);
  while (in_order < ITEMS && numbers[in_order] == in_order)
    in_order++;
  ck_assert_uint_eq(in_order, ITEMS);
  ck_assert_uint_eq(guard.bytes, bytes);
}
END_TEST

START_TEST(a_sort_stops_soon_when_cancelled) {
  sort(shuffled());
  size_t whole = comparisons;
  comparisons = 0;
  cancel_at = 1;
  ck_assert_int_eq(guard_run(&guard, sort, shuffled()), STOP_CANCELLED);
  ck_assert_uint_lt(comparisons, whole / 3);
}
END_TEST

START_TEST(a_word_is_found_across_a_seam) {
  char *text = memset(arena_alloc_raw(&arena, BYTES), '.', BYTES);
  ck_assert_ptr_null(str_find(&guard, (Str){text, BYTES}, "word"));
  size_t place = 2 * BULK_PIECE_BYTES - 4 + (size_t)_i;
  bulk_copy(&guard, text + place, "word", 4);
  const char *copy = arena_copy(&arena, text, BYTES);
  ck_assert_ptr_eq(str_find(&guard, (Str){copy, BYTES}, "word"), copy + place);
}
END_TEST

static void tear_down(void) {
  arena_release(&arena);
}

Suite *test_suite(void) {
  TCase *tests = tcase_create("bulk");
  tcase_add_checked_fixture(tests, NULL, tear_down);
  tcase_add_test(tests, a_long_list_is_sorted);
  tcase_add_test(tests, a_sort_stops_soon_when_cancelled);
  tcase_add_loop_test(tests, a_word_is_found_across_a_seam, 0, 6);
  Suite *suite = suite_create("bulk");
  suite_add_tcase(suite, tests);
  return suite;
}
