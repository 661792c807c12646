// A connection's life, its jobs and its writes.
#include "server/job_log.h"
#include "server/loop.h"

#include <inttypes.h>
#include <search.h>
#include <stdlib.h>
#include <unistd.h>

// A connection with more than this unsent starts no new jobs.
enum { UNSENT_MARK_BYTES = 4 << 20 };

// When the loop frees this much for one job, it goes back to the system.
enum { TRIM_BYTES = 32 << 20 };

// A request to isolate a job says that a daemon has died. The fault may lie in wait for many jobs,
// so all are isolated for this long after such a request, and after each crash.
enum { ISOLATION_MS = 60 * 1000 };

static bool open_stream(Connection *connection, int socket) {
  uv_loop_t *loop = &connection->server->loop;
  if (connection->peer.tcp) {
    uv_tcp_init(loop, &connection->tcp);
    return uv_tcp_open(&connection->tcp, socket) == 0;
  }
  uv_pipe_init(loop, &connection->pipe, 0);
  return uv_pipe_open(&connection->pipe, socket) == 0;
}

void connection_open(Server *server, int socket, const Peer *peer, Str received) {
  Connection *connection = calloc(1, sizeof *connection);
  if (!connection) {
    close(socket);
    return;
  }
  uv_timer_stop(&server->idle_timer);
  connection->peer = *peer;
  connection->server = server;
  connection->references = 1;
  TAILQ_INIT(&connection->jobs);
  client_queues_init(&connection->queues);
  LIST_INSERT_HEAD(&server->connections, connection, link);
  admission_add(connection);
  connection->handle.data = connection;
  if (!open_stream(connection, socket)) {
    close(socket);
    connection_close(connection);
  } else {
    input_start(connection, received);
  }
}

static void release_connection(Connection *connection) {
  if (--connection->references == 0)
    free(connection);
}

static void release_job(Job *job) {
  if (--job->references)
    return;
  Connection *connection = job->connection;
  Workers *workers = &connection->server->workers;
  size_t bytes = job->request_bytes + job->held_bytes;
  connection->request_bytes -= job->request_bytes;
  release_connection(connection);
  job_free(job);
  memory_give(&workers->memory, bytes);
  if (bytes >= TRIM_BYTES)
    workers_trim(workers);
}

static void on_closed(uv_handle_t *handle) {
  Connection *connection = handle->data;
  Server *server = connection->server;
  input_clear(connection);
  free(connection->backlog);
  release_connection(connection);
  server_check_exit(server);
}

void connection_close(Connection *connection) {
  if (connection->closed)
    return;
  connection->closed = true;
  LIST_REMOVE(connection, link);
  admission_remove(connection);
  uv_close(&connection->handle, on_closed);
  connection_cancel_all(connection, RPC_CANCELLED);
}

static void close_if_done(Connection *connection) {
  if (connection->input_ended && TAILQ_EMPTY(&connection->jobs) && connection->unsent_bytes == 0)
    connection_close(connection);
}

void connection_end_input(Connection *connection) {
  connection->input_ended = true;
  uv_read_stop(&connection->stream);
  close_if_done(connection);
}

void connection_guarded(Connection *connection, void (*body)(void *), void *data) {
  if (!server_guarded(connection->server, body, data))
    connection_close(connection);
}

static void apply_back_pressure(Connection *connection) {
  workers_pause(&connection->server->workers, &connection->queues,
                connection->unsent_bytes > UNSENT_MARK_BYTES);
}

static void on_written(uv_write_t *write, int status) {
  Packet *packet = write->data;
  Connection *connection = write->handle->data;
  Server *server = connection->server;
  connection->unsent_bytes -= packet->size;
  server->unsent_bytes -= packet->size;
  connection->last_sent_ms = uv_now(&server->loop);
  if (status < 0)
    connection_close(connection);
  apply_back_pressure(connection);
  close_if_done(connection);
  if (packet->entry.job) {
    atomic_fetch_add(&packet->entry.job->sent_bytes, sizeof *packet + packet->size);
    release_job(packet->entry.job);
  } else {
    connection->reply_bytes -= sizeof *packet + packet->size;
  }
  free(packet);
  input_resume(connection);
  server_check_exit(server);
}

void connection_send(Connection *connection, Packet *packet) {
  uv_buf_t parts[] = {{.base = packet->data, .len = packet->size - packet->slice.length},
                      {.base = (char *)packet->slice.data, .len = packet->slice.length}};
  unsigned count = packet->slice.length ? 2 : 1;
  packet->write.data = packet;
  if (connection->closed ||
      uv_write(&packet->write, &connection->stream, parts, count, on_written) != 0) {
    free(packet);
    connection_close(connection);
    return;
  }
  if (packet->entry.job)
    packet->entry.job->references++;
  else
    connection->reply_bytes += sizeof *packet + packet->size;
  if (connection->unsent_bytes == 0) {
    connection->last_sent_ms = uv_now(&connection->server->loop);
    watchdog_start(connection->server);
  }
  connection->unsent_bytes += packet->size;
  connection->server->unsent_bytes += packet->size;
  apply_back_pressure(connection);
}

// A message of the loop's own: an error, a job's result, another result, progress, or else
// `draining`.
typedef struct Reply {
  Connection *connection;
  Str id;
  const RpcError *error;
  const Job *job;
  Str result;
  const char *stage;
} Reply;

