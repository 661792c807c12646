// Walks a unit in the order of time, and asks each op's model what it does with its tensors.
#include "core/bufferize/describe.h"

#include "core/bufferize/calls.h"
#include "core/bufferize/starter.h"
#include "core/ir/effects.h"
#include "core/ir/handoff.h"
#include "core/ir/report.h"
#include "core/ir/signature.h"
#include "core/syntax/admission.h"

#include <stdlib.h>

Tensor *tensor_for(Unit *unit, Value *value) {
  if (!type_is_tensor_like(value->type))
    return NULL;
  Tensor **slot = &unit->tensor_by_id[value->id];
  if (!*slot) {
    *slot = SLAB_NEW(&unit->ctx->scratch, &unit->tensor_slab, Tensor);
    (*slot)->value = value;
    (*slot)->type = value->type;
  }
  return *slot;
}

static void define(Unit *unit, Tensor *tensor, const Block *block, Position time) {
  tensor->block = block;
  tensor->time = time;
  VEC_PUSH(&unit->ctx->scratch, &unit->tensors, tensor);
}

void tensor_from_outside(Tensor *tensor, bool writable) {
  tensor->definition = DEFINED_OUTSIDE;
  tensor->read_only = !writable;
}

// Its buffer, if it gets one, is not ours to write.
static void keep_as_tensor(Tensor *tensor) {
  tensor_from_outside(tensor, false);
  tensor->stays_tensor = true;
}

void tensor_from_buffer(Unit *unit, Tensor *result) {
  VEC_PUSH(&unit->ctx->scratch, &unit->snapshots, result);
}

bool tensor_names_a_buffer(const Unit *unit, const Tensor *tensor) {
  const Step *step = tensor->step;
  if (tensor->definition != DEFINED_OUTSIDE)
    return false;
  if (!step)
    return tensor->block == op_body(unit->root, 0);
  return step->model ? !(step->traits & OP_CONSTANT) : !step->op->info->row->buffers;
}

static void link_access(Access *access, Step *step, Tensor *tensor, AccessFlags flags) {
  *access = (Access){.step = step, .tensor = tensor, .flags = flags, .next_use = tensor->uses};
  tensor->uses = access;
}

static int compare_use(const void *use, const void *access) {
  const Use *other = ((const Access *)access)->use;
  return ((const Use *)use > other) - ((const Use *)use < other);
}

Access *step_access(const Step *step, uint32_t operand) {
  if (operand < step->access_count && step->accesses[operand].use == &step->op->operands[operand])
    return &step->accesses[operand];
  return bsearch(&step->op->operands[operand], step->accesses, step->access_count, sizeof(Access),
                 compare_use);
}

void access_flows_to(Access *access, Tensor *target, AccessFlags flags) {
  access->flags = flags;
  access->target = target;
  access->next_source = target->sources;
  target->sources = access;
}

void access_copies(Access *write, Access *source) {
  write->copies = source;
  write->pattern = source->pattern = write;
}

static Access *flow_to_result(Unit *unit, Step *step, uint32_t operand, uint32_t result,
                              Definition how, AccessFlags flags) {
  Access *access = step_access(step, operand);
  access_flows_to(access, step_result(unit, step, result), flags);
  access->target->definition = how;
  return access;
}

Access *step_update(Unit *unit, Step *step, uint32_t operand, uint32_t result, AccessFlags flags) {
  return flow_to_result(unit, step, operand, result, DEFINED_SAME, flags | ACCESS_WRITES);
}

Access *step_view(Unit *unit, Step *step, uint32_t operand, Definition how) {
  return flow_to_result(unit, step, operand, 0, how, ACCESS_KEEPS);
}

void step_join(Unit *unit, Step *step, uint32_t operand) {
  step_view(unit, step, operand, DEFINED_JOINED);
}

Access *step_add_access(Unit *unit, Step *step, Tensor *tensor, AccessFlags flags) {
  Access *access = SLAB_NEW(&unit->ctx->scratch, &unit->access_slab, Access);
  link_access(access, step, tensor, flags);
  VEC_PUSH(&unit->ctx->scratch, &unit->accesses, access);
  return access;
}

enum { FATES_OF_HOLDS = FATE_LENT | FATE_DETACHED | FATE_ESCAPED | FATE_KEPT_BY_CALLER };

