#include "core/passes/deallocation/conditions.h"

#include "core/buffers/emit.h"

bool condition_is_true(const Value *condition) {
  int64_t constant = 0;
  return condition && value_constant_int(condition, &constant) && constant != 0;
}

bool condition_is_false(const Value *condition) {
  int64_t constant = 0;
  return !condition || (value_constant_int(condition, &constant) && constant == 0);
}

static Value *emit_logic(Builder *builder, const char *name, Value *a, Value *b) {
  return build_op(builder, name, (Value *[]){a, b}, 2, type_integer(builder->ctx, 1))->results;
}

Value *condition_or(Builder *builder, Value *a, Value *b) {
  if (a == b || condition_is_true(a) || condition_is_false(b))
    return a;
  if (condition_is_false(a) || condition_is_true(b))
    return b;
  return emit_logic(builder, "arith.ori", a, b);
}

Value *condition_and(Builder *builder, Value *a, Value *b) {
  if (a == b || condition_is_false(a) || condition_is_true(b))
    return a;
  if (condition_is_true(a) || condition_is_false(b))
    return b;
  return emit_logic(builder, "arith.andi", a, b);
}

Value *condition_and_not(Builder *builder, Value *a, Value *b) {
  if (condition_is_false(a) || condition_is_false(b))
    return a;
  if (a == b || condition_is_true(b))
    return NULL;
  return condition_and(builder, a, emit_logic(builder, "arith.xori", b, emit_bool(builder, true)));
}

void replace_with_condition(Builder *builder, Value *result, Value *condition) {
  if (result->uses)
    value_replace_uses(result, condition ? condition : emit_bool(builder, false));
}
