// The one alias analysis on buffers: what each value of a function may be, and what becomes of it.
// Nodes are values, and an edge leads from a buffer to what it may become or be reached through.
//
//   %a = memref.alloc()                    %a --view--> %v --memory--> (contents of %box)
//   %v = memref.subview %a                                                |memory     |holder
//   memref.store %v, %box[]                                               v           v
//   %w = memref.load %box[]                                               %w         %box
//
// Origins spread along the edges and fates against them, so a write through %w is a fate of %a, and
// %a is in use for as long as %box is. Calls follow their callees' summaries.
//
// A graph takes near-linear time, is on the scratch arena, and describes the IR as it was.
#ifndef BUFD_CORE_ANALYSIS_BUFFER_GRAPH_H
#define BUFD_CORE_ANALYSIS_BUFFER_GRAPH_H

#include "core/analysis/order.h"
#include "core/analysis/summaries.h"

typedef struct BufferNode BufferNode;

typedef enum EdgeKind {
  EDGE_VIEW,    // The target is certain to lie in the source's allocation.
  EDGE_HANDOFF, // Control flow hands the source on.
  EDGE_EXIT,    // From a loop's block argument to the result that is handed the same values.
  EDGE_CHOICE,  // The target may be the source, as after a select or a call.
  EDGE_MEMORY,  // Into the contents of a buffer, or out of them.
  EDGE_HANDLE,  // The target is an address, a tensor or a token that leads to the source, or comes
                // of one.
  EDGE_HOLDER,  // From contents to a buffer that has them.
} EdgeKind;

typedef struct Edge {
  BufferNode *from, *to;
  struct Edge *next_source, *next_target;
  Use *use; // The operand of a handoff, and otherwise NULL.
  uint32_t index;
  uint32_t successor; // Of a handoff.
  EdgeKind kind;
  Marks view; // Of a view: MARK_SAME, MARK_RESHAPED or MARK_SLICED, if it is one of those.
} Edge;

// Whether both ends are one allocation by way of values alone, with no memory or handle between.
static inline bool edge_is_direct(const Edge *edge) {
  return edge->kind <= EDGE_CHOICE;
}

struct BufferNode {
  Value *value; // NULL for a junction, which keeps the edges of an op linear, and for contents.
  Op *op;       // That defines it or that it is a junction of, if any.
  Edge *sources, *targets;
  BufferNode *viewed; // What views lead back to, or else itself.
  Op *first_escape;   // The first of its users after which more than its views may lead to it.
  Position defined;
  uint32_t index;
  Origins origins;
  Fates fates;
  bool is_new; // Memory is allocated for it, or its callee may have done that.

  bool is_manual;         // Of a new one: the program says that it sees to all its frees.
  bool is_returned;       // A return gives it or a view of it.
  bool is_pooled;         // A pool owns it, so what it becomes is no allocation for anyone to free.
  bool may_be_given_back; // Of a result: it may be an operand that the callee may free.
  bool is_watched;        // The program may free it, and a pool sees to it if it does not.
  bool is_shift;          // Its own op may have shifted it.
  bool is_disguise;       // That, and no ledger would know its allocation by its address.
  bool is_claimed;        // It might have been given back, but nothing else needs that operand.
  bool is_opaque;         // Control flow that is not known may hand a buffer to it.
  bool is_address;  // Of a handle: integers that are computed from it may lead to the buffer too.
  bool is_boxed;    // Of a leader: it is stored in a buffer, or loaded from one.
  bool is_unpacked; // Of contents: their holder came out of a handle.
  Holds holds;      // Besides what its type shows.

  // Values that may be one allocation form a class. Ask through class_of_node.
  BufferNode *leader, *next_member;
  BufferNode *contents;  // Of a leader: what the buffers of its class hold, or NULL.
  Origins class_origins; // Of a leader: those of all members.
  Fates class_fates;
};

typedef VEC(BufferNode *) BufferNodeVec;

// An op's use of a node.
typedef struct BufferUse {
  BufferNode *node;
  Op *op;
  Use *operand; // NULL where the op reaches the buffer without naming it, as a wait does.
  Marks marks;  // For a call or unknown code too.
} BufferUse;

