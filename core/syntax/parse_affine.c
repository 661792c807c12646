// Reading affine expressions, maps and integer sets.
#include "core/syntax/reader.h"

typedef struct AffineReader {
  Parser *parser;
  StrMap variables;             // In a map or set: each name's expression.
  OperandNames *dims, *symbols; // Otherwise: the values that stand for them.
} AffineReader;

static const AffineExpr *parse_sum(AffineReader *reader);

static const AffineExpr *negate(Context *ctx, const AffineExpr *expr) {
  return affine_binary(ctx, AFFINE_MUL, expr, affine_constant(ctx, -1));
}

// The list's length if the name is not in it.
static uint32_t find_name(const OperandNames *names, OperandName name) {
  uint32_t i = 0;
  while (i < names->count &&
         (names->items[i].result != name.result || !str_equal(names->items[i].name, name.name)))
    i++;
  return i;
}

// As in mlir-opt, the first mention of a value decides whether it is a dimension or a symbol.
static const AffineExpr *parse_value(AffineReader *reader, bool symbol) {
  enum { MOST_VALUES = 1024 }; // Bounds the search.
  Context *ctx = reader->parser->ctx;
  OperandName name = parse_operand(reader->parser);
  const OperandNames *others = symbol ? reader->dims : reader->symbols;
  if (find_name(others, name) < others->count)
    symbol = !symbol;
  OperandNames *names = symbol ? reader->symbols : reader->dims;
  uint32_t position = find_name(names, name);
  if (position == MOST_VALUES)
    fail_at(ctx, DIAG_LIMIT, name.loc, "affine expressions of one op use at most %d values",
            MOST_VALUES);
  if (position == names->count)
    VEC_PUSH(&ctx->scratch, names, name);
  return symbol ? affine_symbol(ctx, position) : affine_dim(ctx, position);
}

static const AffineExpr *parse_variable(AffineReader *reader) {
  Parser *parser = reader->parser;
  if (reader->dims && parser_accept(parser, "symbol")) {
    expect_char(parser, '(');
    const AffineExpr *symbol = parse_value(reader, true);
    expect_char(parser, ')');
    return symbol;
  }
  if (reader->dims)
    return parse_value(reader, false);
  Str name = peek_keyword(parser);
  if (!name.length)
    fail_expected(parser, "an affine expression");
  const AffineExpr *variable = str_map_get(&reader->variables, name);
  if (!variable)
    parser_fail(parser, "'%.*s' is neither a dimension nor a symbol", STR_ARG(name));
  advance(parser, name.length);
  return variable;
}

static const AffineExpr *parse_factor(AffineReader *reader) {
  Parser *parser = reader->parser;
  if (parser_at_integer(parser))
    return affine_constant(parser->ctx, parse_integer(parser));
  if (peek(parser) != '(' && peek(parser) != '-')
    return parse_variable(reader);
  const AffineExpr *expr = NULL;
  context_enter(parser->ctx, parser_loc(parser));
  if (accept_char(parser, '-')) {
    expr = negate(parser->ctx, parse_factor(reader));
  } else {
    advance(parser, 1);
    expr = parse_sum(reader);
    expect_char(parser, ')');
  }
  context_leave(parser->ctx);
  return expr;
}

static bool accept_product_operator(Parser *parser, AffineKind *kind) {
  static const char *const operators[] = {[AFFINE_MUL] = "*",
                                          [AFFINE_MOD] = "mod",
                                          [AFFINE_FLOORDIV] = "floordiv",
                                          [AFFINE_CEILDIV] = "ceildiv"};
  for (*kind = AFFINE_MUL; *kind <= AFFINE_CEILDIV; (*kind)++)
    if (peek(parser) == operators[*kind][0] && parser_accept(parser, operators[*kind]))
      return true;
  return false;
}

// A chain of operators nests as deeply as it is long.
static const AffineExpr *combine(Parser *parser, Loc loc, AffineKind kind, const AffineExpr *lhs,
                                 const AffineExpr *rhs) {
  guard_poll(&parser->ctx->guard);
  if (lhs->depth >= parser->ctx->guard.nesting_limit)
    context_too_deep(parser->ctx, loc);
  return affine_binary(parser->ctx, kind, lhs, rhs);
}

