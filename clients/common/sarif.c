#include "clients/common/sarif.h"

#include "clients/common/path.h"
#include "core/support/utf8.h"
#include "protocol/formats/json_put.h"
#include "protocol/wire/version.h"

// Single braces would be placeholders: see section 3.11.5 of the standard.
static void put_message(Writer *out, Str message) {
  Writer text = {.arena = out->arena};
  for (size_t i = 0; i < message.length; i++) {
    if (message.data[i] == '{' || message.data[i] == '}')
      write_char(&text, message.data[i]);
    write_char(&text, message.data[i]);
  }
  json_put(out, "message", "{");
  json_put_string(out, "text", writer_result(&text));
  write_char(out, '}');
}

static void put_artifact(Writer *out, Str path) {
  bool absolute = str_starts_with(path, "/");
  json_put(out, "artifactLocation", absolute ? "{\"uri\":\"file://" : "{\"uri\":\"");
  write_uri_path(out, path);
  write_text(out, absolute ? "\"}" : "\",\"uriBaseId\":\"%SRCROOT%\"}");
}

static Source *source_of(Findings *findings, Place place) {
  if (place.json_path.length > 0) // Its lines are those of another text.
    return NULL;
  for (uint32_t i = 0; i < findings->dialects.count; i++)
    if (str_equal(place.file, findings->dialects.items[i].name))
      return &findings->dialects.items[i];
  return str_equal(place.file, findings->source->name) ? findings->source : NULL;
}

static size_t units_of(char byte) {
  return (unsigned char)byte >= 0xF0 ? 2 : !utf8_is_continuation(byte);
}

// In a text that was not read, bytes are taken for characters.
static uint32_t utf16_column(Findings *findings, Place place) {
  Source *source = source_of(findings, place);
  Str line;
  if (!source || !source_line(source, place.line, &line))
    return place.column;
  ColumnCount *last = &findings->counted;
  size_t end = place.column - 1 < line.length ? place.column - 1 : line.length;
  if (last->line != line.data)
    *last = (ColumnCount){line.data};
  // Counting on from the last place keeps a module on one long line cheap.
  for (; last->bytes < end; last->bytes++)
    last->units += units_of(line.data[last->bytes]);
  while (last->bytes > end)
    last->units -= units_of(line.data[--last->bytes]);
  return (uint32_t)(last->units + place.column - end);
}

static void put_place(Findings *findings, Place place) {
  Writer *out = &findings->json;
  if (place.file.length > 0) {
    json_put(out, "physicalLocation", "{");
    put_artifact(out, place.file);
    if (place.line > 0) {
      json_put(out, "region", "{");
      json_put_count(out, "startLine", place.line);
      if (place.column > 0)
        json_put_count(out, "startColumn", utf16_column(findings, place));
      write_char(out, '}');
    }
    write_char(out, '}');
  }
  if (place.json_path.length > 0) {
    json_put(out, "logicalLocations", "[{");
    json_put_string(out, "fullyQualifiedName", place.json_path);
    write_text(out, "}]");
  }
}

static void put_properties(Writer *out, const Finding *finding) {
  if (finding->buffer.type.length == 0 && !finding->role)
    return;
  json_put(out, "properties", "{");
  findings_put_explanation(out, finding);
  write_char(out, '}');
}

void sarif_start(Findings *findings) {
  write_text(&findings->json,
             "{\"version\":\"2.1.0\",\"runs\":[{\"tool\":{\"driver\":{\"name\":\"bufd-opt\","
             "\"version\":\"" BUFD_VERSION "\",\"rules\":[");
#define X(code, name)                                                                              \
  json_item(&findings->json), write_text(&findings->json, "{\"id\":\"" name "\"}");
  DIAGNOSTIC_CODES(X)
#undef X
  write_text(&findings->json, "]}},\"columnKind\":\"utf16CodeUnits\",\"results\":[");
  findings->whole_length = findings->json.length;
}

void sarif_add(Findings *findings, const Finding *finding) {
  static const char *const levels[] = {[SEVERITY_ERROR] = "error",
                                       [SEVERITY_WARNING] = "warning",
                                       [SEVERITY_REMARK] = "note",
                                       [SEVERITY_NOTE] = "note"};
  Writer *out = &findings->json;
  json_item(out);
  write_text(out, "\n{");
  json_put_string(out, "ruleId", str(finding->code));
  json_put_string(out, "level", str(levels[finding->severity]));
  put_message(out, finding->message);
  if (finding->place.file.length > 0 || finding->place.json_path.length > 0) {
    json_put(out, "locations", "[{");
    put_place(findings, finding->place);
    write_text(out, "}]");
  }
  put_properties(out, finding);
  json_put(out, "relatedLocations", "[");
  for (size_t i = 0; i < finding->note_count; i++) {
    json_object_item(out);
    json_put_count(out, "id", i);
    put_message(out, finding->notes[i].message);
    put_place(findings, finding->notes[i].place);
    put_properties(out, &finding->notes[i]);
    write_char(out, '}');
  }
  write_text(out, "]}");
  findings->whole_length = out->length;
}

static void write_notification(Writer *out, const char *level, Str message) {
  json_object_item(out);
  json_put_string(out, "level", str(level));
  put_message(out, message);
  write_char(out, '}');
}

void sarif_finish(Findings *findings, bool succeeded) {
  Writer *out = &findings->json;
  out->length = findings->whole_length;
  write_text(out, "\n],\"invocations\":[{");
  // Errors in the module are results of a run that went well.
  json_put_bool(out, "executionSuccessful", findings->complaints.count == 0);
  json_put_count(out, "exitCode", !succeeded);
  json_put(out, "toolExecutionNotifications", "[");
  for (uint32_t i = 0; i < findings->complaints.count; i++)
    write_notification(out, "error", findings->complaints.items[i]);
  if (findings->log.length > 0)
    write_notification(out, "note", writer_result(&findings->log));
  write_text(out, "]}]}]}");
}
