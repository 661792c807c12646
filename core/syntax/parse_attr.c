// Reading attributes. Affine maps, large constants and locations have files of their own.
#include "core/ir/float_literal.h"
#include "core/ir/integer_literal.h"
#include "core/ir/natural.h"
#include "core/syntax/reader.h"

// `loc` is where the number started.
static const Attr *number_attr(Parser *parser, Loc loc, Number number, const Type *type) {
  Context *ctx = parser->ctx;
  const Attr *attr = NULL;
  if (type->kind == TYPE_FLOAT) {
    if (!number.is_float && !number.is_hex)
      SYNTAX_ERROR(parser, loc, "a decimal literal of type %s needs a '.'", type_text(ctx, type));
    if (number.is_hex && number.negative)
      SYNTAX_ERROR(parser, loc, "the bit pattern of a float cannot have a minus sign");
    Str literal = number.text;
    if (number.negative && literal.data[-1] == '-')
      literal = (Str){literal.data - 1, literal.length + 1};
    else if (number.negative)
      literal = str_format(&ctx->scratch, "-%.*s", STR_ARG(literal));
    attr = attr_float_literal(ctx, type, literal);
  } else if (number.is_float || (type->kind != TYPE_INTEGER && type->kind != TYPE_INDEX)) {
    SYNTAX_ERROR(parser, loc, "%s literal cannot have type %s",
                 number.is_float ? "a floating-point" : "an integer", type_text(ctx, type));
  } else {
    attr = attr_integer_literal(ctx, type, number.negative, number.text);
  }
  if (!attr && type->width > NATURAL_BITS && !(number.negative && type->signedness == UNSIGNED))
    fail_at(ctx, DIAG_LIMIT, loc, "an integer literal has at most %d bits", NATURAL_BITS);
  if (!attr)
    SYNTAX_ERROR(parser, loc, "literal is out of range for %s", type_text(ctx, type));
  return attr;
}

const Attr *parse_scalar(Parser *parser, const Type *type) {
  Loc loc = parser_loc(parser);
  bool truth = parser_accept(parser, "true");
  if (!truth && !parser_accept(parser, "false"))
    return number_attr(parser, loc, scan_number(parser), type);
  if (type->kind != TYPE_INTEGER || type->width != 1)
    SYNTAX_ERROR(parser, loc, "true and false cannot have type %s", type_text(parser->ctx, type));
  return attr_integer(parser->ctx, type, truth);
}

static const Attr *parse_number(Parser *parser, const Type *type) {
  Loc loc = parser_loc(parser);
  Number number = scan_number(parser);
  if (!type && accept_char(parser, ':'))
    type = parse_type(parser);
  if (!type)
    type = number.is_float ? type_float(parser->ctx, str("f64")) : type_integer(parser->ctx, 64);
  return number_attr(parser, loc, number, type);
}

// A string or a dialect's attribute, either of which may have a type.
static const Attr *finish_text(Parser *parser, AttrKind kind, Str text, const Type *type) {
  if (!type && accept_char(parser, ':'))
    type = parse_type(parser);
  if (type && type->kind == TYPE_NONE)
    type = NULL;
  return attr_intern(parser->ctx, &(Attr){.kind = kind, .text = text, .type = type});
}

static const Attr *parse_alias_or_dialect_attr(Parser *parser, const Type *type) {
  Str alias = peek_alias(parser);
  if (!alias.length)
    return finish_text(parser, ATTR_DIALECT, parse_dialect_text(parser), type);
  const Attr *attr = use_alias(parser, false);
  if (!attr)
    parser_fail(parser, "attribute alias '#%.*s' is not defined", STR_ARG(alias));
  advance(parser, alias.length + 1);
  return attr;
}

static const Attr *parse_symbol(Parser *parser) {
  Str root = parse_symbol_name(parser);
  AttrVec nested = {0};
  while (parser_accept(parser, "::")) {
    const Attr *name = attr_symbol(parser->ctx, parse_symbol_name(parser));
    VEC_PUSH(&parser->ctx->scratch, &nested, name);
  }
  return attr_intern(
      parser->ctx,
      &(Attr){.kind = ATTR_SYMBOL, .text = root, .items = nested.items, .count = nested.count});
}

