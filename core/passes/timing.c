#include "core/passes/timing.h"

#include <time.h>

static void end_stage(Timing *timing) {
  struct timespec clock;
  clock_gettime(CLOCK_MONOTONIC, &clock);
  double now = (double)clock.tv_sec + (double)clock.tv_nsec / 1e9;
  if (timing->stages.count > 0)
    VEC_LAST(&timing->stages).seconds = now - timing->started;
  timing->started = now;
}

void timing_begin(Arena *arena, Timing *timing, const char *name) {
  end_stage(timing);
  VEC_PUSH(arena, &timing->stages, (TimedStage){.name = name});
}

static void write_row(Writer *out, TimedStage stage, double total) {
  double percent = total > 0 ? 100 * stage.seconds / total : 0;
  write_str(out,
            str_format(out->arena, "%10.4f (%5.1f%%)  %s\n", stage.seconds, percent, stage.name));
}

void timing_report(Writer *out, Timing *timing) {
  end_stage(timing);
  double total = 0;
  for (uint32_t i = 0; i < timing->stages.count; i++)
    total += timing->stages.items[i].seconds;
  const char *rule =
      "===-------------------------------------------------------------------------===";
  write_str(out, str_format(out->arena,
                            "%s\n%54s\n%s\n  Total Execution Time: %.4f seconds\n\n"
                            "  ----Wall Time----  ----Name----\n",
                            rule, "... Execution time report ...", rule, total));
  for (uint32_t i = 0; i < timing->stages.count; i++)
    write_row(out, timing->stages.items[i], total);
  write_row(out, (TimedStage){"Total", total}, total);
}
