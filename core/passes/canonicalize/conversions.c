// A tensor has the contents that its buffer had at the time, so converting it back gives that
// buffer only if nothing changes it while the result is in use.
#include "core/analysis/lifetimes.h"
#include "core/buffers/buffer_type.h"
#include "core/ir/rewriter.h"
#include "core/passes/canonicalize/canonicalize.h"

// The tensor must be the only way to the buffer, and nothing may see a write through the result.
static bool is_round_trip(Context *ctx, const Op *op) {
  const Value *tensor = op_is(op, "bufferization.to_buffer") ? op_operand(op, 0) : NULL;
  const Op *first = tensor ? tensor->op : NULL;
  if (!first || !op_is(first, "bufferization.to_tensor") || !op_property(first, "restrict"))
    return false;
  bool is_unseen = op_property(first, "writable")
                       ? value_has_one_use(tensor) && first->block == op->block
                       : op_property(op, "read_only") != NULL;
  return is_unseen && cast_is_certain(ctx, op_operand_type(first, 0), op->results->type);
}

static bool stays_the_same(const Lifetimes *lifetimes, const Op *op) {
  const Order *order = lifetimes->order;
  const Value *tensor = op_operand(op, 0);
  const Lifetime *result = lifetime_of(lifetimes, op->results);
  Interval live = live_range_of(lifetimes, result);
  Position made = value_position(order, tensor);
  Interval used = {lifetime_is_carried(result) && result->first_alias < made ? result->first_alias
                                                                             : made,
                   position_later(live.end, order_extent(order, op, made).end)};
  if (result->node->fates & (FATES_OUTLIVING | FATE_UNFINISHED))
    used.end = LAST_POSITION;
  const BufferNode *buffer = buffer_node(lifetimes->graph, op_operand(tensor->op, 0));
  return !graph_last_write(lifetimes->graph, buffer, used, ALIASES_IN_SIGHT);
}

bool fold_round_trips(Context *ctx, Op *root) {
  if (!op_may_occur(ctx, "bufferization.to_buffer") ||
      !op_may_occur(ctx, "bufferization.to_tensor"))
    return false;
  Summaries summaries = summaries_new(ctx);
  PtrMap lifetimes = {0};
  OpVec folded = {0};
  WALK_OPS (op, ctx, root) {
    Op *unit = is_round_trip(ctx, op) ? unit_around(op) : NULL;
    if (!unit || !op_contains(root, unit))
      continue;
    if (!lifetimes.count)
      summarize_callees(&summaries, &root, 1);
    void **slot = ptr_map_slot(&ctx->scratch, &lifetimes, unit);
    *slot = *slot ? *slot
                  : lifetimes_of(buffer_graph(&summaries, order_of(ctx, unit, UNREACHABLE_LAST)));
    if (stays_the_same(*slot, op))
      VEC_PUSH(&ctx->scratch, &folded, op);
  }
  for (uint32_t i = 0; i < folded.count; i++) {
    Op *op = folded.items[i];
    Builder builder = builder_before(ctx, op);
    Value *buffer = op_operand(op_operand(op, 0)->op, 0);
    value_replace_uses(op->results, build_cast(&builder, buffer, op->results->type));
    op_erase(op);
  }
  return folded.count;
}
