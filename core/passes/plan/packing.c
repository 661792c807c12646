// Chooses among three methods. The sweep plays an allocator through time, and is often as good as
// any. The skyline puts the most awkward items first and packs better. The search is exact and may
// take long, so it gets only what the others cannot fit in a capacity.
#include "core/passes/plan/packing.h"

#include "core/buffers/bytes.h"
#include "core/passes/plan/packing_methods.h"

enum {
  GOOD_ENOUGH = 200, // Stop within one part in this many of the lower bound.
  SIZE_CLASSES = 64,
  GAPS_TRIED = 8, // In each class.
};

static int compare_keyed(const void *a, const void *b) {
  const Keyed *left = a, *right = b;
  if (left->key != right->key)
    return left->key < right->key ? -1 : 1;
  return (left->index > right->index) - (left->index < right->index);
}

void sort_keyed(Context *ctx, Keyed *keyed, size_t count) {
  bulk_sort(&ctx->scratch, keyed, count, sizeof *keyed, compare_keyed);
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
  PackedItem *items;
  uint32_t count;
  const Keyed *events;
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

// Places the items, and gives the height that they reach.
static int64_t sweep(const Packing *packing) {
  Arena *scratch = &packing->ctx->scratch;
  Extent top = {0, INT64_MAX}, **extents = ARENA_ARRAY(scratch, Extent *, packing->count);
  Heap heap = {scratch, &top};
  int64_t height = 0;
  for (size_t i = 0; i < 2 * (size_t)packing->count; i++) {
    guard_poll(&packing->ctx->guard);
    uint32_t index = packing->events[i].index;
    if (!is_start(packing->events[i])) {
      give_back(&heap, extents[index]);
      continue;
    }
    extents[index] = take(&heap, &packing->items[index]);
    packing->items[index].offset = extents[index]->end - packing->items[index].bytes;
    height = bytes_max(height, extents[index]->end);
  }
  return height;
}

// Sections

// A copy of the items with their ranges in sections, as packing_methods.h describes.
static PackedItem *in_sections(const Packing *packing, uint32_t *sections) {
  PackedItem *items =
      arena_copy(&packing->ctx->scratch, packing->items, packing->count * sizeof *items);
  *sections = 0;
  for (size_t i = 0; i < 2 * (size_t)packing->count; i++) {
    Keyed event = packing->events[i];
    if (is_start(event)) {
      items[event.index].range.start = *sections;
    } else {
      *sections += is_start(packing->events[i - 1]);
      items[event.index].range.end = *sections - 1;
    }
  }
  return items;
}

// The skyline

// Each gives the key of an item. The lowest is preferred.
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

// These two break ties by length.
static int64_t earliest_first(const PackedItem *item) {
  return (int64_t)item->range.start * INT32_MAX + longest_first(item);
}

static int64_t latest_first(const PackedItem *item) {
  return -(int64_t)item->range.end * INT32_MAX + longest_first(item);
}

static Priority *const priorities[] = {largest_first, most_area_first, longest_first,
                                       earliest_first, latest_first};

// Tries each priority until the height is at most `goal`, and keeps the offsets of the best.
static int64_t improve(const Packing *packing, int64_t best, int64_t goal) {
  Context *ctx = packing->ctx;
  uint32_t count = packing->count, sections = 0;
  const PackedItem *items = in_sections(packing, &sections);
  PackedItem *sorted = ARENA_ARRAY(&ctx->scratch, PackedItem, count);
  Keyed *order = ARENA_ARRAY(&ctx->scratch, Keyed, count);
  ArenaMark mark = arena_mark(&ctx->scratch);
  for (size_t p = 0; p < COUNT_OF(priorities) && best > goal; p++) {
    for (uint32_t i = 0; i < count; i++)
      order[i] = (Keyed){priorities[p](&items[i]), i};
    sort_keyed(ctx, order, count);
    for (uint32_t i = 0; i < count; i++)
      sorted[i] = items[order[i].index];
    int64_t height = pack_on_skyline(ctx, sorted, count, sections);
    if (height < best) {
      best = height;
      for (uint32_t i = 0; i < count; i++)
        packing->items[order[i].index].offset = sorted[i].offset;
    }
    arena_rewind(&ctx->scratch, mark);
  }
  return best;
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
  int64_t alignment = shared_alignment(padded, packing->count);
  for (uint32_t i = 0; i < packing->count; i++)
    padded[i].bytes = bytes_align(padded[i].bytes, alignment);
  int64_t bound = highest_level(padded, packing->events, packing->count, &(uint32_t){0});
  return bound + bound / GOOD_ENOUGH;
}

// Does not stop at a height that is good enough but above the capacity.
static int64_t pack_quickly(Context *ctx, PackedItem *items, uint32_t count, int64_t capacity) {
  if (may_overflow(items, count))
    return INT64_MAX;
  ArenaMark mark = arena_mark(&ctx->scratch);
  Packing packing = {ctx, items, count, events_of(ctx, items, count)};
  int64_t height = sweep(&packing), goal = good_enough_height(&packing);
  goal = goal < capacity ? goal : capacity;
  if (height > goal)
    height = improve(&packing, height, goal);
  arena_rewind(&ctx->scratch, mark);
  return height;
}

int64_t pack_items(Context *ctx, PackedItem *items, uint32_t count) {
  return pack_quickly(ctx, items, count, INT64_MAX);
}

// The search

static int64_t height_of(const PackedItem *items, uint32_t count) {
  int64_t height = 0;
  for (uint32_t i = 0; i < count; i++)
    height = bytes_max(height, items[i].offset + items[i].bytes);
  return height;
}

// Wherever nothing is live, the items before and after are separate problems. Only those that are
// too high are searched.
static Fit search_each_part(const Packing *packing, int64_t capacity, int64_t steps) {
  Context *ctx = packing->ctx;
  const PackedItem *items = in_sections(packing, &(uint32_t){0});
  PackedItem *part = ARENA_ARRAY(&ctx->scratch, PackedItem, packing->count);
  uint32_t *indices = ARENA_ARRAY(&ctx->scratch, uint32_t, packing->count), count = 0, live = 0;
  for (size_t i = 0; i < 2 * (size_t)packing->count; i++) {
    uint32_t index = packing->events[i].index;
    if (is_start(packing->events[i])) {
      indices[count] = index;
      part[count] = items[index];
      part[count].range.start -= items[indices[0]].range.start;
      part[count++].range.end -= items[indices[0]].range.start;
      live++;
    } else if (--live == 0) {
      uint32_t sections = items[index].range.end - items[indices[0]].range.start + 1;
      Fit fit = height_of(part, count) <= capacity
                    ? FIT_FOUND
                    : search_for_packing(ctx, part, count, sections, capacity, &steps);
      if (fit != FIT_FOUND)
        return fit;
      for (uint32_t k = 0; k < count; k++)
        packing->items[indices[k]].offset = part[k].offset;
      count = 0;
    }
  }
  return FIT_FOUND;
}

Fit fit_items(Context *ctx, PackedItem *items, uint32_t count, int64_t capacity, int64_t steps,
              int64_t *bytes) {
  *bytes = pack_quickly(ctx, items, count, capacity);
  if (*bytes <= capacity)
    return FIT_FOUND;
  ArenaMark mark = arena_mark(&ctx->scratch);
  Packing packing = {ctx, items, count, events_of(ctx, items, count)};
  Fit fit = FIT_NOT_FOUND;
  if (highest_level(items, packing.events, count, &(uint32_t){0}) > capacity) {
    fit = FIT_TOO_MUCH_LIVE;
  } else if (*bytes < INT64_MAX) {
    fit = search_each_part(&packing, capacity, steps);
    *bytes = height_of(items, count);
  }
  arena_rewind(&ctx->scratch, mark);
  return fit;
}
