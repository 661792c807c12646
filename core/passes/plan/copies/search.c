#include "core/passes/plan/copies/search.h"

enum { NEAR_STEPS = 32 };
enum { AXIS_WRITES, AXIS_TIME };
enum { IN_TIME, BY_PLACE, ORDER_COUNT };

typedef struct AccessIndex {
  Accesses *accesses;
  RangeIndex orders[ORDER_COUNT];
} AccessIndex;

bool search_may_step(Accesses *accesses, Storage *storage, uint32_t *steps) {
  if (++*steps <= SEARCH_LIMIT)
    return true;
  guard_poll(&accesses->ctx->guard);
  accesses->met_bound |= !storage->fuel;
  return storage->fuel && storage->fuel--;
}

// An index takes time to build and to keep, so it waits until long walks have cost as much.
static bool is_far(Storage *storage, uint32_t steps) {
  if (steps <= NEAR_STEPS)
    return false;
  return storage->index || ++storage->walked > storage->fuel;
}

// In a buffer with unknown strides, a window says nothing.
static void start_ranges(const Accesses *accesses, const Value *value, Ranges *ranges) {
  ranges->count = 0;
  if (value && view_of(accesses, value)->is_plain)
    window_ranges(accesses->windows, view_of(accesses, value)->window, LAST_POSITION, ranges);
}

void search_add(MemoryAccess *access) {
  AccessIndex *index = access->storage->index;
  if (!index)
    return;
  Arena *arena = &index->accesses->ctx->scratch;
  Position start = start_of(index->accesses, access->op);
  bool writes = access->flags & MEMORY_WRITES;
  access->entries = ARENA_ARRAY(arena, RangeEntry *, ORDER_COUNT);
  for (int order = 0; order < ORDER_COUNT; order++) {
    Ranges ranges;
    start_ranges(index->accesses, order == BY_PLACE && access->use ? accessed_value(access) : NULL,
                 &ranges);
    ranges_add(&ranges, AXIS_TIME, start, start);
    ranges_add(&ranges, AXIS_WRITES, writes, writes);
    access->entries[order] = range_index_add(arena, &index->orders[order], &ranges, access);
  }
}

void search_remove(const MemoryAccess *access) {
  for (int order = 0; access->storage->index && order < ORDER_COUNT; order++)
    range_index_remove(&access->storage->index->orders[order], access->entries[order]);
}

static const RangeIndex *index_of(Accesses *accesses, Storage *storage, int order) {
  if (!storage->index) {
    storage->index =
        arena_copy(&accesses->ctx->scratch, &(AccessIndex){accesses}, sizeof(AccessIndex));
    for (MemoryAccess *access = storage->first; access; access = access->next) {
      guard_poll(&accesses->ctx->guard);
      search_add(access);
    }
  }
  return &storage->index->orders[order];
}

// One of those with the last position before this one.
static MemoryAccess *look_up_before(Accesses *accesses, Storage *storage, Position position,
                                    bool only_writes) {
  Ranges query = {0};
  ranges_add(&query, AXIS_TIME, 0, (int64_t)position - 1);
  ranges_add(&query, AXIS_WRITES, only_writes, 1);
  return range_index_find(index_of(accesses, storage, IN_TIME),
                          &(RangeSearch){&query, .steps = UINT64_MAX, .backwards = true});
}

MemoryAccess *last_access_before(Accesses *accesses, Storage *storage, MemoryAccess *near,
                                 Position position) {
  bool has_jumped = false;
  for (uint32_t steps = 0;; steps++) {
    if (!has_jumped && is_far(storage, steps)) {
      near = look_up_before(accesses, storage, position, false);
      has_jumped = true;
    }
    MemoryAccess *next = near ? near->next : storage->first;
    if (near && start_of(accesses, near->op) >= position)
      near = near->prev;
    else if (next && start_of(accesses, next->op) < position)
      near = next;
    else
      return near;
  }
}

const MemoryAccess *last_write_before(Accesses *accesses, const MemoryAccess *read) {
  const MemoryAccess *write = read;
  for (uint32_t steps = 0; write && !(write->flags & MEMORY_WRITES); write = write->prev)
    if (is_far(read->storage, ++steps))
      return look_up_before(accesses, read->storage, start_of(accesses, read->op), true);
  return write;
}

typedef struct Finder {
  const Accesses *accesses;
  const AccessQuery *query;
} Finder;

static bool counts(void *data, void *item) {
  const Finder *finder = data;
  const AccessQuery *query = finder->query;
  const MemoryAccess *access = item;
  return (!query->only_writes || (access->flags & MEMORY_WRITES)) &&
         !(query->is_excused && query->is_excused(query->data, access)) &&
         !(query->view && access->use &&
           views_are_disjoint(finder->accesses, accessed_value(access), query->view));
}

static bool look_up(Accesses *accesses, Finder *finder) {
  const AccessQuery *query = finder->query;
  Storage *storage = query->first->storage;
  const View *view = query->view ? view_of(accesses, query->view) : NULL;
  bool is_part = view && view->is_plain && view->window->whole->parent;
  Ranges ranges;
  start_ranges(accesses, is_part ? query->view : NULL, &ranges);
  ranges_add(&ranges, AXIS_TIME, start_of(accesses, query->first->op), query->until);
  ranges_add(&ranges, AXIS_WRITES, query->only_writes, 1);
  RangeSearch search = {&ranges, counts, finder, storage->fuel + SEARCH_LIMIT};
  bool found = range_index_find(index_of(accesses, storage, is_part ? BY_PLACE : IN_TIME), &search);
  if (search.steps < storage->fuel)
    storage->fuel = search.steps;
  accesses->met_bound |= !found && !search.steps;
  return found || !search.steps;
}

bool has_access(Accesses *accesses, AccessQuery query) {
  Finder finder = {accesses, &query};
  uint32_t steps = 0;
  for (const MemoryAccess *access = query.first;
       access && start_of(accesses, access->op) <= query.until; access = access->next) {
    if (is_far(access->storage, ++steps))
      return look_up(accesses, &finder);
    if (counts(&finder, (void *)access))
      return true;
  }
  return false;
}
