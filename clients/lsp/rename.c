// Renaming a value, a block, a symbol or an alias.
#include "clients/lsp/answers.h"
#include "core/ir/spelling.h"

// What a mention spells, without its sigil and any #N.
typedef struct Spelling {
  char sigil;
  Extent name; // Inside the quotes, if it has any.
} Spelling;

static Spelling spelling_of(const Lines *lines, const Mention *mention) {
  const char *text = lines->text.data;
  Extent name = mention->extent;
  // In generic form, a string defines a symbol.
  char sigil = (char)(text[name.start] == '"' ? '@' : text[name.start++]);
  if (name.end - name.start >= 2 && text[name.start] == '"')
    return (Spelling){sigil, {name.start + 1, name.end - 1}};
  const char *number = memchr(text + name.start, '#', name.end - name.start);
  return (Spelling){sigil, {name.start, number ? (uint32_t)(number - text) : name.end}};
}

static bool is_valid(char sigil, Str name) {
  bool is_local = sigil == '%' || sigil == '^', is_number = true, is_word = true;
  for (size_t i = 0; i < name.length; i++) {
    char c = name.data[i];
    is_number &= is_digit(c);
    is_word &= c == '-'   ? sigil != '@'
               : c == '.' ? is_local || sigil == '@'
                          : continues_identifier(c);
  }
  if (!name.length || is_digit(name.data[0]))
    return name.length && is_local && is_number;
  return is_word && (is_local || starts_identifier(name.data[0]));
}

// A value must not hide another. Each region has its own blocks, and each table its own symbols.
static bool scopes_clash(char sigil, Extent a, Extent b) {
  return sigil == '%' ? a.start < b.end && b.start < a.end : a.start == b.start && a.end == b.end;
}

static const Mention *find_clash(const Analysis *analysis, const Mention *definition, Str name) {
  char sigil = spelling_of(&analysis->lines, definition).sigil;
  for (uint32_t i = 0; i < analysis->names.mentions.count; i++) {
    const Mention *other = &analysis->names.mentions.items[i];
    if (other == definition || !mention_defines(other))
      continue;
    Spelling spelling = spelling_of(&analysis->lines, other);
    if (spelling.sigil == sigil && str_equal(text_in(&analysis->lines, spelling.name), name) &&
        scopes_clash(sigil, definition->scope, other->scope))
      return other;
  }
  return NULL;
}

const char *answer_rename_range(Writer *out, const Question *question) {
  const Lines *lines = &question->analysis->lines;
  const Mention *mention = mention_at(&question->analysis->names, question->offset);
  if (!mention) {
    write_text(out, "null");
    return NULL;
  }
  // The range has the sigil too, since an editor wants its cursor inside.
  write_char(out, '{');
  put_range(out, "range", lines, mention->extent);
  json_put_string(out, "placeholder", text_in(lines, spelling_of(lines, mention).name));
  write_char(out, '}');
  return NULL;
}

const char *answer_rename(Writer *out, const Question *question) {
  const Analysis *analysis = question->analysis;
  const Lines *lines = &analysis->lines;
  const Mention *chosen = mention_at(&analysis->names, question->offset);
  const Mention *definition = chosen ? mention_at(&analysis->names, chosen->definition) : NULL;
  if (!definition)
    return "there is no value, block, symbol or alias here that the file defines";
  char sigil = spelling_of(lines, definition).sigil;
  const char *given = json_text_at(question->params, "newName");
  Str name = str(given ? given + (given[0] == sigil) : "");
  if (!is_valid(sigil, name))
    return str_format(out->arena, "'%c%s' is not a valid name", sigil, name.data).data;
  const Mention *clash = find_clash(analysis, definition, name);
  if (clash)
    return str_format(out->arena, "'%c%s' is already defined on line %u", sigil, name.data,
                      line_of_offset(lines, clash->definition) + 1)
        .data;
  begin_workspace_edit(out, analysis->uri);
  for (uint32_t i = 0; i < analysis->names.mentions.count; i++) {
    const Mention *mention = &analysis->names.mentions.items[i];
    if (mention->definition != chosen->definition)
      continue;
    // A number ends before a minus, as in %0-1, but a word would take that in.
    Extent old = spelling_of(lines, mention).name;
    bool needs_space = sigil == '%' && lines->text.data[old.end] == '-';
    write_edit(out, lines, old, needs_space ? str_format(out->arena, "%s ", name.data) : name);
  }
  end_workspace_edit(out);
  return NULL;
}
