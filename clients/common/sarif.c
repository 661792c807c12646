#include "clients/common/sarif.h"

#include "clients/common/path.h"
#include "core/support/utf8.h"
#include "protocol/formats/json_put.h"
#include "protocol/wire/version.h"

#define SCHEMA "https://json.schemastore.org/sarif-2.1.0.json"

// What a code stands for, and what to do about it. With no default, a new code needs its case.
typedef struct Rule {
  const char *title, *description, *help;
} Rule;

static Rule rule_of(DiagnosticCode code) {
  switch (code) {
  case DIAG_SYNTAX:
    return (Rule){"Syntax error", "The text is not MLIR that bufd can read.",
                  "Correct the text at this place. See mlir-text.md"};
  case DIAG_UNKNOWN_OP:
    return (Rule){"Unknown op", "The op is neither built in nor described.",
                  "Describe its dialect with --dialect-file, or name a tool that knows it with "
                  "--fallback. See dialects.md"};
  case DIAG_JSON_MODULE:
    return (Rule){"Faulty JSON module", "The input is not a module in bufd's JSON format.",
                  "Correct the member that the logical location names. See json-module.md"};
  case DIAG_INVALID_IR:
    return (Rule){"Invalid IR", "The module breaks a rule of MLIR, or of one of its ops.",
                  "Correct the op, or the tool that wrote it. See mlir-text.md"};
  case DIAG_OP_ROW:
    return (Rule){"Faulty op definition", "The signature or syntax of an op cannot be compiled.",
                  "Correct the op's definition. See op-rows.md"};
  case DIAG_DESCRIPTION:
    return (Rule){"Faulty dialect description", "A dialect file is not a valid description.",
                  "Correct the member that the logical location names. See dialects.md"};
  case DIAG_PIPELINE:
    return (Rule){"Problem in the pipeline", "A pass or an option is unknown, or cannot apply.",
                  "Compare the command with 'bufd-opt --list-passes'. See passes/README.md"};
  case DIAG_BUFFERIZE:
    return (Rule){"Problem in bufferization",
                  "A pass cannot place, pass on or free a buffer as it was asked to.",
                  "Run with --explain for the cause of each copy. See passes/README.md"};
  case DIAG_POLICY:
    return (Rule){"Faulty policy", "A policy or a hook gave an answer that cannot be used.",
                  "Correct the type or the op that it gives. See policies.md"};
  case DIAG_OUTLINE:
    return (Rule){"Problem in outlining", "Outlining repeats an op, or must keep a function.",
                  "Choose other ops to outline. See passes/func-outline-computation-leaf.md"};
  case DIAG_COPY:
    return (Rule){"Copy of a buffer", "The bufferized program copies a buffer here.",
                  "The related locations show why, and what would spare it. See explain.md"};
  case DIAG_ALLOCATION:
    return (Rule){"Allocation of a buffer", "The bufferized program allocates a buffer here.",
                  "The pass plan-buffers lets buffers share memory. See explain.md"};
  case DIAG_BUFFER_TYPE:
    return (Rule){"Type of a buffer", "This value lies in a buffer of the type that is named.",
                  "Policies choose layouts and memory spaces. See policies.md"};
  case DIAG_BUDGET:
    return (Rule){"Over budget", "A function may copy or hold more than its budget allows.",
                  "Run with --explain or --report to find the cost. See budgets.md"};
  case DIAG_EXPECTATION:
    return (Rule){"Unmet expectation", "The diagnostics are not those that the file expects.",
                  "Correct the comments that --verify-diagnostics reads. See bufd-opt.md"};
  case DIAG_CHECK:
    return (Rule){"Behaviour changed", "The module does not do what the original did.",
                  "Follow the notes to the write or the free that caused it. See check.md"};
  case DIAG_UNDECIDED:
    return (Rule){"Check undecided", "The check cannot tell whether two modules agree.",
                  "Check a smaller step of the pipeline, or describe the op. See check.md"};
  case DIAG_FALLBACK:
    return (Rule){"Message of the fallback tool",
                  "The fallback tool said this, or was handed work that bufd could not do.",
                  "Run with --dump-pass-pipeline to see who ran each pass. See fallback.md"};
  case DIAG_LIMIT:
    return (Rule){"Limit passed", "The input passes one of bufd's limits on size or depth.",
                  "Make that part of the input smaller. See limits.md"};
  }
  return (Rule){0};
}

// Single braces would be placeholders: see section 3.11.5 of the standard.
static void put_message(Writer *out, const char *name, Str message) {
  Writer text = {.arena = out->arena};
  for (size_t i = 0; i < message.length; i++) {
    if (message.data[i] == '{' || message.data[i] == '}')
      write_char(&text, message.data[i]);
    write_char(&text, message.data[i]);
  }
  json_put(out, name, "{");
  json_put_string(out, "text", writer_result(&text));
  write_char(out, '}');
}

