// memcpy, memset and qsort for sizes that the input decides. They work in pieces and poll between
// them, so a job can be cancelled in the middle. Pointers may be NULL where the size is 0.
#ifndef BUFD_CORE_SUPPORT_BULK_H
#define BUFD_CORE_SUPPORT_BULK_H

#include "core/support/guard.h"

// A loop over bytes takes about a millisecond for this many.
enum { BULK_PIECE_BYTES = 1 << 20 };

// For a loop whose steps are too small to poll in each. `position` grows by one.
static inline void bulk_poll(Guard *guard, size_t position) {
  if (position % BULK_PIECE_BYTES == 0)
    guard_poll(guard);
}

static inline size_t bulk_piece(size_t bytes_left) {
  return bytes_left < BULK_PIECE_BYTES ? bytes_left : BULK_PIECE_BYTES;
}

// These return `to`.
void *bulk_copy(Guard *guard, void *to, const void *from, size_t bytes);
void *bulk_zero(Guard *guard, void *to, size_t bytes);

struct Arena;

// Takes nothing lasting from `scratch`.
void bulk_sort(struct Arena *scratch, void *items, size_t count, size_t size,
               int (*compare)(const void *, const void *));

#endif
