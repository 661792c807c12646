// Dense, sparse and resource constants. Every literal is checked against its type. A small one is
// then respelt as mlir-opt would print it, and a large one stays a slice of the input.
#include "core/syntax/dense.h"

#include "core/ir/float_literal.h"
#include "core/ir/integer_literal.h"
#include "core/ir/natural.h"
#include "core/support/number.h"
#include "core/syntax/reader.h"

#include <inttypes.h>

// mlir-opt prints more elements than this in hexadecimal.
enum { MOST_RESPELT_ELEMENTS = 100 };

// The elements of one literal. A complex number takes two `scalars`.
typedef struct Literal {
  const Type *scalar; // NULL when the elements are strings.
  uint32_t parts;
  bool decodes; // Otherwise the elements are only checked.
  AttrVec scalars;
  IntVec shape;       // As the brackets give it; empty for a splat or a hexadecimal string.
  int64_t leaf_depth; // Of the brackets around an element, or -1 until one is met.
} Literal;

static bool is_number_type(const Type *type) {
  return type->kind == TYPE_INTEGER || type->kind == TYPE_INDEX || type->kind == TYPE_FLOAT;
}

static Literal literal_of(const Type *element, bool decodes) {
  bool pair = element->kind == TYPE_COMPLEX;
  const Type *scalar = pair ? element->element : element;
  return (Literal){.scalar = is_number_type(scalar) ? scalar : NULL,
                   .parts = pair ? 2 : 1,
                   .decodes = decodes,
                   .leaf_depth = -1};
}

static void read_scalar(Parser *parser, Literal *literal) {
  const Type *type = literal->scalar;
  if (type && !literal->decodes && !parser_at_keyword(parser)) {
    Cursor start = parser->cursor;
    Number number = scan_number(parser);
    if (type->kind == TYPE_FLOAT
            ? number.is_float
            : !number.is_float && integer_literal_fits(type, number.negative, number.text))
      return;
    parser->cursor = start;
  }
  const Attr *scalar =
      type ? parse_scalar(parser, type) : attr_string(parser->ctx, parse_string(parser));
  if (literal->decodes)
    VEC_PUSH(&parser->ctx->scratch, &literal->scalars, scalar);
}

static void read_element(Parser *parser, Literal *literal) {
  if (literal->parts == 1) {
    read_scalar(parser, literal);
    return;
  }
  expect_char(parser, '(');
  read_scalar(parser, literal);
  expect_char(parser, ',');
  read_scalar(parser, literal);
  expect_char(parser, ')');
}

static void read_nested(Parser *parser, Literal *literal, uint32_t depth) {
  static const char ragged[] = "the lists of a constant must all have the same shape";
  if (peek(parser) != '[') {
    if (depth != literal->shape.count)
      parser_fail(parser, ragged);
    literal->leaf_depth = depth;
    read_element(parser, literal);
    return;
  }
  Loc loc = parser_loc(parser);
  if (depth == literal->leaf_depth)
    parser_fail(parser, ragged);
  if (depth == literal->shape.count)
    VEC_PUSH(&parser->ctx->scratch, &literal->shape, DYNAMIC);
  int64_t count = 0;
  context_enter(parser->ctx, loc);
  FOR_EACH_ITEM (parser, "[]") {
    read_nested(parser, literal, depth + 1);
    count++;
  }
  context_leave(parser->ctx);
  if (literal->shape.items[depth] != DYNAMIC && literal->shape.items[depth] != count)
    SYNTAX_ERROR(parser, loc, ragged);
  literal->shape.items[depth] = count;
}

// Hexadecimal strings hold each scalar in whole bytes, least significant first, except that those
// of one bit are packed.

static bool is_packed(const Literal *literal) {
  return literal->parts == 1 && integer_width(literal->scalar) == 1;
}

static int64_t scalar_bytes(const Literal *literal) {
  return (integer_width(literal->scalar) + 7) / 8;
}

static int hex_byte(Str digits, int64_t index) {
  return hex_digit_value(digits.data[2 * index]) * 16 + hex_digit_value(digits.data[2 * index + 1]);
}

