#include "clients/common/findings.h"

#include "clients/common/sarif.h"
#include "protocol/formats/json_put.h"

void findings_put_explanation(Writer *out, const Finding *finding) {
  if (finding->buffer.type.length > 0)
    json_put_buffer(out, &finding->buffer);
  if (finding->role)
    json_put_string(out, "role", str(finding->role));
}

static void write_object(Writer *out, const Finding *finding) {
  write_char(out, '{');
  json_put_string(out, "severity", str(severity_name(finding->severity)));
  json_put_string(out, "code", str(finding->code));
  json_put_string(out, "message", finding->message);
  json_put_place(out, &finding->place);
  findings_put_explanation(out, finding);
  json_put(out, "notes", "[");
  for (size_t i = 0; i < finding->note_count; i++) {
    json_item(out);
    write_object(out, &finding->notes[i]);
  }
  write_text(out, "]}");
}

static void print_json(Findings *findings) {
  fwrite(findings->json.data, 1, findings->json.length, findings->messages->stream);
  fputc('\n', findings->messages->stream);
  fflush(findings->messages->stream);
  findings->json.length = 0;
}

void findings_add(Findings *findings, const Finding *finding) {
  if (findings->format == FORMAT_TEXT) {
    print_finding(findings->messages, findings->source, finding);
  } else if (findings->format == FORMAT_SARIF) {
    sarif_add(findings, finding);
  } else {
    write_object(&findings->json, finding);
    print_json(findings);
  }
}

static void take_complaint(void *data, Str message) {
  Findings *findings = data;
  if (findings->format == FORMAT_SARIF)
    VEC_PUSH(findings->arena, &findings->complaints, str_copy(findings->arena, message));
  else
    findings_add(findings, &(Finding){SEVERITY_ERROR, "driver", .message = message});
}

static void take_log(void *data, Str piece) {
  Findings *findings = data;
  write_str(&findings->log, piece);
}

void findings_start(Findings *findings) {
  if (findings->format == FORMAT_TEXT)
    return;
  findings->json.arena = findings->log.arena = findings->arena;
  *findings->messages = (Messages){findings->messages->stream, take_complaint, take_log, findings};
  if (findings->format == FORMAT_SARIF)
    sarif_start(findings);
}

void findings_finish(Findings *findings, bool succeeded) {
  if (findings->format == FORMAT_SARIF) {
    sarif_finish(findings, succeeded);
    print_json(findings);
  } else if (findings->log.length > 0) {
    write_char(&findings->json, '{');
    json_put_string(&findings->json, "log", writer_result(&findings->log));
    write_char(&findings->json, '}');
    print_json(findings);
  }
}
