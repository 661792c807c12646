// One request, and all that comes back for it. Reading goes on while the request is being written,
// so neither side can block the other.
#include "clients/lib/internal.h"
#include "protocol/wire/errors.h"

#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

enum { FIRST_BUFFER_BYTES = 96 * 1024 };

// How much of a job's diagnostics and log. They are the same in each attempt, so a later one skips
// what has been delivered.
typedef struct Position {
  size_t diagnostics, log_bytes;
} Position;

typedef struct Exchange {
  BufdClient *client;
  BufdHandlers handlers;
  BufdError *error;
  struct iovec unsent[3]; // The line, its newline and the attachment.
  bool sending;
  uint32_t id;
  Position received;   // In this attempt.
  Position *delivered; // To the handlers, in all attempts.
  bool has_output;     // Handed over in this attempt.
} Exchange;

static BufdStatus bad_reply(const Exchange *exchange) {
  return bufd_fail(exchange->error, BUFD_BAD_REPLY, "the reply from %s is not in bufd's protocol",
                   exchange->client->address.text);
}

static BufdStatus cancelled(BufdError *error) {
  return bufd_fail(error, BUFD_CANCELLED, "the job was cancelled");
}

// Hanging up would do, but over TCP the daemon cannot tell that from the end of our requests.
static BufdStatus cancel(const Exchange *exchange) {
  char line[96];
  int length = snprintf(line, sizeof line,
                        "{\"jsonrpc\":\"2.0\",\"method\":\"cancel\",\"params\":{\"id\":%u}}\n",
                        exchange->id);
  if (!exchange->sending)
    send(exchange->client->socket, line, (size_t)length, MSG_DONTWAIT | MSG_NOSIGNAL);
  return cancelled(exchange->error);
}

// Sends what fits without waiting. If the peer has gone, its last words are still worth reading.
static void send_some(Exchange *exchange) {
  struct msghdr message = {.msg_iov = exchange->unsent, .msg_iovlen = 3};
  ssize_t sent = sendmsg(exchange->client->socket, &message, MSG_DONTWAIT | MSG_NOSIGNAL);
  if (sent < 0) {
    exchange->sending = errno == EAGAIN || errno == EINTR;
    if (!exchange->sending)
      shutdown(exchange->client->socket, SHUT_WR);
    return;
  }
  exchange->sending = false;
  size_t left = (size_t)sent;
  for (struct iovec *part = exchange->unsent; part < exchange->unsent + 3; part++) {
    size_t count = left < part->iov_len ? left : part->iov_len;
    if (count)
      *part = (struct iovec){(char *)part->iov_base + count, part->iov_len - count};
    left -= count;
    exchange->sending |= part->iov_len != 0;
  }
}

static bool make_room(BufdClient *client) {
  if (client->start) {
    memmove(client->buffer, client->buffer + client->start, client->end - client->start);
    client->end -= client->start;
    client->searched -= client->start;
    client->start = 0;
  }
  if (client->end < client->capacity)
    return true;
  size_t capacity = client->capacity ? 2 * client->capacity : FIRST_BUFFER_BYTES;
  char *buffer = realloc(client->buffer, capacity);
  if (!buffer)
    return false;
  client->buffer = buffer;
  client->capacity = capacity;
  return true;
}

// Sends meanwhile. Without that, a deadline or a handler to ask, recv can do the waiting.
static BufdStatus wait_until_readable(Exchange *exchange) {
  BufdClient *client = exchange->client;
  bool watches = exchange->handlers.cancelled || client->deadline_ms;
  uint64_t give_up_ms = bufd_give_up_time(client);
  while (exchange->sending || watches) {
    if (bufd_is_cancelled(&exchange->handlers))
      return cancel(exchange);
    bool is_late = bufd_now_ms() >= give_up_ms; // Before the poll, in case we were the one held up.
    struct pollfd ready = {client->socket, exchange->sending ? POLLIN | POLLOUT : POLLIN};
    if (poll(&ready, 1, watches ? CANCEL_POLL_MS : -1) < 0 && errno != EINTR)
      return bufd_system_error(exchange->error, "wait for", client->address.text);
    if (ready.revents & ~POLLOUT)
      break;
    if (ready.revents) {
      send_some(exchange);
      give_up_ms = bufd_give_up_time(client);
    } else if (is_late) {
      return bufd_timed_out(client, exchange->error);
    }
  }
  return BUFD_OK;
}

