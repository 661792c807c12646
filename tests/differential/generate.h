// Writes programs that are dense in aliasing hazards. Each is valid, ends, stays in bounds, has no
// race, keeps the contracts in docs/testing.md, and prints integers from @main.
#ifndef BUFD_TESTS_DIFFERENTIAL_GENERATE_H
#define BUFD_TESTS_DIFFERENTIAL_GENERATE_H

#include "core/support/str.h"

typedef uint64_t Features; // A bit for each row of generator/features.h.

// From names that commas separate. `all` stands for every feature, and a leading '-' takes one
// away. A name that is none is left in `unknown`.
Features features_parse(Str list, Str *unknown);
Str features_text(Arena *arena, Features features);

// A few of the allowed features, and those that they need. A program that has few has many ops of
// each, so rare mixes come up.
Features features_draw(Features allowed, uint64_t seed);

// Whether a program may free some of its allocations and have no free for others.
bool features_lack_frees(Features features);

// Whether a program may put buffers where other code could use them at any time, and overwrite
// them.
bool features_lose_buffers(Features features);

// Whether a public function may return its argument by way of branches and calls.
bool features_return_any_argument(Features features);

// MLIR text, on the arena. The second has only the feature `tensors`.
Str generate_with(Arena *arena, uint64_t seed, Features features);
Str generate_program(Arena *arena, uint64_t seed);

#endif
