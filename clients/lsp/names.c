#include "clients/lsp/names.h"

#include "core/ir/spelling.h"
#include "core/support/number.h"

#include <ctype.h>
#include <stdlib.h>

typedef struct Indexer {
  Names *names;
  Context *ctx;
  Str text; // Of the whole document.
  PtrMap type_texts;
  VEC(Extent) symbol_tokens, alias_tokens;
  uint32_t next_token;
} Indexer;

static uint32_t offset_of(const Indexer *indexer, const char *at) {
  return (uint32_t)(at - indexer->text.data);
}

static Extent extent_of(const Indexer *indexer, Str text) {
  uint32_t start = offset_of(indexer, text.data);
  return (Extent){start, start + (uint32_t)text.length};
}

static void add_mention(Names *names, Mention mention) {
  mention.order = names->mentions.count;
  VEC_PUSH(names->arena, &names->mentions, mention);
}

// Values and blocks

static const NamedValues *describe_values(Indexer *indexer, const NameMention *mention) {
  Arena *arena = indexer->names->arena;
  const Value *first = mention->values;
  Loc loc = value_loc(first);
  NamedValues values = {offset_of_place(indexer->names->lines, loc.line, loc.column), !first->op,
                        first->index, mention->value_count,
                        ARENA_ARRAY(arena, const char *, mention->value_count)};
  for (uint32_t i = 0; i < values.count; i++) {
    void **text = ptr_map_slot(&indexer->ctx->scratch, &indexer->type_texts, first[i].type);
    if (!*text)
      *text = (void *)str_copy(arena, str(type_text(indexer->ctx, first[i].type))).data;
    values.types[i] = *text;
  }
  return arena_copy(arena, &values, sizeof values);
}

static void add_scoped_name(Indexer *indexer, const NameMention *found) {
  uint32_t start = offset_of(indexer, found->name.data);
  Mention mention = {{start - 1, start + (uint32_t)found->name.length},
                     offset_of(indexer, found->definition) - 1,
                     .values = found->values ? describe_values(indexer, found) : NULL};
  if (found->scope.data)
    mention.scope = extent_of(indexer, found->scope);
  const char *after = found->name.data + found->name.length; // The text ends in NUL.
  if (after[0] == '#' && isdigit((unsigned char)after[1])) {
    char *end = NULL;
    mention.result = (uint32_t)strtoul(after + 1, &end, 10);
    mention.extent.end = offset_of(indexer, end);
  }
  add_mention(indexer->names, mention);
}

// Aliases and symbols

static void find_tokens(Indexer *indexer, Extent part) {
  const char *text = indexer->text.data;
  Arena *scratch = &indexer->ctx->scratch;
  for (uint32_t at = part.start; (at += (uint32_t)strcspn(text + at, "@#!\"/")) < part.end;) {
    guard_poll(&indexer->ctx->guard);
    Extent token = token_at(indexer->text, at);
    if (text[at] == '/' && text[at + 1] == '/')
      token.end = at + (uint32_t)strcspn(text + at, "\r\n");
    else if (text[at] == '@')
      VEC_PUSH(scratch, &indexer->symbol_tokens, token);
    else if ((text[at] == '#' || text[at] == '!') &&
             !(at && continues_identifier(text[at - 1]) && isdigit((unsigned char)text[at + 1])))
      VEC_PUSH(scratch, &indexer->alias_tokens, token);
    at = token.end;
  }
}

static Symbol *symbol_new(Names *names, Symbol symbol) {
  return arena_copy(names->arena, &symbol, sizeof symbol);
}

static void add_aliases(Indexer *indexer, Extent part) {
  Names *names = indexer->names;
  const char *text = indexer->text.data;
  StrMap aliases = {0};
  for (uint32_t i = 0; i < indexer->alias_tokens.count; i++) {
    Extent token = indexer->alias_tokens.items[i];
    Str name = text_in(indexer->names->lines, token);
    void **slot = str_map_slot(&indexer->ctx->scratch, &aliases, name);
    if (*slot || text[token.end + strspn(text + token.end, " \t")] != '=')
      continue;
    Extent line = {token.start, token.end + (uint32_t)strcspn(text + token.end, "\r\n")};
    SymbolKind kind = name.data[0] == '!' ? SYMBOL_TYPE : SYMBOL_CONSTANT;
    *slot = symbol_new(names, (Symbol){name, kind, line, token});
    VEC_PUSH(names->arena, &names->symbols, *slot);
  }
  for (uint32_t i = 0; i < indexer->alias_tokens.count; i++) {
    Extent token = indexer->alias_tokens.items[i];
    const Symbol *alias = str_map_get(&aliases, text_in(indexer->names->lines, token));
    if (alias && text[token.end] != '<') // That would make it the name of a dialect.
      add_mention(names, (Mention){token, alias->selection.start, .scope = part});
  }
}

