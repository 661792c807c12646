// What each fuzzer does with one input. docs/testing.md describes the inputs.
#ifndef BUFD_TESTS_FUZZ_TARGETS_H
#define BUFD_TESTS_FUZZ_TARGETS_H

#include "core/support/str.h"

// A variant picks the order and options of passes, and the form of the output.
enum { VARIANT_COUNT = 8 };

typedef struct Target {
  const char *name;
  void (*run)(Arena *arena, Str input, unsigned variant);
} Target;

// NULL if there is none.
const Target *target_named(Str name);

// Aborts on a fault, which includes taking too much memory or CPU time.
void target_run(const Target *target, Str input, unsigned variant);

// The target for framing and requests.
void fuzz_requests(Arena *arena, Str input, unsigned variant);

#endif
