#include "core/dialects/simplifiers.h"
#include "core/ir/effects.h"
#include "core/ir/equivalence.h"
#include "core/ir/signature.h"

// Longer chains are left for cse to merge, which keeps the comparison constant in time.
enum { MAX_VIEW_DEPTH = 8 };

// Whether two ops take the same view, each of its first operand.
static bool view_alike(const Op *a, const Op *b) {
  if (!a || !b || a->result_count != 1 || !op_marked_operands(a, MARK_VIEWED).count ||
      op_own_effects(a) || !ops_have_same_form(a, b))
    return false;
  for (uint32_t i = 1; i < a->operand_count; i++)
    if (op_operand(a, i) != op_operand(b, i))
      return false;
  return true;
}

static bool are_same_view(const Value *a, const Value *b) {
  for (int depth = 0; a != b && depth < MAX_VIEW_DEPTH && view_alike(a->op, b->op); depth++) {
    a = op_operand(a->op, 0);
    b = op_operand(b->op, 0);
  }
  return a == b;
}

bool memref_simplify_copy(Rewriter *rewriter, Op *op) {
  const Value *source = op_operand(op, 0), *target = op_operand(op, 1);
  if (are_same_view(source, target) || type_element_count(source->type) == 0 ||
      type_element_count(target->type) == 0)
    return rewrite_erase(rewriter, op);
  return absorb_casts(rewriter, op);
}
