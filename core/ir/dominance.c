// Lengauer and Tarjan's algorithm with path compression, written without recursion.
#include "core/ir/dominance.h"

#include <assert.h>

typedef struct Vertex {
  FlowNode node;         // First, so that a node is also its vertex.
  uint32_t number, semi; // In depth-first pre-order: its own, and its semidominator's.
  uint32_t first_successor, successors_end; // Those that the search has yet to take.
  uint32_t subtree_size, next_tree_number;
  struct Vertex *parent, *ancestor, *best;
  struct Vertex *bucket, *next_in_bucket;
} Vertex;

typedef VEC(Vertex *) VertexVec;

FlowNode *flow_node(const FlowGraph *graph, const Block *block) {
  FlowNode *node = block->position < graph->count ? &graph->vertices[block->position].node : NULL;
  return node && node->block == block ? node : NULL;
}

bool flow_dominates(const FlowNode *a, const FlowNode *b) {
  return !b->reachable ||
         (a->reachable && a->tree_first <= b->tree_first && b->tree_first <= a->tree_last);
}

void flow_erase_unreachable(const FlowGraph *graph) {
  for (uint32_t i = graph->reachable_count; i < graph->count; i++) {
    Block *block = graph->nodes[i]->block;
    while (block->last)
      op_erase(block->last);
    block_detach(block);
  }
}

// In the order of the text, which memory follows and the search does not.
static VertexVec list_successors(Context *ctx, const FlowGraph *graph) {
  enum { LEAD = 8 };
  VertexVec successors = {0};
  VEC_RESERVE(&ctx->scratch, &successors, 2 * graph->count);
  for (uint32_t i = 0; i < graph->count; i++) {
    guard_poll(&ctx->guard);
    Vertex *vertex = &graph->vertices[i];
    if (graph->count - i > 2 * LEAD) {
      __builtin_prefetch(&vertex[2 * LEAD].node.block->last);
      __builtin_prefetch(&vertex[2 * LEAD].node.block->position);
      op_prefetch(vertex[LEAD].node.block->last);
    }
    const Op *last = vertex->node.block->last;
    vertex->node.block_id = vertex->node.block->id;
    vertex->first_successor = successors.count;
    for (uint32_t k = 0; last && k < last->successor_count; k++) {
      Vertex *target = (Vertex *)flow_node(graph, last->successors[k]);
      if (target)
        VEC_PUSH(&ctx->scratch, &successors, target);
    }
    vertex->successors_end = successors.count;
  }
  return successors;
}

static void discover(Context *ctx, VertexVec *preorder, Vertex *vertex, Vertex *parent) {
  vertex->node.reachable = true;
  vertex->number = vertex->semi = preorder->count;
  vertex->parent = parent;
  vertex->best = vertex;
  vertex->subtree_size = 1;
  VEC_PUSH(&ctx->scratch, preorder, vertex);
}

// Successors are taken last to first, so that the reversed order follows the text where it can.
static VertexVec search(Context *ctx, FlowGraph *graph, Vertex *entry) {
  VertexVec successors = list_successors(ctx, graph), preorder = {0};
  VEC_RESERVE(&ctx->scratch, &preorder, graph->count);
  uint32_t finished = 0;
  discover(ctx, &preorder, entry, NULL);
  for (Vertex *vertex = entry; vertex;) {
    guard_poll(&ctx->guard);
    if (vertex->successors_end == vertex->first_successor) {
      vertex->node.order = finished++;
      vertex = vertex->parent;
      continue;
    }
    Vertex *target = successors.items[--vertex->successors_end];
    VEC_PUSH(&ctx->scratch, &target->node.predecessors, &vertex->node);
    if (!target->node.reachable) {
      discover(ctx, &preorder, target, vertex);
      vertex = target;
    }
  }
  return preorder;
}

