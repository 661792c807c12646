// The two passes that turn other ops into linalg.generic.
#include "core/buffers/emit.h"
#include "core/dialects/linalg/linalg.h"
#include "core/passes/pass.h"
#include "core/passes/tensor_sharing.h"

// Inner ops come first, and the root stays.
static void convert_in(Context *ctx, Op *parent, void (*convert)(Context *, Op *, const void *),
                       const void *data) {
  for (uint32_t i = 0; i < parent->region_count && !op_is_sealed(parent); i++)
    FOR_EACH_BLOCK (block, parent->regions[i])
      FOR_EACH_OP_SAFE (op, block) {
        guard_poll(&ctx->guard);
        convert_in(ctx, op, convert, data);
        convert(ctx, op, data);
      }
}

// linalg-generalize-named-ops

static void generalize(Context *ctx, Op *op, const void *data) {
  (void)data;
  if (op_has(op, OP_STRUCTURED) && !op_is(op, "linalg.generic"))
    linalg_generalize(ctx, op);
}

static void run_generalize(Context *ctx, Op *root, const void *options) {
  (void)options;
  convert_in(ctx, root, generalize, NULL);
}

const Pass linalg_generalize_named_ops_pass = {
    .name = "linalg-generalize-named-ops",
    .summary = "Turn each named linalg op into a linalg.generic",
    .run = run_generalize,
};

// convert-elementwise-to-linalg

// The first tensor operand, if all tensors are ranked and their shapes agree. Otherwise NULL.
static Value *shape_operand(const Op *op) {
  Value *first = NULL;
  for (uint32_t i = 0; i < op->operand_count + op->result_count; i++) {
    Value *value = i < op->operand_count ? op_operand(op, i) : &op->results[i - op->operand_count];
    if (!type_is_tensor(value->type))
      continue;
    if (value->type->rank == UNRANKED ||
        (first && !type_compatible_shape(first->type, value->type)))
      return NULL;
    first = first ? first : value;
  }
  return first;
}

// A scalar operand may choose among whole tensors, as a select's does.
static bool may_choose_among_tensors(const Op *op) {
  uint32_t tensors = 0;
  for (uint32_t i = 0; i < op->operand_count; i++)
    tensors += type_is_tensor(op_operand_type(op, i));
  return tensors > 1 && tensors < op->operand_count;
}

// Such an op bufferizes as it is. The sizes of its tensors may differ, and so may their layouts.
// `buffers` is NULL unless layouts are to be kept.
static bool stays_a_choice(const Op *op, const SharedBuffer *buffers) {
  if (!may_choose_among_tensors(op))
    return false;
  const SharedBuffer *buffer = buffers ? &buffers[op->results->id] : NULL;
  return !type_has_static_shape(op->results->type) ||
         (buffer && (buffer->is_argument || buffer_decides_layout(buffer)));
}

static Value *init_for(Builder *builder, const Op *op, Value *like, const Type *type) {
  for (uint32_t i = 0; i < op->operand_count; i++)
    if (op_operand_type(op, i) == type)
      return op_operand(op, i);
  ValueVec sizes = {0};
  for (int32_t dim = 0; dim < type->rank; dim++) {
    if (type->shape[dim] != DYNAMIC)
      continue;
    Value *operands[] = {like, emit_index(builder, dim)};
    VEC_PUSH(&builder->ctx->scratch, &sizes,
             build_op(builder, "tensor.dim", operands, 2, operands[1]->type)->results);
  }
  return build_op(builder, "tensor.empty", sizes.items, sizes.count, type)->results;
}

static void convert_elementwise(Context *ctx, Op *op, const void *buffers) {
  Value *like = op_has(op, OP_ELEMENTWISE) ? shape_operand(op) : NULL;
  if (!like || stays_a_choice(op, buffers))
    return;
  Builder builder = builder_before(ctx, op);
  ValueVec operands = op_operand_values(ctx, op);
  for (uint32_t i = 0; i < op->result_count; i++)
    VEC_PUSH(&ctx->scratch, &operands, init_for(&builder, op, like, op->results[i].type));
  Builder payload = linalg_begin_elementwise(&builder, operands, op->result_count);
  linalg_yield_scalar_form(&payload, op);
  op_replace(op, block_parent(payload.block));
}

static void run_convert_elementwise(Context *ctx, Op *root, const void *options) {
  bool keeps_layouts = *(const bool *)options && op_may_occur(ctx, "arith.select");
  convert_in(ctx, root, convert_elementwise,
             keeps_layouts ? tensor_sharing(ctx, root, ir_number(ctx, root), SHARING_IN_PLACE)
                           : NULL);
}

static const PassOption elementwise_options[] = {KEEP_LAYOUTS_OPTION(0)};

const Pass convert_elementwise_to_linalg_pass = {
    .name = "convert-elementwise-to-linalg",
    .summary = "Turn arith and math ops on ranked tensors into linalg.generic",
    PASS_OPTIONS(elementwise_options, bool),
    .run = run_convert_elementwise,
};
