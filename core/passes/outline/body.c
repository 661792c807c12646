#include "core/passes/outline/body.h"

#include "core/dialects/linalg/linalg.h"
#include "core/ir/effects.h"
#include "core/ir/handoff.h"
#include "core/ir/report.h"
#include "core/ir/signature.h"
#include "core/ir/walk.h"

enum { MAX_CLONE_NOTES = 3, MAX_CLONE_WEIGHT = 64 };

// Which ops are nodes

enum { NAMED_NODES = OP_STRUCTURED | OP_KERNEL };

// The stack of the node's function would be gone when the parent came to use such a result.
static bool may_return_stack_buffer(Context *ctx, Op *node) {
  bool gives_buffer = false;
  for (uint32_t i = 0; i < node->result_count; i++)
    gives_buffer |= type_is_buffer(node->results[i].type);
  for (Op *op = gives_buffer ? node : NULL; op; op = walk_next(ctx, node, op))
    for (uint32_t i = 0; i < op->result_count; i++)
      if (op_result_marks(op, i) & MARK_STACK)
        return true;
  return false;
}

static bool is_node(Context *ctx, Op *op, OpTraits kinds) {
  return op_has(op, kinds) && !(op_has(op, OP_STRUCTURED) && linalg_fills_or_broadcasts(ctx, op)) &&
         !may_return_stack_buffer(ctx, op);
}

// Which ops can be cloned

// What an op and those in it have to do with memory, beyond their effects.
typedef struct Ties {
  bool changes_tensor; // It frees a tensor's buffer, or must write that very buffer.
  bool has_identity;   // A clone would give another buffer, address or allocation.
  Barrier barrier;
} Ties;

static void add_ties(const Body *body, const Op *op, Ties *ties) {
  ties->changes_tensor |= op_materializes(op) || op_frees_tensor(op);
  ties->has_identity |= op_gives_buffer_of_tensor(op);
  bool gives_number = false;
  for (uint32_t i = 0; i < op->result_count; i++) {
    ties->has_identity |= body->buffers[op->results[i].id].is_freed;
    gives_number |= !type_is_buffer(op->results[i].type);
  }
  for (uint32_t i = 0; i < op->operand_count; i++) {
    const Value *operand = op_operand(op, i);
    const SharedBuffer *shared = &body->buffers[operand->id];
    if (shared->is_freed || shared->may_change)
      ties->barrier = BARRIER_WRITE;
    if (!type_is_buffer(operand->type))
      continue;
    ties->has_identity |= (op_operand_marks(op, i) & MARK_EXPOSED) != 0;
    if (gives_number && !ties->barrier)
      ties->barrier = BARRIER_FREE;
  }
}

bool body_can_clone(const Body *body, const Op *producer, const Op *node) {
  const OpFacts *facts = &body->facts[producer->id], *place = &body->facts[node->id];
  // In a block that never runs, producers may form a cycle.
  if (!facts->is_cloned || !facts->reachable)
    return false;
  return !facts->barrier ||
         facts->last_barriers[facts->barrier] == place->last_barriers[facts->barrier];
}

// Facts

static uint32_t earliest_in(const Body *body, const Block *block, const Value *value) {
  return value->op && value->op->block == block ? body->facts[value->op->id].earliest : 0;
}

bool body_is_available(const Body *body, const Value *value, const Op *node) {
  return earliest_in(body, node->block, value) < node->id;
}

static uint32_t earliest_place(const Body *body, const Op *op, uint32_t last_effect) {
  if (!body->facts[op->id].is_cloned || op->region_count)
    return op->id;
  // An op with effects may be what keeps a later one from trapping.
  uint32_t earliest = op_has(op, OP_MAY_TRAP) || body->facts[op->id].barrier ? last_effect : 0;
  for (uint32_t i = 0; i < op->operand_count; i++) {
    uint32_t operand = earliest_in(body, op->block, op_operand(op, i));
    if (operand > earliest)
      earliest = operand;
  }
  return earliest;
}

static bool gathers_results(const Op *op) {
  return op_has(op, OP_ASSEMBLES) || op_is_sequential_loop(op) || op_flow(op) == FLOW_PARALLEL;
}

// Where each node builds on all those before it, as in an unrolled tiling, cloning every producer
// makes the output quadratic. Named ops as nodes make that common, so they come with these limits.
static void limit_cloning(const Body *body, Op *producer) {
  OpFacts *facts = &body->facts[producer->id];
  WALK_OPS (op, body->ctx, producer) {
    facts->weight += facts->weight <= MAX_CLONE_WEIGHT;
    for (uint32_t i = 0; i < op->operand_count; i++) {
      const Op *source = op_operand(op, i)->op;
      const OpFacts *used = &body->facts[source ? source->id : 0];
      facts->follows_node |= used->is_node || used->follows_node;
      if (used->is_cloned && facts->weight <= MAX_CLONE_WEIGHT)
        facts->weight += used->weight;
    }
  }
  facts->is_cloned =
      facts->weight <= MAX_CLONE_WEIGHT && !(facts->follows_node && gathers_results(producer));
}

