// What a daemon sends: responses and notifications, each written as one whole line. An `id` here is
// the JSON text of a request's id (see request.h). docs/protocol.md describes every message.
#ifndef BUFD_PROTOCOL_WIRE_RESPONSE_H
#define BUFD_PROTOCOL_WIRE_RESPONSE_H

#include "core/support/diagnostic.h"
#include "core/support/writer.h"
#include "protocol/wire/errors.h"
#include "protocol/wire/limits.h"

// Owns its text, so it can outlive the arena of the request that it is about.
typedef struct RpcError {
  RpcCode code;
  char message[256];
  const char *limit; // If a limit is the cause: which one, and its value.
  size_t maximum;
  uint64_t retry_after_ms; // With RPC_OVERLOADED.
} RpcError;

// Sets the error and returns false.
bool rpc_fail(RpcError *error, RpcCode code, const char *format, ...) PRINTF_LIKE(3);
// The same, for when the system has refused an allocation.
bool rpc_out_of_memory(RpcError *error);
// RPC_OVERLOADED if the limit depends on the load, and otherwise RPC_LIMIT.
RpcError rpc_limit_error(Limit limit, size_t maximum);
// An error's `data.reason`.
const char *rpc_reason(RpcCode code);

// An empty id is written as null.
void response_write_error(Writer *out, Str id, const RpcError *error);
void response_write_result(Writer *out, Str id, Str result);

typedef struct JobStats {
  uint64_t input_bytes, output_bytes, peak_bytes, queue_us, run_us;
  char *functions; // What JobSink.stats was given, or NULL.
} JobStats;

// The `result` of each method.
void result_write_compile(Writer *out, bool ok, const JobStats *stats);
void result_write_hello(Writer *out, const char *build, const size_t limits[LIMIT_COUNT]);

void notification_write_diagnostic(Writer *out, Str id, const Diagnostic *diagnostic);
void notification_write_progress(Writer *out, Str id, const char *stage);
// `method` is "output" or "log".
void notification_write_text(Writer *out, const char *method, Str id, Str text);
// The line that goes before `bytes` of raw output.
void notification_write_attached(Writer *out, Str id, size_t bytes);
void notification_write_draining(Writer *out);

#endif
