#include "core/passes/pass.h"
#include "core/ir/report.h"
#include "core/ir/walk.h"
#include "core/passes/kernels/sites.h"
#include "core/passes/plan/copies/callees.h"
#include "core/passes/plan/copies/copies.h"
#include "core/passes/plan/memory.h"

static bool has_several_dynamic(AllocationVec allocations) {
  uint32_t count = 0;
  for (uint32_t i = 0; i < allocations.count; i++)
    count += allocations.items[i]->op->block && allocations.items[i]->op->operand_count;
  return count > 1;
}

static void plan_memory(const CallPlan *calls, PlannedFunction *function,
                        const ArenaOptions *options) {
  MemoryPlan plan = memory_plan_new(calls, function->op);
  AllocationVec allocations = place_tightly(&plan);
  if (!options->arena && !options->across_calls && options->home == ARENA_IN_HEAP &&
      options->max_bytes == INT64_MAX) {
    reuse_dead_buffers(&plan, function->op, allocations);
    return;
  }
  pack_arenas(&plan, function, allocations, options);
  if (!has_several_dynamic(allocations))
    return;
  // Pools are measured against the arenas, which the first analysis has not seen.
  plan = memory_plan_new(calls, function->op);
  pool_dynamic_buffers(&plan, function->op, place_tightly(&plan));
}

static bool any_has_linalg(Context *ctx, Op *const *functions, uint32_t count) {
  for (uint32_t i = 0; i < count; i++)
    WALK_OPS (op, ctx, functions[i])
      if (op_has(op, OP_STRUCTURED))
        return true;
  return false;
}

// Planning puts buffers that were separate into one object. Once LLVM sees that, it takes this op
// to mean that the object does not overlap itself. It cannot see it from a kernel, which is never
// inlined, unless the object's address is a constant.
static void erase_distinct_objects(Context *ctx, Op *function, ArenaHome home) {
  if (home == ARENA_IN_HEAP && op_attribute(function, KERNEL_ATTRIBUTE))
    return;
  for (Op *op = function, *next = NULL; op; op = next) {
    next = walk_next(ctx, function, op);
    if (!op_is(op, "memref.distinct_objects") || op->operand_count < 2)
      continue;
    // In a block that never runs, it may be given its own result.
    bool is_cyclic = false;
    for (uint32_t i = 0; i < op->result_count; i++)
      is_cyclic |= op_operand(op, i)->op == op;
    for (uint32_t i = 0; !is_cyclic && i < op->result_count; i++)
      value_replace_uses(&op->results[i], op_operand(op, i));
    if (!is_cyclic)
      op_erase(op);
  }
}

// No rewrite makes a function do more to its arguments or to other memory than its summary says.
static void run(Context *ctx, Op *const *functions, uint32_t count, const void *chosen) {
  const ArenaOptions *options = chosen;
  if (options->home == ARENA_IN_TYPED_GLOBALS && options->max_bytes < INT64_MAX)
    fail_at(ctx, DIAG_PIPELINE, functions[0]->loc,
            "max-bytes limits an arena of bytes, and arena-in=typed-globals makes none; "
            "use --max-peak-bytes");
  for (uint32_t i = 0; i < count && op_may_occur(ctx, "memref.distinct_objects"); i++)
    erase_distinct_objects(ctx, functions[i], options->home);
  Summaries summaries = summaries_new(ctx);
  summarize_callees(&summaries, functions, count);
  CallPlan calls = call_plan_new(&summaries, functions, count,
                                 options->across_calls || options->home != ARENA_IN_HEAP);
  bool has_linalg = any_has_linalg(ctx, functions, count);
  ArenaMark mark = arena_mark(&ctx->scratch);
  // Copies go first, since that shortens lifetimes, and before any call gains a workspace.
  for (uint32_t i = 0; i < calls.functions.count; i++) {
    PlannedFunction *function = calls.functions.items[i];
    function->may_allocate = remove_copies(&calls, function->op, has_linalg);
    arena_rewind(&ctx->scratch, mark);
    if (function->calls.count)
      function->accesses = describe_callee(&calls, function->op);
    note_heap_effects(&calls, function);
    arena_rewind(&ctx->scratch, mark);
  }
  for (uint32_t i = 0; i < calls.functions.count; i++) {
    PlannedFunction *function = calls.functions.items[i];
    if (function->may_allocate || function->workspaces.count || options->max_bytes < INT64_MAX)
      plan_memory(&calls, function, options);
    note_heap_effects(&calls, function);
    arena_rewind(&ctx->scratch, mark);
  }
}

#define FIELD(name) offsetof(ArenaOptions, name)

static const PassOption option_table[] = {
    {"across-calls", OPTION_BOOL, FIELD(across_calls),
     .summary = "Pass private functions their arena as a further argument; implies arena"},
    {"arena", OPTION_BOOL, FIELD(arena),
     .summary = "Pack static temporaries into one allocation for each memory space"},
    {"arena-in", OPTION_CHOICE, FIELD(home), "heap", "heap|global|argument|typed-globals",
     "Where arenas are; any but heap implies arena, and fails if an allocation would remain"},
    {"max-bytes", OPTION_INTEGER, FIELD(max_bytes), "9223372036854775807",
     .summary = "Fail unless each arena fits in this and holds every temporary; implies arena"},
    {"search-effort", OPTION_INTEGER, FIELD(search_effort), "2000",
     .summary = "Millions of steps to spend on each arena in search of a packing within max-bytes"},
};

const Pass plan_buffers_pass = {
    .name = "plan-buffers",
    .summary = "Remove copies, reuse dead buffers and pack temporaries",
    .anchor = "func.func",
    PASS_OPTIONS(option_table, ArenaOptions),
    .run_together = run,
};