static const Attr *decode_hex_scalar(Context *ctx, const Literal *literal, Str digits,
                                     int64_t index) {
  const Type *type = literal->scalar;
  if (is_packed(literal))
    return attr_integer(ctx, type, hex_byte(digits, index / 8) >> index % 8 & 1);
  char pattern[2 + NATURAL_BITS / 4] = "0x";
  size_t length = 2;
  int64_t bytes = scalar_bytes(literal);
  for (int64_t i = bytes; i-- > 0;) {
    int byte = hex_byte(digits, index * bytes + i);
    if (i == bytes - 1 && integer_width(type) % 8)
      byte &= (1 << integer_width(type) % 8) - 1;
    pattern[length++] = "0123456789ABCDEF"[byte >> 4 & 15];
    pattern[length++] = "0123456789ABCDEF"[byte & 15];
  }
  Str text = {pattern, length};
  return type->kind == TYPE_FLOAT ? attr_float_literal(ctx, type, text)
                                  : attr_integer_bits(ctx, type, text);
}

static void read_hex(Parser *parser, Literal *literal, const Type *type) {
  Str string = peek_hex_string(parser);
  if (!string.length)
    parser_fail(parser, "expected a string of \"0x\" and pairs of hexadecimal digits");
  Str digits = hex_string_digits(string);
  int64_t bytes = (int64_t)digits.length / 2, count = type_element_count(type);
  int64_t each = scalar_bytes(literal) * literal->parts, wanted = size_multiply(count, each);
  bool splat = bytes == each;
  if (is_packed(literal)) {
    wanted = count == DYNAMIC ? DYNAMIC : count / 8 + (count % 8 != 0);
    splat = splat && (hex_byte(digits, 0) == 0 || hex_byte(digits, 0) == 0xFF);
  }
  if (!splat && bytes != wanted)
    parser_fail(parser, "%" PRId64 " bytes of hexadecimal data do not fill %s", bytes,
                type_text(parser->ctx, type));
  literal->decodes = (literal->decodes || splat) && integer_width(literal->scalar) <= NATURAL_BITS;
  for (int64_t i = 0; literal->decodes && i < (splat ? 1 : count) * literal->parts; i++) {
    guard_poll(&parser->ctx->guard);
    const Attr *scalar = decode_hex_scalar(parser->ctx, literal, digits, i);
    VEC_PUSH(&parser->ctx->scratch, &literal->scalars, scalar);
  }
  advance(parser, string.length);
}

// Reads the literal at the cursor as the elements of `type`.
static Literal read_literal(Parser *parser, const Type *type, bool decodes) {
  Literal literal = literal_of(type->element, decodes);
  Loc loc = parser_loc(parser);
  if (at_end(parser) || peek(parser) == '>') {
    if (type_element_count(type) != 0)
      parser_fail(parser, "constant has no elements, but its type is %s",
                  type_text(parser->ctx, type));
  } else if (literal.scalar && parser_at_string(parser)) {
    read_hex(parser, &literal, type);
  } else {
    literal.decodes |= !literal.scalar || peek(parser) != '[';
    read_nested(parser, &literal, 0);
    Type found = *type;
    found.rank = (int32_t)literal.shape.count;
    found.shape = literal.shape.items;
    found.scalable = NULL;
    if (found.rank && (found.rank != type->rank ||
                       memcmp(found.shape, type->shape, (size_t)found.rank * sizeof(int64_t)) != 0))
      SYNTAX_ERROR(parser, loc, "the elements have the shape of %s, but the type is %s",
                   type_text(parser->ctx, &found), type_text(parser->ctx, type));
  }
  return literal;
}

// Respelling

static void spell_element(Speller *speller, const Attr *const *scalars, uint32_t parts) {
  if (parts == 2) {
    write_char(speller->out, '(');
    speller_attr(speller, *scalars++, SUFFIX_NEVER);
    write_char(speller->out, ',');
  }
  speller_attr(speller, *scalars, SUFFIX_NEVER);
  if (parts == 2)
    write_char(speller->out, ')');
}

// Writes one bracket for each list that starts at the element `index`.
static void spell_brackets(Writer *out, const Type *type, int64_t index, char bracket) {
  for (int32_t dim = type->rank; dim-- > 0 && index % type->shape[dim] == 0;) {
    index /= type->shape[dim];
    write_char(out, bracket);
  }
}

