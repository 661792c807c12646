#include "core/bufferize/emit.h"

#include "core/ir/report.h"
#include "core/ir/spelling.h"

const Type *buffer_type_in_space(Context *ctx, Loc loc, const Type *tensor, const Attr *space) {
  if (space && space->kind != ATTR_INTEGER && space->kind != ATTR_STRING &&
      space->kind != ATTR_DICT && space->kind != ATTR_DIALECT)
    fail_at(ctx, DIAG_BUFFERIZE, loc, "%s cannot be a memory space", attr_text(ctx, space));
  return type_memref(ctx, tensor->rank, tensor->shape, tensor->element, NULL, space);
}

const Type *buffer_type_in_layout(const Program *program, Loc loc, const Type *tensor,
                                  LayoutChoice layout) {
  if (!type_is_tensor(tensor))
    return tensor;
  Context *ctx = program->ctx;
  if (program->options->must_infer_memory_space)
    fail_at(ctx, DIAG_BUFFERIZE, loc, "could not infer memory space for %s",
            type_text(ctx, tensor));
  const Type *plain = buffer_type_in_space(
      ctx, loc, tensor, program->options->encoding_is_memory_space ? tensor->encoding : NULL);
  return layout == LAYOUT_IDENTITY ? plain : buffer_type_fully_dynamic(ctx, plain);
}

static Value *note_allocation(Unit *unit, Value *buffer) {
  VEC_PUSH(&unit->ctx->scratch, &unit->maybe_unused, buffer->op);
  return buffer;
}

Value *emit_alloc(Unit *unit, Builder *builder, const Type *type, Value *const *sizes) {
  return note_allocation(unit, emit_new_buffer(builder, type, sizes, unit->options->alignment));
}

Value *emit_alloc_sized_by(Unit *unit, Builder *builder, const Type *type, const Use *sizes) {
  uint32_t count = type_dynamic_dims(type);
  Value **values = ARENA_ARRAY(&unit->ctx->scratch, Value *, count);
  for (uint32_t i = 0; i < count; i++)
    values[i] = sizes[i].value;
  return emit_alloc(unit, builder, type, values);
}

Value *emit_copy_of(Unit *unit, Builder *builder, Value *buffer, const Type *type,
                    bool with_contents) {
  Value *copy =
      note_allocation(unit, emit_buffer_like(builder, buffer, type, unit->options->alignment));
  if (with_contents)
    emit_copy(builder, buffer, copy);
  return copy;
}
