// Every op that the installed MLIR has in a built-in dialect needs a row and a round-trip case.
#include "core/dialects/dialects.h"
#include "core/support/writer.h"
#include "tests/support/suite.h"

#include <stdio.h>

#define X(name) #name,
static const char *const dialect_names[] = {BUILTIN_DIALECTS(X)};
#undef X

// Each op class in MLIR's headers, generated or not, returns its name from getOperationName.
static const char list_mlir_ops[] =
    "grep -rh -A1 --include='*.h' --include='*.h.inc' 'getOperationName() {' "
    "/usr/lib/llvm-22/include/mlir | grep -o '\"[^\"]*\"' | tr -d '\"' | sort -u";

// The generic form names every op, also those that custom syntax shortens or leaves out.
static const char list_tested_ops[] =
    "grep -l '^// RUN: tests/round-trip' tests/ir/dialects/*.mlir | "
    "xargs -n 1 /usr/lib/llvm-22/bin/mlir-opt --allow-unregistered-dialect --mlir-print-op-generic "
    "| grep -o '\"[a-z_0-9.]*\"(' | tr -d '\"(' | sort -u";

static Context context;
static StrVec mlir_ops, tested_ops;

static StrVec lines_of(const char *command) {
  FILE *output = popen(command, "r");
  ck_assert_ptr_nonnull(output);
  StrVec lines = {0};
  char line[256];
  while (fgets(line, sizeof line, output))
    VEC_PUSH(&context.arena, &lines, str_copy(&context.arena, str_trim(str(line))));
  ck_assert_int_eq(pclose(output), 0);
  return lines;
}

static void list_ops(void) {
  context_init(&context, NULL);
  context.dialects = builtin_dialects;
  mlir_ops = lines_of(list_mlir_ops);
  tested_ops = lines_of(list_tested_ops);
}

static void release_ops(void) {
  context_release(&context);
}

// An old name that is read as another op does not count.
static bool has_row(Str name) {
  const OpInfo *info = op_info(&context, name);
  return !(info->row->traits & OP_UNKNOWN) && str_equal(info->name, name);
}

static bool is_tested(Str name) {
  for (uint32_t i = 0; i < tested_ops.count; i++)
    if (str_equal(tested_ops.items[i], name))
      return true;
  return false;
}

static void require_of_each_op(const char *dialect, bool (*holds)(Str), const char *what) {
  Writer lacking = {.arena = &context.arena};
  uint32_t count = 0;
  for (uint32_t i = 0; i < mlir_ops.count; i++) {
    Str name = mlir_ops.items[i], rest = name;
    if (!str_is(str_split(&rest, '.'), dialect))
      continue;
    count++;
    if (!holds(name)) {
      write_char(&lacking, ' ');
      write_str(&lacking, name);
    }
  }
  ck_assert_msg(count > 0, "MLIR's headers show no op of '%s'; is libmlir-22-dev installed?",
                dialect);
  ck_assert_msg(lacking.length == 0, "no %s for:%s", what, writer_result(&lacking).data);
}

START_TEST(each_op_has_a_row) {
  require_of_each_op(dialect_names[_i], has_row, "row");
}
END_TEST

START_TEST(each_op_has_a_round_trip_case) {
  require_of_each_op(dialect_names[_i], is_tested, "round-trip case under tests/ir/dialects");
}
END_TEST

Suite *test_suite(void) {
  TCase *tests = tcase_create("ops");
  tcase_add_unchecked_fixture(tests, list_ops, release_ops);
  tcase_add_loop_test(tests, each_op_has_a_row, 0, COUNT_OF(dialect_names));
  tcase_add_loop_test(tests, each_op_has_a_round_trip_case, 0, COUNT_OF(dialect_names));
  Suite *suite = suite_create("op_coverage");
  suite_add_tcase(suite, tests);
  return suite;
}
