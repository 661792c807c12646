#include "core/bufferize/last_uses.h"

#include "core/ir/references.h"
#include "core/support/sweep.h"

static bool gives_tensor(const Op *op) {
  for (uint32_t i = 0; i < op->result_count; i++)
    if (type_is_tensor_like(op->results[i].type))
      return true;
  return false;
}

const Position *last_uses_of_classes(const BufferGraph *graph) {
  Position *last = ARENA_ARRAY(&graph->ctx->scratch, Position, graph->nodes.count);
  const Use **operands = ARENA_ARRAY(&graph->ctx->scratch, const Use *, graph->nodes.count);
  for (uint32_t i = 0; i < graph->buffer_use_count; i++) {
    guard_poll(&graph->ctx->guard);
    const BufferUse *use = &graph->uses.items[i];
    uint32_t class = class_of_node(use->node)->index;
    Position start = op_interval(graph->order, use->op).start;
    // An op that takes the class twice is the last use of neither operand.
    bool is_second = start == last[class] && use->operand != operands[class];
    last[class] = position_later(last[class], start + is_second);
    operands[class] = use->operand;
  }
  // A callee may have put its tensor in another part of an allocation that it returns as a buffer,
  // and the graph does not have the uses of that tensor.
  SWEEP (i, &graph->ctx->guard, graph->calls) {
    const Op *call = graph->calls.items[i];
    for (uint32_t j = gives_tensor(call) ? call->result_count : 0; j-- > 0;)
      if (type_is_buffer(call->results[j].type))
        last[class_of_node(buffer_node(graph, &call->results[j]))->index] = LAST_POSITION;
  }
  return last;
}

bool is_last_use(const Program *program, const Lifetimes *lifetimes, const Position *last_uses,
                 const Use *operand) {
  const BufferNode *node = buffer_node(lifetimes->graph, operand->value);
  const BufferNode *whole = node->viewed, *leader = class_of_node(node);
  bool is_own = whole->is_new ? whole->origins == ORIGIN_HEAP
                              : ptr_map_get(&program->given_up_arguments, whole->value) != NULL;
  Interval user = op_interval(lifetimes->order, operand->op);
  return is_own && !(leader->class_fates & FATE_LET_OUT) &&
         !(leader->class_origins & ORIGIN_MEMORY) && last_uses[leader->index] == user.start &&
         order_extent(lifetimes->order, operand->op, whole->defined).start == user.start;
}

// An argument that is handed on is given up if the caller's own is, so callers come first.
static void note_calls(Program *program, Summaries *summaries, Op *caller) {
  Context *ctx = program->ctx;
  ArenaMark mark = arena_mark(&ctx->scratch);
  BufferGraph *graph = buffer_graph(summaries, order_of(ctx, caller, UNREACHABLE_ERASED));
  const Lifetimes *lifetimes = lifetimes_of(graph);
  const Position *last_uses = last_uses_of_classes(graph);
  SWEEP (i, &ctx->guard, graph->calls) {
    const Op *call = graph->calls.items[i];
    const Function *callee = op_has(call, OP_CALL) ? program_callee(program, call) : NULL;
    const Block *entry = callee ? op_body(callee->op, 0) : NULL;
    for (uint32_t j = 0; entry && j < call->operand_count; j++) {
      const Value *buffer = op_operand(call, j);
      if (type_is_buffer(buffer->type) &&
          !is_last_use(program, lifetimes, last_uses, &call->operands[j]))
        *ptr_map_slot(&ctx->arena, &program->given_up_arguments, block_argument(entry, j)) = NULL;
    }
  }
  arena_rewind(&ctx->scratch, mark);
}

// The functions that the module may run other than by a call under the roots.
typedef struct Unseen {
  Arena *arena;
  PtrMap functions;
} Unseen;

static void note_unseen(void *data, const Op *user, Op *symbol) {
  (void)user;
  Unseen *unseen = data;
  *ptr_map_slot(unseen->arena, &unseen->functions, symbol) = symbol;
}

static PtrMap with_unseen_callers(Context *ctx, Op *const *roots, uint32_t count) {
  Unseen unseen = {&ctx->scratch};
  ReferenceSearch search = {{ctx}, note_unseen, &unseen};
  for (uint32_t i = 0; i < count; i++) {
    if (roots[i]->block)
      note_unseen(&unseen, NULL, roots[i]);
    WALK_OPS (op, ctx, roots[i])
      if (!op_has(op, OP_CALL))
        find_references(&search, op, op);
  }
  return unseen.functions;
}

void find_given_up_arguments(Program *program, Op *const *roots, uint32_t count, OpVec others) {
  Context *ctx = program->ctx;
  Summaries summaries = summaries_new(ctx);
  summarize_callees(&summaries, roots, count);
  PtrMap unseen = with_unseen_callers(ctx, roots, count);
  for (uint32_t i = 0; i < program->groups.count; i++) {
    guard_poll(&ctx->guard);
    const CallGroup *group = &program->groups.items[i];
    const Op *function = group->functions[0];
    const Block *entry =
        group->is_cycle || ptr_map_get(&unseen, function) ? NULL : op_body(function, 0);
    for (uint32_t j = 0; entry && j < entry->arguments.count; j++)
      *ptr_map_slot(&ctx->arena, &program->given_up_arguments, block_argument(entry, j)) = program;
  }
  SWEEP (i, &ctx->guard, others)
    note_calls(program, &summaries, others.items[i]);
  for (uint32_t i = program->groups.count; i-- > 0;) {
    const CallGroup *group = &program->groups.items[i];
    for (uint32_t j = 0; j < group->count; j++)
      if (op_body(group->functions[j], 0))
        note_calls(program, &summaries, group->functions[j]);
  }
}
