// For each piece of memory in a function, the ops that access it, in order. It is read from the
// buffer graph, and the rewrites keep these lists true as they go, so one analysis serves them all.
// An op that is added or moved takes the position of the next, so equal positions say nothing of
// order. All is on the scratch arena.
#ifndef BUFD_CORE_PASSES_PLAN_COPIES_ACCESSES_H
#define BUFD_CORE_PASSES_PLAN_COPIES_ACCESSES_H

#include "core/analysis/buffer_graph.h"
#include "core/analysis/slices.h"
#include "core/ir/build.h"
#include "core/ir/edit.h"
#include "core/passes/plan/calls.h"

// Any search may look at this many accesses or ops. Each access gives its storage fuel for more.
enum { SEARCH_LIMIT = 256, FUEL_PER_ACCESS = 32 };

typedef struct MemoryAccess MemoryAccess;
typedef struct Overwrite Overwrite;

// An allocation, a constant, or all other memory as one, which is called outside.
typedef struct Storage {
  MemoryAccess *first, *last;
  Op *allocation;
  OpVec frees;
  // From this op of its block on, the allocation may be reached in unseen ways and is outside.
  Op *escape;
  const Attr *constant;      // The initial value.
  struct AccessIndex *index; // See search.h. NULL until a search needs it.
  uint64_t walked;           // The steps that it would have saved so far.
  uint64_t fuel;
  Position too_early; // From this position, the last access proved too far to search for.
  bool has_lost_accesses;
} Storage;

typedef uint32_t MemoryAccessFlags;
enum {
  MEMORY_WRITES = 1 << 0,
  MEMORY_DISCARDS = 1 << 1, // It neither reads nor keeps anything of what the operand held.
  MEMORY_IN_STEP = 1 << 2,  // Each element is read only for the same element of the op's target.
};

struct MemoryAccess {
  MemoryAccess *prev, *next;
  Storage *storage;
  Op *op;   // For a load or a store in a loop nest that overwrites a buffer, that nest.
  Use *use; // NULL for an allocation, and for an op that may do anything to the storage.
  Overwrite *overwrite;
  MemoryAccessFlags flags;
  RangeEntry **entries; // In the storage's index.
};

// An op that changes nothing but one operand, and all of that, or a loop nest or a call that does
// the same.
struct Overwrite {
  Op *op;
  MemoryAccess *target;
  // By operand, where one that is no buffer has no storage. A nest has its loads, then its store.
  MemoryAccess *accesses;
  uint32_t access_count;
  bool is_copy;  // Of what the first access reads.
  Value *filler; // What every element becomes, or NULL.
};

static inline bool overwrite_is_nest(const Overwrite *overwrite) {
  return overwrite->target->use->op != overwrite->op;
}

// What is known of a buffer value.
typedef struct View {
  Storage *storage; // NULL stands for outside too.
  Value *parent;    // NULL unless each of its elements is another one of this value's.
  const Window *window;
  bool is_whole;    // It has every element of an allocation.
  bool is_plain;    // Its parents lead to the allocation.
  bool is_distinct; // No two indices name one element.
  bool may_repeat;  // A slice of this function may have made two do that.
} View;

typedef struct Accesses {
  Context *ctx;
  Op *function;
  Order *order;
  const BufferGraph *graph;
  WindowFinder *windows;
  const CallPlan *calls;
  Storage outside;
  VEC(Storage *) allocations;
  VEC(Overwrite *) overwrites; // In order. An erased one has no op.
  VEC(View) views;             // By value id.
  bool *is_escape;             // By op id.
  PtrMap fronts;               // By op: one that has been the first of those with its position.
  PtrMap lifted;               // The ops that have been moved as early as their inputs allow.
  bool met_bound;              // A search has given up since this was last cleared.
  ValueVec orphans;            // They have lost a use.
} Accesses;

// Whether its regions may run at any time, see nothing from outside, or are parallel iterations
// that may synchronize with each other.
bool op_is_opaque(const BufferGraph *graph, const Op *op);

Accesses *accesses_of(const CallPlan *calls, Op *function);

static inline const View *view_of(const Accesses *accesses, const Value *value) {
  return &accesses->views.items[value->id];
}
static inline Value *accessed_value(const MemoryAccess *access) {
  return access->use->value;
}

static inline Position start_of(const Accesses *accesses, const Op *op) {
  return op_interval(accesses->order, op).start;
}
static inline Position end_of(const Accesses *accesses, const Op *op) {
  return op_interval(accesses->order, op).end;
}

// Each says false when in doubt.
bool views_are_same(const Accesses *accesses, const Value *a, const Value *b);
bool views_are_disjoint(const Accesses *accesses, const Value *a, const Value *b);

// Tells of an op that has been inserted to take a view.
void accesses_add_view(Accesses *accesses, Op *op);

// `after` is an access of the storage, or NULL for the front.
void access_link(MemoryAccess *access, Storage *storage, MemoryAccess *after);
void access_unlink(MemoryAccess *access);

void overwrite_erase(Accesses *accesses, Overwrite *overwrite);

// Whether it discards its operand, and its op does not otherwise access the storage.
bool access_only_discards(const Accesses *accesses, const MemoryAccess *access);

// Whether the access stands in `block` and ends all that its storage held.
bool access_starts_afresh(const Accesses *accesses, const MemoryAccess *access, const Block *block);

// Whether nothing reads what the storage holds after the op of `block` that has this access in it.
bool is_dead_after(const Accesses *accesses, const MemoryAccess *access, const Block *block);

// Erases the allocations, frees, views and constants that the rewrites have left unused.
void accesses_sweep(Accesses *accesses);

#endif
