#include "core/passes/pass.h"
#include "core/passes/plan/copies/copies.h"
#include "core/passes/plan/memory.h"

typedef struct Options {
  bool arena;
  int64_t max_bytes;
} Options;

static bool any_allocates(Context *ctx, Op *const *functions, uint32_t count) {
  for (uint32_t i = 0; i < count; i++)
    WALK_OPS (op, ctx, functions[i])
      if (allocation_can_move(op))
        return true;
  return false;
}

static void plan_memory(Context *ctx, Op *const *functions, uint32_t count,
                        const Options *options) {
  if (!any_allocates(ctx, functions, count))
    return;
  bool packs = options->arena || options->max_bytes < INT64_MAX;
  MemoryPlan plan = memory_plan_new(ctx, functions[0]);
  LiveRanges ranges = packs ? live_ranges_of(ctx, plan.lifetimes) : (LiveRanges){0};
  ArenaMark mark = arena_mark(&ctx->scratch);
  for (uint32_t i = 0; i < count; i++) {
    AllocationVec allocations = place_tightly(&plan, functions[i]);
    if (packs)
      pack_arenas(&plan, &ranges, functions[i], allocations, options->max_bytes);
    else
      reuse_dead_buffers(&plan, functions[i], allocations);
    arena_rewind(&ctx->scratch, mark);
  }
}

static void run(Context *ctx, Op *const *functions, uint32_t count, const void *options) {
  // Copies go first, since that shortens lifetimes.
  remove_copies(ctx, functions, count);

  plan_memory(ctx, functions, count, options);
}

static const PassOption option_table[] = {
    {"arena", OPTION_BOOL, offsetof(Options, arena),
     .summary = "Pack static temporaries into one allocation for each memory space"},
    {"max-bytes", OPTION_INTEGER, offsetof(Options, max_bytes), "9223372036854775807",
     .summary = "Fail if an arena needs more bytes than this; implies arena"},
};

const Pass plan_buffers_pass = {
    .name = "plan-buffers",
    .summary = "Remove copies, reuse dead buffers and pack temporaries",
    .anchor = "func.func",
    .options = option_table,
    .option_count = COUNT_OF(option_table),
    .options_size = sizeof(Options),
    .run_together = run,
};
