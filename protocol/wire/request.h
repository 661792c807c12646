// What a daemon receives. Results borrow from the arena on which the request was read. A reader
// that returns false has set the error.
#ifndef BUFD_PROTOCOL_WIRE_REQUEST_H
#define BUFD_PROTOCOL_WIRE_REQUEST_H

#include "protocol/job/job.h"
#include "protocol/wire/response.h"

// The more urgent, the higher.
typedef enum Priority { PRIORITY_BATCH, PRIORITY_INTERACTIVE, PRIORITY_COUNT } Priority;

// When and where a job is to run. It has no bearing on the output.
typedef struct Scheduling {
  Priority priority;
  uint64_t deadline_ms; // From when the request is complete. 0 for none.
  bool isolate;         // In a process of its own.
} Scheduling;

typedef struct Request {
  // As JSON text, in one spelling for each value. Empty if there is none, or none that is valid.
  Str id;
  Str method;
  const struct cJSON *params; // An object, or NULL.
  bool has_positional_params; // They are an array, which no method takes.
  size_t attached_bytes;      // How many raw bytes follow the line.
  bool unframed;              // Raw bytes were announced, but not how many.
  bool wants_progress;
  Scheduling scheduling; // What is not valid counts as absent, until request_read_compile.
} Request;

// Even when it fails, it sets what it can, so that the error reaches the right request and the
// next line is found.
bool request_read(Arena *arena, Str line, Request *request, RpcError *error);

// With an attachment, *attached is set and the caller supplies job->input.
bool request_read_compile(Arena *arena, const Request *request, JobRequest *job, bool *attached,
                          RpcError *error);
bool request_read_cancel(Arena *arena, const Request *request, Str *id, RpcError *error);
bool request_read_no_params(const Request *request, RpcError *error);

#endif
