// The scenarios, and the command line.
#include "tests/bench/load/load.h"

#include <getopt.h>
#include <signal.h>
#include <stdlib.h>

typedef struct Run {
  const struct Scenario *scenario;
  Arena *arena;
  size_t count, connections, workers, samples, ops;
} Run;

static Traffic plan_traffic(const Run *run, size_t window) {
  return (Traffic){.samples = samples_generate(run->arena, run->samples),
                   .connections = run->connections,
                   .window = window,
                   .jobs = run->count};
}

static void run_mixed(const Run *run) {
  Traffic traffic = plan_traffic(run, 4);
  traffic.faults = true;
  traffic_start(&traffic);
  printf("resident MiB after each tenth:");
  for (size_t tenth = 1; tenth <= 10; tenth++) {
    while (traffic.begun < run->count * tenth / 10)
      sleep_ms(5);
    printf(" %.1f", daemon_resident_mib());
  }
  traffic_join(&traffic);
  if (traffic.responses != run->count - traffic.kinds[ABANDONED])
    fail("%zu responses", (size_t)traffic.responses);
  printf("\n%zu jobs (%zu malformed, %zu cancelled and %zu of those in time, %zu abandoned): "
         "%zu responses, %zu equal outputs\n",
         run->count, (size_t)traffic.kinds[MALFORMED], (size_t)traffic.kinds[CANCELLED],
         (size_t)traffic.stopped, (size_t)traffic.kinds[ABANDONED], (size_t)traffic.responses,
         (size_t)traffic.compared);
}

static void run_rate(const Run *run) {
  Traffic traffic = plan_traffic(run, 4);
  traffic.params = ",\"progress\":false"; // As bufd-opt asks.
  size_t bytes = 0;
  for (uint32_t i = 0; i < traffic.samples.count; i++)
    bytes += traffic.samples.items[i].input.length;
  double start = now_ms(), daemon = daemon_processor_ms(), loop = daemon_loop_ms();
  double own = own_processor_ms(), jobs = (double)run->count;
  traffic_start(&traffic);
  traffic_join(&traffic);
  double elapsed = now_ms() - start;
  daemon = daemon_processor_ms() - daemon;
  loop = daemon_loop_ms() - loop;
  own = own_processor_ms() - own;
  printf("%.0f jobs a second, of %zu bytes each, with %.2f cores busy\n", jobs * 1000 / elapsed,
         bytes / run->samples, (daemon + own) / elapsed);
  printf("processor time for a job: workers and log %.3f ms, loop %.3f ms, generator %.3f ms\n",
         (daemon - loop) / jobs, loop / jobs, own / jobs);
}

