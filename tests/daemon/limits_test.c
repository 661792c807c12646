// Each limit from both sides, deadlines, fairness and stalled clients, against a real daemon whose
// memory and processor time are capped. protocol_test.c has the limit on a message.
#include "tests/support/daemon.h"

#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

#define INTERACTIVE ",\"priority\":\"interactive\""
#define TOKEN "a-token-for-this-test"
#define MIB ((size_t)1 << 20)

static pid_t server;
static Wire wire;

typedef enum Measure { MAPPED, RESIDENT } Measure;

static size_t daemon_bytes(Measure measure) {
  const char *pages = shell(0, text_format("cut -d' ' -f%d /proc/%d/statm", measure + 1, server));
  return strtoull(pages, NULL, 10) * (size_t)getpagesize();
}

// A sanitizer maps terabytes, and keeps what is freed.
static bool is_sanitized(void) {
  return daemon_bytes(MAPPED) > MIB * MIB;
}

static void begin(const char *flags) {
  server = daemon_start(text_format("--workers 1 %s", flags));
  rlim_t bytes = daemon_bytes(MAPPED) + 2048 * MIB;
  ck_assert_int_eq(prlimit(server, RLIMIT_AS, &(struct rlimit){bytes, bytes}, NULL), 0);
  ck_assert_int_eq(prlimit(server, RLIMIT_CPU, &(struct rlimit){60, 60}, NULL), 0);
  wire = wire_open();
}

static Answer ask(Wire on, const char *request) {
  wire_send(on, request);
  return wire_answer(on);
}

static Answer assert_compiled(Answer answer) {
  ck_assert_msg(cJSON_IsTrue(json_at(answer.response, "result.ok")), "%.500s",
                json_text(answer.response, ""));
  return answer;
}

static void compile_small(Wire on) {
  assert_compiled(ask(on, compile_request("\"small\"", SMALL_SOURCE, "")));
}

// Whatever a test has done, the daemon still works.
static void end(void) {
  compile_small(wire);
  wire_close(wire);
  daemon_stop(server);
}

static void assert_refused(Answer answer, const char *reason, const char *limit, size_t maximum) {
  const cJSON *error = json_at(answer.response, "error");
  bool overloaded = strcmp(reason, "overloaded") == 0;
  ASSERT_AT(error, "data.reason", reason);
  ASSERT_AT(error, "data.limit", limit);
  ASSERT_AT(error, "data.maximum", text_format("%zu", maximum));
  ASSERT_AT(error, "data.retry", overloaded ? "true" : "false");
  ck_assert_int_eq(cJSON_GetNumberValue(json_at(error, "data.retry_after_ms")) > 0, overloaded);
  assert_holds(json_text(error, "message"), "--max-");
}

// Keeps a worker busy until the wire is closed.
static Wire occupy_worker(void) {
  Wire busy = wire_open();
  wire_send(busy, endless_request("1"));
  wire_await(busy, "progress");
  return busy;
}

static void send_small(Wire on, int id, const char *more_params) {
  wire_send(on, compile_request(text_format("%d", id), SMALL_SOURCE, more_params));
}

static const char *announcement(size_t bytes) {
  return text_format("{\"jsonrpc\":\"2.0\",\"id\":1,\"method\":\"compile\",\"params\":{"
                     "\"attached\":{\"form\":\"mlir\",\"bytes\":%zu}}}\n",
                     bytes);
}

static const char *modules(size_t count) {
  return compile_request("1", text_repeat("module {}\n", count), "");
}

static size_t peak_of(Answer answer) {
  return (size_t)json_at(assert_compiled(answer).response, "result.stats.peak_bytes")->valuedouble;
}

START_TEST(hello_reports_every_limit) {
  begin("--max-total-bytes 3G");
  ASSERT_AT(wire_call(wire, "hello", "{}"), "result.limits",
            "{\"message_bytes\":1073741824,\"job_bytes\":8589934592,\"nesting\":128,"
            "\"job_seconds\":300,\"diagnostics\":100000,\"connections\":1024,"
            "\"connection_jobs\":4096,\"queued_jobs\":16384,\"total_bytes\":3221225472,"
            "\"stall_seconds\":60}");
  end();
}

