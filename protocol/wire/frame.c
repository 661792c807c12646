#include "protocol/wire/frame.h"

#include <stdlib.h>

// Members of "params" lie inside two pairs of braces.
enum { MEMBER_DEPTH = 2, BULKY_MEMBER_BYTES = 4096 };

typedef struct Outline {
  size_t length;
  size_t depth;
  size_t member_start; // Of the last string, array or object that began at MEMBER_DEPTH.
  bool in_string, escaped;
  bool skipping; // Inside a bulky member.
  bool overflowed;
  char text[SHORT_LINE_BYTES];
} Outline;

static bool is_space(char c) {
  return c == ' ' || c == '\t' || c == '\r';
}

static bool in_member(const Outline *outline) {
  return outline->depth > MEMBER_DEPTH || (outline->depth == MEMBER_DEPTH && outline->in_string);
}

static void follow_nesting(Outline *outline, char c) {
  if (outline->escaped)
    outline->escaped = false;
  else if (c == '"')
    outline->in_string = !outline->in_string;
  else if (outline->in_string)
    outline->escaped = c == '\\';
  else if (c == '{' || c == '[')
    outline->depth++;
  else if ((c == '}' || c == ']') && outline->depth)
    outline->depth--;
}

static void keep(Outline *outline, char c) {
  if (outline->length == sizeof outline->text)
    outline->overflowed = true;
  else
    outline->text[outline->length++] = c;
}

static void outline_append(Outline *outline, Str bytes) {
  for (size_t i = 0; i < bytes.length && !outline->overflowed; i++) {
    char c = bytes.data[i];
    bool was_in_member = in_member(outline);
    follow_nesting(outline, c);
    if (outline->skipping) {
      outline->skipping = in_member(outline);
      continue;
    }
    if (!outline->in_string && is_space(c) &&
        (outline->length == 0 || is_space(outline->text[outline->length - 1])))
      continue;
    if (!was_in_member && in_member(outline))
      outline->member_start = outline->length;
    keep(outline, c);
    if (in_member(outline) && outline->length - outline->member_start > BULKY_MEMBER_BYTES) {
      outline->length = outline->member_start;
      outline->skipping = true;
      keep(outline, '0');
    }
  }
}

static bool start_outline(Line *line) {
  line->outline = calloc(1, sizeof *line->outline);
  if (line->outline)
    outline_append(line->outline, (Str){line->data, line->length});
  return line->outline != NULL;
}

static bool store(Line *line, Str bytes) {
  size_t length = line->length + bytes.length;
  if (length > line->capacity) {
    size_t capacity = length > 2 * line->capacity ? length : 2 * line->capacity;
    char *data = realloc(line->data, capacity);
    if (!data)
      return false;
    line->data = data;
    line->capacity = capacity;
  }
  memcpy(line->data + line->length, bytes.data, bytes.length);
  line->length = length;
  return true;
}

LineFault line_append(Line *line, Str bytes, size_t limit) {
  LineFault fault = LINE_NO_FAULT;
  if (bytes.length && !line->dropped) {
    size_t length = line->length + bytes.length;
    bool needs_outline = !line->outline && (length > SHORT_LINE_BYTES || length > limit);
    bool outlined = !needs_outline || start_outline(line);
    if (length > limit)
      fault = LINE_TOO_LONG;
    else if (!outlined || !store(line, bytes))
      fault = LINE_NO_MEMORY;
    if (fault == LINE_NO_MEMORY && !line->outline)
      start_outline(line);
  }
  if (line->outline)
    outline_append(line->outline, bytes);
  if (fault != LINE_NO_FAULT) {
    free(line->data);
    *line = (Line){.outline = line->outline, .dropped = true};
  }
  return fault;
}

Str line_head(const Line *line, Arena *arena) {
  const Outline *outline = line->outline;
  if (!outline)
    return line->data ? (Str){line->data, line->length} : str("");
  if (outline->overflowed)
    return str("");
  if (in_member(outline))
    return str_format(arena, "%.*s0}}", (int)outline->member_start, outline->text);
  return (Str){outline->text, outline->length};
}

bool line_is_blank(const Line *line) {
  if (line->outline)
    return line->outline->length == 0;
  for (size_t i = 0; i < line->length; i++)
    if (!is_space(line->data[i]))
      return false;
  return true;
}

void line_clear(Line *line) {
  free(line->data);
  free(line->outline);
  *line = (Line){0};
}
