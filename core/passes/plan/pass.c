#include "core/passes/pass.h"
#include "core/ir/walk.h"
#include "core/passes/plan/copies/copies.h"
#include "core/passes/plan/memory.h"

typedef struct Options {
  bool arena;
  int64_t max_bytes, search_effort;
} Options;

static void plan_memory(Summaries *summaries, Op *function, const Options *options) {
  MemoryPlan plan = memory_plan_new(summaries, function);
  AllocationVec allocations = place_tightly(&plan);
  if (options->arena || options->max_bytes < INT64_MAX)
    pack_arenas(&plan, function, allocations, options->max_bytes, options->search_effort);
  else
    reuse_dead_buffers(&plan, function, allocations);
}

static bool any_has_linalg(Context *ctx, Op *const *functions, uint32_t count) {
  for (uint32_t i = 0; i < count; i++)
    WALK_OPS (op, ctx, functions[i])
      if (op_has(op, OP_STRUCTURED))
        return true;
  return false;
}

// No rewrite makes a function do more to its arguments or to other memory than its summary says.
static void run(Context *ctx, Op *const *functions, uint32_t count, const void *options) {
  Summaries summaries = summaries_new(ctx);
  summarize_callees(&summaries, functions, count);
  bool has_linalg = any_has_linalg(ctx, functions, count);
  ArenaMark mark = arena_mark(&ctx->scratch);
  for (uint32_t i = 0; i < count; i++) {
    if (!op_body(functions[i], 0))
      continue;
    // Copies go first, since that shortens lifetimes.
    bool allocates = remove_copies(&summaries, functions[i], has_linalg);
    arena_rewind(&ctx->scratch, mark);
    if (allocates || ((const Options *)options)->max_bytes < INT64_MAX)
      plan_memory(&summaries, functions[i], options);
    arena_rewind(&ctx->scratch, mark);
  }
}

static const PassOption option_table[] = {
    {"arena", OPTION_BOOL, offsetof(Options, arena),
     .summary = "Pack static temporaries into one allocation for each memory space"},
    {"max-bytes", OPTION_INTEGER, offsetof(Options, max_bytes), "9223372036854775807",
     .summary = "Fail unless each arena fits in this and holds every temporary; implies arena"},
    {"search-effort", OPTION_INTEGER, offsetof(Options, search_effort), "2000",
     .summary = "Millions of steps to spend on each arena in search of a packing within max-bytes"},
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
