// The log, the status and the systemd units.
#include "protocol/wire/latency.h"
#include "tests/support/daemon.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

static void run_three_jobs(Wire wire) {
  wire_send(wire, compile_request("1", SMALL_SOURCE, ",\"name\":\"good.mlir\""));
  wire_answer(wire);
  wire_send(wire, compile_request("2", "bad", ",\"priority\":\"interactive\""));
  wire_answer(wire);
  wire_send(wire, compile_request("3", text_repeat("module {", 200), ""));
  wire_answer(wire);
}

START_TEST(each_job_has_one_line) {
  pid_t server = daemon_start("");
  Wire wire = wire_open();
  run_three_jobs(wire);
  wire_send(wire, endless_request("4"));
  wire_await(wire, "progress");
  wire_close(wire);
  daemon_stop(server);
  ck_assert_str_eq(
      shell(0, "jq -c 'select(.event == \"job\") | [.id, .outcome, .limit, .priority]' log"),
      "[1,\"compiled\",null,\"batch\"]\n[2,\"not-compiled\",null,\"interactive\"]\n"
      "[3,\"limit\",\"nesting\",\"batch\"]\n[4,\"cancelled\",null,\"batch\"]\n");
  shell(0, text_format("jq -es '.[] | select(.id == 1) | .name == \"good.mlir\" and .pid == %d and "
                       ".peer == \"uid:%u pid:%d\" and (now - .time_ms / 1000 | fabs) < 600 and "
                       "([.run_us, .input_bytes, .output_bytes, .peak_bytes] | min > 0)' log",
                       server, geteuid(), getpid()));
}

START_TEST(a_log_that_nobody_reads_holds_up_no_job) {
  shell(0, "mkfifo pipe");
  int reader = open(in_folder("pipe"), O_RDONLY | O_NONBLOCK | O_CLOEXEC);
  pid_t server = daemon_start("--log-file $FOLDER/pipe");
  Wire wire = wire_open();
  const char *name = text_format(",\"name\":%s", text_quoted(text_repeat("\x01", 127)));
  const char *request = compile_request(text_quoted(text_repeat("x", 190)), "", name);
  for (size_t i = 0; i < 1100; i++) {
    wire_send(wire, request);
    ASSERT_AT(wire_answer(wire).response, "result.ok", "true");
  }
  ck_assert_int_gt(json_at(wire_call(wire, "status", "{}"), "result.log.lost_lines")->valueint, 0);
  wire_close(wire);
  close(reader);
  daemon_stop(server);
}

START_TEST(a_full_log_file_is_set_aside) {
  shell(0, "truncate -s 8M jobs");
  daemon_stop(daemon_start("--log-file $FOLDER/jobs"));
  ck_assert_str_eq(shell(0, "stat -c %s jobs.1; jq -r .event jobs"),
                   "8388608\nlistening\ndraining\nstopped\n");
  assert_holds(shell(1, "bufd serve --listen $ADDRESS --log-file missing/jobs || test -e s"),
               "cannot open the log file");
}

START_TEST(the_status_has_three_forms) {
  pid_t server = daemon_start("--workers 1");
  setenv("BUFD_SERVER", text_format("unix:%s", in_folder("s")), true);
  Wire wire = wire_open();
  run_three_jobs(wire);
  wire_send(wire, endless_request("4"));
  wire_await(wire, "progress");
  wire_send(wire, compile_request("5", SMALL_SOURCE, ""));
  await_status(wire, "jobs.queued", "1");

  const char *text = shell(0, "bufd status");
  assert_holds(text, "1 running, 1 queued");
  assert_holds(text, "MiB resident");
  assert_holds(text, "(last 3 jobs)");
  ck_assert_ptr_null(strstr(text, "nan"));
  shell(0, "bufd status --json | jq -e '.workers == 1 and .latency.total.recent.p99_us > 0 and "
           "(.memory | 0 < .held_bytes and .held_bytes < .limit_bytes and "
           "1e6 < .resident_bytes and .resident_bytes <= .peak_resident_bytes)'");
  ck_assert_str_eq(
      shell(0, "bufd status --prometheus | /usr/bin/python3 -c '"
               "import sys\n"
               "from prometheus_client.parser import text_string_to_metric_families as read\n"
               "families = {f.name: f for f in read(sys.stdin.read())}\n"
               "assert all(f.samples and f.documentation for f in families.values())\n"
               "for name in \"workers\", \"jobs_queued\", \"jobs_running\", \"jobs\":\n"
               "  print(*(int(s.value) for s in families[\"bufd_\" + name].samples))\n"
               "print(*(int(s.value) for s in families[\"bufd_job_seconds\"].samples[11:13]))'"),
      "1\n1\n1\n1 1 1\n3 3\n");
  wire_close(wire);
  daemon_stop(server);
}

START_TEST(percentiles_follow_the_latest_jobs) {
  static Latency latency;
  for (uint64_t i = 0; i < 5000; i++)
    latency_record(&latency, 7000);
  for (uint64_t i = LATENCY_RECENT_JOBS; i > 0; i--)
    latency_record(&latency, i);
  char text[2048];
  Writer out = {.data = text, .capacity = sizeof text};
  write_char(&out, '{');
  latency_put(&out, "it", &latency);
  write_char(&out, '}');
  cJSON *json = cJSON_ParseWithLength(text, out.length);
  ASSERT_AT(json, "it.recent",
            "{\"count\":1024,\"p50_us\":512,\"p90_us\":922,\"p99_us\":1014,\"max_us\":1024}");
  ASSERT_AT(json, "it.buckets.0", "{\"at_most_us\":100,\"count\":100}");
  ASSERT_AT(json, "it.buckets.4", "{\"at_most_us\":10000,\"count\":6024}");
  cJSON_Delete(json);
}

START_TEST(a_socket_from_systemd_is_served_and_left_in_place) {
  shell(0, "timeout 60 systemd-socket-activate -l $FOLDER/s bufd serve 2>log & daemon=$!\n"
           "until grep -qs Listening log; do sleep 0.01; done\n"
           "export BUFD_SERVER=$ADDRESS\n"
           "echo | bufd-opt && bufd status | grep -x \"address *$ADDRESS\" && bufd stop &&"
           "wait $daemon && test -S s && test $(grep -c '\"listening\"' log) = 1");
}

START_TEST(the_units_are_valid_and_sandboxed) {
  char *units = realpath("server/systemd", NULL);
  ck_assert_ptr_nonnull(units);
  shell(0,
        text_format("cp %s/* . && sed -i \"s|/usr/local/bin/bufd|$(command -v bufd)|\" *.service",
                    units));
  free(units);
  ck_assert_str_eq(shell(0, "systemd-analyze verify ./bufd.socket ./bufd.service"), "");
  shell(0, "systemd-analyze security --offline=yes --threshold=10 ./bufd.service");
}

Suite *test_suite(void) {
  Suite *suite = suite_create("operations");
  TCase *tests = daemon_case(suite, "operations");
  tcase_add_test(tests, each_job_has_one_line);
  tcase_add_test(tests, a_log_that_nobody_reads_holds_up_no_job);
  tcase_add_test(tests, a_full_log_file_is_set_aside);
  tcase_add_test(tests, the_status_has_three_forms);
  tcase_add_test(tests, percentiles_follow_the_latest_jobs);
  tcase_add_test(tests, a_socket_from_systemd_is_served_and_left_in_place);
  tcase_add_test(tests, the_units_are_valid_and_sandboxed);
  return suite;
}
