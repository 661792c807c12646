// From a connection's bytes to requests: lines, and the raw bytes that some lines announce.
#include "server/loop.h"

#include <stdlib.h>

// With more than this in unread replies, a client's requests wait. Output of jobs does not count,
// so a client that is behind with that can still cancel.
enum { REPLY_MARK_BYTES = 4 << 20 };

static bool is_reading(const Connection *connection) {
  return !connection->closed && !connection->input_ended;
}

static bool read_head(Connection *connection, Request *request, RpcError *error) {
  Arena *scratch = &connection->server->scratch;
  return request_read(scratch, line_head(&connection->line, scratch), request, error);
}

typedef struct Refusal {
  Connection *connection;
  RpcError error;
} Refusal;

// The answer does not wait for the end of the line, so it has an id only if that came early.
static void refuse_line(void *data) {
  const Refusal *refusal = data;
  Request request;
  RpcError unused;
  read_head(refusal->connection, &request, &unused);
  connection_refuse(refusal->connection, request.id, &refusal->error);
}

static void return_arriving_bytes(Connection *connection) {
  memory_give(&connection->server->workers.memory, connection->arriving_bytes);
  connection->arriving_bytes = 0;
}

// A short line is not counted until it is a job, so that `cancel` gets through any shortage.
static void append_to_line(Connection *connection, Str bytes) {
  Line *line = &connection->line;
  size_t limit = connection->server->config->limits[LIMIT_MESSAGE_BYTES];
  size_t length = line->length + bytes.length;
  Refusal refusal;
  bool has_room = line->dropped || length <= SHORT_LINE_BYTES || length > limit ||
                  admit_bytes(connection, length, &refusal.error);
  LineFault fault = line_append(line, bytes, has_room ? limit : 0);
  if (fault == LINE_NO_FAULT)
    return;
  if (fault == LINE_NO_MEMORY)
    rpc_out_of_memory(&refusal.error);
  else if (has_room)
    refusal.error = rpc_limit_error(LIMIT_MESSAGE_BYTES, limit);
  refusal.connection = connection;
  return_arriving_bytes(connection);
  connection_guarded(connection, refuse_line, &refusal);
  if (!line->outline)
    connection_end_input(connection);
}

// A job that has no room is refused before its attachment arrives.
static void expect_job(Connection *connection, const Request *request) {
  Job *job = connection->arriving;
  job->scheduling = request->scheduling;
  size_t bytes = sizeof *job + job->line_bytes + job->attached_bytes;
  if (admit_job(connection, job->scheduling.priority, &job->error) &&
      admit_bytes(connection, bytes, &job->error))
    return;
  connection_refuse(connection, job->id, &job->error);
  connection->arriving = NULL;
  job_free(job);
}

static void handle_line(void *data) {
  Connection *connection = data;
  const Line *line = &connection->line;
  size_t limit = connection->server->config->limits[LIMIT_MESSAGE_BYTES];
  Request request;
  RpcError error;
  bool valid = read_head(connection, &request, &error);
  if (!valid && error.code == RPC_PARSE_ERROR && line->outline) // The offset is the outline's.
    rpc_fail(&error, RPC_PARSE_ERROR, "cannot read the line as a JSON-RPC request");
  if (valid && line->length + request.attached_bytes > limit) {
    error = rpc_limit_error(LIMIT_MESSAGE_BYTES, limit);
    valid = false;
  }
  connection->attached_left = request.attached_bytes;
  if (valid && !line->dropped)
    methods_dispatch(connection, &request);
  else if (!line->dropped)
    connection_refuse(connection, request.id, &error);
  if (connection->arriving)
    expect_job(connection, &request);
  if (request.unframed)
    connection_end_input(connection);
}

static void count_attached(Connection *connection, size_t bytes) {
  connection->attached_left -= bytes;
  Job *job = connection->arriving;
  if (job && connection->attached_left == 0 && !connection->closed) {
    connection->arriving = NULL;
    connection_submit(connection, job);
  }
  if (!connection->arriving && connection->arriving_bytes)
    return_arriving_bytes(connection);
}

static void end_line(Connection *connection) {
  if (!line_is_blank(&connection->line))
    connection_guarded(connection, handle_line, connection);
  line_clear(&connection->line);
  count_attached(connection, 0);
}

