// What a program may have. docs/testing.md says what each feature stands for.
#ifndef BUFD_TESTS_DIFFERENTIAL_GENERATOR_FEATURES_H
#define BUFD_TESTS_DIFFERENTIAL_GENERATOR_FEATURES_H

#include "tests/differential/generate.h"

// The constant, the name, how often it is drawn, and what it needs.
#define FEATURES(X)                                                                                \
  X(TENSORS, "tensors", 6, 0)                                                                      \
  X(COPIES, "copies", 1, 0)

#define X(constant, name, weight, needs) POSITION_OF_##constant,
enum { FEATURES(X) FEATURE_COUNT };
#undef X

#define HAS(constant) ((Features)1 << POSITION_OF_##constant)

// A program on buffers alone, dense in copies. One with an odd seed frees its own.
Str generate_copies(Arena *arena, uint64_t seed);

#endif
