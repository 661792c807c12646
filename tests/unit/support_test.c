// The routines that work on several bytes at once, at every length and seam.
#include "core/support/table.h"
#include "core/support/writer.h"
#include "tests/support/suite.h"

#include <inttypes.h>

static Guard guard = {.byte_limit = DEFAULT_BYTE_LIMIT};
static Arena arena = {.guard = &guard};

static void tear_down(void) {
  arena_release(&arena);
}

START_TEST(a_hash_depends_on_each_byte_and_on_no_other) {
  char text[160] = "";
  for (size_t length = 0; length + 2 <= sizeof text; length++) {
    uint64_t hash = hash_bytes(0, text + 1, length);
    for (size_t at = 0; at < length + 2; at++) {
      text[at] = 1;
      bool is_inside = at >= 1 && at <= length;
      if ((hash_bytes(0, text + 1, length) != hash) != is_inside)
        ck_abort_msg("byte %zu, with a length of %zu", at, length);
      text[at] = 0;
    }
  }
}

static void gather(void *data, Str piece) {
  write_str(data, piece);
}

START_TEST(a_number_is_whole_wherever_the_buffer_ends) {
  static const uint64_t values[] = {
      0, 9, 10, 99999, UINT64_C(9999999999999999999), UINT64_C(10000000000000000000), UINT64_MAX};
  char room[24];
  for (size_t capacity = 1; capacity <= sizeof room; capacity++) {
    Writer all = {.arena = &arena}, out = {&arena, gather, &all, room, .capacity = capacity};
    write_uint(&out, values[_i]);
    writer_flush(&out);
    ck_assert_str_eq(writer_result(&all).data, str_format(&arena, "%" PRIu64, values[_i]).data);
  }
}

Suite *test_suite(void) {
  TCase *tests = tcase_create("support");
  tcase_add_checked_fixture(tests, NULL, tear_down);
  tcase_add_test(tests, a_hash_depends_on_each_byte_and_on_no_other);
  tcase_add_loop_test(tests, a_number_is_whole_wherever_the_buffer_ends, 0, 7);
  Suite *suite = suite_create("support");
  suite_add_tcase(suite, tests);
  return suite;
}
