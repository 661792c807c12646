// Completion of names, ops, and the passes in a RUN line. The text before the cursor says which of
// them is wanted, since an op that is being typed does not parse. The editor filters the list.
#include "clients/lsp/answers.h"
#include "core/dialects/dialects.h"
#include "core/ir/spelling.h"
#include "core/passes/pass.h"

enum { MOST_NAMES = 500 };

// The numbers are LSP's.
typedef enum ItemKind {
  ITEM_FUNCTION = 3,
  ITEM_VARIABLE = 6,
  ITEM_MODULE = 9,
  ITEM_PROPERTY = 10,
  ITEM_VALUE = 12,
  ITEM_REFERENCE = 18,
} ItemKind;

typedef struct Completer {
  Writer *out;
  const Analysis *analysis;
  Str before;  // The line up to the cursor.
  Extent word; // What an item replaces. It ends at the cursor.
  uint32_t count;
  bool is_incomplete;
} Completer;

// `detail` is one line. It and `documentation` may be empty.
static void offer(Completer *completer, ItemKind kind, Str label, Str detail, Str documentation) {
  Writer *out = completer->out;
  json_object_item(out);
  json_put_string(out, "label", label);
  json_put_count(out, "kind", kind);
  if (kind == ITEM_VARIABLE)
    json_put_string(out, "sortText", str_format(out->arena, "%04u", completer->count));
  if (detail.length)
    json_put_string(out, "detail", detail);
  if (documentation.length)
    json_put_string(out, "documentation", documentation);
  json_put(out, "textEdit", "{");
  put_range(out, "range", &completer->analysis->lines, completer->word);
  json_put_string(out, "newText", label);
  write_text(out, "}}");
  completer->count++;
}

// Takes the word at the end of `text` off it, and gives that.
static Str take_last_word(Str *text) {
  size_t end = text->length;
  while (text->length && (continues_identifier(text->data[text->length - 1]) ||
                          text->data[text->length - 1] == '-'))
    text->length--;
  return (Str){text->data + text->length, end - text->length};
}

static bool ends_with_any(Str text, const char *characters) {
  return text.length && strchr(characters, text.data[text.length - 1]);
}

// Names

// The symbol table that a reference at the cursor looks into.
static Extent table_for(const Completer *completer) {
  const Names *names = &completer->analysis->names;
  uint32_t place = completer->word.start;
  if (place > 2 && memcmp(names->lines->text.data + place - 2, "::", 2) == 0) {
    const Mention *outer = mention_at(names, place - 2);
    if (!outer)
      return (Extent){0};
    place = outer->definition;
  }
  Extent table = {0};
  for (uint32_t i = 0; i < names->mentions.count; i++) {
    const Mention *mention = &names->mentions.items[i];
    if (strchr("@\"", names->lines->text.data[mention->extent.start]) &&
        extent_holds(mention->scope, place) &&
        (!table.end || mention->scope.start > table.start || mention->scope.end < table.end))
      table = mention->scope;
  }
  return table;
}

static void offer_name(Completer *completer, const Mention *definition, Str name) {
  const NamedValues *values = definition->values;
  if (!values || values->count == 1) {
    offer(completer, name.data[0] == '%' ? ITEM_VARIABLE : ITEM_REFERENCE, name,
          str(values ? values->types[0] : ""), str(""));
    return;
  }
  for (uint32_t i = 0; i < values->count && i < MOST_NAMES; i++)
    offer(completer, ITEM_VARIABLE, str_format(completer->out->arena, "%.*s#%u", STR_ARG(name), i),
          str(values->types[i]), str(""));
}

// The latest definition comes first. A long function has too many, so the list then has only those
// that start as typed, and the editor asks again as more is typed.
static void offer_names(Completer *completer, char sigil) {
  const Names *names = &completer->analysis->names;
  Arena *arena = completer->out->arena;
  Extent table = sigil == '@' ? table_for(completer) : (Extent){0};
  VEC(const Mention *) visible = {0};
  for (uint32_t i = names->mentions.count; i-- > 0;) {
    const Mention *mention = &names->mentions.items[i];
    char first = names->lines->text.data[mention->extent.start];
    bool in_scope = sigil == '@'
                        ? mention->scope.start == table.start && mention->scope.end == table.end
                        : extent_holds(mention->scope, completer->word.start);
    if (in_scope && mention_defines(mention) && (first == '"' ? '@' : first) == sigil &&
        mention->definition != completer->word.start)
      VEC_PUSH(arena, &visible, mention);
  }
  completer->is_incomplete = visible.count > MOST_NAMES;
  const char *typed = str_copy(arena, text_in(names->lines, completer->word)).data;
  for (uint32_t i = 0; i < visible.count && completer->count < MOST_NAMES; i++) {
    Str name = text_in(names->lines, visible.items[i]->extent);
    if (name.data[0] == '"')
      name = str_format(arena, "@%.*s", STR_ARG(name));
    if (!completer->is_incomplete || str_starts_with(name, typed))
      offer_name(completer, visible.items[i], name);
  }
}

// Ops

// Only result names and '=' may stand between the start of a statement and its op.
static bool expects_op(Str before) {
  before = str_trim(before);
  if (ends_with_any(before, "\""))
    before = str_trim((Str){before.data, before.length - 1});
  if (!before.length)
    return true;
  if (before.data[0] != '%' || !ends_with_any(before, "="))
    return false;
  for (size_t i = 0; i + 1 < before.length; i++)
    if (!continues_identifier(before.data[i]) && !strchr("%-:, \t", before.data[i]))
      return false;
  return true;
}

