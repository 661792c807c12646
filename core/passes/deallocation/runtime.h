// The parts from which pools, ledgers and collectors are written: code that does at run time what
// the pass cannot settle.
#ifndef BUFD_CORE_PASSES_DEALLOCATION_RUNTIME_H
#define BUFD_CORE_PASSES_DEALLOCATION_RUNTIME_H

#include "core/buffers/emit.h"

static inline Value *emit_is(Builder *builder, Value *value, Predicate predicate,
                             int64_t constant) {
  return emit_compare(builder, predicate, value, emit_index(builder, constant));
}

static inline Value *emit_with(Builder *builder, const char *name, Value *value, int64_t constant) {
  return emit_arith(builder, name, value, emit_index(builder, constant));
}

static inline Value *emit_without_lowest_bit(Builder *builder, Value *value) {
  return emit_arith(builder, "arith.andi", value, emit_with(builder, "arith.subi", value, 1));
}

// A spin lock is a word that is 0 while the lock is free.
Value *emit_word(Builder *builder, int64_t value);
void emit_acquire(Builder *builder, Value *lock);
void emit_release(Builder *builder, Value *lock);

// Of state that is kept in a buffer with one dimension.
Value *emit_read(Builder *builder, Value *state, int64_t word);
void emit_write(Builder *builder, Value *state, int64_t word, Value *value);

// These two add a private symbol with an unused name like `name`. `outside` is in a symbol table.

// `type` is the text of a memref. Numbers start as 0, and buffers unset.
Op *emit_runtime_global(SymbolTables *symbols, Builder *outside, const char *name,
                        const char *type);

// Ends `body` with a return of the results. No analysis looks into the function.
Op *emit_runtime_function(SymbolTables *symbols, Builder *outside, const char *name, Builder *body,
                          Value *const *results, uint32_t count);

Op *emit_runtime_call(Builder *builder, const Op *function, Value *const *operands, uint32_t count);

// A buffer of a strided type that has an address on the stack, but no room for its elements. Each
// size that the type leaves open is 0.
Value *emit_placeholder(Builder *builder, const Type *type);

#endif
