#include "core/buffers/emit.h"
#include "core/ir/handoff.h"
#include "core/passes/pass.h"
#include "core/passes/placement/placement.h"

typedef struct PromoteOptions {
  int64_t max_bytes, max_rank;
} PromoteOptions;

static const PassOption option_table[] = {
    {"max-alloc-size-in-bytes", OPTION_INTEGER, offsetof(PromoteOptions, max_bytes), "1024",
     .summary = "The largest buffer to put on the stack"},
    {"max-rank-of-allocated-memref", OPTION_INTEGER, offsetof(PromoteOptions, max_rank), "1",
     .summary = "The highest rank of a buffer whose dynamic sizes come from memref.rank"},
};

// DYNAMIC if it is not known.
static int64_t element_bytes(const Type *type) {
  switch (type->kind) {
  case TYPE_INTEGER:
  case TYPE_FLOAT:
    return ((int64_t)type->width + 7) / 8;
  case TYPE_INDEX:
    return sizeof(int64_t);
  case TYPE_COMPLEX:
    return size_multiply(2, element_bytes(type->element));
  case TYPE_VECTOR:
    return type->scalable ? DYNAMIC
                          : size_multiply(type_element_count(type), element_bytes(type->element));
  default:
    return DYNAMIC;
  }
}

// A rank is small enough to count as 1. A layout may spread few elements over much memory.
static bool is_small(const Op *allocation, const PromoteOptions *options) {
  const Type *type = allocation->results->type;
  if (!type_is_memref(type) || type->layout ||
      (allocation->operand_count && type->rank > options->max_rank))
    return false;
  for (uint32_t i = 0; i < allocation->operand_count; i++) {
    const Op *size = op_operand(allocation, i)->op;
    if (!size || size->operand_count != 1 || !(op_operand_marks(size, 0) & MARK_MEASURED))
      return false;
  }
  int64_t bytes = element_bytes(type->element);
  for (int32_t dim = 0; dim < type->rank; dim++)
    if (type->shape[dim] != DYNAMIC)
      bytes = size_multiply(bytes, type->shape[dim]);
  return bytes != DYNAMIC && bytes <= options->max_bytes;
}

static void promote(const Temporary *temporary, const void *options) {
  if (temporary->is_on_stack || (temporary->lifetime->node->fates & FATE_LENT) ||
      !is_small(temporary->op, options))
    return;
  Op *scope = NULL, *position = stack_position(temporary, &scope);
  // A parallel loop may be lowered to a sequential one, whose stack would grow.
  if (!position || op_flow(scope) == FLOW_PARALLEL)
    return;
  Builder builder = {temporary->ctx, position->block, position, temporary->op->loc};
  Value *buffer = emit_stack_buffer(&builder, temporary->op);
  if (!buffer)
    return;
  for (uint32_t i = 0; i < temporary->frees.count; i++)
    op_erase(temporary->frees.items[i]);
  value_replace_uses(temporary->op->results, buffer);
  op_erase(temporary->op);
}

static void run(Context *ctx, Op *const *roots, uint32_t count, const void *options) {
  visit_temporaries(ctx, roots, count, (TemporarySearch){promote, options, TEMPORARIES_ALL});
}

const Pass promote_buffers_to_stack_pass = {
    .name = "promote-buffers-to-stack",
    .summary = "Put small buffers that do not escape on the stack",
    .anchor = "func.func",
    .options = option_table,
    .option_count = COUNT_OF(option_table),
    .options_size = sizeof(PromoteOptions),
    .run_together = run,
};
