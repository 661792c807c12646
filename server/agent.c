#include "server/log.h"
#include "server/loop.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

enum { PAUSE_MS = 20 };

bool agent_open(Agent *agent, const ServerConfig *config) {
  agent->listener.socket = -1;
  const char *fault =
      config->agent.tcp ? listener_open(&agent->listener, &config->agent, false) : NULL;
  if (fault)
    fprintf(stderr, "bufd: error: cannot listen on %s: %s\n", config->agent.text, fault);
  return !fault;
}

// The share of its jobs that have a worker. It is never 0, which HAProxy would take for draining.
static unsigned weight_percent(Server *server) {
  uint64_t queued = 0, running = 0, workers = server->config->workers;
  workers_count(&server->workers, &queued, &running);
  uint64_t jobs = queued + running;
  return jobs <= workers ? 100 : (unsigned)((100 * workers + jobs - 1) / jobs);
}

static void on_connection(uv_poll_t *poll, int status, int events);

static void on_pause_ended(uv_timer_t *timer) {
  Server *server = timer->loop->data;
  uv_poll_start(&server->agent.poll, UV_READABLE, on_connection);
}

static void on_connection(uv_poll_t *poll, int status, int events) {
  (void)status;
  (void)events;
  Server *server = poll->loop->data;
  int socket = accept4(server->agent.listener.socket, NULL, NULL, SOCK_CLOEXEC | SOCK_NONBLOCK);
  if (socket < 0) {
    // For want of descriptors, say: the connection is still there, and would wake us at once.
    if (errno != EAGAIN) {
      uv_poll_stop(poll);
      uv_timer_start(&server->agent.pause_timer, on_pause_ended, PAUSE_MS, 0);
    }
    return;
  }
  // "ready" undoes the "drain" of the daemon that had this address before.
  char line[32] = "drain\n";
  if (!server->status.draining)
    snprintf(line, sizeof line, "ready %u%%\n", weight_percent(server));
  send(socket, line, strlen(line), MSG_NOSIGNAL);
  close(socket);
}

int agent_start(Agent *agent, uv_loop_t *loop) {
  if (agent->listener.socket < 0)
    return 0;
  uv_timer_init(loop, &agent->pause_timer);
  int fault = uv_poll_init(loop, &agent->poll, agent->listener.socket);
  if (fault)
    return fault;
  LogLine line;
  log_begin(&line, "agent");
  log_put_text(&line, "address", str(agent->listener.address.text));
  log_write(&line);
  return uv_poll_start(&agent->poll, UV_READABLE, on_connection);
}

void agent_close(Agent *agent) {
  listener_close(&agent->listener);
}