// Waits for at least one more byte.
static BufdStatus receive(Exchange *exchange) {
  BufdClient *client = exchange->client;
  BufdStatus status =
      make_room(client) ? wait_until_readable(exchange) : bufd_out_of_memory(exchange->error);
  if (status != BUFD_OK)
    return status;
  ssize_t count = TEMP_FAILURE_RETRY(
      recv(client->socket, client->buffer + client->end, client->capacity - client->end, 0));
  if (count <= 0)
    return bufd_fail(exchange->error, BUFD_DISCONNECTED,
                     "the daemon on %s closed the connection before it answered",
                     client->address.text);
  client->end += (size_t)count;
  return BUFD_OK;
}

static BufdStatus read_message(Exchange *exchange, cJSON **message) {
  BufdClient *client = exchange->client;
  for (;;) {
    size_t fresh = client->end - client->searched;
    const char *newline = fresh ? memchr(client->buffer + client->searched, '\n', fresh) : NULL;
    if (newline) {
      const char *line = client->buffer + client->start;
      *message = cJSON_ParseWithLength(line, (size_t)(newline - line));
      client->start = client->searched = (size_t)(newline + 1 - client->buffer);
      return cJSON_IsObject(*message) ? BUFD_OK : bad_reply(exchange);
    }
    client->searched = client->end;
    BufdStatus status = receive(exchange);
    if (status != BUFD_OK)
      return status;
  }
}

static const cJSON *get(const cJSON *object, const char *name) {
  return cJSON_IsObject(object) ? cJSON_GetObjectItemCaseSensitive(object, name) : NULL;
}

static const char *text_of(const cJSON *object, const char *name) {
  const char *text = cJSON_GetStringValue(get(object, name));
  return text ? text : "";
}

// 0 for what is missing or out of range.
static uint32_t count_of(const cJSON *object, const char *name) {
  double value = cJSON_GetNumberValue(get(object, name));
  return value >= 0 && value <= UINT32_MAX ? (uint32_t)value : 0;
}

typedef void PieceHandler(Exchange *exchange, const char *piece, size_t size);

static void take_output(Exchange *exchange, const char *piece, size_t size) {
  if (!exchange->handlers.output || !size)
    return;
  exchange->has_output = true;
  exchange->handlers.output(exchange->handlers.data, piece, size);
}

static void take_log(Exchange *exchange, const char *piece, size_t size) {
  exchange->received.log_bytes += size;
  if (!exchange->handlers.log || exchange->received.log_bytes <= exchange->delivered->log_bytes)
    return;
  size_t fresh = exchange->received.log_bytes - exchange->delivered->log_bytes;
  exchange->delivered->log_bytes += fresh;
  exchange->handlers.log(exchange->handlers.data, piece + size - fresh, fresh);
}

// With no taker, the piece is skipped.
static BufdStatus take_piece(Exchange *exchange, const cJSON *params, PieceHandler *take) {
  BufdClient *client = exchange->client;
  const char *text = text_of(params, "text");
  if (take)
    take(exchange, text, strlen(text));
  for (size_t left = count_of(params, "bytes"); left;) {
    BufdStatus status = client->start == client->end ? receive(exchange) : BUFD_OK;
    if (status != BUFD_OK)
      return status;
    size_t count = client->end - client->start < left ? client->end - client->start : left;
    if (take)
      take(exchange, client->buffer + client->start, count);
    client->searched = client->start += count;
    left -= count;
  }
  return BUFD_OK;
}

