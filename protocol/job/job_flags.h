// The names of the JobOptions: flags of bufd-opt, and members of a request's "options".
#ifndef BUFD_PROTOCOL_JOB_JOB_FLAGS_H
#define BUFD_PROTOCOL_JOB_JOB_FLAGS_H

#include "protocol/job/job.h"

typedef struct JobFlag {
  const char *name;
  size_t offset;
  const char *summary;
  bool is_budget; // Otherwise it is a switch.
} JobFlag;

// Ends with a row whose name is NULL.
extern const JobFlag job_flags[];

static inline bool *job_flag_field(const JobFlag *flag, JobOptions *options) {
  return (bool *)((char *)options + flag->offset);
}
static inline Budget *job_flag_budget(const JobFlag *flag, JobOptions *options) {
  return (Budget *)((char *)options + flag->offset);
}

#endif
