// The payloads that named ops leave implicit. They are built before the op is verified, so nothing
// here trusts its operands or properties.
#include "core/dialects/linalg/structured.h"

#include "core/buffers/emit.h"
#include "core/ir/float_literal.h"
#include "core/ir/report.h"
#include "core/ir/signature.h"
#include "core/ir/spelling.h"

typedef enum ScalarClass {
  SCALAR_FLOAT,
  SCALAR_INTEGER,
  SCALAR_BOOL,
  SCALAR_COMPLEX,
  SCALAR_OTHER,
} ScalarClass;

static const struct {
  const char *keyword;
  uint32_t arity;
  const char *ops[SCALAR_OTHER + 1];
} functions[] = {
#define X(keyword, arity, ...) {#keyword, arity, {__VA_ARGS__}},
    SCALAR_FUNCTIONS(X)
#undef X
};

typedef struct Payload {
  Builder builder;
  Context *ctx;
  const char *op_name;
  Value *const *inputs;
  Value *init;
  bool is_unsigned;
} Payload;

#define FAIL_PAYLOAD(payload, format, ...)                                                         \
  fail_at((payload)->ctx, DIAG_INVALID_IR, (payload)->builder.loc, "'%s' op " format,              \
          (payload)->op_name, __VA_ARGS__)

bool linalg_function_named(const Attr *attr, const char *attr_name, ScalarFunction *function) {
  Str keyword;
  if (!attr || !attr_is_dialect(attr, attr_name, &keyword))
    return false;
  for (size_t i = 0; i < COUNT_OF(functions); i++) {
    if (str_is(keyword, functions[i].keyword)) {
      *function = (ScalarFunction)i;
      return true;
    }
  }
  return false;
}

const Attr *linalg_elementwise_kind(Context *ctx, ScalarFunction function) {
  return attr_dialect(ctx, "linalg.elementwise_kind", str(functions[function].keyword));
}

bool linalg_op_computes(const Op *op, ScalarFunction function) {
  for (int kind = 0; kind < SCALAR_OTHER; kind++)
    if (functions[function].ops[kind] && op_is(op, functions[function].ops[kind]))
      return true;
  return false;
}

uint32_t linalg_input_count(PayloadForm payload, ScalarFunction function) {
  static const uint32_t counts[] = {
      [PAYLOAD_FORWARD] = 1,   [PAYLOAD_COPY] = 1, [PAYLOAD_PRODUCT] = 2,
      [PAYLOAD_QUANTIZED] = 4, [PAYLOAD_POOL] = 2, [PAYLOAD_RANDOM] = 3};
  return counts[payload] ? counts[payload] : functions[function].arity;
}

static ScalarClass scalar_class(const Type *type) {
  if (type->kind == TYPE_FLOAT)
    return SCALAR_FLOAT;
  if (type->kind == TYPE_INTEGER && type->signedness == SIGNLESS)
    return type->width == 1 ? SCALAR_BOOL : SCALAR_INTEGER;
  if (type->kind == TYPE_COMPLEX && type->element->kind == TYPE_FLOAT)
    return SCALAR_COMPLEX;
  return SCALAR_OTHER;
}

static bool is_integer(const Type *type) {
  return scalar_class(type) == SCALAR_INTEGER || scalar_class(type) == SCALAR_BOOL;
}

static Value *emit(Payload *payload, const char *name, Value *const *operands, uint32_t count,
                   const Type *type) {
  return build_op(&payload->builder, name, operands, count, type)->results;
}

// NULL if no single op converts between the two types.
static const char *conversion_op(const Type *from, const Type *to, bool is_unsigned) {
  if (is_integer(to)) {
    if (from->kind == TYPE_INDEX)
      return "arith.index_cast";
    if (from->kind == TYPE_FLOAT)
      return is_unsigned ? "arith.fptoui" : "arith.fptosi";
    if (is_integer(from) && from->width > to->width)
      return "arith.trunci";
    if (is_integer(from))
      return is_unsigned ? "arith.extui" : "arith.extsi";
  } else if (to->kind == TYPE_FLOAT) {
    if (is_integer(from))
      return is_unsigned ? "arith.uitofp" : "arith.sitofp";
    if (from->kind == TYPE_FLOAT && from->width != to->width)
      return from->width > to->width ? "arith.truncf" : "arith.extf";
  }
  return NULL;
}

static Value *convert_real(Payload *payload, Value *value, const Type *to) {
  if (value->type == to)
    return value;
  const char *name = conversion_op(value->type, to, payload->is_unsigned);
  if (!name)
    FAIL_PAYLOAD(payload, "cannot convert '%s' to '%s'", type_text(payload->ctx, value->type),
                 type_text(payload->ctx, to));
  return emit(payload, name, &value, 1, to);
}

