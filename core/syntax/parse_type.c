// Reading types.
#include "core/ir/layout.h"
#include "core/syntax/reader.h"

#define KIND(kind) (1U << (kind))
enum {
  SCALARS = KIND(TYPE_INTEGER) | KIND(TYPE_INDEX) | KIND(TYPE_FLOAT) | KIND(TYPE_DIALECT),
  TENSOR_ELEMENTS = SCALARS | KIND(TYPE_COMPLEX) | KIND(TYPE_VECTOR),
};

typedef struct Container {
  Str keyword;
  TypeKind kind;
  uint32_t elements; // The kinds that it may hold.
} Container;

static const Container containers[] = {
    {{"tensor", 6}, TYPE_TENSOR, TENSOR_ELEMENTS},
    {{"memref", 6}, TYPE_MEMREF, TENSOR_ELEMENTS | KIND(TYPE_MEMREF)},
    {{"vector", 6}, TYPE_VECTOR, SCALARS},
    {{"complex", 7}, TYPE_COMPLEX, KIND(TYPE_INTEGER) | KIND(TYPE_FLOAT)},
    {{"tuple", 5}, TYPE_TUPLE},
};

static const Container *container_named(Str keyword) {
  for (size_t i = 0; i < COUNT_OF(containers); i++)
    if (str_equal(keyword, containers[i].keyword))
      return &containers[i];
  return NULL;
}

// NULL if the keyword is not a whole type.
static const Type *scalar_named(Context *ctx, Str keyword) {
  return str_is(keyword, "none") ? type_none(ctx) : type_scalar_named(ctx, keyword);
}

bool parser_at_type(const Parser *parser) {
  if (peek(parser) == '(' || peek(parser) == '!')
    return true;
  Str keyword = peek_keyword(parser);
  return keyword.length && (container_named(keyword) || scalar_named(parser->ctx, keyword));
}

// Not parse_integer, to which the 0x4 of 0x4xf32 is one number.
static int64_t parse_dimension(Parser *parser) {
  if (!is_digit(peek(parser)))
    fail_expected(parser, "a size");
  int64_t size = 0;
  size_t length = 0;
  for (char c; is_digit(c = peek_ahead(parser, length)); length++)
    if (__builtin_mul_overflow(size, 10, &size) || __builtin_add_overflow(size, c - '0', &size))
      parser_fail(parser, "size does not fit in 64 bits");
  advance(parser, length);
  return size;
}

static void parse_shape(Parser *parser, Type *type) {
  bool vector = type->kind == TYPE_VECTOR;
  if (!vector && accept_char(parser, '*')) {
    expect_char(parser, 'x');
    type->rank = UNRANKED;
    return;
  }
  Arena *scratch = &parser->ctx->scratch;
  IntVec shape = {0};
  VEC(bool) flags = {0};
  while (is_digit(peek(parser)) || peek(parser) == '?' || (vector && peek(parser) == '[')) {
    Loc loc = parser_loc(parser);
    bool scalable = accept_char(parser, '[');
    int64_t size = accept_char(parser, '?') ? DYNAMIC : parse_dimension(parser);
    if (vector && size <= 0)
      SYNTAX_ERROR(parser, loc, "the sizes of a vector must be positive constants");
    if (scalable)
      expect_char(parser, ']');
    expect_char(parser, 'x');
    VEC_PUSH(scratch, &shape, size);
    VEC_PUSH(scratch, &flags, scalable);
  }
  type->rank = (int32_t)shape.count;
  type->shape = shape.items;
  type->scalable = flags.items;
}

static void set_layout(Parser *parser, Loc loc, Type *memref, const Attr *layout) {
  if (memref->rank == UNRANKED)
    SYNTAX_ERROR(parser, loc, "an unranked memref cannot have a layout");
  if (memref->memory_space)
    SYNTAX_ERROR(parser, loc, "the layout of a memref comes before its memory space");
  uint32_t rank = layout->kind == ATTR_STRIDED ? layout->count : layout->dims;
  if (layout->kind != ATTR_DIALECT && rank != (uint32_t)memref->rank)
    SYNTAX_ERROR(parser, loc, "layout has %u dimensions, but the memref has %d", rank,
                 memref->rank);
  memref->layout = layout;
}

static void parse_memref_parameters(Parser *parser, Type *memref) {
  while (accept_char(parser, ',')) {
    Loc loc = parser_loc(parser);
    const Attr *attr = parse_attribute(parser, NULL);
    // Unless it is declared, only its position tells another dialect's layout from a memory space.
    if (attr->kind == ATTR_STRIDED || attr->kind == ATTR_AFFINE_MAP ||
        attr_is_declared_layout(parser->ctx, attr) ||
        (attr->kind == ATTR_DIALECT && peek(parser) == ',' && !memref->layout))
      set_layout(parser, loc, memref, attr);
    else if (memref->memory_space)
      SYNTAX_ERROR(parser, loc, "a memref has only one memory space");
    else if (!attr_can_be_memory_space(attr))
      SYNTAX_ERROR(parser, loc, "%s cannot be a memory space", attr_text(parser->ctx, attr));
    else
      memref->memory_space = attr;
  }
}

