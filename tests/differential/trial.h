// One program through one pipeline: does it still print the same?
#ifndef BUFD_TESTS_DIFFERENTIAL_TRIAL_H
#define BUFD_TESTS_DIFFERENTIAL_TRIAL_H

#include "tests/differential/interpret.h"

typedef struct TestedPipeline {
  const char *passes;
  bool frees;       // A leak is a failure.
  bool racy_copies; // See Rules.
} TestedPipeline;

extern const TestedPipeline tested_pipelines[];
extern const size_t tested_pipeline_count;

// The stage that failed.
typedef enum Verdict {
  VERDICT_PASSED,
  VERDICT_BAD_PROGRAM,
  VERDICT_NOT_COMPILED,
  VERDICT_FAULT,
  VERDICT_WRONG_VALUE,
  VERDICT_LEAK,
  VERDICT_UNSETTLED, // Deallocating a second time changes the program.
} Verdict;

typedef struct Trial {
  Verdict verdict;
  Str message;
  Observed expected, actual;
} Trial;

// Readies a context that keeps the message of its first error in `message`.
void trial_context_init(Context *ctx, ChunkPool *pool, Str *message);

// The result is on `arena`, whose pool it also uses.
Trial run_trial(Arena *arena, Str program, const TestedPipeline *pipeline);

// A smaller program, on `arena`, that fails in the same stage.
Str reduce_program(Arena *arena, Str program, const TestedPipeline *pipeline);

#endif
