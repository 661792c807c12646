// Keeps objects of one kind side by side on an arena, so that a sweep over them fetches nothing
// else. A zeroed slab is empty. The arena must not be rewound past its objects while it is in use.
#ifndef BUFD_CORE_SUPPORT_SLAB_H
#define BUFD_CORE_SUPPORT_SLAB_H

#include "core/support/arena.h"

typedef struct Slab {
  char *next;
  size_t room, taken;
} Slab;

// Makes room for at least `bytes`.
void slab_grow(Arena *arena, Slab *slab, size_t bytes);

// Uninitialised memory. `bytes` is a multiple of ARENA_ALIGNMENT.
static inline void *slab_alloc_raw(Arena *arena, Slab *slab, size_t bytes) {
  if (bytes > slab->room || !slab->next)
    slab_grow(arena, slab, bytes);
  char *memory = slab->next;
  slab->next += bytes;
  slab->room -= bytes;
  return memory;
}

#define SLAB_NEW(arena, slab, T) ((T *)memset(slab_alloc_raw(arena, slab, sizeof(T)), 0, sizeof(T)))

#endif
