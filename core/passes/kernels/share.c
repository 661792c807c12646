#include "core/passes/kernels/share.h"

#include "core/buffers/emit.h"
#include "core/ir/edit.h"
#include "core/ir/layout.h"
#include "core/ir/walk.h"
#include "core/passes/kernels/functions.h"

typedef struct Kernel {
  Op *function;
  const char *stem; // Of its name.
  OpVec calls;      // With no callee yet, and operands that are still to be cast.
} Kernel;

// Drafts

// Whether the last stride is 1 stays in the type, since that decides how fast the kernel can be.
static const Type *general_type(Context *ctx, const Input *input) {
  const Type *type = input->use->value->type;
  const Attr *layout =
      type_is_memref(type) && input->takes_any_layout ? memref_strides(ctx, type) : NULL;
  if (!layout)
    return type;
  int64_t *strides = ARENA_ARRAY(&ctx->scratch, int64_t, layout->count);
  for (uint32_t i = 0; i < layout->count; i++)
    strides[i] = i + 1 == layout->count && layout->ints[i] == 1 ? 1 : DYNAMIC;
  return type_with_layout(ctx, type, attr_strided(ctx, strides, layout->count, DYNAMIC));
}

// Without this, LLVM would store a sum in every step, and check for overlap before it vectorizes.
// Inputs that are only read may overlap each other, so it is stated pair by pair.
static void state_writes_apart(Builder *builder, const Site *site, Value **buffers) {
  const Input *inputs = site->inputs.items;
  for (uint32_t written = 0; written < site->inputs.count; written++)
    for (uint32_t other = 0; inputs[written].is_written && other < site->inputs.count; other++) {
      if (!type_is_buffer(buffers[other]->type) || (inputs[other].is_written && other <= written))
        continue;
      OpState state;
      build_begin(builder, &state, "memref.distinct_objects");
      state_add_group(&state, (Value *[]){buffers[written], buffers[other]}, 2);
      state_add_result(&state, buffers[written]->type);
      state_add_result(&state, buffers[other]->type);
      Op *op = build_end(builder, &state);
      buffers[written] = &op->results[0];
      buffers[other] = &op->results[1];
    }
}

static Op *build_unnamed_call(Context *ctx, const Site *site) {
  Op *last = VEC_LAST(&site->ops);
  Builder builder = builder_before(ctx, last);
  OpState state;
  build_begin(&builder, &state, "func.call");
  state_add_group(&state, NULL, 0);
  for (uint32_t i = 0; i < site->inputs.count; i++)
    state_extend_group(&state, site->inputs.items[i].use->value);
  for (uint32_t i = 0; i < last->result_count; i++)
    state_add_result(&state, last->results[i].type);
  Op *call = build_end(&builder, &state);
  for (uint32_t i = 0; i < call->result_count; i++)
    value_replace_uses(&last->results[i], &call->results[i]);
  return call;
}

static void move_in(const Builder *builder, Op *root, const PtrMap *mapping) {
  op_move(builder->block, NULL, root);
  WALK_OPS (op, builder->ctx, root)
    for (uint32_t i = 0; i < op->operand_count; i++) {
      Value *replacement = ptr_map_get(mapping, op_operand(op, i));
      if (replacement)
        use_set(&op->operands[i], replacement);
    }
}

static Op *move_into_draft(Context *ctx, const Site *site, Op *caller) {
  ArenaMark mark = arena_mark(&ctx->scratch);
  Op *root = VEC_LAST(&site->ops);
  Builder builder = {ctx, block_new(ctx), NULL, root->loc};
  Value **inner = ARENA_ARRAY(&ctx->scratch, Value *, site->inputs.count + root->result_count);
  for (uint32_t i = 0; i < site->inputs.count; i++)
    inner[i] = block_add_argument(ctx, builder.block, general_type(ctx, &site->inputs.items[i]),
                                  root->loc);
  PtrMap mapping = {0};

  if (site->writes_apart)
    state_writes_apart(&builder, site, inner);
  for (uint32_t i = 0; i < site->inputs.count; i++)
    *ptr_map_slot(&ctx->scratch, &mapping, site->inputs.items[i].use->value) = inner[i];
  for (uint32_t i = 0; i < site->cloned.count; i++)
    op_insert(builder.block, NULL, op_clone(ctx, site->cloned.items[i], &mapping));
  for (uint32_t i = 0; i < site->ops.count; i++)
    move_in(&builder, site->ops.items[i], &mapping);
  for (uint32_t i = 0; i < root->result_count; i++)
    inner[i] = &root->results[i];
  build_op(&builder, "func.return", inner, root->result_count, NULL);
  arena_rewind(&ctx->scratch, mark);
  return build_private_function(ctx, builder.block, caller, root->loc);
}