static void spell_elements(Context *ctx, Writer *out, const Type *type, const Attr *const *scalars,
                           uint32_t count, uint32_t parts) {
  Speller speller = {.ctx = ctx, .out = out};
  bool splat = count > 0;
  for (uint32_t i = parts; splat && i < count; i++)
    splat = scalars[i] == scalars[i - parts];
  if (splat) {
    spell_element(&speller, scalars, parts);
    return;
  }
  for (uint32_t i = 0; i < count / parts; i++) {
    if (i)
      write_text(out, ", ");
    spell_brackets(out, type, i, '[');
    spell_element(&speller, scalars + i * parts, parts);
    spell_brackets(out, type, i + 1, ']');
  }
}

static bool is_on_one_line(Str text) {
  return !memchr(text.data, '\n', text.length) && !memchr(text.data, '\r', text.length) &&
         !memchr(text.data, '\0', text.length);
}

// Numbers and brackets, without the comments and line breaks between them.
static void write_on_one_line(Context *ctx, Writer *out, Str text) {
  Parser parser;
  for (parser_init(&parser, ctx, &ctx->scratch, text, 1); !at_end(&parser); advance(&parser, 1)) {
    guard_poll(&ctx->guard);
    write_char(out, peek(&parser));
    if (peek(&parser) == ',')
      write_char(out, ' ');
  }
}

// Reads a literal, and gives its text: a slice of the input, or else on the scratch arena.
static Str read_literal_text(Parser *parser, const Type *type, bool *borrowed) {
  Context *ctx = parser->ctx;
  Cursor start = parser->cursor;
  int64_t count = type_element_count(type);
  Literal literal = read_literal(parser, type, count != DYNAMIC && count <= MOST_RESPELT_ELEMENTS);
  Str source = {start.at, (size_t)(parser->cursor.at - start.at)};
  bool hex = parser->last_hex_string.data == start.at;
  *borrowed = !literal.decodes && (hex || is_on_one_line(source));
  if (*borrowed)
    return hex ? parser->last_hex_string : str_trim(source);
  Writer out = {.arena = &ctx->scratch};
  if (literal.decodes)
    spell_elements(ctx, &out, type, literal.scalars.items, literal.scalars.count, literal.parts);
  else
    write_on_one_line(ctx, &out, source);
  return writer_result(&out);
}

static const Attr *intern_constant(Context *ctx, AttrKind kind, const Type *type, Str text,
                                   bool borrowed) {
  return attr_intern(
      ctx,
      &(Attr){.kind = kind, .type = type, .text = borrowed ? text : str_copy(&ctx->arena, text)});
}

// Parsing

static const Type *parse_constant_type(Parser *parser, const Type *type, bool any_shape) {
  if (!type)
    expect_char(parser, ':');
  Loc loc = parser_loc(parser);
  if (!type)
    type = parse_type(parser);
  if (!type_is_shaped(type) || (!any_shape && !type_has_static_shape(type)))
    SYNTAX_ERROR(parser, loc, "a constant needs a shaped type%s, not %s",
                 any_shape ? "" : " with a static shape", type_text(parser->ctx, type));
  return type;
}

// Moves past the '>' that ends the literal.
static void skip_literal(Parser *parser) {
  advance(parser, peek_hex_string(parser).length);
  const char *start = parser->cursor.at;
  const char *close = memchr(start, '>', (size_t)(parser->end - start));
  size_t length = close ? (size_t)(close - start) : 0;
  if (close && !memchr(start, '"', length) && !memchr(start, '/', length)) {
    advance_over_lines(parser, close + 1);
    return;
  }
  while (!accept_char(parser, '>')) {
    guard_poll(&parser->ctx->guard);
    if (at_end(parser))
      fail_expected(parser, "'>' to end the constant");
    const char *at = parser->cursor.at;
    advance_to(parser, *at == '"' ? string_end(parser, at) : at + 1);
  }
}

// The type follows the literal but is needed to read it. This reads the type, leaves the cursor at
// the literal, and gives the place after the type.
static Cursor look_ahead_for_type(Parser *parser, const Type **type) {
  expect_char(parser, '<');
  Cursor literal = parser->cursor;
  skip_literal(parser);
  *type = parse_constant_type(parser, *type, false);
  Cursor after = parser->cursor;
  parser->cursor = literal;
  return after;
}

const Attr *parse_dense(Parser *parser, const Type *type) {
  Cursor after = look_ahead_for_type(parser, &type);
  bool borrowed = false;
  Str text = read_literal_text(parser, type, &borrowed);
  expect_char(parser, '>');
  parser->cursor = after;
  return intern_constant(parser->ctx, ATTR_DENSE, type, text, borrowed);
}

