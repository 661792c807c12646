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

// A view's own layout says little to a reader who wants to know how much is copied.
static Copying whole_copy(const DataLayout *layout, const Type *source, const Type *target) {
  int64_t bytes = buffer_content_bytes(layout, source);
  bool prefers_target =
      !type_is_buffer(source) || (source->layout && type_is_memref(target) && !target->layout);
  return (Copying){prefers_target ? target : source,
                   bytes == BYTES_UNKNOWN ? buffer_content_bytes(layout, target) : bytes};
}

// A dialect's own type has no element.
static const void *element_key(const Type *type) {
  static const char opaque = 0;
  return type->element ? (const void *)type->element : &opaque;
}

// By element type, the last buffer that the op writes or allocates.
static PtrMap find_targets(Context *ctx, const Op *op, const Marks *marks) {
  PtrMap targets = {0};
  for (uint32_t i = 0; i < op->operand_count + op->result_count; i++) {
    bool is_operand = i < op->operand_count;
    Value *value = is_operand ? op_operand(op, i) : &op->results[i - op->operand_count];
    if (type_is_buffer(value->type) &&
        (is_operand ? (marks[i] & (MARK_WRITE | MARK_COPIED)) == MARK_WRITE
                    : value_is_allocation(value)))
      *ptr_map_slot(&ctx->scratch, &targets, element_key(value->type)) = value;
  }
  return targets;
}

// An operand that goes to no buffer of its own elements is converted, which is no copy.
static Copying marked_copies(Context *ctx, const DataLayout *layout, const Op *op,
                             const Marks *marks) {
  Copying all = {0};
  PtrMap targets = {0};
  for (uint32_t i = 0, seen = 0; i < op->operand_count; i++) {
    if (!(marks[i] & MARK_COPIED))
      continue;
    if (!seen++)
      targets = find_targets(ctx, op, marks);
    const Type *source = op_operand_type(op, i);
    const Value *target = ptr_map_get(&targets, element_key(source));
    if (!target)
      continue;
    Copying one = whole_copy(layout, source, target->type);
    all.type = all.type ? all.type : one.type;
    all.bytes = all.bytes < 0 || one.bytes < 0 ? BYTES_UNKNOWN : bytes_add(all.bytes, one.bytes);
  }
  return all;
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
  return marked_copies(ctx, layout, op, marks);
}
