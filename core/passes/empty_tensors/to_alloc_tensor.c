#include "core/ir/build.h"
#include "core/ir/walk.h"
#include "core/passes/canonicalize/canonicalize.h"
#include "core/passes/pass.h"

static void replace_with_allocation(Context *ctx, Op *empty) {
  Builder builder = builder_before(ctx, empty);
  OpState state;
  build_begin(&builder, &state, "bufferization.alloc_tensor");
  state_add_operands_of(&state, empty, (Span){0, empty->operand_count});
  state_add_operand(&state, NULL);
  state_add_operand(&state, NULL);
  state_add_result(&state, empty->results->type);
  value_replace_uses(empty->results, build_end(&builder, &state)->results);
}

static void run(Context *ctx, Op *root, const void *options) {
  (void)options;
  // An allocation is an effect, and would keep an unused computation alive.
  erase_dead_code(ctx, root, false);
  const OpInfo *empty = op_info(ctx, str("tensor.empty"));
  for (Op *op = walk_next(ctx, root, root), *next = NULL; op; op = next) {
    next = walk_next(ctx, root, op);
    if (op->info != empty)
      continue;
    if (op->results->uses)
      replace_with_allocation(ctx, op);
    op_erase(op);
  }
}

const Pass empty_tensor_to_alloc_tensor_pass = {
    .name = "empty-tensor-to-alloc-tensor",
    .summary = "Turn each tensor.empty into a bufferization.alloc_tensor",
    .run = run,
};
