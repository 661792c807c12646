#include "protocol/wire/limits.h"

#include "core/support/guard.h"

#include <stdint.h>

// Far past any machine, and still exact as a JSON number.
#define PEBIBYTE ((size_t)1 << 50)

const LimitRow limit_table[LIMIT_COUNT] = {
    [LIMIT_MESSAGE_BYTES] = {"message_bytes", "max-message-bytes",
                             "The size of a request, with its attachment",
                             "the request is longer than", "bytes", (size_t)1 << 30, PEBIBYTE},
    [LIMIT_JOB_BYTES] = {"job_bytes", "max-job-bytes", "The memory of a job, with unsent output",
                         "the job needs more memory than", "bytes", DEFAULT_BYTE_LIMIT, PEBIBYTE},
    [LIMIT_NESTING] = {"nesting", "max-nesting", "The depth of regions, types and attributes",
                       "the input nests deeper than", "levels", DEFAULT_NESTING_LIMIT, 1024},
    [LIMIT_JOB_SECONDS] = {"job_seconds", "max-job-seconds", "The time of a job on a worker",
                           "the job ran for longer than", "seconds", 300, YEAR_SECONDS},
    [LIMIT_DIAGNOSTICS] = {"diagnostics", "max-diagnostics", "The diagnostics of a job",
                           "the job has more than", "diagnostics", 100000, UINT32_MAX},
    [LIMIT_CONNECTIONS] = {"connections", "max-connections", "Open connections",
                           "there are already", "connections", 1024, UINT32_MAX, true},
    [LIMIT_CONNECTION_JOBS] = {"connection_jobs", "max-connection-jobs",
                               "The unanswered jobs of a connection", "this connection already has",
                               "jobs under way", 4096, UINT32_MAX, true},
    [LIMIT_QUEUED_JOBS] = {"queued_jobs", "max-queued-jobs", "Waiting jobs of each priority",
                           "the queue is full with", "jobs", 16384, UINT32_MAX, true},
    [LIMIT_TOTAL_BYTES] = {"total_bytes", "max-total-bytes", "The memory of all requests and jobs",
                           "the job does not fit its share of", "bytes for all jobs", 0, PEBIBYTE,
                           true},
    [LIMIT_STALL_SECONDS] = {"stall_seconds", "max-stall-seconds",
                             "How long a client may leave a message stuck",
                             "the rest of the request did not come for", "seconds", 60,
                             YEAR_SECONDS},
};
