#include "protocol/status.h"

#include "protocol/json_put.h"
#include "protocol/version.h"

void result_write_status(Writer *out, const DaemonStatus *status) {
  write_char(out, '{');
  json_put_string(out, "version", str(BUFD_VERSION));
  json_put_string(out, "build", str(status->build));
  json_put_string(out, "address", str_format(out->arena, "unix:%s", status->socket_path));
  json_put_count(out, "pid", status->pid);
  json_put_count(out, "uptime_ms", status->uptime_ms);
  json_put_bool(out, "draining", status->draining);
  json_put_count(out, "connections", status->connections);
  json_put_count(out, "workers", status->workers);
  json_put(out, "jobs", "{");
  json_put_count(out, "queued", status->queued);
  json_put_count(out, "running", status->running);
  json_put_count(out, "compiled", status->compiled);
  json_put_count(out, "not_compiled", status->not_compiled);
  json_put_count(out, "errors", status->errors);
  write_text(out, "}}");
}
