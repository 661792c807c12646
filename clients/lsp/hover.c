// Hovers. They are plain text, so that nothing in a file can become markup.
#include "clients/lsp/answers.h"

enum { MOST_HOVER_RESULTS = 16 };

static void write_line(Writer *text, const char *lead, Str line) {
  write_text(text, text->length ? "\n" : "");
  write_text(text, lead);
  write_str(text, line);
}

// A pass can make several ops at one place, and the one that replaces the original comes last.
static Str buffer_type(const Analysis *analysis, const NamedValues *values, uint32_t result) {
  for (uint32_t i = analysis->annotations.count; i-- > 0;) {
    const Annotation *annotation = &analysis->annotations.items[i];
    if (code_is(annotation->code, DIAG_BUFFER_TYPE) && annotation->extent.start == values->place &&
        annotation->buffer.is_argument == values->are_arguments &&
        annotation->buffer.index == values->first_index + result)
      return annotation->buffer.type;
  }
  return (Str){0};
}

static void describe_values(Writer *text, const Analysis *analysis, const Mention *mention,
                            const Mention *definition) {
  const NamedValues *values = definition->values;
  Str name = text_in(&analysis->lines, definition->extent);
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

static void describe_op(Writer *text, const PlacedOp *op) {
  write_line(text, "", op->kind->name);
  if (op->type)
    write_str(text, str_format(text->arena, " : %s", op->type));
  write_line(text, "",
             op->kind->description.length ? op->kind->description
                                          : str("bufd has no description of this op"));
}

// Gives the extent of the op at `offset`, if that copies or allocates.
static Extent explain_op_at(Writer *text, const Analysis *analysis, uint32_t offset) {
  Extent op = {0};
  for (uint32_t i = 0; i < analysis->annotations.count; i++) {
    const Annotation *annotation = &analysis->annotations.items[i];
    if (!annotation_explains_op(annotation) || offset < annotation->extent.start ||
        offset >= annotation->extent.end)
      continue;
    op = annotation->extent;
    write_line(text, "", annotation->message);
    for (uint32_t j = 0; j < annotation->notes.count; j++) {
      const Annotation *note = &annotation->notes.items[j];
      uint32_t line = line_of_offset(&analysis->lines, note->extent.start) + 1;
      write_line(text, str_format(text->arena, "  line %u: ", line).data, note->message);
    }
  }
  return op;
}

const char *answer_hover(Writer *out, const Question *question) {
  const Analysis *analysis = question->analysis;
  uint32_t offset = question->offset;
  const PlacedOp *op = op_named_at(&analysis->names, offset);
  Writer text = {.arena = out->arena};
  const Mention *mention = mention_at(&analysis->names, offset);
  const Mention *definition = mention ? mention_at(&analysis->names, mention->definition) : NULL;
  Extent extent;
  if (definition && definition->values) {
    describe_values(&text, analysis, mention, definition);
    explain_op_at(&text, analysis, definition->values->place);
    extent = mention->extent;
  } else if (op && op->kind) {
    describe_op(&text, op);
    explain_op_at(&text, analysis, op->name.start);
    extent = op->name;
  } else {
    extent = explain_op_at(&text, analysis, offset);
  }
  if (!text.length) {
    write_text(out, "null");
    return NULL;
  }
  write_text(out, "{\"contents\":{\"kind\":\"plaintext\"");
  json_put_string(out, "value", writer_result(&text));
  write_char(out, '}');
  put_range(out, "range", &analysis->lines, extent);
  write_char(out, '}');
  return NULL;
}
