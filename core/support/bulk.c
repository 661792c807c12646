#include "core/support/bulk.h"

#include "core/support/arena.h"

#include <stdlib.h>

void *bulk_copy(Guard *guard, void *to, const void *from, size_t bytes) {
  for (size_t done = 0; done < bytes; done += BULK_PIECE_BYTES) {
    if (done)
      guard_poll(guard);
    memcpy((char *)to + done, (const char *)from + done, bulk_piece(bytes - done));
  }
  return to;
}

void *bulk_zero(Guard *guard, void *to, size_t bytes) {
  for (size_t done = 0; done < bytes; done += BULK_PIECE_BYTES) {
    guard_poll(guard);
    memset((char *)to + done, 0, bulk_piece(bytes - done));
  }
  return to;
}

// qsort cannot be left half way, as it holds memory. So it gets short runs, which are merged here.
void bulk_sort(Arena *scratch, void *items, size_t count, size_t size,
               int (*compare)(const void *, const void *)) {
  enum { LONGEST_RUN = 1 << 14 };
  if (count <= LONGEST_RUN) {
    if (count > 1)
      qsort(items, count, size, compare);
    return;
  }
  size_t half = count / 2;
  char *to = items, *right = to + half * size, *end = to + count * size;
  bulk_sort(scratch, to, half, size, compare);
  bulk_sort(scratch, right, count - half, size, compare);
  ArenaMark mark = arena_mark(scratch);
  for (char *left = arena_copy(scratch, items, half * size); to < right; to += size) {
    guard_poll(scratch->guard);
    char **least = right < end && compare(right, left) < 0 ? &right : &left;
    memcpy(to, *least, size);
    *least += size;
  }
  arena_rewind(scratch, mark);
}
