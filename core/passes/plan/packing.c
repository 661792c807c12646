// Two methods. The sweep plays an allocator through time, and takes any number of items. The greedy
// method puts the most awkward items first and packs better, but looks at each pair that is live at
// once, so it gets as many of the largest items as a budget allows and the sweep gets the rest.
#include "core/passes/plan/packing.h"

#include "core/buffers/bytes.h"

enum {
  PAIRS_FOR_EACH_ITEM = 16,
  SPARE_PAIRS = 1 << 18,
  GOOD_ENOUGH = 200, // Stop within one part in this many of the lower bound.
  SIZE_CLASSES = 64,
  GAPS_TRIED = 8, // In each class.
};

typedef struct Keyed {
  int64_t key;
  uint32_t index;
} Keyed;

static int compare_keyed(const void *a, const void *b) {
  const Keyed *left = a, *right = b;
  if (left->key != right->key)
    return left->key < right->key ? -1 : 1;
  return (left->index > right->index) - (left->index < right->index);
}

static void sort_keyed(Context *ctx, Keyed *keyed, size_t count) {
  bulk_sort(&ctx->scratch, keyed, count, sizeof *keyed, compare_keyed);
}

static int64_t larger(int64_t a, int64_t b) {
  return a > b ? a : b;
}

// Each item's start and end, in order. At one position, starts come first.
static Keyed *events_of(Context *ctx, const PackedItem *items, uint32_t count) {
  Keyed *events = ARENA_ARRAY(&ctx->scratch, Keyed, 2 * (size_t)count), *next = events;
  for (uint32_t i = 0; i < count; i++) {
    *next++ = (Keyed){2 * (int64_t)items[i].range.start, i};
    *next++ = (Keyed){2 * (int64_t)items[i].range.end + 1, i};
  }
  sort_keyed(ctx, events, 2 * (size_t)count);
  return events;
}

static bool is_start(Keyed event) {
  return event.key % 2 == 0;
}

static int64_t highest_level(const PackedItem *items, const Keyed *events, uint32_t count,
                             uint32_t *position) {
  int64_t level = 0, highest = 0;
  for (size_t i = 0; i < 2 * (size_t)count && highest < INT64_MAX; i++) {
    int64_t bytes = items[events[i].index].bytes;
    level = is_start(events[i]) ? bytes_add(level, bytes) : level - bytes;
    if (level > highest) {
      highest = level;
      *position = (uint32_t)(events[i].key / 2);
    }
  }
  return highest;
}

int64_t most_live_bytes(Context *ctx, const PackedItem *items, uint32_t count, uint32_t *position) {
  return highest_level(items, events_of(ctx, items, count), count, position);
}

typedef struct Packing {
  Context *ctx;
  const PackedItem *items;
  uint32_t count;
  const Keyed *events;
  bool *is_greedy;  // Which method places each item.
  int64_t *offsets; // Of the attempt in hand.
} Packing;

// The sweep

// A stretch of memory. Gaps are also in the list of their size class.
typedef struct Extent {
  int64_t start, end;
  struct Extent *below, *above;
  struct Extent *next_gap, **gap_link; // The link is NULL while it is in use.
} Extent;

typedef struct Heap {
  Arena *arena;
  Extent *top; // Never in a list. It has no end.
  Extent *gaps[SIZE_CLASSES];
} Heap;

static int size_class(int64_t bytes) {
  return SIZE_CLASSES - 1 - __builtin_clzll((uint64_t)bytes);
}

static void list_gap(Heap *heap, Extent *gap) {
  gap->gap_link = &heap->gaps[size_class(gap->end - gap->start)];
  gap->next_gap = *gap->gap_link;
  if (gap->next_gap)
    gap->next_gap->gap_link = &gap->next_gap;
  *gap->gap_link = gap;
}

static void unlist_gap(Extent *gap) {
  if (!gap->gap_link)
    return;
  *gap->gap_link = gap->next_gap;
  if (gap->next_gap)
    gap->next_gap->gap_link = gap->gap_link;
  gap->gap_link = NULL;
}

static Extent *find_gap(const Heap *heap, const PackedItem *item) {
  Extent *best = NULL;
  for (int size = size_class(item->bytes); size < SIZE_CLASSES && !best; size++) {
    Extent *gap = heap->gaps[size];
    for (int tried = 0; gap && tried < GAPS_TRIED; tried++, gap = gap->next_gap)
      if (bytes_align(gap->start, item->alignment) + item->bytes <= gap->end &&
          (!best || gap->end - gap->start < best->end - best->start))
        best = gap;
  }
  return best ? best : heap->top;
}

