// The daemon's life: starting, accepting, draining and leaving.
#include "protocol/formats/json.h"
#include "protocol/wire/version.h"
#include "server/agent.h"
#include "server/crash.h"
#include "server/log.h"
#include "server/loop.h"
#include "server/notify.h"
#include "server/restrictions.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/resource.h>
#include <unistd.h>

enum { LOOP_POOL_BYTES = 4 << 20 };

static const int stop_signals[] = {SIGTERM, SIGINT, SIGHUP};

void for_each_connection(Server *server, void (*visit)(Connection *)) {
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

static void shut_down(Server *server) {
  server->ended = true;
  acceptor_close(&server->acceptor);
  listener_close(&server->agent);
  workers_stop(&server->workers); // Before `wakeup` closes.
  for_each_connection(server, connection_close);
  uv_walk(&server->loop, close_handle, NULL);
}

static void on_idle(uv_timer_t *timer) {
  server_drain(timer->loop->data, "idle");
}

void server_check_exit(Server *server) {
  if (server->ended)
    return;
  if (server->status.draining) {
    if (server->unanswered_jobs == 0 && server->unsent_bytes == 0)
      shut_down(server);
  } else if (server->config->idle_seconds && LIST_EMPTY(&server->connections)) {
    uv_timer_start(&server->idle_timer, on_idle, server->config->idle_seconds * 1000, 0);
  }
}

// A detached daemon may have inherited the $NOTIFY_SOCKET of a service that it is no part of.
static void notify(const Server *server, const char *state) {
  if (!server->config->detach)
    notify_service_manager(state);
}

static void log_event(const char *event, const char *reason) {
  LogLine line;
  log_begin(&line, event);
  log_put_text(&line, "reason", str(reason));
  log_write(&line);
}

static void on_idle_timer_closed(uv_handle_t *timer) {
  server_check_exit(timer->loop->data);
}

void server_drain(Server *server, const char *reason) {
  if (server->status.draining)
    return;
  server->status.draining = true;
  log_event("draining", reason);
  notify(server, "STOPPING=1");
  acceptor_close(&server->acceptor);
  // The check comes later, so that a `stop` is answered first.
  uv_close((uv_handle_t *)&server->idle_timer, on_idle_timer_closed);
  for_each_connection(server, connection_send_draining);
  watchdog_start(server);
}

static void abandon_jobs(Connection *connection) {
  connection_cancel_all(connection, RPC_DRAINING);
}

// A terminal that closes may send SIGHUP twice, which is no request to hurry.
static void on_signal(uv_signal_t *handle, int number) {
  Server *server = handle->loop->data;
  if (!server->status.draining)
    server_drain(server, "signal");
  else if (number != SIGHUP)
    for_each_connection(server, abandon_jobs);
}

// As under nohup.
static bool ignores_hangup(void) {
  struct sigaction action;
  return sigaction(SIGHUP, NULL, &action) == 0 && action.sa_handler == SIG_IGN;
}

bool server_guarded(Server *server, void (*body)(void *), void *data) {
  ArenaMark mark = arena_mark(&server->scratch);
  StopReason reason = guard_run(&server->guard, body, data);
  arena_rewind(&server->scratch, mark);
  return reason == STOP_NONE;
}

static void on_wakeup(uv_async_t *wakeup) {
  Server *server = wakeup->loop->data;
  Outbox entries = STAILQ_HEAD_INITIALIZER(entries);
  workers_collect(&server->workers, &entries);
  for (OutboxEntry *entry = STAILQ_FIRST(&entries); entry;) {
    OutboxEntry *next = STAILQ_NEXT(entry, link);
    if (entry->packet)
      connection_send(entry->job->connection, entry->packet);
    else
      connection_answer(entry->job);
    entry = next;
  }
  server_check_exit(server);
}

// Returns 0 or a libuv error.
static int start(Server *server) {
  _Static_assert(COUNT_OF(stop_signals) == COUNT_OF(server->signals), "one handle for each");
  uv_loop_t *loop = &server->loop;
  uv_timer_init(loop, &server->idle_timer);
  uv_timer_init(loop, &server->watchdog_timer);
  int fault = workers_start(&server->workers, server->config, &server->wakeup);
  if (!fault)
    fault = uv_async_init(loop, &server->wakeup, on_wakeup);
  for (size_t i = 0; !fault && i < COUNT_OF(stop_signals); i++) {
    fault = uv_signal_init(loop, &server->signals[i]);
    if (!fault && !(stop_signals[i] == SIGHUP && ignores_hangup()))
      fault = uv_signal_start(&server->signals[i], on_signal, stop_signals[i]);
  }
  if (!fault)
    fault = uv_translate_sys_error(log_start(server->config->log_path));
  if (!fault)
    fault = agent_start(&server->agent, loop);
  return fault ? fault : acceptor_start(server);
}

// Until here, whoever started the daemon sees why it fails.
static bool redirect_and_detach(const ServerConfig *config) {
  if (config->log_path && !log_redirect(config->log_path)) {
    fprintf(stderr, "bufd: error: cannot open the log file %s: %s\n", config->log_path,
            strerror(errno));
    return false;
  }
  if (!config->detach)
    return true;
  if (daemon(0, 1) != 0) {
    fprintf(stderr, "bufd: error: cannot detach: %s\n", strerror(errno));
    return false;
  }
  int null = open("/dev/null", O_RDWR | O_CLOEXEC);
  for (int standard = 0; null >= 0 && standard <= STDERR_FILENO; standard++)
    if (standard != STDERR_FILENO || !config->log_path)
      dup2(null, standard);
  if (null >= 0)
    close(null);
  return true;
}

void raise_descriptor_limit(void) {
  struct rlimit limit;
  if (getrlimit(RLIMIT_NOFILE, &limit) == 0)
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){limit.rlim_max, limit.rlim_max});
}

