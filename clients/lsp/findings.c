// Showing what the compiler found: diagnostics, inlay hints and hovers.
#include "clients/common/size_text.h"
#include "clients/lsp/answers.h"

enum { MOST_DIAGNOSTICS = 1000, MOST_HOVER_RESULTS = 16 };
enum { LSP_ERROR = 1, LSP_WARNING, LSP_INFORMATION };

static bool explains_op(const Finding *finding) {
  return finding->buffer.cause != NULL;
}

// Diagnostics

static void write_diagnostic(Writer *out, const Analysis *analysis, const Finding *finding) {
  json_object_item(out);
  put_range(out, "range", &analysis->lines, finding->extent);
  json_put_count(out, "severity",
                 finding->severity == SEVERITY_ERROR     ? LSP_ERROR
                 : finding->severity == SEVERITY_WARNING ? LSP_WARNING
                                                         : LSP_INFORMATION);
  json_put_string(out, "source", str("bufd"));
  json_put_string(out, "code", str(diagnostic_code_name(finding->code)));
  json_put_string(out, "message", finding->message);
  json_put(out, "relatedInformation", "[");
  for (uint32_t i = 0; i < finding->notes.count; i++) {
    json_item(out);
    write_text(out, "{\"location\":{");
    put_location(out, analysis->uri, &analysis->lines, finding->notes.items[i].extent);
    write_char(out, '}');
    json_put_string(out, "message", finding->notes.items[i].message);
    write_char(out, '}');
  }
  write_text(out, "]}");
}

// Of explanations, only those with notes are listed: they have places to go to.
static bool is_listed(const Finding *finding) {
  return !finding->buffer.type.length || finding->notes.count;
}

void write_diagnostics(Writer *out, const Analysis *analysis) {
  uint32_t listed = 0;
  for (int remarks = 0; remarks <= 1; remarks++)
    for (uint32_t i = 0; i < analysis->findings.count; i++) {
      const Finding *finding = &analysis->findings.items[i];
      if (is_listed(finding) && explains_op(finding) == remarks && listed++ < MOST_DIAGNOSTICS)
        write_diagnostic(out, analysis, finding);
    }
  Finding last = {SEVERITY_WARNING, DIAG_LIMIT};
  if (analysis->stop == STOP_MEMORY)
    last.message = str("bufd ran out of memory on this file");
  else if (listed > MOST_DIAGNOSTICS)
    last.message =
        str_format(out->arena, "%u more diagnostics are not shown", listed - MOST_DIAGNOSTICS);
  if (last.message.length && analysis->lines.starts.count)
    write_diagnostic(out, analysis, &last);
}

// Inlay hints

static Str hint_label(Arena *arena, const Finding *finding) {
  const char *verb = finding->code == DIAG_COPY ? "copy" : "alloc";
  const char *loop = finding->buffer.in_loop ? " in a loop" : "";
  if (finding->buffer.bytes < 0)
    return str_format(arena, "%s%s", verb, loop);
  return str_format(arena, "%s %s%s", verb, size_text(arena, (uint64_t)finding->buffer.bytes).data,
                    loop);
}

bool answer_hints(Writer *out, const Question *question) {
  const Analysis *analysis = question->analysis;
  Extent wanted;
  if (!extent_of_range(&analysis->lines, json_member_at(question->params, "range"), &wanted))
    return false;
  write_char(out, '[');
  for (uint32_t i = 0; i < analysis->findings.count; i++) {
    const Finding *finding = &analysis->findings.items[i];
    uint32_t offset = finding->extent.start;
    if (!explains_op(finding) || offset < wanted.start || offset > wanted.end)
      continue;
    json_object_item(out);
    put_position(out, "position", &analysis->lines, offset);
    json_put_string(out, "label", hint_label(out->arena, finding));
    json_put_string(out, "tooltip", finding->message);
    json_put_bool(out, "paddingRight", true);
    write_char(out, '}');
  }
  write_char(out, ']');
  return true;
}

// Hovers. They are plain text, so that nothing in a file can become markup.

static void write_line(Writer *text, const char *lead, Str line) {
  write_text(text, text->length ? "\n" : "");
  write_text(text, lead);
  write_str(text, line);
}

// A pass can make several ops at one place, and the one that replaces the original comes last.
static Str buffer_type(const Analysis *analysis, const NamedValues *values, uint32_t result) {
  for (uint32_t i = analysis->findings.count; i-- > 0;) {
    const Finding *finding = &analysis->findings.items[i];
    if (finding->code == DIAG_BUFFER_TYPE && finding->extent.start == values->place &&
        finding->buffer.is_argument == values->are_arguments &&
        finding->buffer.index == values->first_index + result)
      return finding->buffer.type;
  }
  return (Str){0};
}

static void describe_values(Writer *text, const Analysis *analysis, const Mention *mention,
                            const Mention *definition) {
  const NamedValues *values = definition->values;
  Str name = {analysis->lines.text.data + definition->extent.start,
              definition->extent.end - definition->extent.start};
  uint32_t count = mention == definition ? MOST_HOVER_RESULTS : 1;
  for (uint32_t i = mention->result; i < values->count && i - mention->result < count; i++) {
    write_line(text, "", name);
    if (values->count > 1)
      write_str(text, str_format(text->arena, "#%u", i));
    write_text(text, " : ");
    write_text(text, values->types[i]);
    Str buffer = buffer_type(analysis, values, i);
    if (buffer.length)
      write_line(text, "buffer: ", buffer);
  }
}

// Gives the extent of the op at `offset`, if that copies or allocates.
static Extent explain_op_at(Writer *text, const Analysis *analysis, uint32_t offset) {
  Extent op = {0};
  for (uint32_t i = 0; i < analysis->findings.count; i++) {
    const Finding *finding = &analysis->findings.items[i];
    if (!explains_op(finding) || offset < finding->extent.start || offset >= finding->extent.end)
      continue;
    op = finding->extent;
    write_line(text, "", finding->message);
    for (uint32_t j = 0; j < finding->notes.count; j++) {
      const Finding *note = &finding->notes.items[j];
      uint32_t line = line_of_offset(&analysis->lines, note->extent.start) + 1;
      write_line(text, str_format(text->arena, "  line %u: ", line).data, note->message);
    }
  }
  return op;
}

bool answer_hover(Writer *out, const Question *question) {
  const Analysis *analysis = question->analysis;
  uint32_t offset = 0;
  if (!offset_of_position(&analysis->lines, json_member_at(question->params, "position"), &offset))
    return false;
  Writer text = {.arena = out->arena};
  const Mention *mention = mention_at(&analysis->names, offset);
  const Mention *definition = mention ? mention_at(&analysis->names, mention->definition) : NULL;
  Extent extent;
  if (definition && definition->values) {
    describe_values(&text, analysis, mention, definition);
    explain_op_at(&text, analysis, definition->values->place);
    extent = mention->extent;
  } else {
    extent = explain_op_at(&text, analysis, offset);
  }
  if (!text.length) {
    write_text(out, "null");
    return true;
  }
  write_text(out, "{\"contents\":{\"kind\":\"plaintext\"");
  json_put_string(out, "value", writer_result(&text));
  write_char(out, '}');
  put_range(out, "range", &analysis->lines, extent);
  write_char(out, '}');
  return true;
}