static const Attr *parse_array(Parser *parser) {
  const Attr *storage[8];
  AttrVec items = VEC_ON(storage);
  context_enter(parser->ctx, parser_loc(parser));
  FOR_EACH_ITEM (parser, "[]") {
    const Attr *item = parse_attribute(parser, NULL);
    VEC_PUSH(&parser->ctx->scratch, &items, item);
  }
  context_leave(parser->ctx);
  return attr_array(parser->ctx, items.items, items.count);
}

static const Attr *parse_new_dict(Parser *parser) {
  Context *ctx = parser->ctx;
  Loc loc = parser_loc(parser);
  NamedAttr storage[8];
  NamedAttrVec entries = VEC_ON(storage);
  context_enter(ctx, loc);
  FOR_EACH_ITEM (parser, "{}") {
    if (parser_at(parser, "\"\""))
      parser_fail(parser, "the name of an attribute cannot be empty");
    Str name = parse_name(parser, "the name of an attribute");
    const Attr *value = accept_char(parser, '=') ? parse_attribute(parser, NULL) : attr_unit(ctx);
    VEC_PUSH(&ctx->scratch, &entries, (NamedAttr){name, value});
  }
  context_leave(ctx);
  const NamedAttr *repeated = named_attrs_sort(parser->ctx, entries.items, entries.count);
  if (repeated)
    SYNTAX_ERROR(parser, loc, "dictionary has the key %s twice",
                 attr_text(ctx, attr_string(ctx, repeated->name)));
  return attr_intern(ctx,
                     &(Attr){.kind = ATTR_DICT, .entries = entries.items, .count = entries.count});
}

static const Attr *parse_dict(Parser *parser) {
  Str text = peek_bracketed(parser);
  if (!text.length)
    return parse_new_dict(parser);
  const Attr *dict = str_map_get(&parser->attrs_by_text, text);
  if (dict) {
    advance(parser, text.length);
    return dict;
  }
  dict = parse_new_dict(parser);
  remember_text(parser, &parser->attrs_by_text, text, dict);
  return dict;
}

static const Attr *parse_dense_array(Parser *parser) {
  Context *ctx = parser->ctx;
  expect_char(parser, '<');
  Loc loc = parser_loc(parser);
  const Type *type = parse_type(parser);
  if ((type->kind != TYPE_INTEGER && type->kind != TYPE_FLOAT) ||
      (type->width != 1 && type->width % 8))
    SYNTAX_ERROR(parser, loc, "a dense array holds i1, or integers or floats of whole bytes");
  bool plain = type->kind == TYPE_INTEGER && type->width <= 64;
  IntVec ints = {0};
  AttrVec items = {0};
  for (bool more = accept_char(parser, ':'); more; more = accept_char(parser, ',')) {
    guard_poll(&ctx->guard);
    const Attr *item = parse_scalar(parser, type);
    if (plain)
      VEC_PUSH(&ctx->scratch, &ints, item->value);
    else
      VEC_PUSH(&ctx->scratch, &items, item);
  }
  expect_char(parser, '>');
  return attr_intern(ctx, &(Attr){.kind = ATTR_DENSE_ARRAY,
                                  .type = type,
                                  .ints = ints.items,
                                  .items = items.items,
                                  .count = ints.count + items.count});
}

static int64_t parse_stride(Parser *parser) {
  if (accept_char(parser, '?'))
    return DYNAMIC;
  Loc loc = parser_loc(parser);
  int64_t value = parse_integer(parser);
  if (value == DYNAMIC)
    SYNTAX_ERROR(parser, loc, "stride or offset is out of range");
  return value;
}

static const Attr *parse_strided(Parser *parser) {
  IntVec strides = {0};
  int64_t offset = 0;
  expect_char(parser, '<');
  FOR_EACH_ITEM (parser, "[]") {
    int64_t stride = parse_stride(parser);
    VEC_PUSH(&parser->ctx->scratch, &strides, stride);
  }
  if (accept_char(parser, ',')) {
    parser_expect(parser, "offset");
    expect_char(parser, ':');
    offset = parse_stride(parser);
  }
  expect_char(parser, '>');
  return attr_strided(parser->ctx, strides.items, strides.count, offset);
}

