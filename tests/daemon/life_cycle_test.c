// Daemons that run short, crash and come back. daemon_test.c has starting and stopping.
#include "clients/lib/bufd_client.h"
#include "core/support/str.h"
#include "protocol/wire/errors.h"
#include "tests/support/daemon.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

START_TEST(a_long_socket_path_works) {
  const char *folder = in_folder(text_repeat("a-long-folder/", 30));
  shell(0, text_format("mkdir -p %s", folder));
  unsetenv("XDG_RUNTIME_DIR");
  setenv(_i ? "TMPDIR" : "XDG_RUNTIME_DIR", folder, true);
  const char *status = shell(0, "echo | bufd-opt && bufd status && bufd stop");
  assert_holds(status, " 1 compiled");
  assert_holds(status, folder);
  ck_assert_str_eq(shell(0, "find . -type s"), "");
}

START_TEST(clients_wait_while_there_are_no_descriptors) {
  enum { CLIENTS = 60 };
  pid_t server = daemon_start("--workers 1");
  shell(0, "bufd status --server $ADDRESS"); // By now it has raised its limit.
  ck_assert_int_eq(prlimit(server, RLIMIT_NOFILE, &(struct rlimit){32, 32}, NULL), 0);
  Wire wires[CLIENTS];
  for (size_t i = 0; i < CLIENTS; i++) {
    wires[i] = wire_open();
    wire_send(wires[i], compile_request("1", SMALL_SOURCE, ""));
  }
  shell(0, "until grep -q accept-paused log; do sleep 0.01; done");
  ASSERT_AT(wire_answer(wires[0]).response, "result.ok", "true");
  wire_send(wires[0], compile_request("2", SMALL_SOURCE, ",\"isolate\":true")); // It needs a pipe.
  for (size_t i = 0; i < CLIENTS; i++) {
    ASSERT_AT(wire_answer(wires[i]).response, "result.ok", "true");
    wire_close(wires[i]);
  }
  daemon_stop(server);
}

static const char *const deaths[] = {"at-start", "in-diagnostics", "in-output", "at-end"};

START_TEST(a_death_at_any_point_does_not_show) {
  arm_faults();
  setenv("NAME", deaths[_i / 2], true);
  setenv("FLAGS", "--split-input-file --mlir-print-ir-after-all --cse", true);
  shell(0, "echo 'module attributes {x.a = \"'$(seq 40000)'\"} {}' >$NAME");
  bool has_errors = _i / 2 == 1 || _i == 7;
  if (has_errors)
    shell(0, "printf '// -----\\nfirst\\n// -----\\nsecond\\n' >>$NAME");
  const char *run = _i % 2 ? "$NAME $FLAGS >out 2>err" : "$NAME $FLAGS -o out 2>err";
  shell(has_errors,
        text_format("mkdir here; cp $NAME here; cd here; bufd-opt --in-process %s", run));
  shell(has_errors, text_format("./bufd-opt %s", run));
  shell(0, "test ! -e armed && test -s err && cmp err here/err");
  shell(0, has_errors && _i % 2 == 0 ? "test ! -e out" : "cmp out here/out");
}

START_TEST(a_crash_leaves_no_partial_file) {
  arm_faults();
  shell(0, "echo 'module attributes {x.a = \"'$(seq 40000)'\"} {}' >in-output; echo old >out");
  assert_holds(shell(1, "ALWAYS=1 ./bufd-opt in-output -o out"),
               "crashed on 'in-output', with SIGKILL in the stage 'encode'");
  ck_assert_str_eq(shell(0, "cat out; find . -name '.bufd-*'"), "old\n");
}

START_TEST(a_crash_names_its_job) {
  arm_faults();
  const char *name = _i ? "overflow" : "abort";
  shell(0, text_format("touch %s; ./bufd-opt %s", name, name));
  ck_assert_str_eq(shell(0, "grep '\"crash\"' bufd-*/log | jq -c '[.signal, .name, .id]'"),
                   text_format("[\"%s\",\"%s\",1]\n", _i ? "SIGSEGV" : "SIGABRT", name));
}

START_TEST(a_crash_elsewhere_names_the_running_jobs) {
  setrlimit(RLIMIT_CORE, &(struct rlimit){0});
  pid_t server = daemon_start("");
  Wire wire = wire_open();
  wire_send(wire, endless_request("\"victim\""));
  wire_await(wire, "progress");
  kill(server, SIGABRT);
  int status = 0;
  waitpid(server, &status, 0);
  ck_assert(WIFSIGNALED(status) && WTERMSIG(status) == SIGABRT);
  shell(0, "jq -es 'any(.id == \"victim\" and .stage) and any(.event == \"crash\")' log");
  wire_close(wire);
}

