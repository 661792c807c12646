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

// Either side may know a size that the other hides.
static int64_t common_bytes(const DataLayout *layout, const Type *source, const Type *target) {
  if (!type_is_shaped(source) || !type_is_memref(target) ||
      (source->rank == UNRANKED && target->rank == UNRANKED))
    return BYTES_UNKNOWN;
  const Type *first = source->rank == UNRANKED ? target : source,
             *second = target->rank == first->rank ? target : first;
  int64_t bytes = element_size(layout, target->element);
  for (int32_t dim = 0; dim < first->rank; dim++)
    bytes = bytes_multiply(bytes, (first->shape[dim] == DYNAMIC ? second : first)->shape[dim]);
  return bytes;
}

// A view's own layout says little to a reader who wants to know how much is copied.
static void add_copy(Copying *all, const Type *source, const Type *target, int64_t bytes) {
  bool prefers_target =
      !type_is_buffer(source) || (source->layout && type_is_memref(target) && !target->layout);
  all->type = all->type ? all->type : prefers_target ? target : source;
  all->bytes = all->bytes < 0 || bytes < 0 ? BYTES_UNKNOWN : bytes_add(all->bytes, bytes);
}

// The operand whose elements go to the one that the op overwrites, or NULL. `copied` is the first
// with that mark, and only a payload can have several.
static const Value *source_of(const Op *op, const Marks *marks, uint32_t copied, uint32_t target) {
  if (!op_has(op, OP_STRUCTURED))
    return op_operand(op, copied);
  const Value *yielded =
      op_operand(op_body(op, 0)->last, target - op_marked_operands(op, MARK_INIT).first);
  return value_block(yielded) == op_body(op, 0) && !yielded->op &&
                 (marks[yielded->index] & MARK_COPIED)
             ? op_operand(op, yielded->index)
             : NULL;
}

// Each buffer that is filled counts. One with other elements gets a conversion, which is no copy.
// If the op only writes some part of a buffer, the source alone tells how much.
static Copying marked_copies(const DataLayout *layout, const Op *op, const Marks *marks) {
  Copying whole = {0}, part = {0};
  uint32_t copied = 0;
  while (copied < op->operand_count && !(marks[copied] & MARK_COPIED))
    copied++;
  for (uint32_t i = 0; copied < op->operand_count && i < op->operand_count + op->result_count;
       i++) {
    bool is_operand = i < op->operand_count;
    const Value *target = is_operand ? op_operand(op, i) : &op->results[i - op->operand_count];
    if (!type_is_buffer(target->type) ||
        !(is_operand ? (marks[i] & (MARK_WRITE | MARK_COPIED)) == MARK_WRITE
                     : value_is_allocation(target)))
      continue;
    const Value *source = source_of(op, marks, copied, i);
    if (!source || source->type->element != target->type->element)
      continue;
    if ((!is_operand || (marks[i] & MARK_OVERWRITE)) &&
        (!type_is_memref(target->type) || type_compatible_shape(source->type, target->type)))
      add_copy(&whole, source->type, target->type,
               common_bytes(layout, source->type, target->type));
    else if (!part.type)
      add_copy(&part, source->type, target->type, buffer_content_bytes(layout, source->type));
  }
  return whole.type ? whole : part;
}

Copying op_copying(Context *ctx, const DataLayout *layout, const Op *op) {
  bool has_buffers = false;
  for (uint32_t i = 0; i < op->operand_count && !has_buffers; i++)
    has_buffers = type_is_buffer(op_operand_type(op, i));
  if (!has_buffers)
    return (Copying){0};
  const Type *source = op_operand_type(op, 0);
  const Value *transferred = op->info->row->transferred ? op->info->row->transferred(op) : NULL;
  int64_t count = 0;
  if (transferred)
    return (Copying){source, value_constant_int(transferred, &count)
                                 ? bytes_multiply(count, element_size(layout, source->element))
                                 : BYTES_UNKNOWN};

  Marks *marks = ARENA_ARRAY(&ctx->scratch, Marks, op->operand_count);
  op_overwriting(ctx, op, marks);
  // A reallocation copies what fits.
  if ((marks[0] & MARK_FREE) && (marks[0] & MARK_READ) && op->result_count == 1 &&
      value_is_allocation(op->results) && source->element == op->results->type->element) {
    int64_t old = buffer_content_bytes(layout, source),
            new = buffer_content_bytes(layout, op->results->type);
    return (Copying){source, old < new ? old : new};
  }
  return marked_copies(layout, op, marks);
}
