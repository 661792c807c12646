#include "core/buffers/bytes.h"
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

// A rank is small enough to count as 1. A layout may spread few elements over much memory.
static bool is_small(Context *ctx, const Op *allocation, const PromoteOptions *options) {
  const Type *type = allocation->results->type;
  if (!type_is_memref(type) || type->layout || type_is_buffer(type->element) ||
      (allocation->operand_count && type->rank > options->max_rank))
    return false;
  for (uint32_t i = 0; i < allocation->operand_count; i++) {
    const Op *size = op_operand(allocation, i)->op;
    if (!size || size->operand_count != 1 || !(op_operand_marks(size, 0) & MARK_MEASURED))
      return false;
  }
  int64_t bytes = element_size(data_layout_at(ctx, allocation), type->element);
  for (int32_t dim = 0; dim < type->rank; dim++)
    if (type->shape[dim] != DYNAMIC)
      bytes = bytes_multiply(bytes, type->shape[dim]);
  return bytes != BYTES_UNKNOWN && bytes <= options->max_bytes;
}

static void promote(const Temporary *temporary, const void *options) {
  if (temporary->is_on_stack || (temporary->lifetime->node->fates & FATE_LENT) ||
      !is_small(temporary->ctx, temporary->op, options))
    return;
  Op *scope = NULL, *position = stack_position(temporary, &scope);
  // A parallel loop may be lowered to a sequential one, whose stack would grow.
  if (!position || op_flow(scope) == FLOW_PARALLEL)
    return;
  Builder builder = {temporary->ctx, position->block, position, temporary->op->loc};
  // A view with wider elements counts on the heap's alignment.
  bool is_widened = temporary->lifetime->node->fates & FATE_WIDENED;
  Value *buffer = emit_stack_buffer(&builder, temporary->op, is_widened ? HEAP_ALIGNMENT : 0);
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
