// Showing what the compiler found: diagnostics and inlay hints.
#include "clients/common/size_text.h"
#include "clients/lsp/answers.h"

enum { MOST_DIAGNOSTICS = 1000 };
enum { LSP_ERROR = 1, LSP_WARNING, LSP_INFORMATION };

// Diagnostics

void write_diagnostic(Writer *out, const Analysis *analysis, const Annotation *annotation) {
  json_object_item(out);
  put_range(out, "range", &analysis->lines, annotation->extent);
  json_put_count(out, "severity",
                 annotation->severity == SEVERITY_ERROR     ? LSP_ERROR
                 : annotation->severity == SEVERITY_WARNING ? LSP_WARNING
                                                            : LSP_INFORMATION);
  json_put_string(out, "source", str("bufd"));
  json_put_string(out, "code", str(annotation->code));
  json_put_string(out, "message", annotation->message);
  json_put(out, "relatedInformation", "[");
  for (uint32_t i = 0; i < annotation->notes.count; i++) {
    json_item(out);
    write_text(out, "{\"location\":{");
    put_location(out, analysis->uri, &analysis->lines, annotation->notes.items[i].extent);
    write_char(out, '}');
    json_put_string(out, "message", annotation->notes.items[i].message);
    write_char(out, '}');
  }
  write_text(out, "]}");
}

// Of explanations, only those with notes are listed: they have places to go to.
static bool is_listed(const Annotation *annotation) {
  return !annotation->buffer.type.length || annotation->notes.count;
}

void write_diagnostics(Writer *out, const Analysis *analysis) {
  uint32_t listed = 0;
  if (analysis->notice.message.length)
    write_diagnostic(out, analysis, &analysis->notice);
  for (int remarks = 0; remarks <= 1; remarks++)
    for (uint32_t i = 0; i < analysis->annotations.count; i++) {
      const Annotation *annotation = &analysis->annotations.items[i];
      if (is_listed(annotation) && annotation_explains_op(annotation) == remarks &&
          listed++ < MOST_DIAGNOSTICS)
        write_diagnostic(out, analysis, annotation);
    }
  Annotation last = {SEVERITY_WARNING, diagnostic_code_name(DIAG_LIMIT)};
  if (analysis->stop == STOP_MEMORY)
    last.message = str("bufd ran out of memory on this file");
  else if (listed > MOST_DIAGNOSTICS)
    last.message =
        str_format(out->arena, "%u more diagnostics are not shown", listed - MOST_DIAGNOSTICS);
  if (last.message.length && analysis->lines.starts.count)
    write_diagnostic(out, analysis, &last);
}

// Inlay hints

static Str hint_label(Arena *arena, const Annotation *annotation) {
  const char *verb = code_is(annotation->code, DIAG_COPY) ? "copy" : "alloc";
  const char *loop = annotation->buffer.in_loop ? " in a loop" : "";
  if (annotation->buffer.bytes < 0)
    return str_format(arena, "%s%s", verb, loop);
  return str_format(arena, "%s %s%s", verb,
                    size_text(arena, (uint64_t)annotation->buffer.bytes).data, loop);
}

const char *answer_hints(Writer *out, const Question *question) {
  const Analysis *analysis = question->analysis;
  Extent wanted = question->range;
  write_char(out, '[');
  for (uint32_t i = 0; i < analysis->annotations.count; i++) {
    const Annotation *annotation = &analysis->annotations.items[i];
    uint32_t offset = annotation->extent.start;
    if (!annotation_explains_op(annotation) || offset < wanted.start || offset > wanted.end)
      continue;
    json_object_item(out);
    put_position(out, "position", &analysis->lines, offset);
    json_put_string(out, "label", hint_label(out->arena, annotation));
    json_put_string(out, "tooltip", annotation->message);
    json_put_bool(out, "paddingRight", true);
    write_char(out, '}');
  }
  write_char(out, ']');
  return NULL;
}
