#include "core/ir/property.h"

#include "core/ir/spelling.h"

#include <errno.h>
#include <stdlib.h>

enum { MAX_FLAGS = 63 };

#define KIND(name) (1U << ATTR_##name)
enum { ELEMENTS_KINDS = KIND(DENSE) | KIND(SPARSE) | KIND(RESOURCE) };

static const struct {
  const char *name; // NULL if the form is spelt with more than a word.
  const char *phrase;
  uint32_t attr_kinds; // A bit for each AttrKind.
} forms[] = {
    [PROPERTY_ANY] = {"any", "any attribute", ~0U},
    [PROPERTY_TYPED] = {"typed", "an attribute that has a type",
                        KIND(INTEGER) | KIND(FLOAT) | KIND(STRING) | KIND(DIALECT) |
                            ELEMENTS_KINDS},
    [PROPERTY_ELEMENTS] = {"elements", "a dense, sparse or resource constant", ELEMENTS_KINDS},
    [PROPERTY_UNIT] = {"unit", "a unit attribute", KIND(UNIT)},
    [PROPERTY_STRING] = {"string", "a string", KIND(STRING)},
    [PROPERTY_TYPE] = {"type", "a type", KIND(TYPE)},
    [PROPERTY_ARRAY] = {"array", "an array", KIND(ARRAY)},
    [PROPERTY_DICT] = {"dict", "a dictionary", KIND(DICT)},
    [PROPERTY_MAP] = {"map", "an affine map", KIND(AFFINE_MAP)},
    [PROPERTY_SET] = {"set", "an integer set", KIND(INTEGER_SET)},
    [PROPERTY_NAME] = {"name", "a string", KIND(STRING)},
    [PROPERTY_SYMBOL] = {"symbol", "a symbol reference", KIND(SYMBOL)},
    [PROPERTY_FLAT_SYMBOL] = {"flat_symbol", "a symbol reference with no nesting", KIND(SYMBOL)},
    [PROPERTY_INTEGER] = {NULL, "an integer", KIND(INTEGER)},
    [PROPERTY_INTS] = {NULL, "a dense array", KIND(DENSE_ARRAY)},
    [PROPERTY_ENUM] = {NULL, "an integer", KIND(INTEGER)},
    [PROPERTY_DIALECT_ENUM] = {NULL, "one of", KIND(DIALECT)},
    [PROPERTY_FLAGS] = {NULL, "flags from", KIND(DIALECT)},
};

static const struct {
  const char *name;
  PropertyForm form;
  uint32_t width;
} sized_forms[] = {
    {"bool", PROPERTY_INTEGER, 1}, {"ints1", PROPERTY_INTS, 1},   {"ints32", PROPERTY_INTS, 32},
    {"ints64", PROPERTY_INTS, 64}, {"enum32", PROPERTY_ENUM, 32}, {"enum64", PROPERTY_ENUM, 64},
};

// Keywords and flags

const Keyword *property_keyword(const PropertyKind *kind, Str name) {
  for (uint32_t i = 0; i < kind->keywords.count; i++)
    if (str_equal(kind->keywords.items[i].name, name))
      return &kind->keywords.items[i];
  return NULL;
}

static uint32_t flag_count(const PropertyKind *kind) {
  return kind->keywords.count - 1 - kind->has_all_keyword;
}

uint64_t property_flag_bits(const PropertyKind *kind, const Keyword *keyword) {
  uint32_t position = (uint32_t)(keyword - kind->keywords.items);
  if (position > flag_count(kind))
    return (UINT64_C(1) << flag_count(kind)) - 1;
  return position == 0 ? 0 : UINT64_C(1) << (position - 1);
}

const Attr *property_flags(Context *ctx, const PropertyKind *kind, uint64_t bits) {
  for (uint32_t i = kind->keywords.count; i-- > 0;)
    if (property_flag_bits(kind, &kind->keywords.items[i]) == bits)
      return kind->keywords.items[i].attr;
  Writer body = {.arena = &ctx->scratch};
  for (uint32_t i = 0; i < flag_count(kind); i++) {
    if (!(bits >> i & 1))
      continue;
    if (body.length)
      write_text(&body, kind->spaced ? ", " : ",");
    write_str(&body, kind->keywords.items[i + 1].name);
  }
  return attr_dialect(ctx, kind->attr_name, writer_result(&body));
}

