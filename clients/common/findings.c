#include "clients/common/findings.h"

#include "clients/common/sarif.h"
#include "clients/common/statistics.h"
#include "core/support/utf8.h"
#include "protocol/formats/json_put.h"

#define COMPLAINT_CODE "driver"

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

// Whether `file` is `name` after JSON, which has U+FFFD for each byte that is not UTF-8.
static bool is_garbled(Str file, Str name) {
  if (file.length <= name.length)
    return false;
  while (name.length > 0) {
    size_t length = utf8_character_length(name);
    Str expected = length ? (Str){name.data, length} : str("\xEF\xBF\xBD");
    if (file.length < expected.length || memcmp(file.data, expected.data, expected.length) != 0)
      return false;
    file = str_drop(file, expected.length);
    name = str_drop(name, length ? length : 1);
  }
  return file.length == 0;
}

static Finding with_true_name(const Findings *findings, Finding finding) {
  if (finding.place.file.length == 0 || !is_garbled(finding.place.file, findings->source->name))
    return finding;
  finding.place.file = findings->source->name;
  Finding *notes = ARENA_ARRAY(findings->arena, Finding, finding.note_count);
  for (size_t i = 0; i < finding.note_count; i++)
    notes[i] = with_true_name(findings, finding.notes[i]);
  finding.notes = notes;
  return finding;
}

void findings_add(Findings *findings, const Finding *finding) {
  Finding named = with_true_name(findings, *finding);
  finding = &named;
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
    findings_add(findings, &(Finding){SEVERITY_ERROR, COMPLAINT_CODE, .message = message});
}

static void take_log(void *data, Str piece) {
  Findings *findings = data;
  write_str(&findings->log, piece);
}

void findings_start(Findings *findings) {
  if (findings->format == FORMAT_TEXT)
    return;
  findings->json.arena = findings->log.arena = findings->arena;
  *findings->messages = (Messages){findings->messages->stream, take_complaint, take_log, findings,
                                   findings->messages->program};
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

static const char *text_or_null(const cJSON *object, const char *name) {
  return cJSON_GetStringValue(stat_member(object, name));
}

static BufferFacts read_buffer(const cJSON *object) {
  bool is_argument = stat_member(object, "argument") != NULL;
  return (BufferFacts){.type = stat_text(object, "type"),
                       .function = stat_text(object, "function"),
                       .bytes = stat_member(object, "bytes") ? (int64_t)stat_figure(object, "bytes")
                                                             : -1,
                       .cause = text_or_null(object, "cause"),
                       .in_loop = stat_flag(object, "in_loop"),
                       .is_argument = is_argument,
                       .index = (uint32_t)stat_figure(object, is_argument ? "argument" : "result")};
}

static Finding read_object(Arena *arena, const cJSON *object) {
  Severity severity = SEVERITY_ERROR;
  while (severity < SEVERITY_NOTE &&
         !str_is(stat_text(object, "severity"), severity_name(severity)))
    severity++;
  VEC(Finding) notes = {0};
  FOR_EACH_STAT (note, stat_member(object, "notes"))
    VEC_PUSH(arena, &notes, read_object(arena, note));
  Place place = {stat_text(object, "file"), (uint32_t)stat_figure(object, "line"),
                 (uint32_t)stat_figure(object, "column"), stat_text(object, "json_path")};
  return (Finding){severity,
                   stat_text(object, "code").data,
                   place,
                   stat_text(object, "message"),
                   notes.items,
                   notes.count,
                   read_buffer(stat_member(object, "buffer")),
                   text_or_null(object, "role")};
}

void findings_replay(Findings *findings, Str lines) {
  Arena *arena = findings->source->arena;
  findings->counted = (ColumnCount){0}; // Another text may lie where the last one did.
  while (lines.length > 0) {
    const cJSON *object = stat_parse(arena, str_split(&lines, '\n'));
    Finding finding = read_object(arena, object);
    if (stat_member(object, "log"))
      print_log(findings->messages, stat_text(object, "log"));
    else if (strcmp(finding.code, COMPLAINT_CODE) == 0)
      complain(findings->messages, "%s", finding.message.data);
    else
      findings_add(findings, &finding);
  }
}
