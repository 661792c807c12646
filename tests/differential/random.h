// Seeded random numbers that are the same on every machine.
#ifndef BUFD_TESTS_DIFFERENTIAL_RANDOM_H
#define BUFD_TESTS_DIFFERENTIAL_RANDOM_H

#include "core/support/table.h"

// From 0 to `limit` - 1. Any state will do as a seed.
static inline uint32_t random_below(uint64_t *state, uint32_t limit) {
  *state += 0x632BE59BD9B4E019U;
  return (uint32_t)((hash_mix(hash_mix(hash_mix(0, *state), 1), 2) >> 32) * limit >> 32);
}

#endif
