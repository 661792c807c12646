// The one way in which a job stops early: errors, the memory budget, cancellation and the nesting
// limit all unwind to the innermost guard_run with longjmp. That is safe because arenas own all
// that a job holds, so code under a guard must never hold malloc'd memory, a lock or a descriptor
// across a call that can stop.
//
// A guard belongs to one thread. Other threads may only store to the flag behind `interrupt`.
#ifndef BUFD_CORE_SUPPORT_GUARD_H
#define BUFD_CORE_SUPPORT_GUARD_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

typedef enum StopReason {
  STOP_NONE,
  STOP_ERROR, // The input is at fault, and a diagnostic has said why.
  STOP_MEMORY,
  STOP_NESTING,
  STOP_CANCELLED,
} StopReason;

enum { DEFAULT_NESTING_LIMIT = 128 };
#define DEFAULT_BYTE_LIMIT ((size_t)8 << 30)

typedef struct Guard {
  size_t byte_limit;
  unsigned nesting_limit;
  const atomic_int *interrupt; // A StopReason, stored by any thread. May be NULL.
  // Asked before `peak_bytes` grows by `bytes`, for a budget that jobs share. May be NULL.
  bool (*may_grow)(void *data, size_t bytes);
  void *data;

  size_t bytes, peak_bytes;
  bool starved; // STOP_MEMORY came from the system, not from a budget.
  unsigned nesting;
  struct GuardFrame *frame;
} Guard;

// Runs `body` and tells why it stopped. Calls may nest.
StopReason guard_run(Guard *guard, void (*body)(void *), void *data);

// Runs `body` and returns false if it stopped with STOP_ERROR. Any other stop unwinds further.
bool guard_try(Guard *guard, void (*body)(void *), void *data);

_Noreturn void guard_stop(Guard *guard, StopReason reason);
// For when malloc has failed.
_Noreturn void guard_starve(Guard *guard);

// Counts bytes against the budget, and stops the job if they do not fit.
void guard_charge(Guard *guard, size_t bytes);
void guard_refund(Guard *guard, size_t bytes);

// Call this in every loop whose length the input decides. It costs one load.
static inline void guard_poll(Guard *guard) {
  if (!guard->interrupt)
    return;
  int reason = atomic_load_explicit(guard->interrupt, memory_order_relaxed);
  if (reason != STOP_NONE)
    guard_stop(guard, (StopReason)reason);
}

#endif
