// Jobs that run in a process of their own, so that one which crashes fails no other.
#include "core/support/str.h"
#include "tests/support/daemon.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#define ISOLATE ",\"isolate\":true"

// The healthy jobs cannot end until the guilty one has failed for good.
START_TEST(under_make_only_the_guilty_file_fails) {
  arm_faults();
  shell(0,
        "mkdir held; touch hold fuse fused held/1 held/2\n"
        "printf '%%.out: %%\\n\\t@./bufd-opt $< -o $@\\n' >Makefile\n"
        "export MAKEFLAGS= MAKELEVEL=\n"
        "await() { until eval \"$1\"; do sleep 0.01; done; }\n"
        "mv bufd faulty; echo '#!/bin/sh\nexec ./faulty \"$@\" --workers 3' >bufd; chmod +x bufd\n"
        "make -kj3 held/1.out held/2.out fused.out 2>said &\n"
        "await 'bufd status 2>&1 | grep -q \" 3 running\"'\n"
        "rm fuse\n"
        "await 'grep -q fused said'\n"
        "rm hold; ! wait $!");
  ck_assert_str_eq(shell(0, "ls *.out held/*.out 2>/dev/null; grep -c held said; true"),
                   "held/1.out\nheld/2.out\n0\n");
  assert_holds(shell(0, "cat said"), "error: the compiler crashed on 'fused', with SIGKILL");
  ck_assert_str_eq(shell(0, "grep -c listening bufd-*/log"), "2\n");
}

START_TEST(after_one_death_the_daemon_outlives_every_crash) {
  arm_faults();
  setenv("ALWAYS", "1", true);
  for (int i = 0; i < 3; i++) {
    const char *name = i == 1 ? "overflow" : "abort";
    assert_holds(shell(1, text_format("touch %s; ./bufd-opt %s", name, name)),
                 text_format("the compiler crashed on '%s'", name));
  }
  ck_assert_str_eq(shell(0, "grep -c '\"crash\"' bufd-*/log"), "1\n");
  ck_assert_str_eq(shell(0, "bufd status --json | jq .jobs.errors"), "3\n");
}

// Each is tried in the daemon and then isolated.
static const struct {
  const char *flags, *source, *params, *outcome;
} jobs[] = {
    {"", SMALL_SOURCE,
     ",\"pipeline\":\"cse\",\"options\":{\"stats\":true,\"mlir-print-ir-after-all\":true}",
     "\"ok\":true"},
    {"", "func.func private @f()\nfunc.func private @f()", "", "\"ok\":false"},
    {"", NULL, ANY_DIALECT, "\"ok\":true"},
    {"--max-job-bytes 1M", NULL, ANY_DIALECT, "job_bytes"},
    {"--max-nesting 2", "module { module { module { module {} } } }", "", "nesting"},
    {"--max-diagnostics 1", "?\n// -----\n?", ",\"options\":{\"split-input-file\":true}",
     "diagnostics"},
};

START_TEST(an_isolated_job_gives_the_same) {
  pid_t server = daemon_start(jobs[_i].flags);
  Wire wire = wire_open();
  const char *source = jobs[_i].source ? jobs[_i].source : bulky_source("é.", 1 << 19);
  Answer answers[2];
  for (int i = 0; i < 2; i++) {
    wire_send(wire,
              compile_request("1", source, text_format("%s%s", jobs[_i].params, i ? ISOLATE : "")));
    answers[i] = wire_answer(wire);
    assert_holds(json_text(answers[i].response, ""), jobs[_i].outcome);
  }
  ASSERT_AT(answers[1].response, "result.stats.functions",
            json_text(answers[0].response, "result.stats.functions"));
  if (strcmp(jobs[_i].outcome, "job_bytes") != 0) // How far it gets depends on what is unsent.
    ck_assert(strcmp(json_text(answers[0].notifications, ""),
                     json_text(answers[1].notifications, "")) == 0);
  await_status(wire, "memory.held_bytes", "0");
  wire_close(wire);
  daemon_stop(server);
}

// Returns the pid of the child that runs the job 2, which has no end.
static const char *start_endless_child(pid_t server, Wire wire) {
  wire_send(wire, compile_request("1", SMALL_SOURCE, ISOLATE));
  ASSERT_AT(wire_answer(wire).response, "result.ok", "true");
  wire_send(wire, endless_request("2"));
  wire_await(wire, "progress");
  const char *child =
      shell(0, text_format("grep -ls '^PPid:.%d$' /proc/[0-9]*/status | cut -d/ -f3 | tr -d '\\n'",
                           server));
  ck_assert_str_ne(child, "");
  return child;
}

START_TEST(a_child_holds_no_socket_outlasts_a_drain_and_can_be_cancelled) {
  pid_t server = daemon_start("</dev/null >/dev/null");
  Wire wire = wire_open();
  const char *child = start_endless_child(server, wire);
  shell(1, text_format("ls -l /proc/%s/fd | grep socket", child));
  shell(0, text_format("kill -TERM %s", child)); // As systemd does to all of a service.
  wire_send(wire, "{\"jsonrpc\":\"2.0\",\"method\":\"cancel\",\"params\":{\"id\":2}}\n");
  ASSERT_AT(wire_answer(wire).response, "error.data.reason", "cancelled");
  shell(1, text_format("test -e /proc/%s", child));
  wire_close(wire);
  daemon_stop(server);
}

START_TEST(a_child_dies_with_the_daemon) {
  pid_t server = daemon_start("");
  Wire wire = wire_open();
  const char *child = start_endless_child(server, wire);
  kill(server, SIGKILL);
  waitpid(server, NULL, 0);
  shell(0,
        text_format("while grep -qs '^State:.[^ZX]' /proc/%s/status; do sleep 0.01; done", child));
  wire_close(wire);
}

// The stand-in closes its first connection, and then refuses the member that it does not know.
START_TEST(a_job_is_sent_again_to_a_daemon_that_cannot_isolate) {
  shell(0, "cat >old <<'END'\n"
           "read -r line; echo \"$line\" >>lines; test $(wc -l <lines) = 1 && exit\n"
           "case $line in\n"
           "*isolate*) echo '{\"id\":1,\"error\":{\"code\":-32602}}';;\n"
           "*) echo '{\"id\":1,\"result\":{\"ok\":true}}';;\n"
           "esac\n"
           "END\n"
           "timeout 60 socat UNIX-LISTEN:s,fork 'EXEC:sh old' >/dev/null 2>&1 & old=$!\n"
           "until socat -u /dev/null UNIX-CONNECT:s 2>/dev/null; do sleep 0.01; done\n"
           "until test -s lines; do sleep 0.01; done; : >lines\n"
           "bufd-opt --server=$ADDRESS </dev/null; status=$?; kill $old; exit $status");
  ck_assert_str_eq(shell(0, "jq -j '.params.isolate, \" \"' lines"), "null true null ");
}

Suite *test_suite(void) {
  Suite *suite = suite_create("isolation");
  TCase *tests = daemon_case(suite, "isolation");
  tcase_add_test(tests, under_make_only_the_guilty_file_fails);
  tcase_add_test(tests, after_one_death_the_daemon_outlives_every_crash);
  tcase_add_loop_test(tests, an_isolated_job_gives_the_same, 0, COUNT_OF(jobs));
  tcase_add_test(tests, a_child_holds_no_socket_outlasts_a_drain_and_can_be_cancelled);
  tcase_add_test(tests, a_child_dies_with_the_daemon);
  tcase_add_test(tests, a_job_is_sent_again_to_a_daemon_that_cannot_isolate);
  return suite;
}