static void write_reply(void *data) {
  Reply *reply = data;
  Server *server = reply->connection->server;
  if (reply->job) {
    Writer result = {.arena = &server->scratch};
    result_write_compile(&result, reply->job->ok, &reply->job->stats);
    reply->result = writer_result(&result);
  }
  Writer out = {.arena = &server->scratch};
  if (reply->error)
    response_write_error(&out, reply->id, reply->error);
  else if (reply->result.length)
    response_write_result(&out, reply->id, reply->result);
  else if (reply->stage)
    notification_write_progress(&out, reply->id, reply->stage);
  else
    notification_write_draining(&out);
  Packet *packet = packet_new(NULL, writer_result(&out), (Str){0});
  if (!packet)
    guard_stop(&server->guard, STOP_MEMORY);
  connection_send(reply->connection, packet);
}

static void send_reply(Reply reply) {
  if (!reply.connection->closed)
    connection_guarded(reply.connection, write_reply, &reply);
}

static void connection_send_error(Connection *connection, Str id, const RpcError *error) {
  RpcError sent = *error;
  if (sent.code == RPC_OVERLOADED)
    sent.retry_after_ms = workers_retry_after_ms(&connection->server->workers);
  send_reply((Reply){connection, id, .error = &sent});
}

void connection_refuse(Connection *connection, Str id, const RpcError *error) {
  job_log_refused(connection, id, error);
  connection_send_error(connection, id, error);
}

void connection_send_result(Connection *connection, Str id, Str result) {
  send_reply((Reply){connection, id, .result = result});
}

void connection_send_progress(Connection *connection, Str id, const char *stage) {
  send_reply((Reply){connection, id, .stage = stage});
}

void connection_send_draining(Connection *connection) {
  send_reply((Reply){connection});
}

// The tree's keys are the `id` fields of the jobs.
static int compare_ids(const void *a, const void *b) {
  return str_compare(*(const Str *)a, *(const Str *)b);
}

Job *connection_find(Connection *connection, Str id) {
  char **key = tfind(&id, &connection->jobs_by_id, compare_ids);
  return key ? (Job *)(*key - offsetof(Job, id)) : NULL;
}

static bool register_job(Connection *connection, Job *job) {
  if (!admit_job(connection, job->scheduling.priority, &job->error))
    return false;
  Str **key = tsearch(&job->id, &connection->jobs_by_id, compare_ids);
  if (!key)
    return rpc_out_of_memory(&job->error);
  if (*key != &job->id)
    return rpc_fail(&job->error, RPC_INVALID_REQUEST,
                    "a job with this id is still under way on this connection");
  return true;
}

static void extend_isolation(Server *server) {
  server->isolate_until_ms = uv_now(&server->loop) + ISOLATION_MS;
}

void connection_submit(Connection *connection, Job *job) {
  if (!register_job(connection, job)) {
    connection_refuse(connection, job->id, &job->error);
    job_free(job);
    return;
  }
  Server *server = connection->server;
  if (job->scheduling.isolate)
    extend_isolation(server);
  job->scheduling.isolate = uv_now(&server->loop) < server->isolate_until_ms;
  job->connection = connection;
  job->references = 1;
  job->queued_ns = uv_hrtime();
  job->request_bytes = connection->arriving_bytes;
  connection->arriving_bytes = 0;
  connection->request_bytes += job->request_bytes;
  connection->job_count++;
  connection->references++;
  server->unanswered_jobs++;
  TAILQ_INSERT_TAIL(&connection->jobs, job, connection_link);
  workers_submit(&server->workers, &connection->queues, job);
  watchdog_start(server);
}

static void explain_cancellation(Job *job) {
  const size_t *limits = job->connection->server->config->limits;
  if (job->cancelled_as == RPC_LIMIT)
    job->error = rpc_limit_error(LIMIT_JOB_SECONDS, limits[LIMIT_JOB_SECONDS]);
  else if (job->cancelled_as == RPC_DEADLINE)
    rpc_fail(&job->error, RPC_DEADLINE, "the job did not end within its deadline of %" PRIu64 " ms",
             job->scheduling.deadline_ms);
  else
    rpc_fail(&job->error, job->cancelled_as, "the job was cancelled%s",
             job->cancelled_as == RPC_DRAINING ? ", because the daemon is stopping" : "");
}

void connection_answer(Job *job) {
  Connection *connection = job->connection;
  Server *server = connection->server;
  tdelete(&job->id, &connection->jobs_by_id, compare_ids);
  TAILQ_REMOVE(&connection->jobs, job, connection_link);
  connection->job_count--;
  server->unanswered_jobs--;

  if (job->error.code == RPC_CRASHED)
    extend_isolation(server);
  if (job->error.code == RPC_CANCELLED)
    explain_cancellation(job);
  if (job->error.code != RPC_NO_ERROR)
    connection_send_error(connection, job->id, &job->error);
  else
    send_reply((Reply){connection, job->id, .job = job});
  job_log_ended(job);
  release_job(job);
}

void connection_cancel(Job *job, RpcCode code) {
  Connection *connection = job->connection;
  if (job->cancelled_as == RPC_NO_ERROR)
    job->cancelled_as = code;
  atomic_store(&job->interrupt, STOP_CANCELLED);
  if (workers_withdraw(&connection->server->workers, &connection->queues, job)) {
    job->error.code = RPC_CANCELLED;
    connection_answer(job);
  }
}

// Last to first, so that a worker which comes free finds none of them still queued.
void connection_cancel_all(Connection *connection, RpcCode code) {
  bool was_closed = connection->closed;
  Job *job = TAILQ_LAST(&connection->jobs, JobList);
  // If an answer fails, the connection closes, and that deals with the rest.
  while (job && connection->closed == was_closed) {
    Job *previous = TAILQ_PREV(job, JobList, connection_link);
    connection_cancel(job, code);
    job = previous;
  }
}
