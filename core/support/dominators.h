// The dominator tree of a graph whose vertices are numbers, in near-linear time.
#ifndef BUFD_CORE_SUPPORT_DOMINATORS_H
#define BUFD_CORE_SUPPORT_DOMINATORS_H

#include "core/support/vec.h"

#define NO_VERTEX UINT32_MAX

// Vertex 0 is the entry. The edges of `v` are from `starts[v]` up to `starts[v + 1]`.
typedef struct Digraph {
  uint32_t count; // At least 1.
  const uint32_t *starts;
  const uint32_t *targets; // NO_VERTEX for an edge that leads nowhere.
} Digraph;

// A vertex that the entry reaches. Its rank is its place in reverse post-order.
typedef struct RankedVertex {
  uint32_t vertex;
  uint32_t dominator;             // The rank of the immediate one. NO_VERTEX for the entry.
  uint32_t tree_first, tree_last; // Its subtree of the dominator tree, in pre-order numbers.
  uint32_t sources_end;
} RankedVertex;

typedef struct Dominators {
  uint32_t count;
  RankedVertex *ranked;
  uint32_t *sources; // For each rank in turn, the ranks that its edges come from.
} Dominators;

// The search takes a vertex's edges last to first, so that ranks follow the edges' order where they
// can.
Dominators find_dominators(Arena *arena, Digraph graph);

#endif
