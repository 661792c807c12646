#include "core/dialects/simplifiers.h"

#include "core/buffers/buffer_type.h"

bool bufferization_simplify_alloc_tensor(Rewriter *rewriter, Op *op) {
  return op->results->uses ? simplify_sizes(rewriter, op) : rewrite_erase(rewriter, op);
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
