// Hash tables on an arena. A zeroed table is empty. None can be iterated, since that order would
// depend on addresses and output must not.
#ifndef BUFD_CORE_SUPPORT_TABLE_H
#define BUFD_CORE_SUPPORT_TABLE_H

#include "core/support/arena.h"
#include "core/support/str.h"

#include <stdint.h>

static inline uint64_t hash_mix(uint64_t hash, uint64_t word) {
  hash = (hash ^ word) * 0x9E3779B97F4A7C15U;
  return hash ^ (hash >> 29);
}
static inline uint64_t hash_pointer(uint64_t hash, const void *pointer) {
  return hash_mix(hash, (uintptr_t)pointer);
}
uint64_t hash_bytes(uint64_t hash, const void *data, size_t length);

// A set of items whose hash and equality the caller defines.
typedef struct HashSlot {
  uint64_t hash;
  void *item;
} HashSlot;

typedef struct HashSet {
  HashSlot *slots;
  uint32_t count, capacity;
} HashSet;

typedef bool ItemEqual(const void *item, const void *key);

static inline void *hash_set_find(const HashSet *set, uint64_t hash, ItemEqual *equal,
                                  const void *key) {
  if (set->capacity == 0)
    return NULL;
  uint32_t mask = set->capacity - 1;
  for (uint32_t at = (uint32_t)hash & mask; set->slots[at].item; at = (at + 1) & mask)
    if (set->slots[at].hash == hash && equal(set->slots[at].item, key))
      return set->slots[at].item;
  return NULL;
}

// Where a search for the hash starts, for a prefetch.
static inline const void *hash_set_home(const HashSet *set, uint64_t hash) {
  return set->capacity ? &set->slots[(uint32_t)hash & (set->capacity - 1)] : NULL;
}

// `item` is not NULL and not yet in the set.
void hash_set_add(Arena *arena, HashSet *set, uint64_t hash, void *item);

// Maps give NULL for a missing key; storing NULL is how a key is removed. A `slot` function returns
// the place of the key's value, adding it as NULL if need be.

// Keys are borrowed. Slots stay where they are.
typedef struct StrMap {
  HashSet entries;
} StrMap;

void *str_map_get(const StrMap *map, Str key);
void **str_map_slot(Arena *arena, StrMap *map, Str key);

// Keys are not NULL. A slot is valid until the next key is added.
typedef struct PtrMap {
  struct PtrSlot *slots;
  uint32_t count, capacity;
} PtrMap;

void *ptr_map_get(const PtrMap *map, const void *key);
void **ptr_map_slot(Arena *arena, PtrMap *map, const void *key);

#endif
