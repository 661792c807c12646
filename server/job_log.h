// Each job's line in the log, and its part in the counts of `status`. The loop thread's.
#ifndef BUFD_SERVER_JOB_LOG_H
#define BUFD_SERVER_JOB_LOG_H

#include "server/job.h"

// Once for each accepted job, when its outcome is final.
void job_log_ended(const Job *job);

// Once for each request that gets an error without having been queued.
void job_log_refused(struct Connection *connection, Str id, const RpcError *error);

#endif
