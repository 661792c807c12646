// Real daemons for tests, and a connection that shows the protocol as it is on the wire.
#ifndef BUFD_TESTS_SUPPORT_DAEMON_H
#define BUFD_TESTS_SUPPORT_DAEMON_H

#include "tests/support/suite.h"

#include <cjson/cJSON.h>
#include <stdbool.h>
#include <stdio.h>
#include <sys/types.h>

// Adds a case whose tests each start in an empty temporary folder, $FOLDER. The user's own daemon
// lives there too, and is stopped afterwards.
TCase *daemon_case(Suite *suite, const char *name);

// The results of these functions, and of those below, last until the end of the test.
const char *text_format(const char *format, ...) __attribute__((format(printf, 1, 2)));
const char *text_repeat(const char *piece, size_t count);
const char *text_quoted(const char *text);
const char *in_folder(const char *name);

// Runs a shell command, checks its exit code, and returns its output and errors.
const char *shell(int exit_code, const char *command);

// Starts `bufd serve` on $FOLDER/s, which is $ADDRESS, and waits until it listens.
pid_t daemon_start(const char *flags);
// Checks that it exits with success, which under a sanitizer means with no finding.
void daemon_wait(pid_t daemon);
void daemon_stop(pid_t daemon);
// ./bufd-opt then starts ./bufd, the daemon of tests/daemon/faults, as its own.
void arm_faults(void);

// The lines of compile requests. `id` is JSON text.
const char *compile_request(const char *id, const char *source, const char *more_params);
// One that runs for many minutes unless it is cancelled.
const char *endless_request(const char *id);
// MLIR text whose output holds `piece`, `count` times over. Needs ANY_DIALECT.
const char *bulky_source(const char *piece, size_t count);

#define SMALL_SOURCE "func.func @f(%x: i32) -> i32 {\n  return %x : i32\n}\n"
#define ANY_DIALECT ",\"options\":{\"allow-unregistered-dialect\":true}"

typedef struct Wire {
  int socket;
  FILE *in;
} Wire;

Wire wire_open(void);
// `address` is tcp:127.0.0.1:PORT. No hello is sent.
Wire wire_open_tcp(const char *address);
void wire_close(Wire wire);
void wire_send(Wire wire, const char *text);
// The next message, with any raw bytes as params.raw. NULL at the end of the stream.
const cJSON *wire_next(Wire wire);
// Skips to the next notification of a method.
const cJSON *wire_await(Wire wire, const char *method);

// A response, with the notifications that came before it.
typedef struct Answer {
  const cJSON *response;
  const cJSON *notifications;
} Answer;

Answer wire_answer(Wire wire);
// Sends a request with the id "call", whose response must be the next. Returns that.
const cJSON *wire_call(Wire wire, const char *method, const char *params);
// Asks for the status until the value at `path` is as expected.
void await_status(Wire wire, const char *path, const char *expected);

// The joined pieces of "output" or "log".
const char *answer_text(Answer answer, const char *method);
// The params of the first notification of a method, or NULL.
const cJSON *answer_find(Answer answer, const char *method);

// The value at a path such as "error.data.retry" or "notes.0.line", or NULL.
const cJSON *json_at(const cJSON *root, const char *path);
// The same as text: a string as it is, "(none)" for a missing value, or else JSON.
const char *json_text(const cJSON *root, const char *path);

#define ASSERT_AT(root, path, expected) ck_assert_str_eq(json_text(root, path), expected)
void assert_holds(const char *text, const char *part);

#endif
