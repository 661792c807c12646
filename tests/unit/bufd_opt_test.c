// bufd-opt as a shell user meets it. Each case runs twice: in process, and through a real daemon.
#include "core/support/vec.h"
#include "tests/support/suite.h"

#include <stdio.h>
#include <stdlib.h>

// A script starts in an empty folder but for the files `good` and `bad`. `opt` is bufd-opt.
#define PRELUDE                                                                                    \
  "folder=$(mktemp -d); trap 'rm -rf \"$folder\"' EXIT; cd \"$folder\"; exec 2>&1\n"               \
  "opt() { bufd-opt $MODE \"$@\" || echo \"status $?\"; }\n"                                       \
  "echo 'module @m {}' >good; echo '?' >bad\n"                                                     \
  "eval \"$SCRIPT\""

#define GOOD "module @m {\n}\n\n"
#define FAILED "status 1\n"
#define OTHER_TOOL " If another tool has it, name that one, as with --fallback=mlir-opt\n"
#define OF_MLIR " of MLIR that bufd lacks; name a tool that has it, as with --fallback=mlir-opt\n"
#define CALL "func.func @f() { call @g() : () -> () return }"
#define NO_CALLEE "error: 'func.call' op cannot find callee 'g' in symbol table\n"

static const struct {
  const char *script, *printed;
} cases[] = {
    // Input
    {"opt good; opt <good; cat good | opt - -o -", GOOD GOOD GOOD},
    {"opt </dev/null", "module {\n}\n\n"},
    {"mv good ./-x; opt -- -x", GOOD},
    {"opt none; opt .",
     "bufd-opt: error: cannot open input file 'none': No such file or directory\n" FAILED
     "bufd-opt: error: cannot read input file '.': Is a directory\n" FAILED},
    {"(printf '\\xEF\\xBB\\xBF\\r\\n'; opt good --emit json) | opt --emit=mlir", GOOD},
    {"opt good --emit=json -o a; opt a | cmp - a && echo same", "same\n"},
    {"(echo '{-# #-}'; cat good) | opt", GOOD},
    {"iconv -t UTF-16 good | opt 2>&1 | head -1",
     "<stdin>:1:1: error: the input is UTF-16; save it as UTF-8\n"},
    {"seq -f 'func.func private @f%g()' 50000 >a; opt a -o b; cat a | opt | cmp - b; wc -l <b",
     "50003\n"},

    // Output
    {"echo old >out; opt bad -o out 2>/dev/null; cat out; ls -A", FAILED "old\nbad\ngood\nout\n"},
    {"opt bad -o out 2>/dev/null; ls -A", FAILED "bad\ngood\n"},
    {"opt good -o good; cat good", GOOD},
    {"umask 027; opt good -o a; chmod 604 bad; opt good -o=bad; stat -c %a a bad", "640\n604\n"},
    {"ln -s bad link; opt good -o link; readlink link; cat bad", "bad\n" GOOD},
    {"ln -s new link; opt bad -o link 2>/dev/null; ls; opt good -o link; cat new",
     FAILED "bad\ngood\nlink\n" GOOD},
    {"seq 99 >a; ln a twin; opt good -o a; cat twin", GOOD},
    {"mkfifo pipe; cat pipe & opt good -o pipe; wait; test -p pipe && echo pipe", GOOD "pipe\n"},
    {"opt good -o /dev/null; opt good -o /dev/stdout", GOOD},
    {"opt good -o /dev/full",
     "bufd-opt: error: cannot write '/dev/full': No space left on device\n" FAILED},
    {"bufd-opt $MODE good >/dev/full; echo $?",
     "bufd-opt: error: cannot write '<stdout>': No space left on device\n1\n"},
    {"(trap '' XFSZ; ulimit -f 0; opt good -o bad); cat bad; ls -A",
     "bufd-opt: error: cannot write 'bad': File too large\n" FAILED "?\nbad\ngood\n"},
    {"seq -f 'func.func private @f%g()' 200 >a; ln bad twin\n"
     "(trap '' XFSZ; ulimit -f 1; opt a -o bad); cat twin; opt a -o bad; wc -l <twin",
     "bufd-opt: error: cannot write 'bad': File too large\n" FAILED "?\n203\n"},
    {"opt good -o no/out",
     "bufd-opt: error: cannot open output file 'no/out': No such file or directory\n" FAILED},
    {"cat good - bad <<<'// -----' >a; opt a --split-input-file 2>/dev/null\n"
     "opt a --split-input-file -o out 2>/dev/null; ls",
     GOOD "// -----\n" FAILED FAILED "a\nbad\ngood\n"},

    // Diagnostics
    {"printf '\\r\\n\\t" CALL "\\r\\n' | opt",
     "<stdin>:2:19: " NO_CALLEE "        " CALL "\n                         ^\n" FAILED},
    {"printf '\\xEF\\xBB\\xBF" CALL " // \\e[2J\\0\\xFF\\xC2\\x9B\\xC3\\xA9' | opt",
     "<stdin>:1:18: " NO_CALLEE CALL " // ?[2J???\xC3\xA9\n                 ^\n" FAILED},
    {"printf '%2000000s" CALL "%2000000s' | opt 2>&1 | sed -E 's/ {50,}/~/g'",
     "<stdin>:1:2000018: " NO_CALLEE "...~" CALL "~...\n~^\n" FAILED},
    {"echo 'func.func @f() { call @g() : () -> () loc(\"a.py\":1:2) return }' | opt",
     "a.py:1:2: " NO_CALLEE FAILED},
    {"printf '{\\n \"a\": 1,,\\n}' | opt",
     "<stdin>:2:10: error: not valid JSON\n \"a\": 1,,\n         ^\n" FAILED},
    {"printf '// a\\n{}' | opt", "<stdin>:1:1: error: JSON allows no comments\n// a\n^\n" FAILED},
    {"echo '{\"version\": true}' | opt 2>&1 | cut -d: -f1-3", "<stdin>: $.version: error\n" FAILED},

    // Flags
    {"opt good -mlir-print-op-generic --mlir-disable-threading | head -1",
     "\"builtin.module\"() <{sym_name = \"m\"}> ({\n"},
    {"opt good --mlir-print-op-generic --mlir-print-op-generic=false", GOOD},
    {"opt good -mlir-print-debuginfo -mlir-print-local-scope",
     "module @m {\n} loc(\"good\":1:1)\n"},
    {"opt good --split-input-fil", "bufd-opt: error: unknown flag '--split-input-fil'; did you "
                                   "mean '--split-input-file'?" OTHER_TOOL FAILED},
    {"opt good -p one-shot-buferize --verify-diagnostics",
     "bufd-opt: error: unknown pass 'one-shot-buferize'; did you mean "
     "'one-shot-bufferize'?" OTHER_TOOL FAILED},
    {"opt good --mlir-print-scopes-of-ops",
     "bufd-opt: error: unknown flag '--mlir-print-scopes-of-ops'; the nearest known one is "
     "'--mlir-print-local-scope'." OTHER_TOOL FAILED},
    {"opt good --lower-affine", "bufd-opt: error: '--lower-affine' is a pass" OF_MLIR FAILED},
    {"opt good --emit-bytecode", "bufd-opt: error: '--emit-bytecode' is a flag" OF_MLIR FAILED},
    {"opt --show-dialects | grep -c '^Available Dialects: affine,.*,tensor,'", "1\n"},
    {"opt --list-passes | grep -cE '^  --(cse|emit)'", "1\n"},
    {"opt good --cse --dump-pass-pipeline", "bufd: cse\n" GOOD},
    {"opt good --max-copies=0x10 --one-shot-bufferize=buffer-alignment=0X80", GOOD},
    {"opt good --max-copies=0x", "bufd-opt: error: '--max-copies' takes a whole number of at most "
                                 "15 digits, not '0x'\n" FAILED},
    {"opt --verify-diagnostics=some",
     "bufd-opt: error: '--verify-diagnostics' takes all or only-expected, not 'some'\n" FAILED},
    {"opt bad --verify-diagnostics=only-expected", ""},
    {"cat good - good <<<'// cut' | opt --split-input-file='// cut' --output-split-marker='\"'",
     GOOD "\"\n" GOOD},
    {"opt good --cse --symbol-dce --mlir-print-ir-before=cse,canonicalize -o /dev/null",
     "// -----// IR Dump Before cse //----- //\n" GOOD},
    {"echo 'func.func private @f(tensor<f32>)' | "
     "opt --one-shot-bufferize='{bufferize-function-boundaries}' | grep -c memref",
     "1\n"},
    {"opt good -o", "bufd-opt: error: '-o' needs a value\n" FAILED},
    {"opt good bad", "bufd-opt: error: more than one input file: 'good' and 'bad'\n" FAILED},
    {"opt --emit=xml", "bufd-opt: error: '--emit' takes mlir, generic or json, not 'xml'\n" FAILED},
    {"opt --verify-each=2",
     "bufd-opt: error: '--verify-each' takes true or false, not '2'\n" FAILED},
    {"opt -p '' --one-shot-bufferize",
     "bufd-opt: error: '--pass-pipeline' cannot be used together with passes given as "
     "flags\n" FAILED},
    {"opt --help | grep -cwE '^ "
     "+(--one-shot-bufferize|bufferize-function-boundaries|--emit=mlir.generic.json)'",
     "3\n"},
    {"opt good -one-shot-bufferize -mlir-print-ir-after-all -o /dev/null",
     "// -----// IR Dump After one-shot-bufferize //----- //\n" GOOD},
    {"opt good -one-shot-bufferize -mlir-timing -o out 2>&1 | sed -n 's/.*%)  //p' | xargs",
     "decode verify one-shot-bufferize encode Total\n"},
    {"BUFD_SERVER=unix:$PWD/none bufd-opt good ${MODE:---server $BUFD_SERVER}", GOOD},
    {"bufd-opt good --server=unix:$PWD/none 2>&1 | grep -c \"error: .*$PWD/none\"", "1\n"},
};

