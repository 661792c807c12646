#include "core/buffers/overwriting.h"

#include "core/buffers/hooks.h"

static bool have_same_elements(const Type *a, const Type *b) {
  return a->element == b->element && type_compatible_shape(a, b);
}

// The program may use a policy's op for more than copying: to convert, or to fill a part.
static bool is_chosen_copy(Context *ctx, const Op *op) {
  return ctx->hooks.count && op->operand_count == 2 && !op->result_count && !op->region_count &&
         type_is_buffer(op_operand_type(op, 0)) && type_is_buffer(op_operand_type(op, 1)) &&
         have_same_elements(op_operand_type(op, 0), op_operand_type(op, 1)) &&
         op_is_as_chosen(op, hooks_choose_op(ctx, op->loc, ACTION_COPY, op_operand_type(op, 0),
                                             op_operand_type(op, 1)));
}

Overwriting op_overwriting(Context *ctx, const Op *op, Marks *marks) {
  op_operand_effects(ctx, op, marks);
  if (is_chosen_copy(ctx, op)) {
    marks[0] |= MARK_COPIED | MARK_ELEMENTWISE;
    marks[1] = (marks[1] & ~(Marks)MARK_READ) | MARK_OVERWRITE;
  }
  Overwriting found = {0};
  uint32_t changed = 0;
  for (uint32_t i = 0; i < op->operand_count; i++) {
    if (!type_is_buffer(op_operand_type(op, i)) ||
        !(marks[i] & (MARK_WRITE | MARK_FREE | MARK_ASYNC)))
      continue;
    changed++;
    if ((marks[i] & (MARK_OVERWRITE | MARK_READ | MARK_FREE | MARK_ASYNC)) == MARK_OVERWRITE)
      found.target = &op->operands[i];
  }
  found.target = changed == 1 ? found.target : NULL;
  const Value *copy = found.target ? found.target->value
                      : op->result_count == 1 && value_is_allocation(op->results) ? op->results
                                                                                  : NULL;
  found.is_copy = copy && op->operand_count && (marks[0] & MARK_COPIED) &&
                  type_is_buffer(op_operand_type(op, 0)) &&
                  (!found.target || (op->operand_count == 2 && !op->result_count)) &&
                  have_same_elements(op_operand_type(op, 0), copy->type);
  if (found.is_copy && found.target)
    marks[1] |= MARK_ELEMENTWISE;
  if (found.target && op->info->row->filler)
    found.filler = op->info->row->filler(op);
  return found;
}

bool op_is_copy(Context *ctx, const Op *op) {
  Marks marks[2];
  return op->operand_count <= COUNT_OF(marks) && op_overwriting(ctx, op, marks).is_copy;
}
