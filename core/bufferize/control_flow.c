// Loops, branches and their terminators, from their rows alone. Every value that control flow hands
// on is a source of a joined tensor: a block argument, or the result of a branching op.
#include "core/bufferize/describe.h"

#include "core/ir/handoff.h"
#include "core/ir/signature.h"

static void pair_with_results(Unit *unit, const Step *step) {
  Op *loop = step->op;
  Handoff exit = {{0, loop->result_count}, op_body(loop, loop->region_count - 1)};
  for (uint32_t i = 0; i < loop->result_count; i++) {
    Tensor *result = step_result(unit, step, i);
    if (!result)
      continue;
    result->definition = DEFINED_TWIN;
    result->twin = tensor_for(unit, handoff_argument(exit, i));
    result->twin->twin = result;
  }
}

bool bounds_are_ordered(const Value *lower, const Value *upper) {
  int64_t from = 0, to = 0;
  return lower && upper && value_constant_int(lower, &from) && value_constant_int(upper, &to) &&
         from >= 0 && from < to;
}

static AccessFlags handoff_flags(const Unit *unit, const Step *step, Handoff handoff) {
  const Op *op = step->op;
  if (!op_has(op, OP_TERMINATOR)) {
    bool iterates = step->model->always_iterates && step->model->always_iterates(op);
    return ACCESS_ENTERS | (iterates ? ACCESS_ITERATES : 0);
  }
  const BlockOrder *blocks = unit->order->blocks;
  if (handoff.block &&
      blocks[handoff.block->id].interval.start <= blocks[op->block->id].interval.start)
    return ACCESS_REPEATS;
  return op->successor_count ? 0 : ACCESS_EAGER;
}

static void describe_handoff(Unit *unit, Step *step, Handoff handoff) {
  AccessFlags flags = handoff_flags(unit, step, handoff);
  bool copies = ptr_map_get(&unit->program->copying_loops, step->op) != NULL;
  for (uint32_t i = 0; i < handoff.operands.count; i++) {
    Access *access = step_access(step, handoff.operands.first + i);
    Value *receiver = handoff.block ? handoff_argument(handoff, i) : handoff_result(handoff, i);
    if (!access || !receiver)
      continue;
    Tensor *joined = tensor_for(unit, receiver);
    joined->definition = DEFINED_JOINED;
    if (copies && type_has_static_shape(joined->type) && access->tensor != joined)
      describe_copy_back(unit, access, joined);
    else
      access_flows_to(access, joined, flags | ACCESS_KEEPS);
  }
}

void describe_control_flow(Unit *unit, Step *step) {
  Op *op = step->op;
  for (uint32_t i = 0; i < op_handoff_count(op); i++)
    describe_handoff(unit, step, op_handoff(op, i));
  if (op_flow(op) == FLOW_PARALLEL)
    describe_handoff(unit, step, (Handoff){op_marked_operands(op, MARK_INIT), op_body(op, 0)});
  if (op_is_sequential_loop(op) || op_flow(op) == FLOW_PARALLEL)
    pair_with_results(unit, step);
}

// Iterations write straight into the shared buffers, so the loop neither takes nor gives them.
static void rewrite_parallel_loop(Unit *unit, Step *step) {
  Op *loop = step->op;
  Span inits = op_marked_operands(loop, MARK_INIT);
  bool *dropped = ARENA_ARRAY(&unit->ctx->scratch, bool, loop->operand_count);
  for (uint32_t i = 0; i < inits.count; i++) {
    Tensor *result = step_result(unit, step, i);
    result->buffer = result->twin->buffer = op_operand(loop, inits.first + i);
    dropped[inits.first + i] = true;
  }
  op_drop_operands(unit->ctx, loop, dropped);
  op_body(loop, 0)->arguments.count -= inits.count;
  loop->result_count = 0;
}

// Other joined values have only changed their types.
void rewrite_control_flow(Unit *unit, Step *step, Builder *builder) {
  if (op_flow(step->op) == FLOW_PARALLEL)
    rewrite_parallel_loop(unit, step);
  else if (op_has(step->op, OP_RETURN_LIKE))
    rewrite_copies_back(unit, step, builder);
}
