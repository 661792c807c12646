// Progress, and the summary.
#include "clients/bufd/batch/batch.h"

#include <stdlib.h>
#include <unistd.h>
#include <uv.h>

static const double redraw_seconds = 0.1;

static size_t count_failed(const Tally *tally) {
  return tally->counts[OUTCOME_FAULTY] + tally->counts[OUTCOME_UNFINISHED];
}

void tally_hide(const Tally *tally) {
  if (tally->on_terminal)
    fputs("\r\033[K", stderr);
}

static void draw(Tally *tally) {
  if (!tally->on_terminal)
    return;
  fprintf(stderr, "\r[%zu/%zu] %zu failed\033[K", tally->total - tally->counts[OUTCOME_NOT_RUN],
          tally->total, count_failed(tally));
  tally->drawn = monotonic_seconds();
}

void tally_start(Tally *tally, size_t total, bool may_draw) {
  const char *terminal = getenv("TERM");
  *tally = (Tally){.lock = PTHREAD_MUTEX_INITIALIZER,
                   .total = total,
                   .counts[OUTCOME_NOT_RUN] = total,
                   .on_terminal = may_draw && total && isatty(STDERR_FILENO) &&
                                  (!terminal || strcmp(terminal, "dumb") != 0),
                   .started = monotonic_seconds()};
  draw(tally);
}

void tally_add(Tally *tally, Outcome outcome, Str said) {
  pthread_mutex_lock(&tally->lock);
  tally->counts[OUTCOME_NOT_RUN]--;
  tally->counts[outcome]++;
  if (said.length) {
    tally_hide(tally);
    fwrite(said.data, 1, said.length, stderr);
  }
  if (said.length || monotonic_seconds() - tally->drawn >= redraw_seconds)
    draw(tally);
  pthread_mutex_unlock(&tally->lock);
}

void print_summary(const Batch *batch) {
  const Tally *tally = &batch->tally;
  Messages out = {.stream = stdout};
  for (uint32_t i = 0; i < batch->tasks.count; i++)
    if (batch->tasks.items[i].outcome >= OUTCOME_FAULTY)
      print_line(&out, str_format(batch->arena, "failed: %s", batch->tasks.items[i].input));
  printf("%zu compiled, %zu up to date, %zu failed", tally->counts[OUTCOME_COMPILED],
         tally->counts[OUTCOME_UP_TO_DATE], count_failed(tally));
  if (tally->counts[OUTCOME_NOT_RUN])
    printf(", %zu not run", tally->counts[OUTCOME_NOT_RUN]);
  printf(" in %.1f s\n", monotonic_seconds() - tally->started);
}