static void parse_bracketed_types(Parser *parser, const char *brackets, TypeVec *types) {
  FOR_EACH_ITEM (parser, brackets) {
    const Type *type = parse_type(parser);
    VEC_PUSH(&parser->ctx->scratch, types, type);
  }
}

static const Type *parse_container(Parser *parser, const Container *container) {
  Context *ctx = parser->ctx;
  Type type = {.kind = container->kind};
  if (type.kind == TYPE_TUPLE) {
    TypeVec members = {0};
    parse_bracketed_types(parser, "<>", &members);
    type.inputs = TYPES_OF(members);
    return type_intern(ctx, &type);
  }
  expect_char(parser, '<');
  if (type.kind != TYPE_COMPLEX)
    parse_shape(parser, &type);
  Loc loc = parser_loc(parser);
  type.element = parse_type(parser);
  if (!(container->elements & KIND(type.element->kind)))
    SYNTAX_ERROR(parser, loc, "%s cannot be the element type of a %s", type_text(ctx, type.element),
                 container->keyword.data);
  if (type.kind == TYPE_MEMREF)
    parse_memref_parameters(parser, &type);
  if (type.kind == TYPE_TENSOR && accept_char(parser, ',')) {
    if (type.rank == UNRANKED)
      parser_fail(parser, "an unranked tensor cannot have an encoding");
    type.encoding = parse_attribute(parser, NULL);
  }
  expect_char(parser, '>');
  return type_intern(ctx, &type);
}

static const Type *parse_function_type(Parser *parser) {
  const Type *input_storage[8], *result_storage[4];
  TypeVec inputs = VEC_ON(input_storage), results = VEC_ON(result_storage);
  context_enter(parser->ctx, parser_loc(parser));
  parse_bracketed_types(parser, "()", &inputs);
  parser_expect(parser, "->");
  parse_result_types(parser, &results);
  context_leave(parser->ctx);
  return type_function(parser->ctx, TYPES_OF(inputs), TYPES_OF(results));
}

static const Type *parse_alias_or_dialect_type(Parser *parser) {
  Str alias = peek_alias(parser);
  if (!alias.length)
    return type_intern(parser->ctx,
                       &(Type){.kind = TYPE_DIALECT, .text = parse_dialect_text(parser)});
  const Type *type = use_alias(parser, false);
  if (!type)
    parser_fail(parser, "type alias '!%.*s' is not defined", STR_ARG(alias));
  advance(parser, alias.length + 1);
  return type;
}

static const Type *parse_keyword_type(Parser *parser, Str keyword, const Container *container) {
  if (container) {
    context_enter(parser->ctx, parser_loc(parser));
    advance(parser, keyword.length);
    const Type *type = parse_container(parser, container);
    context_leave(parser->ctx);
    return type;
  }
  const Type *type = keyword.length ? scalar_named(parser->ctx, keyword) : NULL;
  if (!type)
    fail_expected(parser, "a type");
  if (type->width > WIDEST_INTEGER)
    parser_fail(parser, "an integer type has at most %d bits", WIDEST_INTEGER);
  advance(parser, keyword.length);
  return type;
}

// A module spells a few types many times over, so each spelling is read only once.
const Type *parse_type(Parser *parser) {
  if (peek(parser) == '(')
    return parse_function_type(parser);
  if (peek(parser) == '!')
    return parse_alias_or_dialect_type(parser);
  Str keyword = peek_keyword(parser);
  const Container *container = container_named(keyword);
  Str text = container ? peek_bracketed(parser) : keyword;
  if (!parser->remembers_text || !text.length)
    return parse_keyword_type(parser, keyword, container);
  const Type *type = str_map_get(&parser->types_by_text, text);
  if (type) {
    advance(parser, text.length);
    return type;
  }
  type = parse_keyword_type(parser, keyword, container);
  remember_text(parser, &parser->types_by_text, text, type);
  return type;
}

void parse_type_list(Parser *parser, TypeVec *types) {
  do {
    const Type *type = parse_type(parser);
    VEC_PUSH(&parser->ctx->scratch, types, type);
  } while (accept_char(parser, ','));
}

void parse_result_types(Parser *parser, TypeVec *types) {
  if (peek(parser) == '(') {
    parse_bracketed_types(parser, "()", types);
    return;
  }
  const Type *type = parse_type(parser);
  VEC_PUSH(&parser->ctx->scratch, types, type);
}
