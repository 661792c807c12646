#include "core/passes/pass.h"
#include "core/passes/placement/placement.h"

static void free_early(const Temporary *temporary) {
  const Lifetime *lifetime = temporary->lifetime;
  const Sites *sites = temporary->sites;
  if (lifetime->frees.count != 1 || temporary->site->is_tangled)
    return;
  Op *release = lifetime->frees.items[0], *last = temporary->op;
  uint32_t last_use = lifetime->facts[BUFFER_LAST_USE];
  if (release->block != last->block || last_use > sites->before[release->id])
    return;
  if (last_use > sites->before[last->id])
    last = op_at_position(sites, last_use);
  while (last->block != release->block)
    last = op_parent(last);
  op_move(last->block, last->next, release);
}

// Backwards, so that frees after one op end up in the order of their allocations.
static void run(Context *ctx, Op *const *roots, uint32_t count, const void *options) {
  (void)options;
  TemporaryVec temporaries = find_temporaries(ctx, roots, count, TEMPORARIES_ALL);
  for (uint32_t i = temporaries.count; i-- > 0;) {
    guard_poll(&ctx->guard);
    free_early(&temporaries.items[i]);
  }
}

const Pass optimize_allocation_liveness_pass = {
    .name = "optimize-allocation-liveness",
    .summary = "Free each buffer straight after its last use",
    .anchor = "func.func",
    .run_together = run,
};
