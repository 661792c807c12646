// The tensor ops whose result is a new buffer.
#include "core/dialects/buffer_models.h"

#include "core/bufferize/model.h"
#include "core/dialects/linalg/linalg.h"
#include "core/dialects/shaped.h"
#include "core/ir/effects.h"
#include "core/ir/layout.h"
#include "core/ir/report.h"
#include "core/ir/signature.h"

// Allocates the result by the row's `sizes`, and fills it with the model's `build_in`, if any.
static void rewrite_by_building(Unit *unit, Step *step, Builder *builder) {
  Op *op = step->op;
  const char *sizes = op->info->row->sizes;
  Value *buffer =
      emit_alloc_sized_by(unit, builder, step_result(unit, step, 0)->buffer_type,
                          op->operands + (sizes ? op_operand_group(op, sizes).first : 0));
  if (step->model->build_in)
    step->model->build_in(builder, op, buffer);
  rewrite_to(unit, step, buffer);
}

static void describe_empty(Unit *unit, Step *step) {
  step_result(unit, step, 0)->undefined = true;
}

const BufferModel tensor_empty_buffers = {.describe = describe_empty,
                                          .rewrite = rewrite_by_building};

// The functions that fill a `target` take a buffer or a tensor, and give it with its new contents.

static Value *emit_elements(Builder *builder, Op *op, Value *target) {
  Arena *arena = &builder->ctx->scratch;
  const Type *type = target->type;
  Value **indices = ARENA_ARRAY(arena, Value *, op->operand_count);
  Value **operands = ARENA_ARRAY(arena, Value *, 2 + (size_t)type->rank), **position = operands + 2;
  for (uint32_t i = 0; i < op->operand_count; i++) {
    int64_t rest = i;
    for (int32_t dim = type->rank; dim-- > 0; rest /= type->shape[dim]) {
      int64_t index = rest % type->shape[dim];
      if (!indices[index])
        indices[index] = emit_index(builder, index);
      position[dim] = indices[index];
    }
    operands[0] = op_operand(op, i);
    operands[1] = target;
    if (type_is_tensor(type))
      target =
          build_op(builder, "tensor.insert", operands, 2 + (uint32_t)type->rank, type)->results;
    else
      emit_store(builder, operands[0], target, position);
  }
  return target;
}

const BufferModel tensor_from_elements_buffers = {.build_in = emit_elements,
                                                  .rewrite = rewrite_by_building};

// Gives every element what `body` yields. The block has no arguments and no terminator.
static Value *emit_map(Builder *builder, Value *target, Block *body, Value *element) {
  Context *ctx = builder->ctx;
  block_add_argument(ctx, body, target->type->element, builder->loc);
  build_op(&(Builder){ctx, body, NULL, builder->loc}, "linalg.yield", &element, 1, NULL);
  OpState state;
  build_begin(builder, &state, "linalg.map");
  state_add_group(&state, NULL, 0);
  state_add_operand(&state, target);
  if (type_is_tensor(target->type))
    state_add_result(&state, target->type);
  state_add_body(&state, body);
  Op *map = build_end(builder, &state);
  return map->result_count ? map->results : target;
}

static Value *emit_fill(Builder *builder, Value *target, Value *element) {
  TypeKind kind = element->type->kind;
  return kind == TYPE_INTEGER || kind == TYPE_FLOAT
             ? emit_linalg_fill(builder, target, element)
             : emit_map(builder, target, block_new(builder->ctx), element);
}

// Runs a region that takes the indices of an element and yields its value.
static Value *emit_generated(Builder *builder, Value *target, Block *body) {
  Context *ctx = builder->ctx;
  Value *element = op_operand(body->last, 0);
  op_erase(body->last);
  if (!body->first && value_block(element) != body)
    return emit_fill(builder, target, element);
  Builder start = {ctx, body, body->first, builder->loc};
  for (uint32_t dim = 0; dim < body->arguments.count; dim++) {
    Value *argument = block_argument(body, dim);
    if (!argument->uses && argument != element)
      continue;
    Value *index = linalg_build_index(&start, dim);
    value_replace_uses(argument, index);
    element = element == argument ? index : element;
  }
  body->arguments.count = 0;
  block_detach(body);
  return emit_map(builder, target, body, element);
}