static const AffineExpr *parse_product(AffineReader *reader) {
  Parser *parser = reader->parser;
  const AffineExpr *lhs = parse_factor(reader);
  for (;;) {
    Loc loc = parser_loc(parser);
    AffineKind kind = AFFINE_MUL;
    if (!accept_product_operator(parser, &kind))
      return lhs;
    const AffineExpr *rhs = parse_factor(reader);
    if (rhs->has_dims && (kind != AFFINE_MUL || lhs->has_dims))
      SYNTAX_ERROR(parser, loc, "expression is not affine: %s must be constant or symbolic",
                   kind == AFFINE_MUL ? "one factor" : "a divisor");
    lhs = combine(parser, loc, kind, lhs, rhs);
  }
}

static const AffineExpr *parse_sum(AffineReader *reader) {
  Parser *parser = reader->parser;
  const AffineExpr *lhs = parse_product(reader);
  for (;;) {
    Loc loc = parser_loc(parser);
    bool minus = parser_accept(parser, "-");
    if (!minus && !accept_char(parser, '+'))
      return lhs;
    const AffineExpr *rhs = parse_product(reader);
    lhs = combine(parser, loc, AFFINE_ADD, lhs, minus ? negate(parser->ctx, rhs) : rhs);
  }
}

const AffineExpr *parse_affine_expr_of_values(Parser *parser, OperandNames *dims,
                                              OperandNames *symbols) {
  return parse_sum(&(AffineReader){.parser = parser, .dims = dims, .symbols = symbols});
}

static uint32_t declare_variables(AffineReader *reader, const char *brackets,
                                  const AffineExpr *(*variable)(Context *, uint32_t)) {
  Parser *parser = reader->parser;
  uint32_t count = 0;
  FOR_EACH_ITEM (parser, brackets) {
    Loc loc = parser_loc(parser);
    Str name = parse_keyword(parser);
    void **slot = str_map_slot(&parser->ctx->scratch, &reader->variables, name);
    if (*slot)
      SYNTAX_ERROR(parser, loc, "'%.*s' is declared twice", STR_ARG(name));
    *slot = (void *)variable(parser->ctx, count++);
  }
  return count;
}

static Attr parse_header(AffineReader *reader, AttrKind kind, const char *separator) {
  Attr attr = {.kind = kind};
  expect_char(reader->parser, '<');
  attr.dims = declare_variables(reader, "()", affine_dim);
  if (peek(reader->parser) == '[')
    attr.symbols = declare_variables(reader, "[]", affine_symbol);
  parser_expect(reader->parser, separator);
  return attr;
}

const Attr *parse_affine_map(Parser *parser) {
  AffineReader reader = {.parser = parser};
  Attr map = parse_header(&reader, ATTR_AFFINE_MAP, "->");
  AffineExprVec results = {0};
  FOR_EACH_ITEM (parser, "()") {
    const AffineExpr *result = parse_sum(&reader);
    VEC_PUSH(&parser->ctx->scratch, &results, result);
  }
  expect_char(parser, '>');
  return affine_map(parser->ctx, map.dims, map.symbols, results.items, results.count);
}

const Attr *parse_integer_set(Parser *parser) {
  Context *ctx = parser->ctx;
  AffineReader reader = {.parser = parser};
  Attr set = parse_header(&reader, ATTR_INTEGER_SET, ":");
  AffineExprVec exprs = {0};
  IntVec equalities = {0};
  FOR_EACH_ITEM (parser, "()") {
    const AffineExpr *lhs = parse_sum(&reader);
    Loc loc = parser_loc(parser);
    char relation = peek(parser);
    if (relation != '>' && relation != '<' && relation != '=')
      fail_expected(parser, "'>=', '<=' or '=='");
    advance(parser, 1);
    expect_char(parser, '=');
    const AffineExpr *rhs = parse_sum(&reader);
    const AffineExpr *difference = combine(parser, loc, AFFINE_ADD, relation == '<' ? rhs : lhs,
                                           negate(ctx, relation == '<' ? lhs : rhs));
    VEC_PUSH(&ctx->scratch, &exprs, difference);
    VEC_PUSH(&ctx->scratch, &equalities, relation == '=');
  }
  expect_char(parser, '>');
  if (!exprs.count) { // The whole space is written as 0 == 0.
    VEC_PUSH(&ctx->scratch, &exprs, affine_constant(ctx, 0));
    VEC_PUSH(&ctx->scratch, &equalities, 1);
  }
  set.exprs = exprs.items;
  set.ints = equalities.items;
  set.count = exprs.count;
  return attr_intern(ctx, &set);
}
