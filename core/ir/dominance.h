// The control-flow graph of one region and its dominator tree, built in near-linear time on the
// scratch arena.
#ifndef BUFD_CORE_IR_DOMINANCE_H
#define BUFD_CORE_IR_DOMINANCE_H

#include "core/ir/op.h"

typedef struct FlowNode {
  Block *block;
  VEC(struct FlowNode *) predecessors; // One for each edge, from reachable blocks only.
  struct FlowNode *dominator;          // The immediate one. NULL for the entry, or if unreachable.
  bool reachable;
  uint32_t block_id; // As it was when the graph was built. Reading it spares fetching the block.
  uint32_t order;    // The place in FlowGraph.nodes.
  uint32_t tree_first, tree_last; // Its subtree of the dominator tree, in pre-order numbers.
} FlowNode;

typedef struct FlowGraph {
  // Reachable blocks in reverse post-order, then the others as the region has them.
  FlowNode **nodes;
  uint32_t count, reachable_count;
  FlowNode **by_position; // Of their blocks.
} FlowGraph;

// Once a region's blocks have changed, a new graph of it ends the use of flow_node on older ones.
FlowGraph *flow_graph(Context *ctx, const Region *region);
FlowNode *flow_node(const FlowGraph *graph, const Block *block);

// Their nodes stay, at the end of `nodes`.
void flow_erase_unreachable(const FlowGraph *graph);

// For a loop that reads the blocks, and their last ops, in the order of `nodes`.
PREFETCHER void flow_look_ahead(const FlowGraph *graph, uint32_t order) {
  enum { LEAD = 8 };
  if (graph->reachable_count - order <= 2 * LEAD)
    return;
  __builtin_prefetch(&graph->nodes[order + 2 * LEAD]->block->region);
  __builtin_prefetch(&graph->nodes[order + 2 * LEAD]->block->position);
  op_prefetch(graph->nodes[order + LEAD]->block->last);
}

// A block dominates itself, and every block dominates an unreachable one.
bool flow_dominates(const FlowNode *a, const FlowNode *b);

#endif
