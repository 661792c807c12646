#include "server/agent.h"

#include "server/log.h"
#include "server/loop.h"

#include <stdio.h>
#include <unistd.h>

bool agent_open(Listener *agent, const ServerConfig *config) {
  agent->socket = -1;
  const char *fault = config->agent.tcp ? listener_open(agent, &config->agent, false) : NULL;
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

static void on_accept(void *data, int socket, const struct sockaddr_storage *from) {
  (void)from;
  Server *server = data;
  // "ready" undoes the "drain" of the daemon that had this address before.
  char line[32] = "drain\n";
  if (!server->status.draining)
    snprintf(line, sizeof line, "ready %u%%\n", weight_percent(server));
  send(socket, line, strlen(line), MSG_NOSIGNAL);
  close(socket);
}

int agent_start(Listener *agent, uv_loop_t *loop) {
  if (agent->socket < 0)
    return 0;
  LogLine line;
  log_begin(&line, "agent");
  log_put_text(&line, "address", str(agent->address.text));
  log_write(&line);
  return listener_start(agent, loop, 0, on_accept);
}
