#include "core/ir/effects.h"

#include "core/ir/handoff.h"
#include "core/ir/symbols.h"
#include "core/ir/walk.h"

static Effects effects_of_marks(Marks marks) {
  return (marks & MARK_READ ? EFFECT_READ : 0) | (marks & MARK_WRITE ? EFFECT_WRITE : 0) |
         (marks & MARK_FREE ? EFFECT_FREE : 0) |
         (marks & (MARK_ALLOC | MARK_STACK) ? EFFECT_ALLOCATE : 0);
}

// Each conversion of a tensor may copy it, unless nothing can write the result.
static bool may_copy_tensor(const Op *op) {
  return op->operand_count && type_is_tensor_like(op_operand_type(op, 0)) &&
         !op_property(op, "read_only");
}

Effects op_own_effects(const Op *op) {
  Marks marks = 0;
  for (uint32_t i = 0; i < op->operand_count; i++)
    if (type_is_buffer(op_operand_type(op, i)))
      marks |= op_operand_marks(op, i);
    else if (type_is_tensor_like(op_operand_type(op, i)) &&
             (op_operand_marks(op, i) & (MARK_FREE | MARK_STORED | MARK_ASYNC | MARK_KEPT)))
      marks |= MARK_KEPT; // What it does to the tensor's buffer outlasts it.
  for (uint32_t i = 0; i < op->result_count; i++)
    if (type_is_buffer(op->results[i].type))
      marks |= op_result_marks(op, i) | (may_copy_tensor(op) ? MARK_ALLOC : 0);
  bool is_stated = op_has(op, OP_PURE) && !op_has(op, OP_WAITS) &&
                   !(marks & (MARK_ASYNC | MARK_KEPT | MARK_ATOMIC));
  return effects_of_marks(marks) | (is_stated ? 0 : EFFECT_UNKNOWN);
}

Effects op_effects(Context *ctx, Op *op) {
  Effects effects = 0;
  WALK_OPS (nested, ctx, op)
    effects |= op_own_effects(nested);
  return effects;
}

void op_operand_effects(Context *ctx, const Op *op, Marks *operands) {
  for (uint32_t i = 0; i < op->operand_count; i++)
    operands[i] = op_has(op, OP_UNKNOWN) ? MARK_READ | MARK_WRITE : op_operand_marks(op, i);
  if (op->info->row->refine_effects)
    op->info->row->refine_effects(ctx, op, operands);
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
  return !(op_own_effects(op) & EFFECT_UNKNOWN);
}

Use *op_viewed_operand(const Op *op) {
  Span viewed = op_marked_operands(op, MARK_VIEWED);
  if (viewed.count != 1 || !type_is_buffer(op_operand_type(op, viewed.first)))
    return NULL;
  for (uint32_t i = viewed.first + 1; i < op->operand_count; i++)
    if (type_is_buffer(op_operand_type(op, i)) && (op_operand_marks(op, i) & MARK_VIEWED))
      return NULL;
  return &op->operands[viewed.first];
}

bool op_may_view(const Op *op, uint32_t operand) {
  return (op_operand_marks(op, operand) & MARK_VIEWED) ||
         !op_marked_operands(op, MARK_VIEWED).count;
}

bool op_is_view(const Op *op) {
  const Use *viewed = op->result_count ? op_viewed_operand(op) : NULL;
  return viewed && viewed == op->operands && !op->region_count &&
         !(op_own_effects(op) & ~(Effects)EFFECT_READ) && !(op_operand_marks(op, 0) & MARK_READ);
}

bool value_is_allocation(const Value *value) {
  return value->op && (op_result_marks(value->op, value->index) & (MARK_ALLOC | MARK_STACK));
}

bool op_only_allocates(const Op *op) {
  if (op->result_count != 1 || op->region_count || !op_has(op, OP_PURE) ||
      !type_is_buffer(op->results->type))
    return false;
  Marks marks = op_result_marks(op, 0);
  if (marks != MARK_ALLOC && marks != MARK_STACK)
    return false;
  for (uint32_t i = 0; i < op->operand_count; i++)
    if (type_is_buffer(op_operand_type(op, i)))
      return false;
  return true;
}

bool op_only_frees(const Op *op) {
  return op_has(op, OP_PURE | OP_STATED_MEMORY) && op->operand_count == 1 && !op->result_count &&
         !op->region_count && op_operand_marks(op, 0) == MARK_FREE;
}

bool op_only_accesses(const Op *op, uint32_t operand) {
  Marks marks = op_operand_marks(op, operand);
  if (!op_has(op, OP_PURE) || op_handoff_count(op) ||
      (marks & (MARK_STORED | MARK_EXPOSED | MARK_ASYNC | MARK_KEPT)))
    return false;
  if (marks & MARK_FREE)
    return op_only_frees(op);
  if (marks & MARK_VIEWED)
    return op_is_view(op);
  bool is_accessed = marks & (MARK_READ | MARK_WRITE);
  for (uint32_t i = 0; !op_is_view(op) && i < op->result_count; i++) {
    const Type *type = op->results[i].type;
    if (is_accessed ? type_is_buffer(type) && !(op_result_marks(op, i) & MARK_ALLOC)
                    : type->kind != TYPE_INDEX)
      return false;
  }
  return is_accessed || (op->result_count && !op->region_count);
}

Op *op_named_global(SymbolTables *symbols, const Op *op) {
  return op->result_count == 1 && (op_result_marks(op, 0) & MARK_GLOBAL)
             ? symbol_resolve(symbols, op, op_property(op, "name"))
             : NULL;
}

int32_t op_measured_dim(const Op *op) {
  int64_t dim = 0;
  return op->operand_count == 2 && (op_operand_marks(op, 0) & MARK_MEASURED) &&
                 value_constant_int(op_operand(op, 1), &dim) && dim >= 0 &&
                 dim < op_operand_type(op, 0)->rank
             ? (int32_t)dim
             : -1;
}

int64_t asked_alignment(const Op *allocation) {
  const Attr *alignment = op_property(allocation, "alignment");
  return attr_is(alignment, ATTR_INTEGER) ? alignment->value : 0;
}
