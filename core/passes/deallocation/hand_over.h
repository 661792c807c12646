// What a function returns of its pools, and of the arguments that it may free.
#ifndef BUFD_CORE_PASSES_DEALLOCATION_HAND_OVER_H
#define BUFD_CORE_PASSES_DEALLOCATION_HAND_OVER_H

#include "core/passes/deallocation/deallocation.h"
#include "core/passes/deallocation/pool_code.h"

// Whether it is an argument that the function may free, and may also return.
bool is_argument_given_back(const BufferGraph *graph, const BufferNode *node);

// Fills in `own_results`, before any result is disowned.
void find_own_results(Deallocation *pass);

// Makes such results the caller's, or clones them. By node index, `ending` has the pools that may
// have the buffer and end with the function, or NULL; their ends must be emitted afterwards. Tells
// whether it has used the ledger.
bool hand_over_results(Deallocation *pass, const BufferGraph *graph, const PoolVec *const *ending);

#endif