// The name that @name, @"name" or "name" stands for.
static Str symbol_key(const Indexer *indexer, Extent token) {
  Str name = text_in(indexer->names->lines, token);
  name = str_drop(name, name.data[0] == '@');
  if (name.length < 2 || name.data[0] != '"')
    return name;
  Writer key = {.arena = indexer->names->arena};
  for (const char *at = name.data + 1; at < name.data + name.length - 1; at++) {
    if (*at != '\\') {
      write_char(&key, *at);
    } else if (isxdigit((unsigned char)at[1]) && isxdigit((unsigned char)at[2])) {
      write_char(&key, (char)(hex_digit_value(at[1]) * 16 + hex_digit_value(at[2])));
      at += 2;
    } else {
      at++;
      write_char(&key, (char)(*at == 'n' ? '\n' : *at == 't' ? '\t' : *at));
    }
  }
  return writer_result(&key);
}

// The first token from `at` on that is no space or comment. It is empty at the end of the text.
static Extent next_token(const Indexer *indexer, uint32_t at) {
  const char *text = indexer->text.data;
  while (at += (uint32_t)strspn(text + at, " \t\r\n"), text[at] == '/' && text[at + 1] == '/')
    at += (uint32_t)strcspn(text + at, "\r\n");
  return token_at(indexer->text, at);
}

// Custom form has @name before any other symbol. Generic form has sym_name = "name" among the op's
// own properties or attributes, which may follow its regions. With neither, gives the first token.
static Extent find_name(const Indexer *indexer, Extent op) {
  const char *text = indexer->text.data;
  Extent first = token_at(indexer->text, op.start), token = first;
  while (token.start < op.end && strchr("%,:=0123456789", text[token.start]))
    token = next_token(indexer, token.end);
  bool is_generic = text[token.start] == '"';
  for (int depth = 0; token.start < op.end; token = next_token(indexer, token.end)) {
    char c = text[token.start];
    depth += (c == '(' || c == '[' || c == '{') - (c == ')' || c == ']' || c == '}');
    if (!is_generic && c == '@')
      return token;
    if (!is_generic || depth != 1 || c == '@' || !str_is(symbol_key(indexer, token), "sym_name"))
      continue;
    Extent equals = next_token(indexer, token.end), name = next_token(indexer, equals.end);
    if (text[equals.start] == '=' && text[name.start] == '"')
      return name;
  }
  return first;
}

static Symbol *symbol_of(Indexer *indexer, const SymbolExtent *found) {
  Str op = trim_trivia(found->text);
  Extent extent = extent_of(indexer, op);
  Extent selection =
      found->name.length ? find_name(indexer, extent) : token_at(indexer->text, extent.start);
  extent.end = extent.end < selection.end ? selection.end : extent.end;
  Str name = found->name.length ? str_format(indexer->names->arena, "@%.*s", STR_ARG(found->name))
                                : str("module");
  SymbolKind kind = found->traits & OP_SYMBOL_TABLE ? SYMBOL_MODULE
                    : found->traits & OP_FUNCTION   ? SYMBOL_FUNCTION
                                                    : SYMBOL_VARIABLE;
  return symbol_new(indexer->names, (Symbol){name, kind, extent, selection});
}

// Moves the symbols that lie in `parent` from the end of `open` into it.
static void adopt(Indexer *indexer, Symbol *parent, SymbolVec *open) {
  Arena *arena = indexer->names->arena;
  uint32_t first = open->count;
  while (first && open->items[first - 1]->extent.start >= parent->extent.start)
    first--;
  for (uint32_t i = first; i < open->count; i++) {
    Symbol *child = open->items[i];
    VEC_PUSH(arena, &parent->children, child);
    if (child->selection.start == child->extent.start) // Its text has no name.
      continue;
    add_mention(indexer->names,
                (Mention){child->selection, child->selection.start, .scope = parent->extent});
    *str_map_slot(arena, &parent->members, symbol_key(indexer, child->selection)) = child;
  }
  open->count = first;
}

