#include "core/support/arena.h"

#include <stdint.h>
#include <stdlib.h>

// Under AddressSanitizer, memory is poisoned until it is handed out, with a gap after each object.
#ifdef ARENA_POISONS
#include <sanitizer/asan_interface.h>
enum { GAP_BYTES = 16 };
#else
#define ASAN_POISON_MEMORY_REGION(address, size) ((void)(address), (void)(size))
#define ASAN_UNPOISON_MEMORY_REGION(address, size) ((void)(address), (void)(size))
enum { GAP_BYTES = 0 };
#endif

enum { CHUNK_BYTES = 256 * 1024, LARGE_OBJECT_BYTES = CHUNK_BYTES / 4 };

struct Chunk {
  Chunk *next;
  size_t bytes; // With this header.
};

static Chunk *take_pooled(ChunkPool *pool) {
  Chunk *chunk = pool->chunks;
  pool->chunks = chunk->next;
  pool->bytes -= chunk->bytes;
  return chunk;
}

void chunk_pool_drain(ChunkPool *pool) {
  while (pool->chunks)
    free(take_pooled(pool));
}

static char *add_chunk(Arena *arena, size_t bytes) {
  guard_poll(arena->guard);
  guard_charge(arena->guard, bytes);
  bool pooled = bytes == CHUNK_BYTES && arena->pool && arena->pool->chunks;
  Chunk *chunk = pooled ? take_pooled(arena->pool) : malloc(bytes);
  if (!chunk) {
    guard_refund(arena->guard, bytes);
    guard_starve(arena->guard);
  }
  *chunk = (Chunk){arena->chunks, bytes};
  arena->chunks = chunk;
  ASAN_POISON_MEMORY_REGION(chunk + 1, bytes - sizeof(Chunk));
  return (char *)(chunk + 1);
}

static void drop_chunk(Arena *arena) {
  Chunk *chunk = arena->chunks;
  ChunkPool *pool = arena->pool;
  arena->chunks = chunk->next;
  guard_refund(arena->guard, chunk->bytes);
  if (!pool || chunk->bytes != CHUNK_BYTES || pool->bytes + CHUNK_BYTES > pool->byte_limit) {
    free(chunk);
    return;
  }
  ASAN_POISON_MEMORY_REGION(chunk + 1, CHUNK_BYTES - sizeof(Chunk));
  chunk->next = pool->chunks;
  pool->chunks = chunk;
  pool->bytes += CHUNK_BYTES;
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
      arena->next = add_chunk(arena, CHUNK_BYTES);
      arena->room = CHUNK_BYTES - sizeof(Chunk);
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