static Extent *take(Heap *heap, const PackedItem *item) {
  Extent *gap = find_gap(heap, item);
  int64_t end = bytes_align(gap->start, item->alignment) + item->bytes;
  unlist_gap(gap);
  if (end == gap->end)
    return gap;
  Extent *taken = ARENA_NEW(heap->arena, Extent);
  *taken = (Extent){gap->start, end, gap->below, gap};
  if (gap->below)
    gap->below->above = taken;
  gap->below = taken;
  gap->start = end;
  if (gap != heap->top)
    list_gap(heap, gap);
  return taken;
}

static void absorb_below(Extent *extent) {
  unlist_gap(extent->below);
  extent->start = extent->below->start;
  extent->below = extent->below->below;
  if (extent->below)
    extent->below->above = extent;
}

static void give_back(Heap *heap, Extent *extent) {
  if (extent->below && extent->below->gap_link)
    absorb_below(extent);
  if (extent->above == heap->top || extent->above->gap_link) {
    extent = extent->above;
    unlist_gap(extent);
    absorb_below(extent);
  }
  if (extent != heap->top)
    list_gap(heap, extent);
}

// Places the items that are not greedy from `floor` up, and gives the height that they reach.
static int64_t sweep(const Packing *packing, int64_t floor) {
  Arena *scratch = &packing->ctx->scratch;
  Extent top = {floor, INT64_MAX}, **extents = ARENA_ARRAY(scratch, Extent *, packing->count);
  Heap heap = {scratch, &top};
  int64_t height = floor;
  for (size_t i = 0; i < 2 * (size_t)packing->count; i++) {
    guard_poll(&packing->ctx->guard);
    uint32_t index = packing->events[i].index;
    if (packing->is_greedy[index])
      continue;
    if (!is_start(packing->events[i])) {
      give_back(&heap, extents[index]);
      continue;
    }
    extents[index] = take(&heap, &packing->items[index]);
    packing->offsets[index] = extents[index]->end - packing->items[index].bytes;
    height = larger(height, extents[index]->end);
  }
  return height;
}

// The greedy method

// Each gives the key of an item. The lowest is placed first.
typedef int64_t Priority(const PackedItem *item);

static int64_t largest_first(const PackedItem *item) {
  return -item->bytes;
}

static int64_t longest_first(const PackedItem *item) {
  return -((int64_t)item->range.end - item->range.start + 1);
}

static int64_t most_area_first(const PackedItem *item) {
  int64_t key = 0;
  return __builtin_mul_overflow(item->bytes, longest_first(item), &key) ? INT64_MIN : key;
}

static Priority *const priorities[] = {largest_first, most_area_first, longest_first};

static Keyed *order_by(const Packing *packing, Priority *priority) {
  Keyed *order = ARENA_ARRAY(&packing->ctx->scratch, Keyed, packing->count);
  for (uint32_t i = 0; i < packing->count; i++)
    order[i] = (Keyed){priority(&packing->items[i]), i};
  sort_keyed(packing->ctx, order, packing->count);
  return order;
}

static uint64_t count_pairs(const Packing *packing) {
  uint64_t pairs = 0, live = 0;
  for (size_t i = 0; i < 2 * (size_t)packing->count; i++) {
    if (!packing->is_greedy[packing->events[i].index])
      continue;
    if (is_start(packing->events[i]))
      pairs += live++;
    else
      live--;
  }
  return pairs;
}

static void choose_greedy(const Packing *packing) {
  const Keyed *order = order_by(packing, largest_first);
  uint64_t budget = SPARE_PAIRS + PAIRS_FOR_EACH_ITEM * (uint64_t)packing->count;
  for (uint32_t chosen = packing->count;; chosen /= 2) {
    for (uint32_t i = 0; i < packing->count; i++)
      packing->is_greedy[order[i].index] = i < chosen;
    if (count_pairs(packing) <= budget)
      return;
  }
}

// For each greedy item, the others that are live with it.
static IndexVec *find_neighbours(const Packing *packing) {
  Arena *scratch = &packing->ctx->scratch;
  IndexVec *neighbours = ARENA_ARRAY(scratch, IndexVec, packing->count);
  uint32_t *live = ARENA_ARRAY(scratch, uint32_t, packing->count), live_count = 0;
  uint32_t *places = ARENA_ARRAY(scratch, uint32_t, packing->count);
  for (size_t i = 0; i < 2 * (size_t)packing->count; i++) {
    guard_poll(&packing->ctx->guard);
    uint32_t index = packing->events[i].index;
    if (!packing->is_greedy[index])
      continue;
    if (!is_start(packing->events[i])) {
      uint32_t moved = live[--live_count];
      live[places[moved] = places[index]] = moved;
      continue;
    }
    for (uint32_t k = 0; k < live_count; k++) {
      VEC_PUSH(scratch, &neighbours[index], live[k]);
      VEC_PUSH(scratch, &neighbours[live[k]], index);
    }
    live[places[index] = live_count++] = index;
  }
  return neighbours;
}

