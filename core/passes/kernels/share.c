#include "core/passes/kernels/share.h"

#include "core/buffers/emit.h"
#include "core/ir/edit.h"
#include "core/ir/layout.h"
#include "core/passes/canonicalize/canonicalize.h"
#include "core/passes/outline/dedupe.h"
#include "core/passes/outline/outline.h"

typedef struct Kernel {
  Op *function;
  Str stem;    // Of its name.
  OpVec calls; // With no callee yet, and operands that are still to be cast.
} Kernel;

typedef struct Kernels {
  NodeSet drafts;
  PtrMap by_draft;
  VEC(Kernel *) all;
} Kernels;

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
static void state_writes_apart(Outline *outline, const Site *site, Loc loc) {
  Arena *scratch = &outline->ctx->scratch;
  Builder builder = {outline->ctx, outline->body, NULL, loc};
  const Input *inputs = site->inputs.items;
  Value **buffers =
      arena_copy(scratch, outline->body->arguments.items, site->inputs.count * sizeof *buffers);
  for (uint32_t written = 0; written < site->inputs.count; written++)
    for (uint32_t other = 0; inputs[written].is_written && other < site->inputs.count; other++) {
      if (!type_is_buffer(buffers[other]->type) || (inputs[other].is_written && other <= written))
        continue;
      OpState state;
      build_begin(&builder, &state, "memref.distinct_objects");
      state_add_group(&state, (Value *[]){buffers[written], buffers[other]}, 2);
      state_add_result(&state, buffers[written]->type);
      state_add_result(&state, buffers[other]->type);
      Op *op = build_end(&builder, &state);
      buffers[written] = &op->results[0];
      buffers[other] = &op->results[1];
    }
  for (uint32_t i = 0; i < site->inputs.count; i++)
    *ptr_map_slot(scratch, &outline->mapping, inputs[i].use->value) = buffers[i];
}

static Outlined move_into_draft(Context *ctx, const Site *site, Op *function) {
  ArenaMark mark = arena_mark(&ctx->scratch);
  Op *last = VEC_LAST(&site->ops);
  Builder caller = builder_after(ctx, last);
  Outline outline = {ctx, block_new(ctx)};
  for (const Input *input = site->inputs.items; input != VEC_END(&site->inputs); input++)
    outline_add_input(&outline, input->use->value, general_type(ctx, input), last->loc);
  if (site->writes_apart)
    state_writes_apart(&outline, site, last->loc);
  for (uint32_t i = 0; i < site->cloned.count; i++)
    outline_clone(&outline, site->cloned.items[i]);
  for (uint32_t i = 0; i < site->ops.count; i++)
    outline_move(&outline, site->ops.items[i]);
  for (uint32_t i = 0; i < last->result_count; i++)
    VEC_PUSH(&ctx->scratch, &outline.outputs, &last->results[i]);
  Outlined draft = outline_finish(&outline, &caller, function);
  arena_rewind(&ctx->scratch, mark);
  return draft;
}

// Such as "kernel_matmul", and "kernel_for" for a loop.
static Str stem_of(Context *ctx, const Site *site) {
  if (site->ops.count > 1)
    return str("sequence");
  const char *name = site->ops.items[0]->info->name.data, *dot = strrchr(name, '.');
  return str_format(&ctx->scratch, "kernel_%s", dot ? dot + 1 : name);
}

static void add_site(Context *ctx, Kernels *kernels, Op *function, const Site *site) {
  Outlined draft = move_into_draft(ctx, site, function);
  guard_poll(&ctx->guard);
  const Op *first = node_set_add(ctx, &kernels->drafts, draft.function);
  if (first == draft.function) {
    Kernel *made = ARENA_NEW(&ctx->scratch, Kernel);
    *made = (Kernel){draft.function, stem_of(ctx, site)};
    *ptr_map_slot(&ctx->scratch, &kernels->by_draft, first) = made;
    VEC_PUSH(&ctx->scratch, &kernels->all, made);
  } else {
    op_erase(draft.function);
  }
  Kernel *kernel = ptr_map_get(&kernels->by_draft, first);
  VEC_PUSH(&ctx->scratch, &kernel->calls, draft.call);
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

static void mark_as_kernel(Context *ctx, Op *function) {
  op_set_property(ctx, function, "sym_visibility", attr_string(ctx, str("private")));
  op_set_attribute(ctx, function, KERNEL_ATTRIBUTE, attr_unit(ctx));
  // MLIR's inliner heeds the first of these, and LLVM's only the second.
  op_set_property(ctx, function, "no_inline", attr_unit(ctx));
  const Attr *noinline = attr_string(ctx, str("noinline"));
  op_set_attribute(ctx, function, "passthrough", attr_array(ctx, &noinline, 1));
  // Being private does not keep a symbol out of the object file, where two models would clash.
  op_set_attribute(ctx, function, "llvm.linkage",
                   attr_dialect(ctx, "llvm.linkage", str("internal")));
}

static void finish_kernel(SymbolTables *tables, const Kernel *kernel) {
  Context *ctx = tables->ctx;
  const bool *dropped = specialize_arguments(ctx, kernel);
  declare_outlined(tables, kernel->function, kernel->stem);
  mark_as_kernel(ctx, kernel->function);
  Types types = function_type(kernel->function)->inputs;
  for (uint32_t c = 0; c < kernel->calls.count; c++) {
    guard_poll(&ctx->guard);
    Op *call = kernel->calls.items[c];
    set_callee(ctx, call, kernel->function);
    op_drop_operands(ctx, call, dropped);
    Builder builder = builder_before(ctx, call);
    for (uint32_t i = 0; i < types.count; i++)
      if (op_operand_type(call, i) != types.items[i])
        use_set(&call->operands[i], emit_cast(&builder, op_operand(call, i), types.items[i]));
  }
}

void share_sites(SymbolTables *tables, Op *const *functions, const Sites *sites, uint32_t count) {
  Kernels kernels = {0};
  for (uint32_t i = 0; i < count; i++)
    for (uint32_t site = 0; site < sites[i].count; site++)
      add_site(tables->ctx, &kernels, functions[i], &sites[i].items[site]);
  for (uint32_t i = 0; i < kernels.all.count; i++)
    finish_kernel(tables, kernels.all.items[i]);
  // The constants and views that were cloned.
  for (uint32_t i = 0; i < count; i++)
    if (sites[i].count)
      erase_dead_code(tables->ctx, functions[i], false);
}