typedef struct BufferGraph {
  Context *ctx;
  Order *order;
  Summaries *summaries;
  BufferNode **of_value; // By id.
  BufferNodeVec nodes;   // By index.
  BufferNodeVec defined; // Buffers and junctions, in order. Handles and contents are left out.
  VEC(Edge *) edges;     // By index. Direct ones are in the order of their ops.
  VEC(BufferUse) uses;   // Those of buffers are in order, and come before those of handles.
  uint32_t buffer_use_count;
  OpVec returns;
  OpVec calls; // Direct and indirect, in order.
  BufferNodeVec
      leftovers; // For each call that leaves allocations, a junction that stands for them.
  BufferNode *callers_contents; // What the arguments hold. May be NULL.

  // Sorted positions of the ops that may reach memory which they do not name: what unknown code has
  // kept, and for the second also globals.
  IndexVec unknown_accesses, unnamed_writes;
  Effects effects;          // As in a summary.
  bool has_untracked_task;  // One that gives no token.
  bool uses_in_terminators; // A buffer is used in a region of a terminator.
  Fates all_fates;
  Origins all_origins;
  struct WriteIndex *writes;
} BufferGraph;

BufferGraph *buffer_graph(Summaries *summaries, Order *order);

// NULL for a value that neither is a buffer nor leads to one, or that was made later.
static inline BufferNode *buffer_node(const BufferGraph *graph, const Value *value) {
  return value->id < graph->order->counts.values ? graph->of_value[value->id] : NULL;
}

// The leader of the node's class.
BufferNode *class_of_node(const BufferNode *node);

// Whether its elements are buffers.
static inline bool type_holds_buffers(const Type *type) {
  return type_is_memref(type) && type_is_buffer(type->element);
}

static inline bool type_is_bytes(const Type *type) {
  return type_is_memref(type) && type->element->kind == TYPE_INTEGER && type->element->width == 8;
}

// graph_ops.c: whether a view that it gives may have another aligned pointer than its operand.
bool op_shifts_view(const Op *op);

// graph_ops.c: whether the first block of one of its regions takes a buffer.
bool op_gives_buffers_to_regions(const Op *op);

// How many loads lead from it to a buffer that holds none.
static inline uint32_t levels_of_buffers(const Type *type) {
  uint32_t levels = 0;
  for (; type_holds_buffers(type); type = type->element)
    levels++;
  return levels;
}

static inline bool type_can_be_address(const Type *type) {
  type = type_element_or_self(type);
  return type->kind == TYPE_INDEX || (type->kind == TYPE_INTEGER && type->width >= 32);
}

static inline bool node_is_contents(const BufferNode *node) {
  return !node->value && !node->op;
}

static inline Holds node_holds(const BufferNode *node) {
  const Type *type = node->value ? node->value->type : NULL;
  if (!type || !type_is_buffer(type) || !class_of_node(node)->contents)
    return 0;
  return node->holds | (!type_is_memref(type) || type_holds_buffers(type) ? HOLDS_BUFFERS : 0);
}

// The loop's block argument that is handed the same values as this result, or NULL.
BufferNode *node_carried(const BufferNode *result);

// Whether the edge hands a buffer to a later iteration.
bool edge_leads_back(const BufferGraph *graph, const Edge *edge);

// The origins that pass on to what the node becomes.
static inline Origins node_passed_origins(const BufferNode *node, Origins origins) {
  bool has_escaped = node->is_new && (node->fates & FATE_ESCAPED);
  return node->is_pooled || has_escaped ? origins & ~(Origins)ORIGIN_HEAP : origins;
}

// Whether other functions or unknown code may have the buffer under another name.
static inline bool node_is_outside(const BufferNode *node) {
  const BufferNode *leader = class_of_node(node);
  return (leader->class_origins & ORIGINS_OUTSIDE) ||
         (leader->class_fates & (FATES_UNSEEN | FATE_KEPT_BY_CALLER));
}

// Whether the buffer may be one that the function could not give to a caller to free. It can give
// back an argument that it may free itself, since it has taken that over.
static inline bool node_may_be_borrowed(const BufferNode *node) {
  return node->origins & ORIGIN_BORROWED;
}

// Whether it is no buffer at all, as on a path that has no result to give.
static inline bool node_is_poison(const BufferNode *node) {
  return node->value && node->op && op_is(node->op, "ub.poison");
}

