// The functions, buffers and copies of the statistics, as the report ranks and words them.
#ifndef BUFD_CLIENTS_OPT_REPORT_ITEMS_H
#define BUFD_CLIENTS_OPT_REPORT_ITEMS_H

#include "clients/common/size_text.h"
#include "clients/common/statistics.h"

typedef struct Item {
  const cJSON *json;
  uint64_t bytes;    // What it is ranked by.
  uint32_t function; // The rank of the function that it is in.
  uint32_t order;    // In which it was added.
} Item;

typedef VEC(Item) ItemVec;

void items_add(Arena *arena, ItemVec *items, const cJSON *json, uint64_t bytes, uint32_t function);

// Largest first. Equals keep their order.
void items_rank(ItemVec items);

static inline bool has_known_size(const cJSON *json) {
  return stat_member(json, "bytes") != NULL;
}

// A list in a function's "details".
static inline const cJSON *detail(const cJSON *function, const char *name) {
  return stat_member(stat_member(function, "details"), name);
}

Str count_text(Arena *arena, uint64_t count); // 1,234
Str place_text(Arena *arena, const cJSON *json);

#endif
