// Connections that have not been let in. Their number, their bytes and their time are all bounded,
// and they count against none of the limits that clients share.
#include "protocol/formats/json.h"
#include "server/log.h"
#include "server/loop.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

enum { HELLO_BYTES = 4096, LOGGED_DENIALS_PER_SECOND = 20 };

typedef struct Handshake {
  uv_poll_t poll;
  uv_timer_t deadline;
  TAILQ_ENTRY(Handshake) link;
  Server *server;
  Peer peer;
  int socket, open_handles;
  bool refused, admitted;
  RpcError error;
  Str id; // Of the hello, on the scratch arena.
  size_t length;
  char received[HELLO_BYTES];
} Handshake;

static void on_closed(uv_handle_t *handle) {
  Handshake *handshake = handle->data;
  if (--handshake->open_handles == 0)
    free(handshake);
}

// Leaves the socket open.
static void handshake_free(Handshake *handshake) {
  TAILQ_REMOVE(&handshake->server->acceptor.handshakes, handshake, link);
  handshake->server->status.unauthenticated--;
  uv_close((uv_handle_t *)&handshake->deadline, on_closed);
  uv_close((uv_handle_t *)&handshake->poll, on_closed);
}

static void handshake_close(Handshake *handshake) {
  handshake_free(handshake);
  close(handshake->socket);
}

static void guarded(Handshake *handshake, void (*body)(void *)) {
  if (!server_guarded(handshake->server, body, handshake))
    rpc_out_of_memory(&handshake->error);
  handshake->id = (Str){0};
}

// Whoever can reach the port must not be able to crowd the jobs out of the log.
static void log_denial(const Handshake *handshake) {
  Server *server = handshake->server;
  Acceptor *acceptor = &server->acceptor;
  server->status.denied++;
  uint64_t second = uv_now(&server->loop) / 1000;
  if (second != acceptor->denial_second)
    acceptor->denials_in_second = 0;
  acceptor->denial_second = second;
  if (acceptor->denials_in_second++ >= LOGGED_DENIALS_PER_SECOND)
    return;
  LogLine line;
  log_begin(&line, "denied");
  log_put_text(&line, "peer", str(handshake->peer.name));
  log_put_text(&line, "reason", str(handshake->error.message));
  log_write(&line);
}

static void on_hung_up(uv_poll_t *poll, int status, int events) {
  (void)status;
  (void)events;
  handshake_close(poll->data);
}

// Closing with bytes unread would reset the connection, and could cost the peer the reason. So the
// socket stays, unread, until the peer hangs up or its time is over.
static void refuse(void *data) {
  Handshake *handshake = data;
  if (handshake->refused)
    return;
  handshake->refused = true;
  uv_poll_start(&handshake->poll, UV_DISCONNECT, on_hung_up);
  log_denial(handshake);
  Writer out = {.arena = &handshake->server->scratch};
  response_write_error(&out, handshake->id, &handshake->error);
  send(handshake->socket, out.data, out.length, MSG_NOSIGNAL);
  shutdown(handshake->socket, SHUT_WR);
}

static void refuse_as(Handshake *handshake, RpcCode code, const char *reason) {
  rpc_fail(&handshake->error, code, "%s", reason);
  guarded(handshake, refuse);
}

static void check_hello(void *data) {
  Handshake *handshake = data;
  Server *server = handshake->server;
  Str rest = {handshake->received, handshake->length};
  Request hello;
  bool is_hello =
      request_read(&server->scratch, str_split(&rest, '\n'), &hello, &handshake->error) &&
      str_is(hello.method, "hello");
  const char *token = is_hello ? json_text_at(hello.params, "token") : NULL;
  handshake->admitted = token && bufd_token_matches(&server->config->token, token);
  if (handshake->admitted)
    return;
  rpc_fail(&handshake->error, RPC_DENIED, "%s",
           token ? "the token is wrong" : "on TCP, the first line must be a hello with the token");
  handshake->id = hello.id;
  refuse(handshake);
}

static void on_readable(uv_poll_t *poll, int status, int events) {
  (void)events;
  Handshake *handshake = poll->data;
  char *fresh = handshake->received + handshake->length;
  ssize_t count = recv(handshake->socket, fresh, HELLO_BYTES - handshake->length, 0);
  if (status == 0 && count < 0 && errno == EAGAIN)
    return;
  if (status < 0 || count < 0 || (count == 0 && handshake->length == 0)) {
    handshake_close(
        handshake); // Without a line in the log: a proxy's health check looks like this.
    return;
  }
  handshake->length += (size_t)count;
  if (count > 0 && !memchr(fresh, '\n', (size_t)count)) {
    if (handshake->length == HELLO_BYTES)
      refuse_as(handshake, RPC_DENIED,
                "on TCP, the first line must be a hello with the token, in at most 4096 bytes");
    return;
  }
  guarded(handshake, check_hello);
  if (!handshake->admitted) {
    guarded(handshake, refuse); // In case the check ran out of memory.
    return;
  }
  handshake_free(handshake);
  connection_open(handshake->server, handshake->socket, &handshake->peer,
                  (Str){handshake->received, handshake->length});
}

static void on_deadline(uv_timer_t *deadline) {
  refuse_as(deadline->data, RPC_OVERLOADED, "no hello came in time (bufd serve --hello-timeout)");
  handshake_close(deadline->data);
}

// The oldest makes way, so that idle connections cannot keep out a client that has the token.
static Handshake *handshake_new(Server *server, int socket, const Peer *peer) {
  Acceptor *acceptor = &server->acceptor;
  if (server->status.unauthenticated >= server->config->most_unauthenticated) {
    Handshake *oldest = TAILQ_FIRST(&acceptor->handshakes);
    refuse_as(oldest, RPC_OVERLOADED,
              "too many connections have not given the token (bufd serve --max-unauthenticated)");
    handshake_close(oldest);
  }
  Handshake *handshake = calloc(1, sizeof *handshake);
  if (!handshake || uv_poll_init(&server->loop, &handshake->poll, socket) != 0) {
    free(handshake);
    close(socket);
    return NULL;
  }
  handshake->server = server;
  handshake->peer = *peer;
  handshake->socket = socket;
  handshake->open_handles = 2;
  uv_timer_init(&server->loop, &handshake->deadline);
  handshake->poll.data = handshake->deadline.data = handshake;
  uv_timer_start(&handshake->deadline, on_deadline, server->config->hello_seconds * 1000, 0);
  TAILQ_INSERT_TAIL(&acceptor->handshakes, handshake, link);
  server->status.unauthenticated++;
  return handshake;
}

void handshake_start(Server *server, int socket, const Peer *peer) {
  Handshake *handshake = handshake_new(server, socket, peer);
  if (handshake)
    uv_poll_start(&handshake->poll, UV_READABLE, on_readable);
}

void handshake_deny(Server *server, int socket, const Peer *peer, const char *reason) {
  Handshake *handshake = handshake_new(server, socket, peer);
  if (handshake)
    refuse_as(handshake, RPC_DENIED, reason);
}

void handshake_close_all(Acceptor *acceptor) {
  while (!TAILQ_EMPTY(&acceptor->handshakes))
    handshake_close(TAILQ_FIRST(&acceptor->handshakes));
}
