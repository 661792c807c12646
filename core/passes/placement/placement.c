#include "core/passes/placement/placement.h"

#include "core/ir/handoff.h"
#include "core/ir/signature.h"

static void visit(const Lifetimes *lifetimes, Op *op, TemporarySearch search) {
  const Order *order = lifetimes->order;
  const Lifetime *lifetime = lifetime_of(lifetimes, op->results);
  bool is_only_returned = (lifetime->node->fates & (FATES_OUTLIVING | FATES_KEPT)) == FATE_RETURNED;
  if ((lifetime_escapes(lifetime) && !(search.takes_returned && is_only_returned)) ||
      lifetime_is_freed_indirectly(lifetime))
    return;
  Temporary temporary = {order->ctx,
                         order,
                         lifetime,
                         op,
                         block_order(order, op->block),
                         lifetime_frees(lifetime),
                         op_result_marks(op, 0) == MARK_STACK};
  for (uint32_t i = 0; i < op->operand_count; i++)
    temporary.ready = position_later(temporary.ready, value_position(order, op_operand(op, i)));
  search.visit(&temporary, search.options);
}

void visit_temporaries(Context *ctx, Op *const *roots, uint32_t count, TemporarySearch search) {
  Summaries summaries = summaries_new(ctx);
  bool has_summaries = false;
  for (uint32_t i = 0; i < count && (ctx->marks & (MARK_ALLOC | MARK_STACK)); i++) {
    ArenaMark mark = arena_mark(&ctx->scratch);
    OpVec found = {0};
    for (Op *op = walk_next(ctx, roots[i], roots[i]); op;
         op = (op_has(op, OP_ISOLATED) ? walk_skip : walk_next)(ctx, roots[i], op))
      if (op_only_allocates(op) && (!search.skips_entry || op->block != op_body(roots[i], 0)))
        VEC_PUSH(&ctx->scratch, &found, op);
    if (found.count && !has_summaries)
      summarize_callees(&summaries, roots, count);
    has_summaries |= found.count > 0;
    const Lifetimes *lifetimes =
        found.count
            ? lifetimes_of(buffer_graph(&summaries, order_of(ctx, roots[i], UNREACHABLE_LAST)))
            : NULL;
    for (uint32_t k = 0; k < found.count; k++) {
      guard_poll(&ctx->guard);
      visit(lifetimes, found.items[search.is_backwards ? found.count - 1 - k : k], search);
    }
    arena_rewind(&ctx->scratch, mark);
  }
}

bool can_leave_loop(const Temporary *temporary, const BlockOrder *loop) {
  // The header of a loop of branches may come straight after another loop, and its gate be in that.
  bool has_gate = loop == loop->entry ? !op_has(loop->gate, OP_ISOLATED)
                                      : loop->above->loop == loop->outer_loop;
  // A function with no body may still have the buffer of the last iteration. Any other way to the
  // next one leads through an argument of the loop, so what only an exit hands on is of the last.
  return has_gate && !(temporary->lifetime->node->fates & FATE_LENT) &&
         temporary->lifetime->first_alias > loop->interval.start &&
         temporary->ready < op_interval(temporary->order, loop->gate).start;
}

// Lowering a sequential loop to branches loses its scope, so the buffer has to leave that too.
Op *stack_position(const Temporary *temporary, Op **scope) {
  const BlockOrder *at = temporary->block;
  Op *position = temporary->op;
  for (uint32_t step = 0; step < PLACEMENT_STEP_LIMIT && !at->is_irregular; step++) {
    const BlockOrder *left = at->loop ? at->loop : at->entry;
    if (at->loop) {
      if (!can_leave_loop(temporary, left))
        return NULL;
      position = left->gate;
    } else if (op_has(left->gate, OP_ALLOCA_SCOPE)) {
      *scope = left->gate;
      return lifetime_is_within(temporary->lifetime, left) ? position : NULL;
    } else if (!op_runs_regions_once(left->gate) || op_has(left->gate, OP_ISOLATED)) {
      return NULL;
    }
    at = left->above;
  }
  return NULL;
}