static void offer_ops(Completer *completer) {
  const Names *names = &completer->analysis->names;
  StrMap offered = {0};
  Arena *arena = completer->out->arena;
  for (const Dialect *const *dialect = builtin_dialects; *dialect; dialect++)
    for (const OpRow *row = (*dialect)->rows; row < (*dialect)->rows + (*dialect)->row_count;
         row++) {
      offer(completer, ITEM_FUNCTION, str(row->name), str(""), describe_row(arena, row));
      *str_map_slot(arena, &offered, str(row->name)) = completer;
    }
  // The word at the cursor may have been taken for an op of an unknown dialect.
  const PlacedOp *typed = op_named_at(names, completer->word.end);
  const OpKind *only_here = typed && typed->is_stepped_over ? typed->kind : NULL;
  for (uint32_t i = 0; i < names->ops.count; i++)
    if (&names->ops.items[i] != typed && names->ops.items[i].kind == only_here)
      only_here = NULL;
  for (uint32_t i = 0; i < names->kinds.count; i++) {
    const OpKind *kind = names->kinds.items[i];
    if (kind != only_here && !str_map_get(&offered, kind->name))
      offer(completer, ITEM_FUNCTION, kind->name, str(""), kind->description);
  }
}

// Passes

// The pass whose options are open at the end of `text`, as in --pass="a b or pass{a b. Or NULL.
static const Pass *pass_with_open_options(Str text) {
  for (bool has_space = false; text.length && !ends_with_any(text, "}|");) {
    bool is_brace = ends_with_any(text, "{"), is_quote = ends_with_any(text, "\"'");
    has_space |= ends_with_any(text, " ");
    text.length -= is_quote;
    bool is_flag = !is_brace && ends_with_any(text, "=") && (is_quote || !has_space);
    if (is_quote && !is_flag)
      return NULL;
    text.length--;
    if (!is_brace && !is_flag)
      continue;
    Str rest = text, name = take_last_word(&rest);
    while (str_starts_with(name, "-"))
      name = str_drop(name, 1);
    if (pass_named(name) || is_brace || is_quote)
      return pass_named(name);
  }
  return NULL;
}

// `lead` is the line up to the word.
static void offer_options(Completer *completer, const Pass *pass, Str lead) {
  Str named = {lead.data, lead.length - 1};
  named = ends_with_any(lead, "=") ? take_last_word(&named) : str("");
  for (size_t i = 0; i < pass->option_count; i++) {
    const PassOption *option = &pass->options[i];
    if (!str_is(named, option->name))
      continue;
    for (Str choices = str(option->choices ? option->choices : ""); choices.length;)
      offer(completer, ITEM_VALUE, str_split(&choices, '|'), str(""), str(""));
    return;
  }
  for (size_t i = 0; i < pass->option_count; i++)
    offer(completer, ITEM_PROPERTY, str(pass->options[i].name), str(pass->options[i].summary),
          str(""));
}

static void offer_passes(Completer *completer, Str lead, Str word) {
  const Pass *open = word.length && word.data[0] == '-' ? NULL : pass_with_open_options(lead);
  if (open) {
    offer_options(completer, open, lead);
    return;
  }
  bool is_flag = str_starts_with(word, "-");
  if (!is_flag && !ends_with_any(str_trim(lead), "(,"))
    return;
  const char *dashes = !is_flag ? "" : word.length == 1 || word.data[1] == '-' ? "--" : "-";
  for (const Pass *const *pass = pass_table; *pass; pass++)
    offer(completer, ITEM_MODULE, str_format(completer->out->arena, "%s%s", dashes, (*pass)->name),
          str((*pass)->summary), str(""));
}

static bool has_comment(Str line) {
  for (uint32_t at = 0; at + 1 < line.length; at = token_at(line, at).end)
    if (str_starts_with(str_drop(line, at), "//"))
      return true;
  return false;
}

static void offer_all(Completer *completer) {
  Str lead = completer->before, word = take_last_word(&lead);
  completer->word.start -= (uint32_t)word.length;
  if (is_run_line(lead)) {
    offer_passes(completer, lead, word);
    return;
  }
  if (has_comment(lead))
    return;
  if (ends_with_any(lead, "#")) { // In %pair#1, it starts no alias.
    Str rest = {lead.data, lead.length - 1};
    if (take_last_word(&rest).length && ends_with_any(rest, "%")) {
      completer->word.start -= (uint32_t)(lead.length - rest.length);
      lead = rest;
    }
  }
  if (ends_with_any(lead, "%^@#!")) {
    completer->word.start--;
    offer_names(completer, lead.data[lead.length - 1]);
  } else if (!str_starts_with(word, "-") && expects_op(lead)) {
    offer_ops(completer);
  }
}

const char *answer_completion(Writer *out, const Question *question) {
  const Lines *lines = &question->analysis->lines;
  uint32_t offset = question->offset, start = lines->starts.items[line_of_offset(lines, offset)];
  Completer completer = {
      out, question->analysis, text_in(lines, (Extent){start, offset}), {offset, offset}};
  write_text(out, "{\"items\":[");
  offer_all(&completer);
  write_char(out, ']');
  json_put_bool(out, "isIncomplete", completer.is_incomplete);
  write_char(out, '}');
  return NULL;
}
