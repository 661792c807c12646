#include "core/analysis/overlap.h"

#include "core/buffers/bytes.h"
#include "core/ir/signature.h"

// The bytes of `base` from `start` up to `end`.
typedef struct ByteRange {
  const Value *base;
  int64_t start, end;
} ByteRange;

Overlaps overlaps_of(const BufferGraph *graph) {
  return (Overlaps){graph, graph_find_roots(graph, MARK_SAME | MARK_RESHAPED | MARK_SLICED)};
}

// It has no base unless the node lies in a view of static size at a constant shift.
static ByteRange range_of(const Overlaps *overlaps, const BufferNode *node) {
  Context *ctx = overlaps->graph->ctx;
  const Value *view = overlaps->roots[node->index]->value;
  const Op *op = view ? view->op : NULL;
  int64_t shift = 0;
  if (!op || op->operand_count != 2 || !(op_operand_marks(op, 1) & MARK_SHIFT) ||
      !value_constant_int(op_operand(op, 1), &shift) || shift < 0)
    return (ByteRange){0};
  int64_t bytes = buffer_type_bytes(ctx, data_layout_at(ctx, op), view->type);
  return (ByteRange){bytes < 0 ? NULL : op_operand(op, 0), shift, bytes_add(shift, bytes)};
}

bool write_may_reach(const Overlaps *overlaps, const Value *written, const Value *other) {
  const BufferNode *a = buffer_node(overlaps->graph, written);
  const BufferNode *b = buffer_node(overlaps->graph, other);
  if (!a || !b)
    return true;
  if (class_of_node(a) != class_of_node(b))
    return node_is_outside(a) && node_is_outside(b);
  ByteRange first = range_of(overlaps, a), second = range_of(overlaps, b);
  return !first.base || first.base != second.base ||
         (first.start < second.end && second.start < first.end);
}
