#include "clients/common/arguments.h"

#include "clients/common/input.h"
#include "clients/common/path.h"
#include "core/support/utf8.h"
#include "core/support/writer.h"

#include <ctype.h>

// This also ends a file that names itself.
enum { MOST_FILES = 256 };

typedef struct Expansion {
  Arena *arena;
  const char *folder;
  TextVec *expanded;
  const char *complaint;
  unsigned file_count;
  bool only_files; // "--" has been seen.
} Expansion;

static void add(Expansion *expansion, const char *argument);

static void refuse(Expansion *expansion, const char *path, const char *reason) {
  if (!expansion->complaint)
    expansion->complaint = str_format(expansion->arena, "argument file '%s' %s", path, reason).data;
}

// Empty if it cannot be read.
static Str read_file(Expansion *expansion, const char *path) {
  if (++expansion->file_count > MOST_FILES)
    refuse(expansion, path,
           str_format(expansion->arena, "is past the limit of %d files; does one name itself?",
                      MOST_FILES)
               .data);
  if (path_is_standard(path))
    refuse(expansion, path, "cannot be standard input");
  Str text = str("");
  if (!expansion->complaint)
    expansion->complaint =
        input_read_text(&text, expansion->arena, expansion->folder, path, "argument file");
  return utf8_skip_bom(text);
}

static void add_lines(Expansion *expansion, const char *path) {
  for (Str rest = read_file(expansion, path); rest.length > 0;) {
    Str line = str_split(&rest, '\n');
    line.length -= line.length > 0 && line.data[line.length - 1] == '\r';
    if (line.length > 0)
      add(expansion, str_copy(expansion->arena, line).data);
  }
}

// The length of the backslash and line break at `next`, or 0.
static size_t continuation_length(const char *next) {
  size_t length = next[0] == '\\' ? 2 + (next[1] == '\r') : 0;
  return length && next[length - 1] == '\n' ? length : 0;
}

// Gives where the word ends, or NULL if a quote is left open. The rules are LLVM's, in which a
// backslash escapes the next character inside either kind of quote. Beyond those, spaces between
// braces do not end a word, so that a pipeline needs no quotes.
static const char *read_word(const char *next, Writer *word) {
  char quote = '\0';
  for (size_t braces = 0; *next;) {
    size_t skipped = continuation_length(next);
    if (skipped) {
      next += skipped;
      continue;
    }
    char c = *next;
    if (!quote && (c == '\n' || c == '\r' || (braces == 0 && isspace((unsigned char)c))))
      break;
    next++;
    if (c == '\\' && *next) {
      write_char(word, *next++);
    } else if (quote ? c == quote : braces == 0 && (c == '"' || c == '\'')) {
      quote = (char)(quote ? '\0' : c);
    } else {
      braces += !quote && c == '{';
      braces -= !quote && c == '}' && braces > 0;
      write_char(word, c);
    }
  }
  return quote ? NULL : next;
}

static void add_words(Expansion *expansion, const char *path) {
  const char *next = read_file(expansion, path).data;
  while (*next) {
    size_t gap = isspace((unsigned char)*next) ? 1 : continuation_length(next);
    Writer word = {.arena = expansion->arena};
    next = gap ? next + gap : read_word(next, &word);
    if (!next) {
      refuse(expansion, path, "has a quote that is not closed");
      return;
    }
    if (word.length > 0)
      add(expansion, writer_result(&word).data);
  }
}

static void add(Expansion *expansion, const char *argument) {
  static const char flagfile[] = "--flagfile=";
  expansion->only_files |= strcmp(argument, "--") == 0;
  if (!expansion->only_files && argument[0] == '@')
    add_words(expansion, argument + 1);
  else if (!expansion->only_files && str_starts_with(str(argument), flagfile))
    add_lines(expansion, argument + strlen(flagfile));
  else
    VEC_PUSH(expansion->arena, expansion->expanded, argument);
}

const char *arguments_expand(Arena *arena, const char *folder, const char *const *given,
                             size_t count, TextVec *expanded) {
  Expansion expansion = {arena, folder, expanded};
  for (size_t i = 0; i < count; i++)
    add(&expansion, given[i]);
  return expansion.complaint;
}
