#include "core/dialects/common/rows.h"
#include "core/dialects/dialects.h"
#include "core/ir/report.h"
#include "core/ir/spelling.h"

static void verify_constant(Context *ctx, const Op *op) {
  const Attr *parts = op_property(op, "value");
  const Type *element = op->results[0].type->element;
  REQUIRE(ctx, op, parts->count == 2, "needs a real and an imaginary part");
  for (uint32_t i = 0; i < parts->count; i++) {
    const Attr *part = parts->items[i];
    REQUIRE(ctx, op,
            (part->kind == ATTR_FLOAT || part->kind == ATTR_INTEGER) && part->type == element,
            "needs two numbers of type '%s'", type_text(ctx, element));
  }
}

// 0 for a type that is no integer, float or complex number.
static uint32_t bit_count(const Type *type) {
  return type->kind == TYPE_COMPLEX ? 2 * type->element->width : type->width;
}

static void verify_bitcast(Context *ctx, const Op *op) {
  const Type *from = op_operand_type(op, 0), *to = op->results[0].type;
  if (from == to)
    return;
  REQUIRE(ctx, op, (from->kind == TYPE_COMPLEX) != (to->kind == TYPE_COMPLEX),
          "needs a complex type on exactly one side");
  REQUIRE(ctx, op, bit_count(from) == bit_count(to),
          "needs an integer or float as wide as the complex type");
}

#define COMPLEX "complex<float>"
#define OF_COMPLEX(result)                                                                         \
  .operands = "complex:" COMPLEX, .results = (result), .properties = FASTMATH_PROPERTY,            \
  .format = "$complex" FASTMATH_FORMAT "attr-dict : type($complex)", ELEMENTWISE(0)
#define COMPLEX_UNARY OF_COMPLEX("result:=complex")
#define COMPLEX_BINARY                                                                             \
  BINARY(COMPLEX, FASTMATH_FORMAT), .properties = FASTMATH_PROPERTY, ELEMENTWISE(0)
#define COMPLEX_EQUALITY                                                                           \
  .operands = "lhs:" COMPLEX ", rhs:=lhs", .results = "result:i1",                                 \
  .format = "$lhs , $rhs attr-dict : type($lhs)", ELEMENTWISE(0)

static const OpRow rows[] = {
    {"complex.constant", .results = "complex:complex", .properties = "value:array",
     .format = "$value attr-dict : type($complex)", .traits = OP_PURE | OP_CONSTANT,
     .result_name = "cst", .verify = verify_constant},
    {"complex.create", .operands = "real:element(complex), imaginary:element(complex)",
     .results = "complex:" COMPLEX, .format = "$real , $imaginary attr-dict : type($complex)",
     .traits = OP_PURE},
    {"complex.bitcast", .operands = "operand:any", .results = "result:any",
     .format = "$operand attr-dict : type($operand) to type($result)", .traits = OP_PURE,
     .verify = verify_bitcast},
    {"complex.powi", .operands = "lhs:=result, rhs:int", .results = "result:" COMPLEX,
     .properties = OPTIONAL_FASTMATH_PROPERTY,
     .format = "$lhs , $rhs" FASTMATH_FORMAT "attr-dict : type($result) , type($rhs)",
     ELEMENTWISE(0)},
    {"complex.eq", COMPLEX_EQUALITY},
    {"complex.neq", COMPLEX_EQUALITY},

    {"complex.abs", OF_COMPLEX("result:element(complex)")},
    {"complex.angle", OF_COMPLEX("result:element(complex)")},
    {"complex.re", OF_COMPLEX("real:element(complex)")},
    {"complex.im", OF_COMPLEX("imaginary:element(complex)")},

    {"complex.add", COMPLEX_BINARY},
    {"complex.atan2", COMPLEX_BINARY},
    {"complex.div", COMPLEX_BINARY},
    {"complex.mul", COMPLEX_BINARY},
    {"complex.pow", COMPLEX_BINARY},
    {"complex.sub", COMPLEX_BINARY},

    {"complex.conj", COMPLEX_UNARY},
    {"complex.cos", COMPLEX_UNARY},
    {"complex.exp", COMPLEX_UNARY},
    {"complex.expm1", COMPLEX_UNARY},
    {"complex.log", COMPLEX_UNARY},
    {"complex.log1p", COMPLEX_UNARY},
    {"complex.neg", COMPLEX_UNARY},
    {"complex.rsqrt", COMPLEX_UNARY},
    {"complex.sign", COMPLEX_UNARY},
    {"complex.sin", COMPLEX_UNARY},
    {"complex.sqrt", COMPLEX_UNARY},
    {"complex.tan", COMPLEX_UNARY},
    {"complex.tanh", COMPLEX_UNARY},
};

const Dialect complex_dialect = {"complex", rows, COUNT_OF(rows)};
