#include "core/dialects/common/assignments.h"
#include "core/dialects/common/rows.h"
#include "core/dialects/dialects.h"
#include "core/dialects/simplifiers.h"
#include "core/ir/report.h"
#include "core/syntax/parser.h"
#include "core/syntax/printer.h"

static Str name_constant(Context *ctx, const Op *op, uint32_t result) {
  (void)result;
  return integer_constant_name(ctx, "idx", op_property(op, "value"));
}

static void verify_cast(Context *ctx, const Op *op) {
  REQUIRE(ctx, op, op_operand_type(op, 0)->kind != op->results[0].type->kind,
          "must cast between an index and an integer");
}

// The predicate of index.cmp is #index<cmp_predicate eq>, a spelling that no property kind has.

#define PREDICATE_START "index<cmp_predicate "

// In the order of Predicate.
static const char *const keywords[] = {"eq",  "ne",  "slt", "sle", "sgt",
                                       "sge", "ult", "ule", "ugt", "uge"};

// The keyword, or NULL if the attribute is no predicate.
static const char *predicate_keyword(const Attr *attr) {
  if (attr->kind != ATTR_DIALECT || !str_starts_with(attr->text, PREDICATE_START))
    return NULL;
  Str rest = str_drop(attr->text, strlen(PREDICATE_START));
  Str word = str_trim(str_split(&rest, '>'));
  for (size_t i = 0; i < COUNT_OF(keywords); i++)
    if (str_is(word, keywords[i]))
      return keywords[i];
  return NULL;
}

static void verify_cmp(Context *ctx, const Op *op) {
  REQUIRE(ctx, op, predicate_keyword(op_property(op, "pred")),
          "needs a predicate: eq, ne, slt, sle, sgt, sge, ult, ule, ugt or uge");
}

static bool simplify_cmp(Rewriter *rewriter, Op *op) {
  const char *keyword = predicate_keyword(op_property(op, "pred"));
  Predicate predicate = CMP_EQ;
  while (keywords[predicate] != keyword)
    predicate++;
  return simplify_comparison(rewriter, op, predicate, true);
}

static void parse_cmp(Parser *parser, OpState *state) {
  Context *ctx = state->ctx;
  Str keyword = parse_keyword(parser);
  Attr predicate = {.kind = ATTR_DIALECT,
                    .text = str_format(&ctx->scratch, PREDICATE_START "%.*s>", STR_ARG(keyword))};
  state_set(state, "pred", attr_intern(ctx, &predicate));
  parser_expect(parser, "(");
  state_add_operand(state, resolve_operand(parser, parse_operand(parser), type_index(ctx)));
  parser_expect(parser, ",");
  state_add_operand(state, resolve_operand(parser, parse_operand(parser), type_index(ctx)));
  parser_expect(parser, ")");
  parse_attr_dict(parser, state);
  state_add_result(state, type_integer(ctx, 1));
}

static void print_cmp(Printer *printer, const Op *op) {
  print_text(printer, " ");
  print_text(printer, predicate_keyword(op_property(op, "pred")));
  print_operands_in(printer, "(", op, (Span){0, 2}, ")");
  print_attr_dict(printer, op, ELIDE("pred"));
}

#define INDEX_BINARY(more_traits)                                                                  \
  .operands = "lhs:index, rhs:index", .results = "result:index",                                   \
  .format = "$lhs , $rhs attr-dict", .traits = OP_PURE | (more_traits)
#define INDEX_CONSTANT(kind, type)                                                                 \
  .results = "result:" type, .properties = "value:" kind, .format = "attr-dict $value",            \
  .traits = OP_PURE | OP_CONSTANT, .name_result = name_constant
#define INDEX_CAST                                                                                 \
  .operands = "input:anyint|index", .results = "output:anyint|index",                              \
  .format = "$input attr-dict : type($input) to type($output)", .traits = OP_PURE,                 \
  .verify = verify_cast

static const OpRow rows[] = {
    {"index.constant", INDEX_CONSTANT("index", "index")},
    {"index.bool.constant", INDEX_CONSTANT("bool", "i1")},
    {"index.sizeof", .results = "result:index", .format = "attr-dict", .traits = OP_PURE},
    {"index.casts", INDEX_CAST},
    {"index.castu", INDEX_CAST},
    {"index.cmp", .operands = "lhs:index, rhs:index", .results = "result:i1",
     .properties = "pred:any", .traits = OP_PURE, .verify = verify_cmp, .parse = parse_cmp,
     .print = print_cmp, .simplify = simplify_cmp},

    {"index.add", INDEX_BINARY(OP_COMMUTATIVE), FOLDS_AS(ADD, true)},
    {"index.mul", INDEX_BINARY(OP_COMMUTATIVE), FOLDS_AS(MUL, true)},
    {"index.and", INDEX_BINARY(OP_COMMUTATIVE), FOLDS_AS(AND, true)},
    {"index.or", INDEX_BINARY(OP_COMMUTATIVE), FOLDS_AS(OR, true)},
    {"index.xor", INDEX_BINARY(OP_COMMUTATIVE), FOLDS_AS(XOR, true)},
    {"index.maxs", INDEX_BINARY(OP_COMMUTATIVE), FOLDS_AS(MAXS, true)},
    {"index.maxu", INDEX_BINARY(OP_COMMUTATIVE), FOLDS_AS(MAXU, true)},
    {"index.mins", INDEX_BINARY(OP_COMMUTATIVE), FOLDS_AS(MINS, true)},
    {"index.minu", INDEX_BINARY(OP_COMMUTATIVE), FOLDS_AS(MINU, true)},
    {"index.sub", INDEX_BINARY(0), FOLDS_AS(SUB, true)},
    {"index.shl", INDEX_BINARY(0), FOLDS_AS(SHL, true)},
    {"index.shrs", INDEX_BINARY(0), FOLDS_AS(SHRS, true)},
    {"index.shru", INDEX_BINARY(0), FOLDS_AS(SHRU, true)},
    {"index.divs", INDEX_BINARY(OP_MAY_TRAP), FOLDS_AS(DIVS, true)},
    {"index.divu", INDEX_BINARY(OP_MAY_TRAP), FOLDS_AS(DIVU, true)},
    {"index.ceildivs", INDEX_BINARY(OP_MAY_TRAP), FOLDS_AS(CEILDIVS, true)},
    {"index.ceildivu", INDEX_BINARY(OP_MAY_TRAP), FOLDS_AS(CEILDIVU, true)},
    {"index.floordivs", INDEX_BINARY(OP_MAY_TRAP), FOLDS_AS(FLOORDIVS, true)},
    {"index.rems", INDEX_BINARY(OP_MAY_TRAP), FOLDS_AS(REMS, true)},
    {"index.remu", INDEX_BINARY(OP_MAY_TRAP), FOLDS_AS(REMU, true)},
};

const Dialect index_dialect = {"index", rows, COUNT_OF(rows)};
