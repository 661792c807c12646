#include "core/dialects/simplifiers.h"
#include "core/syntax/dense.h"

static bool jump_to(Rewriter *rewriter, Op *op, uint32_t successor) {
  Span operands = op->info->row->successor_operands(op, successor);
  Builder builder = rewrite_builder(rewriter, op);
  OpState state;
  build_begin(&builder, &state, "cf.br");
  state_add_operands_of(&state, op, operands);
  state_add_successor(&state, op->successors[successor]);
  build_end(&builder, &state);
  return rewrite_erase(rewriter, op);
}

static bool edges_are_alike(const Op *op) {
  Span first = op->info->row->successor_operands(op, 0);
  for (uint32_t successor = 1; successor < op->successor_count; successor++) {
    if (op->successors[successor] != op->successors[0])
      return false;
    Span other = op->info->row->successor_operands(op, successor);
    for (uint32_t i = 0; i < first.count; i++)
      if (op_operand(op, first.first + i) != op_operand(op, other.first + i))
        return false;
  }
  return true;
}

bool cf_simplify_assert(Rewriter *rewriter, Op *op) {
  int64_t holds = 0;
  return value_constant_int(op_operand(op, 0), &holds) && holds && rewrite_erase(rewriter, op);
}

bool cf_simplify_cond_br(Rewriter *rewriter, Op *op) {
  int64_t known = 0;
  if (value_constant_int(op_operand(op, 0), &known))
    return jump_to(rewriter, op, known ? 0 : 1);
  return edges_are_alike(op) && jump_to(rewriter, op, 0);
}

bool cf_simplify_switch(Rewriter *rewriter, Op *op) {
  if (edges_are_alike(op))
    return jump_to(rewriter, op, 0);
  const Attr *flag = value_constant(op_operand(op, 0));
  uint32_t count = op->successor_count - 1, match = 0;
  const Attr *const *cases =
      attr_is(flag, ATTR_INTEGER)
          ? dense_elements(rewriter->ctx, op_property(op, "case_values"), count)
          : NULL;
  while (cases && match < count && cases[match] != flag)
    match++;
  return cases && jump_to(rewriter, op, match < count ? match + 1 : 0);
}