static BufdBuffer read_buffer(const cJSON *object) {
  double bytes = cJSON_GetNumberValue(get(object, "bytes"));
  bool is_argument = get(object, "argument") != NULL;
  return (BufdBuffer){.type = text_of(object, "type"),
                      .function = text_of(object, "function"),
                      .bytes = bytes >= 0 && bytes < 0x1p63 ? (int64_t)bytes : -1,
                      .cause = text_of(object, "cause"),
                      .in_loop = cJSON_IsTrue(get(object, "in_loop")),
                      .is_argument = is_argument,
                      .index = count_of(object, is_argument ? "argument" : "result")};
}

static BufdDiagnostic read_finding(const cJSON *object) {
  static const char *const severities[] = {[BUFD_SEVERITY_ERROR] = "error",
                                           [BUFD_SEVERITY_WARNING] = "warning",
                                           [BUFD_SEVERITY_REMARK] = "remark"};
  BufdSeverity severity = BUFD_SEVERITY_ERROR;
  while (severity < BUFD_SEVERITY_NOTE &&
         strcmp(severities[severity], text_of(object, "severity")) != 0)
    severity++;
  return (BufdDiagnostic){.severity = severity,
                          .code = text_of(object, "code"),
                          .message = text_of(object, "message"),
                          .file = text_of(object, "file"),
                          .line = count_of(object, "line"),
                          .column = count_of(object, "column"),
                          .json_path = text_of(object, "json_path"),
                          .buffer = read_buffer(get(object, "buffer")),
                          .role = text_of(object, "role")};
}

static BufdStatus take_diagnostic(Exchange *exchange, const cJSON *params) {
  if (++exchange->received.diagnostics <= exchange->delivered->diagnostics)
    return BUFD_OK;
  const cJSON *list = get(params, "notes");
  BufdDiagnostic *notes = calloc((size_t)cJSON_GetArraySize(list) + 1, sizeof *notes);
  if (!notes)
    return bufd_out_of_memory(exchange->error);
  BufdDiagnostic diagnostic = read_finding(params);
  diagnostic.notes = notes;
  for (const cJSON *note = list ? list->child : NULL; note; note = note->next)
    notes[diagnostic.note_count++] = read_finding(note);
  exchange->delivered->diagnostics++;
  exchange->handlers.diagnostic(exchange->handlers.data, &diagnostic);
  free(notes);
  return BUFD_OK;
}

// Notifications that this release does not know are skipped, with their raw bytes.
static BufdStatus take_notification(Exchange *exchange, const char *method, const cJSON *params) {
  const BufdHandlers *handlers = &exchange->handlers;
  if (strcmp(method, "output") == 0)
    return take_piece(exchange, params, take_output);
  if (strcmp(method, "log") == 0)
    return take_piece(exchange, params, take_log);
  if (strcmp(method, "diagnostic") == 0 && handlers->diagnostic)
    return take_diagnostic(exchange, params);
  if (strcmp(method, "progress") == 0 && handlers->progress)
    handlers->progress(handlers->data, text_of(params, "stage"));
  return take_piece(exchange, params, NULL);
}

static BufdStatus take_response(const Exchange *exchange, cJSON *response, cJSON **result) {
  // An error about a line that could not be read has a null id.
  const cJSON *refusal = get(response, "error");
  bool ours = count_of(response, "id") == exchange->id;
  if (cJSON_IsNumber(get(refusal, "code")) && (ours || cJSON_IsNull(get(response, "id")))) {
    bufd_fail(exchange->error, BUFD_REFUSED, "%s", text_of(refusal, "message"));
    exchange->error->code = get(refusal, "code")->valueint;
    exchange->error->retry = cJSON_IsTrue(get(get(refusal, "data"), "retry"));
    exchange->error->retry_after_ms = count_of(get(refusal, "data"), "retry_after_ms");
    exchange->error->at_limit = get(get(refusal, "data"), "limit") != NULL;
    return BUFD_REFUSED;
  }
  *result = ours ? cJSON_DetachItemFromObjectCaseSensitive(response, "result") : NULL;
  return *result ? BUFD_OK : bad_reply(exchange);
}

