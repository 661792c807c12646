// The client library, against real daemons.
#include "clients/lib/bufd_client.h"
#include "protocol/job/job.h"
#include "protocol/wire/version.h"
#include "tests/support/daemon.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static const BufdTarget own = {.program = "bufd"};
static BufdError error;

static BufdClient *connect_to(const BufdTarget *target) {
  BufdClient *client = NULL;
  ck_assert_msg(bufd_connect(target, &client, &error) == BUFD_OK, "%s", error.message);
  return client;
}

static BufdClient *connect_to_started(void) {
  return connect_to(&(BufdTarget){.address = getenv("ADDRESS")});
}

static BufdJob job_of(const char *source) {
  static const BufdOption options[] = {{"allow-unregistered-dialect", "true"}};
  return (BufdJob){.name = "in.mlir",
                   .input = source,
                   .input_size = strlen(source),
                   .options = options,
                   .option_count = 1};
}

// Output and diagnostics are written to one transcript, through the library or by job_run.

static void note_piece(void *transcript, const char *piece, size_t size) {
  fwrite(piece, 1, size, transcript);
}

static void note_diagnostic(void *transcript, const BufdDiagnostic *diagnostic) {
  fprintf(transcript, "%s:%u:%u: %d %s: %s\n", diagnostic->file, diagnostic->line,
          diagnostic->column, diagnostic->severity, diagnostic->code, diagnostic->message);
  for (size_t i = 0; i < diagnostic->note_count; i++)
    note_diagnostic(transcript, &diagnostic->notes[i]);
}

static void note_local_piece(void *transcript, Str piece) {
  note_piece(transcript, piece.data, piece.length);
}

static void note_local_diagnostic(void *transcript, const Diagnostic *diagnostic) {
  fprintf(transcript, "%.*s:%u:%u: %d %s: %.*s\n", STR_ARG(diagnostic->place.file),
          diagnostic->place.line, diagnostic->place.column, diagnostic->severity,
          diagnostic_code_name(diagnostic->code), STR_ARG(diagnostic->message));
  for (size_t i = 0; i < diagnostic->notes.count; i++)
    note_local_diagnostic(transcript, &diagnostic->notes.items[i]);
}

START_TEST(a_job_gives_what_job_run_gives) {
  const char *sources[] = {SMALL_SOURCE, "", "func.func private @f()\nfunc.func private @f()",
                           bulky_source("é\xFF.", 1 << 20)};
  pid_t server = daemon_start("");
  BufdClient *client = connect_to_started();
  FILE *remote = fopen(in_folder("remote"), "w");
  BufdJob job = job_of(sources[_i]);
  BufdStatus status = bufd_compile(
      client, &job, &(BufdHandlers){remote, note_diagnostic, note_piece, note_piece}, &error);
  fclose(remote);
  ck_assert_int_eq(status, _i == 2 ? BUFD_NOT_COMPILED : BUFD_OK);

  FILE *local = fopen(in_folder("local"), "w");
  Context ctx;
  context_init(&ctx, NULL);
  JobRequest request = {.name = str(job.name),
                        .input = str(job.input),
                        .pipeline = str(""),
                        .options.allow_unregistered_dialect = true};
  job_run(&ctx, &request,
          &(JobSink){local, note_local_diagnostic, note_local_piece, note_local_piece});
  context_release(&ctx);
  fclose(local);
  shell(0, "test -s local && cmp local remote");
  bufd_close(client);
  daemon_stop(server);
}

START_TEST(a_refusal_is_a_value_and_the_client_goes_on) {
  pid_t server = daemon_start("--max-message-bytes 1K");
  BufdClient *client = connect_to_started();
  BufdJob job = job_of(text_repeat(" ", 8 << 20));
  ck_assert_int_eq(bufd_compile(client, &job, NULL, &error), BUFD_REFUSED);
  ck_assert_int_eq(error.code, -32001);
  ck_assert(!error.retry);
  assert_holds(error.message, "1024 bytes");

  job = job_of(SMALL_SOURCE);
  ck_assert_int_eq(bufd_compile(client, &job, NULL, &error), BUFD_OK);
  job.options = &(BufdOption){"mlir-timing", "yes"};
  ck_assert_int_eq(bufd_compile(client, &job, NULL, &error), BUFD_BAD_ARGUMENT);
  char *result = NULL;
  ck_assert_int_eq(bufd_call(client, "dance", NULL, &result, &error), BUFD_REFUSED);
  ck_assert_int_eq(bufd_call(client, "cancel", "{\n\"id\": 9}", &result, &error), BUFD_OK);
  ck_assert_str_eq(result, "{\"found\":false}");
  free(result);
  ck_assert_int_eq(bufd_stop(client, &error), BUFD_OK);
  bufd_close(client);
  daemon_wait(server);
}