static int compare_times(const void *a, const void *b) {
  return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static void print_times(const char *what, double *times, size_t count) {
  if (count == 0)
    fail("nothing was measured for %s", what);
  qsort(times, count, sizeof *times, compare_times);
  printf("%s, %zu times: median %.1f ms, 99th percentile %.1f ms, most %.1f ms\n", what, count,
         times[count / 2], times[(count * 99 + 99) / 100 - 1], times[count - 1]);
}

// Returns false if the job compiled before it could end with `outcome`.
static bool await_outcome(Link *link, const char *outcome) {
  cJSON *response = link_response(link);
  bool expected = strcmp(outcome_of(response), outcome) == 0;
  if (!expected && strcmp(outcome_of(response), "ok") != 0)
    fail("a job should be '%s': %.300s", outcome, link->line);
  cJSON_Delete(response);
  return expected;
}

static void probe(const Run *run, Samples samples, const char *priority, size_t count) {
  const char *params = str_format(run->arena, ",\"priority\":\"%s\"", priority).data;
  double *times = ARENA_ARRAY(run->arena, double, count);
  Link link = link_open();
  for (size_t i = 0; i < count; i++) {
    sleep_ms(5);
    double start = now_ms();
    sample_send(&link, &samples.items[i % samples.count], 1, true, params);
    await_outcome(&link, "ok");
    times[i] = now_ms() - start;
  }
  link_close(&link);
  print_times(priority, times, count);
}

static void run_flood(const Run *run) {
  enum { STALLED_JOBS = 50, STALLED_OPS = 10000 };
  Traffic traffic = plan_traffic(run, 16);
  traffic.jobs = SIZE_MAX;
  Sample bulky = sample_chain(run->arena, STALLED_OPS);
  Link stalled = link_open();
  for (size_t id = 1; id <= STALLED_JOBS; id++)
    sample_send(&stalled, &bulky, id, true, "");
  traffic_start(&traffic);
  while (traffic.responses < traffic.connections * traffic.window)
    sleep_ms(5);
  probe(run, traffic.samples, "interactive", run->count);
  probe(run, traffic.samples, "batch", (run->count + 9) / 10);
  traffic.jobs = 0;
  traffic_join(&traffic);
  link_close(&stalled);
}

// Returns how late the response was, or a negative number if the job ended first.
static double time_cancel(Link *link, const Sample *sample, size_t after_ms) {
  sample_send(link, sample, 1, true, "");
  sleep_ms((double)after_ms);
  double start = now_ms();
  link_cancel(link, 1);
  return await_outcome(link, "cancelled") ? now_ms() - start : -1;
}

static double time_deadline(Link *link, const Sample *sample, size_t after_ms) {
  char params[48];
  snprintf(params, sizeof params, ",\"deadline_ms\":%zu", after_ms);
  sample_send(link, sample, 1, true, params);
  double due = now_ms() + (double)after_ms;
  return await_outcome(link, "deadline") ? now_ms() - due : -1;
}

static void run_stop(const Run *run) {
  static const struct {
    const char *name;
    double (*time)(Link *link, const Sample *sample, size_t after_ms);
  } ways[] = {{"cancel", time_cancel}, {"deadline", time_deadline}};
  Sample sample = sample_chain(run->arena, run->ops);
  Link link = link_open();
  sample_send(&link, &sample, 1, true, "");
  cJSON *response = link_response(&link);
  const cJSON *stats = member(member(response, "result"), "stats");
  if (strcmp(outcome_of(response), "ok") != 0)
    fail("the large job did not compile: %.300s", link.line);
  size_t whole_ms = (size_t)member(stats, "run_us")->valuedouble / 1000;
  printf("%zu ops take %zu ms and %.0f MiB\n", run->ops, whole_ms,
         member(stats, "peak_bytes")->valuedouble / (1 << 20));
  cJSON_Delete(response);
  double *times = ARENA_ARRAY(run->arena, double, run->count);
  for (size_t way = 0; way < COUNT_OF(ways); way++) {
    size_t count = 0;
    for (size_t i = 0; i < run->count; i++) {
      times[count] = ways[way].time(&link, &sample, 1 + whole_ms * i / run->count);
      count += times[count] >= 0;
    }
    print_times(ways[way].name, times, count);
  }
  link_close(&link);
  sleep_ms(2000);
  printf("resident 2 s later: %.1f MiB\n", daemon_resident_mib());
}

typedef struct Scenario {
  const char *name;
  void (*run)(const Run *run);
  size_t count;
  const char *summary;
} Scenario;

static const Scenario scenarios[] = {
    {"mixed", run_mixed, 200000, "jobs, a tenth of them malformed, cancelled or abandoned"},
    {"rate", run_rate, 20000, "ordinary jobs, as fast as they go"},
    {"flood", run_flood, 1000, "interactive jobs, amid batch jobs and a stalled client"},
    {"stop", run_stop, 20, "cancellations and deadlines, spread over the run of a large job"},
};

static int usage(void) {
  fputs(
      "usage: load SCENARIO [--count N] [--connections N] [--workers N] [--samples N] [--ops N]\n",
      stderr);
  for (const Scenario *row = scenarios; row < scenarios + COUNT_OF(scenarios); row++)
    fprintf(stderr, "  %-6s %zu %s\n", row->name, row->count, row->summary);
  return 2;
}

static void run_scenario(void *data) {
  const Run *run = data;
  daemon_start(run->workers);
  run->scenario->run(run);
  daemon_stop();
}

int main(int argc, char **argv) {
  Guard guard = {.byte_limit = SIZE_MAX};
  Arena arena = {&guard};
  Run run = {.arena = &arena, .connections = 64, .workers = 2, .samples = 240, .ops = 1000000};
  size_t *fields[] = {&run.count, &run.connections, &run.workers, &run.samples, &run.ops};
  static const struct option flags[COUNT_OF(fields) + 1] = {{"count", required_argument},
                                                            {"connections", required_argument},
                                                            {"workers", required_argument},
                                                            {"samples", required_argument},
                                                            {"ops", required_argument}};
  for (int at = 0, found = 0; (found = getopt_long(argc, argv, "", flags, &at)) != -1;) {
    if (found == '?')
      return usage();
    *fields[at] = strtoul(optarg, NULL, 10);
    if (*fields[at] == 0)
      return usage();
  }
  for (size_t i = 0; optind == argc - 1 && i < COUNT_OF(scenarios); i++)
    if (strcmp(argv[optind], scenarios[i].name) == 0)
      run.scenario = &scenarios[i];
  if (!run.scenario)
    return usage();
  run.count = run.count ? run.count : run.scenario->count;
  signal(SIGPIPE, SIG_IGN);
  if (guard_run(&guard, run_scenario, &run) != STOP_NONE)
    fail("out of memory");
  arena_release(&arena);
  return EXIT_SUCCESS;
}
