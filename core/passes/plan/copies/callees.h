// What a call does to each buffer that it is given, beyond the reads and writes of its summary.
// With this, a call of a function that only wraps an op is planned as that op would be.
#ifndef BUFD_CORE_PASSES_PLAN_COPIES_CALLEES_H
#define BUFD_CORE_PASSES_PLAN_COPIES_CALLEES_H

#include "core/passes/plan/copies/accesses.h"

typedef struct CalleeArgument {
  bool takes_any_view; // Any buffer of its type will do, whatever its strides and its alignment.
  bool is_in_step;     // It is read only as MEMORY_IN_STEP says, so it may be the target too.
} CalleeArgument;

typedef struct CalleeAccesses {
  // The one argument that is written, if all of it is before any of it is read. Or NO_INDEX.
  int32_t target;
  CalleeArgument *arguments;
} CalleeAccesses;

// On the main arena.
const CalleeAccesses *describe_callee(const CallPlan *calls, Op *function);

// NULL for an op that is no call, and for a callee that has not been described.
const CalleeAccesses *accesses_of_callee(const CallPlan *calls, const Op *op);

// Whether the operand may have any strides and any alignment that its type allows.
bool use_takes_any_view(const CallPlan *calls, const Use *use);

#endif
