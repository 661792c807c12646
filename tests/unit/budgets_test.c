// Statistics, budgets and the files of --stats-json and --report. The page itself is tested in
// tests/report.
#include "core/support/vec.h"
#include "tests/support/daemon.h"

#include <stdlib.h>
#include <unistd.h>

// A script starts in a folder that holds only `in`, a copy of tests/report/buffers.mlir.
#define PRELUDE                                                                                    \
  "mkdir here; cd here; cp \"$ROOT/tests/report/buffers.mlir\" in; exec 2>&1\n"                    \
  "opt() { bufd-opt $MODE \"$@\" || echo \"status $?\"; }\n"                                       \
  "quiet() { opt \"$@\" -o /dev/null 2>&1 | grep -E '^status|error:|warning:|note:' || :; }\n"     \
  "json() { opt --stats-json=- -o /dev/null \"${@:2}\" 2>/dev/null | grep -v ^status | jq -c "     \
  "\"$1\"; }\n"                                                                                    \
  "eval \"$SCRIPT\""

#define FAILED "status 1\n"
#define DYNAMIC "echo 'func.func @f(%n: index) { %a = memref.alloc(%n) : memref<?xi8> return }' >d;"
#define TWICE "cat in - in <<<'// -----' >two;"
#define NO_FIGURE(value)                                                                           \
  "bufd-opt: error: '--max-copies' takes a whole number of at most 15 digits, not '" value         \
  "'\n" FAILED

static const struct {
  const char *script, *printed;
} cases[] = {
    // Statistics
    {"opt in --stats -o /dev/null",
     "copies  in loops  bytes copied  allocations  peak bytes  lower bound  function\n"
     "     2         0          4160            3        6144         4160  @separate\n"
     "     1         0          1024            1        1536         1536  @packed\n"
     "     1         0           >=0            0         >=0          >=0  @dynamic (1 of unknown "
     "size)\n"
     "     4         0        >=5184            4           -            -  total\n"},
    {"json '.functions[0]' in",
     "{\"name\":\"separate\",\"copies\":2,\"copies_in_loops\":0,\"bytes_copied\":4160,"
     "\"allocations\":3,\"peak_bytes\":6144,\"lower_bound_bytes\":4160,\"unknown_sizes\":0,"
     "\"file\":\"in\",\"line\":4,\"column\":1,\"input_line\":4,\"input_column\":1}\n"},
    {"json '.functions[1].details.buffers | map([.offset, .bytes, .in_peak])' in --stats-details",
     "[[0,1024,true],[1024,512,true],[0,256,false]]\n"},
    {"opt in --emit=json -o j; json '.functions | map([.peak_bytes, has(\"json_path\")])' j",
     "[[6144,true],[1536,true],[0,true]]\n"},
    {"json . </dev/null", "{\"functions\":[]}\n"},
    {"echo 'module @a { module @b { func.func @\"f\\00\\1B\"() { return } } }' >n\n"
     "json '.functions[].name' n; opt n --stats -o /dev/null 2>&1 | grep -o '@.*'",
     "\"b::f\xEF\xBF\xBD\\u001b\"\n@b::f\xEF\xBF\xBD?\n"},
    {"echo 'func.func @f() { %a = memref.alloc() : memref<4611686018427387904xf64> return }' >h\n"
     "json '.functions[].peak_bytes' h; quiet h --max-peak-bytes=999999999999999 --report=r | tail "
     "-1",
     "999999999999999\n" FAILED},
    {"opt in -o a; opt in -o b --stats-json=s --report=r --max-copies=4; cmp a b && ls -A",
     "a\nb\nin\nr\ns\n"},

    // Budgets
    {"quiet in --max-copies=4 --max-peak-bytes 6144", ""},
    {"quiet in --max-copies=3", "in:4:1: error: the module has 4 copies, over the budget of 3 "
                                "(--max-copies); @separate has 2, "
                                "and --explain gives the cause of each\n"
                                "in:9:3: note: the largest copy, of 4096 bytes\n"
                                "in:27:3: note: the next copy, of 1024 bytes\n"
                                "in:11:3: note: the next copy, of 64 bytes\n" FAILED},
    {"quiet in --max-peak-bytes=6143",
     "in:4:1: error: @separate holds 6144 bytes at its peak, over the budget of 6143 "
     "(--max-peak-bytes); the lower bound is 4160, and --report=FILE.html draws the buffers\n"
     "in:6:8: note: the peak is reached here\n"
     "in:5:8: note: the largest buffer in it, of 4096 bytes\n"
     "in:6:8: note: the next buffer in it, of 2048 bytes\n" FAILED},
    {"quiet in --max-peak-bytes=1535 | grep -A3 @packed | tail -3",
     "in:27:3: note: the most is in use here\n"
     "in:23:10: note: the largest buffer in it, of 1024 bytes\n"
     "in:24:11: note: the next buffer in it, of 512 bytes\n"},
    {"json '.functions | map(.over_budget)' in --max-copies=0 --max-peak-bytes=2000",
     "[[\"max-copies\",\"max-peak-bytes\"],[\"max-copies\"],[\"max-copies\"]]\n"},
    {"echo old >out; opt in --max-copies=0 -o out --report=r 2>/dev/null; cat out; ls -A\n"
     "opt in --max-copies=0 2>/dev/null",
     FAILED "old\nin\nout\nr\n" FAILED},
    {DYNAMIC "quiet d --max-peak-bytes=0; quiet d --max-copies=0",
     "d:1:32: error: the budget of 0 (--max-peak-bytes) cannot be shown to hold for @f: the size "
     "of this buffer is not known before the program runs\n" FAILED},
    {"echo 'func.func @f() { %t = tensor.empty() : tensor<2xi8> return }' | quiet --max-copies=0",
     "<stdin>:1:23: error: the budget of 0 (--max-copies) cannot be shown to hold for @f: this op "
     "is still on tensors, and only buffers can be counted\n" FAILED},
    {"sed '4i // expected-error @below {{budget of 1536}}' in >v\n"
     "quiet v --max-peak-bytes=1536 --verify-diagnostics | grep -c 'unexpected note'",
     "3\n"},
    {"for n in -1 1k 1.5 '' ' 1' 1000000000000000; do opt in --max-copies=\"$n\"; done\n"
     "opt in --max-peak-bytes",
     NO_FIGURE("-1") NO_FIGURE("1k") NO_FIGURE("1.5") NO_FIGURE("") NO_FIGURE(" 1") NO_FIGURE(
         "1000000000000000") "bufd-opt: error: '--max-peak-bytes' needs a value\n" FAILED},

    // Split input
    {TWICE "quiet two --split-input-file --max-copies=4\n"
           "quiet two --split-input-file --max-copies=3 | grep error | cut -d: -f2",
     "4\n42\n"},
    {"(echo '? // -----'; cat in) >two; json '.functions | map(.part)' two --split-input-file",
     "[2,2,2]\n"},
    {TWICE "json '.functions | map(.part)' two --split-input-file", "[1,1,1,2,2,2]\n"},

    // Files
    {"echo old | tee r >s; echo '?' | quiet --report=r --stats-json=s | tail -1; cat r s; ls -A",
     FAILED "old\nold\nin\nr\ns\n"},
    {"opt in -o out --stats-json=s --report=no/r; ls -A",
     "bufd-opt: error: cannot open output file 'no/r': No such file or directory\n" FAILED "in\n"},
    {"opt in -o out --report=/dev/full; ls -A",
     "bufd-opt: error: cannot write '/dev/full': No space left on device\n" FAILED "in\n"},
    {"opt in --report ./in; opt in -o a --report=../here/a; opt in --report=a --stats-json=a; ls "
     "-A",
     "bufd-opt: error: '--report' would overwrite the input file './in'\n" FAILED
     "bufd-opt: error: '--report' and another output both name '../here/a'\n" FAILED
     "bufd-opt: error: '--stats-json' and another output both name 'a'\n" FAILED "in\n"},
    {"opt in --stats-json=- 2>&1 | cut -d';' -f1",
     "bufd-opt: error: '--stats-json=-' needs standard output to itself\n" FAILED},
    {"quiet --report=a --stats-json=s <in\n"
     "(printf '\\xEF\\xBB\\xBF'; sed 's/$/\\r/' in) | MODE=--in-process quiet --report=b "
     "--stats-json=t\n"
     "cmp a b && cmp s t && echo same",
     "same\n"},
};

