#include "core/support/arena.h"

#include <stdint.h>

// Under AddressSanitizer, memory is poisoned until it is handed out, with a gap after each object.
#ifdef ARENA_POISONS
enum { GAP_BYTES = 16 };
#else
enum { GAP_BYTES = 0 };
#endif

// A job starts on small chunks. Once it is large it takes huge pages, which spare most page
// faults and misses of the TLB.
enum {
  LARGE_OBJECT_BYTES = SMALL_CHUNK_BYTES / 4, // It gets a chunk of its own if it does not fit.
  HUGE_CHUNK_BYTES = 2 * HUGE_PAGE_BYTES,
  LARGE_JOB_BYTES = 4 * HUGE_CHUNK_BYTES,
};

static char *add_chunk(Arena *arena, size_t bytes) {
  guard_poll(arena->guard);
  guard_charge(arena->guard, bytes);
  Chunk *chunk = chunk_take(arena->pool, bytes);
  if (!chunk) {
    guard_refund(arena->guard, bytes);
    guard_starve(arena->guard);
  }
  chunk->next = arena->chunks;
  arena->chunks = chunk;
  return (char *)(chunk + 1);
}

static void drop_chunk(Arena *arena) {
  Chunk *chunk = arena->chunks;
  arena->chunks = chunk->next;
  guard_refund(arena->guard, chunk->bytes);
  chunk_give(arena->pool, chunk);
}

// Without a pool, a loop that rewinds would map and clear a huge chunk in every round.
static size_t next_chunk_bytes(const Arena *arena) {
  return arena->guard->bytes >= LARGE_JOB_BYTES && chunk_pool_keeps(arena->pool, HUGE_CHUNK_BYTES)
             ? HUGE_CHUNK_BYTES
             : SMALL_CHUNK_BYTES;
}

void *arena_alloc_slow(Arena *arena, size_t size) {
  if (size > SIZE_MAX / 2)
    guard_stop(arena->guard, STOP_MEMORY);
  size_t rounded = (size + GAP_BYTES + ARENA_ALIGNMENT - 1) & ~(size_t)(ARENA_ALIGNMENT - 1);
  char *memory = NULL;
  if (rounded > LARGE_OBJECT_BYTES && rounded >= arena->room) {
    memory = add_chunk(arena, sizeof(Chunk) + rounded);
  } else {
    if (rounded >= arena->room) {
      size_t bytes = next_chunk_bytes(arena);
      arena->next = add_chunk(arena, bytes);
      arena->room = bytes - sizeof(Chunk);
    }
    memory = arena->next;
    arena->next += rounded;
    arena->room -= rounded;
  }
  ASAN_UNPOISON_MEMORY_REGION(memory, size);
  return memory;
}

void *arena_copy(Arena *arena, const void *source, size_t size) {
  void *copy = arena_alloc_raw(arena, size);
  if (size >= BULK_PIECE_BYTES)
    return bulk_copy(arena->guard, copy, source, size);
  return size ? memcpy(copy, source, size) : copy;
}

void arena_rewind(Arena *arena, ArenaMark mark) {
  while (arena->chunks != mark.chunks)
    drop_chunk(arena);
  arena->next = mark.next;
  arena->room = mark.room;
  ASAN_POISON_MEMORY_REGION(mark.next, mark.room);
}

void arena_release(Arena *arena) {
  arena_rewind(arena, (ArenaMark){0});
}
