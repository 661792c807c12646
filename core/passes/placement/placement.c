#include "core/passes/placement/placement.h"

#include "core/ir/handoff.h"
#include "core/ir/signature.h"
#include "core/support/sweep.h"

static uint32_t operands_ready(const Sites *sites, const Op *op) {
  uint32_t ready = 0;
  for (uint32_t i = 0; i < op->operand_count; i++) {
    uint32_t position = value_position(sites, op_operand(op, i));
    ready = position > ready ? position : ready;
  }
  return ready;
}

static TemporaryVec describe_temporaries(Context *ctx, OpVec allocations) {
  if (!allocations.count)
    return (TemporaryVec){0};
  const Lifetimes *lifetimes = lifetimes_of(ctx, allocations.items[0]);
  const Sites *sites = lifetimes->sites;
  TemporaryVec found = {0};
  SWEEP (i, &ctx->guard, allocations) {
    Op *op = allocations.items[i];
    const Lifetime *lifetime = lifetime_of(lifetimes, op->results);
    if (!lifetime_escapes(lifetime) && !lifetime->facts[BUFFER_FREED_ELSEWHERE])
      VEC_PUSH(&ctx->scratch, &found,
               (Temporary){ctx, sites, lifetime, op, site_of(sites, op),
                           op_result_marks(op, 0) == MARK_STACK, operands_ready(sites, op)});
  }
  return found;
}

static bool is_in_entry_of(const Op *op, const Op *root) {
  return op_parent(op) == root && !op->block->prev;
}

TemporaryVec find_temporaries(Context *ctx, Op *const *roots, uint32_t count,
                              TemporaryScope scope) {
  OpVec allocations = {0};
  for (uint32_t i = 0; i < count && (ctx->marks & (MARK_ALLOC | MARK_STACK)); i++)
    WALK_OPS (op, ctx, roots[i])
      if (op_only_allocates(op) && (scope == TEMPORARIES_ALL || !is_in_entry_of(op, roots[i])))
        VEC_PUSH(&ctx->scratch, &allocations, op);
  return describe_temporaries(ctx, allocations);
}

bool can_leave_loop(const Temporary *temporary, const Site *loop) {
  // The header of a loop of branches may come straight after another loop, and its gate be in that.
  bool has_gate = loop == loop->entry ? !op_has(loop->gate, OP_ISOLATED)
                                      : loop->above->loop == loop->outer_loop;
  return has_gate && lifetime_is_within(temporary->lifetime, loop) &&
         temporary->ready < temporary->sites->before[loop->gate->id];
}

// Lowering a sequential loop to branches loses its scope, so the buffer has to leave that too.
Op *stack_position(const Temporary *temporary, Op **scope) {
  const Site *site = temporary->site;
  Op *position = temporary->op;
  for (uint32_t step = 0; step < PLACEMENT_STEP_LIMIT && !site->is_tangled; step++) {
    const Site *left = site->loop ? site->loop : site->entry;
    if (site->loop) {
      if (!can_leave_loop(temporary, left))
        return NULL;
      position = left->gate;
    } else if (op_has(left->gate, OP_ALLOCA_SCOPE)) {
      *scope = left->gate;
      return lifetime_is_within(temporary->lifetime, left) ? position : NULL;
    } else if (!op_runs_regions_once(left->gate) || op_has(left->gate, OP_ISOLATED)) {
      return NULL;
    }
    site = left->above;
  }
  return NULL;
}
