// A load generator for the daemon. It runs the `bufd` and `bufd-opt` that are on PATH, and checks
// every answer. docs/benchmarks.md says what each scenario does.
#ifndef BUFD_TESTS_BENCH_LOAD_LOAD_H
#define BUFD_TESTS_BENCH_LOAD_LOAD_H

#include "core/support/str.h"

#include <cjson/cJSON.h>
#include <stdio.h>
#include <sys/types.h>

// daemon.c

// Says what went wrong, ends the daemon and exits.
_Noreturn void fail(const char *format, ...) PRINTF_LIKE(1);
double now_ms(void);
void sleep_ms(double milliseconds);

// Goes into a temporary folder, and starts a daemon there.
void daemon_start(size_t workers);
// Fails unless it leaves with success, which under a sanitizer means with no finding.
void daemon_stop(void);
double daemon_resident_mib(void);
double daemon_processor_ms(void);
// The part of that which its loop thread took.
double daemon_loop_ms(void);
double own_processor_ms(void);

// A blocking connection. It belongs to one thread.
typedef struct Link {
  FILE *in, *out;
  char *line;
  size_t capacity;
} Link;

Link link_open(void);
void link_close(Link *link);
// Sends what has been written to `out`.
void link_flush(Link *link);
// The next message, for the caller to delete, or NULL at the end. Raw bytes stay in `in`.
cJSON *link_next(Link *link);
// Skips notifications, and their raw bytes.
cJSON *link_response(Link *link);
void link_cancel(Link *link, size_t id);

const cJSON *member(const cJSON *object, const char *name);
// The reason of an error, or else "ok" or "not compiled".
const char *outcome_of(const cJSON *response);

// samples.c

typedef struct Sample {
  Str input;
  bool is_json;
  const char *pipeline, *emit;
  const char *quoted;
  Str output; // That of `bufd-opt --in-process`.
} Sample;

typedef VEC(Sample) Samples;

Samples samples_generate(Arena *arena, size_t count);
// One function of `ops` ops. It has no `output` or `quoted`.
Sample sample_chain(Arena *arena, size_t ops);
// `more_params` is empty, or starts with a comma.
void sample_send(Link *link, const Sample *sample, size_t id, bool attach, const char *more_params);

// traffic.c

typedef enum Kind { ORDINARY, MALFORMED, CANCELLED, ABANDONED, KIND_COUNT } Kind;

typedef struct Traffic {
  Samples samples;
  size_t connections;
  size_t window;      // Jobs under way on each connection.
  bool faults;        // A tenth of the jobs are not ordinary, and some are interactive.
  const char *params; // More for each ordinary job, as for sample_send. May be NULL.
  atomic_size_t jobs; // May be lowered to end early.

  atomic_size_t begun, kinds[KIND_COUNT], responses, compared, stopped;
  struct Client *clients;
} Traffic;

void traffic_start(Traffic *traffic);
void traffic_join(Traffic *traffic);

#endif
