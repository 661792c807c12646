#include "core/buffers/emit.h"

#include "core/buffers/buffer_type.h"
#include "core/buffers/hooks.h"
#include "core/ir/cause.h"
#include "core/ir/effects.h"
#include "core/ir/layout.h"
#include "core/ir/report.h"
#include "core/ir/signature.h"
#include "core/ir/spelling.h"
#include "core/ir/verify_signature.h"

bool op_is_allocation(Context *ctx, const Op *op) {
  if (op_is(op, "memref.alloc"))
    return true;
  if (op->result_count != 1 || op_result_marks(op, 0) != MARK_ALLOC ||
      !type_is_buffer(op->results->type) ||
      op->operand_count != type_dynamic_dims(op->results->type))
    return false;
  const OpInfo *chosen =
      hooks_choose_op(ctx, op->loc, ACTION_ALLOCATE, op->results->type, NULL).info;
  return chosen && op_is(op, chosen->name.data);
}

static Value *emit_dim(Builder *builder, Value *buffer, Value *dim) {
  const char *name = type_is_tensor(buffer->type) ? "tensor.dim" : "memref.dim";
  return build_op(builder, name, (Value *[]){buffer, dim}, 2, type_index(builder->ctx))->results;
}

// Asking an allocation for its own operand lets it go if nothing else uses it.
Index emit_size(Builder *builder, Value *buffer, int32_t dim) {
  const int64_t *shape = buffer->type->shape;
  if (shape[dim] != DYNAMIC)
    return (Index){shape[dim]};
  if (buffer->op && op_is_allocation(builder->ctx, buffer->op))
    return (Index){DYNAMIC, op_operand(buffer->op, count_dynamic(shape, (size_t)dim))};
  return (Index){DYNAMIC, emit_dim(builder, buffer, emit_index(builder, dim))};
}

Index emit_element_count(Builder *builder, Value *buffer) {
  Index count = {1};
  for (int32_t dim = 0; dim < buffer->type->rank; dim++)
    count = emit_product(builder, count, emit_size(builder, buffer, dim));
  return count;
}

static void add_indices(OpState *state, const char *property, const Index *indices,
                        uint32_t count) {
  state_add_group(state, NULL, 0);
  for (uint32_t i = 0; i < count; i++)
    if (indices[i].value)
      state_extend_group(state, indices[i].value);
  state_set(state, property,
            attr_int_array(state->ctx, 64, index_constants(state->ctx, indices, count), count));
}

static const struct {
  const char *verb, *usual_op;
} actions[] = {
    [ACTION_CAST] = {"casts", "memref.cast"},
    [ACTION_ALLOCATE] = {"allocates", "memref.alloc"},
    [ACTION_COPY] = {"copies", "memref.copy"},
    [ACTION_FREE] = {"frees", "memref.dealloc"},
    [ACTION_ADDRESS] = {"gives the address of", "memref.extract_aligned_pointer_as_index"},
};

// Starts the op that a hook chooses, or else the usual one.
static void begin_action(Builder *builder, OpState *state, BufferAction action, const Type *first,
                         const Type *second) {
  Context *ctx = builder->ctx;
  ChosenOp chosen = hooks_choose_op(ctx, builder->loc, action, first, second);
  const Type *custom = !type_is_memref(first)              ? first
                       : second && !type_is_memref(second) ? second
                                                           : NULL;
  if (!chosen.info && custom)
    fail_at(ctx, DIAG_POLICY, builder->loc,
            "no policy says which op %s a buffer of type %s, and one is needed here",
            actions[action].verb, type_text(ctx, custom));
  state_init(state, ctx, chosen.info ? chosen.info : op_info(ctx, str(actions[action].usual_op)),
             builder->loc);
  state_set_all(state, chosen.attributes);
}

// A policy may name any op, and the rest of this pass relies on the form of the one that it gets.
static Op *end_action(Builder *builder, OpState *state) {
  Context *ctx = builder->ctx;
  Op *op = build_end(builder, state);
  if (ctx->hooks.count == 0)
    return op;
  if (op_has(op, OP_TERMINATOR))
    fail_op(ctx, DIAG_POLICY, op, "ends a block, so no policy can name it");
  verify_form(ctx, op);
  return op;
}

