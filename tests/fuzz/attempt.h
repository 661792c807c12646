// One job under a cap on memory, checked for what must hold of any job whatever its input. A fault
// is printed and aborts, which is how a fuzzer learns of it.
#ifndef BUFD_TESTS_FUZZ_ATTEMPT_H
#define BUFD_TESTS_FUZZ_ATTEMPT_H

#include "protocol/job/job.h"

typedef struct Attempt {
  Arena *arena; // Gets what the job gives.
  JobRequest request;
  unsigned nesting_limit; // 0 for the default.

  StopReason stop;
  Str output;
  Str error;        // The first.
  const char *pass; // The last that began, or NULL.
  bool verifying;   // The last stage was a verification.
} Attempt;

// Statistics with details are also made into a report. A module that a pass leaves invalid is a
// fault, unless the request has descriptions, which may be to blame.
void attempt_run(Attempt *attempt);

// The output of an attempt that succeeded must be a valid module.
void attempt_read_back(const Attempt *attempt);

_Noreturn void fault(const char *format, ...) PRINTF_LIKE(1);

#endif
