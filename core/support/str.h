// Borrowed slices of bytes. A slice need not end in NUL and may hold one.
#ifndef BUFD_CORE_SUPPORT_STR_H
#define BUFD_CORE_SUPPORT_STR_H

#include "core/support/arena.h"
#include "core/support/vec.h"

#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

typedef struct Str {
  const char *data;
  size_t length;
} Str;

typedef VEC(Str) StrVec;
typedef VEC(const char *) TextVec;

// The arguments for a "%.*s" conversion.
#define STR_ARG(string) (int)(string).length, (string).data

static inline Str str(const char *text) {
  return (Str){text, strlen(text)};
}
static inline bool str_equal(Str a, Str b) {
  return a.length == b.length && (a.length == 0 || memcmp(a.data, b.data, a.length) == 0);
}
static inline bool str_is(Str a, const char *text) {
  return str_equal(a, str(text));
}
static inline bool str_starts_with(Str a, const char *prefix) {
  size_t length = strlen(prefix);
  return a.length >= length && str_is((Str){a.data, length}, prefix);
}
static inline Str str_drop(Str a, size_t count) {
  return (Str){a.data + count, a.length - count};
}
int str_compare(Str a, Str b);
Str str_trim(Str a);
uint32_t str_count_line_breaks(Str text);

// Where a short word first stands in a text of any length, or NULL.
const char *str_find(Guard *guard, Str text, const char *word);

// Returns what precedes the first `separator` (or everything), and leaves what follows in `rest`.
Str str_split(Str *rest, char separator);

// Whether `word` is one of `words`, which are separated by spaces.
bool str_is_among(Str word, const char *words);

// These results end in NUL.
Str str_copy(Arena *arena, Str a);
Str str_format(Arena *arena, const char *format, ...) PRINTF_LIKE(2);
Str str_vformat(Arena *arena, const char *format, va_list arguments)
    __attribute__((format(printf, 2, 0)));

// In a variadic function: declares `text`, and formats the arguments that follow `format` into it.
#define FORMAT_ARGUMENTS(text, arena, format)                                                      \
  va_list arguments;                                                                               \
  va_start(arguments, format);                                                                     \
  Str text = str_vformat(arena, format, arguments);                                                \
  va_end(arguments)

// The ending of a noun that follows the count.
static inline const char *plural(uint64_t count) {
  return count == 1 ? "" : "s";
}

// Finds the candidate nearest to a misspelt word. Initialise with `word`; `best` stays NULL until
// a candidate is offered.
typedef struct Nearest {
  Str word;
  const char *best;
  size_t distance;
} Nearest;

void nearest_offer(Nearest *nearest, const char *candidate);
bool nearest_is_close(const Nearest *nearest);

// The end of a message: a guess if the best candidate is close, a plain mention if it is far, and
// "" if there is none. `prefix` goes before the candidate.
const char *nearest_hint(Arena *arena, const Nearest *nearest, const char *prefix);

#endif
