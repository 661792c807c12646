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
} Slot;

typedef struct Schedule {
  Context *ctx;
  VEC(Slot) slots; // By op id.
  PtrMap graphs;   // By region.
  uint64_t budget; // The steps that searches may still take.
  uint32_t attempt;
} Schedule;

// `root` has just been numbered.
Schedule schedule_of(Context *ctx, Op *root);

// Takes one step from the budget. False if there is none left.
bool schedule_spend(Schedule *schedule);

// Whether an op between the two, which are in one block, may reach a `restrict` buffer.
bool schedule_has_access_between(const Schedule *schedule, const Op *first, const Op *last);

// Makes the operands of `op`, from the second on, available before `point`, with room for `room`
// new ops there. To do so it may move up ops of the block `within`. If it fails, nothing has
// changed.
bool schedule_provide(Schedule *schedule, const Op *op, Op *point, const Block *within,
                      uint32_t room);

// Gives ids and slots to the new ops just before `point`.
void schedule_adopt(Schedule *schedule, Op *point);

#endif
