// Connections that have not been let in. Their number, their bytes and their time are all bounded,
// and they count against none of the limits that clients share.
#include "server/log.h"
#include "server/loop.h"

#include <cjson/cJSON.h>
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

enum { HELLO_BYTES = 4096, LOGGED_DENIALS_PER_SECOND = 20 };

typedef struct Stranger {
  uv_poll_t poll;
  uv_timer_t deadline;
  TAILQ_ENTRY(Stranger) link;
  Server *server;
  Peer peer;
  int socket, open_handles;
  bool refused, admitted;
  RpcError error;
  Str id; // Of the hello, on the scratch arena.
  size_t length;
  char received[HELLO_BYTES];
} Stranger;

static void on_closed(uv_handle_t *handle) {
  Stranger *stranger = handle->data;
  if (--stranger->open_handles == 0)
    free(stranger);
}

// Leaves the socket open.
static void forget(Stranger *stranger) {
  TAILQ_REMOVE(&stranger->server->entrance.strangers, stranger, link);
  stranger->server->status.unauthenticated--;
  uv_close((uv_handle_t *)&stranger->deadline, on_closed);
  uv_close((uv_handle_t *)&stranger->poll, on_closed);
}

static void dismiss(Stranger *stranger) {
  forget(stranger);
  close(stranger->socket);
}

static void guarded(Stranger *stranger, void (*body)(void *)) {
  Server *server = stranger->server;
  ArenaMark mark = arena_mark(&server->scratch);
  if (guard_run(&server->guard, body, stranger) != STOP_NONE)
    rpc_fail(&stranger->error, RPC_OVERLOADED, "the daemon has no memory for the request");
  arena_rewind(&server->scratch, mark);
  stranger->id = (Str){0};
}

// Whoever can reach the port must not be able to crowd the jobs out of the log.
static void log_denial(const Stranger *stranger) {
  Server *server = stranger->server;
  Entrance *entrance = &server->entrance;
  server->status.denied++;
  uint64_t second = uv_now(&server->loop) / 1000;
  if (second != entrance->denial_second)
    entrance->denials_in_second = 0;
  entrance->denial_second = second;
  if (entrance->denials_in_second++ >= LOGGED_DENIALS_PER_SECOND)
    return;
  LogLine line;
  log_begin(&line, "denied");
  log_put_text(&line, "peer", str(stranger->peer.name));
  log_put_text(&line, "reason", str(stranger->error.message));
  log_write(&line);
}

static void on_hung_up(uv_poll_t *poll, int status, int events) {
  (void)status;
  (void)events;
  dismiss(poll->data);
}

// Closing with bytes unread would reset the connection, and could cost the peer the reason. So the
// socket stays, unread, until the peer hangs up or its time is over.
static void refuse(void *data) {
  Stranger *stranger = data;
  if (stranger->refused)
    return;
  stranger->refused = true;
  uv_poll_start(&stranger->poll, UV_DISCONNECT, on_hung_up);
  log_denial(stranger);
  Writer out = {.arena = &stranger->server->scratch};
  response_write_error(&out, stranger->id, &stranger->error);
  send(stranger->socket, out.data, out.length, MSG_NOSIGNAL);
  shutdown(stranger->socket, SHUT_WR);
}

static void refuse_as(Stranger *stranger, RpcCode code, const char *reason) {
  rpc_fail(&stranger->error, code, "%s", reason);
  guarded(stranger, refuse);
}

static void check_hello(void *data) {
  Stranger *stranger = data;
  Server *server = stranger->server;
  Str rest = {stranger->received, stranger->length};
  Request hello;
  bool is_hello =
      request_read(&server->scratch, str_split(&rest, '\n'), &hello, &stranger->error) &&
      str_is(hello.method, "hello");
  const char *token =
      is_hello ? cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(hello.params, "token"))
               : NULL;
  stranger->admitted = token && bufd_token_matches(&server->config->token, token);
  if (stranger->admitted)
    return;
  rpc_fail(&stranger->error, RPC_DENIED, "%s",
           token ? "the token is wrong" : "on TCP, the first line must be a hello with the token");
  stranger->id = hello.id;
  refuse(stranger);
}

static void on_readable(uv_poll_t *poll, int status, int events) {
  (void)events;
  Stranger *stranger = poll->data;
  char *fresh = stranger->received + stranger->length;
  ssize_t count = recv(stranger->socket, fresh, HELLO_BYTES - stranger->length, 0);
  if (status == 0 && count < 0 && errno == EAGAIN)
    return;
  if (status < 0 || count < 0 || (count == 0 && stranger->length == 0)) {
    dismiss(stranger); // Without a line in the log: a proxy's health check looks like this.
    return;
  }
  stranger->length += (size_t)count;
  if (count > 0 && !memchr(fresh, '\n', (size_t)count)) {
    if (stranger->length == HELLO_BYTES)
      refuse_as(stranger, RPC_DENIED,
                "on TCP, the first line must be a hello with the token, in at most 4096 bytes");
    return;
  }
  guarded(stranger, check_hello);
  if (!stranger->admitted) {
    guarded(stranger, refuse); // In case the check ran out of memory.
    return;
  }
  forget(stranger);
  server_admit(stranger->server, stranger->socket, &stranger->peer,
               (Str){stranger->received, stranger->length});
}

static void on_deadline(uv_timer_t *deadline) {
  refuse_as(deadline->data, RPC_OVERLOADED, "no hello came in time (bufd serve --hello-timeout)");
  dismiss(deadline->data);
}

// The oldest makes way, so that idle connections cannot keep out a client that has the token.
static Stranger *stranger_new(Server *server, int socket, const Peer *peer) {
  Entrance *entrance = &server->entrance;
  if (server->status.unauthenticated >= server->config->most_unauthenticated) {
    Stranger *oldest = TAILQ_FIRST(&entrance->strangers);
    refuse_as(oldest, RPC_OVERLOADED,
              "too many connections have not given the token (bufd serve --max-unauthenticated)");
    dismiss(oldest);
  }
  Stranger *stranger = calloc(1, sizeof *stranger);
  if (!stranger || uv_poll_init(&server->loop, &stranger->poll, socket) != 0) {
    free(stranger);
    close(socket);
    return NULL;
  }
  stranger->server = server;
  stranger->peer = *peer;
  stranger->socket = socket;
  stranger->open_handles = 2;
  uv_timer_init(&server->loop, &stranger->deadline);
  stranger->poll.data = stranger->deadline.data = stranger;
  uv_timer_start(&stranger->deadline, on_deadline, server->config->hello_seconds * 1000, 0);
  TAILQ_INSERT_TAIL(&entrance->strangers, stranger, link);
  server->status.unauthenticated++;
  return stranger;
}

void stranger_await_token(Server *server, int socket, const Peer *peer) {
  Stranger *stranger = stranger_new(server, socket, peer);
  if (stranger)
    uv_poll_start(&stranger->poll, UV_READABLE, on_readable);
}

void stranger_deny(Server *server, int socket, const Peer *peer, const char *reason) {
  Stranger *stranger = stranger_new(server, socket, peer);
  if (stranger)
    refuse_as(stranger, RPC_DENIED, reason);
}

void stranger_close_all(Entrance *entrance) {
  while (!TAILQ_EMPTY(&entrance->strangers))
    dismiss(TAILQ_FIRST(&entrance->strangers));
}