static const Attr *parse_distinct(Parser *parser, const Type *type) {
  Context *ctx = parser->ctx;
  expect_char(parser, '[');
  Loc loc = parser_loc(parser);
  uint32_t identity = parse_uint32(parser, "the number of a distinct attribute");
  expect_char(parser, ']');
  expect_char(parser, '<');
  const Attr *referred = peek(parser) == '>' ? attr_unit(ctx) : parse_attribute(parser, type);
  expect_char(parser, '>');
  void **earlier = ptr_map_slot(&ctx->arena, &ctx->distinct_attrs, attr_i64(ctx, identity));
  if (*earlier && *earlier != referred)
    SYNTAX_ERROR(parser, loc, "distinct[%u] already refers to %s", identity,
                 attr_text(ctx, *earlier));
  *earlier = (void *)referred;
  return attr_intern(
      ctx, &(Attr){.kind = ATTR_DISTINCT, .value = identity, .items = &referred, .count = 1});
}

static const Attr *parse_true(Parser *parser) {
  return attr_bool(parser->ctx, true);
}

static const Attr *parse_false(Parser *parser) {
  return attr_bool(parser->ctx, false);
}

static const Attr *parse_unit(Parser *parser) {
  return attr_unit(parser->ctx);
}

// Each has one of the two functions, which start after the keyword.
typedef struct KeywordAttr {
  const char *keyword;
  const Attr *(*parse)(Parser *parser);
  const Attr *(*parse_typed)(Parser *parser, const Type *type);
} KeywordAttr;

static const KeywordAttr keyword_attrs[] = {
    {"dense", NULL, parse_dense},
    {"affine_map", parse_affine_map},
    {"array", parse_dense_array},
    {"true", parse_true},
    {"false", parse_false},
    {"strided", parse_strided},
    {"loc", parse_location},
    {"unit", parse_unit},
    {"affine_set", parse_integer_set},
    {"dense_resource", NULL, parse_dense_resource},
    {"sparse", NULL, parse_sparse},
    {"distinct", NULL, parse_distinct},
};

static const KeywordAttr *peek_keyword_attr(const Parser *parser) {
  for (size_t i = 0; i < COUNT_OF(keyword_attrs); i++)
    if (peek(parser) == keyword_attrs[i].keyword[0] && parser_at(parser, keyword_attrs[i].keyword))
      return &keyword_attrs[i];
  return NULL;
}

bool parser_at_attribute(const Parser *parser) {
  char c = peek(parser);
  return (c && strchr("\"#@[{", c)) || parser_at_integer(parser) || peek_keyword_attr(parser) ||
         parser_at_type(parser);
}

const Attr *parse_attribute(Parser *parser, const Type *type) {
  switch (peek(parser)) {
  case '"':
    return finish_text(parser, ATTR_STRING, parse_string(parser), type);
  case '#':
    return parse_alias_or_dialect_attr(parser, type);
  case '@':
    return parse_symbol(parser);
  case '[':
    return parse_array(parser);
  case '{':
    return parse_dict(parser);
  default:
    break;
  }
  if (is_digit(peek(parser)) || peek(parser) == '-')
    return parse_number(parser, type);
  const KeywordAttr *form = peek_keyword_attr(parser);
  if (!form) {
    if (!parser_at_type(parser))
      fail_expected(parser,
                    parser->fixed_loc && parser_at_keyword(parser)
                        ? "an attribute (a string has quotes of its own, as in \"\\\"text\\\"\")"
                        : "an attribute");
    return attr_type(parser->ctx, parse_type(parser));
  }
  context_enter(parser->ctx, parser_loc(parser));
  advance(parser, strlen(form->keyword));
  const Attr *attr = form->parse ? form->parse(parser) : form->parse_typed(parser, type);
  context_leave(parser->ctx);
  return attr;
}

void parse_attr_dict(Parser *parser, OpState *state) {
  if (peek(parser) == '{' && !parser_at(parser, "{-#"))
    state_set_all(state, parse_dict(parser));
}

void parse_attr_dict_with_keyword(Parser *parser, OpState *state) {
  if (parser_accept(parser, "attributes"))
    state_set_all(state, parse_dict(parser));
}
