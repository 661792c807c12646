#include "core/support/chunk.h"

#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>

// Linux aligns a mapping to huge pages if it is a whole number of them.
static size_t whole_pages(size_t bytes) {
  return (bytes + HUGE_PAGE_BYTES - 1) & ~(size_t)(HUGE_PAGE_BYTES - 1);
}

// What a chunk of that size takes from the system.
static size_t footprint(size_t bytes) {
  return bytes < HUGE_PAGE_BYTES ? bytes : whole_pages(bytes);
}

static void *take_from_system(size_t bytes) {
  if (bytes < HUGE_PAGE_BYTES)
    return malloc(bytes);
  void *memory =
      mmap(NULL, whole_pages(bytes), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED)
    return NULL;
  madvise(memory, bytes, MADV_HUGEPAGE);
  return memory;
}

static void unmap(void *memory, size_t bytes) {
  ASAN_UNPOISON_MEMORY_REGION(memory, bytes);
  munmap(memory, bytes);
}

static char *end_of(Chunk *run) {
  return (char *)run + run->bytes;
}

// Takes the last `bytes` of the run at `link`, which may be all of it.
static void *cut(ChunkPool *pool, Chunk **link, size_t bytes) {
  Chunk *run = *link;
  pool->bytes -= bytes;
  run->bytes -= bytes;
  if (!run->bytes)
    *link = run->next;
  return end_of(run);
}

static Chunk *take_small(ChunkPool *pool) {
  Chunk *chunk = pool->small;
  pool->small = chunk->next;
  pool->bytes -= SMALL_CHUNK_BYTES;
  return chunk;
}

void chunk_pool_shrink(ChunkPool *pool, size_t bytes) {
  while (pool->bytes > bytes && pool->huge) {
    size_t excess = whole_pages(pool->bytes - bytes);
    size_t piece = excess < pool->huge->bytes ? excess : pool->huge->bytes;
    unmap(cut(pool, &pool->huge, piece), piece);
  }
  while (pool->bytes > bytes)
    free(take_small(pool));
}

bool chunk_pool_keeps(const ChunkPool *pool, size_t bytes) {
  return pool && footprint(bytes) <= pool->byte_limit &&
         (bytes == SMALL_CHUNK_BYTES || bytes >= HUGE_PAGE_BYTES);
}

// From the shortest run that is long enough. If there is none, as much is given up as will be asked
// for, so that the pool does not raise a job's peak.
static void *take_pages(ChunkPool *pool, size_t bytes) {
  Chunk **best = NULL;
  for (Chunk **link = &pool->huge; *link; link = &(*link)->next)
    if ((*link)->bytes >= bytes && (!best || (*link)->bytes < (*best)->bytes))
      best = link;
  if (best)
    return cut(pool, best, bytes);
  if (pool->huge)
    chunk_pool_shrink(pool, pool->bytes > bytes ? pool->bytes - bytes : 0);
  return NULL;
}

static void *take_from_pool(ChunkPool *pool, size_t bytes) {
  if (!chunk_pool_keeps(pool, bytes))
    return NULL;
  if (bytes >= HUGE_PAGE_BYTES)
    return take_pages(pool, whole_pages(bytes));
  return pool->small ? take_small(pool) : NULL;
}

Chunk *chunk_take(ChunkPool *pool, size_t bytes) {
  Chunk *chunk = take_from_pool(pool, bytes);
  if (!chunk)
    chunk = take_from_system(bytes);
  if (!chunk)
    return NULL;
  ASAN_UNPOISON_MEMORY_REGION(chunk, sizeof *chunk);
  ASAN_POISON_MEMORY_REGION(chunk + 1, bytes - sizeof *chunk);
  *chunk = (Chunk){.bytes = bytes};
  return chunk;
}

static void join_with_next(Chunk *run) {
  Chunk *next = run->next;
  if (end_of(run) != (char *)next)
    return;
  *run = (Chunk){next->next, run->bytes + next->bytes};
  ASAN_POISON_MEMORY_REGION(next, sizeof *next);
}

static void give_pages(ChunkPool *pool, Chunk *run) {
  Chunk **link = &pool->huge, *before = NULL;
  for (; *link && (uintptr_t)*link < (uintptr_t)run; link = &(*link)->next)
    before = *link;
  run->next = *link;
  *link = run;
  join_with_next(run);
  if (before)
    join_with_next(before);
}

// The newest chunk is always kept, since a loop that rewinds will want it again at once.
void chunk_give(ChunkPool *pool, Chunk *chunk) {
  if (!chunk_pool_keeps(pool, chunk->bytes)) {
    if (chunk->bytes < HUGE_PAGE_BYTES)
      free(chunk);
    else
      unmap(chunk, whole_pages(chunk->bytes));
    return;
  }
  chunk->bytes = footprint(chunk->bytes);
  chunk_pool_shrink(pool, pool->byte_limit - chunk->bytes);
  ASAN_POISON_MEMORY_REGION(chunk + 1, chunk->bytes - sizeof *chunk);
  pool->bytes += chunk->bytes;
  if (chunk->bytes >= HUGE_PAGE_BYTES) {
    give_pages(pool, chunk);
  } else {
    chunk->next = pool->small;
    pool->small = chunk;
  }
}