// `placed` has room for all the neighbours.
static int64_t lowest_offset(const Packing *packing, const PackedItem *item, IndexVec neighbours,
                             Keyed *placed) {
  uint32_t count = 0;
  for (uint32_t i = 0; i < neighbours.count; i++)
    if (packing->offsets[neighbours.items[i]] >= 0)
      placed[count++] = (Keyed){packing->offsets[neighbours.items[i]], neighbours.items[i]};
  sort_keyed(packing->ctx, placed, count);
  int64_t offset = 0;
  for (uint32_t i = 0; i < count && offset + item->bytes > placed[i].key; i++)
    offset = larger(offset, bytes_align(placed[i].key + packing->items[placed[i].index].bytes,
                                        item->alignment));
  return offset;
}

static int64_t place_greedily(const Packing *packing, const IndexVec *neighbours,
                              const Keyed *order) {
  Keyed *placed = ARENA_ARRAY(&packing->ctx->scratch, Keyed, packing->count);
  int64_t height = 0;
  for (uint32_t i = 0; i < packing->count; i++)
    packing->offsets[i] = -1;
  for (uint32_t i = 0; i < packing->count; i++) {
    guard_poll(&packing->ctx->guard);
    uint32_t index = order[i].index;
    if (!packing->is_greedy[index])
      continue;
    const PackedItem *item = &packing->items[index];
    packing->offsets[index] = lowest_offset(packing, item, neighbours[index], placed);
    height = larger(height, packing->offsets[index] + item->bytes);
  }
  return height;
}

// Choosing

static void keep_offsets(const Packing *packing, PackedItem *items) {
  for (uint32_t i = 0; i < packing->count; i++)
    items[i].offset = packing->offsets[i];
}

// No offset that is ever tried is more than the sum of all sizes and alignments.
static bool may_overflow(const PackedItem *items, uint32_t count) {
  int64_t total = 0;
  for (uint32_t i = 0; i < count; i++)
    total = bytes_add(bytes_add(total, items[i].bytes), items[i].alignment);
  return total > INT64_MAX / 2;
}

// Leaves room for the padding that alignment forces, so that a tight packing is seen to be one.
static int64_t good_enough_height(const Packing *packing) {
  PackedItem *padded =
      arena_copy(&packing->ctx->scratch, packing->items, packing->count * sizeof *padded);
  int64_t alignment = INT64_MAX;
  for (uint32_t i = 0; i < packing->count; i++)
    alignment = padded[i].alignment < alignment ? padded[i].alignment : alignment;
  for (uint32_t i = 0; i < packing->count; i++)
    padded[i].bytes = bytes_align(padded[i].bytes, alignment);
  int64_t bound = highest_level(padded, packing->events, packing->count, &(uint32_t){0});
  return bound + bound / GOOD_ENOUGH;
}

static int64_t improve(const Packing *packing, PackedItem *items, int64_t best, int64_t goal) {
  Arena *scratch = &packing->ctx->scratch;
  choose_greedy(packing);
  const IndexVec *neighbours = find_neighbours(packing);
  ArenaMark mark = arena_mark(scratch);
  for (size_t i = 0; i < COUNT_OF(priorities) && best > goal; i++) {
    int64_t height =
        sweep(packing, place_greedily(packing, neighbours, order_by(packing, priorities[i])));
    if (height < best) {
      best = height;
      keep_offsets(packing, items);
    }
    arena_rewind(scratch, mark);
  }
  return best;
}

int64_t pack_items(Context *ctx, PackedItem *items, uint32_t count) {
  if (may_overflow(items, count))
    return INT64_MAX;
  ArenaMark mark = arena_mark(&ctx->scratch);
  Packing packing = {ctx,
                     items,
                     count,
                     events_of(ctx, items, count),
                     ARENA_ARRAY(&ctx->scratch, bool, count),
                     ARENA_ARRAY(&ctx->scratch, int64_t, count)};
  int64_t height = sweep(&packing, 0), goal = good_enough_height(&packing);
  keep_offsets(&packing, items);
  if (height > goal)
    height = improve(&packing, items, height, goal);
  arena_rewind(&ctx->scratch, mark);
  return height;
}