static Op *emit_action(Builder *builder, BufferAction action, Value *buffer, Value *target,
                       const Type *result) {
  OpState state;
  begin_action(builder, &state, action, buffer->type,
               target                  ? target->type
               : action == ACTION_CAST ? result
                                       : NULL);
  state_add_operand(&state, buffer);
  if (target)
    state_add_operand(&state, target);
  if (result)
    state_add_result(&state, result);
  return end_action(builder, &state);
}

static Value *emit_plain_alloc(Builder *builder, const Type *type, Value *const *sizes,
                               int64_t alignment) {
  OpState state;
  begin_action(builder, &state, ACTION_ALLOCATE, type, NULL);
  state_add_group(&state, sizes, type_dynamic_dims(type));
  if (op_info_has_property(state.info, str("operandSegmentSizes")))
    state_add_group(&state, NULL, 0);
  alignment = hooks_alignment(builder->ctx, builder->loc, alignment);
  if (alignment && op_info_has_property(state.info, str("alignment")) &&
      !state_get(&state, "alignment"))
    state_set(&state, "alignment", attr_i64(builder->ctx, alignment));
  state_add_result(&state, type);
  return end_action(builder, &state)->results;
}

Value *emit_reinterpreted(Builder *builder, Value *buffer, const Type *type, Index offset,
                          const Index *sizes, const Index *strides) {
  OpState state;
  build_begin(builder, &state, "memref.reinterpret_cast");
  state_add_operand(&state, buffer);
  add_indices(&state, "static_offsets", &offset, 1);
  add_indices(&state, "static_sizes", sizes, (uint32_t)type->rank);
  add_indices(&state, "static_strides", strides, (uint32_t)type->rank);
  state_add_result(&state, type);
  return build_end(builder, &state)->results;
}

Value *emit_contiguous_view(Builder *builder, Value *buffer, const Type *type,
                            Value *const *sizes) {
  Index *shape = ARENA_ARRAY(&builder->ctx->scratch, Index, (size_t)type->rank),
        *strides = ARENA_ARRAY(&builder->ctx->scratch, Index, (size_t)type->rank);
  for (int32_t dim = 0; dim < type->rank; dim++)
    shape[dim] = (Index){type->shape[dim], type->shape[dim] == DYNAMIC ? *sizes++ : NULL};
  for (int32_t dim = type->rank; dim-- > 0;)
    strides[dim] = dim + 1 == type->rank ? (Index){1}
                                         : emit_product(builder, strides[dim + 1], shape[dim + 1]);
  return emit_reinterpreted(builder, buffer, type, (Index){0}, shape, strides);
}

// Strides that the layout leaves open are chosen to lie outside those that it fixes. Negative ones
// reach below the offset, so an offset that is left open makes room for them.
static Value *emit_strided_alloc(Builder *builder, const Type *type, const Attr *layout,
                                 Value *const *dynamic_sizes, int64_t alignment) {
  Context *ctx = builder->ctx;
  uint32_t rank = layout->count;
  Index *sizes = ARENA_ARRAY(&ctx->scratch, Index, rank),
        *strides = ARENA_ARRAY(&ctx->scratch, Index, rank);
  Index offset = {layout->value}, extent = {1}, below = {0};
  for (uint32_t dim = 0; dim < rank; dim++) {
    sizes[dim] = (Index){type->shape[dim],
                         type->shape[dim] == DYNAMIC && dynamic_sizes ? *dynamic_sizes++ : NULL};
    strides[dim] = (Index){layout->ints[dim]};
    Index steps = sizes[dim].constant > 0 ? (Index){sizes[dim].constant - 1} : sizes[dim];
    if (layout->ints[dim] > 0)
      extent = emit_sum(builder, extent, emit_product(builder, steps, strides[dim]));
    else if (layout->ints[dim] < 0 && layout->ints[dim] != DYNAMIC)
      below = emit_sum(builder, below, emit_product(builder, steps, (Index){-layout->ints[dim]}));
  }
  extent = emit_sum(builder, extent, below);
  for (uint32_t dim = rank; dim-- > 0;) {
    if (layout->ints[dim] != DYNAMIC)
      continue;
    strides[dim] = (Index){DYNAMIC, emit_index_value(builder, extent)};
    extent = emit_product(builder, extent, sizes[dim]);
  }
  if (layout->value != DYNAMIC)
    extent = emit_sum(builder, extent,
                      below.constant > 0 ? (Index){offset.constant - below.constant} : offset);
  const Type *flat = type_memref(ctx, 1, &extent.constant, type->element, NULL, type->memory_space);
  Value *memory = emit_plain_alloc(builder, flat, &extent.value, alignment);
  if (layout->value == DYNAMIC)
    offset = (Index){DYNAMIC, emit_index_value(builder, below)};
  return emit_reinterpreted(builder, memory, type, offset, sizes, strides);
}

