#include "core/ir/handoff.h"

#include "core/ir/signature.h"

uint32_t op_handoff_count(const Op *op) {
  if (op->successor_count)
    return op->successor_count;
  return op_has(op, OP_TERMINATOR) || op_is_sequential_loop(op);
}

static Handoff yield_handoff(const Op *yield) {
  Op *parent = op_parent(yield);
  Handoff handoff = {op_marked_operands(yield, MARK_YIELD)};
  uint32_t region = yield->block->region->index;
  if (op_is_sequential_loop(parent))
    handoff.block = op_body(parent, (region + 1) % parent->region_count);
  if (op_runs_regions_once(parent) || (op_is_sequential_loop(parent) && region == 0))
    handoff.results_of = parent;
  return handoff;
}

Handoff op_handoff(Op *op, uint32_t index) {
  const OpRow *row = op->info->row;
  if (op->successor_count && row->successor_operands)
    return (Handoff){row->successor_operands(op, index), op->successors[index]};
  if (op_has(op, OP_RETURN_LIKE))
    return yield_handoff(op);
  if (op_is_sequential_loop(op))
    return (Handoff){op_marked_operands(op, MARK_INIT), op_body(op, 0),
                     row->flow == FLOW_FOR ? op : NULL};
  return (Handoff){0};
}
