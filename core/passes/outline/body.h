// What outlining knows of the ops directly in one function's body.
#ifndef BUFD_CORE_PASSES_OUTLINE_BODY_H
#define BUFD_CORE_PASSES_OUTLINE_BODY_H

#include "core/ir/dominance.h"
#include "core/passes/tensor_sharing.h"

// The ops that a clone may not pass. A tensor that lies in memory which the program can change must
// be read before that is written or freed, and a buffer's sizes before it is freed.
typedef enum Barrier { BARRIER_NONE, BARRIER_FREE, BARRIER_WRITE, BARRIER_COUNT } Barrier;

typedef struct OpFacts {
  bool is_node;
  bool is_producer;  // No node, no terminator and no effects: it can be erased.
  bool is_cloned;    // A producer that nodes take a clone of, rather than its results.
  bool follows_node; // It uses a node's result, perhaps through producers.
  uint32_t weight;   // The ops that cloning it may bring along, itself included.
  bool reachable;
  Barrier barrier;
  uint32_t last_barriers[BARRIER_COUNT]; // Of each kind, the id of the last before the op.
  // The id of the last op in its block that it must follow: its own, if it cannot run earlier.
  uint32_t earliest;
  uint32_t number; // A node's place in Body.nodes.
  uint32_t clone_count;
  Loc *cloned_for; // Of a named producer: where the first nodes that took a clone were.
} OpFacts;

// Lives on the scratch arena. The function's numbering must not change while it is in use.
typedef struct Body {
  Context *ctx;
  const Region *region;
  const FlowGraph *graph;
  bool named_ops;
  OpVec nodes;           // In the order of the text.
  OpVec named_producers; // Those that `named_ops` would make nodes.
  OpFacts *facts;        // By id. Ops that are made later share the zeroed entry 0.
  const SharedBuffer *buffers;
} Body;

// Returns false, and leaves the rest of `body` unset, if the function has no nodes.
bool body_analyze(Body *body, Context *ctx, Op *function, bool named_ops);

// Whether a clone of the op gives the same results in the place of `node`.
bool body_can_clone(const Body *body, const Op *producer, const Op *node);

// Whether a value that an op in the node's block uses can already be had where the node is.
bool body_is_available(const Body *body, const Value *value, const Op *node);

// Counts a producer's clone in the function of `node`.
void body_note_clone(const Body *body, const Op *producer, const Op *node);

// After the last dead producers are gone: one warning for each named op that now runs twice or
// more.
void body_warn_of_clones(const Body *body);

void body_erase_dead_producers(const Body *body);

#endif