START_TEST(a_dead_daemon_is_an_error_and_no_signal) {
  pid_t server = daemon_start("");
  BufdClient *client = connect_to(&(BufdTarget){getenv("ADDRESS"), .never_retry = true});
  kill(server, SIGKILL);
  waitpid(server, NULL, 0);
  BufdJob job = job_of(SMALL_SOURCE);
  ck_assert_int_eq(bufd_compile(client, &job, NULL, &error), BUFD_DISCONNECTED);
  ck_assert(error.retry);
  ck_assert_int_eq(bufd_compile(client, &job, NULL, &error), BUFD_NO_DAEMON);
  bufd_close(client);
}

static pid_t pid_of(BufdClient *client) {
  char *result = NULL;
  ck_assert_msg(bufd_call(client, "status", NULL, &result, &error) == BUFD_OK, "%s", error.message);
  cJSON *status = cJSON_Parse(result);
  pid_t pid = json_at(status, "pid")->valueint;
  cJSON_Delete(status);
  free(result);
  return pid;
}

START_TEST(the_own_daemon_is_private_and_holds_nothing_of_ours) {
  int held = open(in_folder("held"), O_CREAT | O_WRONLY, 0600);
  BufdClient *client = connect_to(&own);
  ck_assert_str_eq(bufd_address(client), text_format("unix:%s/bufd-%u/%s.sock", getenv("FOLDER"),
                                                     geteuid(), bufd_build_id));
  ck_assert_str_eq(shell(0, "stat -c %a bufd-* bufd-*/*"), "700\n600\n600\n");
  pid_t pid = pid_of(client);
  ck_assert_str_eq(
      shell(0, text_format("cd /proc/%d; readlink cwd fd/0 fd/1 fd/2", pid)),
      text_format("/\n/dev/null\n/dev/null\n%s/bufd-%u/log\n", getenv("FOLDER"), geteuid()));
  shell(1, text_format("ls -l /proc/%d/fd | grep held", pid));
  ck_assert_int_ne(getsid(pid), getsid(0));
  ck_assert_int_eq(waitpid(-1, NULL, WNOHANG), -1);
  bufd_close(client);
  close(held);
}

// The second round leaves a stale socket.
START_TEST(a_job_outlives_the_own_daemon) {
  BufdClient *client = connect_to(&own);
  pid_t first = pid_of(client);
  if (_i)
    kill(first, SIGKILL);
  else
    shell(0, "bufd stop");
  BufdJob job = job_of(SMALL_SOURCE);
  ck_assert_msg(bufd_compile(client, &job, NULL, &error) == BUFD_OK, "%s", error.message);
  ck_assert_int_ne(pid_of(client), first);
  bufd_close(client);
}

START_TEST(twenty_clients_start_one_daemon) {
  shell(0, "for i in $(seq 20); do echo 'module {}' | bufd-opt >out$i & done; wait");
  ck_assert_str_eq(shell(0, "cat out* | grep -c module"), "20\n");
  assert_holds(shell(0, "bufd status"), " 20 compiled");
}

static const struct {
  const char *preparation, *program, *message;
} failed_starts[] = {
    {"mkdir -m 755 bufd-$(id -u)", "bufd", "mode 0700"},
    {"mkdir -m 700 real; ln -s real bufd-$(id -u)", "bufd", "mode 0700"},
    {"true", NULL, "/bufd: No such file"},
    {"true", "false", "ended without starting a daemon"},
    {"printf '#!/bin/sh\\nexec bufd \"$@\"x' >other; chmod +x other", "./other", "of build"},
};

START_TEST(a_failed_start_says_why) {
  shell(0, failed_starts[_i].preparation);
  const char *program = failed_starts[_i].program;
  BufdTarget target = {.program = program && program[0] == '.' ? in_folder(program) : program};
  BufdClient *client = NULL;
  ck_assert_int_eq(bufd_connect(&target, &client, &error), BUFD_SYSTEM_ERROR);
  ck_assert_ptr_null(client);
  assert_holds(error.message, failed_starts[_i].message);
}

START_TEST(a_named_daemon_is_never_started) {
  setenv("BUFD_SERVER", text_format("unix:%s", in_folder("absent")), true);
  BufdClient *client = NULL;
  ck_assert_int_eq(bufd_connect(&own, &client, &error), BUFD_NO_DAEMON);
  assert_holds(error.message, "/absent");
  ck_assert_str_eq(shell(0, "ls"), "");
}

Suite *test_suite(void) {
  Suite *suite = suite_create("client");
  TCase *tests = daemon_case(suite, "library");
  tcase_add_loop_test(tests, a_job_gives_what_job_run_gives, 0, 4);
  tcase_add_test(tests, a_refusal_is_a_value_and_the_client_goes_on);
  tcase_add_test(tests, a_dead_daemon_is_an_error_and_no_signal);
  tcase_add_test(tests, the_own_daemon_is_private_and_holds_nothing_of_ours);
  tcase_add_loop_test(tests, a_job_outlives_the_own_daemon, 0, 2);
  tcase_add_test(tests, twenty_clients_start_one_daemon);
  tcase_add_loop_test(tests, a_failed_start_says_why, 0, COUNT_OF(failed_starts));
  tcase_add_test(tests, a_named_daemon_is_never_started);
  return suite;
}
