#include "core/ir/dominance.h"
#include "core/ir/handoff.h"
#include "core/ir/walk.h"
#include "core/passes/canonicalize/canonicalize.h"

// What the branches to a block give one of its arguments, apart from itself.
typedef struct Incoming {
  const Use *use;
  bool varies;
} Incoming;

static void note_edge(Incoming *incoming, Op *branch, uint32_t successor) {
  const Block *target = branch->successors[successor];
  Handoff handoff = op_handoff(branch, successor);
  for (uint32_t i = 0; i < target->arguments.count; i++) {
    const Use *use = handoff.block ? &branch->operands[handoff.operands.first + i] : NULL;
    if (use && use->value == block_argument(target, i))
      continue;
    incoming[i].varies |= !use || (incoming[i].use && incoming[i].use->value != use->value);
    incoming[i].use = use;
  }
}

// The block that only the jump at the end of `block` leads to, or NULL.
static Block *sole_continuation(const FlowGraph *graph, const Block *block) {
  const Op *jump = block->last;
  bool is_sole = jump && jump->successor_count == 1 && op_has(jump, OP_PURE) &&
                 flow_node(graph, jump->successors[0])->predecessors.count == 1;
  return is_sole ? jump->successors[0] : NULL;
}

typedef struct Entrance {
  Incoming *incoming;
  uint32_t argument_count;
} Entrance;

// What one sweep over the branches of a region finds.
typedef struct Survey {
  Entrance *entrances; // In the order of the graph.
  BlockVec continued;  // Likewise, the blocks that have a sole continuation.
} Survey;

static Survey survey_branches(Context *ctx, const FlowGraph *graph) {
  Survey survey = {ARENA_ARRAY(&ctx->scratch, Entrance, graph->reachable_count)};
  for (uint32_t i = 0; i < graph->reachable_count; i++) {
    guard_poll(&ctx->guard);
    flow_look_ahead(graph, i);
    Block *block = graph->nodes[i]->block;
    for (uint32_t j = 0; j < block->last->successor_count; j++) {
      const Block *target = block->last->successors[j];
      Entrance *entrance = &survey.entrances[flow_node(graph, target)->order];
      uint32_t count = target->arguments.count;
      if (!entrance->incoming)
        *entrance = (Entrance){ARENA_ARRAY(&ctx->scratch, Incoming, count), count};
      note_edge(entrance->incoming, block->last, j);
    }
    if (sole_continuation(graph, block))
      VEC_PUSH(&ctx->scratch, &survey.continued, block);
  }
  return survey;
}

static bool forward_arguments(Context *ctx, const FlowGraph *graph, const Entrance *entrances) {
  bool changed = false;
  for (uint32_t i = 1; i < graph->reachable_count; i++) {
    guard_poll(&ctx->guard);
    const Block *block = graph->nodes[i]->block;
    for (uint32_t j = 0; j < entrances[i].argument_count; j++) {
      const Incoming *incoming = &entrances[i].incoming[j];
      if (incoming->varies || !block_argument(block, j)->uses)
        continue;
      value_replace_uses(block_argument(block, j), incoming->use->value);
      changed = true;
    }
  }
  return changed;
}

// The arguments of the blocks that go have been forwarded. In this order, each op moves once.
static void join_blocks(Context *ctx, const FlowGraph *graph, BlockVec continued) {
  for (uint32_t i = 0; i < continued.count; i++) {
    guard_poll(&ctx->guard);
    Block *block = continued.items[i];
    for (Block *next; (next = sole_continuation(graph, block));) {
      guard_poll(&ctx->guard);
      op_erase(block->last);
      FOR_EACH_OP_SAFE (op, next) {
        op_move(block, NULL, op);
      }
      block_detach(next);
    }
  }
}

bool simplify_blocks(Context *ctx, Op *root, bool merge) {
  bool changed = false;
  WALK_OPS (op, ctx, root)
    for (uint32_t i = 0; i < op->region_count; i++) {
      if (op->regions[i]->first == op->regions[i]->last)
        continue;
      const FlowGraph *graph = flow_graph(ctx, op->regions[i]);
      flow_erase_unreachable(graph);
      changed |= graph->reachable_count < graph->count;
      if (merge) {
        Survey survey = survey_branches(ctx, graph);
        changed |= forward_arguments(ctx, graph, survey.entrances) || survey.continued.count;
        join_blocks(ctx, graph, survey.continued);
      }
    }
  return changed;
}
