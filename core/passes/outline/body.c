#include "core/passes/outline/body.h"

#include "core/dialects/linalg/linalg.h"
#include "core/ir/effects.h"
#include "core/ir/handoff.h"
#include "core/ir/report.h"
#include "core/ir/signature.h"
#include "core/ir/walk.h"

enum { MAX_CLONE_NOTES = 3, MAX_CLONE_WEIGHT = 64 };

// Which ops are nodes

// What a payload yields, if it computes nothing and has one output. Otherwise NULL.
static const Value *only_yielded_value(const Op *generic) {
  const Block *payload = op_body(generic, 0);
  for (const Op *op = payload->first; op != payload->last; op = op->next)
    if (!op_has(op, OP_CONSTANT))
      return NULL;
  return payload->last->operand_count == 1 ? op_operand(payload->last, 0) : NULL;
}

static bool leaves_out_dims_in_order(const Attr *map) {
  for (uint32_t i = 0; i < map->count; i++)
    if (map->exprs[i]->kind != AFFINE_DIM ||
        (i > 0 && map->exprs[i]->value <= map->exprs[i - 1]->value))
      return false;
  return map->count < map->dims;
}

static bool is_fill_or_broadcast(Context *ctx, const Op *generic) {
  const Value *yielded = only_yielded_value(generic);
  if (!yielded)
    return false;
  LoopNest loops = linalg_loops(ctx, generic);
  for (uint32_t i = 0; i < loops.loop_count; i++)
    if (loops.is_reduction[i])
      return false;
  uint32_t output = op_marked_operands(generic, MARK_INIT).first;
  bool is_element = !yielded->op && value_block(yielded) == op_body(generic, 0) &&
                    op_operand_type(generic, yielded->index) != yielded->type;
  if (!is_element)
    return affine_map_is_permutation(ctx, loops.maps[output]);
  return output == 1 && yielded->index == 0 && affine_map_is_identity(loops.maps[output]) &&
         leaves_out_dims_in_order(loops.maps[0]);
}

static bool is_node(Context *ctx, const Op *op) {
  return op_has(op, OP_OUTLINE_NODE) || op_is(op, "tensor.pad") ||
         (op_is(op, "linalg.generic") && !is_fill_or_broadcast(ctx, op));
}

static bool is_named_node(Context *ctx, const Op *op) {
  if (!str_starts_with(op->info->name, "linalg.") || op_is(op, "linalg.fill") ||
      op_is(op, "linalg.broadcast"))
    return false;
  return !(op_is(op, "linalg.generic") || op_is(op, "linalg.map")) ||
         !is_fill_or_broadcast(ctx, op);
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
  uint32_t earliest = op_has(op, OP_MAY_TRAP) ? last_effect : 0;
  for (uint32_t i = 0; i < op->operand_count; i++) {
    uint32_t operand = earliest_in(body, op->block, op_operand(op, i));
    if (operand > earliest)
      earliest = operand;
  }
  return earliest;
}

static bool gathers_results(const Op *op) {
  return op_is(op, "tensor.insert_slice") || op_is(op, "tensor.insert") ||
         op_is(op, "tensor.concat") || op_is_sequential_loop(op) || op_flow(op) == FLOW_PARALLEL;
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
  uint32_t last_effect = 0;
  FOR_EACH_OP (op, block->block) {
    OpFacts *facts = &body->facts[op->id];
    if (op_effects(body->ctx, op))
      last_effect = op->id;
    facts->is_producer = last_effect != op->id && !facts->is_node && op->next;
    facts->reachable = block->reachable;
    if (facts->is_producer && body->named_ops)
      limit_cloning(body, op);
    else
      facts->is_cloned = facts->is_producer;
    facts->earliest = earliest_place(body, op, last_effect);
    if (facts->is_producer && is_named_node(body->ctx, op)) {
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
      if (is_node(ctx, op) || (named_ops && is_named_node(ctx, op)))
        VEC_PUSH(&ctx->scratch, &body->nodes, op);
    }
  if (body->nodes.count == 0)
    return false;
  body->facts = ARENA_ARRAY(&ctx->scratch, OpFacts, ir_number(ctx, function).ops);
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

static bool is_used(const Op *op) {
  for (uint32_t i = 0; i < op->result_count; i++)
    if (op->results[i].uses)
      return true;
  return false;
}

// Going backwards meets every use before its definition, so one sweep is enough.
void body_erase_dead_producers(const Body *body) {
  for (uint32_t i = body->graph->count; i-- > 0;) {
    for (Op *op = body->graph->nodes[i]->block->last, *previous; op; op = previous) {
      guard_poll(&body->ctx->guard);
      previous = op->prev;
      if (body->facts[op->id].is_producer && !is_used(op))
        op_erase(op);
    }
  }
}