static char *attachment_end(const Connection *connection) {
  const Job *job = connection->arriving;
  return job->attached + (job->attached_bytes - connection->attached_left);
}

// These return how many bytes they took.

static size_t take_attached(Connection *connection, Str bytes) {
  size_t count =
      bytes.length < connection->attached_left ? bytes.length : connection->attached_left;
  if (connection->arriving)
    memcpy(attachment_end(connection), bytes.data, count);
  count_attached(connection, count);
  return count;
}

static size_t take_line(Connection *connection, Str bytes) {
  const char *newline = memchr(bytes.data, '\n', bytes.length);
  size_t count = newline ? (size_t)(newline - bytes.data) : bytes.length;
  append_to_line(connection, (Str){bytes.data, count});
  if (!newline || !is_reading(connection))
    return count;
  end_line(connection);
  return count + 1;
}

static void throttle(Connection *connection, Str unread) {
  uv_read_stop(&connection->stream);
  connection->throttled = true;
  connection->backlog = malloc(unread.length);
  connection->backlog_bytes = unread.length;
  if (connection->backlog)
    memcpy(connection->backlog, unread.data, unread.length);
  else
    connection_close(connection);
}

static void take_bytes(Connection *connection, Str bytes) {
  while (bytes.length && is_reading(connection)) {
    if (connection->reply_bytes > REPLY_MARK_BYTES) {
      throttle(connection, bytes);
      return;
    }
    bytes = str_drop(bytes, connection->attached_left ? take_attached(connection, bytes)
                                                      : take_line(connection, bytes));
  }
}

void input_abandon(Connection *connection, const RpcError *error) {
  if (connection->arriving)
    connection_refuse(connection, connection->arriving->id, error);
  else
    connection_guarded(connection, refuse_line, &(Refusal){connection, *error});
  input_clear(connection);
  connection_end_input(connection);
}

static void end_input(Connection *connection) {
  end_line(connection); // The last line needs no newline.
  if (!connection->arriving) {
    connection_end_input(connection);
    return;
  }
  RpcError error;
  rpc_fail(&error, RPC_INVALID_REQUEST, "the input ended %zu bytes before the attachment did",
           connection->attached_left);
  input_abandon(connection, &error);
}

// An attachment is read straight into its job.
static void on_alloc(uv_handle_t *handle, size_t suggested, uv_buf_t *buffer) {
  (void)suggested;
  Connection *connection = handle->data;
  Server *server = connection->server;
  if (connection->arriving)
    *buffer = (uv_buf_t){.base = attachment_end(connection), .len = connection->attached_left};
  else
    *buffer = (uv_buf_t){.base = server->read_buffer, .len = sizeof server->read_buffer};
}

static void on_read(uv_stream_t *stream, ssize_t count, const uv_buf_t *buffer) {
  Connection *connection = stream->data;
  connection->last_read_ms = uv_now(stream->loop);
  if (count == UV_EOF) {
    end_input(connection);
  } else if (count < 0) {
    connection_close(connection);
  } else if (connection->arriving) {
    count_attached(connection, (size_t)count);
  } else {
    take_bytes(connection, (Str){buffer->base, (size_t)count});
  }
  if (connection->arriving_bytes)
    watchdog_start(connection->server);
}

void input_start(Connection *connection, Str received) {
  if (uv_read_start(&connection->stream, on_alloc, on_read) != 0)
    connection_close(connection);
  connection->last_read_ms = uv_now(&connection->server->loop);
  take_bytes(connection, received);
  watchdog_start(connection->server);
}

void input_resume(Connection *connection) {
  if (!connection->throttled || connection->reply_bytes > REPLY_MARK_BYTES / 2 ||
      !is_reading(connection))
    return;
  char *backlog = connection->backlog;
  connection->backlog = NULL;
  connection->throttled = false;
  input_start(connection, (Str){backlog, connection->backlog_bytes});
  free(backlog);
}

void input_clear(Connection *connection) {
  line_clear(&connection->line);
  if (connection->arriving)
    job_free(connection->arriving);
  connection->arriving = NULL;
  return_arriving_bytes(connection);
}
