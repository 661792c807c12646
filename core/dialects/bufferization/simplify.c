#include "core/dialects/simplifiers.h"

#include "core/buffers/buffer_type.h"

bool bufferization_simplify_alloc_tensor(Rewriter *rewriter, Op *op) {
  return op->results->uses ? simplify_sizes(rewriter, op) : rewrite_erase(rewriter, op);
}

// The tensor must be the only way to the buffer, and nothing may see a write through the result.
bool bufferization_simplify_to_buffer(Rewriter *rewriter, Op *op) {
  const Value *tensor = op_operand(op, 0);
  const Op *first = tensor->op;
  if (!first || !op_is(first, "bufferization.to_tensor") || !op_property(first, "restrict"))
    return false;
  bool is_unseen = op_property(first, "writable")
                       ? value_has_one_use(tensor) && first->block == op->block
                       : op_property(op, "read_only") != NULL;
  Value *buffer = op_operand(first, 0);
  if (!is_unseen || !cast_is_certain(rewriter->ctx, buffer->type, op->results->type))
    return false;
  Builder builder = rewrite_builder(rewriter, op);
  return rewrite_replace(rewriter, op, build_cast(&builder, buffer, op->results->type));
}

// Nothing may have written to the buffer.
bool bufferization_simplify_to_tensor(Rewriter *rewriter, Op *op) {
  const Value *buffer = op_operand(op, 0);
  const Op *first = buffer->op;
  if (!first || !op_is(first, "bufferization.to_buffer") ||
      op_operand_type(first, 0) != op->results->type)
    return false;
  return (op_property(first, "read_only") ||
          (value_has_one_use(buffer) && first->block == op->block)) &&
         rewrite_replace(rewriter, op, op_operand(first, 0));
}
