#include "core/passes/deallocation/runtime.h"

#include "core/analysis/summaries.h"
#include "core/ir/layout.h"
#include "core/syntax/text.h"

Value *emit_word(Builder *builder, int64_t value) {
  return emit_constant(builder, attr_integer(builder->ctx, type_integer(builder->ctx, 32), value));
}

// Gives what the lock held.
static Value *emit_exchange(Builder *builder, Value *lock, int64_t value) {
  enum { ATOMIC_ASSIGN = 3 };
  Op *op = build_op(builder, "memref.atomic_rmw", (Value *[]){emit_word(builder, value), lock}, 2,
                    lock->type->element);
  op_set_property(builder->ctx, op, "kind", attr_i64(builder->ctx, ATOMIC_ASSIGN));
  return op->results;
}

void emit_acquire(Builder *builder, Value *lock) {
  Builder test, body;
  emit_while(builder, NULL, &test, &body);
  Value *old = emit_exchange(&test, lock, 1);
  Value *is_taken = emit_compare(&test, CMP_NE, old, emit_word(&test, 0));
  build_op(&test, "scf.condition", &is_taken, 1, NULL);
  build_op(&body, "scf.yield", NULL, 0, NULL);
}

void emit_release(Builder *builder, Value *lock) {
  emit_exchange(builder, lock, 0);
}

Value *emit_read(Builder *builder, Value *state, int64_t word) {
  Value *index = emit_index(builder, word);
  return emit_load(builder, state, &index);
}

void emit_write(Builder *builder, Value *state, int64_t word, Value *value) {
  Value *index = emit_index(builder, word);
  emit_store(builder, value, state, &index);
}

Op *emit_runtime_global(SymbolTables *symbols, Builder *outside, const char *name,
                        const char *type) {
  Context *ctx = symbols->ctx;
  Str zeros = str_format(&ctx->scratch, "dense<0> : tensor%s", type + strlen("memref"));
  const Type *parsed = parse_type_text(ctx, str(type), outside->loc);
  return emit_private_global(
      outside, symbols, str(name), parsed,
      type_is_buffer(parsed->element) ? attr_unit(ctx) : parse_attr_text(ctx, zeros, outside->loc));
}

Op *emit_runtime_function(SymbolTables *symbols, Builder *outside, const char *name, Builder *body,
                          Value *const *results, uint32_t count) {
  Context *ctx = symbols->ctx;
  build_op(body, "func.return", results, count, NULL);
  TypeVec types = {0};
  for (uint32_t i = 0; i < count; i++)
    VEC_PUSH(&ctx->scratch, &types, results[i]->type);
  OpState state;
  build_begin(outside, &state, "func.func");
  state_set(&state, "sym_name",
            attr_string(ctx, symbol_unused_name(symbols, block_parent(outside->block), str(name))));
  state_set(&state, "sym_visibility", attr_string(ctx, str("private")));
  state_set(
      &state, "function_type",
      attr_type(ctx, type_function(ctx, block_argument_types(ctx, body->block), TYPES_OF(types))));
  state_set(&state, "no_inline", attr_unit(ctx));
  state_set(&state, DEALLOCATED_ATTRIBUTE, attr_unit(ctx));
  state_set(&state, LEDGER_ATTRIBUTE, attr_unit(ctx));
  state_add_body(&state, body->block);
  Op *function = build_end(outside, &state);
  symbol_add(symbols, function);
  return function;
}

Op *emit_runtime_call(Builder *builder, const Op *function, Value *const *operands,
                      uint32_t count) {
  OpState state;
  begin_call(builder, &state, function);
  for (uint32_t i = 0; i < count; i++)
    state_extend_group(&state, operands[i]);
  return build_end(builder, &state);
}

static Index constant_or_zero(Builder *builder, int64_t constant) {
  return (Index){constant, constant == DYNAMIC ? emit_index(builder, 0) : NULL};
}

Value *emit_placeholder(Builder *builder, const Type *type) {
  const Attr *layout = memref_strides(builder->ctx, type);
  Index *sizes = ARENA_ARRAY(&builder->ctx->scratch, Index, layout->count),
        *strides = ARENA_ARRAY(&builder->ctx->scratch, Index, layout->count);
  for (uint32_t dim = 0; dim < layout->count; dim++) {
    sizes[dim] = constant_or_zero(builder, type->shape[dim]);
    strides[dim] = constant_or_zero(builder, layout->ints[dim]);
  }
  Index offset = constant_or_zero(builder, layout->value);
  Value *slot = emit_stack_slot(builder, type->element, type->memory_space);
  return emit_reinterpreted(builder, slot, type, offset, sizes, strides);
}
