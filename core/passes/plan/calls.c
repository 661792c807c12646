#include "core/passes/plan/calls.h"

#include "core/ir/handoff.h"
#include "core/ir/references.h"
#include "core/ir/walk.h"
#include "core/support/sweep.h"

bool runs_in_sequence(const Op *op, const Op *function) {
  for (const Op *holder = op_parent(op); holder != function; holder = op_parent(holder))
    if (op_has(holder, OP_ISOLATED | OP_SEALED) ||
        !(op_runs_regions_once(holder) || op_is_sequential_loop(holder)))
      return false;
  return true;
}

PlannedFunction *planned_callee(const CallPlan *calls, const Op *op) {
  const Op *callee = op_has(op, OP_CALL) ? call_callee(&calls->summaries->symbols, op) : NULL;
  return callee ? ptr_map_get(&calls->by_op, callee) : NULL;
}

PlannedFunction *planned_around(const CallPlan *calls, const Op *op) {
  while (op && !op_has(op, OP_FUNCTION))
    op = op_parent(op);
  return op ? ptr_map_get(&calls->by_op, op) : NULL;
}

Effects heap_effects(const CallPlan *calls, const Op *op) {
  const Effects both = EFFECT_ALLOCATE | EFFECT_FREE;
  const PlannedFunction *callee = planned_callee(calls, op);
  if (callee && callee->leaves_heap_alone)
    return 0;
  Effects effects = op_own_effects(op);
  return (effects & EFFECT_UNKNOWN) || op_has(op, OP_ISOLATED) ? both : effects & both;
}

void note_heap_effects(const CallPlan *calls, PlannedFunction *function) {
  if (!function->calls.count)
    return;
  WALK_OPS (op, calls->summaries->ctx, function->op)
    if (op != function->op && heap_effects(calls, op))
      return;
  function->leaves_heap_alone = true;
}

// Obstacles

static void add_obstacle(Obstacle *known, Obstacle found) {
  if (!known->reason)
    *known = found;
}

static void rule_out_both(PlannedFunction *function, const char *reason, const Op *op) {
  add_obstacle(&function->to_workspace, (Obstacle){reason, op});
  add_obstacle(&function->to_global, (Obstacle){reason, op});
}

static void note_reference(void *data, const Op *user, Op *symbol) {
  PlannedFunction *function = ptr_map_get(&((const CallPlan *)data)->by_op, symbol);
  if (function)
    rule_out_both(function, "it can be reached other than by direct calls", user);
}

static void find_users(CallPlan *calls, Op *root, bool with_obstacles) {
  Context *ctx = calls->summaries->ctx;
  ReferenceSearch search = {{ctx}, note_reference, calls};
  WALK_OPS (op, ctx, root) {
    PlannedFunction *callee = planned_callee(calls, op);
    if (callee)
      VEC_PUSH(&ctx->scratch, &callee->calls, op);
    else if (with_obstacles)
      find_references(&search, op, op);
  }
}

// The function's callers have been judged, unless they are in its cycle.
static void judge_calls(const CallPlan *calls, PlannedFunction *function) {
  SWEEP (i, &calls->summaries->ctx->guard, function->calls) {
    const Op *call = function->calls.items[i];
    const PlannedFunction *caller = planned_around(calls, call);
    if (!caller)
      rule_out_both(function, "it is called by code that this pass does not run on", call);
    else if (!runs_in_sequence(call, caller->op))
      rule_out_both(function, "it is called where several calls may run at once", call);
    else
      add_obstacle(&function->to_global, caller->to_global);
  }
}

// A leaf of a recursion ends before it is called again, so it may have a global. With a workspace,
// every level of the recursion would hold its temporaries.
static void judge_cycle(const CallPlan *calls, const CallGroup *group) {
  for (uint32_t i = 0; i < group->count; i++)
    WALK_OPS (op, calls->summaries->ctx, group->functions[i]) {
      PlannedFunction *callee = planned_callee(calls, op);
      if (callee)
        add_obstacle(&callee->to_workspace, (Obstacle){"it is called in a recursion", op});
    }
}

static void find_obstacles(const CallPlan *calls, CallGroups groups) {
  for (uint32_t g = groups.count; g-- > 0;) {
    const CallGroup *group = &groups.items[g];
    Obstacle shared = {0};
    for (uint32_t i = 0; i < group->count; i++) {
      PlannedFunction *function = ptr_map_get(&calls->by_op, group->functions[i]);
      if (!function)
        continue;
      judge_calls(calls, function);
      add_obstacle(&shared, function->to_global);
    }
    if (!group->is_cycle)
      continue;
    judge_cycle(calls, group);
    for (uint32_t i = 0; i < group->count; i++) {
      PlannedFunction *function = ptr_map_get(&calls->by_op, group->functions[i]);
      if (function)
        add_obstacle(&function->to_global, shared);
    }
  }
  // This comes last, since callees do not inherit it.
  for (uint32_t g = 0; g < groups.count; g++)
    for (uint32_t i = 0; groups.items[g].is_cycle && i < groups.items[g].count; i++) {
      PlannedFunction *function = ptr_map_get(&calls->by_op, groups.items[g].functions[i]);
      if (function)
        add_obstacle(&function->to_global, function->to_workspace);
    }
}

CallPlan call_plan_new(Summaries *summaries, Op *const *functions, uint32_t count,
                       bool with_obstacles) {
  Context *ctx = summaries->ctx;
  Arena *scratch = &ctx->scratch;
  CallPlan calls = {summaries};
  for (uint32_t i = 0; i < count; i++) {
    guard_poll(&ctx->guard);
    if (!op_body(functions[i], 0))
      continue;
    VEC_PUSH(scratch, &calls.functions,
             arena_copy(scratch, &(PlannedFunction){functions[i]}, sizeof(PlannedFunction)));
    *ptr_map_slot(scratch, &calls.by_op, functions[i]) = VEC_LAST(&calls.functions);
  }
  Op *root = functions[0];
  while (op_parent(root))
    root = op_parent(root);
  calls.module_frees = module_frees(summaries, root);
  if (!with_obstacles && !(ctx->traits & OP_CALL))
    return calls;

  find_users(&calls, root, with_obstacles);
  CallGroups groups = call_groups(&summaries->symbols, functions, count);
  calls.functions.count = 0;
  for (uint32_t g = 0; g < groups.count; g++)
    for (uint32_t i = 0; i < groups.items[g].count; i++) {
      PlannedFunction *function = ptr_map_get(&calls.by_op, groups.items[g].functions[i]);
      if (function)
        VEC_PUSH(scratch, &calls.functions, function);
    }
  if (with_obstacles)
    find_obstacles(&calls, groups);
  return calls;
}