// The value for what stands between the angle brackets, or NULL.
static const Attr *value_of_body(Context *ctx, const PropertyKind *kind, Str body) {
  if (kind->form != PROPERTY_FLAGS) {
    const Keyword *keyword = property_keyword(kind, str_trim(body));
    return keyword ? keyword->attr : NULL;
  }
  if (body.length == 0 || body.data[body.length - 1] == ',')
    return NULL;
  uint64_t bits = 0;
  while (body.length) {
    const Keyword *keyword = property_keyword(kind, str_trim(str_split(&body, ',')));
    if (!keyword)
      return NULL;
    bits |= property_flag_bits(kind, keyword);
  }
  return property_flags(ctx, kind, bits);
}

// Reading

static void read_keywords(RowReader *reader, PropertyKind *kind, const char *close) {
  Context *ctx = reader->ctx;
  do {
    kind->has_all_keyword =
        kind->form == PROPERTY_FLAGS && kind->keywords.count > 0 && row_accept(reader, "*");
    Str name = row_word(reader);
    if (property_keyword(kind, name))
      row_fail(reader, "the keyword '%.*s' is listed twice", STR_ARG(name));
    const Attr *attr = kind->form == PROPERTY_ENUM
                           ? attr_integer(ctx, kind->type, kind->keywords.count)
                           : attr_dialect(ctx, kind->attr_name, name);
    VEC_PUSH(&ctx->arena, &kind->keywords, (Keyword){str_copy(&ctx->arena, name), attr});
    guard_poll(&ctx->guard);
  } while (!kind->has_all_keyword && row_accept(reader, "|"));
  row_expect(reader, close);
}

static void read_dialect_kind(RowReader *reader, PropertyKind *kind) {
  kind->attr_name = str_copy(&reader->ctx->arena, row_word(reader)).data;
  if (row_accept(reader, "{")) {
    kind->form = PROPERTY_FLAGS;
    kind->spaced = *reader->at == ' ';
    read_keywords(reader, kind, "}");
    if (flag_count(kind) > MAX_FLAGS)
      row_fail(reader, "a set has at most %d flags", MAX_FLAGS);
  } else {
    row_expect(reader, "(");
    kind->form = PROPERTY_DIALECT_ENUM;
    read_keywords(reader, kind, ")");
  }
}

static PropertyKind kind_named(RowReader *reader, Str word) {
  for (unsigned form = 0; form < COUNT_OF(forms); form++)
    if (forms[form].name && str_is(word, forms[form].name))
      return (PropertyKind){(PropertyForm)form};
  for (size_t i = 0; i < COUNT_OF(sized_forms); i++)
    if (str_is(word, sized_forms[i].name))
      return (PropertyKind){sized_forms[i].form, type_integer(reader->ctx, sized_forms[i].width)};
  const Type *type = row_scalar_type(reader->ctx, word);
  if (!type || type->kind == TYPE_FLOAT)
    row_fail(reader, "unknown kind '%.*s'", STR_ARG(word));
  return (PropertyKind){PROPERTY_INTEGER, type};
}

const PropertyKind *property_kind_read(RowReader *reader) {
  PropertyKind *kind = ARENA_NEW(&reader->ctx->arena, PropertyKind);
  if (row_accept(reader, "#")) {
    read_dialect_kind(reader, kind);
    return kind;
  }
  *kind = kind_named(reader, row_word(reader));
  if (kind->form == PROPERTY_ENUM) {
    row_expect(reader, "(");
    read_keywords(reader, kind, ")");
  } else if (kind->form == PROPERTY_ARRAY && *reader->at == '<') {
    row_open_angle(reader);
    kind->item = property_kind_read(reader);
    row_close_angle(reader);
  }
  return kind;
}

static int64_t read_number(RowReader *reader) {
  if (row_accept(reader, "true"))
    return 1;
  if (row_accept(reader, "false"))
    return 0;
  char *end = NULL;
  errno = 0;
  int64_t number = strtoll(reader->at, &end, 10);
  if (end == reader->at || errno)
    row_fail(reader, "expected a 64-bit integer before '%.24s'", reader->at);
  reader->at = end;
  return number;
}

static Str read_until(RowReader *reader, const char *close) {
  Str text = {reader->at, strcspn(reader->at, close)};
  reader->at += text.length;
  row_expect(reader, close);
  return text;
}

static const Attr *read_default_ints(RowReader *reader, const PropertyKind *kind) {
  IntVec values = {0};
  row_expect(reader, "[");
  while (!row_accept(reader, "]")) {
    if (values.count)
      row_expect(reader, ",");
    VEC_PUSH(&reader->ctx->scratch, &values, read_number(reader));
  }
  return attr_int_array(reader->ctx, kind->type->width, values.items, values.count);
}

