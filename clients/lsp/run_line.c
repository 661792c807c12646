#include "clients/lsp/run_line.h"

#include <ctype.h>

#define MARKER "RUN:"

static bool breaks_line(char c) {
  return c == '\n' || c == '\r';
}

// Takes all up to the end of the line that holds `offset`, and gives that line.
static Str take_line_at(Str *rest, size_t offset) {
  size_t start = offset, end = offset;
  while (start > 0 && !breaks_line(rest->data[start - 1]))
    start--;
  while (end < rest->length && !breaks_line(rest->data[end]))
    end++;
  Str line = {rest->data + start, end - start};
  *rest = str_drop(*rest, end);
  return line;
}

// From its "//" on, or empty if the line is no RUN line.
static Str run_comment(Str line) {
  const char *start = memmem(line.data, line.length, "//", 2);
  if (!start)
    return str("");
  Str comment = str_trim(str_drop(line, (size_t)(start - line.data)));
  return str_starts_with(str_trim(str_drop(comment, 2)), MARKER) ? comment : str("");
}

bool is_run_line(Str line) {
  return run_comment(line).length > 0;
}

// The script of the next RUN line, with the lines that continue it. False if there is none.
static bool take_script(Arena *arena, Str *rest, Str *script, Str *first_line) {
  Writer joined = {.arena = arena};
  *first_line = (Str){0};
  for (bool more = true; more;) {
    guard_poll(arena->guard);
    const char *marker = memmem(rest->data, rest->length, MARKER, strlen(MARKER));
    if (!marker)
      break;
    Str line = run_comment(take_line_at(rest, (size_t)(marker - rest->data)));
    if (!line.length)
      continue;
    Str text = str_trim(str_drop(line, 2));
    *first_line = first_line->data ? *first_line : line;
    text = str_trim(str_drop(text, strlen(MARKER)));
    more = text.length && text.data[text.length - 1] == '\\';
    write_str(&joined, (Str){text.data, text.length - more});
    write_char(&joined, ' ');
  }
  *script = writer_result(&joined);
  return first_line->data != NULL;
}

// A simple command of the shell.
typedef struct ShellCommand {
  TextVec words;
  bool reads_file; // It has %s as a word, or as its standard input.
  bool is_piped;   // Into the next.
} ShellCommand;

static const char *take_word(Arena *arena, const char **cursor, const char *folder) {
  Writer word = {.arena = arena};
  const char *at = *cursor;
  for (char quote = 0; *at && (quote || !strchr(" \t|&;<>", *at)); at++) {
    if (quote ? *at == quote : *at == '"' || *at == '\'') {
      quote = (char)(quote ? 0 : *at);
    } else if (*at == '%' && (at[1] == 'S' || at[1] == 'p')) {
      write_text(&word, folder);
      at++;
    } else {
      bool escapes = *at == '\\' && at[1] && (!quote || (quote == '"' && strchr("\"\\$`", at[1])));
      at += escapes || (*at == '%' && at[1] == '%');
      write_char(&word, *at);
    }
  }
  *cursor = at;
  return writer_result(&word).data;
}

static ShellCommand take_command(Arena *arena, const char **cursor, const char *folder) {
  ShellCommand command = {0};
  const char *at = *cursor;
  while (*(at += strspn(at, " \t")) && !strchr("|;#", *at) && (*at != '&' || at[1] == '>')) {
    const char *arrow = at + (isdigit((unsigned char)*at) || *at == '&');
    bool redirects = *arrow == '<' || *arrow == '>';
    if (redirects) {
      at = arrow + strspn(arrow, "<>&");
      at += strspn(at, " \t");
    }
    const char *word = take_word(arena, &at, folder);
    if (strcmp(word, "%s") == 0)
      command.reads_file |= !redirects || *arrow == '<';
    else if (!redirects)
      VEC_PUSH(arena, &command.words, word);
  }
  command.is_piped = at[0] == '|' && at[1] != '|';
  *cursor = *at == '#' ? at + strlen(at) : at + strspn(at, "|&;");
  return command;
}

// Takes the program's name off the words, with what only sets how it runs.
static Str take_program(TextVec *words) {
  while (words->count) {
    const char *word = *words->items++, *slash = strrchr(word, '/');
    words->count--;
    if (strcmp(word, "not") != 0 && strcmp(word, "env") != 0 && !strchr(word, '='))
      return str(slash ? slash + 1 : word);
  }
  return str("");
}

static void find_stages(Arena *arena, const char *script, const char *folder, RunLine *line) {
  for (bool has_file = false; *script;) {
    guard_poll(arena->guard);
    ShellCommand command = take_command(arena, &script, folder);
    Str program = take_program(&command.words);
    bool compiles = str_is(program, "bufd-opt") || str_is(program, "mlir-opt") ||
                    str_starts_with(program, "mlir-opt-");
    has_file |= command.reads_file;
    if (has_file && compiles)
      VEC_PUSH(arena, &line->stages, command.words);
    has_file &= command.is_piped && (compiles || str_is(program, "cat"));
    if (!has_file && line->stages.count)
      return;
  }
}

RunLine run_line_find(Arena *arena, Str text, const char *folder) {
  RunLine line = {0};
  Str script, first;
  for (Str rest = text; !line.stages.count && take_script(arena, &rest, &script, &first);) {
    find_stages(arena, script.data, folder, &line);
    uint32_t start = (uint32_t)(first.data - text.data);
    if (line.stages.count)
      line.extent = (Extent){start, start + (uint32_t)first.length};
  }
  return line;
}
