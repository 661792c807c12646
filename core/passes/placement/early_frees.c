#include "core/ir/edit.h"
#include "core/passes/pass.h"
#include "core/passes/placement/placement.h"

static void free_early(const Temporary *temporary, const void *options) {
  (void)options;
  const Order *order = temporary->order;
  if (temporary->frees.count != 1 || temporary->block->is_irregular)
    return;
  Op *release = temporary->frees.items[0], *last = temporary->op;
  Position last_use = temporary->lifetime->last_use;
  if (release->block != last->block || last_use > op_interval(order, release).start)
    return;
  if (last_use > op_interval(order, last).start)
    last = op_ancestor_in(order_op_at(order, last_use), release->block);
  op_move(last->block, last->next, release);
}

// Backwards, so that frees after one op end up in the order of their allocations.
static void run(Context *ctx, Op *const *roots, uint32_t count, const void *options) {
  visit_temporaries(ctx, roots, count,
                    (TemporarySearch){free_early, options, .is_backwards = true});
}

const Pass optimize_allocation_liveness_pass = {
    .name = "optimize-allocation-liveness",
    .summary = "Free each buffer straight after its last use",
    .anchor = "func.func",
    .run_together = run,
};