// Viewers match URIs as text, so "./a//b" must become "a/b".
static void put_artifact(Writer *out, Str path) {
  bool absolute = str_starts_with(path, "/");
  json_put(out, "artifactLocation", absolute ? "{\"uri\":\"file://" : "{\"uri\":\"");
  for (bool needs_slash = absolute; path.length > 0;) {
    Str part = str_split(&path, '/');
    if (part.length == 0 || (str_is(part, ".") && path.length > 0))
      continue;
    write_text(out, needs_slash ? "/" : "");
    write_uri_path(out, part);
    needs_slash = true;
  }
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

static uint32_t utf16_column(Findings *findings, Str line, uint32_t column) {
  ColumnCount *last = &findings->counted;
  size_t end = column - 1 < line.length ? column - 1 : line.length;
  if (last->line != line.data)
    *last = (ColumnCount){line.data};
  // Counting on from the last place keeps a module on one long line cheap.
  for (; last->bytes < end; last->bytes++)
    last->units += units_of(line.data[last->bytes]);
  while (last->bytes > end)
    last->units -= units_of(line.data[--last->bytes]);
  return (uint32_t)(last->units + column - end);
}

static size_t name_length(Str line, size_t start) {
  size_t end = start;
  while (end < line.length && line.data[end] &&
         (isalnum((unsigned char)line.data[end]) || strchr("%@#!^$._", line.data[end])))
    end++;
  return end - start;
}

// It covers the name that starts at the place. In a text that was not read it is empty, and bytes
// are taken for characters.
static void put_region(Findings *findings, Place place) {
  Source *source = source_of(findings, place);
  size_t column = place.column ? place.column : 1, length = 0;
  Str line;
  if (source && place.column && source_line(source, place.line, &line)) {
    column = utf16_column(findings, line, place.column);
    length = name_length(line, place.column - 1);
  }
  Writer *out = &findings->json;
  json_put(out, "region", "{");
  json_put_count(out, "startLine", place.line ? place.line : 1);
  json_put_count(out, "startColumn", column);
  json_put_count(out, "endLine", place.line ? place.line : 1);
  json_put_count(out, "endColumn", column + length);
  write_char(out, '}');
}

// GitHub refuses a whole log if one location, even a related one, names no file.
static Place in_some_file(Place place, Place otherwise) {
  if (place.file.length > 0)
    return place;
  otherwise.json_path = place.json_path.length > 0 ? place.json_path : otherwise.json_path;
  return otherwise;
}

static void put_place(Findings *findings, Place place) {
  Writer *out = &findings->json;
  json_put(out, "physicalLocation", "{");
  put_artifact(out, place.file);
  put_region(findings, place);
  write_char(out, '}');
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

static void write_rule(Writer *out, DiagnosticCode code) {
  Rule rule = rule_of(code);
  json_item(out);
  write_text(out, "\n{");
  json_put_string(out, "id", str(diagnostic_code_name(code)));
  put_message(out, "shortDescription", str(rule.title));
  put_message(out, "fullDescription", str(rule.description));
  put_message(out, "help", str_format(out->arena, "%s in bufd's manual.", rule.help));
  write_char(out, '}');
}

void sarif_start(Findings *findings) {
  Writer *out = &findings->json;
  write_text(out, "{\"$schema\":\"" SCHEMA "\",\"version\":\"2.1.0\",");
  write_text(out, "\"runs\":[{\"tool\":{\"driver\":{");
  json_put_string(out, "name", str(program_of(findings->messages)));
  json_put_string(out, "version", str(BUFD_VERSION));
  json_put(out, "rules", "[");
#define X(code, name) write_rule(out, code);
  DIAGNOSTIC_CODES(X)
#undef X
  // The base has no URI, so that the log is the same wherever the project lies.
  write_text(out, "]}},\n\"originalUriBaseIds\":{\"%SRCROOT%\":{");
  put_message(out, "description", str("The working folder"));
  write_text(out, "}},\"columnKind\":\"utf16CodeUnits\",\"results\":[");
  findings->whole_length = out->length;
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
  put_message(out, "message", finding->message);
  Place place = in_some_file(finding->place, (Place){findings->source->name});
  json_put(out, "locations", "[{");
  put_place(findings, place);
  write_text(out, "}]");
  put_properties(out, finding);
  json_put(out, "relatedLocations", "[");
  for (size_t i = 0; i < finding->note_count; i++) {
    json_object_item(out);
    json_put_count(out, "id", i);
    put_message(out, "message", finding->notes[i].message);
    put_place(findings, in_some_file(finding->notes[i].place, place));
    put_properties(out, &finding->notes[i]);
    write_char(out, '}');
  }
  write_text(out, "]}");
  findings->whole_length = out->length;
}

static void write_notification(Writer *out, const char *level, Str message) {
  json_object_item(out);
  json_put_string(out, "level", str(level));
  put_message(out, "message", message);
  write_char(out, '}');
}

void sarif_finish(Findings *findings, bool succeeded) {
  Writer *out = &findings->json;
  out->length = findings->whole_length;
  write_text(out, "\n],\"invocations\":[{");
  // Errors in the module are results of a run that went well.
  json_put_bool(out, "executionSuccessful", findings->complaints.count == 0);
  json_put_count(out, "exitCode", findings->is_misused ? 2 : !succeeded);
  json_put(out, "toolExecutionNotifications", "[");
  for (uint32_t i = 0; i < findings->complaints.count; i++)
    write_notification(out, "error", findings->complaints.items[i]);
  if (findings->log.length > 0)
    write_notification(out, "note", writer_result(&findings->log));
  write_text(out, "]}]}]}");
}