Value *emit_new_buffer(Builder *builder, const Type *type, Value *const *sizes, int64_t alignment) {
  Context *ctx = builder->ctx;
  if (!type->layout || attr_is(type->layout, ATTR_DIALECT))
    return emit_plain_alloc(builder, type, sizes, alignment);
  const Type *plain = type_with_layout(ctx, type, NULL);
  if (cast_is_certain(ctx, plain, type))
    return emit_cast(builder, emit_plain_alloc(builder, plain, sizes, alignment), type);
  if (!buffer_type_can_be_allocated(ctx, type))
    fail_at(ctx, DIAG_BUFFERIZE, builder->loc, "cannot allocate a buffer of type %s",
            type_text(ctx, type));
  const Attr *strided = memref_strides(ctx, type);
  return strided ? emit_strided_alloc(builder, type, strided, sizes, alignment)
                 : emit_plain_alloc(builder, type, sizes, alignment);
}

static Value *emit_twin_allocation(Builder *builder, const char *name, const Op *like,
                                   int64_t alignment) {
  OpState state;
  build_begin(builder, &state, name);
  state_add_operands_of(&state, like, (Span){0, like->operand_count});
  state_set_all(&state, like->attributes);
  state_set_all(&state, like->properties);
  if (alignment > asked_alignment(like))
    state_set(&state, "alignment", attr_i64(builder->ctx, alignment));
  state_add_result(&state, like->results->type);
  Op *op = build_end(builder, &state);
  cause_set(builder->ctx, op, cause_of(builder->ctx, like));
  return op->results;
}

Value *emit_stack_buffer(Builder *builder, const Op *like, int64_t alignment) {
  return op_is(like, "memref.alloc")
             ? emit_twin_allocation(builder, "memref.alloca", like, alignment)
             : NULL;
}

Value *emit_heap_buffer(Builder *builder, const Op *like) {
  const Type *type = like->results->type;
  if (!type_is_memref(type) || type->rank == UNRANKED ||
      like->operand_count != type_dynamic_dims(type) ||
      !buffer_type_can_be_allocated(builder->ctx, type))
    return op_is(like, "memref.alloca") ? emit_twin_allocation(builder, "memref.alloc", like, 0)
                                        : NULL;
  ValueVec sizes = {0};
  for (uint32_t i = 0; i < like->operand_count; i++)
    VEC_PUSH(&builder->ctx->scratch, &sizes, op_operand(like, i));
  return emit_new_buffer(builder, type, sizes.items, asked_alignment(like));
}

Value *emit_flat_buffer(Builder *builder, const Op *like, Index count) {
  const Type *type = like->results->type;
  OpState state;
  state_init(&state, builder->ctx, like->info, builder->loc);
  state_add_group(&state, &count.value, count.value != NULL);
  if (op_info_has_property(state.info, str("operandSegmentSizes")))
    state_add_group(&state, NULL, 0);
  state_set_all(&state, like->attributes);
  state_set_all(&state, like->properties);
  if (like->operand_count || count.value)
    state_set(&state, "operandSegmentSizes", NULL);
  state_add_result(&state, type_memref(builder->ctx, 1, &count.constant, type->element, NULL,
                                       type->memory_space));
  Op *op = end_action(builder, &state);
  cause_set(builder->ctx, op, cause_of(builder->ctx, like));
  return op->results;
}

Value *emit_stack_slot(Builder *builder, const Type *element, const Attr *space) {
  OpState state;
  build_begin(builder, &state, "memref.alloca");
  state_add_group(&state, NULL, 0);
  state_add_group(&state, NULL, 0);
  state_add_result(&state, type_memref(builder->ctx, 0, NULL, element, NULL, space));
  return build_end(builder, &state)->results;
}

Value *emit_get_global(Builder *builder, const Attr *symbol, const Type *type) {
  Op *op = build_op(builder, "memref.get_global", NULL, 0, type);
  op_set_property(builder->ctx, op, "name", symbol);
  return op->results;
}

