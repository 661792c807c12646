#include "protocol/wire/latency.h"

#include "protocol/formats/json_put.h"

#include <stdlib.h>

static const uint64_t bounds_us[LATENCY_BUCKETS] = {
    100, 300, 1000, 3000, 10000, 50000, 200000, 1000000, 3000000, 10000000, 60000000, 300000000};

void latency_record(Latency *latency, uint64_t microseconds) {
  latency->recent_us[latency->count++ % LATENCY_RECENT_JOBS] = microseconds;
  latency->sum_us += microseconds;
  for (size_t i = 0; i < LATENCY_BUCKETS; i++)
    latency->at_most[i] += microseconds <= bounds_us[i];
}

static int compare_times(const void *a, const void *b) {
  uint64_t first = *(const uint64_t *)a, second = *(const uint64_t *)b;
  return (first > second) - (first < second);
}

static void put_recent(Writer *out, const Latency *latency) {
  static const struct {
    const char *name;
    size_t percent;
  } ranks[] = {{"p50_us", 50}, {"p90_us", 90}, {"p99_us", 99}, {"max_us", 100}};
  size_t count = latency->count < LATENCY_RECENT_JOBS ? latency->count : LATENCY_RECENT_JOBS;
  uint64_t sorted[LATENCY_RECENT_JOBS];
  memcpy(sorted, latency->recent_us, sizeof sorted);
  qsort(sorted, count, sizeof *sorted, compare_times);
  json_put(out, "recent", "{");
  json_put_count(out, "count", count);
  for (size_t i = 0; count && i < COUNT_OF(ranks); i++)
    json_put_count(out, ranks[i].name, sorted[(count * ranks[i].percent - 1) / 100]);
  write_char(out, '}');
}

void latency_put(Writer *out, const char *name, const Latency *latency) {
  json_put(out, name, "{");
  json_put_count(out, "count", latency->count);
  json_put_count(out, "sum_us", latency->sum_us);
  json_put(out, "buckets", "[");
  for (size_t i = 0; i < LATENCY_BUCKETS; i++) {
    json_object_item(out);
    json_put_count(out, "at_most_us", bounds_us[i]);
    json_put_count(out, "count", latency->at_most[i]);
    write_char(out, '}');
  }
  write_char(out, ']');
  put_recent(out, latency);
  write_char(out, '}');
}
