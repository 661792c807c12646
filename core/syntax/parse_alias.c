// Defining and using #name and !name. Aliases of aliases can stand for exponentially long text, so
// each knows its full length. What it has beyond the length of the input, which only repetition can
// give it, counts against one allowance each time that it would be spelt out.
#include "core/syntax/recover.h"
#include "core/syntax/text.h"

enum { ALLOWANCE = 16 << 20 };

typedef struct Alias {
  const void *meaning;
  size_t length; // At most one more than any use could afford.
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

static bool affords(const Parser *parser, size_t *spent, const Alias *alias) {
  if (alias->length > parser->input_length && *spent <= ALLOWANCE)
    *spent += alias->length - parser->input_length;
  return *spent <= ALLOWANCE;
}

static Diagnostic *refusal(Parser *parser, Reference reference, const char *remedy) {
  return report_new(parser->ctx, SEVERITY_ERROR, DIAG_LIMIT, reference.loc,
                    "with '%.*s', aliases stand for over %d MiB more text than the input has%s",
                    STR_ARG(reference.name), ALLOWANCE >> 20, remedy);
}

static void require_short(Parser *parser, const Alias *alias, Reference reference) {
  if (!affords(parser, &parser->alias_excess, alias))
    report_fail(parser->ctx, refusal(parser, reference, ""));
}

// Text has aliases for nested locations, so only some forms of output need refuse them.
static void note_location(Parser *parser, const Alias *alias, Reference reference) {
  Context *ctx = parser->ctx;
  if (!affords(parser, &parser->location_excess, alias) && !ctx->vast_locations)
    ctx->vast_locations = refusal(parser, reference, "; emit MLIR text, which keeps them shared");
}

void use_deferred_alias(Parser *parser, Str name, Loc use) {
  Reference reference = {{name.data - 1, name.length + 1}, use};
  note_location(parser, str_map_get(&parser->attr_aliases, name), reference);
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
  if (!alias && !copied && parser->recovery)
    recover_missing_alias(parser, reference_at_cursor(parser).name);
  if (!alias)
    return NULL;
  bool is_location = peek(parser) == '#' && attr_is_location(alias->meaning);
  if (copied || (!is_location && (!parser->expansion || parser->in_metadata)))
    require_short(parser, alias, reference_at_cursor(parser));
  else if (!parser->expansion)
    note_location(parser, alias, reference_at_cursor(parser));
  if (parser->expansion && *parser->expansion <= parser->input_length + ALLOWANCE)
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
  if (alias->length > parser->input_length + ALLOWANCE)
    alias->length = parser->input_length + ALLOWANCE + 1;
  // From here on each use must be met, to be counted.
  if (alias->length > parser->input_length)
    parser->remembers_text = false;
  *slot = alias;
}
