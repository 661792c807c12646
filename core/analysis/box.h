// Where a slice lies in its base: the nearest window above it that is not just a slice, or a slice
// with unit dimensions added or dropped. Slices of one base can be compared however they nest.
#ifndef BUFD_CORE_ANALYSIS_BOX_H
#define BUFD_CORE_ANALYSIS_BOX_H

#include "core/analysis/linear.h"
#include "core/analysis/slices.h"

// The positions along one dimension are among `first`, `first + step`, ... up to `last`.
typedef struct Extent {
  Linear first, last;
  int64_t step;  // 0 for a single position.
  bool is_exact; // They are all of those, in that order.
} Extent;

typedef struct Box {
  const Window *base;
  uint32_t rank;      // Of the base.
  Extent *extents;    // One for each dimension of the base.
  int32_t *base_dims; // One for each dimension of the slice; negative if the base has none.
} Box;

// `parts` has the offsets, then the sizes, then the strides of a slice of `parent`. The box is on
// the arena of `sums`.
const Box *box_of_slice(SumTable *sums, const Window *parent, uint32_t rank, const Linear *parts);

// Whether an extent is known less well because a sum took too much work.
bool box_met_bound(const Box *box);

// `stable` is as for linear_difference.
bool boxes_disjoint(const Box *a, const Box *b, Position stable);

#endif
