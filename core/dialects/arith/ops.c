#include "core/dialects/buffer_models.h"
#include "core/dialects/common/rows.h"
#include "core/dialects/dialects.h"
#include "core/dialects/simplifiers.h"
#include "core/ir/report.h"
#include "core/ir/spelling.h"
#include "core/syntax/dense.h"
#include "core/syntax/parser.h"
#include "core/syntax/printer.h"

// Constants

static bool is_splat(Context *ctx, const Attr *value) {
  if (value->kind != ATTR_DENSE)
    return false;
  if (dense_splat(ctx, value))
    return true;
  int64_t count = type_element_count(value->type);
  const Attr *const *elements = dense_elements(ctx, value, (int64_t)value->text.length);
  for (int64_t i = 1; elements && i < count; i++)
    if (elements[i] != elements[0])
      return false;
  return elements != NULL;
}

static void verify_constant(Context *ctx, const Op *op) {
  const Attr *value = op_property(op, "value");
  const Type *type = value->type;
  REQUIRE(ctx, op,
          value->kind == ATTR_INTEGER || value->kind == ATTR_FLOAT ||
              (type_is_shaped(type) && value->kind != ATTR_STRING),
          "needs an integer, a float or a shaped constant");
  REQUIRE(ctx, op, type->kind != TYPE_INTEGER || type->signedness == SIGNLESS,
          "needs a signless integer type, not '%s'", type_text(ctx, type));
  REQUIRE(ctx, op, !type->scalable || is_splat(ctx, value),
          "needs one repeated element for a scalable vector");
}

static Str name_constant(Context *ctx, const Op *op, uint32_t result) {
  (void)result;
  const Attr *value = op_property(op, "value");
  return value->kind == ATTR_INTEGER ? integer_constant_name(ctx, "c", value) : str("cst");
}

// Casts

typedef struct Cast {
  const Type *from, *to;
} Cast;

// Checks the shapes of the first operand and the result, and gives their element types.
static Cast checked_cast(Context *ctx, const Op *op) {
  const Type *from = op_operand_type(op, 0), *to = op->results[0].type;
  if (type_is_shaped(from) || type_is_shaped(to))
    REQUIRE(ctx, op,
            from->kind == to->kind && (type_is_memref(from) ? type_compatible_shape(from, to)
                                                            : type_same_shape(from, to)),
            "cannot change the shape, as from '%s' to '%s'", type_text(ctx, from),
            type_text(ctx, to));
  return (Cast){type_element_or_self(from), type_element_or_self(to)};
}

static void verify_conversion(Context *ctx, const Op *op) {
  checked_cast(ctx, op);
}

static void verify_extension(Context *ctx, const Op *op) {
  Cast cast = checked_cast(ctx, op);
  REQUIRE(ctx, op, cast.to->width > cast.from->width, "needs a result wider than '%s'",
          type_text(ctx, cast.from));
}

static void verify_truncation(Context *ctx, const Op *op) {
  Cast cast = checked_cast(ctx, op);
  REQUIRE(ctx, op, cast.to->width < cast.from->width, "needs a result narrower than '%s'",
          type_text(ctx, cast.from));
}

static void verify_bitcast(Context *ctx, const Op *op) {
  Cast cast = checked_cast(ctx, op);
  REQUIRE(ctx, op, cast.to->width == cast.from->width, "needs a result as wide as '%s'",
          type_text(ctx, cast.from));
}

static void verify_index_cast(Context *ctx, const Op *op) {
  Cast cast = checked_cast(ctx, op);
  REQUIRE(ctx, op, cast.from->kind != cast.to->kind, "must cast between an index and an integer");
}

// Select

static void parse_select(Parser *parser, OpState *state) {
  OperandName names[3];
  for (size_t i = 0; i < COUNT_OF(names); i++) {
    if (i)
      parser_expect(parser, ",");
    names[i] = parse_operand(parser);
  }
  parse_attr_dict(parser, state);
  parser_expect(parser, ":");
  const Type *condition = type_integer(state->ctx, 1), *type = parse_type(parser);
  if (parser_accept(parser, ",")) {
    condition = type;
    type = parse_type(parser);
  }
  for (size_t i = 0; i < COUNT_OF(names); i++)
    state_add_operand(state, resolve_operand(parser, names[i], i ? type : condition));
  state_add_result(state, type);
}

static void print_select(Printer *printer, const Op *op) {
  print_text(printer, " ");
  print_operands(printer, op, (Span){0, op->operand_count});
  print_attr_dict(printer, op, NULL);
  print_text(printer, " : ");
  if (type_is_shaped(op_operand_type(op, 0))) {
    print_type(printer, op_operand_type(op, 0));
    print_text(printer, ", ");
  }
  print_type(printer, op->results[0].type);
}

static void verify_select(Context *ctx, const Op *op) {
  const Type *condition = op_operand_type(op, 0);
  if (!type_is_shaped(condition))
    return;
  REQUIRE(ctx, op, condition == type_with_element(ctx, op->results[0].type, condition->element),
          "needs a condition that is i1 or has the shape of the result, not '%s'",
          type_text(ctx, condition));
}

