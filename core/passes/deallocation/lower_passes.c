// The passes that leave only memref ops where the bufferization dialect had ops on buffers.
#include "core/buffers/buffer_type.h"
#include "core/buffers/emit.h"
#include "core/ir/cause.h"
#include "core/ir/walk.h"
#include "core/passes/deallocation/lower.h"
#include "core/passes/pass.h"

void lower_clone(Context *ctx, Op *clone) {
  Builder builder = builder_before(ctx, clone);
  builder.cause = cause_of(ctx, clone);
  Value *source = op_operand(clone, 0);
  const Type *type = clone->results->type;
  if (source->type->rank == UNRANKED && type->rank != UNRANKED)
    source = emit_cast(&builder, source, buffer_type_fully_dynamic(ctx, type));
  Value *copy = emit_buffer_like(&builder, source, type, 0);
  emit_copy(&builder, source, copy);
  value_replace_uses(clone->results, copy);
  op_erase(clone);
}

static void lower_each(Context *ctx, Op *root, const char *name, void (*lower)(Context *, Op *)) {
  if (!op_may_occur(ctx, name))
    return;
  const OpInfo *info = op_info(ctx, str(name));
  for (Op *op = walk_next(ctx, root, root), *next = NULL; op; op = next) {
    next = walk_next(ctx, root, op);
    if (op->info == info)
      lower(ctx, op);
  }
}

static void lower_deallocations(Context *ctx, Op *root, const void *options) {
  (void)options;
  lower_each(ctx, root, "bufferization.dealloc", lower_deallocation);
}

static void convert_to_memref(Context *ctx, Op *root, const void *options) {
  lower_each(ctx, root, "bufferization.clone", lower_clone);
  lower_deallocations(ctx, root, options);
}

const Pass bufferization_lower_deallocations_pass = {
    .name = "bufferization-lower-deallocations",
    .summary = "Turn each bufferization.dealloc into frees and the checks that guard them",
    .run = lower_deallocations,
};

const Pass convert_bufferization_to_memref_pass = {
    .name = "convert-bufferization-to-memref",
    .summary = "Turn bufferization.clone and bufferization.dealloc into memref ops",
    .run = convert_to_memref,
};
