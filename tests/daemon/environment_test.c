// The daemon under control groups, inherited restrictions, job control and a service manager.
#include "core/support/str.h"
#include "tests/support/daemon.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

// The groups are plain folders, under a mount point with a space in its name.
static const struct {
  const char *group, *root; // The daemon's group, and the one that shows at the mount point.
  const char *files;
  const char *total_bytes; // NULL if the groups set no limit.
  bool has_one_worker;
} groups[] = {
    {"/a/b", "/", "echo 400000000 >a/b/memory.max; echo '50000 100000' >a/b/cpu.max", "300000000",
     true},
    {"/a/b", "/",
     "echo max >a/b/memory.max; echo 200000000 >a/memory.max; echo 400000000 >memory.max;"
     "echo 'max 100000' >a/b/cpu.max; echo '100000 100000' >cpu.max",
     "150000000", true},
    {"/", "/", "echo 400000000 >memory.max; echo 'max 100000' >cpu.max", "300000000"},
    {"/pod/a", "/pod",
     "echo 400000000 >a/memory.max; echo 8 >a/b/memory.max; echo 8 >../memory.max", "300000000"},
    {"/a", "/", "echo max >a/memory.max; : >memory.max; echo '102400000 100000' >cpu.max"},
    {"/pods/a", "/pod", "echo 400000000 >memory.max"},
    {"/../a", "/", "echo 400000000 >memory.max"},
};

static const char *budget_of(const char *program) {
  return shell(0, text_format("%s serve --listen $ADDRESS --detach --idle-timeout 60 &&"
                              "bufd status --json --server $ADDRESS |"
                              "jq -j '.memory.limit_bytes, \" \", .workers';"
                              "bufd stop --server $ADDRESS",
                              program));
}

START_TEST(the_defaults_follow_the_control_groups) {
  const char *faulty = "$(dirname $(command -v bufd))/../tests/faulty-bufd";
  shell(0, "mkdir -p proc 'c group/a/b' && touch proc/cgroup");
  Str workers = str(budget_of(faulty)), bytes = str_split(&workers, ' ');
  shell(0, text_format("printf '%%s\\n' 4:memory:/other 0::%s >proc/cgroup &&"
                       "printf '%%s\\n' '40 36 0:36 / /none rw - cgroup cgroup rw,memory' "
                       "\"46 36 0:42 %s $FOLDER/c\\\\040group rw shared:4 - cgroup2 none rw\" "
                       ">proc/mountinfo && cd 'c group' && %s",
                       groups[_i].group, groups[_i].root, groups[_i].files));
  if (groups[_i].total_bytes)
    bytes = str(groups[_i].total_bytes);
  ck_assert_str_eq(budget_of(faulty), text_format("%.*s %s", STR_ARG(bytes),
                                                  groups[_i].has_one_worker ? "1" : workers.data));
}

// The limits are vast, since a sanitizer maps terabytes.
static const struct {
  const char *prefix, *shown;
} restrictions[] = {
    {"ulimit -v 1000000000000;", "ulimit -v 1000000000000"},
    {"ulimit -d 1000000000000;", "ulimit -d 1000000000000"},
    {"ulimit -t 500;", "ulimit -t 500"},
    {"nice", "nice"},
    {"taskset -c $(taskset -cp $$ | sed 's/.*[ ,-]//')", "1 processor,"},
};

static const char *own_daemon(const char *member) {
  return shell(0, text_format("bufd status --json | jq -c .%s", member));
}

START_TEST(a_restricted_daemon_makes_way_for_a_freer_client) {
  const char *restricted = text_format("(%s bufd-opt </dev/null)", restrictions[_i].prefix);
  shell(0, "bufd-opt </dev/null");
  const char *free = own_daemon("restrictions");
  shell(0, "bufd stop");
  shell(0, restricted);
  assert_holds(shell(0, "bufd status"), restrictions[_i].shown);
  // The tests may run on one processor, or as nice as can be.
  bool differs = strcmp(own_daemon("restrictions"), free) != 0;
  ck_assert(differs || _i >= 3);
  shell(0, restricted);
  ck_assert_str_eq(own_daemon("jobs.compiled"), "2\n");

  shell(0, "bufd-opt </dev/null");
  ck_assert_str_eq(own_daemon("restrictions"), free);
  shell(!differs, "grep '\"draining\".*\"restricted\"' bufd-*/log");
  shell(0, restricted);
  ck_assert_str_eq(own_daemon("jobs.compiled"), differs ? "2\n" : "4\n");
}

START_TEST(a_daemon_that_was_restricted_on_purpose_stays) {
  shell(0, "ulimit -t 500; bufd serve --detach --idle-timeout 60");
  shell(0, "bufd-opt </dev/null");
  ck_assert_str_eq(own_daemon("restrictions.cpu_seconds"), "500\n");
}

