// The arithmetic and control flow that passes put around their ops on buffers. No hook has a say.
#ifndef BUFD_CORE_BUFFERS_EMIT_SCALAR_H
#define BUFD_CORE_BUFFERS_EMIT_SCALAR_H

#include "core/buffers/slice.h"
#include "core/ir/build.h"

// In the order of arith.cmpi's keywords.
typedef enum Predicate {
  CMP_EQ,
  CMP_NE,
  CMP_SLT,
  CMP_SLE,
  CMP_SGT,
  CMP_SGE,
  CMP_ULT,
  CMP_ULE,
  CMP_UGT,
  CMP_UGE,
} Predicate;

Value *emit_constant(Builder *builder, const Attr *value);
Value *emit_index(Builder *builder, int64_t constant);
Value *emit_bool(Builder *builder, bool constant);
Value *emit_index_value(Builder *builder, Index index);
Index emit_sum(Builder *builder, Index a, Index b);
Index emit_product(Builder *builder, Index a, Index b);
Value *emit_compare(Builder *builder, Predicate predicate, Value *lhs, Value *rhs);

// An op such as arith.addi, whose result has the type of its operands.
Value *emit_arith(Builder *builder, const char *name, Value *lhs, Value *rhs);
Value *emit_select(Builder *builder, Value *condition, Value *then, Value *otherwise);

// Of two conditions. The first may be NULL, which stands for true.
Value *emit_and(Builder *builder, Value *lhs, Value *rhs);

// An scf.if with empty blocks and no terminators. It has an else block if it has a `result`.
Op *emit_if(Builder *builder, Value *condition, const Type *result);

// These give a builder in the body of a new scf.if, or of a loop from 0 up to `count`.
Builder emit_guarded(Builder *builder, Value *condition);
Builder emit_counted_loop(Builder *builder, Value *count, Value **index);

// An scf.for whose body has its arguments and no ops. `operands` are the two bounds, the step and
// the inits.
Op *emit_for(Builder *builder, Value *const *operands, uint32_t count);

// An scf.while that carries `init` unless that is NULL, with a builder in each of its empty blocks.
Op *emit_while(Builder *builder, Value *init, Builder *test, Builder *body);

// Starts a func.call of a function in the builder's symbol table, with its results. The caller
// extends the one group of operands, and ends the op.
void begin_call(Builder *builder, OpState *state, const Op *callee);

#endif
