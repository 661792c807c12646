// Bump allocation, charged to a guard. Allocation never returns NULL: it stops the job instead.
// An arena and its pool belong to one thread at a time.
#ifndef BUFD_CORE_SUPPORT_ARENA_H
#define BUFD_CORE_SUPPORT_ARENA_H

#include "core/support/bulk.h"
#include "core/support/chunk.h"
#include "core/support/guard.h"

#include <stddef.h>
#include <string.h>

// Initialise with `guard`, and `pool` if there is one; the rest starts as zero.
typedef struct Arena {
  Guard *guard;
  ChunkPool *pool;
  Chunk *chunks;
  char *next;
  size_t room;
} Arena;

enum { ARENA_ALIGNMENT = 8 };

void *arena_alloc_slow(Arena *arena, size_t size);

// Uninitialised memory.
static inline void *arena_alloc_raw(Arena *arena, size_t size) {
#ifndef ARENA_POISONS
  if (size < arena->room) {
    size_t rounded = (size + ARENA_ALIGNMENT - 1) & ~(size_t)(ARENA_ALIGNMENT - 1);
    char *memory = arena->next;
    arena->next += rounded;
    arena->room -= rounded;
    return memory;
  }
#endif
  return arena_alloc_slow(arena, size);
}

// Zeroed memory for `count` items.
static inline void *arena_alloc(Arena *arena, size_t count, size_t size) {
  size_t bytes = 0;
  if (__builtin_mul_overflow(count, size, &bytes))
    guard_stop(arena->guard, STOP_MEMORY);
  void *memory = arena_alloc_raw(arena, bytes);
  return bytes < BULK_PIECE_BYTES ? memset(memory, 0, bytes)
                                  : bulk_zero(arena->guard, memory, bytes);
}

#define ARENA_NEW(arena, T) ((T *)arena_alloc(arena, 1, sizeof(T)))
#define ARENA_ARRAY(arena, T, count) ((T *)arena_alloc(arena, count, sizeof(T)))

// `source` may be NULL when `size` is 0.
void *arena_copy(Arena *arena, const void *source, size_t size);

// Rewinding frees all that was allocated since the mark, including the growth of older vectors.
typedef struct ArenaMark {
  Chunk *chunks;
  char *next;
  size_t room;
} ArenaMark;

static inline ArenaMark arena_mark(const Arena *arena) {
  return (ArenaMark){arena->chunks, arena->next, arena->room};
}
void arena_rewind(Arena *arena, ArenaMark mark);

// Frees everything. The arena can be used again.
void arena_release(Arena *arena);

#endif