START_TEST(nesting_may_reach_its_limit) {
  begin("--max-nesting 20");
  const char *requests[2];
  for (size_t extra = 0; extra < 2; extra++)
    requests[extra] = compile_request(
        "1", text_format("%s%s", text_repeat("module {", 20 + extra), text_repeat("}", 20 + extra)),
        "");
  assert_compiled(ask(wire, requests[0]));
  assert_refused(ask(wire, requests[1]), "limit", "nesting", 20);
  end();
}

// The peak varies a little with how fast the output is sent.
START_TEST(a_job_may_come_close_to_its_memory_limit) {
  begin("");
  size_t peak = peak_of(ask(wire, modules(10000)));
  end();
  begin(text_format("--max-job-bytes %zu", peak + MIB / 4));
  assert_compiled(ask(wire, modules(10000)));
  end();
  begin(text_format("--max-job-bytes %zu", peak - MIB / 4));
  assert_refused(ask(wire, modules(10000)), "limit", "job_bytes", peak - MIB / 4);
  end();
}

START_TEST(time_on_a_worker_is_limited_but_time_in_the_queue_is_not) {
  begin("--max-job-seconds 1");
  const char *requests = text_format("%s%s", endless_request("1"), endless_request("2"));
  struct timespec start, stop;
  clock_gettime(CLOCK_MONOTONIC, &start);
  wire_send(wire, requests);
  send_small(wire, 3, "");
  for (int i = 0; i < 2; i++)
    assert_refused(wire_answer(wire), "limit", "job_seconds", 1);
  assert_compiled(wire_answer(wire));
  clock_gettime(CLOCK_MONOTONIC, &stop);
  ck_assert_int_ge(stop.tv_sec - start.tv_sec - (stop.tv_nsec < start.tv_nsec), 2);
  end();
}

START_TEST(a_deadline_ends_a_queued_or_running_job) {
  begin("");
  Wire busy = occupy_worker();
  send_small(wire, 1, ",\"deadline_ms\":9007199254740991");
  send_small(wire, 2, ",\"deadline_ms\":30");
  const cJSON *response = wire_answer(wire).response;
  ASSERT_AT(response, "id", "2");
  ASSERT_AT(response, "error.data", "{\"reason\":\"deadline\",\"retry\":true}");
  assert_holds(
      shell(1, "echo | bufd-opt --server $ADDRESS --priority=interactive --deadline-ms=20"),
      "deadline of 20 ms");
  wire_close(busy);
  assert_compiled(wire_answer(wire));

  // The deadline follows the bulk of a long line.
  const char *endless = endless_request("3");
  Answer answer =
      ask(wire, text_format("%.*s,\"deadline_ms\":300}}\n", (int)strlen(endless) - 3, endless));
  ASSERT_AT(answer.response, "error.data.reason", "deadline");
  end();
}

START_TEST(a_wrong_priority_or_deadline_is_refused) {
  static const char *const params[] = {",\"priority\":\"high\"", ",\"priority\":1",
                                       ",\"deadline_ms\":0", ",\"deadline_ms\":1.5",
                                       ",\"deadline_ms\":\"1\""};
  begin("");
  for (size_t i = 0; i < sizeof params / sizeof *params; i++)
    ASSERT_AT(ask(wire, compile_request("1", "", params[i])).response, "error.data.reason",
              "invalid-params");
  assert_holds(shell(1, "bufd-opt --priority=high"), "batch or interactive");
  assert_holds(shell(1, "bufd-opt --deadline-ms=1s"), "takes a number");

  end();
}

START_TEST(diagnostics_may_reach_their_limit) {
  begin("--max-diagnostics 3");
  const char *split = ",\"options\":{\"split-input-file\":true}";
  Answer answer = ask(wire, compile_request("1", text_repeat("?\n// -----\n", 3), split));
  ASSERT_AT(answer.response, "result.ok", "false");
  assert_refused(ask(wire, compile_request("1", text_repeat("?\n// -----\n", 4), split)), "limit",
                 "diagnostics", 3);
  assert_holds(shell(0, "yes 'memref.alloc() : memref<i8>' | head -5 | bufd-opt --explain 2>&1 | "
                        "grep -c remark:"),
               "5");
  end();
}