// Whether an earlier deallocation has settled who frees this allocation when it is returned.
static inline bool node_return_is_settled(const BufferGraph *graph, const BufferNode *node) {
  return (node->fates & FATE_RETURNED) && function_is_deallocated(graph->order->root);
}

// Whether another result of the node's call may be the same allocation.
static inline bool node_has_company(const BufferGraph *graph, const BufferNode *node) {
  const Summary *summary =
      node->value && node->op ? summary_of_call(graph->summaries, node->op) : NULL;
  return summary && summary->results[node->value->index].has_company;
}

// Whether the function has one return, which gives this allocation or a view of it.
static inline bool node_is_always_returned(const BufferGraph *graph, const BufferNode *node) {
  return graph->returns.count == 1 && node->is_returned &&
         !order_cycle_after(block_order(graph->order, node->op->block), 0);
}

// Whether callers see to this allocation as a result. One that is watched or has company needs a
// pool.
static inline bool node_goes_to_caller(const BufferGraph *graph, const BufferNode *node) {
  return node_return_is_settled(graph, node) ||
         (node_is_always_returned(graph, node) && !node->is_watched &&
          !node_has_company(graph, node));
}

// The last op that may reach the buffer through what unknown code, a task or a transfer has kept,
// or 0 if none follows its definition.
Position last_unknown_access(const BufferGraph *graph, const BufferNode *node);

// summary_of_body.c: on the scratch arena, by what is known of its callees so far.
Summary *summarize_body(Summaries *summaries, Op *function, bool finds_twins);

// handle_arguments.c: fills in `as_handle` for the graph's function, whose summary has all else.
void summarize_handles(const BufferGraph *graph, Summary *summary);

// fates.c
bool has_dialect_type(Types types);

// transfers.c: whether it is certain that no transfer is open when a function under the root is
// called or returns. A wait is then for a transfer of its own function.
bool tags_are_idle_at_calls(SymbolTables *symbols, Op *root);

// propagate.c

typedef enum Direction { TO_TARGETS, TO_SOURCES } Direction;

// The flags that cross an edge, given those at the end that they come from.
typedef uint32_t EdgeFilter(const Edge *edge, uint32_t flags);

// Spreads flags, which are by node index, until each node has all that reach it.
void graph_spread_flags(const BufferGraph *graph, uint32_t *flags, Direction direction,
                        EdgeFilter *filter);

// Spreads just the flags of one node, which has gained some.
void graph_spread_from(const BufferGraph *graph, uint32_t *flags, BufferNode *node,
                       Direction direction, EdgeFilter *filter);

// Gives each node the latest or the earliest of the positions that reach it, along the edges that
// the filter lets any flag cross. Positions are by node index, and 0 stands for none.
typedef enum Extreme { EARLIEST, LATEST } Extreme;
void graph_spread_positions(const BufferGraph *graph, Position *positions, Direction direction,
                            Extreme extreme, EdgeFilter *filter);

// The last takes all but those from contents to their holders.
EdgeFilter along_any_edge, along_direct_edges, along_values;

// By node index, the node that each is certain to come from on every path: through control flow,
// and through the views of these kinds, or all views for MARK_VIEWED. Where there is none, or it
// is defined in a region that the node is outside of, that is the node itself.
BufferNode **graph_find_roots(const BufferGraph *graph, Marks views);

// writes.c

// Which writes count, besides those through the buffer's own class. Each includes those before it.
typedef enum Aliases {
  ALIASES_NAMED,      // Those of the module's own code to globals and to what it loads or is given.
  ALIASES_IN_SIGHT,   // Those through arguments.
  ALIASES_RESTRICTED, // Those of unknown code.
  ALIASES_ALL,        // All others, such as those to a buffer that an op calls `restrict`.
} Aliases;

// Whether other code may change the buffer. What has only a tensor of it cannot.
static inline bool node_is_let_out(const BufferNode *node) {
  const BufferNode *leader = class_of_node(node);
  return (leader->class_origins & ORIGINS_OUTSIDE) || (leader->class_fates & FATE_LET_OUT);
}

// The last op that starts in the interval and may write or free the node's memory, or NULL. With no
// node, that is the memory of globals and of unknown code. The first call takes near-linear time,
// and each later one logarithmic time.
Op *graph_last_write(BufferGraph *graph, const BufferNode *node, Interval interval,
                     Aliases aliases);

#endif
