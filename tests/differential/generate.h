// Writes programs that are dense in aliasing hazards. Each is valid, ends, stays in bounds, has no
// race, and prints integers from @main.
#ifndef BUFD_TESTS_DIFFERENTIAL_GENERATE_H
#define BUFD_TESTS_DIFFERENTIAL_GENERATE_H

#include "core/support/str.h"

// MLIR text, on the arena.
Str generate_program(Arena *arena, uint64_t seed);

// The same, on buffers alone. One with an odd seed frees its own.
Str generate_buffer_program(Arena *arena, uint64_t seed);

#endif