static BufdStatus send_and_receive(Exchange *exchange, cJSON **result) {
  send_some(exchange);
  BufdStatus status = BUFD_OK;
  while (status == BUFD_OK && !*result) {
    cJSON *message = NULL;
    status = read_message(exchange, &message);
    if (status == BUFD_OK && get(message, "method"))
      status = take_notification(exchange, text_of(message, "method"), get(message, "params"));
    else if (status == BUFD_OK)
      status = take_response(exchange, message, result);
    cJSON_Delete(message);
  }
  // Only after a whole exchange is it known where the next message starts.
  if (status != BUFD_OK || exchange->sending)
    bufd_disconnect(exchange->client);
  return status;
}

static char *print_request(const BufdRequest *request, uint32_t id, bool isolate) {
  cJSON *message = cJSON_CreateObject();
  if (request->is_job)
    cJSON_DeleteItemFromObjectCaseSensitive(request->params, "isolate");
  bool built = (!isolate || cJSON_AddTrueToObject(request->params, "isolate")) &&
               cJSON_AddStringToObject(message, "jsonrpc", "2.0") &&
               cJSON_AddNumberToObject(message, "id", id) &&
               cJSON_AddStringToObject(message, "method", request->method) &&
               cJSON_AddItemToObjectCS(message, "params", request->params);
  char *line = built ? cJSON_PrintUnformatted(message) : NULL;
  if (built)
    cJSON_DetachItemViaPointer(message, request->params);
  cJSON_Delete(message);
  return line;
}

static BufdStatus attempt(Exchange *exchange, const BufdRequest *request, bool isolate,
                          cJSON **result) {
  BufdClient *client = exchange->client;
  if (bufd_is_cancelled(&exchange->handlers))
    return cancelled(exchange->error);
  char *line = print_request(request, exchange->id, isolate);
  if (!line)
    return bufd_out_of_memory(exchange->error);
  exchange->unsent[0] = (struct iovec){line, strlen(line)};
  exchange->unsent[1] = (struct iovec){(char *)"\n", 1};
  exchange->unsent[2] = (struct iovec){(char *)request->attached, request->attached_size};
  BufdStatus status = client->socket < 0 ? bufd_dial(client, exchange->error) : BUFD_OK;
  if (status == BUFD_OK)
    status = send_and_receive(exchange, result);
  cJSON_free(line);
  return status;
}

static void mention_attempts(const BufdClient *client, const BufdRetry *retry, BufdError *error) {
  size_t length = strlen(error->message);
  const char *path = bufd_address_path(&client->address);
  char *end = error->message + length;
  size_t room = sizeof error->message - length;
  if (client->own_daemon && !error->code)
    snprintf(end, room, " (tried %u times; see %.*s/log)", retry->retries + 1,
             (int)(strrchr(path, '/') - path), path);
  else
    snprintf(end, room, " (tried %u times)", retry->retries + 1);
}

BufdStatus bufd_exchange(BufdClient *client, const BufdRequest *request, cJSON **result,
                         BufdError *error) {
  *result = NULL;
  uint32_t id = ++client->last_id;
  BufdHandlers handlers = request->handlers ? *request->handlers : (BufdHandlers){0};
  BufdStatus status = BUFD_OK;
  BufdRetry retry = {.most_wait_ms = request->most_wait_ms};
  Position delivered = {0};
  for (;;) {
    Exchange exchange = {client, handlers, error, .id = id, .delivered = &delivered};
    bool isolate = request->is_job && (request->isolate || retry.losses);
    status = attempt(&exchange, request, isolate, result);
    // A daemon of an earlier release does not know that member.
    if (isolate && status == BUFD_REFUSED && error->code == RPC_INVALID_PARAMS)
      status = attempt(&exchange, request, false, result);
    if (request->once || (exchange.has_output && !handlers.restart) ||
        !bufd_wait_to_retry(client, &handlers, &retry, status, error))
      break;
    if (exchange.has_output && handlers.restart)
      handlers.restart(handlers.data);
  }
  if (status != BUFD_OK && error->retry && retry.retries)
    mention_attempts(client, &retry, error);
  cJSON_Delete(request->params);
  return status;
}
