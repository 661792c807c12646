#include "core/support/str.h"

#include <ctype.h>
#include <stdio.h>

static size_t smaller(size_t a, size_t b) {
  return a < b ? a : b;
}

int str_compare(Str a, Str b) {
  size_t common = smaller(a.length, b.length);
  int order = common ? memcmp(a.data, b.data, common) : 0;
  return order ? order : (a.length > b.length) - (a.length < b.length);
}

Str str_trim(Str a) {
  while (a.length && isspace((unsigned char)a.data[0]))
    a = str_drop(a, 1);
  while (a.length && isspace((unsigned char)a.data[a.length - 1]))
    a.length--;
  return a;
}

Str str_split(Str *rest, char separator) {
  if (rest->length == 0)
    return *rest;
  const char *found = memchr(rest->data, separator, rest->length);
  Str head = {rest->data, found ? (size_t)(found - rest->data) : rest->length};
  *rest = str_drop(*rest, head.length + (found != NULL));
  return head;
}

Str str_copy(Arena *arena, Str a) {
  char *copy = arena_alloc_raw(arena, a.length + 1);
  bulk_copy(arena->guard, copy, a.data, a.length);
  copy[a.length] = '\0';
  return (Str){copy, a.length};
}

Str str_vformat(Arena *arena, const char *format, va_list arguments) {
  va_list again;
  va_copy(again, arguments);
  int length = vsnprintf(NULL, 0, format, again);
  va_end(again);
  if (length < 0)
    guard_stop(arena->guard, STOP_MEMORY);
  char *text = arena_alloc_raw(arena, (size_t)length + 1);
  vsnprintf(text, (size_t)length + 1, format, arguments);
  return (Str){text, (size_t)length};
}

Str str_format(Arena *arena, const char *format, ...) {
  FORMAT_ARGUMENTS(text, arena, format);
  return text;
}

// Levenshtein distance. Only the start of a long word counts, which bounds the work.
static size_t edit_distance(Str a, Str b) {
  enum { LONGEST = 96 };
  a.length = smaller(a.length, LONGEST);
  b.length = smaller(b.length, LONGEST);
  size_t row[LONGEST + 1];
  for (size_t j = 0; j <= LONGEST; j++)
    row[j] = j;
  for (size_t i = 0; i < a.length; i++) {
    size_t diagonal = row[0]++;
    for (size_t j = 0; j < b.length; j++) {
      size_t replaced = diagonal + (a.data[i] != b.data[j]);
      diagonal = row[j + 1];
      row[j + 1] = smaller(replaced, smaller(row[j], diagonal) + 1);
    }
  }
  return row[b.length];
}

void nearest_offer(Nearest *nearest, const char *candidate) {
  size_t distance = edit_distance(nearest->word, str(candidate));
  if (!nearest->best || distance < nearest->distance) {
    nearest->best = candidate;
    nearest->distance = distance;
  }
}

bool nearest_is_close(const Nearest *nearest) {
  enum { MOST_SLIPS = 4 };
  return nearest->best && nearest->distance <= smaller((nearest->word.length + 2) / 3, MOST_SLIPS);
}

const char *nearest_hint(Arena *arena, const Nearest *nearest, const char *prefix) {
  if (!nearest->best)
    return "";
  if (nearest_is_close(nearest))
    return str_format(arena, "; did you mean '%s%s'?", prefix, nearest->best).data;
  return str_format(arena, "; the nearest known one is '%s%s'", prefix, nearest->best).data;
}

uint32_t str_count_line_breaks(Str text) {
  uint32_t count = 0;
  for (const char *at; (at = memchr(text.data, '\n', text.length)); count++)
    text = str_drop(text, (size_t)(at - text.data) + 1);
  return count;
}

const char *str_find(Guard *guard, Str text, const char *word) {
  size_t length = strlen(word);
  const char *found = NULL;
  for (; !found && text.length; text = str_drop(text, bulk_piece(text.length))) {
    guard_poll(guard);
    found = memmem(text.data, smaller(text.length, BULK_PIECE_BYTES + length), word, length);
  }
  return found;
}

bool str_is_among(Str word, const char *words) {
  for (Str rest = str(words); rest.length > 0;)
    if (str_equal(word, str_split(&rest, ' ')))
      return true;
  return false;
}
