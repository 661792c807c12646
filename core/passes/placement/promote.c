#include "core/analysis/ranges.h"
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

// All the iterations of a parallel loop together may take this many times the largest buffer.
enum { PARALLEL_SHARES = 256 };

// A rank is small enough to count as 1. A layout may spread few elements over much memory.
static int64_t bytes_on_stack(Context *ctx, const Op *allocation, const PromoteOptions *options) {
  const Type *type = allocation->results->type;
  if (!type_is_memref(type) || type->layout || type_is_buffer(type->element) ||
      (allocation->operand_count && type->rank > options->max_rank))
    return BYTES_UNKNOWN;
  for (uint32_t i = 0; i < allocation->operand_count; i++) {
    const Op *size = op_operand(allocation, i)->op;
    if (!size || size->operand_count != 1 || !(op_operand_marks(size, 0) & MARK_MEASURED))
      return BYTES_UNKNOWN;
  }
  int64_t bytes = element_size(data_layout_at(ctx, allocation), type->element);
  for (int32_t dim = 0; dim < type->rank; dim++)
    if (type->shape[dim] != DYNAMIC)
      bytes = bytes_multiply(bytes, type->shape[dim]);
  return bytes;
}

static bool keeps_its_scope(const Op *op) {
  return op_has(op, OP_ALLOCA_SCOPE) && op_flow(op) != FLOW_PARALLEL && !op_is_sequential_loop(op);
}

// A parallel loop may be lowered to a sequential one, which gives no stack back until the scope
// around it ends. So the buffer must be small even when it is counted for every iteration.
static bool fits_if_sequential(const Order *order, const Op *scope, int64_t bytes, int64_t most) {
  for (; scope != order->root && !keeps_its_scope(scope); scope = op_parent(scope)) {
    if (!op_runs_regions_once(scope))
      bytes = bytes_multiply(bytes_max(bytes, HEAP_ALIGNMENT), loop_trip_count(order->ctx, scope));
    // Branches around the op may form a loop.
    if (bytes == BYTES_UNKNOWN || block_order(order, scope->block)->region_has_cycles)
      return false;
  }
  return bytes <= bytes_multiply(most, PARALLEL_SHARES);
}

static void promote(const Temporary *temporary, const void *options) {
  int64_t bytes = bytes_on_stack(temporary->ctx, temporary->op, options);
  int64_t most = ((const PromoteOptions *)options)->max_bytes;
  if (temporary->is_on_stack || (temporary->lifetime->node->fates & FATE_LENT) ||
      bytes == BYTES_UNKNOWN || bytes > most)
    return;
  Op *scope = NULL, *position = stack_position(temporary, &scope);
  if (!position || !fits_if_sequential(temporary->order, scope, bytes, most))
    return;
  Builder builder = {temporary->ctx, position->block, position, temporary->op->loc};
  // A view with wider elements counts on the heap's alignment.
  bool is_widened = temporary->lifetime->node->fates & FATE_WIDENED;
  Value *buffer = emit_stack_buffer(&builder, temporary->op, is_widened ? HEAP_ALIGNMENT : 0);
  if (!buffer)
    return;
  for (uint32_t i = 0; i < temporary->frees.count; i++)
    op_erase(temporary->frees.items[i]);
  op_replace(temporary->op, buffer->op);
}

static void run(Context *ctx, Op *const *roots, uint32_t count, const void *options) {
  visit_temporaries(ctx, roots, count, (TemporarySearch){promote, options});
}

const Pass promote_buffers_to_stack_pass = {
    .name = "promote-buffers-to-stack",
    .summary = "Put small buffers that do not escape on the stack",
    .anchor = "func.func",
    PASS_OPTIONS(option_table, PromoteOptions),
    .run_together = run,
};