static void resolve_up_to(Indexer *indexer, const Symbol *table, uint32_t end) {
  const Symbol *found = NULL;
  uint32_t nested_start = 0; // Of the token after the last symbol's "::", if it has one.
  for (; indexer->next_token < indexer->symbol_tokens.count; indexer->next_token++) {
    Extent token = indexer->symbol_tokens.items[indexer->next_token];
    if (token.start >= end)
      return;
    const Symbol *scope = nested_start && token.start == nested_start ? found : table;
    found = scope ? str_map_get(&scope->members, symbol_key(indexer, token)) : NULL;
    uint32_t after = next_token(indexer, token.end).start;
    if (str_starts_with(str_drop(indexer->text, after), "::"))
      nested_start = next_token(indexer, after + 2).start;
    if (found)
      add_mention(indexer->names, (Mention){token, found->selection.start, .scope = scope->extent});
  }
}

static void resolve_in(Indexer *indexer, const Symbol *table) {
  for (uint32_t i = 0; i < table->children.count; i++) {
    const Symbol *child = table->children.items[i];
    if (child->kind != SYMBOL_MODULE)
      continue;
    // In generic form the name is a string, which may come last.
    bool is_custom = indexer->text.data[child->selection.start] == '@';
    resolve_up_to(indexer, table, is_custom ? child->selection.end : child->extent.start);
    resolve_in(indexer, child);
  }
  resolve_up_to(indexer, table, table->extent.end);
}

static void add_symbols(Indexer *indexer, const TextIndex *index, Extent part) {
  SymbolVec open = {0};
  for (uint32_t i = 0; i < index->symbols.count; i++) {
    Symbol *symbol = symbol_of(indexer, &index->symbols.items[i]);
    adopt(indexer, symbol, &open);
    VEC_PUSH(&indexer->ctx->scratch, &open, symbol);
  }
  Symbol top = {.extent = part};
  adopt(indexer, &top, &open);
  resolve_in(indexer, &top);
  for (uint32_t i = 0; i < top.children.count; i++)
    VEC_PUSH(indexer->names->arena, &indexer->names->symbols, top.children.items[i]);
}

void names_add(Names *names, Context *ctx, const TextIndex *index) {
  Indexer indexer = {names, ctx, names->lines->text};
  for (uint32_t i = 0; i < index->mentions.count; i++) {
    guard_poll(&ctx->guard);
    add_scoped_name(&indexer, &index->mentions.items[i]);
  }
  names_add_ops(names, ctx, index);
  Extent part = extent_of(&indexer, index->text);
  find_tokens(&indexer, part);
  add_aliases(&indexer, part);
  add_symbols(&indexer, index, part);
}

// Of the mentions at one place, a definition comes first, and then the latest.
static int compare_mentions(const void *left, const void *right) {
  const Mention *a = left, *b = right;
  if (a->extent.start != b->extent.start)
    return a->extent.start < b->extent.start ? -1 : 1;
  int defines = mention_defines(b) - mention_defines(a);
  return defines ? defines : (b->order > a->order) - (b->order < a->order);
}

void names_finish(Names *names) {
  Mention *mentions = names->mentions.items;
  if (!mentions || names->is_finished)
    return;
  names->is_finished = true;
  qsort(mentions, names->mentions.count, sizeof *mentions, compare_mentions);
  uint32_t kept = 1;
  for (uint32_t i = 1; i < names->mentions.count; i++)
    if (mentions[i].extent.start != mentions[kept - 1].extent.start)
      mentions[kept++] = mentions[i];
  names->mentions.count = kept;
}

uint32_t mentions_before(const Names *names, uint32_t offset) {
  uint32_t low = 0, high = names->mentions.count;
  while (low < high) {
    uint32_t middle = low + (high - low) / 2;
    if (names->mentions.items[middle].extent.start < offset)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

const Mention *mention_at(const Names *names, uint32_t offset) {
  uint32_t count = mentions_before(names, offset + 1);
  const Mention *last = count ? &names->mentions.items[count - 1] : NULL;
  return last && offset <= last->extent.end ? last : NULL;
}
