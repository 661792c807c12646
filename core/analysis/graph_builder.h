// What the files that build a buffer graph share.
#ifndef BUFD_CORE_ANALYSIS_GRAPH_BUILDER_H
#define BUFD_CORE_ANALYSIS_GRAPH_BUILDER_H

#include "core/analysis/buffer_graph.h"
#include "core/support/slab.h"

typedef struct Holder {
  BufferNode *node;
  Holds holds;
} Holder;

typedef struct Detached {
  BufferNode *node;
  Op *op;
  Fates started; // Those of FATES_STARTED that it has if nothing waits.
} Detached;

typedef struct GraphBuilder {
  BufferGraph *graph;
  Arena *arena;
  Slab node_slab, edge_slab;
  PtrMap junctions;  // By op with regions.
  PtrMap globals;    // The first node of each.
  HashSet transfers; // Those that nothing has waited for yet.
  VEC(struct Transfer *) all_transfers;
  PtrMap transfers_by_block; // The last of each.
  VEC(Detached) detached;
  PtrMap task_waits; // By block, the last op that waits for all tasks.
  IndexVec waits;    // The positions of the ops outside tasks that may wait for one.
  PtrMap awaited; // The transfers that no caller could wait for, but a loop's next iteration may.
  bool has_contents;

  VEC(Holder) holders; // Their types do not show that they have contents.

  BufferNodeVec handles; // Their uses have yet to be followed. Buffers that hold some are here too.
  PtrMap handle_junctions[2]; // By whether they are for addresses, then by op.
} GraphBuilder;

// buffer_graph.c

BufferNode *new_node(GraphBuilder *builder, Value *value, Op *op);
Edge *add_edge(GraphBuilder *builder, BufferNode *from, BufferNode *to, EdgeKind kind);
void add_use(GraphBuilder *builder, BufferNode *node, Op *op, Use *operand, Marks marks);

void add_view(GraphBuilder *builder, BufferNode *source, BufferNode *view, Marks kind);
BufferNode *new_junction(GraphBuilder *builder, Op *op);

// Just the edge: it joins no classes and adds no fate.
Edge *link_nodes(GraphBuilder *builder, BufferNode *from, BufferNode *to, EdgeKind kind);

// Where both classes have contents, each of those becomes the other, and so on downwards.
void unite(GraphBuilder *builder, BufferNode *a, BufferNode *b);
void share_contents(GraphBuilder *builder, BufferNode *holder, BufferNode *contents);

// It stands for all that passes through an op whose regions hand on in no way that is known. A
// terminator with regions, such as scf.reduce, shares that of the op which it ends.
BufferNode *junction_of(GraphBuilder *builder, Op *op);

// NULL unless the value is a buffer. It need not have been defined yet.
BufferNode *node_for(GraphBuilder *builder, Value *value);

// What the buffers of the node's class hold.
BufferNode *contents_of(GraphBuilder *builder, BufferNode *node);

// Before origins and fates have been spread: whether a caller may have a buffer of the node's
// class.
static inline bool node_may_be_callers(const BufferNode *node) {
  return (node->origins & ORIGINS_OUTSIDE) ||
         (node->fates & (FATE_RETURNED | FATE_HELD | FATE_KEPT_BY_CALLER | FATE_ESCAPED));
}

// graph_calls.c: the call may have gained results that are no buffers since its callee was
// summarized.
void follow_call(GraphBuilder *builder, Op *op, const Summary *summary);

// graph_ops.c

// The contents that the op moves buffers through, or NULL. An op that accesses buffers of buffers
// may move any of their elements to any other, whatever it marks.
BufferNode *contents_accessed(GraphBuilder *builder, Op *op, const Marks *marks);
void follow_operands(GraphBuilder *builder, Op *op, const Marks *marks, BufferNode *contents);
void follow_results(GraphBuilder *builder, Op *op, BufferNode *contents);

// fates.c
void find_origins_and_fates(GraphBuilder *builder);

// handles.c

// The op's results that are no buffers may lead to `source`; integers only with `as_address`.
void expose(GraphBuilder *builder, BufferNode *source, Op *op, bool as_address);

// Buffers or handles may be stored in this buffer, whatever its type says.
void note_holder(GraphBuilder *builder, BufferNode *holder, Holds holds);

// The result of a call may lead to `source`.
void expose_through(GraphBuilder *builder, BufferNode *source, Value *result);

// The op goes on using the node after it ends. Only a handle among its results tells for how long.
void outlast(GraphBuilder *builder, BufferNode *node, Op *op);

// The op leaves the node to any later unknown code. `started` is 0 where that is just the worst
// case.
void detach(GraphBuilder *builder, BufferNode *node, Op *op, Fates started);

// Notes what the tasks around a use do with a node from outside them.
void capture_in_tasks(GraphBuilder *builder, BufferNode *node, const Op *user);

void follow_handles(GraphBuilder *builder);

// transfers.c

void begin_transfer(GraphBuilder *builder, Op *start);
void end_transfer(GraphBuilder *builder, Op *wait);
void detach_open_transfers(GraphBuilder *builder);

#endif
