// The order of ops, kept up to date while ops are added and moved up within their blocks. All of it
// lives on the scratch arena.
#ifndef BUFD_CORE_PASSES_EMPTY_TENSORS_SCHEDULE_H
#define BUFD_CORE_PASSES_EMPTY_TENSORS_SCHEDULE_H

#include "core/ir/walk.h"

typedef struct Slot {
  uint64_t position; // Grows along a block, with gaps.
  uint32_t effects;  // How many earlier ops have an effect.
  uint32_t accesses; // How many of them may reach a buffer that another op calls `restrict`.
  uint32_t attempt;  // The last attempt that chose to move the op.
  uint32_t spent;    // The steps that searches have taken at its expense.
} Slot;

typedef struct Schedule {
  Context *ctx;
  VEC(Slot) slots;     // By op id.
  PtrMap graphs;       // By region.
  uint32_t free_steps; // That the search at hand may still take at no op's expense.
  bool met_bound;      // A search has given up since this was last cleared.
  uint32_t attempt;
} Schedule;

// `root` has just been numbered.
Schedule schedule_of(Context *ctx, Op *root);

// Takes a step that looks at `op`. Each op pays for a few, so a search that is repeated too often
// fails without harm to those in other code.
bool schedule_spend(Schedule *schedule, const Op *op);

// Whether an op between the two, which are in one block, may reach a `restrict` buffer.
bool schedule_has_access_between(const Schedule *schedule, const Op *first, const Op *last);

// Makes the operands of `op`, from the second on, available before `point`. To do so it may move up
// ops of the block `within`. If it fails, nothing has changed.
bool schedule_provide(Schedule *schedule, const Op *op, Op *point, const Block *within);

// Gives ids and slots to the new ops just before `point`.
void schedule_adopt(Schedule *schedule, Op *point);

#endif
