// Marks what effects depend on, and erases the rest. Everything starts as dead, so cycles go too.
// A write to a new buffer is no effect in itself: it is needed only if the allocation is.
#include "core/ir/edit.h"
#include "core/ir/effects.h"
#include "core/ir/handoff.h"
#include "core/ir/signature.h"
#include "core/ir/walk.h"
#include "core/passes/canonicalize/canonicalize.h"

// An op or a value. Marking jumps about, so it reads only nodes, which are far smaller than the IR.
typedef struct Node {
  struct Need *needs; // What else is live if this is, beyond its definition, parent and operands.
  Op *op;
  Value *value;
  Op *allocation; // The op that made the buffer which the value is or views, if that is known.
  Span operands;  // In Liveness.operands, those that an op needs.
  uint32_t owner; // The id of the op that defines the value, or that holds the op.
  bool is_live;
} Node;

typedef struct Need {
  Node *node;
  struct Need *next;
} Need;

typedef struct Liveness {
  Context *ctx;
  Op *root;
  bool block_arguments, changed;
  IrCounts counts;
  uint64_t live_count; // Of ops and values.
  Node *ops, *values;
  Node outside;    // Stands for each value from around the root.
  bool *is_handed; // By op: its handoffs' operands are needed only if what they become is.
  OpVec parents;   // Only an op with regions can lose results or block arguments.
  VEC(Node *) operands, pending;
} Liveness;

static Node *node_of(Liveness *liveness, const Value *value) {
  bool is_inside =
      value->id < liveness->counts.values && liveness->values[value->id].value == value;
  return is_inside ? &liveness->values[value->id] : &liveness->outside;
}

static void mark(Liveness *liveness, Node *node) {
  if (node->is_live)
    return;
  node->is_live = true;
  liveness->live_count++;
  VEC_PUSH(&liveness->ctx->scratch, &liveness->pending, node);
}

static void add_need(Liveness *liveness, Node *node, Node *needed) {
  Need need = {needed, node->needs};
  node->needs = arena_copy(&liveness->ctx->scratch, &need, sizeof need);
}

static void make_nodes(Liveness *liveness, Op *op) {
  guard_poll(&liveness->ctx->guard);
  liveness->ops[op->id].op = op;
  if (op->region_count)
    VEC_PUSH(&liveness->ctx->scratch, &liveness->parents, op);
  for (uint32_t i = 0; i < op->result_count; i++)
    liveness->values[op->results[i].id] = (Node){.value = &op->results[i], .owner = op->id};
  for (uint32_t i = 0; i < op->region_count; i++)
    FOR_EACH_BLOCK (block, op->regions[i]) {
      guard_poll(&liveness->ctx->guard);
      for (uint32_t j = 0; j < block->arguments.count; j++)
        liveness->values[block_argument(block, j)->id] =
            (Node){.value = block_argument(block, j), .owner = op->id};
    }
}

// Whether the op's results and carried values can be dropped one by one.
static bool has_loose_results(const Liveness *liveness, const Op *op) {
  if (op == liveness->root || op_is_sealed(op))
    return false;
  if (op_is_sequential_loop(op))
    return true;
  if (!op_runs_regions_once(op))
    return false;
  for (uint32_t i = 0; i < op->region_count; i++)
    FOR_EACH_BLOCK (block, op->regions[i]) {
      const Op *last = block->last;
      if (!last || (!last->successor_count &&
                    (!op_has(last, OP_RETURN_LIKE) ||
                     op_marked_operands(last, MARK_YIELD).count != op->result_count)))
        return false;
    }
  return true;
}

static void link_handoff(Liveness *liveness, const Op *op, Handoff handoff) {
  for (uint32_t i = 0; i < handoff.operands.count; i++) {
    Node *given = node_of(liveness, op_operand(op, handoff.operands.first + i));
    const Value *argument = handoff_argument(handoff, i), *result = handoff_result(handoff, i);
    add_need(liveness, node_of(liveness, argument ? argument : result), given);
    if (argument && result) {
      add_need(liveness, node_of(liveness, argument), node_of(liveness, result));
      add_need(liveness, node_of(liveness, result), node_of(liveness, argument));
    }
  }
}

