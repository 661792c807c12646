#include "core/support/vec.h"

void *vec_grow(Arena *arena, const void *items, uint32_t *capacity, size_t item_size) {
  if (*capacity > UINT32_MAX / 2)
    guard_stop(arena->guard, STOP_MEMORY);
  uint32_t grown = *capacity ? *capacity * 2 : 4;
  void *moved = arena_alloc_raw(arena, grown * item_size);
  bulk_copy(arena->guard, moved, items, *capacity * item_size);
  *capacity = grown;
  return moved;
}