static bool may_be_negative(const Value *size) {
  int64_t constant = 0;
  if (value_constant_int(size, &constant))
    return constant < 0;
  const Op *op = size->op;
  if (op && op_is(op, "arith.maxsi") && value_constant_int(op_operand(op, 1), &constant))
    return constant < 0;
  return !op || !op->operand_count || !(op_operand_marks(op, 0) & MARK_MEASURED);
}

void clamp_sizes(Context *ctx, Op *allocation) {
  if (!allocation->operand_count || !allocation->info->row->sizes)
    return;
  Span sizes = op_operand_group(allocation, allocation->info->row->sizes);
  Builder builder = builder_before(ctx, allocation);
  for (Use *size = allocation->operands + sizes.first; sizes.count--; size++)
    if (may_be_negative(size->value))
      use_set(size,
              build_op(&builder, "arith.maxsi", (Value *[]){size->value, emit_index(&builder, 0)},
                       2, size->value->type)
                  ->results);
}

bool have_same_op(Context *ctx, Loc loc, BufferAction action, const Type *a, const Type *b) {
  ChosenOp x = hooks_choose_op(ctx, loc, action, a, NULL),
           y = hooks_choose_op(ctx, loc, action, b, NULL);
  return x.attributes == y.attributes &&
         (x.info && y.info ? str_equal(x.info->name, y.info->name) : x.info == y.info);
}

void emit_free(Builder *builder, Value *buffer) {
  emit_action(builder, ACTION_FREE, buffer, NULL, NULL);
}

Value *emit_address(Builder *builder, Value *buffer) {
  return emit_action(builder, ACTION_ADDRESS, buffer, NULL, type_index(builder->ctx))->results;
}

bool can_compare_addresses(Context *ctx, const Value *value) {
  return type_is_memref(value->type) ||
         (type_is_buffer(value->type) &&
          hooks_choose_op(ctx, value_loc(value), ACTION_ADDRESS, value->type, NULL).info);
}

bool op_is_usual(Context *ctx, const Op *op, BufferAction action, const Type *type) {
  ChosenOp chosen = hooks_choose_op(ctx, op->loc, action, type, NULL);
  if (!chosen.info)
    chosen.info = op_info(ctx, str(actions[action].usual_op));
  return op_is_as_chosen(op, chosen);
}

Value *emit_base_buffer(Builder *builder, Value *buffer) {
  Context *ctx = builder->ctx;
  const Type *type = buffer->type;
  bool is_allocation = buffer->op && (op_result_marks(buffer->op, buffer->index) & MARK_ALLOC);
  if (!type->layout || is_allocation || !memref_strides(ctx, type))
    return buffer;
  OpState state;
  build_begin(builder, &state, "memref.extract_strided_metadata");
  state_add_operand(&state, buffer);
  state_add_result(&state, type_memref(ctx, 0, NULL, type->element, NULL, type->memory_space));
  for (int32_t i = 0; i < 1 + 2 * type->rank; i++)
    state_add_result(&state, type_index(ctx));
  return build_end(builder, &state)->results;
}

void emit_copy(Builder *builder, Value *source, Value *target) {
  emit_action(builder, ACTION_COPY, source, target, NULL);
}

Value *emit_load(Builder *builder, Value *buffer, Value *const *indices) {
  OpState state;
  build_begin(builder, &state, "memref.load");
  state_add_operand(&state, buffer);
  state_add_group(&state, indices, (uint32_t)buffer->type->rank);
  state_add_result(&state, buffer->type->element);
  return build_end(builder, &state)->results;
}

Op *emit_store(Builder *builder, Value *element, Value *buffer, Value *const *indices) {
  OpState state;
  build_begin(builder, &state, "memref.store");
  state_add_operand(&state, element);
  state_add_operand(&state, buffer);
  state_add_group(&state, indices, (uint32_t)buffer->type->rank);
  return build_end(builder, &state);
}

Op *emit_load_if(Builder *builder, Value *condition, Value *buffer, Value *const *indices) {
  Op *branch = emit_if(builder, condition, buffer->type->element);
  Builder then = {builder->ctx, op_body(branch, 0), NULL, builder->loc};
  build_op(&then, "scf.yield", (Value *[]){emit_load(&then, buffer, indices)}, 1, NULL);
  return branch;
}

Value *emit_linalg_fill(Builder *builder, Value *target, Value *element) {
  OpState state;
  build_begin(builder, &state, "linalg.fill");
  state_add_operand(&state, element);
  state_add_operand(&state, target);
  if (type_is_tensor(target->type))
    state_add_result(&state, target->type);
  state.info->row->complete(builder->ctx, &state);
  Op *fill = build_end(builder, &state);
  return fill->result_count ? fill->results : target;
}