// Rows

#define OVERFLOW_PROPERTY "overflowFlags:#arith.overflow{ none|nsw|nuw}=<none>"
#define OVERFLOW_FORMAT " (? overflow ~ $overflowFlags )? "
#define ROUNDING_PROPERTY                                                                          \
  "roundingmode:enum32(to_nearest_even|downward|upward|toward_zero|to_nearest_away)?"
#define ROUNDING_FORMAT " (? $roundingmode )? "

#define OVERFLOWING(more_traits)                                                                   \
  BINARY(INT_OR_INDEX_LIKE, OVERFLOW_FORMAT), .properties = OVERFLOW_PROPERTY,                     \
                                              ELEMENTWISE(more_traits)
#define MAYBE_EXACT(more_traits)                                                                   \
  BINARY(INT_OR_INDEX_LIKE, "(? exact $isExact )?"), .properties = "isExact:unit",                 \
                                                     ELEMENTWISE(more_traits)
#define EXTENDED_MULTIPLY                                                                          \
  .operands = "lhs:" INT_OR_INDEX_LIKE ", rhs:=lhs", .results = "low:=lhs, high:=lhs",             \
  .format = "$lhs , $rhs attr-dict : type($lhs)", ELEMENTWISE(OP_COMMUTATIVE),                     \
  RESULT_NAMES("low", "high")
#define CAST(from, to, flags, check)                                                               \
  .operands = "in:" from, .results = "out:" to,                                                    \
  .format = "$in " flags " attr-dict : type($in) to type($out)", ELEMENTWISE(0), .verify = (check)
#define SCALING_CAST(flags, check)                                                                 \
  .operands = "in:" FLOAT_LIKE ", scale:" FLOAT_LIKE, .results = "out:" FLOAT_LIKE,                \
  .format = "$in , $scale " flags " attr-dict : type($in) , type($scale) to type($out)",           \
  ELEMENTWISE(0), .verify = (check)
#define COMPARISON(constraint, flags)                                                              \
  .operands = "lhs:" constraint ", rhs:=lhs", .results = "result:bools(lhs)",                      \
  .format = "$predicate , $lhs , $rhs " flags " attr-dict : type($lhs)", ELEMENTWISE(0)

#define INDEX_CASTABLE INT_OR_INDEX_LIKE "|ranked_memref<int|index>"
#define BITCASTABLE "like<int|float>|ranked_memref<int|float>"

