// The bytes that a function's allocations hold at each position, if each were freed after its last
// access. It keeps a rewrite that lengthens one lifetime from raising the peak.
#ifndef BUFD_CORE_PASSES_PLAN_COPIES_HEADROOM_H
#define BUFD_CORE_PASSES_PLAN_COPIES_HEADROOM_H

#include "core/passes/plan/copies/accesses.h"

typedef struct Headroom Headroom;

// An interval is empty if it starts after its end.
typedef struct LifetimeChange {
  const Storage *storage;
  Interval from, to;
} LifetimeChange;

Headroom *headroom_of(const Accesses *accesses);

// When a storage would be allocated and freed, if this were its last access.
Interval held_until(const Headroom *headroom, const MemoryAccess *last);

// Records both changes if the peak stays within what it was at first, and tells whether it does.
// Takes logarithmic time.
bool headroom_allows(Headroom *headroom, LifetimeChange shorter, LifetimeChange longer);

#endif
