// Described ops that stand for built-in ones. A program with twins must print the same under every
// pipeline, and compile to the same text unless a pass knows more of an op than a description says.
#ifndef BUFD_TESTS_DIFFERENTIAL_TWINS_H
#define BUFD_TESTS_DIFFERENTIAL_TWINS_H

#include "core/ir/op.h"

typedef uint32_t Twins; // A bit for each.

Twins twins_choose(uint64_t seed);
Twins twins_exact_under(Str passes);

// On a context that has made no op yet.
void twins_describe(Context *ctx, Twins chosen);

// Returns how many ops it replaced.
uint32_t twins_put(Context *ctx, Op *root, Twins chosen);
void twins_remove(Context *ctx, Op *root);

#endif
