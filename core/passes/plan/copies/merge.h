// Making the source and the target of an op the same memory. A run is the accesses of one storage
// from one that starts it afresh to the last before it is dead. Either the run that ends in the
// source moves into the target, or the run that starts in the target moves into the source.
#ifndef BUFD_CORE_PASSES_PLAN_COPIES_MERGE_H
#define BUFD_CORE_PASSES_PLAN_COPIES_MERGE_H

#include "core/passes/plan/copies/headroom.h"

// `source` is an access of the op with MEMORY_IN_STEP. If this succeeds, a copy has nothing left to
// do.
bool merge_source_and_target(Accesses *accesses, Headroom *headroom, Overwrite *overwrite,
                             MemoryAccess *source);

#endif
