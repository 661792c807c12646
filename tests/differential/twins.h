// Described twins of tensor.insert and scf.for, which must bufferize exactly as those do.
#ifndef BUFD_TESTS_DIFFERENTIAL_TWINS_H
#define BUFD_TESTS_DIFFERENTIAL_TWINS_H

#include "tests/differential/trial.h"

typedef struct TwinTrial {
  uint32_t twins; // How many ops were replaced.
  Str fault;      // Empty if the two outputs are the same text.
} TwinTrial;

// Runs the pipeline on the program as it is, and with twins. A pipeline that does not start by
// bufferizing everything is left out, since other passes know more of built-in ops.
TwinTrial run_twin_trial(Arena *arena, Str program, const TestedPipeline *pipeline);

#endif
