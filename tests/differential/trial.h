// One program through one pipeline: does it still print the same?
#ifndef BUFD_TESTS_DIFFERENTIAL_TRIAL_H
#define BUFD_TESTS_DIFFERENTIAL_TRIAL_H

#include "core/check/interpret.h"
#include "tests/differential/generate.h"
#include "tests/differential/pipelines.h"

typedef enum Cuts { CUT_NOWHERE, CUT_ONCE, CUT_EVERYWHERE } Cuts;

typedef struct Setup {
  Str program, passes;
  bool no_leaks;     // A leak is a failure, whatever the pipeline promises.
  Cuts cuts;         // Where the pipeline is also run in two jobs, with the text in between.
  bool twins;        // It is also run with described ops in the place of built-in ones.
  uint64_t seed;     // Chooses the one cut, and the twins.
  bool checks;       // `bufd check` must agree too.
  Features features; // Of a generated program.
} Setup;

// The stage that failed.
#define VERDICTS(X)                                                                                \
  X(PASSED, "passed")                                                                              \
  X(REFUSED, "refused") /* With an error that the program has earned. It is no failure. */         \
  X(BAD_PROGRAM, "bad program")                                                                    \
  X(NOT_COMPILED, "not compiled")                                                                  \
  X(FAULT, "fault")                                                                                \
  X(WRONG_VALUE, "wrong value")                                                                    \
  X(LEAK, "leak")                                                                                  \
  X(PEAK, "peak too low")                                                                          \
  X(UNSETTLED, "second run")                                                                       \
  X(FALSE_ALARM, "bufd check")                                                                     \
  X(CUT_DIFFERS, "cut in two")                                                                     \
  X(TWINS_DIFFER, "twins differ")

#define X(verdict, name) VERDICT_##verdict,
typedef enum Verdict { VERDICTS(X) } Verdict;
#undef X

typedef struct Trial {
  Verdict verdict;
  const char *variant; // Says which run failed, if it was not the plain one; or else empty.
  Str message;
  uint32_t line;             // Of the op that the message is about, or 0.
  Observed expected, actual; // Under the early schedule.
  uint32_t twins;            // How many ops were replaced.
  bool has_proven_peak;      // The statistics gave a bound for @main, which was checked.
  bool may_be_refused;       // A public function returns a view of its argument.
} Trial;

static inline bool trial_failed(const Trial *trial) {
  return trial->verdict > VERDICT_REFUSED;
}

// Results are on `arena`, whose pool these also use.
Trial run_trial(Arena *arena, const Setup *setup);
bool program_has_tensors(Arena *arena, Str program);

// The verdict and the message, less its numbers and types. Failures with one cause tend to share
// it.
Str trial_symptom(Arena *arena, const Trial *trial);
Str trial_text(Arena *arena, const Trial *trial);

// The pass after which a trial that fails first does so.
Str blamed_pass(Arena *arena, const Setup *setup);

// A shorter pipeline and a smaller program that fail with the same symptom.
Setup reduce_setup(Arena *arena, Setup setup);

#endif
