// When each buffer of a graph is in use, and which ops free it. A buffer's aliases are itself and
// all that it may become or be reached through. Found in near-linear time, on the scratch arena.
#ifndef BUFD_CORE_ANALYSIS_LIFETIMES_H
#define BUFD_CORE_ANALYSIS_LIFETIMES_H

#include "core/analysis/buffer_graph.h"

// Buffers that may reach the same frees, such as two allocations and the result of a branch that
// yields one of them, together with those frees.
typedef struct Family {
  OpVec frees;          // They do nothing else.
  Fates fates;          // Of all its buffers.
  uint32_t allocations; // Results of calls count too.
  bool is_open; // Other ops may free its allocations, or its frees may be given other buffers.

} Family;

// Positions are 0 where there is none.
typedef struct Lifetime {
  const BufferNode *node;
  Position last_use; // Leaves out the frees that name just a view of an allocation.
  Position first_access, last_access; // Uses other than to make a view, or only to free.
  Position first_alias, last_alias;   // Where they are defined.
  const Family *family;               // NULL if nothing may free it.
} Lifetime;

typedef struct Lifetimes {
  BufferGraph *graph;
  Order *order;
  Lifetime *of_node; // By index.
} Lifetimes;

Lifetimes *lifetimes_of(BufferGraph *graph);

// By node index. NULL for a buffer that nothing may free.
Family **find_families(const BufferGraph *graph);

// The value is a buffer that the graph has.
static inline const Lifetime *lifetime_of(const Lifetimes *lifetimes, const Value *value) {
  return &lifetimes->of_node[buffer_node(lifetimes->graph, value)->index];
}

// The frees of an allocation that is freed under no other name.
static inline OpVec lifetime_frees(const Lifetime *lifetime) {
  return lifetime->family && !(lifetime->family->fates & FATE_FREED_INDIRECTLY)
             ? lifetime->family->frees
             : (OpVec){0};
}
static inline bool lifetime_is_freed_indirectly(const Lifetime *lifetime) {
  return lifetime->family && (lifetime->family->fates & FATE_FREED_INDIRECTLY);
}

// Whether anything but its direct aliases, or a declaration before its last use, may reach it.
static inline bool lifetime_escapes(const Lifetime *lifetime) {
  return lifetime->node->fates & (FATES_OUTLIVING | (FATES_KEPT & ~(Fates)FATE_LENT));
}

// Whether every alias is defined after the arguments of `block`, and where that dominates. If it is
// where a loop's iterations start, no iteration hands the buffer to another.
static inline bool lifetime_is_within(const Lifetime *lifetime, const BlockOrder *block) {
  return lifetime->first_alias > block->interval.start &&
         lifetime->last_alias <= block->dominated_end;
}

// Whether one iteration of a loop may hand the buffer to the next, which then allocates another.
static inline bool lifetime_is_carried(const Lifetime *lifetime) {
  return lifetime->first_alias < lifetime->node->defined;
}

// From the first access of any alias to the last, with each cycle that repeats one. Buffers whose
// ranges do not meet are never live at once, unless they escape. Takes logarithmic time.
Interval live_range_of(const Lifetimes *lifetimes, const Lifetime *lifetime);

#endif