// To the init's element type.
static Value *convert(Payload *payload, Value *value) {
  const Type *to = payload->init->type;
  if (value->type == to || scalar_class(to) != SCALAR_COMPLEX)
    return convert_real(payload, value, to);
  Value *parts[2];
  if (scalar_class(value->type) == SCALAR_COMPLEX) {
    parts[0] = emit(payload, "complex.re", &value, 1, value->type->element);
    parts[1] = emit(payload, "complex.im", &value, 1, value->type->element);
    parts[0] = convert_real(payload, parts[0], to->element);
    parts[1] = convert_real(payload, parts[1], to->element);
  } else {
    parts[0] = convert_real(payload, value, to->element);
    parts[1] = emit_constant(&payload->builder, attr_float(payload->ctx, to->element, 0));
  }
  return emit(payload, "complex.create", parts, 2, to);
}

static Value *apply(Payload *payload, ScalarFunction function, Value *const *operands) {
  Context *ctx = payload->ctx;
  uint32_t arity = functions[function].arity;
  const Type *type = operands[arity - 1]->type;
  const char *name = functions[function].ops[function == FN_select ? 0 : scalar_class(type)];
  if (!name)
    FAIL_PAYLOAD(payload, "cannot apply '%s' to '%s'", functions[function].keyword,
                 type_text(ctx, type));
  if (arity > 1 && operands[arity - 2]->type != type)
    FAIL_PAYLOAD(payload, "cannot apply '%s' to '%s' and '%s'", functions[function].keyword,
                 type_text(ctx, operands[arity - 2]->type), type_text(ctx, type));
  if (function == FN_select && scalar_class(operands[0]->type) != SCALAR_BOOL)
    FAIL_PAYLOAD(payload, "needs a condition of 'i1', not '%s'", type_text(ctx, operands[0]->type));
  if (function == FN_square)
    return emit(payload, name, (Value *[]){operands[0], operands[0]}, 2, type);
  if (function == FN_reciprocal) {
    Value *one = emit_constant(&payload->builder, attr_float(ctx, type, 1));
    return emit(payload, name, (Value *[]){one, operands[0]}, 2, type);
  }
  return emit(payload, name, operands, arity, type);
}

static Value *binary(Payload *payload, ScalarFunction function, Value *a, Value *b) {
  return apply(payload, function, (Value *[3]){a, b});
}

static Value *apply_converted(Payload *payload, ScalarFunction function) {
  Value *operands[3] = {0};
  for (uint32_t i = 0; i < functions[function].arity; i++)
    operands[i] = convert(payload, payload->inputs[i]);
  return apply(payload, function, operands);
}

static Value *factor(Payload *payload, PayloadForm form, uint32_t input) {
  Value *value = convert(payload, payload->inputs[input]);
  if (form != PAYLOAD_QUANTIZED)
    return value;
  return binary(payload, FN_sub, value, convert(payload, payload->inputs[input + 2]));
}

static Value *accumulate_product(Payload *payload, PayloadForm form) {
  Value *left = factor(payload, form, 0);
  Value *right = factor(payload, form, 1);
  return binary(payload, FN_add, payload->init, binary(payload, FN_mul, left, right));
}

static Value *converted_constant(Payload *payload, int64_t value, const Type *type) {
  return convert_real(payload, emit_constant(&payload->builder, attr_i64(payload->ctx, value)),
                      type);
}

static Value *loop_index(Payload *payload, int64_t loop, const Type *type) {
  return convert_real(payload, linalg_build_index(&payload->builder, loop), type);
}

// One step of a linear congruential generator, from `index + seed`.
static Value *scramble(Payload *payload, Value *index, Value *seed) {
  Value *value = binary(payload, FN_add, index, seed);
  value = binary(payload, FN_mul, value, converted_constant(payload, 1103515245, value->type));
  return binary(payload, FN_add, value, converted_constant(payload, 12345, value->type));
}

static Value *random_number(Payload *payload) {
  Context *ctx = payload->ctx;
  const Type *i32 = type_integer(ctx, 32), *f64 = type_float(ctx, str("f64"));
  Value *low = payload->inputs[0], *high = payload->inputs[1], *seed = payload->inputs[2];
  Value *offset = converted_constant(payload, INT32_MAX, f64);
  Value *column = loop_index(payload, 1, i32);
  Value *bits = scramble(payload, column, scramble(payload, loop_index(payload, 0, i32), seed));
  Value *draw = binary(payload, FN_add, offset, convert_real(payload, bits, f64));
  Value *range = binary(payload, FN_sub, high, low);
  Value *step = binary(payload, FN_mul, range,
                       emit_constant(&payload->builder, attr_float(ctx, f64, 2.3283064e-10)));
  return convert(payload, binary(payload, FN_add, binary(payload, FN_mul, draw, step), low));
}

