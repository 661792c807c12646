// Makes a realloc a choice between a larger buffer and a view of the old one.
#include "core/buffers/emit.h"
#include "core/ir/cause.h"
#include "core/passes/deallocation/deallocation.h"
#include "core/passes/pass.h"

static Value *emit_grown(Builder *builder, const Op *realloc, Index old_size, Index new_size,
                         Op **copy) {
  Value *old = op_operand(realloc, 0);
  builder->cause = cause_new(builder->ctx, CAUSE_REQUESTED, "'memref.realloc' may grow its buffer");
  const Attr *alignment = op_property(realloc, "alignment");
  Value *grown = emit_new_buffer(builder, realloc->results->type, &new_size.value,
                                 alignment ? alignment->value : 0);
  Slice start = {1, &(Index){0}, &old_size, &(Index){1}};
  emit_copy(builder, old, emit_subview(builder, grown, &start, NULL));
  *copy = builder->before ? builder->before->prev : builder->block->last;

  return grown;
}

static Value *emit_shrunk(Builder *builder, const Op *realloc, Index new_size) {
  return emit_reinterpreted(builder, op_operand(realloc, 0), realloc->results->type, (Index){0},
                            &new_size, &(Index){1});
}

static Value *emit_choice(Builder *builder, const Op *realloc, Index old_size, Index new_size,
                          Op **copy) {
  Context *ctx = builder->ctx;
  Value *old = emit_index_value(builder, old_size);
  Value *grows = emit_compare(builder, CMP_ULT, old, emit_index_value(builder, new_size));
  Op *choice = emit_if(builder, grows, realloc->results->type);
  Builder then = {ctx, op_body(choice, 0), NULL, builder->loc},
          otherwise = {ctx, op_body(choice, 1), NULL, builder->loc};
  build_op(&then, "scf.yield", (Value *[]){emit_grown(&then, realloc, old_size, new_size, copy)}, 1,
           NULL);
  build_op(&otherwise, "scf.yield", (Value *[]){emit_shrunk(&otherwise, realloc, new_size)}, 1,
           NULL);
  return choice->results;
}

// Gives the op that copies the old buffer when it is outgrown, or NULL if it never is.
static Op *expand_realloc(Context *ctx, Op *realloc) {
  Op *copy = NULL;
  Builder builder = builder_before(ctx, realloc);
  Index old_size = emit_size(&builder, op_operand(realloc, 0), 0);
  Index new_size = {realloc->results->type->shape[0],
                    realloc->operand_count > 1 ? op_operand(realloc, 1) : NULL};
  Value *result = NULL;
  if ((old_size.value || new_size.value) && new_size.constant != 0)
    result = emit_choice(&builder, realloc, old_size, new_size, &copy);
  else if (!old_size.value && old_size.constant < new_size.constant)
    result = emit_grown(&builder, realloc, old_size, new_size, &copy);
  else
    result = emit_shrunk(&builder, realloc, new_size);
  value_replace_uses(realloc->results, result);
  op_erase(realloc);
  return copy;
}

PtrMap expand_reallocs(Context *ctx, Op *const *roots, uint32_t count, bool frees_old) {
  OpVec reallocs = {0};
  for (uint32_t i = 0; op_may_occur(ctx, "memref.realloc") && i < count; i++)
    WALK_OPS (op, ctx, roots[i])
      if (op_is(op, "memref.realloc"))
        VEC_PUSH(&ctx->scratch, &reallocs, op);
  PtrMap frees = {0};
  for (uint32_t i = 0; i < reallocs.count; i++) {
    // No later deallocation will see to a function that has had its own.
    bool frees_it = frees_old || function_is_deallocated(unit_around(reallocs.items[i]));
    Op *copy = expand_realloc(ctx, reallocs.items[i]);
    if (!copy || !frees_it)
      continue;
    Builder builder = builder_after(ctx, copy);
    emit_free(&builder, op_operand(copy, 0));
    *ptr_map_slot(&ctx->arena, &frees, copy->next) = copy->next;
  }
  return frees;
}

typedef struct ExpandOptions {
  bool emit_deallocs;
} ExpandOptions;

static const PassOption options[] = {
    {"emit-deallocs", OPTION_BOOL, offsetof(ExpandOptions, emit_deallocs), "true",
     .summary = "Free the old buffer when it is outgrown"},
};

static void run(Context *ctx, Op *root, const void *chosen) {
  expand_reallocs(ctx, &root, 1, ((const ExpandOptions *)chosen)->emit_deallocs);
}

const Pass expand_realloc_pass = {
    .name = "expand-realloc",
    .summary = "Replace memref.realloc by an allocation and a copy, or a view",
    PASS_OPTIONS(options, ExpandOptions),
    .run = run,
};
