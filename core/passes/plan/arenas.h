// What packing a function's arenas shares with checking them against max-bytes.
#ifndef BUFD_CORE_PASSES_PLAN_ARENAS_H
#define BUFD_CORE_PASSES_PLAN_ARENAS_H

#include "core/passes/plan/memory.h"
#include "core/passes/plan/packing.h"

// The buffers of one arena. `items` goes in step with `values`.
typedef struct Group {
  const Attr *memory_space;
  ValueVec values;
  VEC(PackedItem) items;
  int64_t bytes, alignment;

  // The ops of the entry block that it is allocated before and freed after. With no `last`, it is
  // freed wherever the function ends.
  Op *first, *last;
  bool is_deallocated; // The function has its frees already.
} Group;

// A temporary on the heap that no arena holds.
typedef struct LeftOut {
  const Value *value;
  const char *reason;
} LeftOut;

typedef struct Packer {
  Context *ctx;
  const MemoryPlan *plan;

  Op *function;
  int64_t max_bytes, search_effort;
  VEC(Group *) groups;
  PtrMap group_of_space, votes;
  VEC(LeftOut) left_out;
} Packer;

// If the arena is too large, emits an error that lists what is live at its peak. The job goes on.
void check_limit(const Packer *packer, const Group *group);

// Gives the group its offsets and size, and emits that error if no packing is found that fits.
void pack_within_limit(const Packer *packer, Group *group);

// Under a limit, emits an error that lists the temporaries outside the arenas. The job goes on.
void check_left_out(const Packer *packer);

#endif
