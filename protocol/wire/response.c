#include "protocol/wire/response.h"

#include "core/passes/pass.h"
#include "protocol/formats/json.h"
#include "protocol/formats/json_put.h"
#include "protocol/formats/module_json.h"
#include "protocol/job/job.h"
#include "protocol/wire/version.h"

#include <stdio.h>

bool rpc_fail(RpcError *error, RpcCode code, const char *format, ...) {
  *error = (RpcError){.code = code};
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(error->message, sizeof error->message, format, arguments);
  va_end(arguments);
  return false;
}

bool rpc_out_of_memory(RpcError *error) {
  return rpc_fail(error, RPC_OVERLOADED, "the daemon is out of memory");
}

typedef struct ErrorRow {
  const char *reason;
  RpcCode code;
  bool retry;
} ErrorRow;

static const ErrorRow *error_row(RpcCode code) {
  static const ErrorRow rows[] = {
#define X(constant, code, reason, retry) {reason, constant, retry},
      RPC_ERRORS(X)
#undef X
  };
  const ErrorRow *row = rows;
  while (row->code != code)
    row++;
  return row;
}

const char *rpc_reason(RpcCode code) {
  return error_row(code)->reason;
}

RpcError rpc_limit_error(Limit limit, size_t maximum) {
  const LimitRow *row = &limit_table[limit];
  RpcError error;
  rpc_fail(&error, row->depends_on_load ? RPC_OVERLOADED : RPC_LIMIT,
           "%s %zu %s, the daemon's limit (bufd serve --%s)", row->complaint, maximum, row->unit,
           row->flag);
  error.limit = row->name;
  error.maximum = maximum;
  return error;
}

static void begin_response(Writer *out, Str id) {
  write_text(out, "{\"jsonrpc\":\"2.0\",\"id\":");
  write_str(out, id.length ? id : str("null"));
}

void response_write_error(Writer *out, Str id, const RpcError *error) {
  begin_response(out, id);
  json_put(out, "error", "{\"code\":");
  write_int(out, error->code);
  json_put_string(out, "message", str(error->message));
  json_put(out, "data", "{");
  json_put_string(out, "reason", str(rpc_reason(error->code)));
  json_put_bool(out, "retry", error_row(error->code)->retry);
  if (error->limit) {
    json_put_string(out, "limit", str(error->limit));
    json_put_count(out, "maximum", error->maximum);
  }
  if (error->retry_after_ms)
    json_put_count(out, "retry_after_ms", error->retry_after_ms);
  write_text(out, "}}}\n");
}

void response_write_result(Writer *out, Str id, Str result) {
  begin_response(out, id);
  json_put(out, "result", "");
  write_str(out, result);
  write_text(out, "}\n");
}

void result_write_compile(Writer *out, bool ok, const JobStats *stats) {
  write_char(out, '{');
  json_put_bool(out, "ok", ok);
  json_put(out, "stats", "{");
  json_put_count(out, "input_bytes", stats->input_bytes);
  json_put_count(out, "output_bytes", stats->output_bytes);
  json_put_count(out, "peak_bytes", stats->peak_bytes);
  json_put_count(out, "queue_us", stats->queue_us);
  json_put_count(out, "run_us", stats->run_us);
  if (stats->functions)
    json_put(out, "functions", stats->functions);
  write_text(out, "}}");
}

static void write_option(Writer *out, const PassOption *option) {
  static const char *const types[] = {[OPTION_BOOL] = "boolean",
                                      [OPTION_INTEGER] = "integer",
                                      [OPTION_STRING] = "string",
                                      [OPTION_CHOICE] = "choice",
                                      [OPTION_LIST] = "list"};
  write_char(out, '{');
  json_put_string(out, "name", str(option->name));
  json_put_string(out, "type", str(types[option->kind]));
  json_put_string(out, "summary", str(option->summary));
  if (option->fallback)
    json_put_string(out, "default", str(option->fallback));
  if (option->choices) {
    json_put(out, "choices", "[");
    for (Str rest = str(option->choices); rest.length;) {
      json_item(out);
      json_write_string(out, str_split(&rest, '|'));
    }
    write_char(out, ']');
  }
  write_char(out, '}');
}