static void analyze_block(Body *body, const FlowNode *block) {
  // The start of a block is a barrier too, with an id that no op in another block would see.
  uint32_t last_effect = 0, start = block->block->first->id - 1, last_write = start,
           last_free = start;
  FOR_EACH_OP (op, block->block) {
    OpFacts *facts = &body->facts[op->id];
    Ties ties = {0};
    WALK_OPS (nested, body->ctx, op)
      add_ties(body, nested, &ties);
    Effects effects = op_effects(body->ctx, op) | (ties.changes_tensor ? EFFECT_WRITE : 0);
    facts->barrier = ties.barrier;
    facts->last_barriers[BARRIER_WRITE] = last_write;
    facts->last_barriers[BARRIER_FREE] = last_free;
    last_effect = effects ? op->id : last_effect;
    last_write = effects & (EFFECT_WRITE | EFFECT_FREE | EFFECT_UNKNOWN) ? op->id : last_write;
    last_free = effects & (EFFECT_FREE | EFFECT_UNKNOWN) ? op->id : last_free;
    facts->is_producer = !effects && !facts->is_node && op->next;
    facts->reachable = block->reachable;
    if (facts->is_producer && !ties.has_identity && body->named_ops)
      limit_cloning(body, op);
    else
      facts->is_cloned = facts->is_producer && !ties.has_identity;
    facts->earliest = earliest_place(body, op, last_effect);
    if (facts->is_producer && is_node(body->ctx, op, NAMED_NODES)) {
      facts->cloned_for = ARENA_ARRAY(&body->ctx->scratch, Loc, MAX_CLONE_NOTES);
      VEC_PUSH(&body->ctx->scratch, &body->named_producers, op);
    }
  }
}

bool body_analyze(Body *body, Context *ctx, Op *function, bool named_ops) {
  *body = (Body){ctx, function->regions[0], .named_ops = named_ops};
  FOR_EACH_BLOCK (block, body->region)
    FOR_EACH_OP (op, block) {
      guard_poll(&ctx->guard);
      if (is_node(ctx, op, OP_OUTLINE_NODE | (named_ops ? NAMED_NODES : 0)))
        VEC_PUSH(&ctx->scratch, &body->nodes, op);
    }
  if (body->nodes.count == 0)
    return false;
  IrCounts counts = ir_number(ctx, function);
  body->facts = ARENA_ARRAY(&ctx->scratch, OpFacts, counts.ops);
  body->buffers = tensor_sharing(ctx, function, counts, SHARING_AS_WRITTEN);
  for (uint32_t i = 0; i < body->nodes.count; i++)
    body->facts[body->nodes.items[i]->id] = (OpFacts){.is_node = true, .number = i};
  body->graph = flow_graph(ctx, body->region);
  for (uint32_t i = 0; i < body->graph->count; i++)
    analyze_block(body, body->graph->nodes[i]);
  return true;
}

// Clones

void body_note_clone(const Body *body, const Op *producer, const Op *node) {
  OpFacts *facts = &body->facts[producer->id];
  if (facts->cloned_for && facts->clone_count < MAX_CLONE_NOTES)
    facts->cloned_for[facts->clone_count] = node->loc;
  facts->clone_count++;
}

void body_warn_of_clones(const Body *body) {
  for (uint32_t i = 0; i < body->named_producers.count; i++) {
    const Op *op = body->named_producers.items[i];
    const OpFacts *facts = &body->facts[op->id];
    uint32_t runs = facts->clone_count + (op->block != NULL);
    if (runs < 2)
      continue;
    Diagnostic *warning =
        report_new(body->ctx, SEVERITY_WARNING, DIAG_OUTLINE, op->loc,
                   "'%s' is cloned into each node that uses it, so it now runs %u times; "
                   "the option 'named-ops' makes it a node of its own",
                   op->info->name.data, runs);
    for (uint32_t n = 0; n < facts->clone_count && n < MAX_CLONE_NOTES; n++)
      report_note(body->ctx, warning, facts->cloned_for[n], "cloned for this node");
    report_emit(body->ctx, warning);
  }
}

// Going backwards meets every use before its definition, so one sweep is enough.
void body_erase_dead_producers(const Body *body) {
  for (uint32_t i = body->graph->count; i-- > 0;) {
    for (Op *op = body->graph->nodes[i]->block->last, *previous; op; op = previous) {
      guard_poll(&body->ctx->guard);
      previous = op->prev;
      if (body->facts[op->id].is_producer && op_is_unused(op))
        op_erase(op);
    }
  }
}
