#include "core/ir/signature.h"
#include "core/passes/placement/placement.h"
#include "core/passes/plan/memory.h"

MemoryPlan memory_plan_new(Context *ctx, Op *root) {
  const Lifetimes *lifetimes = lifetimes_of(ctx, root);
  uint32_t ops = lifetimes->sites->counts.ops;
  return (MemoryPlan){ctx, lifetimes, ARENA_ARRAY(&ctx->scratch, Allocation *, ops),
                      ARENA_ARRAY(&ctx->scratch, Allocation *, ops)};
}

Op *ancestor_in(const Block *block, Op *op) {
  while (op && op->block != block)
    op = op_parent(op);
  return op;
}

void erase_frees(OpVec frees) {
  for (uint32_t i = 0; i < frees.count; i++)
    op_erase(frees.items[i]);
}

bool allocation_can_move(const Op *op) {
  return op_only_allocates(op) && op_result_marks(op, 0) == MARK_ALLOC &&
         !op_is_sealed(op_parent(op)) && !op_has(op_parent(op), OP_UNKNOWN | OP_GRAPH_REGIONS);
}

static Op *first_user(const Sites *sites, const Op *allocation) {
  Op *first = NULL;
  FOR_EACH_USE (use, allocation->results)
    if (!first || sites->before[use->op->id] < sites->before[first->id])
      first = use->op;
  Op *user = ancestor_in(allocation->block, first);
  if (!user)
    return allocation->block->last;
  return op_only_frees(user) ? NULL : user;
}

static Allocation *describe(const MemoryPlan *plan, Op *op) {
  const Sites *sites = plan->lifetimes->sites;
  const Lifetime *lifetime = lifetime_of(plan->lifetimes, op->results);
  Allocation *allocation = ARENA_NEW(&plan->ctx->scratch, Allocation);
  *allocation = (Allocation){op, lifetime};
  uint32_t last_use = lifetime->facts[BUFFER_LAST_USE];
  if (!last_use)
    return allocation;
  if (lifetime->frees.count == 1 && lifetime->frees.items[0]->block == op->block)
    allocation->release = lifetime->frees.items[0];
  allocation->first_user = first_user(sites, op);
  if (!lifetime_escapes(lifetime) && !buffer_is_carried(plan->lifetimes, op->results) &&
      (!allocation->release || last_use < sites->before[allocation->release->id]))
    allocation->last_user = ancestor_in(op->block, op_at_position(sites, last_use));
  return allocation;
}

AllocationVec place_tightly(const MemoryPlan *plan, Op *function) {
  AllocationVec found = {0}, kept = {0};
  WALK_OPS (op, plan->ctx, function)
    if (allocation_can_move(op))
      VEC_PUSH(&plan->ctx->scratch, &found, describe(plan, op));

  // Backwards, so that frees after one op end up in the order of their allocations.
  for (uint32_t i = found.count; i-- > 0;) {
    const Allocation *allocation = found.items[i];
    if (allocation->release && allocation->last_user)
      op_move(allocation->op->block, allocation->last_user->next, allocation->release);
  }
  for (uint32_t i = 0; i < found.count; i++) {
    guard_poll(&plan->ctx->guard);
    Allocation *allocation = found.items[i];
    if (!allocation->lifetime->facts[BUFFER_LAST_USE]) {
      erase_frees(allocation->lifetime->frees);
      op_erase(allocation->op);
      continue;
    }
    if (allocation->first_user)
      op_move(allocation->op->block, allocation->first_user, allocation->op);
    plan->of_op[allocation->op->id] = allocation;
    VEC_PUSH(&plan->ctx->scratch, &kept, allocation);
  }
  return kept;
}
