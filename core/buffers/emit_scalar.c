#include "core/buffers/emit_scalar.h"

#include "core/ir/symbols.h"

Value *emit_constant(Builder *builder, const Attr *value) {
  OpState state;
  build_begin(builder, &state, "arith.constant");
  state_set(&state, "value", value);
  state_add_result(&state, value->type);
  return build_end(builder, &state)->results;
}

Value *emit_index(Builder *builder, int64_t constant) {
  return emit_constant(builder, attr_index(builder->ctx, constant));
}

Value *emit_bool(Builder *builder, bool constant) {
  return emit_constant(builder, attr_bool(builder->ctx, constant));
}

Value *emit_index_value(Builder *builder, Index index) {
  return index.value ? index.value : emit_index(builder, index.constant);
}

Value *emit_compare(Builder *builder, Predicate predicate, Value *lhs, Value *rhs) {
  Context *ctx = builder->ctx;
  Op *op = build_op(builder, "arith.cmpi", (Value *[]){lhs, rhs}, 2, type_integer(ctx, 1));
  op_set_property(ctx, op, "predicate", attr_i64(ctx, predicate));
  return op->results;
}

Value *emit_arith(Builder *builder, const char *name, Value *lhs, Value *rhs) {
  return build_op(builder, name, (Value *[]){lhs, rhs}, 2, lhs->type)->results;
}

Value *emit_select(Builder *builder, Value *condition, Value *then, Value *otherwise) {
  return build_op(builder, "arith.select", (Value *[]){condition, then, otherwise}, 3, then->type)
      ->results;
}

Value *emit_and(Builder *builder, Value *lhs, Value *rhs) {
  return lhs ? emit_arith(builder, "arith.andi", lhs, rhs) : rhs;
}

Index emit_sum(Builder *builder, Index a, Index b) {
  if (size_add(a.constant, b.constant) != DYNAMIC)
    return (Index){a.constant + b.constant};
  if (a.constant == 0 || b.constant == 0)
    return a.constant == 0 ? b : a;
  Value *lhs = emit_index_value(builder, a);
  return (Index){DYNAMIC, emit_arith(builder, "arith.addi", lhs, emit_index_value(builder, b))};
}

Index emit_product(Builder *builder, Index a, Index b) {
  if (size_multiply(a.constant, b.constant) != DYNAMIC)
    return (Index){a.constant * b.constant};
  if (a.constant == 1 || b.constant == 1)
    return a.constant == 1 ? b : a;
  Value *lhs = emit_index_value(builder, a);
  return (Index){DYNAMIC, emit_arith(builder, "arith.muli", lhs, emit_index_value(builder, b))};
}

Op *emit_if(Builder *builder, Value *condition, const Type *result) {
  Context *ctx = builder->ctx;
  OpState state;
  build_begin(builder, &state, "scf.if");
  state_add_operand(&state, condition);
  if (result)
    state_add_result(&state, result);
  for (uint32_t arm = 0; arm < 2; arm++) {
    state_add_region(&state, region_new(ctx));
    if (arm == 0 || result)
      block_insert(state.regions.items[arm], NULL, block_new(ctx));
  }
  return build_end(builder, &state);
}

Op *emit_for(Builder *builder, Value *const *operands, uint32_t count) {
  Context *ctx = builder->ctx;
  OpState state;
  build_begin(builder, &state, "scf.for");
  state_add_group(&state, operands, count);
  Block *body = state_add_body(&state, block_new(ctx));
  block_add_argument(ctx, body, operands[0]->type, builder->loc);
  for (uint32_t i = 3; i < count; i++)
    state_add_result(&state, block_add_argument(ctx, body, operands[i]->type, builder->loc)->type);
  return build_end(builder, &state);
}

Op *emit_while(Builder *builder, Value *init, Builder *test, Builder *body) {
  Context *ctx = builder->ctx;
  OpState state;
  build_begin(builder, &state, "scf.while");
  state_add_operand(&state, init);
  if (init)
    state_add_result(&state, init->type);
  for (int i = 0; i < 2; i++) {
    Block *block = state_add_body(&state, block_new(ctx));
    *(i ? body : test) = (Builder){ctx, block, NULL, builder->loc};
    if (init)
      block_add_argument(ctx, block, init->type, builder->loc);
  }
  return build_end(builder, &state);
}

static Builder builder_in_body(const Builder *around, const Op *op) {
  Builder inside = {around->ctx, op_body(op, 0), NULL, around->loc, around->cause};
  inside.before = build_op(&inside, "scf.yield", NULL, 0, NULL);
  return inside;
}

Builder emit_guarded(Builder *builder, Value *condition) {
  return builder_in_body(builder, emit_if(builder, condition, NULL));
}

Builder emit_counted_loop(Builder *builder, Value *count, Value **index) {
  Value *zero = emit_index(builder, 0);
  const Op *loop = emit_for(builder, (Value *[]){zero, count, emit_index(builder, 1)}, 3);
  *index = block_argument(op_body(loop, 0), 0);
  return builder_in_body(builder, loop);
}

void begin_call(Builder *builder, OpState *state, const Op *callee) {
  build_begin(builder, state, "func.call");
  state_set(state, "callee", attr_symbol(builder->ctx, symbol_name(callee)->text));
  state_add_group(state, NULL, 0);
  for (uint32_t i = 0; i < function_type(callee)->results.count; i++)
    state_add_result(state, function_type(callee)->results.items[i]);
}
