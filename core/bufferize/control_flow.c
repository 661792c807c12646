// Loops, branches and their terminators, from their rows alone. Every value that control flow hands
// on is a source of a joined tensor: a block argument, or the result of a branching op.
#include "core/bufferize/describe.h"

#include "core/ir/signature.h"

static RegionFlow flow_of(const Op *op) {
  return op->info->row->flow;
}

// The block argument for carried value `i` of `count`. Induction variables come before them.
static Value *carried_argument(const Block *block, uint32_t i, uint32_t count) {
  return block_argument(block, block->arguments.count - count + i);
}

static void hand_on(Unit *unit, Step *step, uint32_t operand, Value *receiver, AccessFlags flags) {
  Access *access = step_access(step, operand);
  if (!access)
    return;
  access_flows_to(access, tensor_for(unit, receiver), flags | ACCESS_KEEPS);
  access->target->definition = DEFINED_JOINED;
}

static void hand_to_block(Unit *unit, Step *step, Span operands, const Block *block,
                          AccessFlags flags) {
  for (uint32_t i = 0; i < operands.count; i++)
    hand_on(unit, step, operands.first + i, carried_argument(block, i, operands.count), flags);
}

static void pair_with_results(Unit *unit, const Step *step, const Block *block) {
  uint32_t count = step->op->result_count;
  for (uint32_t i = 0; i < count; i++) {
    Tensor *result = step_result(unit, step, i);
    if (!result)
      continue;
    result->definition = DEFINED_TWIN;
    result->twin = tensor_for(unit, carried_argument(block, i, count));
    result->twin->twin = result;
  }
}

static void describe_loop(Unit *unit, Step *step) {
  const Op *loop = step->op;
  Span inits = op_marked_operands(loop, MARK_INIT);
  bool iterates = step->model->always_iterates && step->model->always_iterates(loop);
  AccessFlags flags = ACCESS_ENTERS | (iterates ? ACCESS_ITERATES : 0);
  hand_to_block(unit, step, inits, op_body(loop, 0), flags);
  pair_with_results(unit, step, op_body(loop, loop->region_count - 1));
}

static void describe_yield(Unit *unit, Step *step) {
  Op *parent = op_parent(step->op);
  Span yielded = op_marked_operands(step->op, MARK_YIELD);
  if (flow_of(parent) == FLOW_ONCE || flow_of(parent) == FLOW_BRANCH) {
    for (uint32_t i = 0; i < yielded.count; i++)
      hand_on(unit, step, yielded.first + i, &parent->results[i], ACCESS_EAGER);
    return;
  }
  uint32_t next = (step->op->block->region->index + 1) % parent->region_count;
  bool copies = ptr_map_get(&unit->program->copying_loops, step->op) != NULL;
  for (uint32_t i = 0; i < yielded.count; i++) {
    Value *receiver = carried_argument(op_body(parent, next), i, yielded.count);
    Access *access = step_access(step, yielded.first + i);
    if (copies && access && type_has_static_shape(receiver->type) &&
        access->tensor->value != receiver)
      describe_copy_back(unit, access, tensor_for(unit, receiver));
    else
      hand_on(unit, step, yielded.first + i, receiver, next ? ACCESS_EAGER : ACCESS_REPEATS);
  }
}

static void describe_branch(Unit *unit, Step *step) {
  const Op *branch = step->op;
  const BlockTime *blocks = unit->timeline.blocks;
  for (uint32_t i = 0; i < branch->successor_count; i++) {
    const Block *target = branch->successors[i];
    bool backwards = blocks[target->id].interval.start <= blocks[branch->block->id].interval.start;
    hand_to_block(unit, step, branch->info->row->successor_operands(branch, i), target,
                  backwards ? ACCESS_REPEATS : 0);
  }
}

void describe_control_flow(Unit *unit, Step *step) {
  RegionFlow flow = flow_of(step->op);
  if (step->op->successor_count)
    describe_branch(unit, step);
  else if (op_has(step->op, OP_RETURN_LIKE))
    describe_yield(unit, step);
  else if (flow == FLOW_FOR || flow == FLOW_WHILE || flow == FLOW_PARALLEL)
    describe_loop(unit, step);
}

// Iterations write straight into the shared buffers, so the loop neither takes nor gives them.
static void rewrite_parallel_loop(Unit *unit, Step *step, Builder *builder) {
  Op *loop = step->op;
  Block *body = op_body(loop, 0);
  Span inits = op_marked_operands(loop, MARK_INIT);
  Value **kept = ARENA_ARRAY(&unit->ctx->scratch, Value *, inits.first);
  for (uint32_t i = 0; i < inits.first; i++)
    kept[i] = op_operand(loop, i);
  for (uint32_t i = 0; i < inits.count; i++) {
    Tensor *result = step_result(unit, step, i);
    result->buffer = result->twin->buffer = op_operand(loop, inits.first + i);
  }
  op_set_operands(unit->ctx, loop, kept, inits.first);
  body->arguments.count -= inits.count;
  loop->result_count = 0;
  const Attr *segments = op_property(loop, "operandSegmentSizes");
  if (segments) {
    int64_t *sizes =
        arena_copy(&unit->ctx->scratch, segments->ints, segments->count * sizeof *sizes);
    sizes[segments->count - 1] = 0;
    op_set_property(builder->ctx, loop, "operandSegmentSizes",
                    attr_int_array(unit->ctx, 32, sizes, segments->count));
  }
}

// Other joined values have only changed their types.
void rewrite_control_flow(Unit *unit, Step *step, Builder *builder) {
  if (flow_of(step->op) == FLOW_PARALLEL)
    rewrite_parallel_loop(unit, step, builder);
  else if (op_has(step->op, OP_RETURN_LIKE))
    rewrite_copies_back(unit, step, builder);
}
