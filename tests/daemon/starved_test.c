// Fails each allocation of a real daemon in turn. Only the job or connection that asked may suffer.
#include "tests/daemon/starved/allocation.h"
#include "tests/support/daemon.h"

#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

enum { REQUESTS = 4, CROWD = 20 };

static Shortage *use_starved_daemon(void) {
  setenv("PATH",
         text_format("%s:%s",
                     shell(0, "printf %s \"$(dirname \"$(command -v bufd)\")/../tests/starved\""),
                     getenv("PATH")),
         true);
  setenv("BUFD_SHORTAGE", in_folder("shortage"), true);
  int file = open(in_folder("shortage"), O_RDWR | O_CREAT, 0600);
  ck_assert_int_eq(ftruncate(file, sizeof(Shortage)), 0);
  Shortage *shortage = mmap(NULL, sizeof *shortage, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  ck_assert_ptr_ne(shortage, MAP_FAILED);
  close(file);
  return shortage;
}

// The attachment holds a request, which must never be taken for one.
static const char *sample_requests(void) {
  const char *attachment = SMALL_SOURCE "// {\"jsonrpc\":\"2.0\",\"id\":9,\"method\":\"hello\"}\n";
  return text_format(
      "{\"jsonrpc\":\"2.0\",\"id\":0,\"method\":\"hello\"}\n"
      "{\"jsonrpc\":\"2.0\",\"id\":1,\"method\":\"compile\",\"params\":{\"attached\":{\"form\":"
      "\"mlir\",\"bytes\":%zu}}}\n%s%s%s",
      strlen(attachment), attachment,
      compile_request("2", SMALL_SOURCE, ",\"options\":{\"stats\":true}"),
      compile_request("3", text_format("%s%s", text_repeat(" ", 70000), SMALL_SOURCE), ""));
}

// Returns how many of the requests succeeded, and adds those that were refused to *refused.
static int try_requests(const char *requests, const char *output, int *refused) {
  Wire wire = wire_open();
  send(wire.socket, requests, strlen(requests), MSG_NOSIGNAL); // It may have been closed already.
  shutdown(wire.socket, SHUT_WR);
  const char *outputs[REQUESTS] = {output, "", "", ""};
  bool answered[REQUESTS] = {false};
  int succeeded = 0;
  for (const cJSON *message = wire_next(wire); message; message = wire_next(wire)) {
    const cJSON *number = json_at(message, json_at(message, "method") ? "params.id" : "id");
    int id = number->valueint;
    ck_assert(cJSON_IsNull(number) || (id < REQUESTS && !answered[id]));
    if (json_at(message, "error")) {
      ASSERT_AT(message, "error.data.reason", "overloaded");
      assert_holds(json_text(message, "error.message"), "memory");
      ++*refused;
    } else if (json_at(message, "result")) {
      ck_assert_str_eq(outputs[id], output);
      succeeded++;
    } else if (strcmp(json_text(message, "method"), "output") == 0) {
      outputs[id] = json_text(message, id == 1 ? "params.raw" : "params.text");
    }
    answered[id] |= !json_at(message, "method") && !cJSON_IsNull(number);
  }
  wire_close(wire);
  return succeeded;
}

static const char *compile_small(Wire wire) {
  wire_send(wire, compile_request("1", SMALL_SOURCE, ""));
  Answer answer = wire_answer(wire);
  ASSERT_AT(answer.response, "result.ok", "true");
  return answer_text(answer, "output");
}

// In the second round, all later allocations fail too. Each try has a new daemon, with empty pools.
START_TEST(a_failed_allocation_harms_only_its_job_or_connection) {
  Shortage *shortage = use_starved_daemon();
  const char *requests = sample_requests();
  const char *output = shell(0, "printf %s '" SMALL_SOURCE "' | bufd-opt --in-process");
  int refused = 0, harmed = 0;
  for (unsigned long nth = 1, reached = true; reached; nth++) {
    pid_t server = daemon_start("--workers 1");
    Wire bystander = wire_open();
    await_status(bystander, "connections", "1");
    shortage->first = shortage->made + nth;
    shortage->last = _i ? ULONG_MAX : shortage->first;
    int before = refused, succeeded = try_requests(requests, output, &refused);
    shortage->last = 0;
    reached = shortage->made >= shortage->first;
    ck_assert(reached || succeeded == REQUESTS);
    ck_assert(_i || refused - before <= 1);
    harmed += succeeded < REQUESTS;
    ck_assert_str_eq(compile_small(bystander), output);
    wire_close(bystander);
    daemon_stop(server);
  }
  ck_assert_int_gt(harmed, 20);
  ck_assert(_i || refused > 15);
}

// libuv grows its table of descriptors as they near a power of two.
START_TEST(the_daemon_outlives_a_shortage_while_it_accepts) {
  Shortage *shortage = use_starved_daemon();
  pid_t server = daemon_start("--workers 1");
  Wire bystander = wire_open(), crowd[CROWD];
  await_status(bystander, "connections", "1");
  for (int i = 0; i < CROWD; i++) {
    unsigned long made = shortage->made;
    shortage->first = shortage->last = made + 2; // The first is the connection itself.
    crowd[i] = wire_open();
    while (shortage->made == made)
      usleep(1000);
    usleep(2000);
    shortage->last = 0;
    await_status(bystander, "connections", text_format("%d", i + 2));
  }
  for (int i = 0; i < CROWD; i++)
    wire_close(crowd[i]);
  compile_small(bystander);
  wire_close(bystander);
  daemon_stop(server);
}

Suite *test_suite(void) {
  Suite *suite = suite_create("starved");
  TCase *tests = daemon_case(suite, "allocations");
  tcase_add_loop_test(tests, a_failed_allocation_harms_only_its_job_or_connection, 0, 2);
  tcase_add_test(tests, the_daemon_outlives_a_shortage_while_it_accepts);
  return suite;
}