static void check_case(int index, const char *mode) {
  char root[4096];
  setenv("ROOT", getcwd(root, sizeof root), 1);
  setenv("PRELUDE", PRELUDE, 1);
  setenv("SCRIPT", cases[index].script, 1);
  setenv("MODE", mode, 1);
  const char *printed = shell(0, "bash -c \"$PRELUDE\" </dev/null");
  ck_assert_msg(strcmp(printed, cases[index].printed) == 0, "%s\nprinted:\n%s", cases[index].script,
                printed);
}

START_TEST(in_process) {
  check_case(_i, "--in-process");
}
END_TEST

START_TEST(through_a_daemon) {
  check_case(_i, "");
}
END_TEST

static const cJSON *compile_with(Wire wire, const char *options) {
  wire_send(wire,
            compile_request("1", "func.func @f() { %a = memref.alloc() : memref<8xi8> return }",
                            text_format(",\"options\":{%s}", options)));
  return wire_answer(wire).response;
}

START_TEST(requests_take_budgets) {
  pid_t daemon = daemon_start("");
  Wire wire = wire_open();
  ASSERT_AT(compile_with(wire, ""), "result.stats.functions", "(none)");
  ASSERT_AT(compile_with(wire, "\"stats\":true"), "result.stats.functions.0.peak_bytes", "8");
  ASSERT_AT(compile_with(wire, "\"max-peak-bytes\":8"), "result.ok", "true");
  const cJSON *over = compile_with(wire, "\"max-peak-bytes\":7");
  ASSERT_AT(over, "result.ok", "false");
  ASSERT_AT(over, "result.stats.functions.0.over_budget", "[\"max-peak-bytes\"]");
  static const char *const bad[] = {"-1", "0.5", "1e15", "\"3\"", "true"};
  for (size_t i = 0; i < COUNT_OF(bad); i++)
    ASSERT_AT(compile_with(wire, text_format("\"max-copies\":%s", bad[i])), "error.message",
              "'max-copies' in 'options' must be a whole number of at most 15 digits");
  wire_close(wire);
  daemon_stop(daemon);
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("budgets");
  TCase *tests = daemon_case(suite, "budgets");
  tcase_add_loop_test(tests, in_process, 0, COUNT_OF(cases));
  tcase_add_loop_test(tests, through_a_daemon, 0, COUNT_OF(cases));
  tcase_add_test(tests, requests_take_budgets);
  return suite;
}
