// Moving allocations up: out of branches, and out of loops.
#include "core/passes/pass.h"
#include "core/passes/placement/placement.h"

// Holds for the sites from the allocation's up to some one, and for none above that.
static bool should_leave(const Temporary *temporary, const Site *site) {
  return site->depth > temporary->site->once_depth &&
         temporary->lifetime->facts[BUFFER_LAST_ALIAS] > site->end &&
         temporary->ready < temporary->sites->before[site->gate->id];
}

static void hoist_from_branches(const Temporary *temporary) {
  const Site *site = temporary->site;
  // The paths that did not allocate the buffer would not free it.
  if (temporary->is_on_stack || temporary->lifetime->frees.count || !should_leave(temporary, site))
    return;
  while (should_leave(temporary, site->above))
    site = should_leave(temporary, site->skip) ? site->skip : site->above;
  op_move(site->gate->block, site->gate, temporary->op);
}

static void hoist_on_stack(const Temporary *temporary) {
  Op *scope = NULL;
  // A loop that does not run may have sizes that no stack could hold.
  Op *position = temporary->op->operand_count ? NULL : stack_position(temporary, &scope);
  if (position)
    op_move(position->block, position, temporary->op);
}

static void hoist_on_heap(const Temporary *temporary) {
  OpVec frees = temporary->lifetime->frees;
  Op *release = frees.count ? frees.items[0] : NULL;
  if (frees.count > 1 || (release && release->block != temporary->op->block))
    return;
  Op *gate = NULL;
  const Site *site = temporary->site;
  for (uint32_t step = 0; step < PLACEMENT_STEP_LIMIT; step++) {
    const Site *loop = site->loop;
    // A loop of branches has no one place after it for the free.
    if (!loop || site->is_tangled || !can_leave_loop(temporary, loop) ||
        (release && loop != loop->entry))
      break;
    gate = loop->gate;
    site = loop->above;
  }
  if (!gate)
    return;
  op_move(gate->block, gate, temporary->op);
  if (release) {
    use_set(release->operands, temporary->op->results);
    op_move(gate->block, gate->next, release);
  }
}

static void run_hoisting(Context *ctx, Op *const *roots, uint32_t count, const void *options) {
  (void)options;
  TemporaryVec temporaries = find_temporaries(ctx, roots, count, TEMPORARIES_NESTED);
  for (uint32_t i = 0; i < temporaries.count; i++) {
    guard_poll(&ctx->guard);
    hoist_from_branches(&temporaries.items[i]);
  }
}

static void run_loop_hoisting(Context *ctx, Op *const *roots, uint32_t count, const void *options) {
  (void)options;
  TemporaryVec temporaries = find_temporaries(ctx, roots, count, TEMPORARIES_NESTED);
  for (uint32_t i = 0; i < temporaries.count; i++) {
    guard_poll(&ctx->guard);
    (temporaries.items[i].is_on_stack ? hoist_on_stack : hoist_on_heap)(&temporaries.items[i]);
  }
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
