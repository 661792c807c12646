// The pipelines that programs are tested under, as text, and what each promises.
#ifndef BUFD_TESTS_DIFFERENTIAL_PIPELINES_H
#define BUFD_TESTS_DIFFERENTIAL_PIPELINES_H

#include "core/support/str.h"

// Common ones, for a program that is kept as a test.
extern const char *const fixed_pipelines[];
extern const size_t fixed_pipeline_count;

// Any passes with any options, in an order that keeps @main and its meaning.
Str draw_pipeline(Arena *arena, uint64_t seed, bool has_tensors);

// Splits at the commas that are outside all brackets, and joins again.
StrVec pipeline_stages(Arena *arena, Str passes);
Str pipeline_of_stages(Arena *arena, const Str *stages, uint32_t count);

// The name of the stage's first pass.
Str stage_pass(Str stage);

typedef struct Promises {
  bool frees_all;    // The output leaks nothing.
  bool adds_no_leak; // It leaks nothing if the input, which has no tensors, frees all it allocates.
  bool racy_copies;  // See Rules in interpret.h.
  bool ends_in_frees; // Running the last stage again must change nothing.
} Promises;

Promises pipeline_promises(const StrVec *stages, bool has_tensors, bool lacks_frees);

#endif
