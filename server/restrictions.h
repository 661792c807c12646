// What ulimit, taskset and nice have taken from a process. A daemon inherits these from the client
// that starts it and cannot shed them all, so it makes way when a freer client brings a job.
#ifndef BUFD_SERVER_RESTRICTIONS_H
#define BUFD_SERVER_RESTRICTIONS_H

#include "protocol/wire/status.h"

#include <sys/types.h>

// Returns false if the process has gone or is another user's. A `pid` of 0 is this one.
bool restrictions_read(pid_t pid, Restrictions *restrictions);

// The first restriction that differs decides, and those that can fail a job come first. The order
// is total, so two clients never take turns at replacing each other's daemon.
bool restrictions_are_looser(const Restrictions *these, const Restrictions *those);

#endif