START_TEST(connections_may_reach_their_limit) {
  begin("--max-connections 3");
  await_status(wire, "connections", "1");
  Wire second = wire_open(), third = wire_open();
  compile_small(third);
  Wire fourth = wire_open();
  assert_refused(ask(fourth, compile_request("1", SMALL_SOURCE, "")), "overloaded", "connections",
                 3);
  ck_assert_ptr_null(wire_next(fourth));
  wire_close(fourth);
  wire_close(third);
  await_status(wire, "connections", "2");
  third = wire_open();
  compile_small(third);
  wire_close(third);
  wire_close(second);
  end();
}

START_TEST(a_silent_connection_past_the_limit_is_closed) {
  begin("--max-connections 2 --hello-timeout 1");
  await_status(wire, "connections", "1");
  Wire second = wire_open();
  Wire late = wire_open();
  assert_refused(wire_answer(late), "overloaded", "connections", 2);
  ck_assert_ptr_null(wire_next(late));
  wire_close(second);
  wire_close(late);
  end();
}

START_TEST(status_and_stop_work_at_the_limit_on_connections) {
  enum { CROWD = 70 };
  begin("--max-connections 2 --hello-timeout 60");
  await_status(wire, "connections", "1");
  Wire second = wire_open(), crowd[CROWD];
  for (int i = 0; i < CROWD; i++)
    crowd[i] = wire_open();
  assert_refused(wire_answer(crowd[0]), "overloaded", "connections", 2);
  assert_holds(shell(0, "bufd status --server $ADDRESS"), "connections  2 open");
  wire_close(second);
  await_status(wire, "connections", "1");
  compile_small(crowd[CROWD - 1]); // It takes the place that has come free.
  await_status(wire, "connections", "2");
  shell(0, "bufd stop --server $ADDRESS");
  daemon_wait(server);
  for (int i = 0; i < CROWD; i++)
    wire_close(crowd[i]);
  wire_close(wire);
}

START_TEST(the_jobs_of_a_connection_may_reach_their_limit) {
  begin("--max-connection-jobs 2");
  Wire busy = occupy_worker(), other = wire_open();
  send_small(wire, 2, "");
  send_small(wire, 3, "");
  assert_refused(ask(wire, announcement(3)), "overloaded", "connection_jobs", 2);
  wire_send(wire, "abc"); // The refusal did not wait for it.
  send_small(other, 1, "");
  await_status(other, "jobs.queued", "3");
  wire_close(busy);
  assert_compiled(wire_answer(other));
  for (int i = 0; i < 2; i++)
    assert_compiled(wire_answer(wire));
  wire_close(other);
  end();
}

START_TEST(a_full_queue_says_when_to_retry_and_leaves_room_for_interactive_jobs) {
  begin("--max-queued-jobs 2");
  Wire busy = occupy_worker();
  for (int id = 1; id <= 6; id++)
    send_small(wire, id, id <= 3 ? "" : INTERACTIVE);
  static const char *const order[] = {"3", "6", "4", "5", "1", "2"};
  for (int i = 0; i < 6; i++) {
    if (i == 2)
      wire_close(busy);
    Answer answer = wire_answer(wire);
    ASSERT_AT(answer.response, "id", order[i]);
    if (i < 2)
      assert_refused(answer, "overloaded", "queued_jobs", 2);
    else
      assert_compiled(answer);
  }
  end();
}

START_TEST(interactive_jobs_do_not_starve_batch_jobs) {
  begin("");
  Wire busy = occupy_worker();
  for (int id = 0; id <= 20; id++)
    send_small(wire, id, id ? INTERACTIVE : "");
  await_status(wire, "jobs.queued", "21");
  wire_close(busy);
  for (int i = 0; i <= 20; i++)
    ASSERT_AT(wire_answer(wire).response, "id", text_format("%d", i == 16 ? 0 : i + (i < 16)));
  end();
}

// The second job of the greedy connection never ends, so the other can only get in before it.
START_TEST(connections_take_turns) {
  begin("");
  Wire busy = occupy_worker(), greedy = wire_open();
  send_small(greedy, 1, "");
  wire_send(greedy, endless_request("2"));
  await_status(wire, "jobs.queued", "2");
  send_small(wire, 1, "");
  await_status(wire, "jobs.queued", "3");
  wire_close(busy);
  assert_compiled(wire_answer(wire));
  wire_close(greedy);
  end();
}

