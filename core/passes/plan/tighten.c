#include "core/ir/signature.h"
#include "core/passes/plan/memory.h"
#include "core/support/sweep.h"

MemoryPlan memory_plan_new(const CallPlan *calls, Op *function) {
  Summaries *summaries = calls->summaries;
  Context *ctx = summaries->ctx;
  const Lifetimes *lifetimes =
      lifetimes_of(buffer_graph(summaries, order_of(ctx, function, UNREACHABLE_LAST)));
  uint32_t ops = lifetimes->order->counts.ops;
  return (MemoryPlan){ctx,
                      calls,
                      lifetimes,
                      data_layout_at(ctx, function),
                      ARENA_ARRAY(&ctx->scratch, Allocation *, ops),
                      ARENA_ARRAY(&ctx->scratch, Allocation *, ops)};
}

void erase_frees(OpVec frees) {
  for (uint32_t i = 0; i < frees.count; i++)
    op_erase(frees.items[i]);
}

// Whether the op is an allocation that these stages may move or replace.
static bool allocation_can_move(const Op *op) {
  return op_only_allocates(op) && op_result_marks(op, 0) == MARK_ALLOC &&
         !op_is_sealed(op_parent(op)) && !op_has(op_parent(op), OP_UNKNOWN | OP_GRAPH_REGIONS);
}

static Op *first_user(const Order *order, const Op *allocation) {
  Op *first = NULL;
  FOR_EACH_USE (use, allocation->results)
    if (!first || op_interval(order, use->op).start < op_interval(order, first).start)
      first = use->op;
  Op *user = op_ancestor_in(first, allocation->block);
  if (!user)
    return allocation->block->last;
  return op_only_frees(user) ? NULL : user;
}

static Allocation *describe(const MemoryPlan *plan, Op *op) {
  const Order *order = plan->lifetimes->order;
  const Lifetime *lifetime = lifetime_of(plan->lifetimes, op->results);
  Allocation *allocation = ARENA_NEW(&plan->ctx->scratch, Allocation);
  *allocation = (Allocation){op, lifetime};
  Position last_use = lifetime->last_use;
  if (!last_use)
    return allocation;
  if (lifetime_frees(lifetime).count == 1 && lifetime_frees(lifetime).items[0]->block == op->block)
    allocation->release = lifetime_frees(lifetime).items[0];
  allocation->first_user = first_user(order, op);
  if (!lifetime_escapes(lifetime) && !lifetime_is_carried(lifetime) &&
      (!allocation->release || last_use < op_interval(order, allocation->release).start))
    allocation->last_user = op_ancestor_in(order_op_at(order, last_use), op->block);
  return allocation;
}

// Before deallocation, a buffer that is handed on may yet be freed sooner than its last user.
// A memref in which buffers are stored shares its memory with no other, since later passes could
// not tell what each of them holds.
Op *allocation_death(const Allocation *allocation) {
  const Lifetime *lifetime = allocation->lifetime;
  if (!allocation->last_user || lifetime_is_freed_indirectly(lifetime) ||
      (type_is_memref(allocation->op->results->type) && class_of_node(lifetime->node)->contents))
    return NULL;
  if (lifetime_frees(lifetime).count)
    return allocation->release;
  return lifetime->node->fates & FATE_HANDED_ON ? NULL : allocation->last_user;
}

void note_deaths(const MemoryPlan *plan, AllocationVec allocations) {
  for (uint32_t i = 0; i < allocations.count; i++) {
    Allocation *allocation = allocations.items[i];
    const Op *death = allocation_death(allocation);
    if (!death)
      continue;
    allocation->next_dying = plan->dying[death->id];
    plan->dying[death->id] = allocation;
  }
}

AllocationVec place_tightly(const MemoryPlan *plan) {
  AllocationVec found = {0}, kept = {0};
  const BufferGraph *graph = plan->lifetimes->graph;
  SWEEP (i, &plan->ctx->guard, graph->defined)
    if (graph->defined.items[i]->is_new && allocation_can_move(graph->defined.items[i]->op))
      VEC_PUSH(&plan->ctx->scratch, &found, describe(plan, graph->defined.items[i]->op));

  // Backwards, so that frees after one op end up in the order of their allocations.
  for (uint32_t i = found.count; i-- > 0;) {
    const Allocation *allocation = found.items[i];
    if (allocation->release && allocation->last_user)
      op_move(allocation->op->block, allocation->last_user->next, allocation->release);
  }
  for (uint32_t i = 0; i < found.count; i++) {
    guard_poll(&plan->ctx->guard);
    Allocation *allocation = found.items[i];
    if (!allocation->lifetime->last_use) {
      erase_frees(lifetime_frees(allocation->lifetime));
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