static int serve(Server *server, const sigset_t *held_signals) {
  const ServerConfig *config = server->config;
  int fault = uv_loop_init(&server->loop);
  if (fault)
    return fault;
  server->loop.data = server;
  server->started_ms = uv_now(&server->loop);
  server->status = (DaemonStatus){.build = bufd_build_id,
                                  .log_path = config->log_path,
                                  .pid = (uint64_t)getpid(),
                                  .workers = config->workers};
  fault = start(server);
  if (fault) {
    shut_down(server);
  } else {
    pthread_sigmask(SIG_UNBLOCK, held_signals, NULL);
    notify(server, "READY=1");
    server_check_exit(server);
  }
  uv_run(&server->loop, UV_RUN_DEFAULT);
  return fault ? fault : uv_loop_close(&server->loop);
}

bool server_run(const ServerConfig *config) {
  signal(SIGPIPE, SIG_IGN);
  signal(SIGXFSZ, SIG_IGN);
  signal(SIGCHLD, SIG_DFL); // If it were ignored, no isolated job could be waited for.
  crash_install();
  raise_descriptor_limit();
  json_install_hooks();
  // Whoever sees the socket may send a signal, so these wait until they can be handled. The
  // workers, and the children that they fork, keep them blocked for good.
  sigset_t held_signals;
  sigemptyset(&held_signals);
  for (size_t i = 0; i < COUNT_OF(stop_signals); i++)
    sigaddset(&held_signals, stop_signals[i]);
  pthread_sigmask(SIG_BLOCK, &held_signals, NULL);

  Server server = {
      .config = config, .guard.byte_limit = DEFAULT_BYTE_LIMIT, .pool.byte_limit = LOOP_POOL_BYTES};
  server.scratch = (Arena){.guard = &server.guard, .pool = &server.pool};
  TAILQ_INIT(&server.excess);
  server.has_starter =
      config->starter_pid && restrictions_read((pid_t)config->starter_pid, &server.starter);
  if (!acceptor_open(&server.acceptor, config))
    return false;
  if (!agent_open(&server.agent, config) || !redirect_and_detach(config)) {
    listener_close(&server.agent);
    acceptor_close(&server.acceptor);
    return false;
  }
  int fault = serve(&server, &held_signals);
  listener_close(&server.agent);
  acceptor_close(&server.acceptor);
  log_event("stopped", "");
  log_stop();
  arena_release(&server.scratch);
  chunk_pool_drain(&server.pool);
  if (fault)
    fprintf(stderr, "bufd: error: cannot serve: %s\n", uv_strerror(fault));
  return !fault;
}