static Value *compute(Payload *payload, PayloadForm form, ScalarFunction function) {
  switch (form) {
  case PAYLOAD_FORWARD:
    return payload->inputs[0];
  case PAYLOAD_APPLY:
    return apply(payload, function, payload->inputs);
  case PAYLOAD_CONVERTED:
    return apply_converted(payload, function);
  case PAYLOAD_PRODUCT:
  case PAYLOAD_QUANTIZED:
    return accumulate_product(payload, form);
  case PAYLOAD_POOL:
    payload->is_unsigned = function == FN_max_unsigned || function == FN_min_unsigned;
    return binary(payload, function, payload->init, convert(payload, payload->inputs[0]));
  case PAYLOAD_RANDOM:
    return random_number(payload);
  default:
    return convert(payload, payload->inputs[0]);
  }
}

Builder linalg_begin_payload(Context *ctx, OpState *state) {
  Block *block = state_add_body(state, block_new(ctx));
  for (uint32_t i = 0; i < state->operands.count; i++)
    block_add_argument(ctx, block, linalg_element(state->operands.items[i]->type), state->loc);
  return (Builder){ctx, block, NULL, state->loc};
}

static bool casts_unsigned(const OpInfo *info, const Attr *cast) {
  Str keyword;
  return cast && attr_is_dialect(cast, "linalg.type_fn", &keyword) &&
         str_is(keyword, "cast_unsigned") && op_info_has_property(info, str("cast"));
}

void linalg_add_payload(Context *ctx, OpState *state, PayloadForm form, ScalarFunction function) {
  Payload payload = {.builder = linalg_begin_payload(ctx, state),
                     .ctx = ctx,
                     .op_name = state->info->name.data,
                     .is_unsigned = casts_unsigned(state->info, state_get(state, "cast"))};
  uint32_t inputs = linalg_input_count(form, function);
  if (state->operands.count != inputs + 1)
    FAIL_PAYLOAD(&payload, "takes %u input(s) and one init, but has %u operand(s)", inputs,
                 state->operands.count);
  if (state->group_sizes.count != 2) {
    state->group_sizes.count = 0;
    VEC_PUSH(&ctx->scratch, &state->group_sizes, inputs);
    VEC_PUSH(&ctx->scratch, &state->group_sizes, 1);
  }
  payload.inputs = payload.builder.block->arguments.items;
  payload.init = payload.inputs[inputs];
  Value *result = compute(&payload, form, function);
  build_op(&payload.builder, "linalg.yield", &result, 1, NULL);
}

// The usual case, which needs no trial: one type of number, on which the function is defined.
static bool plainly_computes(const Block *body, PayloadForm form, ScalarFunction function) {
  const Type *type = block_argument(body, 0)->type;
  for (uint32_t i = 1; i < body->arguments.count; i++)
    if (block_argument(body, i)->type != type)
      return false;
  if (scalar_class(type) > SCALAR_INTEGER || form == PAYLOAD_RANDOM || function == FN_select)
    return false;
  bool applies = form == PAYLOAD_APPLY || form == PAYLOAD_CONVERTED || form == PAYLOAD_POOL;
  return !applies || functions[function].ops[scalar_class(type)];
}

void linalg_check_elements(Context *ctx, const Op *op, PayloadForm form, ScalarFunction function) {
  const Block *body = op_body(op, 0);
  if (plainly_computes(body, form, function))
    return;
  Block *trial = block_new(ctx);
  for (uint32_t i = 0; i < body->arguments.count; i++)
    block_add_argument(ctx, trial, block_argument(body, i)->type, op->loc);
  Payload payload = {.builder = {ctx, trial, NULL, op->loc},
                     .ctx = ctx,
                     .op_name = op->info->name.data,
                     .inputs = trial->arguments.items,
                     .init = VEC_LAST(&trial->arguments),
                     .is_unsigned = casts_unsigned(op->info, op_property(op, "cast"))};
  const Value *result = compute(&payload, form, function);
  REQUIRE(ctx, op, result->type == payload.init->type, "computes '%s' for an init of '%s'",
          type_text(ctx, result->type), type_text(ctx, payload.init->type));
}

void linalg_complete_named(Context *ctx, OpState *state) {
  const StructuredOp *details = structured_details(state->info);
  linalg_add_payload(ctx, state, details->payload, details->function);
}

void linalg_complete_matmul(Context *ctx, OpState *state) {
  linalg_complete_named(ctx, state);
  if (!state_get(state, "indexing_maps"))
    state_set(state, "indexing_maps", linalg_default_maps(ctx, state->info));
}

void linalg_complete_elementwise(Context *ctx, OpState *state) {
  ScalarFunction function = FN_exp;
  if (!linalg_function_named(state_get(state, "kind"), "linalg.elementwise_kind", &function))
    fail_at(ctx, DIAG_INVALID_IR, state->loc,
            "'linalg.elementwise' op needs a 'kind' such as #linalg.elementwise_kind<add>");
  linalg_add_payload(ctx, state, PAYLOAD_APPLY, function);
  if (!state_get(state, "indexing_maps")) {
    uint32_t rank = linalg_rank(VEC_LAST(&state->operands)->type);
    state_set(state, "indexing_maps", linalg_identity_maps(ctx, rank, state->operands.count));
  }
}
