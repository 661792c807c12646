#include "core/dialects/common/rows.h"
#include "core/dialects/dialects.h"
#include "core/ir/report.h"

static void verify_fpowi(Context *ctx, const Op *op) {
  REQUIRE(ctx, op, type_is_shaped(op_operand_type(op, 0)) == type_is_shaped(op_operand_type(op, 1)),
          "needs a base and an exponent of one shape");
}

#define INT_UNARY UNARY(INT_OR_INDEX_LIKE, ""), ELEMENTWISE(0)
#define CLASSIFICATION                                                                             \
  .operands = "operand:" FLOAT_LIKE, .results = "result:bools(operand)",                           \
  .properties = FASTMATH_PROPERTY, .format = "$operand attr-dict : type($operand)", ELEMENTWISE(0)

static const OpRow rows[] = {
    {"math.absf", FLOAT_UNARY},
    {"math.acos", FLOAT_UNARY},
    {"math.acosh", FLOAT_UNARY},
    {"math.asin", FLOAT_UNARY},
    {"math.asinh", FLOAT_UNARY},
    {"math.atan", FLOAT_UNARY},
    {"math.atanh", FLOAT_UNARY},
    {"math.cbrt", FLOAT_UNARY},
    {"math.ceil", FLOAT_UNARY},
    {"math.cos", FLOAT_UNARY},
    {"math.cosh", FLOAT_UNARY},
    {"math.erf", FLOAT_UNARY},
    {"math.erfc", FLOAT_UNARY},
    {"math.exp", FLOAT_UNARY},
    {"math.exp2", FLOAT_UNARY},
    {"math.expm1", FLOAT_UNARY},
    {"math.floor", FLOAT_UNARY},
    {"math.log", FLOAT_UNARY},
    {"math.log10", FLOAT_UNARY},
    {"math.log1p", FLOAT_UNARY},
    {"math.log2", FLOAT_UNARY},
    {"math.round", FLOAT_UNARY},
    {"math.roundeven", FLOAT_UNARY},
    {"math.rsqrt", FLOAT_UNARY},
    {"math.sin", FLOAT_UNARY},
    {"math.sinh", FLOAT_UNARY},
    {"math.sqrt", FLOAT_UNARY},
    {"math.tan", FLOAT_UNARY},
    {"math.tanh", FLOAT_UNARY},
    {"math.trunc", FLOAT_UNARY},

    {"math.atan2", FLOAT_BINARY(0)},
    {"math.copysign", FLOAT_BINARY(0)},
    {"math.powf", FLOAT_BINARY(0)},

    {"math.isfinite", CLASSIFICATION},
    {"math.isinf", CLASSIFICATION},
    {"math.isnan", CLASSIFICATION},
    {"math.isnormal", CLASSIFICATION},

    {"math.absi", INT_UNARY},
    {"math.ctlz", INT_UNARY},
    {"math.ctpop", INT_UNARY},
    {"math.cttz", INT_UNARY},
    {"math.ipowi", INT_BINARY(OP_MAY_TRAP)}, // Zero to a negative power divides by zero.

    {"math.clampf", .operands = "value:=result, min:=result, max:=result",
     .results = "result:" FLOAT_LIKE, .properties = FASTMATH_PROPERTY,
     .format = "$value to _ [ $min , $max ]" FASTMATH_FORMAT "attr-dict : type($result)",
     ELEMENTWISE(0)},
    {"math.fma", .operands = "a:=result, b:=result, c:=result", .results = "result:" FLOAT_LIKE,
     .properties = FASTMATH_PROPERTY,
     .format = "$a , $b , $c" FASTMATH_FORMAT "attr-dict : type($result)", ELEMENTWISE(0)},
    {"math.fpowi", .operands = "lhs:" FLOAT_LIKE ", rhs:" INT_OR_INDEX_LIKE,
     .results = "result:=lhs", .properties = FASTMATH_PROPERTY,
     .format = "$lhs , $rhs" FASTMATH_FORMAT "attr-dict : type($lhs) , type($rhs)", ELEMENTWISE(0),
     .verify = verify_fpowi},
    {"math.sincos", .operands = "operand:" FLOAT_LIKE, .results = "sin:=operand, cos:=operand",
     .properties = FASTMATH_PROPERTY,
     .format = "$operand" FASTMATH_FORMAT "attr-dict : type($operand)", ELEMENTWISE(0),
     RESULT_NAMES("sin", "cos")},
};

const Dialect math_dialect = {"math", rows, COUNT_OF(rows)};
