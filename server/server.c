// The daemon's life: starting, accepting, draining and leaving.
#include "protocol/json.h"
#include "protocol/version.h"
#include "server/loop.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

enum { PATROL_MS = 25, LOOP_POOL_BYTES = 4 << 20 };

// `visit` may close the connection that it is given.
static void for_each_connection(Server *server, void (*visit)(Connection *)) {
  for (Connection *connection = LIST_FIRST(&server->connections); connection;) {
    Connection *next = LIST_NEXT(connection, link);
    visit(connection);
    connection = next;
  }
}

static void close_handle(uv_handle_t *handle, void *unused) {
  (void)unused;
  if (!uv_is_closing(handle))
    uv_close(handle, NULL);
}

static void leave(Server *server) {
  server->ended = true;
  workers_stop(&server->workers); // Before the doorbell closes.
  for_each_connection(server, connection_close);
  uv_walk(&server->loop, close_handle, NULL);
}

static void on_idle(uv_timer_t *timer) {
  server_drain(timer->loop->data);
}

void server_review(Server *server) {
  if (server->ended)
    return;
  if (server->status.draining) {
    if (server->unanswered_jobs == 0 && server->unsent_bytes == 0)
      leave(server);
  } else if (server->config->idle_seconds && LIST_EMPTY(&server->connections)) {
    uv_timer_start(&server->idle_timer, on_idle, server->config->idle_seconds * 1000, 0);
  }
}

static void on_patrol(uv_timer_t *timer) {
  Server *server = timer->loop->data;
  bool again = false;
  for (Connection *connection = LIST_FIRST(&server->connections); connection;) {
    Connection *next = LIST_NEXT(connection, link);
    again |= connection_patrol(connection);
    connection = next;
  }
  if (!again)
    uv_timer_stop(timer);
}

void server_patrol(Server *server) {
  if (!uv_is_active((uv_handle_t *)&server->patrol_timer))
    uv_timer_start(&server->patrol_timer, on_patrol, PATROL_MS, PATROL_MS);
}

static void on_acceptor_closed(uv_handle_t *acceptor) {
  server_review(acceptor->loop->data);
}

void server_drain(Server *server) {
  if (server->status.draining)
    return;
  server->status.draining = true;
  listener_unlink(&server->entrance.listener);
  uv_close((uv_handle_t *)&server->entrance.poll, on_acceptor_closed);
  close(server->entrance.listener.socket);
  for_each_connection(server, connection_send_draining);
  server_patrol(server);
}

static void abandon_jobs(Connection *connection) {
  connection_cancel_all(connection, RPC_DRAINING);
}

static void on_signal(uv_signal_t *handle, int number) {
  (void)number;
  Server *server = handle->loop->data;
  if (server->status.draining)
    for_each_connection(server, abandon_jobs);
  else
    server_drain(server);
}

static void on_connection(uv_poll_t *poll, int status, int events) {
  (void)status;
  (void)events;
  Server *server = poll->loop->data;
  int socket = accept4(server->entrance.listener.socket, NULL, NULL, SOCK_CLOEXEC);
  if (socket < 0)
    return;
  uv_timer_stop(&server->idle_timer);
  connection_open(server, socket, &(Peer){++server->entrance.accepted}, (Str){0});
}

static void on_doorbell(uv_async_t *doorbell) {
  Server *server = doorbell->loop->data;
  ParcelList parcels = STAILQ_HEAD_INITIALIZER(parcels);
  workers_collect(&server->workers, &parcels);
  for (Parcel *parcel = STAILQ_FIRST(&parcels); parcel;) {
    Parcel *next = STAILQ_NEXT(parcel, link);
    if (parcel->packet)
      connection_send(parcel->job->connection, parcel->packet);
    else
      connection_answer(parcel->job);
    parcel = next;
  }
  server_review(server);
}

// Returns 0 or a libuv error.
static int start(Server *server) {
  static const int stop_signals[COUNT_OF(server->signals)] = {SIGTERM, SIGINT};
  uv_loop_t *loop = &server->loop;
  uv_timer_init(loop, &server->idle_timer);
  uv_timer_init(loop, &server->patrol_timer);
  int fault = workers_start(&server->workers, server->config, &server->doorbell);
  if (!fault)
    fault = uv_async_init(loop, &server->doorbell, on_doorbell);
  for (size_t i = 0; !fault && i < COUNT_OF(stop_signals); i++) {
    fault = uv_signal_init(loop, &server->signals[i]);
    if (!fault)
      fault = uv_signal_start(&server->signals[i], on_signal, stop_signals[i]);
  }
  if (!fault)
    fault = uv_poll_init(loop, &server->entrance.poll, server->entrance.listener.socket);
  return fault ? fault : uv_poll_start(&server->entrance.poll, UV_READABLE, on_connection);
}

static int serve(Server *server, const sigset_t *held_signals) {
  const ServerConfig *config = server->config;
  if (config->detach && daemon(0, 0) != 0)
    return uv_translate_sys_error(errno);
  int fault = uv_loop_init(&server->loop);
  if (fault)
    return fault;
  server->loop.data = server;
  server->started_ms = uv_now(&server->loop);
  server->status = (DaemonStatus){.build = bufd_build_id,
                                  .socket_path = config->address.sun_path,
                                  .pid = (uint64_t)getpid(),
                                  .workers = config->workers};
  fault = start(server);
  if (fault) {
    leave(server);
  } else {
    pthread_sigmask(SIG_UNBLOCK, held_signals, NULL);
    fprintf(stderr, "bufd: listening on unix:%s\n", config->address.sun_path);
    server_review(server);
  }
  uv_run(&server->loop, UV_RUN_DEFAULT);
  return fault ? fault : uv_loop_close(&server->loop);
}

bool server_run(const ServerConfig *config) {
  signal(SIGPIPE, SIG_IGN);
  json_install_hooks();
  // Whoever sees the socket may send a signal, so these wait until they can be handled.
  sigset_t held_signals;
  sigemptyset(&held_signals);
  sigaddset(&held_signals, SIGTERM);
  sigaddset(&held_signals, SIGINT);
  pthread_sigmask(SIG_BLOCK, &held_signals, NULL);

  Server server = {
      .config = config, .guard.byte_limit = DEFAULT_BYTE_LIMIT, .pool.byte_limit = LOOP_POOL_BYTES};
  server.scratch = (Arena){.guard = &server.guard, .pool = &server.pool};
  if (!listener_open(&server.entrance.listener, &config->address))
    return false;
  int fault = serve(&server, &held_signals);
  if (!server.status.draining)
    listener_unlink(&server.entrance.listener);
  arena_release(&server.scratch);
  chunk_pool_drain(&server.pool);
  if (fault)
    fprintf(stderr, "bufd: error: cannot serve: %s\n", uv_strerror(fault));
  return !fault;
}
