#include "clients/opt/report/items.h"

#include <inttypes.h>
#include <stdlib.h>

void items_add(Arena *arena, ItemVec *items, const cJSON *json, uint64_t bytes, uint32_t function) {
  VEC_PUSH(arena, items, (Item){json, bytes, function, items->count});
}

static int compare_items(const void *left, const void *right) {
  const Item *a = left, *b = right;
  if (a->bytes != b->bytes)
    return a->bytes > b->bytes ? -1 : 1;
  return (a->order > b->order) - (a->order < b->order);
}

void items_rank(ItemVec items) {
  if (items.count > 0)
    qsort(items.items, items.count, sizeof *items.items, compare_items);
}

Str count_text(Arena *arena, uint64_t count) {
  if (count < 1000)
    return str_format(arena, "%" PRIu64, count);
  return str_format(arena, "%s,%03" PRIu64, count_text(arena, count / 1000).data, count % 1000);
}

Str place_text(Arena *arena, const cJSON *json) {
  Str file = stat_text(json, "file"), path = stat_text(json, "json_path");
  uint64_t line = stat_figure(json, "line");
  Str place = file.length > 0 ? file : str("an unknown place");
  if (line)
    place =
        str_format(arena, "%s:%" PRIu64 ":%" PRIu64, file.data, line, stat_figure(json, "column"));
  return path.length > 0 ? str_format(arena, "%s: %s", place.data, path.data) : place;
}
