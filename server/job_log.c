#include "server/job_log.h"

#include "server/loop.h"

void job_log_ended(const Job *job) {
  DaemonStatus *status = &job->connection->server->status;
  if (job->error.code != RPC_NO_ERROR)
    status->errors++;
  else
    ++*(job->ok ? &status->compiled : &status->not_compiled);
}

void job_log_refused(Connection *connection, Str id, const RpcError *error) {
  (void)id;
  (void)error;
  connection->server->status.refused++;
}
