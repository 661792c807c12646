// Whether a caller could tell the result of a call from a copy of it, as here:
//
//   %tail = call @tail(%a)        // returns a view of its argument
//   memref.store %x, %tail[%c0]
//   %y = memref.load %a[%c2]      // sees the store only if %tail is that view
//
// Deallocation asks before it clones a result, and buffer-results-to-out-params before it copies
// one.
#ifndef BUFD_CORE_ANALYSIS_SHARING_H
#define BUFD_CORE_ANALYSIS_SHARING_H

#include "core/analysis/lifetimes.h"

// What the module's own code does with a function's results.
typedef struct Callers {
  bool exist;
  bool widen; // See FATE_WIDENED.
} Callers;

// Whether the buffer is widened, here or by other code that it reaches.
static inline bool node_is_widened(const BufferNode *node, Callers callers) {
  return (node->fates & (FATE_WIDENED | FATE_ESCAPED)) ||
         (callers.widen && (node->fates & FATE_RETURNED)) ||
         (callers.exist && (node->fates & FATES_OUTLIVING & ~(Fates)FATE_RETURNED));
}

// By the id of a call's result: whether it may share memory in a way that shows, also to the
// function's own callers. On the scratch arena.
const bool *find_shown_sharing(const Lifetimes *lifetimes, Callers callers);

// Whether a result may be memory that the caller, or unknown code, can also reach in another way.
static inline bool result_may_share(const ResultSummary *result) {
  return result->origins & (ORIGIN_ARGUMENT | ORIGIN_GLOBAL | ORIGIN_MEMORY | ORIGIN_UNKNOWN) ||
         ((result->origins & ORIGIN_TENSOR) && (result->origins & ORIGIN_BORROWED)) ||
         (result->fates & (FATE_KEPT_BY_CALLER | FATES_UNSEEN));
}

#endif
