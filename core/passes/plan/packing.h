// Gives offsets to items so that those which are live at once do not overlap. It knows no IR.
#ifndef BUFD_CORE_PASSES_PLAN_PACKING_H
#define BUFD_CORE_PASSES_PLAN_PACKING_H

#include "core/analysis/order.h"

typedef struct PackedItem {
  int64_t bytes;     // At least 1.
  int64_t alignment; // A power of two.
  Interval range;
  int64_t offset; // The answer.
} PackedItem;

// The bytes that they need, in O(n log n) time. INT64_MAX if that overflows, with no offsets set.
int64_t pack_items(Context *ctx, PackedItem *items, uint32_t count);

typedef enum Fit {
  FIT_FOUND,
  FIT_TOO_MUCH_LIVE, // The items that are live at one position add up to more than the capacity.
  FIT_IMPOSSIBLE,    // The search has ruled out every packing.
  FIT_NOT_FOUND,     // The search ran out of steps.
} Fit;

// Packs as pack_items does, and then searches if that needs more than `capacity`. A step takes
// about a nanosecond. Whether or not they fit, the offsets are a packing that needs `*bytes`.
Fit fit_items(Context *ctx, PackedItem *items, uint32_t count, int64_t capacity, int64_t steps,
              int64_t *bytes);

// The most bytes live at once, and the first position at which they are.
int64_t most_live_bytes(Context *ctx, const PackedItem *items, uint32_t count, uint32_t *position);

typedef struct Keyed {
  int64_t key;
  uint32_t index;
} Keyed;

// By key, and then by index.
void sort_keyed(Context *ctx, Keyed *keyed, size_t count);

#endif
