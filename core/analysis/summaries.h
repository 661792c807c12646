// What a call of a function does with its arguments, and what its results may be. The buffer graph
// fills a summary in for buffers, and the in-place analysis fills one in for tensors.
#ifndef BUFD_CORE_ANALYSIS_SUMMARIES_H
#define BUFD_CORE_ANALYSIS_SUMMARIES_H

#include "core/analysis/fates.h"
#include "core/ir/call_graph.h"
#include "core/ir/effects.h"

// Facts that deallocation leaves in the IR. docs/passes/buffer-deallocation-pipeline.md has them.
#define DEALLOCATED_ATTRIBUTE "bufd.deallocated"
#define OWNED_ATTRIBUTE "bufd.owned"
#define RETURNS_OWNERSHIP_ATTRIBUTE "bufd.returns_ownership"
#define LEDGER_ATTRIBUTE "bufd.ledger"
#define COLLECTOR_ATTRIBUTE "bufd.collector"
#define POOL_ATTRIBUTE "bufd.pool"
#define MANUAL_ATTRIBUTE "bufferization.manual_deallocation"

// On a copy of what may be a caller's memory, so that a task may use it after the function returns.
#define STANDS_IN_ATTRIBUTE "bufd.stands_in"

static inline bool function_is_deallocated(const Op *function) {
  return op_attribute(function, DEALLOCATED_ATTRIBUTE);
}

enum { NO_INDEX = -1 };

// An argument or a result.
typedef struct Twin {
  enum { TWIN_NONE, TWIN_ARGUMENT, TWIN_RESULT } kind;
  uint32_t index;
} Twin;

typedef struct ArgumentSummary {
  Fates fates;
  int32_t group; // The first result that may be in the same allocation, or NO_INDEX.
  Holds holds;
  // Of one that is no buffer: what becomes of a buffer that it leads to, beyond what the types of
  // the call show. That is FATE_ESCAPED, or FATE_UNFINISHED with FATES_STARTED.
  Fates as_handle;
} ArgumentSummary;

typedef struct ResultSummary {
  Origins origins; // One that is no buffer has ORIGIN_MEMORY if it may give access to one.
  Fates fates;     // How the function has kept it.
  int32_t group;   // The first result that may be in the same allocation, which may be itself.
  Twin same;       // What it always is, but for casts. A result is an earlier one.
  Twin base;       // In whose allocation it always lies.
  Holds holds;

  bool has_company; // Its group has another result.
  bool is_pooled;   // It may be a leftover, so all that it may be will be in the caller's pool.
} ResultSummary;

typedef struct Summary {
  ArgumentSummary *arguments;
  ResultSummary *results;
  uint32_t argument_count, result_count;
  Fates contents; // Of the buffers that its arguments and results hold.
  Effects
      effects; // On memory that no argument leads to. With EFFECT_UNKNOWN, it runs unknown code.
  // It leaves allocations of its own with FATE_KEPT_BY_CALLER or FATE_UNFINISHED, or with
  // FATE_RETURNED_INDIRECTLY if only its results lead to them.
  Fates leftovers;
  // Of the globals, unknown buffers and shifted views that it may leave in its caller's memory. An
  // allocation that no pool could take has ORIGIN_UNTRACED.
  Origins added_contents;
  bool has_lending_body; // Of an indirect call: FATE_LENT is true of some function in the module
                         // too.
  bool is_declared;      // Nothing is known of its body.
} Summary;

// For an operand of a call. The function value of an indirect one is no argument, and nothing
// becomes of it.
static inline ArgumentSummary summary_argument_of(const Summary *callee, const Use *use) {
  uint32_t first = use->op->operand_count - callee->argument_count;
  return use_index(use) < first ? (ArgumentSummary){0} : callee->arguments[use_index(use) - first];
}

static inline bool type_returns_buffers(const Type *function) {
  for (uint32_t i = 0; i < function->results.count; i++)
    if (type_is_buffer(function->results.items[i]))
      return true;
  return false;
}

static inline bool type_returns_tensors(const Type *function) {
  for (uint32_t i = 0; i < function->results.count; i++)
    if (type_is_tensor_like(function->results.items[i]))
      return true;
  return false;
}

// Of a function of this type that does nothing, and returns nothing that is known.
Summary *summary_new(Arena *arena, const Type *type);

// Puts two results in one group, and tells whether they were apart.
bool summary_join_results(Summary *summary, int32_t a, int32_t b);

// Notes that the argument may be in the result's allocation, and tells whether that is new.
bool summary_join_argument(Summary *summary, uint32_t argument, int32_t result);

// Makes each `group` name the first of its results again, after joins.
void summary_settle_groups(Summary *summary);

// Of a function with no body, or of an indirect call if `function` is NULL. It may keep and return
// every argument, unless an attribute says otherwise. It frees none.
Summary *summary_of_declaration(Arena *arena, const Op *function, const Type *type);

// An attribute of an argument, or NULL.
const Attr *function_argument_attr(const Op *function, uint32_t argument, const char *name);

// The summaries of a module's functions on buffers. They are on the main arena, so they outlast
// the graphs that they came from.
typedef struct Summaries {
  Context *ctx;
  SymbolTables symbols;
  PtrMap by_function;
  PtrMap declared; // By function, or for indirect calls by type.
  PtrMap cloning;  // Functions that will clone each result which they do not own.
  PtrMap pooling;  // Functions that will put their leftovers into a caller's pool.
  // Ops whose allocations a pool may take, though the program frees some, and their symbol tables.
  PtrMap watched;
  // Ops whose allocations were known to reach a free when those were chosen. Pooled results are
  // loaded from memory, so others may seem to later, and are watched too.
  PtrMap surveyed;
  PtrMap scanned;      // Globals whose buffers a collector frees, once they no longer hold them.
  bool follows_shifts; // A ledger will know an allocation by any address in it.
  PtrMap adopted; // Manual allocations that a graph has seen returned. A clone may replace them.
  enum { FREES_UNASKED, FREES_NONE, FREES_SOME } frees; // See module_frees.
  bool has_concurrent_calls;                            // Some function may run beside other code.
  bool tags_are_idle; // No transfer is open when a function is called or returns.
} Summaries;

static inline Summaries summaries_new(Context *ctx) {
  return (Summaries){ctx, {ctx, &ctx->arena}};
}

// Summarizes each function that is called in the module around the roots, which are in the order of
// the text. It numbers them.
void summarize_callees(Summaries *summaries, Op *const *roots, uint32_t count);

// Whether any op of the outermost module around `op` frees a buffer. It looks only once.
bool module_frees(Summaries *summaries, Op *op);

// Summarizes these, whose callees come before them or are among them.
void summarize_group(Summaries *summaries, const CallGroup *group);

// For a function that has gained a last argument, which it neither keeps nor returns.
void summary_append_argument(Summaries *summaries, const Op *function, Fates fates);

// NULL if it has not been summarized.
static inline const Summary *summary_of(const Summaries *summaries, const Op *function) {
  return ptr_map_get(&summaries->by_function, function);
}

// Of a direct or indirect call, and NULL for any other op. A callee that has not been summarized
// may keep every argument for good.
const Summary *summary_of_call(Summaries *summaries, const Op *op);

#endif
