// A tensor has the contents that its buffer had at the time, so converting it back gives that
// buffer only if nothing changes it while the result is in use.
#include "core/bufferize/snapshots.h"
#include "core/bufferize/writable.h"
#include "core/buffers/buffer_type.h"
#include "core/ir/rewriter.h"
#include "core/passes/canonicalize/canonicalize.h"

// Nothing may see a write through the result, so a tensor must then be the only way to the buffer.
static bool is_round_trip(Context *ctx, const Op *op) {
  const Value *tensor = op_is(op, "bufferization.to_buffer") ? op_operand(op, 0) : NULL;
  const Op *first = tensor ? tensor->op : NULL;
  if (!first || !op_is(first, "bufferization.to_tensor") || !op_property(first, "restrict"))
    return false;
  bool is_unseen = conversion_is_writable(ctx, first)
                       ? value_has_one_use(tensor) && first->block == op->block
                       : op_property(op, "read_only") != NULL;
  return is_unseen && cast_is_certain(ctx, op_operand_type(first, 0), op->results->type);
}

// A pair that stays cannot be lowered, and unknown code is what most often uses one. So `restrict`
// is believed of such code, and of callers outside the module.
static bool stays_the_same(const Lifetimes *lifetimes, const Op *op) {
  const Order *order = lifetimes->order;
  const Op *first = op_operand(op, 0)->op;
  BufferHold hold = buffer_hold(lifetimes, op->results);
  Position made = op_interval(order, first).end;
  Interval repeated = order_extent(order, op, hold.named_from < made ? hold.named_from : made);
  bool is_called = summary_of(lifetimes->graph->summaries, order->root);
  Demand demand = {
      {repeated.start < made ? repeated.start : made, position_later(hold.end, repeated.end)},
      hold.fates & (FATE_ESCAPED | FATE_DETACHED),
      is_called ? ALIASES_IN_SIGHT : ALIASES_NAMED};
  const BufferNode *buffer = buffer_node(lifetimes->graph, op_operand(first, 0));
  return !buffer_change(lifetimes->graph, buffer, demand).is_possible;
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
    if (!unit || unit == unit_around(root))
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
