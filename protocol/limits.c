#include "protocol/limits.h"

#include "core/support/guard.h"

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
};
