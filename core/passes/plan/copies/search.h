// Searches among the accesses of one storage. Each walks the list if the answer is near, and
// otherwise asks an index, which the storage then keeps up to date.
#ifndef BUFD_CORE_PASSES_PLAN_COPIES_SEARCH_H
#define BUFD_CORE_PASSES_PLAN_COPIES_SEARCH_H

#include "core/passes/plan/copies/accesses.h"

// For a walk that no index can spare. Counts one more of its `steps`, and past SEARCH_LIMIT draws
// on the storage's fuel. Once that is spent it sets `met_bound` and says no.
bool search_may_step(Accesses *accesses, Storage *storage, uint32_t *steps);

// The last access whose op starts before `position`, or NULL. `near` may be NULL, for the front.
MemoryAccess *last_access_before(Accesses *accesses, Storage *storage, MemoryAccess *near,
                                 Position position);

// The last write before an access that is the first of its op, or NULL.
const MemoryAccess *last_write_before(Accesses *accesses, const MemoryAccess *read);

typedef struct AccessQuery {
  const MemoryAccess *first; // May be NULL.
  Position until;
  const Value *view; // If not NULL, accesses that are disjoint from it do not count.
  bool only_writes;
  bool (*is_excused)(const void *data, const MemoryAccess *access); // May be NULL.
  const void *data;
} AccessQuery;

// Whether an access counts, from `first` to the last whose op starts by `until`. Yes when in doubt.
bool has_access(Accesses *accesses, AccessQuery query);

// For access_link and access_unlink.
void search_add(MemoryAccess *access);
void search_remove(const MemoryAccess *access);

#endif