static Value *generate_in(Builder *builder, Op *op, Value *destination) {
  return emit_generated(builder, destination, op_body(op, 0));
}

const BufferModel tensor_generate_buffers = {.build_in = generate_in,
                                             .rewrite = rewrite_by_building};

static Value *splat_in(Builder *builder, Op *op, Value *destination) {
  return emit_fill(builder, destination, op_operand(op, 0));
}

const BufferModel tensor_splat_buffers = {.build_in = splat_in, .rewrite = rewrite_by_building};

// The operands are copied into slices of it.
static const Type *strided_result_type(Unit *unit, const Tensor *result) {
  const Type *type = result_type_near_operand(unit, result);
  return type_is_memref(type) && !memref_strides(unit->ctx, type)
             ? buffer_type_like(unit->ctx, type, type)
             : type;
}

// A slice of the size of `source`, at offset 0.
static Slice slice_for(Builder *builder, Value *source) {
  uint32_t rank = (uint32_t)source->type->rank;
  Index *indices = ARENA_ARRAY(&builder->ctx->scratch, Index, 3 * (size_t)rank);
  Slice slice = {rank, indices, indices + rank, indices + 2 * rank};
  for (uint32_t dim = 0; dim < rank; dim++) {
    slice.sizes[dim] = emit_size(builder, source, (int32_t)dim);
    slice.strides[dim].constant = 1;
  }
  return slice;
}

static bool must_be_empty(const Slice *slice, const Type *whole) {
  for (uint32_t dim = 0; dim < slice->rank; dim++) {
    int64_t size = slice->sizes[dim].constant, extent = whole->shape[dim];
    if (size == 0 ||
        (size == DYNAMIC && extent != DYNAMIC && slice->offsets[dim].constant == extent))
      return true;
  }
  return false;
}

// A dimension in which the slice is certain not to fit, or -1.
static int32_t misfit_in(const Slice *slice, const Type *whole) {
  for (uint32_t dim = 0; dim < slice->rank; dim++) {
    int64_t offset = slice->offsets[dim].constant;
    if ((offset < 0 && offset != DYNAMIC) ||
        !slice_may_fit(offset, slice->sizes[dim].constant, 1, whole->shape[dim]))
      return (int32_t)dim;
  }
  return -1;
}

static void copy_into_slice(const Unit *unit, Builder *builder, const Access *source, Value *buffer,
                            const Slice *slice) {
  builder->cause = slice_cause(unit, source);
  if (source->tensor->undefined || must_be_empty(slice, buffer->type))
    return;
  int32_t misfit = misfit_in(slice, buffer->type);
  if (misfit >= 0)
    fail_op(unit->ctx, DIAG_BUFFERIZE, source->step->op,
            "has an operand that does not fit in dimension %d of its result", misfit);
  emit_copy(builder, source->use->value, emit_subview(builder, buffer, slice, NULL));
}

// Whether a region only computes with numbers, in ways that are defined for all of them.
static bool may_run_anywhere(const Block *body) {
  FOR_EACH_OP (op, body) {
    if (op->region_count || op_has(op, OP_MAY_TRAP) || op_own_effects(op))
      return false;
    for (uint32_t i = 0; i < op->result_count; i++)
      if (type_is_tensor_like(op->results[i].type))
        return false;
    for (uint32_t i = 0; i < op->operand_count; i++)
      if (type_is_tensor_like(op_operand_type(op, i)))
        return false;
  }
  return true;
}

// Makes a pad's region give the source's elements too, and run its own ops only on the padding:
//
//   ^bb0(%i):          ^bb0(%i):
//     %x = ...           %j = %i - low
//     yield %x           %e = scf.if %j <u size { load %source[%j] } else { %x = ... }
//                        yield %e
static void guard_padding(Builder *builder, Block *body, Value *source, const Slice *inside) {
  Context *ctx = builder->ctx;
  Op *first = body->first, *yield = body->last;
  Builder start = {ctx, body, first, builder->loc};
  Value **indices = ARENA_ARRAY(&ctx->scratch, Value *, inside->rank), *is_inside = NULL;
  for (uint32_t dim = 0; dim < inside->rank; dim++) {
    indices[dim] = emit_arith(&start, "arith.subi", block_argument(body, dim),
                              emit_index_value(builder, inside->offsets[dim]));
    Value *size = emit_index_value(builder, inside->sizes[dim]);
    is_inside = emit_and(&start, is_inside, emit_compare(&start, CMP_ULT, indices[dim], size));
  }
  Op *branch =
      emit_load_if(&start, is_inside ? is_inside : emit_bool(builder, true), source, indices);
  Builder padding = {ctx, op_body(branch, 1), NULL, builder->loc};
  while (branch->next != yield)
    op_move(padding.block, NULL, branch->next);
  build_op(&padding, "scf.yield", &yield->operands->value, 1, NULL);
  use_set(yield->operands, branch->results);
}

