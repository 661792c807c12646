#include "core/support/table.h"

enum { FIRST_CAPACITY = 16 };

static uint64_t load(const char *bytes, size_t count) {
  uint64_t word = 0;
  memcpy(&word, bytes, count);
  return word;
}

// All of a text under 8 bytes, by loads that overlap.
static uint64_t load_short(const char *bytes, size_t length) {
  if (length >= 4)
    return load(bytes, 4) << 32 | load(bytes + length - 4, 4);
  if (length == 0)
    return 0;
  return load(bytes, 1) << 16 | load(bytes + length / 2, 1) << 8 | load(bytes + length - 1, 1);
}

uint64_t hash_bytes(uint64_t hash, const void *data, size_t length) {
  const char *bytes = data;
  hash = hash_mix(hash, length);
  // Each ends with a second round, since names often differ only in bytes that one round leaves in
  // the high bits.
  if (length < 8)
    return hash_mix(hash_mix(hash, load_short(bytes, length)), 0);
  const char *last = bytes + length - 8;
  if (length >= 64) {
    // Independent lanes keep the multiplier busy on constants of many megabytes.
    uint64_t a = 1, b = 2, c = 3;
    for (; last - bytes >= 32; bytes += 32) {
      hash = hash_mix(hash, load(bytes, 8));
      a = hash_mix(a, load(bytes + 8, 8));
      b = hash_mix(b, load(bytes + 16, 8));
      c = hash_mix(c, load(bytes + 24, 8));
    }
    hash = hash_mix(hash_mix(hash_mix(hash, a), b), c);
  }
  for (; bytes < last; bytes += 8)
    hash = hash_mix(hash, load(bytes, 8));
  return hash_mix(hash_mix(hash, load(last, 8)), 0);
}

static uint32_t grown_capacity(Arena *arena, uint32_t capacity) {
  if (capacity > UINT32_MAX / 2)
    guard_stop(arena->guard, STOP_MEMORY);
  return capacity ? capacity * 2 : FIRST_CAPACITY;
}

static void place_item(HashSet *set, HashSlot slot) {
  uint32_t mask = set->capacity - 1;
  uint32_t at = (uint32_t)slot.hash & mask;
  while (set->slots[at].item)
    at = (at + 1) & mask;
  set->slots[at] = slot;
}

void hash_set_add(Arena *arena, HashSet *set, uint64_t hash, void *item) {
  if (set->count >= set->capacity / 2) {
    HashSet grown = {.count = set->count, .capacity = grown_capacity(arena, set->capacity)};
    grown.slots = ARENA_ARRAY(arena, HashSlot, grown.capacity);
    for (uint32_t i = 0; i < set->capacity; i++) {
      guard_poll(arena->guard);
      if (set->slots[i].item)
        place_item(&grown, set->slots[i]);
    }
    *set = grown;
  }
  place_item(set, (HashSlot){hash, item});
  set->count++;
}

typedef struct StrEntry {
  Str key;
  void *value;
} StrEntry;

static bool entry_has_key(const void *entry, const void *key) {
  return str_equal(((const StrEntry *)entry)->key, *(const Str *)key);
}

void *str_map_get(const StrMap *map, Str key) {
  uint64_t hash = hash_bytes(0, key.data, key.length);
  const StrEntry *entry = hash_set_find(&map->entries, hash, entry_has_key, &key);
  return entry ? entry->value : NULL;
}

void **str_map_slot(Arena *arena, StrMap *map, Str key) {
  uint64_t hash = hash_bytes(0, key.data, key.length);
  StrEntry *entry = hash_set_find(&map->entries, hash, entry_has_key, &key);
  if (!entry) {
    entry = ARENA_NEW(arena, StrEntry);
    entry->key = key;
    hash_set_add(arena, &map->entries, hash, entry);
  }
  return &entry->value;
}

typedef struct PtrSlot {
  const void *key;
  void *value;
} PtrSlot;

static PtrSlot *probe_pointer(const PtrMap *map, const void *key) {
  uint32_t mask = map->capacity - 1;
  uint32_t at = (uint32_t)hash_pointer(0, key) & mask;
  while (map->slots[at].key && map->slots[at].key != key)
    at = (at + 1) & mask;
  return &map->slots[at];
}

void *ptr_map_get(const PtrMap *map, const void *key) {
  return map->capacity ? probe_pointer(map, key)->value : NULL;
}

static void grow_pointers(Arena *arena, PtrMap *map) {
  PtrMap grown = {.count = map->count, .capacity = grown_capacity(arena, map->capacity)};
  grown.slots = ARENA_ARRAY(arena, PtrSlot, grown.capacity);
  for (uint32_t i = 0; i < map->capacity; i++) {
    guard_poll(arena->guard);
    if (map->slots[i].key)
      *probe_pointer(&grown, map->slots[i].key) = map->slots[i];
  }
  *map = grown;
}

void **ptr_map_slot(Arena *arena, PtrMap *map, const void *key) {
  if (map->capacity == 0)
    grow_pointers(arena, map);
  PtrSlot *slot = probe_pointer(map, key);
  if (!slot->key) {
    if (map->count >= map->capacity / 2) {
      grow_pointers(arena, map);
      slot = probe_pointer(map, key);
    }
    slot->key = key;
    map->count++;
  }
  return &slot->value;
}
