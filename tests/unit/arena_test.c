// Which chunks a pool keeps and hands out again, and where a slab puts its objects.
#include "core/support/slab.h"
#include "tests/support/suite.h"

#define MIB ((size_t)1 << 20)

static Guard guard = {.byte_limit = DEFAULT_BYTE_LIMIT};
static ChunkPool pool = {.byte_limit = 64 * MIB};
static Arena arena = {.guard = &guard, .pool = &pool};

static void tear_down(void) {
  arena_release(&arena);
  chunk_pool_drain(&pool);
}

START_TEST(a_chunk_serves_another_object_of_as_many_huge_pages) {
  char *first = arena_alloc_raw(&arena, 9 * MIB);
  arena_release(&arena);
  ck_assert_uint_eq(pool.bytes, 10 * MIB);
  char *second = arena_alloc(&arena, 1, 9 * MIB + MIB / 2);
  ck_assert_ptr_eq(second, first);
  ck_assert_uint_eq(pool.bytes, 0);
}

START_TEST(a_run_is_cut_up_and_joined_again_in_any_order) {
  static const int orders[][3] = {{0, 1, 2}, {2, 1, 0}, {0, 2, 1}, {1, 0, 2}};
  Chunk *whole = chunk_take(&pool, 12 * MIB), *parts[3];
  chunk_give(&pool, whole);
  for (int i = 0; i < 3; i++) {
    parts[i] = chunk_take(&pool, 3 * MIB);
    ck_assert_ptr_eq(parts[i], (char *)whole + (size_t)(2 - i) * 4 * MIB);
  }
  for (int i = 0; i < 3; i++)
    chunk_give(&pool, parts[orders[_i][i]]);
  ck_assert_ptr_eq(chunk_take(&pool, 12 * MIB), whole);
  chunk_give(&pool, whole);
}

START_TEST(runs_that_are_too_short_make_way_for_a_new_one) {
  chunk_give(&pool, chunk_take(&pool, 20 * MIB));
  Chunk *parts[5];
  for (int i = 0; i < 5; i++)
    parts[i] = chunk_take(&pool, 4 * MIB);
  for (int i = 0; i < 5; i += 2)
    chunk_give(&pool, parts[i]);
  arena_alloc_raw(&arena, 7 * MIB);
  ck_assert_uint_eq(pool.bytes, 4 * MIB);
  chunk_give(&pool, parts[1]);
  chunk_give(&pool, parts[3]);
}

START_TEST(a_pool_keeps_to_its_limit) {
  arena_alloc_raw(&arena, 65 * MIB);
  for (int i = 0; i < 9; i++)
    arena_alloc_raw(&arena, 9 * MIB);
  arena_release(&arena);
  ck_assert_uint_eq(pool.bytes, 64 * MIB);
  ck_assert_uint_eq(guard.bytes, 0);
}

START_TEST(objects_of_a_slab_overlap_nothing) {
  enum { COUNT = 5000 };
  static size_t *objects[COUNT];
  Slab slab = {0};
  for (size_t i = 0; i < COUNT; i++) {
    size_t words = i % 1000 ? 1 + i % 7 : 10000;
    objects[i] = slab_alloc_raw(&arena, &slab, words * sizeof(size_t));
    objects[i][0] = words;
    for (size_t k = 1; k < words; k++)
      objects[i][k] = i;
    arena_alloc(&arena, 3, sizeof(size_t));
  }
  for (size_t i = 0; i < COUNT; i++) {
    ck_assert_uint_ne(objects[i][0], 0);
    for (size_t k = 1; k < objects[i][0]; k++)
      if (objects[i][k] != i)
        ck_abort_msg("word %zu of object %zu", k, i);
  }
}

Suite *test_suite(void) {
  TCase *tests = tcase_create("arena");
  tcase_add_checked_fixture(tests, NULL, tear_down);
  tcase_add_test(tests, a_chunk_serves_another_object_of_as_many_huge_pages);
  tcase_add_loop_test(tests, a_run_is_cut_up_and_joined_again_in_any_order, 0, 4);
  tcase_add_test(tests, runs_that_are_too_short_make_way_for_a_new_one);
  tcase_add_test(tests, a_pool_keeps_to_its_limit);
  tcase_add_test(tests, objects_of_a_slab_overlap_nothing);
  Suite *suite = suite_create("arena");
  suite_add_tcase(suite, tests);
  return suite;
}
