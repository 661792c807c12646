#include "clients/common/messages.h"

#include "core/support/utf8.h"

#include <stdio.h>
#include <stdlib.h>

// Of a longer line, only this much on each side of the caret is quoted.
enum { TAB_STOP = 8, WHOLE_LINE_BYTES = 1000, CONTEXT_BYTES = 100 };

Finding finding_of_diagnostic(Arena *arena, const Diagnostic *diagnostic) {
  Finding *notes = ARENA_ARRAY(arena, Finding, diagnostic->notes.count);
  for (uint32_t i = 0; i < diagnostic->notes.count; i++)
    notes[i] = finding_of_diagnostic(arena, &diagnostic->notes.items[i]);
  return (Finding){diagnostic->severity,
                   diagnostic_code_name(diagnostic->code),
                   diagnostic->place,
                   diagnostic->message,
                   notes,
                   diagnostic->notes.count,
                   diagnostic->buffer ? *diagnostic->buffer : (BufferFacts){.cause = NULL},
                   note_role_name(diagnostic->role)};
}

Finding finding_copy(Arena *arena, const Finding *finding) {
  Finding copy = *finding, *notes = ARENA_ARRAY(arena, Finding, finding->note_count);
  Str *strings[] = {&copy.place.file, &copy.place.json_path, &copy.message, &copy.buffer.type,
                    &copy.buffer.function};
  for (size_t i = 0; i < COUNT_OF(strings); i++)
    *strings[i] = strings[i]->length ? str_copy(arena, *strings[i]) : str("");
  const char **texts[] = {&copy.code, &copy.buffer.cause, &copy.role};
  for (size_t i = 0; i < COUNT_OF(texts); i++)
    *texts[i] = *texts[i] ? str_copy(arena, str(*texts[i])).data : NULL;
  for (size_t i = 0; i < finding->note_count; i++)
    notes[i] = finding_copy(arena, &finding->notes[i]);
  copy.notes = notes;
  return copy;
}

// Prints the first character of `text`, and removes it.
static void print_character(Messages *messages, Str *text) {
  size_t length = utf8_character_length(*text);
  const unsigned char *bytes = (const unsigned char *)text->data;
  bool control = length == 2 ? bytes[0] == 0xC2 && bytes[1] < 0xA0
                             : (bytes[0] < ' ' && bytes[0] != '\t') || bytes[0] == 0x7F;
  if (length == 0 || control)
    fputc('?', messages->stream);
  else
    fwrite(bytes, 1, length, messages->stream);
  *text = str_drop(*text, length ? length : 1);
}

static void print_text(Messages *messages, Str text) {
  while (text.length > 0)
    print_character(messages, &text);
}

static void print_lines(Messages *messages, Str text) {
  do {
    print_text(messages, str_split(&text, '\n'));
    fputc('\n', messages->stream);
  } while (text.length > 0);
}

void print_line(Messages *messages, Str text) {
  if (messages->take_log)
    messages->take_log(messages->data, text);
  else
    print_text(messages, text);
  print_log(messages, str("\n"));
}

const char *program_of(const Messages *messages) {
  return messages->program ? messages->program : "bufd-opt";
}

bool complain(Messages *messages, const char *format, ...) {
  char *message = NULL;
  va_list arguments;
  va_start(arguments, format);
  bool formatted = vasprintf(&message, format, arguments) >= 0;
  va_end(arguments);
  Str text = str(formatted ? message : "out of memory");
  if (messages->take_complaint) {
    messages->take_complaint(messages->data, text);
  } else {
    fprintf(messages->stream, "%s: error: ", program_of(messages));
    print_lines(messages, text);
    fflush(messages->stream);
  }
  if (formatted)
    free(message);
  return false;
}

bool succeeds(Messages *messages, const char *complaint) {
  return !complaint || complain(messages, "%s", complaint);
}

void print_log(Messages *messages, Str piece) {
  if (messages->take_log) {
    messages->take_log(messages->data, piece);
    return;
  }
  fwrite(piece.data, 1, piece.length, messages->stream);
  fflush(messages->stream);
}

bool source_line(Source *source, uint32_t number, Str *line) {
  if (source->lines.count == 0) {
    for (Str rest = utf8_skip_bom(source->text); rest.length > 0;)
      VEC_PUSH(source->arena, &source->lines, str_split(&rest, '\n'));
    VEC_PUSH(source->arena, &source->lines, str(""));
  }
  if (number == 0 || number > source->lines.count)
    return false;
  *line = source->lines.items[number - 1];
  if (line->length > 0 && line->data[line->length - 1] == '\r')
    line->length--;
  return true;
}

// Returns the screen column at which the text ends.
static int print_expanding_tabs(Messages *messages, Str text, int column) {
  while (text.length > 0) {
    if (text.data[0] == '\t') {
      column += fprintf(messages->stream, "%*s", TAB_STOP - column % TAB_STOP, "");
      text = str_drop(text, 1);
    } else {
      print_character(messages, &text);
      column++;
    }
  }
  return column;
}

// The start of the character that holds the byte at `offset`.
static size_t character_start(Str line, size_t offset) {
  for (int steps = 0; steps < 3; steps++)
    if (offset > 0 && offset < line.length && utf8_is_continuation(line.data[offset]))
      offset--;
  return offset;
}

static void quote_line(Messages *messages, Str line, size_t offset) {
  size_t caret = character_start(line, offset < line.length ? offset : line.length);
  size_t start = 0, end = line.length;
  if (line.length > WHOLE_LINE_BYTES && caret > CONTEXT_BYTES)
    start = character_start(line, caret - CONTEXT_BYTES);
  if (line.length > WHOLE_LINE_BYTES && end - caret > CONTEXT_BYTES)
    end = character_start(line, caret + CONTEXT_BYTES);
  int column = print_expanding_tabs(messages, str(start > 0 ? "..." : ""), 0);
  column = print_expanding_tabs(messages, (Str){line.data + start, caret - start}, column);
  print_expanding_tabs(messages, (Str){line.data + caret, end - caret}, column);
  fprintf(messages->stream, "%s\n%*s^\n", end < line.length ? "..." : "", column, "");
}

static void print_place(Messages *messages, Place place) {
  print_text(messages, place.file.length > 0 ? place.file : str(program_of(messages)));
  if (place.line > 0)
    fprintf(messages->stream, ":%u:%u", place.line, place.column);
  if (place.json_path.length > 0) {
    fputs(": ", messages->stream);
    print_text(messages, place.json_path);
  }
}

void print_finding(Messages *messages, Source *source, const Finding *finding) {
  Severity severity = finding->severity;
  Place place = finding->place;
  print_place(messages, place);
  fprintf(messages->stream, ": %s: ", severity_name(severity));
  print_lines(messages, finding->message);

  // A note does not repeat the line that was just quoted. The lines in a JSON module's locations
  // are those of another text, even if it had the same name.
  bool repeats = severity == SEVERITY_NOTE && place.line == source->quoted.line &&
                 place.column == source->quoted.column &&
                 str_equal(place.file, source->quoted.file);
  Source *text = source->other && !str_equal(place.file, source->name) ? source->other : source;
  Str line;
  if (!repeats && place.column > 0 && place.json_path.length == 0 &&
      str_equal(place.file, text->name) && source_line(text, place.line, &line))
    quote_line(messages, line, place.column - 1);
  source->quoted =
      (Place){str_equal(place.file, text->name) ? text->name : str(""), place.line, place.column};
  for (size_t i = 0; i < finding->note_count; i++)
    print_finding(messages, source, &finding->notes[i]);
  fflush(messages->stream);
}
