// The pieces of memory that arenas are made of, and a pool that keeps released ones. A pool belongs
// to one thread at a time.
#ifndef BUFD_CORE_SUPPORT_CHUNK_H
#define BUFD_CORE_SUPPORT_CHUNK_H

#include <stdbool.h>
#include <stddef.h>

// GCC and Clang tell of AddressSanitizer in different ways.
#if defined(__SANITIZE_ADDRESS__)
#define ARENA_POISONS
#elif defined(__has_feature)
#if __has_feature(address_sanitizer)
#define ARENA_POISONS
#endif
#endif

#ifdef ARENA_POISONS
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(address, size) ((void)(address), (void)(size))
#define ASAN_UNPOISON_MEMORY_REGION(address, size) ((void)(address), (void)(size))
#endif

// A pool keeps chunks of the first size, and those of the second or more.
enum { SMALL_CHUNK_BYTES = 256 << 10, HUGE_PAGE_BYTES = 2 << 20 };

typedef struct Chunk {
  struct Chunk *next;
  size_t bytes; // With this header.
} Chunk;

// Keeps up to `byte_limit`, so that a worker's next job takes no page faults.
typedef struct ChunkPool {
  size_t byte_limit;
  size_t bytes;
  Chunk *small;
  Chunk *huge; // Runs of huge pages, by address. No two touch.
} ChunkPool;

// In these three, `pool` may be NULL.
bool chunk_pool_keeps(const ChunkPool *pool, size_t bytes);
// All but the header is poisoned. NULL if the system has no memory.
Chunk *chunk_take(ChunkPool *pool, size_t bytes);
void chunk_give(ChunkPool *pool, Chunk *chunk);

// Frees memory until the pool holds no more than `bytes`.
void chunk_pool_shrink(ChunkPool *pool, size_t bytes);
static inline void chunk_pool_drain(ChunkPool *pool) {
  chunk_pool_shrink(pool, 0);
}

#endif
