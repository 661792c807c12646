#include "core/dialects/simplifiers.h"

bool scf_simplify_execute_region(Rewriter *rewriter, Op *op) {
  Block *body = op_body(op, 0);
  return !body->next && op_is(body->last, "scf.yield") && !op_property(op, "no_inline") &&
         rewrite_inline(rewriter, op, body);
}

bool scf_simplify_if(Rewriter *rewriter, Op *op) {
  Value *condition = op_operand(op, 0);
  int64_t known = 0;
  if (value_constant_int(condition, &known))
    return inline_branch(rewriter, op, known ? 0 : 1);
  Block *otherwise = op_body(op, 1);
  if (op->result_count == 0 && otherwise && otherwise->first == otherwise->last) {
    rewrite_erase(rewriter, otherwise->last);
    block_detach(otherwise);
    return true;
  }
  bool changed = forward_branch_results(rewriter, op);
  for (uint32_t i = 0; i < op->result_count; i++)
    if (op->results[i].type == condition->type &&
        value_is_int(op_operand(op_body(op, 0)->last, i), 1) &&
        value_is_int(op_operand(op_body(op, 1)->last, i), 0))
      changed |= rewrite_uses(rewriter, &op->results[i], condition);
  return changed;
}

bool scf_simplify_index_switch(Rewriter *rewriter, Op *op) {
  int64_t known = 0;
  if (!value_constant_int(op_operand(op, 0), &known))
    return forward_branch_results(rewriter, op);
  const Attr *cases = op_property(op, "cases");
  uint32_t region = cases->count;
  while (region > 0 && cases->ints[region - 1] != known)
    region--;
  return inline_branch(rewriter, op, region);
}

// Constants of i1 are held as 0 and 1, and a negative one is large if it is read as unsigned.
static bool constant_bound(const Op *loop, uint32_t operand, int64_t *bound) {
  return !type_is_signless(op_operand_type(loop, operand), 1) &&
         value_constant_int(op_operand(loop, operand), bound) &&
         (*bound >= 0 || !op_property(loop, "unsignedCmp"));
}

bool scf_simplify_for(Rewriter *rewriter, Op *op) {
  int64_t lower = 0, upper = 0, step = 0;
  bool is_known = constant_bound(op, 0, &lower) && constant_bound(op, 1, &upper);
  if (op_operand(op, 0) == op_operand(op, 1) || (is_known && lower >= upper))
    return skip_loop(rewriter, op);
  if (is_known && constant_bound(op, 2, &step) && step > 0 &&
      (uint64_t)upper - (uint64_t)lower <= (uint64_t)step)
    return inline_loop(rewriter, op, op_operand(op, 0));
  return forward_loop_invariants(rewriter, op);
}

bool scf_simplify_while(Rewriter *rewriter, Op *op) {
  const Block *before = op_body(op, 0), *after = op_body(op, 1);
  const Op *condition = before->last;
  if (value_is_int(op_operand(condition, 0), 0))
    return inline_loop(rewriter, op, NULL);
  bool changed = false;
  for (uint32_t i = 0; i < op->operand_count; i++) {
    const Value *again = op_operand(after->last, i);
    if (!again->op && value_block(again) == after)
      again = op_operand(condition, 1 + again->index);
    if (again == op_operand(op, i) || again == block_argument(before, i))
      changed |= rewrite_uses(rewriter, block_argument(before, i), op_operand(op, i));
  }
  for (uint32_t i = 0; i < op->result_count; i++) {
    Value *forwarded = op_operand(condition, 1 + i);
    if (value_block(forwarded) == before)
      continue;
    changed |= rewrite_uses(rewriter, block_argument(after, i), forwarded);
    changed |= rewrite_uses(rewriter, &op->results[i], forwarded);
  }
  return changed;
}
