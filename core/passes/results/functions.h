// What is known of the buffers that functions return. Everything is on the scratch arena, and
// describes the IR as it was before any signature changed.
#ifndef BUFD_CORE_PASSES_RESULTS_FUNCTIONS_H
#define BUFD_CORE_PASSES_RESULTS_FUNCTIONS_H

#include "core/analysis/lifetimes.h"
#include "core/ir/walk.h"
#include "core/passes/results/formula.h"

// Why a copy of a buffer may fail, or behave otherwise than the buffer.
typedef uint32_t Hazards;
enum {
  HAZARD_INVALID = 1 << 0,   // It may be poison, freed, or loaded from a place that is not set.
  HAZARD_IRREGULAR = 1 << 1, // It may overlap itself, or reach past its allocation.
  HAZARD_INDIRECT = 1 << 2,  // It may come from an indirect call. See Functions.indirect.
  HAZARDS_OWN = (1 << 3) - 1,
};

// Each higher bit says that the buffer may be one argument of its function, and so have the hazards
// that callers give that. The last stands for all further arguments too.
enum { ARGUMENT_SLOTS = 29 };

static inline uint32_t argument_slot(uint32_t argument) {
  return argument < ARGUMENT_SLOTS ? argument : ARGUMENT_SLOTS - 1;
}

static inline Hazards hazard_of_slot(uint32_t slot) {
  return (Hazards)(HAZARDS_OWN + 1) << slot;
}

typedef struct Result {
  Twin twin;             // At every return it is that argument or earlier result, but for casts.
  const Formula **sizes; // Of its dynamic dimensions, by dimension. May be NULL.
  int64_t alignment;     // The most that an allocation of it asks for.
  Hazards hazards;
  bool shares_with_result; // It may be in the allocation of another.
  bool sharing_shows;      // A caller could tell it from a copy.
  bool is_widened;         // See FATE_WIDENED.
  bool is_whole;           // It is all of a new allocation that has no layout.
  bool may_be_in_flight;   // Other code may be writing it when the function returns.
  bool is_freed;           // Callers free it, if it is theirs.
  bool has_freeing_caller; // Some caller frees buffers, so it would not free a new one.
  bool is_removed;         // The pass's decision.
} Result;

typedef struct Function {
  Op *op;
  const Type *type;
  OpVec returns, calls; // `calls` are those to it.
  const Op *other_user; // The first op that names it and is no call.
  Result *results;
  const Summary *summary; // NULL if it has no body, or returns no buffer.
  Hazards given[ARGUMENT_SLOTS];
  bool loses_results; // The pass's decision.
} Function;

typedef struct Functions {
  Context *ctx;
  Summaries summaries;
  CallGroups groups;
  VEC(Function *) all;  // In the order of the text.
  OpVec calls;          // Likewise. Rewriting them in this order moves each use only once.
  PtrMap by_op;         // A function's op and the calls to it give the Function.
  PtrMap replacements;  // What became of the results of rewritten calls.
  Hazards passed;       // Of the operands of all calls.
  Hazards indirect;     // Of the results of all functions whose address is taken.
  bool frees_arguments; // Some function may free what it is given.
  bool has_detached;    // Some buffer may be left to a task or a transfer.
} Functions;

typedef bool IsCandidate(Context *ctx, const Op *function, const void *options);

// Finds summaries and twins too. If no candidate returns a buffer it gives false instead, and the
// pass has nothing to do.
bool functions_collect(Functions *functions, Context *ctx, Op *root, IsCandidate *is_candidate,
                       const void *options);

// The function of a function's op or of a call. NULL for other ops, and for functions outside.
static inline Function *function_of(const Functions *functions, const Op *op) {
  return op_has(op, OP_FUNCTION | OP_CALL) ? ptr_map_get(&functions->by_op, op) : NULL;
}

// hazards.c: by node index, given those of the callees' results.
Hazards *find_hazards(const Functions *functions, const Lifetimes *lifetimes);

// Puts what the function has been given in the place of the bits of its arguments.
Hazards hazards_in(const Function *function, Hazards hazards);

// sizes.c: fills in the sizes of the function's results, given those of its callees.
void find_result_sizes(const Functions *functions, Formulas *formulas, Function *function,
                       const BufferGraph *graph);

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
