#include "core/bufferize/emit.h"

#include "core/ir/layout.h"
#include "core/ir/report.h"
#include "core/ir/spelling.h"

Value *emit_index(Builder *builder, int64_t constant) {
  OpState state;
  build_begin(builder, &state, "arith.constant");
  state_set(&state, "value", attr_index(builder->ctx, constant));
  state_add_result(&state, type_index(builder->ctx));
  return build_end(builder, &state)->results;
}

Value *emit_index_value(Builder *builder, Index index) {
  return index.value ? index.value : emit_index(builder, index.constant);
}

static Value *emit_binary(Builder *builder, const char *name, Value *lhs, Value *rhs) {
  return build_op(builder, name, (Value *[]){lhs, rhs}, 2, type_index(builder->ctx))->results;
}

// Asking an allocation for its own operand lets it go if nothing else uses it.
Index emit_size(Builder *builder, Value *buffer, int32_t dim) {
  const int64_t *shape = buffer->type->shape;
  if (shape[dim] != DYNAMIC)
    return (Index){shape[dim]};
  if (buffer->op && op_is(buffer->op, "memref.alloc")) {
    uint32_t position = 0;
    for (int32_t before = 0; before < dim; before++)
      position += shape[before] == DYNAMIC;
    return (Index){DYNAMIC, op_operand(buffer->op, position)};
  }
  return (Index){DYNAMIC, emit_binary(builder, "memref.dim", buffer, emit_index(builder, dim))};
}

Index emit_sum(Builder *builder, Index a, Index b) {
  if (size_add(a.constant, b.constant) != DYNAMIC)
    return (Index){a.constant + b.constant};
  if (a.constant == 0 || b.constant == 0)
    return a.constant == 0 ? b : a;
  Value *lhs = emit_index_value(builder, a);
  return (Index){DYNAMIC, emit_binary(builder, "arith.addi", lhs, emit_index_value(builder, b))};
}

static bool layout_has_symbols(const Attr *layout) {
  if (!attr_is(layout, ATTR_STRIDED))
    return layout && layout->symbols;
  for (uint32_t i = 0; i < layout->count; i++)
    if (layout->ints[i] == DYNAMIC)
      return true;
  return layout->value == DYNAMIC;
}

Value *emit_alloc(Unit *unit, Builder *builder, const Type *type, Value *const *sizes) {
  Context *ctx = unit->ctx;
  if (layout_has_symbols(type->layout))
    fail_at(ctx, DIAG_BUFFERIZE, builder->loc, "cannot allocate a buffer of type %s",
            type_text(ctx, type));
  OpState state;
  build_begin(builder, &state, "memref.alloc");
  state_add_group(&state, sizes, type_dynamic_dims(type));
  state_add_group(&state, NULL, 0);
  if (unit->options->alignment)
    state_set(&state, "alignment", attr_i64(ctx, unit->options->alignment));
  state_add_result(&state, type);
  Op *alloc = build_end(builder, &state);
  VEC_PUSH(&ctx->scratch, &unit->maybe_unused, alloc);
  return alloc->results;
}

Value *emit_alloc_sized_by(Unit *unit, Builder *builder, const Type *type, const Use *sizes) {
  uint32_t count = type_dynamic_dims(type);
  Value **values = ARENA_ARRAY(&unit->ctx->scratch, Value *, count);
  for (uint32_t i = 0; i < count; i++)
    values[i] = sizes[i].value;
  return emit_alloc(unit, builder, type, values);
}

void emit_copy(Builder *builder, Value *source, Value *target) {
  build_op(builder, "memref.copy", (Value *[]){source, target}, 2, NULL);
}

