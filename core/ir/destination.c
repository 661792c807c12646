#include "core/ir/destination.h"

#include "core/ir/handoff.h"
#include "core/ir/signature.h"

static bool reduces(const Op *op) {
  return op_flow(op) == FLOW_PARALLEL && op_body(op, 0)->last->operand_count;
}

Use *tensor_destination(const Value *result) {
  const Op *op = result->op;
  if (!op || !type_is_tensor_like(result->type) || op_is_sequential_loop(op) || reduces(op))
    return NULL;
  Span inits = op_marked_operands(op, MARK_INIT);
  if (inits.count == op->result_count)
    return &op->operands[inits.first + result->index];
  // A described op has this mark on its destination.
  Span same = op_marked_operands(op, MARK_SAME);
  return same.count == 1 && op->result_count == 1 && op_operand_type(op, same.first) == result->type
             ? &op->operands[same.first]
             : NULL;
}
