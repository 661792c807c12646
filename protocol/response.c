#include "protocol/response.h"

#include "core/passes/pass.h"
#include "protocol/job_flags.h"
#include "protocol/json.h"
#include "protocol/module_json.h"
#include "protocol/version.h"

#include <stdio.h>

bool rpc_fail(RpcError *error, RpcCode code, const char *format, ...) {
  *error = (RpcError){.code = code};
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(error->message, sizeof error->message, format, arguments);
  va_end(arguments);
  return false;
}

RpcError rpc_limit_error(Limit limit, size_t maximum) {
  const LimitRow *row = &limit_table[limit];
  RpcError error;
  rpc_fail(&error, RPC_LIMIT, "%s %zu %s, the daemon's limit (bufd serve --%s)", row->complaint,
           maximum, row->unit, row->flag);
  error.limit = row->name;
  error.maximum = maximum;
  return error;
}

// Starts an item of the array or object that is open. Messages are gathered whole, so the last
// character tells whether it is the first.
static void item(Writer *out) {
  char last = out->data[out->length - 1];
  if (last != '{' && last != '[')
    write_char(out, ',');
}

static void member(Writer *out, const char *name, const char *json) {
  item(out);
  write_char(out, '"');
  write_text(out, name);
  write_text(out, "\":");
  write_text(out, json);
}

static void string_member(Writer *out, const char *name, Str value) {
  member(out, name, "");
  json_write_string(out, value);
}

static void count_member(Writer *out, const char *name, uint64_t value) {
  member(out, name, "");
  write_uint(out, value);
}

static void bool_member(Writer *out, const char *name, bool value) {
  member(out, name, value ? "true" : "false");
}

static void begin_response(Writer *out, Str id) {
  write_text(out, "{\"jsonrpc\":\"2.0\",\"id\":");
  write_str(out, id.length ? id : str("null"));
}

void response_write_error(Writer *out, Str id, const RpcError *error) {
  static const struct {
    const char *reason;
    RpcCode code;
    bool retry;
  } rows[] = {
#define X(constant, code, reason, retry) {reason, constant, retry},
      RPC_ERRORS(X)
#undef X
  };
  size_t row = 0;
  while (rows[row].code != error->code)
    row++;

  begin_response(out, id);
  member(out, "error", "{\"code\":");
  write_int(out, error->code);
  string_member(out, "message", str(error->message));
  member(out, "data", "{");
  string_member(out, "reason", str(rows[row].reason));
  bool_member(out, "retry", rows[row].retry);
  if (error->limit) {
    string_member(out, "limit", str(error->limit));
    count_member(out, "maximum", error->maximum);
  }
  write_text(out, "}}}\n");
}

void response_write_result(Writer *out, Str id, Str result) {
  begin_response(out, id);
  member(out, "result", "");
  write_str(out, result);
  write_text(out, "}\n");
}

void result_write_compile(Writer *out, bool ok, const JobStats *stats) {
  write_char(out, '{');
  bool_member(out, "ok", ok);
  member(out, "stats", "{");
  count_member(out, "input_bytes", stats->input_bytes);
  count_member(out, "output_bytes", stats->output_bytes);
  count_member(out, "peak_bytes", stats->peak_bytes);
  count_member(out, "queue_us", stats->queue_us);
  count_member(out, "run_us", stats->run_us);
  write_text(out, "}}");
}

static void write_option(Writer *out, const PassOption *option) {
  static const char *const types[] = {[OPTION_BOOL] = "boolean",
                                      [OPTION_INTEGER] = "integer",
                                      [OPTION_STRING] = "string",
                                      [OPTION_CHOICE] = "choice",
                                      [OPTION_LIST] = "list"};
  write_char(out, '{');
  string_member(out, "name", str(option->name));
  string_member(out, "type", str(types[option->kind]));
  string_member(out, "summary", str(option->summary));
  if (option->fallback)
    string_member(out, "default", str(option->fallback));
  if (option->choices) {
    member(out, "choices", "[");
    for (Str rest = str(option->choices); rest.length;) {
      item(out);
      json_write_string(out, str_split(&rest, '|'));
    }
    write_char(out, ']');
  }
  write_char(out, '}');
}

static void write_pass(Writer *out, const Pass *pass) {
  write_char(out, '{');
  string_member(out, "name", str(pass->name));
  string_member(out, "summary", str(pass->summary));
  if (pass->anchor)
    string_member(out, "anchor", str(pass->anchor));
  member(out, "options", "[");
  for (size_t i = 0; i < pass->option_count; i++) {
    item(out);
    write_option(out, &pass->options[i]);
  }
  write_text(out, "]}");
}

