// Finds the ops that may change a buffer, whatever name they have for it.
#include "core/analysis/buffer_graph.h"

typedef struct WriteIndex {
  IndexVec *of_class; // By the index of the leader.
  IndexVec outside;   // To any memory that others may have.
  IndexVec hidden;    // To that which is not reached through an argument.
} WriteIndex;

static bool is_hidden(const BufferNode *leader) {
  return (leader->class_origins &
          (ORIGINS_OUTSIDE & ~(Origins)(ORIGIN_ARGUMENT | ORIGIN_TENSOR))) ||
         (leader->class_fates & FATES_UNSEEN);
}

static WriteIndex *index_writes(const BufferGraph *graph) {
  Arena *scratch = &graph->ctx->scratch;
  WriteIndex *index = ARENA_NEW(scratch, WriteIndex);
  index->of_class = ARENA_ARRAY(scratch, IndexVec, graph->nodes.count);
  for (uint32_t i = 0; i < graph->uses.count; i++) {
    guard_poll(scratch->guard);
    const BufferUse *use = &graph->uses.items[i];
    if (!(use->marks & (MARK_WRITE | MARK_FREE)) ||
        (use->node->value && !type_is_buffer(use->node->value->type)))
      continue;
    const BufferNode *leader = class_of_node(use->node);
    Position position = op_interval(graph->order, use->op).start;
    VEC_PUSH(scratch, &index->of_class[leader->index], position);
    if (node_is_outside(leader))
      VEC_PUSH(scratch, &index->outside, position);
    if (is_hidden(leader))
      VEC_PUSH(scratch, &index->hidden, position);
  }
  return index;
}

Op *graph_last_write(BufferGraph *graph, const BufferNode *node, Interval interval,
                     Aliases aliases) {
  const WriteIndex *index = graph->writes = graph->writes ? graph->writes : index_writes(graph);
  const BufferNode *leader = node ? class_of_node(node) : NULL;
  Position last = leader ? last_position_in(&index->of_class[leader->index], interval) : 0;
  if (!leader || (aliases == ALIASES_ALL ? node_is_outside(leader)
                                         : aliases == ALIASES_RESTRICTED && is_hidden(leader))) {
    last = position_later(
        last,
        last_position_in(aliases == ALIASES_ALL ? &index->outside : &index->hidden, interval));
    last = position_later(last, last_position_in(&graph->unnamed_writes, interval));
  }
  return last ? order_op_at(graph->order, last) : NULL;
}