static void rewrite_pad(Unit *unit, Step *step, Builder *builder) {
  Context *ctx = unit->ctx;
  const Op *op = step->op;
  const Type *type = step_result(unit, step, 0)->buffer_type;
  Slice inside = slice_for(builder, op_operand(op, 0));
  inside.offsets =
      mixed_indices(ctx, op, op_operand_group(op, "low"), op_property(op, "static_low"));
  const Index *high =
      mixed_indices(ctx, op, op_operand_group(op, "high"), op_property(op, "static_high"));
  ValueVec sizes = {0};
  for (uint32_t dim = 0; dim < inside.rank; dim++) {
    if (type->shape[dim] != DYNAMIC)
      continue;
    Index size =
        emit_sum(builder, emit_sum(builder, inside.sizes[dim], inside.offsets[dim]), high[dim]);
    VEC_PUSH(&ctx->scratch, &sizes, emit_index_value(builder, size));
  }
  Value *buffer = emit_alloc(unit, builder, type, sizes.items);
  bool fills_all = may_run_anywhere(op_body(op, 0));
  if (!fills_all)
    guard_padding(builder, op_body(op, 0), op_operand(op, 0), &inside);
  emit_generated(builder, buffer, op_body(op, 0));
  if (fills_all)
    copy_into_slice(unit, builder, step->accesses, buffer, &inside);
  rewrite_to(unit, step, buffer);
}

static Value *pad_in(Builder *builder, Op *op, Value *destination) {
  Context *ctx = builder->ctx;
  if (!may_run_anywhere(op_body(op, 0)))
    return NULL;
  Value *source = op_operand(op, 0);
  Slice inside = slice_for(builder, source);
  inside.offsets =
      mixed_indices(ctx, op, op_operand_group(op, "low"), op_property(op, "static_low"));
  if (must_be_empty(&inside, destination->type) || misfit_in(&inside, destination->type) >= 0)
    return NULL;
  Value *padding = emit_generated(builder, destination, op_body(op, 0));
  return emit_insert_slice(builder, source, padding, &inside);
}

const BufferModel tensor_pad_buffers = {
    .build_in = pad_in, .result_type = strided_result_type, .rewrite = rewrite_pad};

static void rewrite_concat(Unit *unit, Step *step, Builder *builder) {
  Context *ctx = unit->ctx;
  const Op *op = step->op;
  const Type *type = step_result(unit, step, 0)->buffer_type;
  int64_t along = op_property(op, "dim")->value;
  Slice *slices = ARENA_ARRAY(&ctx->scratch, Slice, op->operand_count);
  Index length = {0};
  for (uint32_t i = 0; i < op->operand_count; i++) {
    slices[i] = slice_for(builder, op_operand(op, i));
    slices[i].offsets[along] = length;
    if (i + 1 < op->operand_count || type->shape[along] == DYNAMIC)
      length = emit_sum(builder, length, slices[i].sizes[along]);
  }
  ValueVec sizes = {0};
  for (int32_t dim = 0; dim < type->rank; dim++)
    if (type->shape[dim] == DYNAMIC)
      VEC_PUSH(&ctx->scratch, &sizes,
               emit_index_value(builder, dim == along ? length : slices->sizes[dim]));
  Value *buffer = emit_alloc(unit, builder, type, sizes.items);
  for (uint32_t i = 0; i < op->operand_count; i++)
    copy_into_slice(unit, builder, &step->accesses[i], buffer, &slices[i]);
  rewrite_to(unit, step, buffer);
}

const BufferModel tensor_concat_buffers = {.result_type = strided_result_type,
                                           .rewrite = rewrite_concat};