// Stores each size of an unranked buffer in `shape`, and gives their product.
static Value *emit_shape(Builder *builder, Value *buffer, Value *rank, Value *shape) {
  Value *zero = emit_index(builder, 0), *one = emit_index(builder, 1);
  Op *loop = emit_for(builder, (Value *[]){zero, rank, one, one}, 4);
  Builder inside = {builder->ctx, op_body(loop, 0), NULL, builder->loc};
  Value *dim = block_argument(inside.block, 0), *product = block_argument(inside.block, 1);
  Value *size = emit_dim(&inside, buffer, dim);
  emit_store(&inside, size, shape, &dim);
  build_op(&inside, "scf.yield", (Value *[]){emit_arith(&inside, "arith.muli", product, size)}, 1,
           NULL);
  return loop->results;
}

// A flat allocation, reshaped at run time.
static Value *emit_unranked_alloc(Builder *builder, Value *like, const Type *type,
                                  int64_t alignment) {
  Context *ctx = builder->ctx;
  const Type *index = type_index(ctx);
  const int64_t flat[] = {DYNAMIC};
  Value *rank = build_op(builder, "memref.rank", &like, 1, index)->results;
  Value *shape = emit_plain_alloc(builder, type_memref(ctx, 1, flat, index, NULL, NULL), &rank, 0);
  Value *count = emit_shape(builder, like, rank, shape);
  Value *memory =
      emit_plain_alloc(builder, type_memref(ctx, 1, flat, type->element, NULL, type->memory_space),
                       &count, alignment);
  Value *buffer = build_op(builder, "memref.reshape", (Value *[]){memory, shape}, 2, type)->results;
  emit_free(builder, shape);
  return buffer;
}

Value *emit_buffer_like(Builder *builder, Value *like, const Type *type, int64_t alignment) {
  if (type->rank == UNRANKED)
    return emit_unranked_alloc(builder, like, type, alignment);
  ValueVec sizes = {0};
  for (int32_t dim = 0; dim < type->rank; dim++)
    if (type->shape[dim] == DYNAMIC)
      VEC_PUSH(&builder->ctx->scratch, &sizes,
               emit_index_value(builder, emit_size(builder, like, dim)));
  return emit_new_buffer(builder, type, sizes.items, alignment);
}

Value *emit_clone(Builder *builder, Value *buffer) {
  Value *clone = emit_buffer_like(builder, buffer, buffer->type, 0);
  emit_copy(builder, buffer, clone);
  return clone;
}

Op *emit_private_global(Builder *builder, SymbolTables *symbols, Str wanted, const Type *type,
                        const Attr *initial) {
  Context *ctx = builder->ctx;
  Str name = symbol_unused_name(symbols, block_parent(builder->block), wanted);
  OpState state;
  build_begin(builder, &state, "memref.global");
  state_set(&state, "initial_value", initial);
  state_set(&state, "sym_name", attr_string(ctx, name));
  state_set(&state, "sym_visibility", attr_string(ctx, str("private")));
  state_set(&state, "type", attr_type(ctx, type));
  Op *global = build_end(builder, &state);
  symbol_add(symbols, global);
  return global;
}

Value *emit_global_buffer(Builder *builder, const Op *global) {
  return emit_get_global(builder, attr_symbol(builder->ctx, symbol_name(global)->text),
                         op_property(global, "type")->type);
}

Value *emit_cast(Builder *builder, Value *buffer, const Type *type) {
  return buffer->type == type ? buffer
                              : emit_action(builder, ACTION_CAST, buffer, NULL, type)->results;
}

void state_add_slice(OpState *state, const Slice *slice) {
  add_indices(state, "static_offsets", slice->offsets, slice->rank);
  add_indices(state, "static_sizes", slice->sizes, slice->rank);
  add_indices(state, "static_strides", slice->strides, slice->rank);
}

Value *emit_subview(Builder *builder, Value *buffer, const Slice *slice, const Type *shape) {
  OpState state;
  build_begin(builder, &state, "memref.subview");
  state_add_operand(&state, buffer);
  state_add_slice(&state, slice);
  state_add_result(&state, subview_type(builder->ctx, buffer->type, slice, shape));
  return build_end(builder, &state)->results;
}
