// Who calls the functions that plan-buffers runs on, and what planning a callee tells its callers.
// The records are on the scratch arena, and the lists that grow later are on the main one.
#ifndef BUFD_CORE_PASSES_PLAN_CALLS_H
#define BUFD_CORE_PASSES_PLAN_CALLS_H

#include "core/analysis/summaries.h"

// A clause about a function, and the op that shows it. Both are NULL if there is none.
typedef struct Obstacle {
  const char *reason;
  const Op *op;
} Obstacle;

typedef struct PlannedFunction {
  Op *op;
  OpVec calls;            // Those to it.
  OpVec workspaces;       // The allocations that its own calls have gained.
  Obstacle to_workspace;  // Why its callers cannot pass it an arena.
  Obstacle to_global;     // Why two of its runs may overlap.
  bool may_allocate;      // On the heap, once its copies are gone.
  bool leaves_heap_alone; // Neither it nor its callees allocate or free.

  const struct CalleeAccesses *accesses; // NULL until its copies are gone, or if it is not called.
} PlannedFunction;

typedef struct CallPlan {
  Summaries *summaries;
  VEC(PlannedFunction *) functions; // Those with a body. Callees come before their callers.
  PtrMap by_op;
  bool module_frees; // Some op in it frees a buffer.
} CallPlan;

// Obstacles are complete only `with_obstacles`.
CallPlan call_plan_new(Summaries *summaries, Op *const *functions, uint32_t count,
                       bool with_obstacles);

// NULL unless the op is a direct call of a function that is planned.
PlannedFunction *planned_callee(const CallPlan *calls, const Op *op);

// NULL unless the op is in a function that is planned.
PlannedFunction *planned_around(const CallPlan *calls, const Op *op);

// What the op itself may do to the heap: EFFECT_ALLOCATE, EFFECT_FREE or both.
Effects heap_effects(const CallPlan *calls, const Op *op);

// Sets `leaves_heap_alone` for the function as it is now.
void note_heap_effects(const CallPlan *calls, PlannedFunction *function);

// Whether one run of the op ends before the next starts, within one run of the function.
bool runs_in_sequence(const Op *op, const Op *function);

#endif
