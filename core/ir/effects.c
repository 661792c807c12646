#include "core/ir/effects.h"

#include "core/ir/signature.h"
#include "core/ir/walk.h"

static Effects effects_of_marks(Marks marks) {
  return (marks & MARK_READ ? EFFECT_READ : 0) | (marks & MARK_WRITE ? EFFECT_WRITE : 0) |
         (marks & MARK_FREE ? EFFECT_FREE : 0) |
         (marks & (MARK_ALLOC | MARK_STACK) ? EFFECT_ALLOCATE : 0);
}

Effects op_own_effects(const Op *op) {
  Marks marks = 0;
  for (uint32_t i = 0; i < op->operand_count; i++)
    if (type_is_buffer(op_operand_type(op, i)))
      marks |= op_operand_marks(op, i);
  for (uint32_t i = 0; i < op->result_count; i++)
    if (type_is_buffer(op->results[i].type))
      marks |= op_result_marks(op, i);
  return effects_of_marks(marks) | (op_has(op, OP_PURE) ? 0 : EFFECT_UNKNOWN);
}

Effects op_effects(Context *ctx, Op *op) {
  Effects effects = 0;
  WALK_OPS (nested, ctx, op)
    effects |= op_own_effects(nested);
  return effects;
}

bool op_changes_operand(const Op *op, uint32_t operand) {
  return type_is_buffer(op_operand_type(op, operand)) &&
         (op_operand_marks(op, operand) & (MARK_WRITE | MARK_FREE));
}

bool op_is_unused(const Op *op) {
  if (!op_has(op, OP_PURE) || op_has(op, OP_TERMINATOR | OP_IN_TERMINATOR))
    return false;
  for (uint32_t i = 0; i < op->result_count; i++)
    if (op->results[i].uses)
      return false;
  for (uint32_t i = 0; i < op->operand_count; i++)
    if (op_changes_operand(op, i))
      return false;
  return true;
}