// Keeps the first `end` arguments of a block while `op` lives.
static void pin_arguments(Liveness *liveness, const Op *op, const Block *block, uint32_t end) {
  for (uint32_t i = 0; i < end; i++)
    add_need(liveness, &liveness->ops[op->id], node_of(liveness, block_argument(block, i)));
}

static void link_control_flow(Liveness *liveness, Op *op) {
  bool *is_handed = &liveness->is_handed[op->id];
  if (op->successor_count)
    *is_handed = liveness->block_arguments && op->info->row->successor_operands;
  else if (op_has(op, OP_RETURN_LIKE))
    *is_handed = liveness->is_handed[op_parent(op)->id];
  else if (op->region_count)
    *is_handed = has_loose_results(liveness, op);
  for (uint32_t i = 0; *is_handed && i < op_handoff_count(op); i++)
    link_handoff(liveness, op, op_handoff(op, i));
  for (uint32_t i = 0; !*is_handed && i < op->successor_count; i++)
    pin_arguments(liveness, op, op->successors[i], op->successors[i]->arguments.count);
  if (*is_handed && op_flow(op) == FLOW_FOR)
    pin_arguments(liveness, op, op_body(op, 0), op_body(op, 0)->arguments.count - op->result_count);
}

static void link_buffers(Liveness *liveness, Op *op) {
  Node *node = &liveness->ops[op->id];
  for (uint32_t i = 0; i < op->operand_count; i++) {
    if (!op_changes_operand(op, i))
      continue;
    const Op *allocation = node_of(liveness, op_operand(op, i))->allocation;
    if (allocation)
      add_need(liveness, &liveness->ops[allocation->id], node);
    else
      mark(liveness, node);
  }
  if (op->result_count != 1 || !type_is_buffer(op->results->type))
    return;
  Node *result = node_of(liveness, op->results);
  const Use *viewed = op_viewed_operand(op);
  if (op_result_marks(op, 0) & (MARK_ALLOC | MARK_STACK))
    result->allocation = op;
  else if (viewed)
    result->allocation = node_of(liveness, viewed->value)->allocation;
}

// Handoffs take an op's last operands.
static uint32_t own_operand_count(const Liveness *liveness, Op *op) {
  bool hands_on = liveness->is_handed[op->id] && op_handoff_count(op);
  return hands_on ? op_handoff(op, 0).operands.first : op->operand_count;
}

static void link_op(Liveness *liveness, Op *op) {
  const Op *parent = op_parent(op);
  if (op_own_effects(op) & EFFECT_UNKNOWN)
    mark(liveness, &liveness->ops[op->id]);
  else
    link_buffers(liveness, op);
  if (op_has(op, OP_TERMINATOR | OP_IN_TERMINATOR) || op_is_sealed(parent))
    add_need(liveness, &liveness->ops[parent->id], &liveness->ops[op->id]);
  link_control_flow(liveness, op);
  Node *node = &liveness->ops[op->id];
  node->owner = parent->id;
  node->operands = (Span){liveness->operands.count, own_operand_count(liveness, op)};
  for (uint32_t i = 0; i < node->operands.count; i++)
    VEC_PUSH(&liveness->ctx->scratch, &liveness->operands, node_of(liveness, op_operand(op, i)));
}

static void propagate(Liveness *liveness) {
  while (liveness->pending.count) {
    guard_poll(&liveness->ctx->guard);
    const Node *node = VEC_POP(&liveness->pending);
    for (const Need *need = node->needs; need; need = need->next)
      mark(liveness, need->node);
    if (node->owner)
      mark(liveness, &liveness->ops[node->owner]);
    for (uint32_t i = node->operands.count; i-- > 0;)
      mark(liveness, liveness->operands.items[node->operands.first + i]);
  }
}

