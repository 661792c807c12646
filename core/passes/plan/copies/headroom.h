// The bytes that a function's allocations hold at each position, if each were freed after its last
// touch. It keeps a rewrite that lengthens one lifetime from raising the peak.
#ifndef BUFD_CORE_PASSES_PLAN_COPIES_HEADROOM_H
#define BUFD_CORE_PASSES_PLAN_COPIES_HEADROOM_H

#include "core/passes/plan/copies/touches.h"

typedef struct Headroom Headroom;

// An allocation's positions, both included. Empty if `first` is greater.
typedef struct Stay {
  uint32_t first, last;
} Stay;

typedef struct StayChange {
  const Storage *storage;
  Stay from, to;
} StayChange;

Headroom *headroom_of(const Touches *touches);

// The stay of a storage if this were its last touch.
Stay stay_until(const Touch *last);

// Records both changes if the peak stays within what it was at first, and tells whether it does.
// Takes logarithmic time.
bool headroom_allows(Headroom *headroom, StayChange shorter, StayChange longer);

#endif
