// The stages of plan-buffers that decide where buffers live. They share one analysis, taken before
// any of them runs: they move and erase only allocations and frees, which leaves it true enough.
#ifndef BUFD_CORE_PASSES_PLAN_MEMORY_H
#define BUFD_CORE_PASSES_PLAN_MEMORY_H

#include "core/analysis/lifetimes.h"
#include "core/buffers/bytes.h"
#include "core/ir/edit.h"
#include "core/passes/plan/calls.h"

// An op that does nothing but allocate one buffer on the heap.
typedef struct Allocation {
  Op *op;
  const Lifetime *lifetime;
  Op *release; // Its only free, if that is in its block.

  // The first and last op of its block that hold a use of it, or NULL where that is not known.
  Op *first_user, *last_user;

  struct Allocation *next_dying; // See MemoryPlan.dying.
} Allocation;

typedef VEC(Allocation *) AllocationVec;

typedef struct MemoryPlan {
  Context *ctx;
  const CallPlan *calls;
  const Lifetimes *lifetimes;
  const DataLayout *layout;
  Allocation **of_op; // By id. NULL for other ops.
  Allocation **dying; // By op id: a list of the buffers that can be reused after it.
} MemoryPlan;

// In the order of the option's choices.
typedef enum ArenaHome {
  ARENA_IN_HEAP,
  ARENA_IN_GLOBAL,
  ARENA_IN_ARGUMENT,
  ARENA_IN_TYPED_GLOBALS,
} ArenaHome;

typedef struct ArenaOptions {
  bool arena, across_calls;
  int home; // An ArenaHome.
  int64_t max_bytes, search_effort;
} ArenaOptions;

MemoryPlan memory_plan_new(const CallPlan *calls, Op *function);

// Erases the function's unused allocations, and moves the others and their frees next to their
// users. Gives them in the order of the text.
AllocationVec place_tightly(const MemoryPlan *plan);

// The op of its block after which its memory can be reused, or NULL.
Op *allocation_death(const Allocation *allocation);

// Fills in MemoryPlan.dying.
void note_deaths(const MemoryPlan *plan, AllocationVec allocations);

// Lets allocations take over dead buffers of their type, wherever that cannot raise the peak.
void reuse_dead_buffers(const MemoryPlan *plan, Op *function, AllocationVec allocations);

// Packs static temporaries, and fails the job unless they fit as the options ask. The function's
// callers must be packed later, since their calls may gain a workspace.
void pack_arenas(const MemoryPlan *plan, PlannedFunction *function, AllocationVec allocations,
                 const ArenaOptions *options);

// Packs temporaries of dynamic size, wherever that cannot raise the peak.
void pool_dynamic_buffers(const MemoryPlan *plan, Op *function, AllocationVec allocations);

void erase_frees(OpVec frees);

#endif