// Stores each size of an unranked buffer in `shape`, and gives their product.
static Value *emit_shape(Builder *builder, Value *buffer, Value *rank, Value *shape) {
  Context *ctx = builder->ctx;
  const Type *index = type_index(ctx);
  Block *body = block_new(ctx);
  Value *dim = block_add_argument(ctx, body, index, builder->loc);
  Value *product = block_add_argument(ctx, body, index, builder->loc);
  Builder inside = {ctx, body, NULL, builder->loc};
  Value *size = emit_binary(&inside, "memref.dim", buffer, dim);
  build_op(&inside, "memref.store", (Value *[]){size, shape, dim}, 3, NULL);
  build_op(&inside, "scf.yield", (Value *[]){emit_binary(&inside, "arith.muli", product, size)}, 1,
           NULL);

  Value *zero = emit_index(builder, 0), *one = emit_index(builder, 1);
  OpState state;
  build_begin(builder, &state, "scf.for");
  state_add_group(&state, (Value *[]){zero, rank, one, one}, 4);
  state_add_result(&state, index);
  state_add_region(&state, region_new(ctx));
  block_insert(state.regions.items[0], NULL, body);
  return build_end(builder, &state)->results;
}

// A flat allocation, reshaped at run time.
static Value *emit_unranked_alloc(Unit *unit, Builder *builder, Value *like, const Type *type) {
  Context *ctx = unit->ctx;
  const Type *index = type_index(ctx);
  const int64_t flat[] = {DYNAMIC};
  Value *rank = build_op(builder, "memref.rank", &like, 1, index)->results;
  Value *shape = emit_alloc(unit, builder, type_memref(ctx, 1, flat, index, NULL, NULL), &rank);
  Value *count = emit_shape(builder, like, rank, shape);
  Value *memory = emit_alloc(
      unit, builder, type_memref(ctx, 1, flat, type->element, NULL, type->memory_space), &count);
  return build_op(builder, "memref.reshape", (Value *[]){memory, shape}, 2, type)->results;
}

Value *emit_copy_of(Unit *unit, Builder *builder, Value *buffer, const Type *type,
                    bool with_contents) {
  ValueVec sizes = {0};
  for (int32_t dim = 0; dim < type->rank; dim++)
    if (type->shape[dim] == DYNAMIC)
      VEC_PUSH(&unit->ctx->scratch, &sizes,
               emit_index_value(builder, emit_size(builder, buffer, dim)));
  Value *copy = type->rank == UNRANKED ? emit_unranked_alloc(unit, builder, buffer, type)
                                       : emit_alloc(unit, builder, type, sizes.items);
  if (with_contents)
    emit_copy(builder, buffer, copy);
  return copy;
}

Value *emit_cast(Builder *builder, Value *buffer, const Type *type) {
  return buffer->type == type ? buffer
                              : build_op(builder, "memref.cast", &buffer, 1, type)->results;
}

static const int64_t *constants_of(Context *ctx, const Index *indices, uint32_t count) {
  int64_t *constants = ARENA_ARRAY(&ctx->scratch, int64_t, count);
  for (uint32_t i = 0; i < count; i++)
    constants[i] = indices[i].constant;
  return constants;
}

const Type *subview_type(Context *ctx, const Type *buffer, const Slice *slice, const Type *shape) {
  return memref_subview_type(ctx, buffer, constants_of(ctx, slice->offsets, slice->rank),
                             constants_of(ctx, slice->sizes, slice->rank),
                             constants_of(ctx, slice->strides, slice->rank), shape);
}

static void add_indices(OpState *state, const char *property, const Index *indices,
                        uint32_t count) {
  state_add_group(state, NULL, 0);
  for (uint32_t i = 0; i < count; i++)
    if (indices[i].value)
      state_extend_group(state, indices[i].value);
  state_set(state, property,
            attr_int_array(state->ctx, 64, constants_of(state->ctx, indices, count), count));
}

Value *emit_subview(Builder *builder, Value *buffer, const Slice *slice, const Type *shape) {
  OpState state;
  build_begin(builder, &state, "memref.subview");
  state_add_operand(&state, buffer);
  add_indices(&state, "static_offsets", slice->offsets, slice->rank);
  add_indices(&state, "static_sizes", slice->sizes, slice->rank);
  add_indices(&state, "static_strides", slice->strides, slice->rank);
  state_add_result(&state, subview_type(builder->ctx, buffer->type, slice, shape));
  return build_end(builder, &state)->results;
}
