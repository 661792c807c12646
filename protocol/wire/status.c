#include "protocol/wire/status.h"

#include "protocol/formats/json.h"
#include "protocol/formats/json_put.h"
#include "protocol/wire/version.h"

static void put_limit(Writer *out, const char *name, uint64_t limit) {
  if (limit != UINT64_MAX)
    json_put_count(out, name, limit);
}

static void put_restrictions(Writer *out, const Restrictions *restrictions) {
  json_put(out, "restrictions", "{");
  put_limit(out, "address_space_bytes", restrictions->address_space_bytes);
  put_limit(out, "data_bytes", restrictions->data_bytes);
  put_limit(out, "cpu_seconds", restrictions->cpu_seconds);
  json_put_count(out, "processors", restrictions->processors);
  json_put(out, "nice", "");
  write_int(out, restrictions->nice);
  write_char(out, '}');
}

void result_write_status(Writer *out, const DaemonStatus *status, const char *const *addresses) {
  write_char(out, '{');
  json_put_string(out, "version", str(BUFD_VERSION));
  json_put_string(out, "build", str(status->build));
  json_put_string(out, "address", str(addresses[0]));
  json_put(out, "addresses", "[");
  for (; *addresses; addresses++) {
    json_item(out);
    json_write_string(out, str(*addresses));
  }
  write_char(out, ']');
  json_put_count(out, "pid", status->pid);
  json_put_count(out, "uptime_ms", status->uptime_ms);
  json_put_bool(out, "draining", status->draining);
  json_put_count(out, "connections", status->connections);
  json_put_count(out, "unauthenticated", status->unauthenticated);
  json_put_count(out, "denied", status->denied);
  json_put_count(out, "workers", status->workers);
  put_restrictions(out, &status->restrictions);
  json_put(out, "jobs", "{");
  json_put_count(out, "queued", status->queued);
  json_put_count(out, "running", status->running);
  json_put_count(out, "compiled", status->compiled);
  json_put_count(out, "not_compiled", status->not_compiled);
  json_put_count(out, "errors", status->errors);
  json_put_count(out, "refused", status->refused);
  write_char(out, '}');
  json_put(out, "memory", "{");
  json_put_count(out, "resident_bytes", status->resident_bytes);
  json_put_count(out, "peak_resident_bytes", status->peak_resident_bytes);
  json_put_count(out, "held_bytes", status->held_bytes);
  json_put_count(out, "limit_bytes", status->limit_bytes);
  write_char(out, '}');
  json_put(out, "latency", "{");
  latency_put(out, "total", &status->total_latency);
  latency_put(out, "queue", &status->queue_latency);
  write_char(out, '}');
  json_put(out, "log", "{");
  if (status->log_path)
    json_put_string(out, "path", str(status->log_path));
  json_put_count(out, "lost_lines", status->lost_log_lines);
  write_text(out, "}}");
}
