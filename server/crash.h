// When the daemon dies of a fault, its last lines in the log name the jobs that were running.
#ifndef BUFD_SERVER_CRASH_H
#define BUFD_SERVER_CRASH_H

#include "server/job.h"

// Takes over the signals of faults. After the report, each does what it would have done before.
void crash_install(void);
// For a forked child, whose crash is not the daemon's.
void crash_uninstall(void);

// A worker says what it is doing. `stage` must last for ever.
void crash_record_job(const Job *job);
void crash_record_stage(const char *stage);
void crash_record_idle(void);

#endif
