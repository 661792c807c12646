// The limit `total_bytes`: what all requests and jobs hold together. Any thread may use it.
//
// Large holders are refused before small ones, and new requests before running jobs. So a shortage
// falls on those who cause it, and work that was accepted has room to run.
#ifndef BUFD_SERVER_MEMORY_H
#define BUFD_SERVER_MEMORY_H

#include "protocol/wire/response.h"

typedef struct Memory {
  size_t limit;
  size_t small_bytes; // Whoever holds no more than this is small.
  atomic_size_t used;
} Memory;

// The holder of a request is its connection. A job holds its request, arenas and unsent output.
typedef enum MemoryUse { MEMORY_FOR_REQUEST, MEMORY_FOR_JOB } MemoryUse;

// The default of a limit on this machine.
size_t limit_default(const LimitRow *row);

// Also makes libuv wait for memory where it would abort.
void memory_init(Memory *memory, size_t limit, size_t workers);

// Takes `bytes` for a holder that will then have `holding`, or returns false.
bool memory_take(Memory *memory, MemoryUse use, size_t bytes, size_t holding);
void memory_give(Memory *memory, size_t bytes);

// The error for a request or job that was refused when it needed `needed` in all.
RpcError memory_refusal(const Memory *memory, MemoryUse use, size_t needed);

#endif
