// Loops over a vector of pointers whose length the input decides. They poll for cancellation, and
// fetch objects some steps before their turn, since those of a large module are in no cache.
#ifndef BUFD_CORE_SUPPORT_SWEEP_H
#define BUFD_CORE_SUPPORT_SWEEP_H

#include "core/support/vec.h"

enum { SWEEP_LEAD = 16 };

static inline bool sweep_step(Guard *guard, const void *upcoming) {
  guard_poll(guard);
  __builtin_prefetch(upcoming);
  __builtin_prefetch((const char *)upcoming + 64);
  return true;
}

// A macro's argument is a name here, which cannot take parentheses.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define SWEEP(i, guard, vec)                                                                       \
  for (uint32_t i = 0;                                                                             \
       i < (vec).count &&                                                                          \
       sweep_step(guard, (vec).items[(vec).count - i > SWEEP_LEAD ? i + SWEEP_LEAD : i]);          \
       i++)
#define SWEEP_BACK(i, guard, vec)                                                                  \
  for (uint32_t i = (vec).count;                                                                   \
       i-- > 0 && sweep_step(guard, (vec).items[i >= SWEEP_LEAD ? i - SWEEP_LEAD : i]);)
// NOLINTEND(bugprone-macro-parentheses)

#endif
