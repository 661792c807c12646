// The methods that packing.c chooses among, beside its own sweep.
//
// They take ranges in sections, not positions. A section is a stretch of time in which some items
// start and then some end, so two items are live at once exactly if they share a section. Sections
// are numbered from 0. The sum of all sizes and alignments must be at most INT64_MAX / 2.
#ifndef BUFD_CORE_PASSES_PLAN_PACKING_METHODS_H
#define BUFD_CORE_PASSES_PLAN_PACKING_METHODS_H

#include "core/passes/plan/packing.h"

// What every offset is a multiple of.
static inline int64_t shared_alignment(const PackedItem *items, uint32_t count) {
  int64_t alignment = INT64_MAX;
  for (uint32_t i = 0; i < count; i++)
    alignment = items[i].alignment < alignment ? items[i].alignment : alignment;
  return alignment;
}

// Sets the offsets, preferring the items that come first, and gives the bytes that they need. Gives
// INT64_MAX if that would take more than O(n log n) time.
int64_t pack_on_skyline(Context *ctx, PackedItem *items, uint32_t count, uint32_t sections);

// Takes the steps that it uses from `*steps`. Sets the offsets only if it finds some that fit.
Fit search_for_packing(Context *ctx, PackedItem *items, uint32_t count, uint32_t sections,
                       int64_t capacity, int64_t *steps);

#endif