START_TEST(a_client_outlasts_the_restart_of_a_named_daemon) {
  pid_t server = daemon_start("");
  BufdClient *client = NULL;
  BufdError error;
  ck_assert_int_eq(bufd_connect(&(BufdTarget){getenv("ADDRESS")}, &client, &error), BUFD_OK);
  kill(server, SIGKILL);
  waitpid(server, NULL, 0);
  shell(0, "bufd serve --listen $ADDRESS --detach --idle-timeout 60");
  BufdStatus status = bufd_compile(client, &(BufdJob){.input = ""}, NULL, &error);
  ck_assert_int_eq(bufd_stop(client, &error), BUFD_OK);
  ck_assert_int_eq(status, BUFD_OK);
  bufd_close(client);
}

START_TEST(a_client_waits_for_room_in_the_queue) {
  pid_t server = daemon_start("--workers 1 --max-queued-jobs 1");
  Wire hog = wire_open(), control = wire_open();
  wire_send(hog, endless_request("1"));
  wire_await(hog, "progress");
  wire_send(hog, compile_request("2", SMALL_SOURCE, ""));
  await_status(control, "jobs.queued", "1");
  assert_holds(shell(1, "echo | bufd-opt --server=$ADDRESS --deadline-ms=1"), "--max-queued-jobs");
  FILE *client = popen("echo | bufd-opt --server=$ADDRESS >/dev/null", "re");
  while (json_at(wire_call(control, "status", "{}"), "result.jobs.refused")->valueint < 6)
    usleep(5000);
  wire_close(hog);
  ck_assert_int_eq(pclose(client), 0);
  wire_close(control);
  daemon_stop(server);
}

static const struct {
  BufdStatus status;
  BufdError error;
  uint32_t fewest, most; // Retries.
} policies[] = {
    {BUFD_OK},
    {BUFD_NOT_COMPILED},
    {BUFD_UNTRUSTED},
    {BUFD_REFUSED, {RPC_LIMIT, .at_limit = true}},
    {BUFD_REFUSED, {RPC_DENIED}},
    {BUFD_REFUSED, {RPC_DEADLINE, true}},
    {BUFD_REFUSED, {RPC_CRASHED}},
    {BUFD_TIMED_OUT, {0, true}},
    {BUFD_DISCONNECTED, {0}, 7, 7},
    {BUFD_NO_DAEMON, {0}, 7, 7},
    {BUFD_REFUSED, {RPC_DRAINING, true}, 7, 7},
    {BUFD_REFUSED, {RPC_OVERLOADED, true, .retry_after_ms = 10}, 3, 3},
    {BUFD_REFUSED, {RPC_OVERLOADED, true, .retry_after_ms = 10000, .at_limit = true}, 8, 12},
    {BUFD_REFUSED, {RPC_OVERLOADED, true, .retry_after_ms = UINT32_MAX, .at_limit = true}},
};

START_TEST(the_policy_is_bounded_backs_off_and_honours_the_hint) {
  BufdRetry retry = {0};
  uint32_t count = 0, wait_ms = 0;
  for (; bufd_should_retry(&retry, policies[_i].status, &policies[_i].error, &wait_ms); count++) {
    ck_assert_uint_lt(count, policies[_i].most);
    ck_assert_uint_ge(wait_ms, policies[_i].error.retry_after_ms);
    ck_assert_uint_ge(wait_ms, 20U << (count < 6 ? count : 6));
  }
  ck_assert_uint_ge(count, policies[_i].fewest);
}

Suite *test_suite(void) {
  Suite *suite = suite_create("life cycle");
  TCase *tests = daemon_case(suite, "life cycle");
  tcase_add_loop_test(tests, a_long_socket_path_works, 0, 2);
  tcase_add_test(tests, clients_wait_while_there_are_no_descriptors);
  tcase_add_loop_test(tests, a_death_at_any_point_does_not_show, 0, 2 * COUNT_OF(deaths));
  tcase_add_test(tests, a_crash_leaves_no_partial_file);
  tcase_add_loop_test(tests, a_crash_names_its_job, 0, 2);
  tcase_add_test(tests, a_crash_elsewhere_names_the_running_jobs);
  tcase_add_test(tests, a_client_outlasts_the_restart_of_a_named_daemon);
  tcase_add_test(tests, a_client_waits_for_room_in_the_queue);
  tcase_add_loop_test(tests, the_policy_is_bounded_backs_off_and_honours_the_hint, 0,
                      COUNT_OF(policies));
  return suite;
}
