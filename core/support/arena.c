#include "core/support/arena.h"

#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>

// Under AddressSanitizer, memory is poisoned until it is handed out, with a gap after each object.
#ifdef ARENA_POISONS
#include <sanitizer/asan_interface.h>
enum { GAP_BYTES = 16 };
#else
#define ASAN_POISON_MEMORY_REGION(address, size) ((void)(address), (void)(size))
#define ASAN_UNPOISON_MEMORY_REGION(address, size) ((void)(address), (void)(size))
enum { GAP_BYTES = 0 };
#endif

// A job starts on small chunks. Once it is large it takes huge pages, which spare most page
// faults and misses of the TLB.
enum {
  SMALL_CHUNK_BYTES = 256 << 10,
  LARGE_OBJECT_BYTES = SMALL_CHUNK_BYTES / 4, // It gets a chunk of its own if it does not fit.
  HUGE_PAGE_BYTES = 2 << 20,
  HUGE_CHUNK_BYTES = 2 * HUGE_PAGE_BYTES,
  LARGE_JOB_BYTES = 4 * HUGE_CHUNK_BYTES,
};

struct Chunk {
  Chunk *next;
  size_t bytes; // With this header.
};

// Linux aligns a mapping to huge pages if it is a whole number of them.
static size_t mapped_bytes(size_t bytes) {
  return (bytes + HUGE_PAGE_BYTES - 1) & ~(size_t)(HUGE_PAGE_BYTES - 1);
}

static Chunk *new_chunk(size_t bytes) {
  if (bytes < HUGE_PAGE_BYTES)
    return malloc(bytes);
  void *memory =
      mmap(NULL, mapped_bytes(bytes), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED)
    return NULL;
  madvise(memory, bytes, MADV_HUGEPAGE);
  return memory;
}

static void free_chunk(Chunk *chunk) {
  if (chunk->bytes < HUGE_PAGE_BYTES) {
    free(chunk);
    return;
  }
  ASAN_UNPOISON_MEMORY_REGION(chunk, mapped_bytes(chunk->bytes));
  munmap(chunk, mapped_bytes(chunk->bytes));
}

// What a chunk of that size takes from the system.
static size_t footprint(size_t bytes) {
  return bytes < HUGE_PAGE_BYTES ? bytes : mapped_bytes(bytes);
}

// NULL if chunks of that size are not kept.
static Chunk **pooled_list(ChunkPool *pool, size_t bytes) {
  if (!pool || footprint(bytes) > pool->byte_limit)
    return NULL;
  return bytes == SMALL_CHUNK_BYTES ? &pool->small : bytes >= HUGE_PAGE_BYTES ? &pool->huge : NULL;
}

static Chunk *take_pooled(ChunkPool *pool, Chunk **link) {
  Chunk *chunk = *link;
  *link = chunk->next;
  pool->bytes -= footprint(chunk->bytes);
  return chunk;
}

void chunk_pool_shrink(ChunkPool *pool, size_t bytes) {
  while (pool->bytes > bytes)
    free_chunk(take_pooled(pool, pool->huge ? &pool->huge : &pool->small));
}

// If none fits, as much is given up as will be asked for, so the pool does not raise a job's peak.
static Chunk *reuse_chunk(ChunkPool *pool, size_t bytes) {
  Chunk **list = pooled_list(pool, bytes);
  for (Chunk **link = list; link && *link; link = &(*link)->next)
    if (footprint((*link)->bytes) == footprint(bytes))
      return take_pooled(pool, link);
  if (list && *list)
    chunk_pool_shrink(pool, pool->bytes > bytes ? pool->bytes - bytes : 0);
  return NULL;
}

static char *add_chunk(Arena *arena, size_t bytes) {
  guard_poll(arena->guard);
  guard_charge(arena->guard, bytes);
  Chunk *chunk = reuse_chunk(arena->pool, bytes);
  if (!chunk)
    chunk = new_chunk(bytes);
  if (!chunk) {
    guard_refund(arena->guard, bytes);
    guard_starve(arena->guard);
  }
  *chunk = (Chunk){arena->chunks, bytes};
  arena->chunks = chunk;
  ASAN_POISON_MEMORY_REGION(chunk + 1, bytes - sizeof(Chunk));
  return (char *)(chunk + 1);
}

// The newest chunk is always kept, since a loop that rewinds will want it again at once.
static void drop_chunk(Arena *arena) {
  Chunk *chunk = arena->chunks;
  ChunkPool *pool = arena->pool;
  arena->chunks = chunk->next;
  guard_refund(arena->guard, chunk->bytes);
  Chunk **list = pooled_list(pool, chunk->bytes);
  if (!list) {
    free_chunk(chunk);
    return;
  }
  chunk_pool_shrink(pool, pool->byte_limit - footprint(chunk->bytes));
  ASAN_POISON_MEMORY_REGION(chunk + 1, chunk->bytes - sizeof(Chunk));
  chunk->next = *list;
  *list = chunk;
  pool->bytes += footprint(chunk->bytes);
}

// Without a pool, a loop that rewinds would map and clear a huge chunk in every round.
static size_t next_chunk_bytes(const Arena *arena) {
  return arena->guard->bytes >= LARGE_JOB_BYTES && pooled_list(arena->pool, HUGE_CHUNK_BYTES)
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