// Large requests may fill half of the total.
START_TEST(a_shortage_refuses_large_requests_and_spares_small_ones) {
  begin("--max-total-bytes 16M");
  Wire hog = wire_open(), late = wire_open();
  assert_refused(ask(late, announcement(8 * MIB)), "limit", "total_bytes", 16 * MIB);
  wire_close(late);
  wire_send(hog, announcement(8 * MIB - 4096));
  wire_send(hog, text_repeat(" ", MIB)); // More than a socket holds, so the line has been read.
  late = wire_open();
  const char *large = compile_request("1", text_repeat(" ", 3 * MIB), "");
  assert_refused(ask(late, large), "overloaded", "total_bytes", 16 * MIB);
  compile_small(late);
  wire_close(hog);
  await_status(wire, "connections", "2");
  compile_small(wire);
  assert_compiled(ask(late, compile_request("1", text_repeat(" ", 3 * MIB), "")));
  wire_close(late);
  end();
}

// Large jobs may fill three quarters. Were any byte not given back, the last round would fail.
START_TEST(a_job_may_come_close_to_its_share_of_the_total) {
  begin("");
  const char *request = modules(10000);
  size_t needed = peak_of(ask(wire, request)) + strlen(request);
  end();
  size_t total = (needed + MIB / 4) / 3 * 4;
  begin(text_format("--max-total-bytes %zu", total));
  for (int round = 0; round < 5; round++) {
    assert_refused(ask(wire, modules(20000)), "limit", "total_bytes", total);
    assert_compiled(ask(wire, request));
  }
  Wire hog = wire_open();
  wire_send(hog, announcement(total / 3));
  wire_send(hog, text_repeat(" ", MIB));
  assert_refused(ask(wire, request), "overloaded", "total_bytes", total);
  compile_small(wire);
  wire_close(hog);
  end();
}

// In the last round the worker never rests, so the small jobs must release what it kept.
START_TEST(memory_goes_back_to_the_system) {
  begin("");
  compile_small(wire);
  size_t before = daemon_bytes(RESIDENT);
  size_t count = is_sanitized() ? 1000 : _i ? 500000 : 100000;
  size_t peak = peak_of(ask(wire, modules(count)));
  if (!is_sanitized()) {
    ck_assert_uint_gt(peak, _i ? 64 * MIB : 16 * MIB);
    while (daemon_bytes(RESIDENT) > before + 4 * MIB) {
      usleep(50000);
      if (_i == 2)
        compile_small(wire);
    }
  }
  end();
}

START_TEST(a_client_that_stops_reading_is_dropped_but_an_idle_one_is_not) {
  begin("--max-stall-seconds 2");
  Wire idle = wire_open(), stalled = wire_open();
  compile_small(idle);
  wire_send(stalled, compile_request("1", bulky_source("abcdefgh", 1 << 17), ANY_DIALECT));
  await_status(wire, "jobs.compiled", "2");
  await_status(wire, "connections", "2");
  compile_small(idle);
  wire_close(stalled);
  wire_close(idle);
  end();
}

START_TEST(a_slow_client_is_not_dropped) {
  begin("--max-stall-seconds 2");
  wire_send(wire, announcement(6));
  for (int i = 0; i < 6; i++) {
    usleep(400000);
    wire_send(wire, " ");
  }
  assert_compiled(wire_answer(wire));
  end();
}

START_TEST(a_request_that_stops_arriving_is_refused) {
  begin("--max-stall-seconds 1");
  Wire attaching = wire_open(), writing = wire_open();
  wire_send(attaching, announcement(100));
  wire_send(writing, text_format("%.100000s", modules(20000)));
  Wire stalled[] = {attaching, writing};
  for (int i = 0; i < 2; i++) {
    Answer answer = wire_answer(stalled[i]);
    assert_refused(answer, "limit", "stall_seconds", 1);
    ASSERT_AT(answer.response, "id", "1");
    ck_assert_ptr_null(wire_next(stalled[i]));
    wire_close(stalled[i]);
  }
  end();
}

