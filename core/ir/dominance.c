// Lengauer and Tarjan's algorithm with path compression, written without recursion.
#include "core/ir/dominance.h"

#include <assert.h>

typedef struct Vertex {
  FlowNode node;         // First, so that a node is also its vertex.
  uint32_t number, semi; // In depth-first pre-order: its own, and its semidominator's.
  uint32_t subtree_size, next_tree_number;
  struct Vertex *parent, *ancestor, *best;
  struct Vertex *bucket, *next_in_bucket;
} Vertex;

typedef VEC(Vertex *) VertexVec;

typedef struct Search {
  const FlowGraph *graph;
  VertexVec preorder, stack;
} Search;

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

// The search mostly follows the text.
PREFETCHER void fetch_later_blocks(const FlowGraph *graph, const Vertex *vertex) {
  enum { LEAD = 8 };
  if (graph->vertices + graph->count - vertex <= 2 * LEAD)
    return;
  __builtin_prefetch(&vertex[2 * LEAD].node.block->last);
  __builtin_prefetch(&vertex[2 * LEAD].node.block->position);
  const Op *last = vertex[LEAD].node.block->last;
  if (last)
    op_prefetch(last);
}

// Puts the vertex's successors on the stack, above a NULL that stands for its own end. So the way
// back up a long path reads no block again.
static void discover(Context *ctx, Search *search, Vertex *vertex, Vertex *parent) {
  vertex->node.reachable = true;
  vertex->number = vertex->semi = search->preorder.count;
  vertex->parent = parent;
  vertex->best = vertex;
  vertex->subtree_size = 1;
  VEC_PUSH(&ctx->scratch, &search->preorder, vertex);
  VEC_PUSH(&ctx->scratch, &search->stack, NULL);
  const Op *last = vertex->node.block->last;
  fetch_later_blocks(search->graph, vertex);
  for (uint32_t i = 0; last && i < last->successor_count; i++) {
    Vertex *target = (Vertex *)flow_node(search->graph, last->successors[i]);
    if (target)
      VEC_PUSH(&ctx->scratch, &search->stack, target);
  }
}

// Successors are taken last to first, so that the reversed order follows the text where it can.
static VertexVec search_from(Context *ctx, FlowGraph *graph, Vertex *entry) {
  Search search = {graph};
  VEC_RESERVE(&ctx->scratch, &search.preorder, graph->count);
  uint32_t finished = 0;
  discover(ctx, &search, entry, NULL);
  for (Vertex *vertex = entry; vertex;) {
    guard_poll(&ctx->guard);
    Vertex *target = VEC_POP(&search.stack);
    if (!target) {
      vertex->node.order = finished++;
      vertex = vertex->parent;
      continue;
    }
    VEC_PUSH(&ctx->scratch, &target->node.predecessors, &vertex->node);
    if (!target->node.reachable) {
      discover(ctx, &search, target, vertex);
      vertex = target;
    }
  }
  return search.preorder;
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
    ir_look_ahead(block);
    ir_look_ahead(block->last);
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
  VertexVec preorder = search_from(ctx, graph, vertices);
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