// Erasing

static void drop_operands(Liveness *liveness, Op *op) {
  bool *dropped = NULL;
  for (uint32_t i = 0; i < op_handoff_count(op); i++) {
    Handoff handoff = op_handoff(op, i);
    for (uint32_t j = 0; j < handoff.operands.count; j++) {
      const Value *target =
          handoff.block ? handoff_argument(handoff, j) : handoff_result(handoff, j);
      if (node_of(liveness, target)->is_live)
        continue;
      if (!dropped)
        dropped = ARENA_ARRAY(&liveness->ctx->scratch, bool, op->operand_count);
      dropped[handoff.operands.first + j] = true;
    }
  }
  if (dropped)
    op_drop_operands(liveness->ctx, op, dropped);
}

static void drop_arguments(Liveness *liveness, Block *block) {
  uint32_t count = block->arguments.count;
  bool *dead = ARENA_ARRAY(&liveness->ctx->scratch, bool, count);
  for (uint32_t i = 0; i < count; i++)
    liveness->changed |= dead[i] = !node_of(liveness, block_argument(block, i))->is_live;
  block_drop_arguments(block, dead, count);
}

static void drop_results(Liveness *liveness, Op *op) {
  bool *dead = ARENA_ARRAY(&liveness->ctx->scratch, bool, op->result_count);
  for (uint32_t i = 0; i < op->result_count; i++)
    liveness->changed |= dead[i] = !node_of(liveness, &op->results[i])->is_live;
  op_drop_results(op, dead);
}

static void drop_definitions(Liveness *liveness, Op *op) {
  guard_poll(&liveness->ctx->guard);
  bool is_loose = liveness->is_handed[op->id];
  if (is_loose)
    drop_results(liveness, op);
  for (uint32_t i = 0; i < op->region_count; i++)
    FOR_EACH_BLOCK (block, op->regions[i]) {
      guard_poll(&liveness->ctx->guard);
      if (block->prev || is_loose)
        drop_arguments(liveness, block);
    }
}

static void sweep(Liveness *liveness) {
  for (uint32_t id = liveness->root->id + 1; id < liveness->counts.ops; id++) {
    guard_poll(&liveness->ctx->guard);
    Op *op = liveness->ops[id].op;
    if (!liveness->ops[id].is_live) {
      liveness->changed |= !op_has(op, OP_CONSTANT);
      op_erase(op);
      id = op->last_id;
    } else if (liveness->is_handed[id]) {
      drop_operands(liveness, op);
    }
  }
  for (uint32_t i = 0; i < liveness->parents.count; i++)
    if (liveness->ops[liveness->parents.items[i]->id].is_live)
      drop_definitions(liveness, liveness->parents.items[i]);
}

bool erase_dead_code(Context *ctx, Op *root, bool block_arguments) {
  IrCounts counts = ir_number(ctx, root);
  Liveness liveness = {ctx,
                       root,
                       block_arguments,
                       .counts = counts,
                       .ops = ARENA_ARRAY(&ctx->scratch, Node, counts.ops),
                       .values = ARENA_ARRAY(&ctx->scratch, Node, counts.values),
                       .outside.is_live = true,
                       .is_handed = ARENA_ARRAY(&ctx->scratch, bool, counts.ops)};
  VEC_RESERVE(&ctx->scratch, &liveness.operands, counts.operands);
  WALK_OPS (op, ctx, root)
    make_nodes(&liveness, op);
  for (uint32_t id = root->id + 1; id < counts.ops; id++) {
    guard_poll(&ctx->guard);
    ir_look_ahead(liveness.ops[id].op);
    link_op(&liveness, liveness.ops[id].op);
  }
  mark(&liveness, &liveness.ops[root->id]);
  propagate(&liveness);
  if (liveness.live_count < counts.ops - 1 + counts.values - 1)
    sweep(&liveness);
  return liveness.changed;
}
