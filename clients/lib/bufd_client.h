// The bufd client library: sends compile jobs to a daemon. Link with -lbufd-client -lcjson.
//
// Calls block. A client is one connection that runs one job at a time and belongs to one thread at
// a time; for parallel jobs, open several. The library prints nothing, changes no signal handler,
// raises no SIGPIPE and installs no cJSON hooks. Hooks that its host installs must behave as malloc
// and free do.
//
// Start every struct as zero: later releases add fields at the end, and zero is their default.
#ifndef BUFD_CLIENT_H
#define BUFD_CLIENT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum BufdStatus {
  BUFD_OK,
  BUFD_NOT_COMPILED, // The module or the pipeline is at fault, and diagnostics have said why.
  BUFD_REFUSED,      // The daemon answered with an error: see BufdError.code.
  BUFD_NO_DAEMON,    // Nothing listens at the address, or nothing behind its proxy.
  BUFD_DISCONNECTED, // The connection ended before the response.
  BUFD_BAD_REPLY,    // The peer does not speak the protocol.
  BUFD_BAD_ARGUMENT,
  BUFD_SYSTEM_ERROR,
  BUFD_UNTRUSTED, // The daemon runs as another user, so nothing was sent to it.
  BUFD_CANCELLED, // See BufdHandlers.cancelled.
  BUFD_TIMED_OUT, // The daemon fell silent: see BufdTarget.timeout_ms and BufdJob.deadline_ms.
} BufdStatus;

// Filled in whenever a call returns anything but BUFD_OK. The pointer to it is never NULL.
typedef struct BufdError {
  int code;                // With BUFD_REFUSED, the JSON-RPC error code. Otherwise 0.
  bool retry;              // Whether the same call may succeed later, or on another daemon.
  char message[512];       // For people: one line, with no "error:" in front and no newline.
  uint32_t retry_after_ms; // How long an overloaded daemon asks us to wait. Otherwise 0.
  bool at_limit;           // The daemon named one of its limits as the cause.
} BufdError;

typedef struct BufdClient BufdClient;

typedef struct BufdTarget {
  // "unix:PATH" or "tcp:HOST:PORT". NULL means $BUFD_SERVER or, if that is unset or empty, the
  // user's own daemon.
  const char *address;
  // What starts the user's own daemon: a path, or a name to look for on $PATH. NULL means the
  // `bufd` next to the running program.
  const char *program;
  // Gives BUFD_NO_DAEMON where the user's own daemon would have been started.
  bool never_start;
  // For TCP. NULL means $BUFD_TOKEN_FILE, or else the token in $BUFD_TOKEN.
  const char *token_file;
  // Every call is tried once, for a caller that retries by itself: see bufd_should_retry.
  bool never_retry;
  // Bounds each of bufd_connect, bufd_call and the answer to bufd_stop. Once so long has passed,
  // two seconds of silence end the call with BUFD_TIMED_OUT. 0 for never.
  uint32_t timeout_ms;
} BufdTarget;

// `target` may be NULL for the defaults, and is not kept. On failure *client is NULL.
// The user's own daemon is always of the same build as this library, and leaves when it is idle.
BufdStatus bufd_connect(const BufdTarget *target, BufdClient **client, BufdError *error);

// `client` may be NULL.
void bufd_close(BufdClient *client);

// Where the client is connected. Valid until bufd_close.
const char *bufd_address(const BufdClient *client);

typedef enum BufdForm { BUFD_FORM_MLIR, BUFD_FORM_JSON } BufdForm;
typedef enum BufdEmit {
  BUFD_EMIT_AS_INPUT,
  BUFD_EMIT_MLIR,
  BUFD_EMIT_GENERIC,
  BUFD_EMIT_JSON,
} BufdEmit;

// One member of a request's "options", such as {"mlir-print-debuginfo", "true"}.
typedef struct BufdOption {
  const char *name;  // The flag of bufd-opt, without the dashes in front.
  const char *value; // As JSON text.
} BufdOption;

// A dialect description, which holds for one job.
typedef struct BufdDialect {
  const char *name; // The file name for diagnostics. May be NULL.
  const char *text; // JSON.
} BufdDialect;

