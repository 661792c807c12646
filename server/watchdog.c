// A timer that finds what no event reports: overdue jobs, and clients that have stalled or gone.
#include "server/loop.h"

#include <poll.h>

enum { NS_PER_MS = 1000000, MS_PER_SECOND = 1000 };

// A draining daemon waits no longer than this for a stalled client.
enum { DRAINING_STALL_MS = 10000 };

enum { WATCHDOG_MS = 25, PROBE_MS = 500 };

// RPC_NO_ERROR if the job still has time.
static RpcCode overdue(const Job *job, const size_t *limits) {
  uint64_t started_ns = atomic_load(&job->started_ns);
  if (!started_ns && !job->scheduling.deadline_ms)
    return RPC_NO_ERROR;
  uint64_t now_ns = uv_hrtime();
  if (job->scheduling.deadline_ms &&
      (now_ns - job->queued_ns) / NS_PER_MS >= job->scheduling.deadline_ms)
    return RPC_DEADLINE;
  if (started_ns && (now_ns - started_ns) / NS_PER_MS / MS_PER_SECOND >= limits[LIMIT_JOB_SECONDS])
    return RPC_LIMIT;
  return RPC_NO_ERROR;
}

static void cancel_overdue_jobs(Connection *connection) {
  // If an answer fails, the connection closes, and that deals with the rest.
  for (Job *job = TAILQ_FIRST(&connection->jobs); job && !connection->closed;) {
    Job *next = TAILQ_NEXT(job, connection_link);
    RpcCode code = overdue(job, connection->server->config->limits);
    if (code != RPC_NO_ERROR)
      connection_cancel(job, code);
    job = next;
  }
}

// A client that has only closed its sending side has not hung up.
static bool has_hung_up(const Connection *connection) {
  struct pollfd probe = {.fd = -1};
  uv_fileno(&connection->handle, &probe.fd);
  return poll(&probe, 1, 0) > 0;
}

// On TCP, a client that has gone shows it only by refusing a write.
static void probe(Connection *connection, uint64_t now_ms) {
  if (!connection->peer.tcp || connection->unsent_bytes || TAILQ_EMPTY(&connection->jobs) ||
      now_ms < connection->next_probe_ms)
    return;
  connection->next_probe_ms = now_ms + PROBE_MS;
  connection_send_progress(connection, TAILQ_FIRST(&connection->jobs)->id, "pending");
}

static void drop_if_stalled(Connection *connection, uint64_t now_ms) {
  const Server *server = connection->server;
  size_t seconds = server->config->limits[LIMIT_STALL_SECONDS];
  uint64_t timeout_ms = seconds * MS_PER_SECOND;
  if (server->status.draining && timeout_ms > DRAINING_STALL_MS)
    timeout_ms = DRAINING_STALL_MS;
  if (connection->unsent_bytes && now_ms - connection->last_sent_ms > timeout_ms) {
    connection_close(connection);
  } else if (connection->arriving_bytes && !connection->throttled &&
             now_ms - connection->last_read_ms > seconds * MS_PER_SECOND) {
    RpcError error = rpc_limit_error(LIMIT_STALL_SECONDS, seconds);
    input_abandon(connection, &error);
  }
}

static void check_connection(Connection *connection) {
  uint64_t now_ms = uv_now(&connection->server->loop);
  if (now_ms >= connection->excess_until_ms && !connection->awaits_exit &&
      !admit_connection(connection))
    return;
  drop_if_stalled(connection, now_ms);
  cancel_overdue_jobs(connection);
  if (connection->input_ended && !connection->closed) {
    probe(connection, now_ms);
    if (has_hung_up(connection))
      connection_close(connection);
  }
}

static void on_timer(uv_timer_t *timer) {
  Server *server = timer->loop->data;
  for_each_connection(server, check_connection);
  const Connection *connection = NULL;
  LIST_FOREACH(connection, &server->connections, link) {
    if (connection->job_count || connection->unsent_bytes || connection->arriving_bytes ||
        connection->excess_until_ms)
      return;
  }
  uv_timer_stop(timer);
}

void watchdog_start(Server *server) {
  if (!uv_is_active((uv_handle_t *)&server->watchdog_timer))
    uv_timer_start(&server->watchdog_timer, on_timer, WATCHDOG_MS, WATCHDOG_MS);
}