void access_keeps(Access *access, Fates fates) {
  access->fates |= fates & FATES_OF_HOLDS;
  access->flags |= access->fates ? ACCESS_KEPT : 0;
}

void step_keep_result(Unit *unit, Step *step, Tensor *result, Fates fates) {
  if (fates & FATES_OF_HOLDS)
    access_keeps(step_add_access(unit, step, result, 0), fates);
}

void define_stand_in(Unit *unit, Tensor *tensor) {
  keep_as_tensor(tensor);
  define(unit, tensor, NULL, 1);
}

static bool can_be_dropped(const Op *op) {
  for (uint32_t i = 0; i < op->result_count; i++)
    if (op->results[i].uses)
      return false;
  return op_has(op, OP_PURE) && !op_has(op, OP_TERMINATOR | OP_IN_TERMINATOR);
}

static void refuse_if_unbufferizable(const Unit *unit, const Op *op) {
  bool has_taker = unit->ctx->refuses_undescribed && op_may_be_known_elsewhere(op);
  if (op->info->row->buffers || (unit->options->allow_unknown_ops && !has_taker) ||
      unit->options->analysis_only || can_be_dropped(op) || op_has(op, OP_RETURN_LIKE) ||
      !program_allows(unit->program, op))
    return;
  const char *starter = starter_description(unit->ctx, op);
  const char *advice = op_has(op, OP_ELEMENTWISE) ? "run convert-elementwise-to-linalg first"
                       : has_taker                ? "lower it first"
                                                  : "allow-unknown-ops leaves it on tensors";
  fail_at(unit->ctx, DIAG_BUFFERIZE, op->loc, NOT_BUFFERIZED "'%s' has no form on buffers; %s%s%s",
          op->info->name.data, advice,
          starter ? ", or describe it in a --dialect-file, starting from " : "",
          starter ? starter : "");
}

// An op that is filtered out may hand an operand on as a result or a block argument. A later run
// would then use the same buffer for it, for a time that this run cannot see.
static void describe_unbufferized(Step *step) {
  const Op *op = step->op;
  bool hands_on = op->successor_count || op_has(op, OP_RETURN_LIKE) || op->region_count;
  for (uint32_t i = 0; i < op->result_count; i++)
    hands_on |= (type_is_tensor_like(op->results[i].type) || type_is_buffer(op->results[i].type)) &&
                op->results[i].uses;
  for (uint32_t i = 0;
       hands_on && op->info->row->buffers && !op_has(op, OP_STRUCTURED) && i < step->access_count;
       i++)
    if (!step->accesses[i].tensor->stays_tensor) {
      step->accesses[i].flags |= ACCESS_LEAVES;
      access_keeps(&step->accesses[i], FATE_KEPT_BY_CALLER);
    }
}

// A structured op that is filtered out needs no contents for an output that it only overwrites.
static void describe_overwritten(Unit *unit, Step *step) {
  Marks *marks = ARENA_ARRAY(&unit->ctx->scratch, Marks, step->op->operand_count);
  op_operand_effects(unit->ctx, step->op, marks);
  for (uint32_t i = 0; i < step->access_count; i++)
    if ((marks[use_index(step->accesses[i].use)] & (MARK_OVERWRITE | MARK_READ)) == MARK_OVERWRITE)
      step->accesses[i].flags = 0;
}

// A later run cannot write a tensor that this one makes from a buffer in use, so an op that has to
// write its destination gets a new one.
static void describe_filtered_destination(const Unit *unit, Step *step) {
  Span inits = op_marked_operands(step->op, MARK_INIT);
  if (!op_model_has(step->op, MODEL_ASKS_FOR_COPY) || !inits.count)
    return;
  Access *access = step_access(step, inits.first);
  if (access && !access->tensor->stays_tensor && !tensor_names_a_buffer(unit, access->tensor)) {
    access->flags = ACCESS_COPIED;
    access->fates = 0;
  }
}

static void copy_before_writes(Step *step) {
  for (uint32_t i = 0; i < step->access_count; i++) {
    Access *access = &step->accesses[i];
    if ((access->flags & ACCESS_WRITES) && !(access->flags & (ACCESS_FORCED | ACCESS_ESCAPES)))
      access->flags |= ACCESS_COPIED;
  }
}

