// A job's time on a worker: the request's line in, packets out.
#ifndef BUFD_SERVER_COMPILE_H
#define BUFD_SERVER_COMPILE_H

#include "server/workers.h"

// Posts the job's notifications, frees its input, and hands it back to the loop with its outcome.
void compile_job(Workers *workers, Job *job, ChunkPool *pool);

#endif