static void begin_identity(Writer *out, const char *build) {
  write_char(out, '{');
  string_member(out, "version", str(BUFD_VERSION));
  string_member(out, "build", str(build));
}

void result_write_hello(Writer *out, const char *build, const size_t limits[LIMIT_COUNT]) {
  begin_identity(out, build);
  count_member(out, "protocol_version", BUFD_PROTOCOL_VERSION);
  count_member(out, "json_module_version", MODULE_JSON_VERSION);
  member(out, "limits", "{");
  for (size_t i = 0; i < LIMIT_COUNT; i++)
    count_member(out, limit_table[i].name, limits[i]);
  write_char(out, '}');
  member(out, "options", "[");
  for (const JobFlag *flag = job_flags; flag->name; flag++) {
    item(out);
    write_option(out,
                 &(PassOption){.name = flag->name, .kind = OPTION_BOOL, .summary = flag->summary});
  }
  write_char(out, ']');
  member(out, "passes", "[");
  for (const Pass *const *pass = pass_table; *pass; pass++) {
    item(out);
    write_pass(out, *pass);
  }
  write_text(out, "]}");
}

void result_write_status(Writer *out, const DaemonStatus *status) {
  begin_identity(out, status->build);
  string_member(out, "address", str_format(out->arena, "unix:%s", status->socket_path));
  count_member(out, "pid", status->pid);
  count_member(out, "uptime_ms", status->uptime_ms);
  bool_member(out, "draining", status->draining);
  count_member(out, "connections", status->connections);
  count_member(out, "workers", status->workers);
  member(out, "jobs", "{");
  count_member(out, "queued", status->queued);
  count_member(out, "running", status->running);
  count_member(out, "compiled", status->compiled);
  count_member(out, "not_compiled", status->not_compiled);
  count_member(out, "errors", status->errors);
  write_text(out, "}}");
}

static void begin_notification(Writer *out, const char *method, Str id) {
  write_text(out, "{\"jsonrpc\":\"2.0\",\"method\":\"");
  write_text(out, method);
  write_text(out, "\",\"params\":{");
  if (id.length) {
    member(out, "id", "");
    write_str(out, id);
  }
}

static void end_notification(Writer *out) {
  write_text(out, "}}\n");
}

static void write_buffer_facts(Writer *out, const BufferFacts *facts) {
  member(out, "buffer", "{");
  string_member(out, "type", facts->type);
  if (facts->function.length)
    string_member(out, "function", facts->function);
  if (facts->bytes >= 0)
    count_member(out, "bytes", (uint64_t)facts->bytes);
  if (facts->cause) {
    string_member(out, "cause", str(facts->cause));
    bool_member(out, "in_loop", facts->in_loop);
  } else {
    count_member(out, facts->is_argument ? "argument" : "result", facts->index);
  }
  write_char(out, '}');
}

static void write_finding(Writer *out, const Diagnostic *diagnostic) {
  const Place *place = &diagnostic->place;
  string_member(out, "severity", str(severity_name(diagnostic->severity)));
  string_member(out, "code", str(diagnostic_code_name(diagnostic->code)));
  string_member(out, "message", diagnostic->message);
  if (place->file.length)
    string_member(out, "file", place->file);
  if (place->line)
    count_member(out, "line", place->line);
  if (place->column)
    count_member(out, "column", place->column);
  if (place->json_path.length)
    string_member(out, "json_path", place->json_path);
  if (diagnostic->buffer)
    write_buffer_facts(out, diagnostic->buffer);
  if (diagnostic->role != ROLE_NONE)
    string_member(out, "role", str(note_role_name(diagnostic->role)));
}

void notification_write_diagnostic(Writer *out, Str id, const Diagnostic *diagnostic) {
  begin_notification(out, "diagnostic", id);
  write_finding(out, diagnostic);
  member(out, "notes", "[");
  for (uint32_t i = 0; i < diagnostic->notes.count; i++) {
    item(out);
    write_char(out, '{');
    write_finding(out, &diagnostic->notes.items[i]);
    write_char(out, '}');
  }
  write_char(out, ']');
  end_notification(out);
}

void notification_write_progress(Writer *out, Str id, const char *stage) {
  begin_notification(out, "progress", id);
  string_member(out, "stage", str(stage));
  end_notification(out);
}

void notification_write_text(Writer *out, const char *method, Str id, Str text) {
  begin_notification(out, method, id);
  string_member(out, "text", text);
  end_notification(out);
}

void notification_write_attached(Writer *out, Str id, size_t bytes) {
  begin_notification(out, "output", id);
  count_member(out, "bytes", bytes);
  end_notification(out);
}

void notification_write_draining(Writer *out) {
  begin_notification(out, "draining", (Str){0});
  end_notification(out);
}
