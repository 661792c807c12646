#include "server/memory.h"

#include "server/resources.h"

#include <stdlib.h>
#include <uv.h>

enum { SMALL_BYTES = 16 << 20, REALLOC_TRIES = 500, REALLOC_PAUSE_MS = 10 };

// How many eighths of the limit may be in use once a holder has been served.
static const struct {
  size_t large, small;
} shares[] = {[MEMORY_FOR_REQUEST] = {4, 7}, [MEMORY_FOR_JOB] = {6, 8}};

size_t limit_default(const LimitRow *row) {
  return row->fallback ? row->fallback : usable_memory_bytes() / 4 * 3;
}

// libuv aborts if it cannot grow its table of descriptors. Jobs soon give memory back.
static void *realloc_with_retries(void *block, size_t bytes) {
  for (int tries = 1;; tries++) {
    void *grown = realloc(block, bytes);
    if (grown)
      return grown;
    if (tries == REALLOC_TRIES)
      return NULL;
    uv_sleep(REALLOC_PAUSE_MS);
  }
}

void memory_init(Memory *memory, size_t limit, size_t workers) {
  // The last eighth has room for a small job on every worker.
  size_t share = limit / 8 / workers;
  *memory = (Memory){.limit = limit, .small_bytes = share < SMALL_BYTES ? share : SMALL_BYTES};
  uv_replace_allocator(malloc, realloc_with_retries, calloc, free);
}

static size_t ceiling(const Memory *memory, MemoryUse use, size_t holding) {
  return memory->limit * (holding > memory->small_bytes ? shares[use].large : shares[use].small) /
         8;
}

bool memory_take(Memory *memory, MemoryUse use, size_t bytes, size_t holding) {
  size_t most = ceiling(memory, use, holding);
  size_t used = atomic_load(&memory->used);
  do {
    if (used + bytes > most)
      return false;
  } while (!atomic_compare_exchange_weak(&memory->used, &used, used + bytes));
  return true;
}

void memory_give(Memory *memory, size_t bytes) {
  atomic_fetch_sub(&memory->used, bytes);
}

RpcError memory_refusal(const Memory *memory, MemoryUse use, size_t needed) {
  RpcError error = rpc_limit_error(LIMIT_TOTAL_BYTES, memory->limit);
  if (needed > ceiling(memory, use, needed)) // It would not fit an idle daemon either.
    error.code = RPC_LIMIT;
  return error;
}
