#include "server/job_log.h"

#include "protocol/formats/json_put.h"
#include "server/log.h"
#include "server/loop.h"

static void begin_line(LogLine *line, const char *event, const Connection *connection, Str id) {
  log_begin(line, event);
  json_put_count(&line->out, "connection", connection->peer.number);
  log_put_text(line, "peer", str(connection->peer.name));
  log_put_id(line, id);
}

// Never the message, which may quote the request.
static void put_error(LogLine *line, const RpcError *error) {
  log_put_text(line, "outcome", str(rpc_reason(error->code)));
  if (error->limit)
    log_put_text(line, "limit", str(error->limit));
}

void job_log_ended(const Job *job) {
  DaemonStatus *status = &job->connection->server->status;
  LogLine line;
  begin_line(&line, "job", job->connection, job->id);
  log_put_text(&line, "name", str(job->name));
  if (job->error.code != RPC_NO_ERROR) {
    status->errors++;
    put_error(&line, &job->error);
  } else {
    ++*(job->ok ? &status->compiled : &status->not_compiled);
    log_put_text(&line, "outcome", str(job->ok ? "compiled" : "not-compiled"));
  }
  uint64_t total_us = (uv_hrtime() - job->queued_ns) / 1000;
  uint64_t queue_us = job->started_ns ? job->stats.queue_us : total_us;
  latency_record(&status->total_latency, total_us);
  latency_record(&status->queue_latency, queue_us);

  bool interactive = job->scheduling.priority == PRIORITY_INTERACTIVE;
  log_put_text(&line, "priority", str(interactive ? "interactive" : "batch"));
  json_put_count(&line.out, "queue_us", queue_us);
  json_put_count(&line.out, "run_us", job->stats.run_us);
  json_put_count(&line.out, "input_bytes", job->line_bytes + job->attached_bytes);
  json_put_count(&line.out, "output_bytes", job->stats.output_bytes);
  json_put_count(&line.out, "peak_bytes", job->stats.peak_bytes);
  log_write(&line);
}

void job_log_refused(Connection *connection, Str id, const RpcError *error) {
  connection->server->status.refused++;
  LogLine line;
  begin_line(&line, "refused", connection, id);
  put_error(&line, error);
  log_write(&line);
}
