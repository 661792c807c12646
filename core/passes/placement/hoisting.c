// Moving allocations up: out of branches, and out of loops.
#include "core/buffers/emit.h"
#include "core/ir/handoff.h"
#include "core/passes/pass.h"
#include "core/passes/placement/placement.h"

// Holds for the sites from the allocation's up to some one, and for none above that.
static bool should_leave(const Temporary *temporary, const BlockOrder *at) {
  return at->depth > temporary->block->once_depth &&
         temporary->lifetime->last_alias > at->dominated_end &&
         temporary->ready < op_interval(temporary->order, at->gate).start;
}

static void hoist_from_branches(const Temporary *temporary, const void *options) {
  (void)options;
  const BlockOrder *at = temporary->block;
  // The paths that did not allocate the buffer would not free it.
  if (temporary->is_on_stack || temporary->frees.count || !should_leave(temporary, at))
    return;
  while (should_leave(temporary, at->above))
    at = should_leave(temporary, at->skip) ? at->skip : at->above;
  op_move(at->gate->block, at->gate, temporary->op);
  clamp_sizes(temporary->order->ctx, temporary->op);
}

static void hoist_on_stack(const Temporary *temporary) {
  Op *scope = NULL;
  // A loop that does not run may have sizes that no stack could hold.
  Op *position = temporary->op->operand_count ? NULL : stack_position(temporary, &scope);
  if (position)
    op_move(position->block, position, temporary->op);
}

static void hoist_on_heap(const Temporary *temporary) {
  OpVec frees = temporary->frees;
  Op *release = frees.count ? frees.items[0] : NULL;
  if (frees.count > 1 || (release && release->block != temporary->op->block) ||
      (release && (temporary->lifetime->node->fates & FATE_RETURNED)))
    return;
  Op *gate = NULL;
  const BlockOrder *at = temporary->block;
  for (uint32_t step = 0; step < PLACEMENT_STEP_LIMIT; step++) {
    const BlockOrder *loop = at->loop;
    if (!loop && !at->is_irregular && op_flow(at->entry->gate) == FLOW_ONCE &&
        op_has_plain_regions(at->entry->gate)) {
      at = at->entry->above;
      continue;
    }
    // A loop of branches has no one place after it for the free.
    if (!loop || at->is_irregular || !can_leave_loop(temporary, loop) ||
        (release && loop != loop->entry))
      break;
    gate = loop->gate;
    at = loop->above;
  }
  if (!gate)
    return;
  op_move(gate->block, gate, temporary->op);
  clamp_sizes(temporary->order->ctx, temporary->op);
  if (release) {
    use_set(release->operands, temporary->op->results);
    op_move(gate->block, gate->next, release);
  }
}

static void hoist_from_loops(const Temporary *temporary, const void *options) {
  (void)options;
  (temporary->is_on_stack ? hoist_on_stack : hoist_on_heap)(temporary);
}

static void run_hoisting(Context *ctx, Op *const *roots, uint32_t count, const void *options) {
  visit_temporaries(ctx, roots, count,
                    (TemporarySearch){hoist_from_branches, options, .skips_entry = true});
}

static void run_loop_hoisting(Context *ctx, Op *const *roots, uint32_t count, const void *options) {
  visit_temporaries(
      ctx, roots, count,
      (TemporarySearch){hoist_from_loops, options, .skips_entry = true, .takes_returned = true});
}

const Pass buffer_hoisting_pass = {
    .name = "buffer-hoisting",
    .summary = "Move allocations out of the branches that their buffers leave",
    .anchor = "func.func",
    .run_together = run_hoisting,
};

const Pass buffer_loop_hoisting_pass = {
    .name = "buffer-loop-hoisting",
    .summary = "Allocate the temporaries of a loop once, before it",
    .anchor = "func.func",
    .run_together = run_loop_hoisting,
};
