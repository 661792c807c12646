// The `bufd` command, and the daemon's life from claiming its socket to leaving.
#include "protocol/wire/version.h"
#include "tests/support/daemon.h"

#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>

START_TEST(the_socket_is_private_and_leaves_nothing_behind) {
  umask(0);
  pid_t server = daemon_start("");
  ck_assert_str_eq(shell(0, "stat -c %a s"), "600\n");
  kill(server, _i ? SIGINT : SIGTERM);
  daemon_wait(server);
  ck_assert_str_eq(shell(0, "ls"), "log\n");
}

START_TEST(a_stale_socket_is_replaced_but_not_a_live_one) {
  pid_t server = daemon_start("");
  assert_holds(shell(1, "bufd serve --listen $ADDRESS"), "another daemon is listening");
  kill(server, SIGKILL);
  waitpid(server, NULL, 0);
  assert_holds(shell(1, "test -S s && bufd status --server $ADDRESS"), "no daemon is listening");
  daemon_stop(daemon_start(""));
}

START_TEST(a_daemon_spares_the_socket_of_its_successor) {
  pid_t first = daemon_start("");
  shell(0, "rm s");
  pid_t second = daemon_start("");
  daemon_stop(first);
  assert_holds(shell(0, "bufd status --json --server $ADDRESS"),
               text_format("\"pid\":%d,", second));
  daemon_stop(second);
}

START_TEST(of_daemons_that_start_together_one_listens) {
  const char *output =
      shell(0, "for i in $(seq 10); do bufd serve --listen $ADDRESS --detach --idle-timeout 60 "
               "2>>log && echo won & done; wait; bufd stop --server $ADDRESS");
  ck_assert_str_eq(output, "won\n");
}

static const struct {
  const char *command;
  int exit_code;
  const char *message;
} commands[] = {
    {"bufd --version", 0, "bufd " BUFD_VERSION " (build "},
    {"bufd --help", 0, "--max-job-bytes"},
    {"bufd serve -h", 0, "Usage:"},
    {"bufd", 2, "a command is needed"},
    {"bufd statu", 2, "nearest is 'status'"},
    {"bufd status --workers 2", 2, "does not take '--workers'"},
    {"bufd stop now", 2, "does not take 'now'"},
    {"bufd serve --listen", 2, "'--listen' needs a value"},
    {"bufd serve --workers 0", 2, "from 1 to 1024"},
    {"bufd serve --workers -1", 2, "from 1 to 1024"},
    {"bufd serve --workers ''", 2, "from 1 to 1024"},
    {"bufd serve --max-job-bytes 99999999999G", 2, "takes a number"},
    {"bufd serve --max-job-bytes 1GB", 2, "takes a number"},
    {"bufd serve --listen unix:s --detach", 2, "absolute path"},
    {"bufd serve --listen s", 1, "write unix:PATH"},
    {"bufd serve --listen tcp:127.0.0.1:0", 1, "TCP needs a token"},
    {"bufd serve --listen unix:missing/s", 1, "folder does not exist"},
    {"bufd serve --listen unix:$(printf %0108d 0)", 1, "name is too long"},
    {"echo kept >s; bufd serve --listen $ADDRESS; cat s", 0, "is not a socket\nkept"},
    {"bufd serve --expect-build other", 1, "its client of build other"},
    {"bufd status", 1, "no daemon is listening"},
    {"bufd stop", 0, "no daemon is listening"},
    {"bufd stop --server $ADDRESS", 1, "no daemon is listening"},
};

START_TEST(the_command_line_explains_itself) {
  assert_holds(shell(commands[_i].exit_code, commands[_i].command), commands[_i].message);
}

START_TEST(status_and_stop_reach_a_daemon) {
  pid_t server = daemon_start("--workers 2 <&- >&-");
  assert_holds(shell(0, "BUFD_SERVER=$ADDRESS bufd status"), "workers      2\n");
  ck_assert_str_eq(shell(0, "bufd stop --server=$ADDRESS && ls"), "log\n");
  daemon_wait(server);
}

START_TEST(an_idle_daemon_leaves) {
  pid_t server = daemon_start("--idle-timeout 1");
  Wire wire = wire_open();
  shell(0, "sleep 1.2");
  ASSERT_AT(wire_call(wire, "status", "{}"), "result.draining", "false");
  wire_close(wire);
  daemon_wait(server);
}

// The second round stops it with a signal.
START_TEST(stopping_finishes_accepted_jobs_and_takes_no_more) {
  pid_t server = daemon_start("--workers 1");
  Wire busy = wire_open(), waiting = wire_open(), control = wire_open();
  wire_send(busy, endless_request("1"));
  wire_await(busy, "progress");
  wire_send(waiting, compile_request("2", SMALL_SOURCE, ""));
  await_status(control, "jobs.queued", "1");
  if (_i)
    kill(server, SIGTERM);
  else
    ASSERT_AT(wire_call(control, "stop", "{}"), "result", "{}");
  wire_await(waiting, "draining");
  ck_assert_str_eq(shell(0, "ls"), "log\n");

  wire_send(control, compile_request("3", SMALL_SOURCE, ""));
  ASSERT_AT(wire_answer(control).response, "error.data",
            "{\"reason\":\"draining\",\"retry\":true}");
  ASSERT_AT(wire_call(control, "status", "{}"), "result.jobs.running", "1");
  wire_close(busy);
  ASSERT_AT(wire_answer(waiting).response, "result.ok", "true");
  ck_assert_ptr_null(wire_next(control));
  daemon_wait(server);
  wire_close(waiting);
  wire_close(control);
}

START_TEST(a_second_signal_cancels_jobs) {
  pid_t server = daemon_start("--workers 1");
  Wire wire = wire_open();
  wire_send(wire, endless_request("1"));
  wire_send(wire, compile_request("2", SMALL_SOURCE, ""));
  await_status(wire, "jobs.queued", "1");
  kill(server, SIGTERM);
  wire_await(wire, "draining");
  kill(server, SIGTERM);
  for (int i = 0; i < 2; i++)
    ASSERT_AT(wire_answer(wire).response, "error.data.reason", "draining");
  daemon_wait(server);
  wire_close(wire);
}

Suite *test_suite(void) {
  Suite *suite = suite_create("daemon");
  TCase *tests = daemon_case(suite, "life");
  tcase_add_loop_test(tests, the_socket_is_private_and_leaves_nothing_behind, 0, 2);
  tcase_add_test(tests, a_stale_socket_is_replaced_but_not_a_live_one);
  tcase_add_test(tests, a_daemon_spares_the_socket_of_its_successor);
  tcase_add_test(tests, of_daemons_that_start_together_one_listens);
  tcase_add_loop_test(tests, the_command_line_explains_itself, 0,
                      sizeof commands / sizeof *commands);
  tcase_add_test(tests, status_and_stop_reach_a_daemon);
  tcase_add_test(tests, an_idle_daemon_leaves);
  tcase_add_loop_test(tests, stopping_finishes_accepted_jobs_and_takes_no_more, 0, 2);
  tcase_add_test(tests, a_second_signal_cancels_jobs);
  return suite;
}
