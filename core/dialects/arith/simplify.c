#include "core/dialects/simplifiers.h"

bool arith_simplify_cmpi(Rewriter *rewriter, Op *op) {
  return simplify_comparison(rewriter, op, (Predicate)op_property(op, "predicate")->value, false);
}

bool arith_simplify_select(Rewriter *rewriter, Op *op) {
  Value *condition = op_operand(op, 0), *chosen = op_operand(op, 1), *other = op_operand(op, 2);
  int64_t known = 1, if_true = 0, if_false = 0;
  if (chosen == other || value_constant_int(condition, &known))
    return rewrite_replace(rewriter, op, known ? chosen : other);
  return condition->type == chosen->type && value_constant_int(chosen, &if_true) &&
         value_constant_int(other, &if_false) && if_true && !if_false &&
         rewrite_replace(rewriter, op, condition);
}
