#include "core/bufferize/emit.h"

#include "core/ir/layout.h"
#include "core/ir/report.h"
#include "core/ir/spelling.h"
#include "core/syntax/admission.h"

// With the identity layout.
static const Type *plain_type(const Program *program, Loc loc, const Type *tensor,
                              const Attr *space) {
  if (!attr_can_be_memory_space(space))
    fail_at(program->ctx, DIAG_BUFFERIZE, loc, "%s cannot be a memory space",
            attr_text(program->ctx, space));
  if (!memref_admits_element(tensor->element))
    fail_at(program->ctx, DIAG_BUFFERIZE, loc,
            "%s cannot be bufferized: no memref can have the element type %s",
            type_text(program->ctx, tensor), type_text(program->ctx, tensor->element));
  return type_memref(program->ctx, tensor->rank, tensor->shape, tensor->element, NULL, space);
}

// The pass's layout options are shorthands for this rule, which comes after all others.
static void make_dynamic(void *data, const bufd_type *tensor, bufd_place place,
                         bufd_conversion *conversion) {
  (void)data, (void)tensor;
  if (place == BUFD_PLACE_UNKNOWN_OP || place == BUFD_PLACE_ARGUMENT || place == BUFD_PLACE_RESULT)
    conversion->layout = BUFD_LAYOUT_FULLY_DYNAMIC;
}

static Conversion ask_hooks(const Program *program, Loc loc, const Type *tensor, const Attr *space,
                            bufd_place place) {
  static const bufd_hooks identity = {0}, dynamic = {.convert_type = make_dynamic};
  const BufferizeOptions *options = program->options;
  int layout = place == BUFD_PLACE_UNKNOWN_OP ? options->unknown_layout : options->boundary_layout;
  return hooks_convert(program->ctx, loc, tensor, space, place,
                       layout == LAYOUT_IDENTITY ? &identity : &dynamic);
}

static const Type *convert(const Program *program, Loc loc, const Type *tensor, bufd_place place,
                           const Attr *space, Conversion answer) {
  Context *ctx = program->ctx;
  if (answer.type && place != BUFD_PLACE_CONSTANT)
    return answer.type;
  if (!type_is_tensor(tensor))
    return type_paired_buffer(ctx, tensor);
  const Type *plain = plain_type(program, loc, tensor,
                                 answer.type               ? answer.type->memory_space
                                 : answer.has_memory_space ? answer.memory_space
                                                           : space);
  if (!answer.layout || place == BUFD_PLACE_CONSTANT)
    return plain;
  const Type *laid_out = type_with_layout(ctx, plain, answer.layout);
  return place == BUFD_PLACE_ALLOCATION && memref_strides(ctx, laid_out) &&
                 cast_is_certain(ctx, plain, laid_out)
             ? plain
             : laid_out;
}

const Type *buffer_type_in_space(const Program *program, Loc loc, const Type *tensor,
                                 bufd_place place, const Attr *space) {
  Conversion answer = ask_hooks(program, loc, tensor, space, place);
  return convert(program, loc, tensor, place, space, answer);
}

const Type *buffer_type_for(const Program *program, Loc loc, const Type *tensor, bufd_place place,
                            const Type *near) {
  Context *ctx = program->ctx;
  if (!type_is_tensor_like(tensor))
    return tensor;
  if (near && type_is_memref(near))
    return buffer_type_in_space(program, loc, tensor, place, near->memory_space);
  bool is_encoded = program->options->encoding_is_memory_space && tensor->encoding;
  const Attr *space = is_encoded ? tensor->encoding : hooks_default_memory_space(ctx, loc);
  Conversion answer = ask_hooks(program, loc, tensor, space, place);
  if (program->options->must_infer_memory_space && type_is_tensor(tensor) && !answer.type &&
      !answer.has_memory_space)
    fail_at(ctx, DIAG_BUFFERIZE, loc, "could not infer memory space for %s",
            type_text(ctx, tensor));
  return convert(program, loc, tensor, place, space, answer);
}

const Type *result_type_near_operand(Unit *unit, const Tensor *result) {
  const Step *step = result->step;
  const Type *near = NULL;
  bool is_free = unit->options->encoding_is_memory_space && result->type->encoding;
  for (uint32_t i = 0; i < step->access_count; i++) {
    const Tensor *operand = step->accesses[i].tensor;
    if (operand->type->element != result->type->element)
      continue;
    is_free |= near && near->memory_space != operand->buffer_type->memory_space;
    near = near ? near : operand->buffer_type;
  }
  return buffer_type_for(unit->program, step->op->loc, result->type, BUFD_PLACE_ALLOCATION,
                         is_free ? NULL
                         : near  ? near
                                 : step->accesses->tensor->buffer_type);
}

const Type *buffer_type_of_copy(const Unit *unit, Loc loc, const Type *tensor, const Type *given,
                                const Type *wanted) {
  Context *ctx = unit->ctx;
  const Type *usual =
      buffer_type_for(unit->program, loc, tensor, BUFD_PLACE_ALLOCATION, wanted ? wanted : given);
  if (!wanted || cast_is_certain(ctx, usual, wanted))
    return usual;
  return buffer_type_to_copy_into(ctx, given, wanted);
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

Value *emit_insert_slice(Builder *builder, Value *source, Value *destination, const Slice *slice) {
  OpState state;
  build_begin(builder, &state, "tensor.insert_slice");
  state_add_operand(&state, source);
  state_add_operand(&state, destination);
  state_add_slice(&state, slice);
  state_add_result(&state, destination->type);
  return build_end(builder, &state)->results;
}
