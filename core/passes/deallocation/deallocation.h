// What the stages of deallocation share. docs/passes/buffer-deallocation-pipeline.md has the
// method.
#ifndef BUFD_CORE_PASSES_DEALLOCATION_DEALLOCATION_H
#define BUFD_CORE_PASSES_DEALLOCATION_DEALLOCATION_H

#include "core/analysis/lifetimes.h"
#include "core/ir/build.h"

// How a function and its callers share out the freeing, where that is not MLIR's contract.
typedef struct Contract {
  bool keeps_views; // It returns what it does not own as it is, rather than a clone.
  bool gains_flags; // With each buffer, it will return whether the caller must free that.
  bool takes_pools; // It puts what outlives it into pools that its callers pass.
  bool is_addressed;
  const OpInfo *call; // Of an op that calls it, or NULL if none does.
} Contract;

typedef struct Deallocation {
  Context *ctx;
  Summaries summaries;
  OpVec functions;    // Those with a body in the roots, callees first.
  PtrMap contracts;   // By function, for just those.
  TypeVec pool_types; // A function that takes pools takes one for each, with its lock.

} Deallocation;

// NULL for a function outside the roots, or with no body.
static inline Contract *contract_of(const Deallocation *pass, const Op *function) {
  return function ? ptr_map_get(&pass->contracts, function) : NULL;
}

// On the scratch arena. It erases the blocks that cannot be reached.
static inline BufferGraph *graph_of_function(Deallocation *pass, Op *function) {
  return buffer_graph(&pass->summaries, order_of(pass->ctx, function, UNREACHABLE_ERASED));
}

// Whether the node is an allocation that the program leaves to this pass, as far as it shows.
static inline bool node_needs_free(const BufferNode *node) {
  return node->is_new && (node->origins & ORIGIN_HEAP) &&
         !(node->fates & (FATE_FREED | FATE_ESCAPED | FATE_RETURNED_AS_TENSOR)) &&
         !op_attribute(node->op, MANUAL_ATTRIBUTE);
}

// contracts.c: fills in the functions and their contracts, changes signatures to match, and leaves
// summaries that say what each function will do once it has been deallocated.
void settle_contracts(Deallocation *pass, Op *const *roots, uint32_t count, bool returns_flags);

// pools.c

// Adds the types of what the function leaves to its callers to `pool_types`.
void note_pool_types(Deallocation *pass, const BufferGraph *graph);

// Whether the caller can free what a call leaves, or have its own caller do that.
bool leftover_can_be_pooled(const BufferNode *leftover, const Contract *caller);

// Puts each allocation into a pool if no value could own it for as long as it can be reached, or
// if `forced` has a flag for the leader of its class. Passes pools to the calls that take them.
// Tells whether it changed anything.
bool pool_buffers(Deallocation *pass, const Lifetimes *lifetimes, const bool *forced,
                  bool passes_pools);

// frees.c

// A clone of a result, with the reason why the function cannot return the buffer itself.
Value *clone_result(Builder builder, Value *buffer, const char *reason);

// expand_realloc.c
OpVec find_reallocs(Context *ctx, Op *const *roots, uint32_t count);
void expand_realloc(Context *ctx, Op *realloc, bool frees_old);

#endif