// The vertex with the least semidominator on the forest path above `vertex`.
static Vertex *evaluate(Context *ctx, VertexVec *path, Vertex *vertex) {
  for (Vertex *at = vertex; at->ancestor && at->ancestor->ancestor; at = at->ancestor)
    VEC_PUSH(&ctx->scratch, path, at);
  while (path->count) {
    Vertex *at = VEC_POP(path);
    if (at->ancestor->best->semi < at->best->semi)
      at->best = at->ancestor->best;
    at->ancestor = at->ancestor->ancestor;
  }
  return vertex->best;
}

static void find_dominators(Context *ctx, const VertexVec *preorder) {
  VertexVec path = {0};
  for (uint32_t i = preorder->count - 1; i > 0; i--) {
    guard_poll(&ctx->guard);
    Vertex *vertex = preorder->items[i], *parent = vertex->parent;
    assert(parent);
    for (uint32_t j = 0; j < vertex->node.predecessors.count; j++) {
      const Vertex *best = evaluate(ctx, &path, (Vertex *)vertex->node.predecessors.items[j]);
      if (best->semi < vertex->semi)
        vertex->semi = best->semi;
    }
    Vertex *semi = preorder->items[vertex->semi];
    vertex->next_in_bucket = semi->bucket;
    semi->bucket = vertex;
    vertex->ancestor = parent;
    for (Vertex *waiting = parent->bucket; waiting; waiting = waiting->next_in_bucket) {
      Vertex *best = evaluate(ctx, &path, waiting);
      waiting->node.dominator = best->semi < waiting->semi ? &best->node : &parent->node;
    }
    parent->bucket = NULL;
  }
  for (uint32_t i = 1; i < preorder->count; i++) {
    guard_poll(&ctx->guard);
    FlowNode *node = &preorder->items[i]->node;
    if (node->dominator != &preorder->items[preorder->items[i]->semi]->node)
      node->dominator = node->dominator->dominator;
  }
}

// A dominator precedes what it dominates in reverse post-order, so two sweeps number the tree.
static void number_tree(Context *ctx, const FlowGraph *graph) {
  for (uint32_t i = graph->reachable_count - 1; i > 0; i--) {
    guard_poll(&ctx->guard);
    ((Vertex *)graph->nodes[i]->dominator)->subtree_size +=
        ((Vertex *)graph->nodes[i])->subtree_size;
  }
  for (uint32_t i = 0; i < graph->reachable_count; i++) {
    guard_poll(&ctx->guard);
    Vertex *vertex = (Vertex *)graph->nodes[i], *dominator = (Vertex *)vertex->node.dominator;
    if (dominator) {
      vertex->node.tree_first = dominator->next_tree_number;
      dominator->next_tree_number += vertex->subtree_size;
    }
    vertex->node.tree_last = vertex->node.tree_first + vertex->subtree_size - 1;
    vertex->next_tree_number = vertex->node.tree_first + 1;
  }
}

FlowGraph *flow_graph(Context *ctx, const Region *region) {
  FlowGraph *graph = ARENA_NEW(&ctx->scratch, FlowGraph);
  BlockVec blocks = {0};
  FOR_EACH_BLOCK (block, region) {
    guard_poll(&ctx->guard);
    block->position = blocks.count;
    VEC_PUSH(&ctx->scratch, &blocks, block);
  }
  graph->count = blocks.count;
  if (blocks.count == 0)
    return graph;
  Vertex *vertices = ARENA_ARRAY(&ctx->scratch, Vertex, graph->count);
  graph->vertices = vertices;
  for (uint32_t i = 0; i < blocks.count; i++) {
    guard_poll(&ctx->guard);
    vertices[i].node.block = blocks.items[i];
  }
  VertexVec preorder = search(ctx, graph, vertices);
  graph->reachable_count = preorder.count;
  graph->nodes = ARENA_ARRAY(&ctx->scratch, FlowNode *, graph->count);
  uint32_t next_unreachable = preorder.count;
  for (uint32_t i = 0; i < graph->count; i++) {
    guard_poll(&ctx->guard);
    FlowNode *node = &vertices[i].node;
    node->order = node->reachable ? preorder.count - 1 - node->order : next_unreachable++;
    graph->nodes[node->order] = node;
  }
  find_dominators(ctx, &preorder);
  number_tree(ctx, graph);
  return graph;
}
