// Simplifying loops and branches of any dialect. Results that lose their uses here are dropped
// later, with all other dead code.
#include "core/dialects/simplifiers.h"
#include "core/ir/handoff.h"

bool forward_branch_results(Rewriter *rewriter, Op *op) {
  bool changed = false;
  for (uint32_t i = 0; i < op->result_count; i++) {
    Value *yielded = op_operand(op_body(op, 0)->last, i);
    uint32_t region = 1;
    while (region < op->region_count && op_operand(op_body(op, region)->last, i) == yielded)
      region++;
    // What two regions yield is defined outside both.
    if (region > 1 && region == op->region_count)
      changed |= rewrite_uses(rewriter, &op->results[i], yielded);
  }
  return changed;
}

bool forward_loop_invariants(Rewriter *rewriter, Op *op) {
  Handoff entry = op_handoff(op, 0);
  bool changed = false;
  for (uint32_t i = 0; i < op->result_count; i++) {
    Value *init = op_operand(op, entry.operands.first + i), *argument = handoff_argument(entry, i);
    const Value *yielded = op_operand(entry.block->last, i);
    if (yielded != init && yielded != argument)
      continue;
    changed |= rewrite_uses(rewriter, argument, init);
    changed |= rewrite_uses(rewriter, &op->results[i], init);
  }
  return changed;
}

bool skip_loop(Rewriter *rewriter, Op *op) {
  Span inits = op_handoff(op, 0).operands;
  for (uint32_t i = 0; i < inits.count; i++)
    rewrite_uses(rewriter, &op->results[i], op_operand(op, inits.first + i));
  return rewrite_erase(rewriter, op);
}

bool inline_loop(Rewriter *rewriter, Op *loop, Value *counter) {
  Handoff entry = op_handoff(loop, 0);
  if (counter)
    rewrite_uses(rewriter, block_argument(entry.block, 0), counter);
  for (uint32_t i = 0; i < entry.operands.count; i++)
    rewrite_uses(rewriter, handoff_argument(entry, i), op_operand(loop, entry.operands.first + i));
  return rewrite_inline(rewriter, loop, entry.block);
}

bool inline_branch(Rewriter *rewriter, Op *op, uint32_t region) {
  Block *block = op_body(op, region);
  return block ? rewrite_inline(rewriter, op, block) : rewrite_erase(rewriter, op);
}
