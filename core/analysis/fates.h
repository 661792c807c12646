// The two things that the model of memory knows of a buffer: where it may come from, and what may
// become of it. docs/memory.md explains both with examples.
#ifndef BUFD_CORE_ANALYSIS_FATES_H
#define BUFD_CORE_ANALYSIS_FATES_H

#include <stdbool.h>
#include <stdint.h>

// These pass from a buffer to all that it may become.
typedef uint32_t Origins;
enum {
  ORIGIN_HEAP = 1 << 0, // An allocation of this function, or one that a callee hands to it.
  ORIGIN_STACK = 1 << 1,
  ORIGIN_ARGUMENT = 1 << 2,
  ORIGIN_GLOBAL = 1 << 3, // One that can change.
  ORIGIN_CONSTANT = 1 << 4,
  ORIGIN_MEMORY = 1 << 5,  // It was loaded from a buffer, or made from an address or a tensor.
  ORIGIN_UNKNOWN = 1 << 6, // Unknown code gave it, so it may be anything which that code has seen.
  ORIGIN_SHIFTED = 1 << 7, // Its aligned pointer may differ from that of its allocation.

  ORIGIN_POOLED = 1 << 8,    // Deallocation has put it into a list, through which it will be freed.
  ORIGIN_TENSOR = 1 << 10,   // Bufferizing will choose it, so that no tensor sees it change.
  ORIGIN_UNSEEN = 1 << 11,   // It may be an allocation that has no node, and is no argument.
  ORIGIN_UNTRACED = 1 << 12, // It may be left by a callee, or unstated and no declaration's result.
  ORIGIN_BORROWED = 1 << 9,  // It may not be the function's to free, or to hand over.
  ORIGIN_RETYPED = 1 << 16,  // It may be or hold a box, though its type says not.

  // These matter only while `scanned` of the summaries has some:
  ORIGIN_COLLECTED = 1 << 13, // One of those globals, or a buffer that one may hold.
  ORIGIN_UNSCANNED = 1 << 14, // Any other global.
  ORIGIN_FOREIGN = 1 << 15, // Unknown code gave it. ORIGIN_UNKNOWN is also on what a global holds.
  ORIGINS_UNSCANNED = ORIGIN_UNSCANNED | ORIGIN_FOREIGN,

  ORIGINS_OUTSIDE = ORIGIN_ARGUMENT | ORIGIN_GLOBAL | ORIGIN_MEMORY | ORIGIN_UNKNOWN |
                    ORIGIN_POOLED | ORIGIN_TENSOR,
  ORIGINS_UNSTATED = ORIGIN_UNKNOWN | ORIGIN_TENSOR,
};

// These pass from a buffer to all that it may come from.
typedef uint32_t Fates;
enum {
  FATE_READ = 1 << 0,
  FATE_WRITTEN = 1 << 1,
  FATE_FREED = 1 << 2,
  FATE_FREED_INDIRECTLY = 1 << 3, // Other than by a plain free of a view of its allocation.
  FATE_HANDED_ON = 1 << 4,        // It becomes something other than a view.
  FATE_RETURNED = 1 << 5,
  FATE_RETURNED_INDIRECTLY = 1 << 6, // After it has been stored and loaded.

  // It is kept, and can be reached:
  FATE_HELD = 1 << 7,            // Through a buffer, an address, a tensor or a token in the graph.
  FATE_LENT = 1 << 8,            // By a function with no body, until the end of its region.
  FATE_SHARED = 1 << 9,          // Likewise, by an op whose effects are not all stated.
  FATE_DETACHED = 1 << 10,       // By a task or a transfer, until the end of the function.
  FATE_KEPT_BY_CALLER = 1 << 11, // Through an argument or a result.
  FATE_SCANNED = 1 << 12,        // At any time, through a global that a collector scans.
  FATE_LOST = 1 << 25,           // At any time, in any other way. It comes with FATE_SCANNED.
  FATE_ESCAPED = FATE_SCANNED | FATE_LOST,

  FATE_UNFINISHED = 1 << 13, // Detached, and that may not be over when the function returns.
  FATE_RETURNED_AS_TENSOR = 1 << 14, // Kept by the caller, to whom bufferizing will pass it.
  FATE_RELEASED = 1 << 15, // Freed if the function owns it. An allocation then has FATE_FREED too.
  FATE_WIDENED = 1 << 16,  // Its layout or address is looked at, or the rest of its allocation.
  FATE_LET_OUT = 1 << 17,  // Unseen or kept by the caller, and not just by way of a tensor.

  FATE_UNJOINED = 1 << 18, // Detached, and that may not be over when the thread's own region ends.
  FATE_TAG = 1 << 19,      // It is the tag of a transfer that its block does not wait for.

  // It is unfinished, by an op that is known to go on after it ends:
  FATE_RUNNING = 1 << 20,   // Nothing later in the function could wait for that.
  FATE_IN_TASK = 1 << 21,   // A wait for all tasks would end it.
  FATE_SIGNALLED = 1 << 22, // A wait for its tag, its token or its group would.

  // It may be freed as a tensor, as a dialect's own type or through a byte shift. None of those
  // has the address of its allocation.
  FATE_FREED_BLINDLY = 1 << 23,
  FATE_FREED_BY_CALLEE = 1 << 24, // The function that returns it may have freed it first.

  FATE_FREED_SHIFTED = 1 << 28, // Through a byte shift, even one that a ledger can follow.

  // A caller can reach it at another address, which that caller would take for a buffer's own.
  FATE_DISGUISED = 1 << 26,

  // What is returned after a load may hold buffers. Contents have all levels in one, so only this
  // tells whether it can be a box that was stored there.
  FATE_BOX_RETURNED = 1 << 27,

  FATES_STARTED = FATE_RUNNING | FATE_IN_TASK | FATE_SIGNALLED,
  FATES_CONCURRENT = FATE_SHARED | FATE_DETACHED, // Other code may use it at the same time.
  FATES_UNSEEN = FATE_LENT | FATE_SHARED | FATE_DETACHED | FATE_ESCAPED,
  FATES_KEPT = FATES_UNSEEN | FATE_HELD | FATE_KEPT_BY_CALLER,
  FATES_OUTLIVING = FATE_RETURNED | FATE_RETURNED_INDIRECTLY | FATE_KEPT_BY_CALLER | FATE_ESCAPED,
};

// What may be stored in a buffer, or loaded from it.
typedef uint32_t Holds;
enum { HOLDS_BUFFERS = 1 << 0, HOLDS_HANDLES = 1 << 1 };

// Tells whether any was new.
static inline bool add_flags(uint32_t *flags, uint32_t more) {
  bool grows = more & ~*flags;
  *flags |= more;
  return grows;
}

static inline bool add_flag(bool *flag, bool value) {
  bool grows = value && !*flag;
  *flag |= value;
  return grows;
}

#endif