static const OpRow rows[] = {
    {"arith.constant", .results = "result:=value", .properties = "value:typed",
     .format = "attr-dict $value", .traits = OP_PURE | OP_CONSTANT, .verify = verify_constant,
     .name_result = name_constant, .buffers = &arith_constant_buffers},
    {"arith.select", .operands = "condition:like<i1>, true_value:=result, false_value:=result",
     .results = "result:any", ELEMENTWISE(0), .parse = parse_select, .print = print_select,
     .verify = verify_select, .buffers = &arith_select_buffers, .simplify = arith_simplify_select},

    {"arith.addi", OVERFLOWING(OP_COMMUTATIVE), FOLDS_AS(ADD, false)},
    {"arith.subi", OVERFLOWING(0), FOLDS_AS(SUB, false)},
    {"arith.muli", OVERFLOWING(OP_COMMUTATIVE), FOLDS_AS(MUL, false)},
    {"arith.shli", OVERFLOWING(0), FOLDS_AS(SHL, false)},
    {"arith.shrsi", MAYBE_EXACT(0), FOLDS_AS(SHRS, false)},
    {"arith.shrui", MAYBE_EXACT(0), FOLDS_AS(SHRU, false)},
    {"arith.divsi", MAYBE_EXACT(OP_MAY_TRAP), FOLDS_AS(DIVS, false)},
    {"arith.divui", MAYBE_EXACT(OP_MAY_TRAP), FOLDS_AS(DIVU, false)},
    {"arith.ceildivsi", INT_BINARY(OP_MAY_TRAP), FOLDS_AS(CEILDIVS, false)},
    {"arith.ceildivui", INT_BINARY(OP_MAY_TRAP), FOLDS_AS(CEILDIVU, false)},
    {"arith.floordivsi", INT_BINARY(OP_MAY_TRAP), FOLDS_AS(FLOORDIVS, false)},
    {"arith.remsi", INT_BINARY(OP_MAY_TRAP), FOLDS_AS(REMS, false)},
    {"arith.remui", INT_BINARY(OP_MAY_TRAP), FOLDS_AS(REMU, false)},
    {"arith.andi", INT_BINARY(OP_COMMUTATIVE), FOLDS_AS(AND, false)},
    {"arith.ori", INT_BINARY(OP_COMMUTATIVE), FOLDS_AS(OR, false)},
    {"arith.xori", INT_BINARY(OP_COMMUTATIVE), FOLDS_AS(XOR, false)},
    {"arith.maxsi", INT_BINARY(OP_COMMUTATIVE), FOLDS_AS(MAXS, false)},
    {"arith.maxui", INT_BINARY(OP_COMMUTATIVE), FOLDS_AS(MAXU, false)},
    {"arith.minsi", INT_BINARY(OP_COMMUTATIVE), FOLDS_AS(MINS, false)},
    {"arith.minui", INT_BINARY(OP_COMMUTATIVE), FOLDS_AS(MINU, false)},
    {"arith.addui_extended", .operands = "lhs:=sum, rhs:=sum",
     .results = "sum:" INT_OR_INDEX_LIKE ", overflow:like<i1>",
     .format = "$lhs , $rhs attr-dict : type($sum) , type($overflow)", ELEMENTWISE(OP_COMMUTATIVE),
     RESULT_NAMES("sum", "overflow")},
    {"arith.mulsi_extended", EXTENDED_MULTIPLY},
    {"arith.mului_extended", EXTENDED_MULTIPLY},

    {"arith.negf", FLOAT_UNARY},
    {"arith.addf", FLOAT_BINARY(OP_COMMUTATIVE)},
    {"arith.subf", FLOAT_BINARY(0)},
    {"arith.mulf", FLOAT_BINARY(OP_COMMUTATIVE)},
    {"arith.divf", FLOAT_BINARY(0)},
    {"arith.remf", FLOAT_BINARY(0)},
    {"arith.maximumf", FLOAT_BINARY(OP_COMMUTATIVE)},
    {"arith.minimumf", FLOAT_BINARY(OP_COMMUTATIVE)},
    {"arith.maxnumf", FLOAT_BINARY(OP_COMMUTATIVE)},
    {"arith.minnumf", FLOAT_BINARY(OP_COMMUTATIVE)},

    {"arith.cmpi", COMPARISON(INT_OR_INDEX_LIKE, ""),
     .properties = "predicate:enum64(eq|ne|slt|sle|sgt|sge|ult|ule|ugt|uge)",
     .simplify = arith_simplify_cmpi},
    {"arith.cmpf", COMPARISON(FLOAT_LIKE, FASTMATH_FORMAT),
     .properties = "predicate:enum64(false|oeq|ogt|oge|olt|ole|one|ord|"
                   "ueq|ugt|uge|ult|ule|une|uno|true), " FASTMATH_PROPERTY},

    {"arith.extsi", CAST(INT_LIKE, INT_LIKE, "", verify_extension),
     .simplify = simplify_signed_cast},
    {"arith.extui", CAST(INT_LIKE, INT_LIKE, "", verify_extension),
     .simplify = simplify_unsigned_cast},
    {"arith.trunci", CAST(INT_LIKE, INT_LIKE, OVERFLOW_FORMAT, verify_truncation),
     .properties = OVERFLOW_PROPERTY, .simplify = simplify_signed_cast},
    {"arith.extf", CAST(FLOAT_LIKE, FLOAT_LIKE, FASTMATH_FORMAT, verify_extension),
     .properties = OPTIONAL_FASTMATH_PROPERTY},
    {"arith.truncf",
     CAST(FLOAT_LIKE, FLOAT_LIKE, ROUNDING_FORMAT FASTMATH_FORMAT, verify_truncation),
     .properties = ROUNDING_PROPERTY ", " OPTIONAL_FASTMATH_PROPERTY},
    {"arith.scaling_extf", SCALING_CAST(FASTMATH_FORMAT, verify_extension),
     .properties = OPTIONAL_FASTMATH_PROPERTY},
    {"arith.scaling_truncf", SCALING_CAST(ROUNDING_FORMAT FASTMATH_FORMAT, verify_truncation),
     .properties = ROUNDING_PROPERTY ", " OPTIONAL_FASTMATH_PROPERTY},
    {"arith.sitofp", CAST(INT_LIKE, FLOAT_LIKE, "", verify_conversion)},
    {"arith.uitofp", CAST(INT_LIKE, FLOAT_LIKE, "", verify_conversion)},
    {"arith.fptosi", CAST(FLOAT_LIKE, INT_LIKE, "", verify_conversion)},
    {"arith.fptoui", CAST(FLOAT_LIKE, INT_LIKE, "", verify_conversion)},
    {"arith.bitcast", CAST(BITCASTABLE " viewed", BITCASTABLE, "", verify_bitcast)},
    {"arith.index_cast", CAST(INDEX_CASTABLE " viewed", INDEX_CASTABLE, "", verify_index_cast),
     .buffers = &arith_index_cast_buffers, .simplify = simplify_signed_cast},
    {"arith.index_castui", CAST(INDEX_CASTABLE " viewed", INDEX_CASTABLE, "", verify_index_cast),
     .buffers = &arith_index_cast_buffers, .simplify = simplify_unsigned_cast},
};

const Dialect arith_dialect = {"arith", rows, COUNT_OF(rows)};