// Writes the indices, and returns how many elements they name.
static int64_t read_sparse_indices(Parser *parser, Writer *out, const Type *type) {
  Context *ctx = parser->ctx;
  Loc loc = parser_loc(parser);
  const char *start = parser->cursor.at;
  Literal indices = literal_of(type_integer(ctx, 64), true);
  read_nested(parser, &indices, 0);
  const IntVec *shape = &indices.shape;
  if (shape->count && !(shape->count == 2 && shape->items[1] == type->rank) &&
      !(shape->count == 1 && type->rank == 1))
    SYNTAX_ERROR(parser, loc, "each index of a sparse constant needs %d coordinates", type->rank);
  int64_t count = shape->count ? shape->items[0] : 1;
  for (int64_t i = 0; i < count * type->rank; i++) {
    guard_poll(&ctx->guard);
    int64_t coordinate = indices.scalars.items[shape->count ? i : 0]->value;
    if (coordinate < 0 || coordinate >= type->shape[i % type->rank])
      SYNTAX_ERROR(parser, loc, "index %" PRId64 " of the sparse constant is outside %s",
                   i / type->rank, type_text(ctx, type));
  }
  // Equal coordinates are written once only where that does not hide how many indices there are.
  if (count == 1 && indices.scalars.count)
    spell_elements(ctx, out, type_tensor(ctx, (int32_t)shape->count, shape->items, indices.scalar),
                   indices.scalars.items, indices.scalars.count, 1);
  else if (count)
    write_on_one_line(ctx, out, (Str){start, (size_t)(parser->cursor.at - start)});
  return count;
}

const Attr *parse_sparse(Parser *parser, const Type *type) {
  Context *ctx = parser->ctx;
  Cursor after = look_ahead_for_type(parser, &type);
  Writer out = {.arena = &ctx->scratch};
  if (peek(parser) != '>') {
    int64_t count = read_sparse_indices(parser, &out, type);
    expect_char(parser, ',');
    bool borrowed = false;
    Str values = read_literal_text(parser, type_tensor(ctx, 1, &count, type->element), &borrowed);
    if (count) {
      write_text(&out, ", ");
      write_str(&out, values);
    }
  }
  expect_char(parser, '>');
  parser->cursor = after;
  return intern_constant(ctx, ATTR_SPARSE, type, writer_result(&out), false);
}

const Attr *parse_dense_resource(Parser *parser, const Type *type) {
  expect_char(parser, '<');
  Str key = parse_name(parser, "the key of a resource");
  expect_char(parser, '>');
  type = parse_constant_type(parser, type, true);
  return attr_intern(parser->ctx, &(Attr){.kind = ATTR_RESOURCE, .type = type, .text = key});
}

// For passes

static Literal decode(Context *ctx, const Attr *dense) {
  Parser parser;
  parser_init(&parser, ctx, &ctx->scratch, dense->text, 0);
  return read_literal(&parser, dense->type, true);
}

const Attr *dense_splat(Context *ctx, const Attr *dense) {
  if (dense->kind != ATTR_DENSE || !is_number_type(dense->type->element) || !dense->text.length ||
      dense->text.data[0] == '[' || dense->text.data[0] == '"')
    return NULL;
  AttrVec scalars = decode(ctx, dense).scalars;
  return scalars.count ? scalars.items[0] : NULL;
}

const Attr *const *dense_elements(Context *ctx, const Attr *dense, int64_t limit) {
  if (dense->kind != ATTR_DENSE || !is_number_type(dense->type->element))
    return NULL;
  int64_t count = type_element_count(dense->type);
  if (count == DYNAMIC || count > limit)
    return NULL;
  Literal literal = decode(ctx, dense);
  if (count && !literal.scalars.count) // Its integers are too wide to decode.
    return NULL;
  if (count && literal.scalars.count == count)
    return literal.scalars.items;
  const Attr **elements = ARENA_ARRAY(&ctx->scratch, const Attr *, (size_t)count + 1);
  for (int64_t i = 0; i < count; i++)
    elements[i] = literal.scalars.items[0];
  return elements;
}

const Attr *attr_dense(Context *ctx, const Type *type, const Attr *const *elements,
                       uint32_t count) {
  Writer out = {.arena = &ctx->scratch};
  spell_elements(ctx, &out, type, elements, count, 1);
  return intern_constant(ctx, ATTR_DENSE, type, writer_result(&out), false);
}
