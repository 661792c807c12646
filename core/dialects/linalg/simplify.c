#include "core/dialects/linalg/linalg.h"
#include "core/dialects/simplifiers.h"

// Whether the op gives each element of its one init that of its one input.
static bool only_copies(Context *ctx, const Op *op) {
  const Block *payload = op_body(op, 0);
  const Op *yield = payload->first;
  if (op->operand_count != 2 || yield->next || yield->operand_count != 1 ||
      op_operand(yield, 0) != linalg_payload_argument(op, 0))
    return false;
  LoopNest loops = linalg_loops(ctx, op);
  return loops.maps[0] == loops.maps[1] && affine_map_is_permutation(ctx, loops.maps[0]);
}

// A copy between two tensors stays: it is how a program asks for a buffer.
bool linalg_simplify_structured(Rewriter *rewriter, Op *op) {
  if (!only_copies(rewriter->ctx, op) || op_operand(op, 0) != op_operand(op, 1))
    return absorb_casts(rewriter, op);
  return op->result_count ? rewrite_replace(rewriter, op, op_operand(op, 0))
                          : rewrite_erase(rewriter, op);
}
