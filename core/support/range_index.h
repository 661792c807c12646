// Finds, among many items, those that may meet a query. Items and queries have ranges on any number
// of axes, and are apart if their ranges on some axis are. An axis that one of them does not name
// says nothing.
//
// The index is a search tree in which each node knows the hull of its subtree. Items are sorted by
// their first range, then by their second, and so on, so a search takes logarithmic time when early
// ranges tell the items apart. No address plays a part in the order.
#ifndef BUFD_CORE_SUPPORT_RANGE_INDEX_H
#define BUFD_CORE_SUPPORT_RANGE_INDEX_H

#include "core/support/arena.h"

#include <stdint.h>

typedef struct Range {
  int64_t low, high; // Both are included.
  uint32_t axis;
  bool
      is_hole; // It stands for all of the axis but this. Only the last range of an item may be one.
} Range;

enum { MOST_RANGES = 20 };

typedef struct Ranges {
  uint32_t count;
  Range items[MOST_RANGES];
} Ranges;

static inline void ranges_add(Ranges *ranges, uint32_t axis, int64_t low, int64_t high) {
  ranges->items[ranges->count++] = (Range){low, high, axis};
}

typedef struct RangeEntry RangeEntry;

// A zeroed index is empty.
typedef struct RangeIndex {
  RangeEntry *root;
  uint32_t added;
} RangeIndex;

RangeEntry *range_index_add(Arena *arena, RangeIndex *index, const Ranges *ranges, void *item);
void range_index_remove(RangeIndex *index, const RangeEntry *entry);

typedef struct RangeSearch {
  const Ranges *query;
  bool (*accepts)(void *data, void *item); // NULL accepts every item.
  void *data;
  uint64_t steps; // The nodes that it may still visit. If this ends as 0, it has given up.
  bool backwards;
} RangeSearch;

// The first item that meets the query and is accepted, or NULL.
void *range_index_find(const RangeIndex *index, RangeSearch *search);

#endif