// The full attribute syntax lies in a higher layer, so only these are known here.
static const Attr *read_default_of_any_kind(RowReader *reader) {
  Context *ctx = reader->ctx;
  if (row_accept(reader, "#"))
    return attr_intern(ctx, &(Attr){.kind = ATTR_DIALECT, .text = row_word(reader)});
  bool is_bool = *reader->at == 't' || *reader->at == 'f';
  return attr_integer(ctx, type_integer(ctx, is_bool ? 1 : 64), read_number(reader));
}

const Attr *property_default_read(RowReader *reader, const PropertyKind *kind) {
  Context *ctx = reader->ctx;
  if (kind->keywords.count) {
    Str body = row_accept(reader, "<") ? read_until(reader, ">") : row_word(reader);
    const Attr *value = value_of_body(ctx, kind, body);
    if (!value)
      row_fail(reader, "the default '%.*s' is not among %s", STR_ARG(body),
               property_keywords_text(ctx, kind));
    return value;
  }
  switch (kind->form) {
  case PROPERTY_ANY:
    return read_default_of_any_kind(reader);
  case PROPERTY_INTEGER:
    return attr_integer(ctx, kind->type, read_number(reader));
  case PROPERTY_INTS:
    return read_default_ints(reader, kind);
  case PROPERTY_STRING:
    row_expect(reader, "\"");
    return attr_string(ctx, read_until(reader, "\""));
  case PROPERTY_ARRAY:
    row_expect(reader, "[]");
    return attr_array(ctx, NULL, 0);
  default:
    row_fail(reader, "%s cannot have a default", forms[kind->form].phrase);
  }
}

// Checking

static const Attr *canonical_keywords(Context *ctx, const PropertyKind *kind, const Attr *value) {
  for (uint32_t i = 0; i < kind->keywords.count; i++)
    if (kind->keywords.items[i].attr == value)
      return value;
  Str body;
  if (value->type || !attr_is_dialect(value, kind->attr_name, &body))
    return NULL;
  return value_of_body(ctx, kind, body);
}

static const Attr *canonical_items(Context *ctx, const PropertyKind *kind, const Attr *array) {
  const Attr **changed = NULL;
  for (uint32_t i = 0; i < array->count; i++) {
    const Attr *item = property_canonical(ctx, kind, array->items[i]);
    if (!item)
      return NULL;
    if (item == array->items[i])
      continue;
    if (!changed)
      changed = arena_copy(&ctx->scratch, array->items, array->count * sizeof *changed);
    changed[i] = item;
  }
  return changed ? attr_array(ctx, changed, array->count) : array;
}

const Attr *property_canonical(Context *ctx, const PropertyKind *kind, const Attr *value) {
  if (!(forms[kind->form].attr_kinds & (1U << value->kind)))
    return NULL;
  if (kind->type && value->type != kind->type)
    return NULL;
  switch (kind->form) {
  case PROPERTY_TYPED:
    return value->type ? value : NULL;
  case PROPERTY_FLAT_SYMBOL:
    return value->count == 0 ? value : NULL;
  case PROPERTY_ENUM:
    return value->value >= 0 && value->value < kind->keywords.count ? value : NULL;
  case PROPERTY_ARRAY:
    return kind->item ? canonical_items(ctx, kind->item, value) : value;
  case PROPERTY_DIALECT_ENUM:
  case PROPERTY_FLAGS:
    return canonical_keywords(ctx, kind, value);
  default:
    return value;
  }
}

bool property_has_spellings(const PropertyKind *kind) {
  while (kind->item)
    kind = kind->item;
  return kind->attr_name != NULL;
}

// Describing

const char *property_keywords_text(Context *ctx, const PropertyKind *kind) {
  Writer out = {.arena = &ctx->scratch};
  for (uint32_t i = 0; i < kind->keywords.count; i++) {
    write_text(&out, i ? ", " : "");
    write_str(&out, kind->keywords.items[i].name);
  }
  return writer_result(&out).data;
}

const char *property_kind_text(Context *ctx, const PropertyKind *kind) {
  Arena *arena = &ctx->scratch;
  const char *phrase = forms[kind->form].phrase;
  if (kind->attr_name)
    return str_format(arena, "#%s<...> with %s: %s", kind->attr_name, phrase,
                      property_keywords_text(ctx, kind))
        .data;
  if (kind->item)
    return str_format(arena, "an array whose items are each %s",
                      property_kind_text(ctx, kind->item))
        .data;
  if (kind->form == PROPERTY_ENUM)
    return str_format(arena, "an %s from 0 to %u", type_text(ctx, kind->type),
                      kind->keywords.count - 1)
        .data;
  if (kind->type)
    return str_format(arena, "%s of type %s", phrase, type_text(ctx, kind->type)).data;
  return phrase;
}
