// A daemon's status, for people and for Prometheus.
#include "clients/bufd/commands.h"
#include "protocol/formats/json.h"

#include <math.h>
#include <stdio.h>

// NaN for what the daemon does not report.
static double number_of(const cJSON *object, const char *path) {
  const cJSON *value = json_member_at(object, path);
  return cJSON_IsBool(value) ? cJSON_IsTrue(value) : cJSON_GetNumberValue(value);
}

static const char *text_of(const cJSON *object, const char *path) {
  return cJSON_IsString(json_member_at(object, path)) ? json_member_at(object, path)->valuestring
                                                      : "unknown";
}

static void print_latency(const char *label, const cJSON *recent) {
  if (number_of(recent, "count") > 0)
    printf("%-12s p50 %.2f ms, p90 %.2f ms, p99 %.2f ms, max %.2f ms (last %.0f jobs)\n", label,
           number_of(recent, "p50_us") / 1e3, number_of(recent, "p90_us") / 1e3,
           number_of(recent, "p99_us") / 1e3, number_of(recent, "max_us") / 1e3,
           number_of(recent, "count"));
  else
    printf("%-12s no jobs yet\n", label);
}

static void print_restrictions(const cJSON *restrictions) {
  static const struct {
    const char *name, *flag;
    double unit;
  } limits[] = {
      {"address_space_bytes", "-v", 1024}, {"data_bytes", "-d", 1024}, {"cpu_seconds", "-t", 1}};
  if (!restrictions)
    return;
  double processors = number_of(restrictions, "processors");
  printf("runs with    %.0f processor%s, nice %.0f", processors, processors == 1 ? "" : "s",
         number_of(restrictions, "nice"));
  for (size_t i = 0; i < COUNT_OF(limits); i++)
    if (json_member_at(restrictions, limits[i].name))
      printf(", ulimit %s %.0f", limits[i].flag,
             number_of(restrictions, limits[i].name) / limits[i].unit);
  putchar('\n');
}

void print_status(const cJSON *status) {
  const double mebibyte = 1 << 20;
  const cJSON *jobs = json_member_at(status, "jobs"), *memory = json_member_at(status, "memory"),
              *address = NULL;
  cJSON_ArrayForEach(address, json_member_at(status, "addresses")) {
    printf("address      %s\n", text_of(address, ""));
  }
  printf("version      %s (build %s)\n", text_of(status, "version"), text_of(status, "build"));
  printf("state        %s\n",
         cJSON_IsTrue(json_member_at(status, "draining")) ? "draining" : "serving");
  printf("pid          %.0f\n", number_of(status, "pid"));
  printf("uptime       %.0f s\n", number_of(status, "uptime_ms") / 1000);
  printf("connections  %.0f open, %.0f not let in yet, %.0f denied\n",
         number_of(status, "connections"), number_of(status, "unauthenticated"),
         number_of(status, "denied"));
  printf("workers      %.0f\n", number_of(status, "workers"));
  print_restrictions(json_member_at(status, "restrictions"));
  printf("jobs now     %.0f running, %.0f queued\n", number_of(jobs, "running"),
         number_of(jobs, "queued"));
  printf("jobs ended   %.0f compiled, %.0f not compiled, %.0f with an error, %.0f refused\n",
         number_of(jobs, "compiled"), number_of(jobs, "not_compiled"), number_of(jobs, "errors"),
         number_of(jobs, "refused"));
  printf("memory       %.1f MiB resident, %.1f MiB at the peak; jobs hold %.1f of %.0f MiB\n",
         number_of(memory, "resident_bytes") / mebibyte,
         number_of(memory, "peak_resident_bytes") / mebibyte,
         number_of(memory, "held_bytes") / mebibyte, number_of(memory, "limit_bytes") / mebibyte);
  print_latency("latency", json_member_at(status, "latency.total.recent"));
  print_latency("  in queue", json_member_at(status, "latency.queue.recent"));
  if (json_member_at(status, "log.path"))
    printf("log          %s\n", text_of(status, "log.path"));
  if (number_of(status, "log.lost_lines") > 0)
    printf("lines lost   %.0f\n", number_of(status, "log.lost_lines"));
}