static Step *make_step(Unit *unit, Op *op, uint32_t tensor_operands) {
  Arena *arena = &unit->ctx->scratch;
  Step *step = SLAB_NEW(arena, &unit->step_slab, Step);
  step->op = op;
  step->result_count = op->result_count;
  step->block = op->block;
  step->interval = unit->order->ops[op->id];
  step->traits = op->info->row->traits;
  step->model = program_model(unit->program, op);
  step->callee = op_has(op, OP_CALL) ? program_callee(unit->program, op) : NULL;
  step->accesses = slab_alloc_raw(arena, &unit->access_slab, tensor_operands * sizeof(Access));
  for (uint32_t i = 0; i < op->operand_count; i++) {
    Tensor *tensor = tensor_for(unit, op_operand(op, i));
    if (!tensor)
      continue;
    if (!tensor->time)
      fail_op(unit->ctx, DIAG_BUFFERIZE, op,
              "uses a tensor before its definition, so it cannot be bufferized");
    Access *access = &step->accesses[step->access_count++];
    link_access(access, step, tensor, ACCESS_READS);
    access->use = &op->operands[i];
  }
  for (uint32_t i = 0; i < op->result_count; i++) {
    Tensor *result = tensor_for(unit, &op->results[i]);
    if (result)
      result->step = step;
    if (result && !step->model)
      keep_as_tensor(result);
  }
  VEC_PUSH(arena, &unit->steps, step);
  return step;
}

// A task may load a global at any time up to the op that waits for it, or that meets it at a lock.
static bool may_meet_task(const Op *op) {
  return op_has(op, OP_WAITS) ||
         (op_has(op, OP_PURE) && !op_only_frees(op) && (op_own_effects(op) & EFFECT_UNKNOWN));
}

// NULL if the op has no part in bufferization.
static Step *describe_op(Unit *unit, Op *op) {
  uint32_t tensor_operands = 0;
  bool has_tensors = false;
  for (uint32_t i = 0; i < op->operand_count; i++)
    tensor_operands += type_is_tensor_like(op_operand_type(op, i));
  for (uint32_t i = 0; i < op->result_count; i++)
    has_tensors |= type_is_tensor_like(op->results[i].type);
  has_tensors |= tensor_operands > 0;
  bool is_return = unit->function && unit_returns_at(unit, op);
  bool is_call = op_has(op, OP_CALL | OP_INDIRECT_CALL), is_unknown = op_is_unknown_code(op);
  bool meets_task = unit->program->stores_globals && may_meet_task(op);
  if (!has_tensors && !is_return && !is_call && !op_is_task(op) && !meets_task &&
      !(is_unknown && unit->program->stores_globals) && !op_model_has(op, MODEL_IS_GLOBAL))
    return NULL;

  Step *step = make_step(unit, op, tensor_operands);
  if (has_tensors)
    refuse_if_unbufferizable(unit, op);
  else if (!is_return && !is_call && !op_model_has(op, MODEL_IS_GLOBAL))
    step->model = NULL;
  // Once a lock is given up, another thread may store to a global that was loaded under it.
  if ((is_unknown && !is_return) || (meets_task && op_marked_operands(op, MARK_ATOMIC).count))
    step_call_globals(unit, step, NULL);
  if (meets_task)
    step_may_load_globals(unit, step);
  if (is_return)
    describe_return(unit, step);
  else if (is_call)
    describe_call(unit, step);
  else if (step_model_has(step, MODEL_CONTROL_FLOW))
    describe_control_flow(unit, step);
  else if (step->model && step->model->describe)
    step->model->describe(unit, step);
  if (!step->model && !is_return)
    describe_unbufferized(step);
  if (!step->model && op_has(op, OP_STRUCTURED))
    describe_overwritten(unit, step);
  if (!step->model && step->access_count)
    describe_filtered_destination(unit, step);
  if (unit->copies_before_writes)
    copy_before_writes(step);
  return step;
}