static void check_case(int index, const char *mode, const char *command) {
  setenv("PRELUDE", PRELUDE, 1);
  setenv("SCRIPT", cases[index].script, 1);
  setenv("MODE", mode, 1);
  FILE *shell = popen(command, "r");
  ck_assert_ptr_nonnull(shell);
  char printed[1024] = "";
  printed[fread(printed, 1, sizeof printed - 1, shell)] = '\0';
  int status = pclose(shell);
  ck_assert_msg(status == 0 && strcmp(printed, cases[index].printed) == 0,
                "%s\nended with %d, and printed:\n%s", cases[index].script, status, printed);
}

START_TEST(in_process) {
  check_case(_i, "--in-process", "bash -c \"$PRELUDE\" </dev/null");
}
END_TEST

START_TEST(through_a_daemon) {
  check_case(_i, "", "tests/with-daemon bufd bash -c \"$PRELUDE\" </dev/null");
}
END_TEST

Suite *test_suite(void) {
  TCase *tests = tcase_create("bufd-opt");
  tcase_set_timeout(tests, 20);
  tcase_add_loop_test(tests, in_process, 0, COUNT_OF(cases));
  tcase_add_loop_test(tests, through_a_daemon, 0, COUNT_OF(cases));
  Suite *suite = suite_create("bufd-opt");
  suite_add_tcase(suite, tests);
  return suite;
}