// A row with no help is another sample of the metric above it.
static const struct {
  const char *name, *path, *type, *help, *labels;
  double units; // How many of the status's make one of the metric's, unless 0.
} metrics[] = {
    {"uptime_seconds", "uptime_ms", "gauge", "Time since the daemon started.", .units = 1e3},
    {"draining", "draining", "gauge", "1 if the daemon takes no more jobs."},
    {"workers", "workers", "gauge", "Jobs that can run at once."},
    {"connections", "connections", "gauge", "Open connections that were let in."},
    {"unauthenticated_connections", "unauthenticated", "gauge", "Those not let in yet."},
    {"denied_connections_total", "denied", "counter", "Connections that were turned away."},
    {"jobs_queued", "jobs.queued", "gauge", "Jobs that wait for a worker."},
    {"jobs_running", "jobs.running", "gauge", "Jobs on a worker."},
    {"jobs_total", "jobs.compiled", "counter", "Jobs that ended.", "{outcome=\"compiled\"}"},
    {"jobs_total", "jobs.not_compiled", .labels = "{outcome=\"not_compiled\"}"},
    {"jobs_total", "jobs.errors", .labels = "{outcome=\"error\"}"},
    {"refused_requests_total", "jobs.refused", "counter", "Requests refused before the queue."},
    {"resident_bytes", "memory.resident_bytes", "gauge", "Resident memory."},
    {"peak_resident_bytes", "memory.peak_resident_bytes", "gauge", "The most resident memory."},
    {"held_bytes", "memory.held_bytes", "gauge", "Memory that requests and jobs hold."},
    {"held_limit_bytes", "memory.limit_bytes", "gauge", "The most that they may hold."},
    {"lost_log_lines_total", "log.lost_lines", "counter", "Lines that the log could not take."},
};

static void print_heading(const char *name, const char *type, const char *help) {
  printf("# HELP bufd_%s %s\n# TYPE bufd_%s %s\n", name, help, name, type);
}

static void print_histogram(const char *name, const char *help, const cJSON *latency) {
  print_heading(name, "histogram", help);
  const cJSON *bucket = NULL;
  cJSON_ArrayForEach(bucket, json_member_at(latency, "buckets")) {
    printf("bufd_%s_bucket{le=\"%g\"} %.0f\n", name, number_of(bucket, "at_most_us") / 1e6,
           number_of(bucket, "count"));
  }
  printf("bufd_%s_bucket{le=\"+Inf\"} %.0f\n", name, number_of(latency, "count"));
  printf("bufd_%s_sum %.6f\n", name, number_of(latency, "sum_us") / 1e6);
  printf("bufd_%s_count %.0f\n", name, number_of(latency, "count"));
}

static void print_label(const char *name, const char *value) {
  printf("%s=\"", name);
  for (; *value; value++) {
    if (strchr("\\\"\n", *value))
      putchar('\\');
    putchar(*value == '\n' ? 'n' : *value);
  }
  putchar('"');
}

void print_prometheus(const cJSON *status) {
  print_heading("build_info", "gauge", "Always 1.");
  print_label("bufd_build_info{version", text_of(status, "version"));
  print_label(",build", text_of(status, "build"));
  puts("} 1");
  for (size_t i = 0; i < COUNT_OF(metrics); i++) {
    if (metrics[i].help)
      print_heading(metrics[i].name, metrics[i].type, metrics[i].help);
    double value = number_of(status, metrics[i].path);
    if (!isnan(value))
      printf("bufd_%s%s %.15g\n", metrics[i].name, metrics[i].labels ? metrics[i].labels : "",
             metrics[i].units > 0 ? value / metrics[i].units : value);
  }
  print_histogram("job_seconds", "From a job's arrival to its end.",
                  json_member_at(status, "latency.total"));
  print_histogram("queue_seconds", "From a job's arrival to its start.",
                  json_member_at(status, "latency.queue"));
}