// A task reads outer tensors at any later time, so each is like an operand that it keeps. Within
// the task, another tensor takes its place.
static void capture_tensors(Unit *unit, Step *task) {
  Arena *scratch = &unit->ctx->scratch;
  task->captures = ARENA_NEW(scratch, AccessVec);
  Op *root = task->op;
  for (Op *op = walk_next(unit->ctx, root, root); op;
       op = (op_has(op, OP_ISOLATED) ? walk_skip : walk_next)(unit->ctx, root, op))
    for (uint32_t i = 0; i < op->operand_count; i++) {
      Tensor *outer = unit_tensor(unit, op_operand(op, i));
      if (!outer || !outer->time || outer->time >= task->interval.start || outer->stays_tensor)
        continue;
      Tensor *inner = unit->tensor_by_id[outer->value->id] =
          SLAB_NEW(scratch, &unit->tensor_slab, Tensor);
      *inner = (Tensor){outer->value, outer->type, .definition = DEFINED_SAME};
      Access *access = step_add_access(unit, task, outer, 0);
      access->use = &op->operands[i];
      access_flows_to(access, inner, ACCESS_KEEPS | ACCESS_CAPTURED);
      access_keeps(access, FATE_DETACHED);
      define(unit, inner, task->block, task->interval.start + MOMENT_AFTER);
      VEC_PUSH(scratch, task->captures, access);
    }
}

static void release_captures(Unit *unit, const Step *task) {
  for (uint32_t i = 0; i < task->captures->count; i++) {
    Tensor *outer = task->captures->items[i]->tensor;
    unit->tensor_by_id[outer->value->id] = outer;
  }
}

static void describe_regions(Unit *unit, const Op *op, bool may_race);

static void describe_block(Unit *unit, const Block *block, bool may_race) {
  for (uint32_t i = 0; i < block->arguments.count; i++) {
    Tensor *argument = tensor_for(unit, block_argument(block, i));
    if (!argument)
      continue;
    define(unit, argument, block, block_order(unit->order, block)->interval.start);
    if (block == op_body(unit->root, 0) && unit->function && unit->function->bufferized)
      describe_argument(unit, argument);
    else if (!argument->sources)
      keep_as_tensor(argument);
  }
  FOR_EACH_OP (op, block) {
    guard_poll(&unit->ctx->guard);
    Step *step = describe_op(unit, op);
    if (step)
      step->may_race = may_race;
    if (step && op_is_task(op))
      capture_tensors(unit, step);
    if (op->region_count && !op_has(op, OP_ISOLATED))
      describe_regions(unit, op,
                       may_race || !(op_runs_regions_once(op) || op_is_sequential_loop(op)));
    if (step && step->captures)
      release_captures(unit, step);
    for (uint32_t i = 0; step && i < step->access_count; i++)
      VEC_PUSH(&unit->ctx->scratch, &unit->accesses, &step->accesses[i]);
    for (uint32_t i = 0; step && i < op->result_count; i++)
      if (step_result(unit, step, i))
        define(unit, step_result(unit, step, i), block, step->interval.end);
  }
}

static void describe_regions(Unit *unit, const Op *op, bool may_race) {
  for (uint32_t i = 0; i < op->region_count; i++)
    FOR_EACH_BLOCK_IN_ORDER(at, unit->order, op->regions[i])
  describe_block(unit, at->block, may_race);
}

Unit *unit_describe(Program *program, Op *root) {
  Context *ctx = program->ctx;
  Unit *unit = ARENA_NEW(&ctx->scratch, Unit);
  unit->ctx = ctx;
  unit->program = program;
  unit->options = program->options;
  unit->function = ptr_map_get(&program->functions, root);
  unit->root = root;
  const Attr *name = unit->function ? symbol_name(root) : NULL;
  unit->copies_before_writes =
      unit->options->copy_before_write || (name && str_map_get(&program->unanalyzed, name->text));
  unit->paths.order = unit->order = order_of(ctx, root, UNREACHABLE_ERASED);
  unit->tensor_by_id = ARENA_ARRAY(&ctx->scratch, Tensor *, unit->order->counts.values);
  VEC_RESERVE(&ctx->scratch, &unit->tensors, unit->order->counts.values);
  VEC_RESERVE(&ctx->scratch, &unit->steps, unit->order->counts.ops);
  VEC_RESERVE(&ctx->scratch, &unit->accesses, unit->order->counts.operands);
  describe_regions(unit, root, false);
  SWEEP (i, &ctx->guard, unit->accesses)
    unit->all_flags |= unit->accesses.items[i]->flags;
  return unit;
}
