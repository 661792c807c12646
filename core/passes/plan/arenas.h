// What packing a function's arenas shares with giving them memory and checking them.
#ifndef BUFD_CORE_PASSES_PLAN_ARENAS_H
#define BUFD_CORE_PASSES_PLAN_ARENAS_H

#include "core/ir/build.h"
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
  const PlannedFunction *planned;
  ArenaHome home;
  bool forbids_heap;
  VEC(Group *) groups;
  PtrMap group_of_space, votes;
  VEC(LeftOut) left_out;
} Packer;

// The room that an element gets, which may be BYTES_UNKNOWN.
int64_t member_element_bytes(const MemoryPlan *plan, const Type *element);

// 0 if an arena could not be given it.
int64_t member_alignment(const MemoryPlan *plan, const Op *allocation);

// Whether nothing would be lost if an arena of this type took over from its allocation and frees.
bool has_usual_ops(const MemoryPlan *plan, const Allocation *allocation, const Type *arena);

// homes.c

const Type *arena_type(Context *ctx, int64_t bytes, const Attr *memory_space);

// A new buffer on the heap. `size` is NULL if the type has it.
Value *emit_arena(Builder *builder, const Type *type, Value *size, int64_t alignment);

// Deallocation tells allocations apart by address, and each view has its own, so it would free an
// arena while views are in use. MLIR's accepts an existing free only with this attribute.
void hide_from_deallocation(Context *ctx, const Value *arena);

ArenaHome choose_home(const PlannedFunction *function, const ArenaOptions *options);

// Whether the function's arenas can be in its home. If not, emits an error. The job goes on.
bool check_home(const Packer *packer);

// The bytes of the group, from the function's home.
Value *make_arena(const Packer *packer, const Group *group);

// An `alignment` of 0 asks for none.
Op *add_arena_global(const Packer *packer, const Type *type, int64_t alignment);

// Frees each workspace that no arena has taken, just after its call.
void free_workspaces(Context *ctx, const PlannedFunction *function);

// Emits an error for each buffer that stays on the heap. The job goes on.
void check_no_heap(const Packer *packer);

// arena_limit.c

// If the arena is too large, emits an error that lists what is live at its peak. The job goes on.
void check_limit(const Packer *packer, const Group *group);

// Gives the group its offsets and size, and emits that error if no packing is found that fits.
void pack_within_limit(const Packer *packer, Group *group);

// Under a limit, emits an error that lists the temporaries outside the arenas. The job goes on.
void check_left_out(const Packer *packer);

#endif
