// One module in a context of its own. A crash or an endless loop in the compiler stops the job like
// an error, so that a long run goes on and such a program can be reduced.
#ifndef BUFD_TESTS_DIFFERENTIAL_JOB_H
#define BUFD_TESTS_DIFFERENTIAL_JOB_H

#include "core/ir/module.h"

// It must not move.
typedef struct TestJob {
  Context ctx;
  Module *module;
  Str error;     // The first, or empty. It lasts until job_end.
  uint32_t line; // Where that is in the program, or 0.
} TestJob;

void job_begin(TestJob *job, ChunkPool *pool);
void job_end(TestJob *job);

// False if `body` stopped the job or reported an error. Calls may nest, with different jobs.
bool job_try(TestJob *job, void (*body)(void *), void *data);

// These stop the job on an error, so they belong in a `body`.
void job_read(TestJob *job, Str program); // Also verifies it.
void job_compile(TestJob *job, Str passes);
Str job_print(TestJob *job, bool generic);

#endif
