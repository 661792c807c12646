// Defining and using #name and !name. Aliases of aliases can stand for exponentially long text, so
// each knows its full length, and one that is too long is refused where it would be spelt out.
#include "core/syntax/reader.h"
#include "core/syntax/text.h"

typedef struct Alias {
  const void *meaning;
  size_t length; // At most one more than the limit.
  bool referred;
} Alias;

typedef struct Reference {
  Str name; // With its sigil.
  Loc loc;
} Reference;

static StrMap *aliases_of_sigil(Parser *parser) {
  return peek(parser) == '!' ? &parser->type_aliases : &parser->attr_aliases;
}

Str peek_alias(const Parser *parser) {
  Str name = sigil_name_at(parser, parser->cursor.at);
  bool dialect =
      memchr(name.data, '.', name.length) || byte_at(parser, name.data + name.length) == '<';
  return dialect ? (Str){name.data, 0} : name;
}

const Attr *attr_alias_named(const Parser *parser, Str name) {
  const Alias *alias = str_map_get(&parser->attr_aliases, name);
  return alias ? alias->meaning : NULL;
}

static Reference reference_at_cursor(const Parser *parser) {
  return (Reference){{parser->cursor.at, peek_alias(parser).length + 1}, parser_loc(parser)};
}

static void require_short(Parser *parser, const Alias *alias, Reference reference) {
  if (alias->length > parser->expansion_limit)
    fail_at(parser->ctx, DIAG_LIMIT, reference.loc,
            "alias '%.*s' stands for more than %zu MiB of text", STR_ARG(reference.name),
            parser->expansion_limit >> 20);
}

void refer_to_alias(Parser *parser) {
  VEC_PUSH(parser->tables, &parser->references, reference_at_cursor(parser));
}

const Attr *referred_aliases(Parser *parser) {
  Context *ctx = parser->ctx;
  NamedAttrVec entries = {0};
  for (uint32_t i = 0; i < parser->references.count; i++) {
    Reference reference = parser->references.items[i];
    bool type = reference.name.data[0] == '!';
    Alias *alias = str_map_get(type ? &parser->type_aliases : &parser->attr_aliases,
                               str_drop(reference.name, 1));
    if (!alias || alias->referred)
      continue;
    alias->referred = true;
    require_short(parser, alias, reference);
    const Attr *value = type ? attr_type(ctx, alias->meaning) : alias->meaning;
    VEC_PUSH(&ctx->scratch, &entries, (NamedAttr){reference.name, value});
  }
  return entries.count ? attr_dict(ctx, entries.items, entries.count) : NULL;
}

const void *use_alias(Parser *parser, bool copied) {
  Str name = peek_alias(parser);
  const Alias *alias = str_map_get(aliases_of_sigil(parser), name);
  if (!alias)
    return NULL;
  // Nested locations are printed with aliases of their own.
  bool stays_shared =
      parser->expansion || (peek(parser) == '#' && attr_is_location(alias->meaning));
  if (copied || !stays_shared)
    require_short(parser, alias, reference_at_cursor(parser));
  if (parser->expansion && *parser->expansion <= parser->expansion_limit)
    *parser->expansion += alias->length;
  return alias->meaning;
}

bool is_alias_name(Str name) {
  Parser parser = {.cursor.at = name.data, .end = name.data + name.length};
  return name.length > 1 && (name.data[0] == '#' || name.data[0] == '!') &&
         peek_alias(&parser).length == name.length - 1;
}

void parse_alias_definition(Parser *parser) {
  char sigil = peek(parser);
  StrMap *aliases = aliases_of_sigil(parser);
  Str name = peek_alias(parser);
  if (!name.length)
    parser_fail(parser, "expected the name of an alias, with no '.' in it, after '%c'", sigil);
  void **slot = str_map_slot(parser->tables, aliases, name);
  if (*slot)
    parser_fail(parser, "alias '%c%.*s' is defined twice", sigil, STR_ARG(name));
  advance(parser, name.length + 1);
  expect_char(parser, '=');

  Alias *alias = ARENA_NEW(parser->tables, Alias);
  const char *start = parser->cursor.at;
  ArenaMark mark = arena_mark(&parser->ctx->scratch);
  parser->expansion = &alias->length;
  if (sigil == '!')
    alias->meaning = parse_type(parser);
  else
    alias->meaning = parse_attribute(parser, NULL);
  parser->expansion = NULL;
  arena_rewind(&parser->ctx->scratch, mark);
  alias->length += (size_t)(parser->cursor.at - start);
  if (alias->length > parser->expansion_limit)
    alias->length = parser->expansion_limit + 1;
  *slot = alias;
}
