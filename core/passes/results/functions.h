// What is known of the buffers that functions return. Everything is on the scratch arena, and
// describes the IR as it was before any signature changed.
#ifndef BUFD_CORE_PASSES_RESULTS_FUNCTIONS_H
#define BUFD_CORE_PASSES_RESULTS_FUNCTIONS_H

#include "core/ir/call_graph.h"
#include "core/ir/walk.h"
#include "core/passes/results/formula.h"

// What may be true of a buffer.
typedef uint32_t Sharing;
enum {
  SHARED_WITH_ARGUMENT = 1 << 0,
  SHARED_WITH_RESULT = 1 << 1,
  SHARED_WITH_MEMORY = 1 << 2, // A global that can change, or a buffer kept in another.
  BORROWED = 1 << 3,           // Not from an allocation that the function could free.
  WRITTEN = 1 << 4,
  FREED = 1 << 5,
  HANDED_ON = 1 << 6, // To a block or a region's op.
  RETURNED = 1 << 7,
  SHARED = SHARED_WITH_ARGUMENT | SHARED_WITH_RESULT | SHARED_WITH_MEMORY,
};

typedef enum Twin { TWIN_NONE, TWIN_ARGUMENT, TWIN_RESULT } Twin;

typedef struct Result {
  // From functions_find_origins.
  Twin twin; // At every return it is argument or earlier result `twin_index`, but for casts.
  uint32_t twin_index;
  const Formula **sizes; // Of its dynamic dimensions, by dimension. May be NULL.
  int64_t alignment;     // The most that an allocation of it asks for.

  // From functions_find_sharing.
  Sharing sharing;
  bool sharing_shows;   // A caller could tell it from a copy.
  bool caller_may_free; // Or returns it.

  bool is_removed; // The pass's decision.
} Result;

typedef struct Function {
  Op *op;
  const Type *type;
  OpVec returns, calls; // `calls` are those to it.
  const Op *other_user; // The first op that names it and is no call.
  Result *results;
  Sharing *arguments;
  bool has_origins;
  bool loses_results; // The pass's decision.
} Function;

// A value is its `source`, seen through casts and perhaps reshapes that keep the elements' order.
typedef struct Origin {
  Value *source;
  bool reshaped;
} Origin;

typedef struct Functions {
  Context *ctx;
  SymbolTables symbols;
  CallGroups groups;
  VEC(Function *) all; // In the order of the text.
  OpVec calls;         // Likewise. Rewriting them in this order moves each use only once.
  PtrMap by_op;        // A function's op and the calls to it give the Function.
  IrCounts counts;
  bool frees;                 // Some op frees a buffer, or deallocation is known to have run.
  Origin *origins;            // By value id.
  struct AliasClass *classes; // Likewise.
  PtrMap replacements;        // What became of the results of rewritten calls.
} Functions;

// Numbers `root`.
void functions_collect(Functions *functions, Context *ctx, Op *root);

// The function of a function's op or of a call. NULL for other ops, and for functions outside.
static inline Function *function_of(const Functions *functions, const Op *op) {
  return op_has(op, OP_FUNCTION | OP_CALL) ? ptr_map_get(&functions->by_op, op) : NULL;
}

void functions_find_origins(Functions *functions, bool with_sizes);
Origin buffer_origin(const Functions *functions, Value *buffer);

// After functions_find_origins.
void functions_find_sharing(Functions *functions);
Sharing buffer_sharing(const Functions *functions, const Value *buffer);

// The rest removes the results that are marked.

// Replaces a call. `buffers` has an entry for each result; those that are not NULL become operands.
// The uses of a removed result go to its twin, or else to its buffer. Returns the new call.
Op *remove_call_results(Functions *functions, Op *call, Value *const *buffers);

// Changes the type, its attributes and the returns. With `to_arguments`, removed results are added
// to the inputs, and gain the unit attribute `mark` unless that is NULL; the caller adds the block
// arguments.
void remove_function_results(Context *ctx, const Function *function, bool to_arguments,
                             const char *mark);

#endif