typedef struct BufdJob {
  const char *name; // The file name for diagnostics. May be NULL.
  BufdForm form;
  const char *input; // Sent from where it lies. It need not end in NUL.
  size_t input_size;
  const char *pipeline; // MLIR's pipeline text. NULL runs no pass.
  BufdEmit emit;
  const BufdOption *options;
  size_t option_count;
  const BufdDialect *dialects;
  size_t dialect_count;
  bool interactive; // Someone is waiting, so it goes ahead of batch work.
  // The daemon gives up after so long, queued or running. If it does not say so, this acts as
  // BufdTarget.timeout_ms. 0 for never.
  uint32_t deadline_ms;
  // Run it in a process of its own, so that a crash harms no other job. The library asks for that
  // when it sends a job again after a lost connection. A caller with its own scheduler sets it if
  // BufdRetry.losses is not 0.
  bool isolate;
} BufdJob;

typedef enum BufdSeverity {
  BUFD_SEVERITY_ERROR,
  BUFD_SEVERITY_WARNING,
  BUFD_SEVERITY_REMARK,
  BUFD_SEVERITY_NOTE,
} BufdSeverity;

// What a remark of the options "explain" and "explain-types" is about. See docs/explain.md.
typedef struct BufdBuffer {
  const char *type; // Empty in any other diagnostic.
  const char *function;
  int64_t bytes; // Negative when unknown.

  // Of a copy or an allocation.
  const char *cause;
  bool in_loop;

  // Of a value, for which `cause` is empty.
  bool is_argument;
  uint32_t index; // Among its op's results or its block's arguments.
} BufdBuffer;

// No string is NULL: what is unknown is empty, or 0.
typedef struct BufdDiagnostic {
  BufdSeverity severity;
  const char *code;
  const char *message;
  const char *file;
  uint32_t line, column; // From 1, the column in bytes.
  const char *json_path;
  const struct BufdDiagnostic *notes; // Notes have no notes.
  size_t note_count;
  BufdBuffer buffer;
  const char *role; // Of a note on such a remark: "definition", "write", "read" or "fix".
} BufdDiagnostic;

// Called during bufd_compile, in the order in which things arose. Any may be NULL. What they are
// given is valid only during the call, and they must not use the client.
typedef struct BufdHandlers {
  void *data;
  void (*diagnostic)(void *data, const BufdDiagnostic *diagnostic);
  // Pieces to be joined. The output counts only if the job ends with BUFD_OK.
  void (*output)(void *data, const char *piece, size_t size);
  // Pieces of IR dumps and timing reports: what mlir-opt writes to standard error.
  void (*log)(void *data, const char *piece, size_t size);
  void (*progress)(void *data, const char *stage);
  // The response's "stats" as JSON text, also if the job ends with BUFD_NOT_COMPILED.
  void (*stats)(void *data, const char *json);
  // The job is to be sent again: forget the output so far. Without this handler, a job that has
  // delivered output is not sent again.
  void (*restart)(void *data);
  // Asked often, and every 20 ms while the call waits for the job or to send it again. True stops
  // the job on the daemon, and ends the call with BUFD_CANCELLED.
  bool (*cancelled)(void *data);
} BufdHandlers;

// Runs one job to its end, sending it again while bufd_should_retry says so. Diagnostics and log
// pieces are not repeated. After any status, the client can be used again.
BufdStatus bufd_compile(BufdClient *client, const BufdJob *job, const BufdHandlers *handlers,
                        BufdError *error);

// Calls another method, such as "hello" or "status". `params` is JSON text, or NULL. With BUFD_OK,
// *result is JSON text that the caller frees with free(); otherwise it is NULL.
BufdStatus bufd_call(BufdClient *client, const char *method, const char *params, char **result,
                     BufdError *error);

// Asks the daemon to finish its jobs and leave, and waits until it has.
BufdStatus bufd_stop(BufdClient *client, BufdError *error);

// The attempts at one job so far.
typedef struct BufdRetry {
  uint32_t retries, failures, absences;
  uint64_t waited_ms;
  uint32_t most_wait_ms; // The caller may set it, to bound the waiting further.
  uint32_t losses;       // Connections that ended before the response.
} BufdRetry;

// The library's retry policy, for a caller with its own scheduler. Call it after each attempt. If
// it returns true, wait *wait_ms and try again. It does not block. docs/daemon.md has the figures.
bool bufd_should_retry(BufdRetry *retry, BufdStatus status, const BufdError *error,
                       uint32_t *wait_ms);

#ifdef __cplusplus
}
#endif

#endif