static void write_pass(Writer *out, const Pass *pass) {
  write_char(out, '{');
  json_put_string(out, "name", str(pass->name));
  json_put_string(out, "summary", str(pass->summary));
  if (pass->anchor)
    json_put_string(out, "anchor", str(pass->anchor));
  json_put(out, "options", "[");
  for (size_t i = 0; i < pass->option_count; i++) {
    json_item(out);
    write_option(out, &pass->options[i]);
  }
  write_text(out, "]}");
}

static void begin_identity(Writer *out, const char *build) {
  write_char(out, '{');
  json_put_string(out, "version", str(BUFD_VERSION));
  json_put_string(out, "build", str(build));
}

void result_write_hello(Writer *out, const char *build, const size_t limits[LIMIT_COUNT]) {
  begin_identity(out, build);
  json_put_count(out, "protocol_version", BUFD_PROTOCOL_VERSION);
  json_put_count(out, "json_module_version", MODULE_JSON_VERSION);
  json_put(out, "limits", "{");
  for (size_t i = 0; i < LIMIT_COUNT; i++)
    json_put_count(out, limit_table[i].name, limits[i]);
  write_char(out, '}');
  json_put(out, "options", "[");
  static const OptionKind kinds[] = {[FLAG_SWITCH] = OPTION_BOOL,
                                     [FLAG_MODE] = OPTION_BOOL,
                                     [FLAG_BOUND] = OPTION_INTEGER,
                                     [FLAG_TEXT] = OPTION_STRING,
                                     [FLAG_LIST] = OPTION_LIST};
  for (const Flag *flag = job_flags; flag->name; flag++) {
    json_item(out);
    write_option(out, &(PassOption){
                          .name = flag->name, .kind = kinds[flag->kind], .summary = flag->summary});
  }
  write_char(out, ']');
  json_put(out, "passes", "[");
  for (const Pass *const *pass = pass_table; *pass; pass++) {
    json_item(out);
    write_pass(out, *pass);
  }
  write_text(out, "]}");
}

static void begin_notification(Writer *out, const char *method, Str id) {
  write_text(out, "{\"jsonrpc\":\"2.0\",\"method\":\"");
  write_text(out, method);
  write_text(out, "\",\"params\":{");
  if (id.length) {
    json_put(out, "id", "");
    write_str(out, id);
  }
}

static void end_notification(Writer *out) {
  write_text(out, "}}\n");
}

static void write_finding(Writer *out, const Diagnostic *diagnostic) {
  json_put_string(out, "severity", str(severity_name(diagnostic->severity)));
  json_put_string(out, "code", str(diagnostic_code_name(diagnostic->code)));
  json_put_string(out, "message", diagnostic->message);
  json_put_place(out, &diagnostic->place);
  if (diagnostic->buffer)
    json_put_buffer(out, diagnostic->buffer);
  if (diagnostic->role != ROLE_NONE)
    json_put_string(out, "role", str(note_role_name(diagnostic->role)));
}

void notification_write_diagnostic(Writer *out, Str id, const Diagnostic *diagnostic) {
  begin_notification(out, "diagnostic", id);
  write_finding(out, diagnostic);
  json_put(out, "notes", "[");
  for (uint32_t i = 0; i < diagnostic->notes.count; i++) {
    json_object_item(out);
    write_finding(out, &diagnostic->notes.items[i]);
    write_char(out, '}');
  }
  write_char(out, ']');
  end_notification(out);
}

void notification_write_progress(Writer *out, Str id, const char *stage) {
  begin_notification(out, "progress", id);
  json_put_string(out, "stage", str(stage));
  end_notification(out);
}

void notification_write_text(Writer *out, const char *method, Str id, Str text) {
  begin_notification(out, method, id);
  json_put_string(out, "text", text);
  end_notification(out);
}

void notification_write_attached(Writer *out, Str id, size_t bytes) {
  begin_notification(out, "output", id);
  json_put_count(out, "bytes", bytes);
  end_notification(out);
}

void notification_write_draining(Writer *out) {
  begin_notification(out, "draining", (Str){0});
  end_notification(out);
}