// Such as "kernel_matmul", and "kernel_for" for a loop.
static const char *stem_of(Context *ctx, const Site *site) {
  if (site->ops.count > 1)
    return "sequence";
  const char *name = site->ops.items[0]->info->name.data, *dot = strrchr(name, '.');
  return str_format(&ctx->scratch, "kernel_%s", dot ? dot + 1 : name).data;
}

void kernels_add(Kernels *kernels, Op *function, const Site *site) {
  Context *ctx = kernels->tables->ctx;
  Op *call = build_unnamed_call(ctx, site), *draft = move_into_draft(ctx, site, function);
  guard_poll(&ctx->guard);
  const Op *first = node_set_add(ctx, &kernels->drafts, draft);
  if (first == draft) {
    Kernel *made = ARENA_NEW(&ctx->scratch, Kernel);
    *made = (Kernel){draft, stem_of(ctx, site)};
    *ptr_map_slot(&ctx->scratch, &kernels->by_draft, draft) = made;
    VEC_PUSH(&ctx->scratch, &kernels->all, made);
  } else {
    op_erase(draft);
  }
  Kernel *kernel = ptr_map_get(&kernels->by_draft, first);
  VEC_PUSH(&ctx->scratch, &kernel->calls, call);
}

// Kernels

// The two differ at most in strided layouts.
static const Type *common_type(Context *ctx, const Type *a, const Type *b) {
  if (a == b)
    return a;
  ArenaMark mark = arena_mark(&ctx->scratch);
  const Attr *first = memref_strides(ctx, a), *second = memref_strides(ctx, b);
  int64_t *strides = ARENA_ARRAY(&ctx->scratch, int64_t, first->count);
  for (uint32_t i = 0; i < first->count; i++)
    strides[i] = first->ints[i] == second->ints[i] ? first->ints[i] : DYNAMIC;
  int64_t offset = first->value == second->value ? first->value : DYNAMIC;
  const Type *common = type_with_layout(ctx, a, attr_strided(ctx, strides, first->count, offset));
  arena_rewind(&ctx->scratch, mark);
  return common;
}

// The constant op that gives every call this operand, or NULL.
static const Op *common_constant(const Kernel *kernel, uint32_t index) {
  const Value *first = op_operand(kernel->calls.items[0], index);
  const Attr *constant = type_is_buffer(first->type) ? NULL : value_constant(first);
  for (uint32_t i = 1; constant && i < kernel->calls.count; i++)
    if (value_constant(op_operand(kernel->calls.items[i], index)) != constant)
      return NULL;
  return constant ? first->op : NULL;
}

// Gives the flags of the arguments that are not needed.
static bool *specialize_arguments(Context *ctx, const Kernel *kernel) {
  Block *body = op_body(kernel->function, 0);
  const OpInfo *distinct = op_info(ctx, str("memref.distinct_objects"));
  bool *dropped = ARENA_ARRAY(&ctx->scratch, bool, body->arguments.count);
  for (uint32_t index = 0; index < body->arguments.count; index++) {
    Value *argument = block_argument(body, index);
    const Op *constant = common_constant(kernel, index);
    dropped[index] = constant != NULL;
    if (constant) {
      Op *clone = op_clone(ctx, constant, &(PtrMap){0});
      op_insert(body, body->first, clone);
      value_replace_uses(argument, clone->results);
    }
    argument->type = op_operand_type(kernel->calls.items[0], index);
    for (uint32_t i = 1; i < kernel->calls.count; i++)
      argument->type =
          common_type(ctx, argument->type, op_operand_type(kernel->calls.items[i], index));
  }
  block_drop_arguments(body, dropped, body->arguments.count);
  FOR_EACH_OP (op, body)
    for (uint32_t i = 0; op->info == distinct && i < op->result_count; i++)
      op->results[i].type = op_operand_type(op, i);
  return dropped;
}

void kernels_finish(Kernels *kernels) {
  Context *ctx = kernels->tables->ctx;
  for (uint32_t k = 0; k < kernels->all.count; k++) {
    const Kernel *kernel = kernels->all.items[k];
    const bool *dropped = specialize_arguments(ctx, kernel);
    finish_private_function(kernels->tables, kernel->function, kernel->stem);
    Types types = function_type(kernel->function)->inputs;
    const Attr *callee = attr_symbol(ctx, symbol_name(kernel->function)->text);
    for (uint32_t c = 0; c < kernel->calls.count; c++) {
      guard_poll(&ctx->guard);
      Op *call = kernel->calls.items[c];
      op_set_property(ctx, call, "callee", callee);
      op_drop_operands(ctx, call, dropped);
      Builder builder = builder_before(ctx, call);
      for (uint32_t i = 0; i < types.count; i++)
        if (op_operand_type(call, i) != types.items[i])
          use_set(&call->operands[i], emit_cast(&builder, op_operand(call, i), types.items[i]));
    }
  }
}