// The clients wait side by side. The daemon goes on only when all have given up.
START_TEST(a_suspended_daemon_hangs_no_client_that_has_a_deadline) {
  shell(0, "echo a-token-for-this-test >token; touch empty.mlir; head -c 8M /dev/zero >large");
  pid_t server = daemon_start("--listen tcp:127.0.0.1:0 --token-file $FOLDER/token");
  setenv("TCP", shell(0, "bufd status --json --server $ADDRESS | jq -j '.addresses[1]'"), true);
  kill(server, SIGSTOP);
  const char *said = shell(0, "export BUFD_SERVER=$ADDRESS BUFD_TOKEN_FILE=token\n"
                              "try() { \"$@\" && echo succeeded & }\n"
                              "try bufd-opt --deadline-ms=100 empty.mlir\n"
                              "try bufd-opt --deadline-ms=100 large\n"
                              "try bufd-opt --deadline-ms=100 empty.mlir --server=$TCP\n"
                              "try bufd batch --deadline-ms=100 -o out empty.mlir\n"
                              "try bufd status; try bufd status --server $TCP; try bufd stop\n"
                              "wait");
  kill(server, SIGCONT);
  size_t count = 0;
  for (const char *at = said; (at = strstr(at, "did not answer in time")); at++)
    count++;
  ck_assert_msg(count == 7 && !strstr(said, "succeeded"), "%.2000s", said);
  daemon_wait(server); // The request to stop has been waiting for it.
}

START_TEST(a_hangup_drains_and_a_second_cancels_nothing) {
  signal(SIGHUP, SIG_DFL);
  pid_t server = daemon_start("--workers 1");
  Wire busy = wire_open(), waiting = wire_open();
  wire_send(busy, endless_request("1"));
  wire_await(busy, "progress");
  wire_send(waiting, compile_request("2", SMALL_SOURCE, ""));
  await_status(waiting, "jobs.queued", "1");
  kill(server, SIGHUP);
  wire_await(waiting, "draining");
  kill(server, SIGHUP);
  ASSERT_AT(wire_call(waiting, "status", "{}"), "result.jobs.running", "1");
  wire_close(busy);
  ASSERT_AT(wire_answer(waiting).response, "result.ok", "true");
  daemon_wait(server);
  wire_close(waiting);
}

START_TEST(nohup_is_honoured) {
  signal(SIGHUP, SIG_IGN);
  pid_t server = daemon_start("");
  Wire wire = wire_open();
  wire_call(wire, "hello", "{}");
  kill(server, SIGHUP);
  wire_call(wire, "hello", "{}");
  ASSERT_AT(wire_call(wire, "status", "{}"), "result.draining", "false");
  wire_close(wire);
  daemon_stop(server);
}

static const char *next_state(int manager, int flags) {
  char state[64] = "";
  return recv(manager, state, sizeof state - 1, flags) < 0 ? "" : text_format("%s", state);
}

// The second round has an abstract socket.
START_TEST(the_service_manager_hears_of_readiness_and_stopping) {
  const char *name = text_format("%s%s", _i ? "@" : "", in_folder("notify"));
  struct sockaddr_un address = {.sun_family = AF_UNIX};
  snprintf(address.sun_path + _i, sizeof address.sun_path - 1, "%s", name + _i);
  int manager = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
  ck_assert_int_eq(bind(manager, (struct sockaddr *)&address,
                        (socklen_t)(offsetof(struct sockaddr_un, sun_path) + strlen(name))),
                   0);
  setenv("NOTIFY_SOCKET", name, true);
  shell(0, "bufd-opt </dev/null && bufd stop"); // That daemon is no part of the service.
  ck_assert_str_eq(next_state(manager, MSG_DONTWAIT), "");

  pid_t server = daemon_start("");
  ck_assert_str_eq(next_state(manager, 0), "READY=1");
  daemon_stop(server);
  ck_assert_str_eq(next_state(manager, MSG_DONTWAIT), "STOPPING=1");
  close(manager);
}

Suite *test_suite(void) {
  Suite *suite = suite_create("environment");
  TCase *tests = daemon_case(suite, "environment");
  tcase_add_loop_test(tests, the_defaults_follow_the_control_groups, 0, COUNT_OF(groups));
  tcase_add_loop_test(tests, a_restricted_daemon_makes_way_for_a_freer_client, 0,
                      COUNT_OF(restrictions));
  tcase_add_test(tests, a_daemon_that_was_restricted_on_purpose_stays);
  tcase_add_test(tests, a_suspended_daemon_hangs_no_client_that_has_a_deadline);
  tcase_add_test(tests, a_hangup_drains_and_a_second_cancels_nothing);
  tcase_add_test(tests, nohup_is_honoured);
  tcase_add_loop_test(tests, the_service_manager_hears_of_readiness_and_stopping, 0, 2);
  return suite;
}