// Each line of two bytes earns an error of two hundred.
START_TEST(a_client_that_reads_no_replies_is_not_read_either) {
  begin("");
  Wire deaf = wire_open();
  setsockopt(deaf.socket, SOL_SOCKET, SO_SNDBUF, &(int){4096}, sizeof(int));
  const char *lines = text_repeat("?\n", 1000);
  size_t sent = 0;
  while (poll(&(struct pollfd){deaf.socket, POLLOUT}, 1, 300) > 0) {
    wire_send(deaf, lines);
    sent += 1000;
    ck_assert_uint_lt(sent, 50000);
  }
  compile_small(wire);
  shutdown(deaf.socket, SHUT_WR);
  size_t answered = 0;
  for (int c = getc(deaf.in); c != EOF; c = getc(deaf.in))
    answered += c == '\n';
  ck_assert_uint_eq(answered, sent);
  wire_close(deaf);
  end();
}

static Wire open_tcp(void) {
  Wire tcp = wire_open_tcp(json_text(wire_call(wire, "status", "{}"), "result.addresses.1"));
  ck_assert(json_at(wire_call(tcp, "hello", "{\"token\":\"" TOKEN "\"}"), "result"));
  return tcp;
}

// Both jobs wait in the queue, so the daemon has nothing of theirs to write.
START_TEST(on_tcp_a_half_closed_client_is_answered_and_a_closed_one_is_cancelled) {
  shell(0, "echo " TOKEN " >token");
  begin("--listen tcp:127.0.0.1:0 --token-file $FOLDER/token");
  Wire busy = occupy_worker(), staying = open_tcp(), leaving = open_tcp();
  Wire clients[] = {staying, leaving};
  for (int i = 0; i < 2; i++) {
    send_small(clients[i], 1, "");
    shutdown(clients[i].socket, SHUT_WR);
    ASSERT_AT(wire_next(clients[i]), "params.stage", "pending");
  }
  wire_close(leaving);
  await_status(wire, "jobs.errors", "1");
  await_status(wire, "jobs.queued", "1");
  wire_close(busy);
  assert_compiled(wire_answer(staying));
  ck_assert_ptr_null(wire_next(staying));
  wire_close(staying);
  end();
}

Suite *test_suite(void) {
  Suite *suite = suite_create("limits");
  TCase *tests = daemon_case(suite, "limits");
  tcase_add_test(tests, hello_reports_every_limit);
  tcase_add_test(tests, nesting_may_reach_its_limit);
  tcase_add_test(tests, a_job_may_come_close_to_its_memory_limit);
  tcase_add_test(tests, time_on_a_worker_is_limited_but_time_in_the_queue_is_not);
  tcase_add_test(tests, a_deadline_ends_a_queued_or_running_job);
  tcase_add_test(tests, a_wrong_priority_or_deadline_is_refused);
  tcase_add_test(tests, diagnostics_may_reach_their_limit);
  tcase_add_test(tests, connections_may_reach_their_limit);
  tcase_add_test(tests, a_silent_connection_past_the_limit_is_closed);
  tcase_add_test(tests, status_and_stop_work_at_the_limit_on_connections);
  tcase_add_test(tests, the_jobs_of_a_connection_may_reach_their_limit);
  tcase_add_test(tests, a_full_queue_says_when_to_retry_and_leaves_room_for_interactive_jobs);
  tcase_add_test(tests, interactive_jobs_do_not_starve_batch_jobs);
  tcase_add_test(tests, connections_take_turns);
  tcase_add_test(tests, a_shortage_refuses_large_requests_and_spares_small_ones);
  tcase_add_test(tests, a_job_may_come_close_to_its_share_of_the_total);
  tcase_add_loop_test(tests, memory_goes_back_to_the_system, 0, 3);
  tcase_add_test(tests, a_client_that_stops_reading_is_dropped_but_an_idle_one_is_not);
  tcase_add_test(tests, a_slow_client_is_not_dropped);
  tcase_add_test(tests, a_request_that_stops_arriving_is_refused);
  tcase_add_test(tests, a_client_that_reads_no_replies_is_not_read_either);
  tcase_add_test(tests, on_tcp_a_half_closed_client_is_answered_and_a_closed_one_is_cancelled);
  return suite;
}
