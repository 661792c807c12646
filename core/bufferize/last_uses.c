#include "core/bufferize/last_uses.h"

#include "core/bufferize/model.h"
#include "core/ir/handoff.h"
#include "core/ir/references.h"

static bool gives_tensor(const Op *op) {
  for (uint32_t i = 0; i < op->result_count; i++)
    if (type_is_tensor_like(op->results[i].type))
      return true;
  return false;
}

// One use follows another only if it is later in the mirrored order too.
static PtrMap find_last_operands(const BufferGraph *graph) {
  Arena *scratch = &graph->ctx->scratch;
  Position *latest = ARENA_ARRAY(scratch, Position, graph->nodes.count);
  const Use **operands = ARENA_ARRAY(scratch, const Use *, graph->nodes.count);
  // A callee may have put its tensor in another part of an allocation that it returns as a buffer,
  // and the graph does not have the uses of that tensor.
  SWEEP (i, scratch->guard, graph->calls) {
    const Op *call = graph->calls.items[i];
    for (uint32_t j = gives_tensor(call) ? call->result_count : 0; j-- > 0;)
      if (type_is_buffer(call->results[j].type))
        latest[class_of_node(buffer_node(graph, &call->results[j]))->index] = LAST_POSITION;
  }
  PathSearch paths = {graph->order};
  PtrMap last_uses = {0};
  for (uint32_t i = graph->buffer_use_count; i-- > 0;) {
    guard_poll(scratch->guard);
    const BufferUse *use = &graph->uses.items[i];
    uint32_t class = class_of_node(use->node)->index;
    Position at = mirrored_position(&paths, use->op, op_interval(graph->order, use->op).start);
    // An op that takes the class twice is the last use of neither operand.
    if (at == latest[class] && operands[class] && use->operand != operands[class])
      *ptr_map_slot(scratch, &last_uses, operands[class]) = NULL;
    if (at <= latest[class])
      continue;
    latest[class] = at;
    operands[class] = use->operand;
    if (use->operand)
      *ptr_map_slot(scratch, &last_uses, use->operand) = use->op;
  }
  return last_uses;
}

static bool runs_once_for(const BufferGraph *graph, const Op *op, const BufferNode *whole) {
  return order_extent(graph->order, op, whole->defined).start ==
         op_interval(graph->order, op).start;
}

// A tensor that is kept does not count, since it gets a copy if the buffer is freed.
static bool may_keep(const BufferGraph *graph, const BufferUse *use) {
  const Summary *callee = summary_of_call(graph->summaries, use->op);
  if (!callee)
    return (use->marks & (MARK_STORED | MARK_EXPOSED)) && !op_model_has(use->op, MODEL_CONVERTS);
  return !use->operand || (summary_argument_of(callee, use->operand).fates & FATES_KEPT);
}

LastUses last_uses_of_classes(const BufferGraph *graph) {
  Arena *scratch = &graph->ctx->scratch;
  LastUses last = {find_last_operands(graph), ARENA_ARRAY(scratch, bool, graph->nodes.count)};
  for (uint32_t i = 0; i < graph->buffer_use_count; i++) {
    guard_poll(scratch->guard);
    const BufferUse *use = &graph->uses.items[i];
    const BufferNode *whole = use->node->viewed;
    last.is_kept_early[class_of_node(whole)->index] |=
        may_keep(graph, use) && !(use->operand && ptr_map_get(&last.operands, use->operand) &&
                                  !whole->sources && runs_once_for(graph, use->op, whole));
  }
  SWEEP (i, scratch->guard, graph->calls) {
    const Op *call = graph->calls.items[i];
    const Summary *callee = summary_of_call(graph->summaries, call);
    for (uint32_t j = 0; j < call->result_count; j++)
      if (type_is_buffer(call->results[j].type) && (callee->results[j].fates & FATES_KEPT))
        last.is_kept_early[class_of_node(buffer_node(graph, &call->results[j]))->index] = true;
  }
  return last;
}

// If nothing can reach the operand after its op, the heap allocation or other value that it is a
// view of. Otherwise NULL.
static const BufferNode *ended_by(const BufferGraph *graph, const LastUses *last_uses,
                                  const Use *operand) {
  const BufferNode *node = buffer_node(graph, operand->value);
  const BufferNode *whole = node->viewed, *leader = class_of_node(node);
  // An indirect call counts as lending its operands, but a callee that does so frees none of them.
  bool is_lent_only_here =
      !last_uses->is_kept_early[leader->index] &&
      (leader->class_fates & (FATES_UNSEEN | FATE_KEPT_BY_CALLER)) == FATE_LENT;
  bool ends = (!whole->is_new || whole->origins == ORIGIN_HEAP) &&
              (!(leader->class_fates & FATE_LET_OUT) || is_lent_only_here) &&
              !(leader->class_origins & ORIGIN_MEMORY) &&
              ptr_map_get(&last_uses->operands, operand) &&
              runs_once_for(graph, operand->op, whole);
  return ends ? whole : NULL;
}

bool is_given_up(const Program *program, const BufferGraph *graph, const LastUses *last_uses,
                 const Use *operand) {
  const BufferNode *whole = ended_by(graph, last_uses, operand);
  return ptr_map_get(&program->given_up, operand) ||
         (whole && (whole->is_new || ptr_map_get(&program->given_up, whole->value)));
}

// Each argument is given up until a caller is found that still needs it. That spreads to the
// arguments and the conversions that it is handed on to, also around a cycle of calls.
typedef VEC(const void *) Keys;

typedef struct Search {
  Program *program;
  Summaries summaries;
  PtrMap receivers; // Keys, by the key that they get their buffer from.
  Keys needed;
  PtrMap unseen; // Functions, and types of functions, whose calls may not all be in sight.
} Search;

// Stands for that argument of all indirect calls of this type.
static const void *indirect_argument(const Type *function, uint32_t index) {
  return &function->inputs.items[index];
}

static void give_up(Program *program, const void *key) {
  *ptr_map_slot(&program->ctx->arena, &program->given_up, key) = program;
}

static void hand_on(Search *search, const void *from, const void *to) {
  Arena *arena = &search->program->ctx->arena;
  void **receivers = ptr_map_slot(arena, &search->receivers, from);
  *receivers = *receivers ? *receivers : ARENA_NEW(arena, Keys);
  VEC_PUSH(arena, (Keys *)*receivers, to);
}

// NULL unless the operand goes to a body or becomes a tensor.
static const void *receiver_of(Program *program, const Use *operand) {
  const Op *op = operand->op;
  if (op_model_has(op, MODEL_CONVERTS)) {
    give_up(program, operand);
    return operand;
  }
  if (op_has(op, OP_INDIRECT_CALL))
    return indirect_argument(op_operand_type(op, 0), use_index(operand) - 1);
  const Function *callee = op_has(op, OP_CALL) ? program_callee(program, op) : NULL;
  const Block *entry = callee ? op_body(callee->op, 0) : NULL;
  return entry ? block_argument(entry, use_index(operand)) : NULL;
}

static void note_uses(Search *search, Op *unit) {
  Program *program = search->program;
  Context *ctx = program->ctx;
  ArenaMark mark = arena_mark(&ctx->scratch);
  BufferGraph *graph = buffer_graph(&search->summaries, order_of(ctx, unit, UNREACHABLE_ERASED));
  LastUses last_uses = last_uses_of_classes(graph);
  for (uint32_t i = 0; i < graph->buffer_use_count; i++) {
    guard_poll(&ctx->guard);
    const Use *operand = graph->uses.items[i].operand;
    const void *receiver = operand ? receiver_of(program, operand) : NULL;
    const BufferNode *whole = receiver ? ended_by(graph, &last_uses, operand) : NULL;
    if (!receiver || (whole && whole->is_new))
      continue;
    if (whole && ptr_map_get(&program->given_up, whole->value))
      hand_on(search, whole->value, receiver);
    else
      VEC_PUSH(&ctx->arena, &search->needed, receiver);
  }
  arena_rewind(&ctx->scratch, mark);
}

static void note_unseen(Search *search, const void *key) {
  *ptr_map_slot(&search->program->ctx->scratch, &search->unseen, key) = search;
}

static void note_reference(void *search, const Op *user, Op *symbol) {
  (void)user;
  note_unseen(search, symbol);
}

// Code that has a function can also get the functions that it takes and gives.
static void note_shared_type(Search *search, const Type *type) {
  if (type->kind != TYPE_FUNCTION || ptr_map_get(&search->unseen, type))
    return;
  note_unseen(search, type);
  for (uint32_t i = 0; i < type->inputs.count; i++)
    note_shared_type(search, type->inputs.items[i]);
  for (uint32_t i = 0; i < type->results.count; i++)
    note_shared_type(search, type->results.items[i]);
}

// The types of the functions that the op may exchange with other code.
static void note_shared_types(Search *search, const Op *op) {
  bool is_indirect = op_has(op, OP_INDIRECT_CALL);
  if (op_has(op, OP_FUNCTION) && (symbol_is_public(op) || !op_body(op, 0))) {
    const Type *type = function_type(op);
    for (uint32_t i = 0; i < type->inputs.count; i++)
      note_shared_type(search, type->inputs.items[i]);
    for (uint32_t i = 0; i < type->results.count; i++)
      note_shared_type(search, type->results.items[i]);
  } else if (is_indirect || (!op_has(op, OP_CALL | OP_TERMINATOR | OP_ELEMENTWISE) &&
                             !op_runs_regions_once(op) && !op_is_sequential_loop(op))) {
    for (uint32_t i = is_indirect; i < op->operand_count; i++)
      note_shared_type(search, op_operand_type(op, i));
    for (uint32_t i = 0; i < op->result_count; i++)
      note_shared_type(search, op->results[i].type);
  }
}

// Gives the functions whose address is taken.
static OpVec find_unseen_callers(Search *search, Op *const *roots, uint32_t count) {
  Context *ctx = search->program->ctx;
  ReferenceSearch references = {{ctx}, note_reference, search};
  OpVec addressed = {0};
  for (uint32_t i = 0; i < count; i++) {
    if (roots[i]->block)
      note_unseen(search, roots[i]);
    WALK_OPS (op, ctx, roots[i]) {
      Op *function = function_addressed_by(&search->summaries.symbols, op);
      if (function) {
        VEC_PUSH(&ctx->scratch, &addressed, function);
        continue;
      }
      note_shared_types(search, op);
      if (!op_has(op, OP_CALL))
        find_references(&references, op, op);
    }
  }
  return addressed;
}

static void note_indirect_callers(Search *search, OpVec addressed) {
  Arena *scratch = &search->program->ctx->scratch;
  PtrMap seen = {0};
  SWEEP (i, scratch->guard, addressed) {
    Op *function = addressed.items[i];
    const Type *type = function_type(function);
    void **slot = ptr_map_slot(scratch, &seen, function);
    const Block *entry = *slot ? NULL : op_body(function, 0);
    *slot = function;
    if (ptr_map_get(&search->unseen, type))
      note_unseen(search, function);
    for (uint32_t j = 0; entry && j < entry->arguments.count; j++) {
      give_up(search->program, indirect_argument(type, j));
      hand_on(search, indirect_argument(type, j), block_argument(entry, j));
    }
  }
}

void find_given_up_buffers(Program *program, Op *const *roots, uint32_t count, OpVec others) {
  Context *ctx = program->ctx;
  Search search = {program, summaries_new(ctx)};
  summarize_callees(&search.summaries, roots, count);
  note_indirect_callers(&search, find_unseen_callers(&search, roots, count));
  for (uint32_t i = 0; i < program->groups.count; i++)
    for (uint32_t j = 0; j < program->groups.items[i].count; j++) {
      Op *function = program->groups.items[i].functions[j];
      const Block *entry = op_body(function, 0);
      if (!entry)
        continue;
      for (uint32_t k = 0; !ptr_map_get(&search.unseen, function) && k < entry->arguments.count;
           k++)
        give_up(program, block_argument(entry, k));
      note_uses(&search, function);
    }
  SWEEP (i, &ctx->guard, others)
    note_uses(&search, others.items[i]);
  while (search.needed.count) {
    guard_poll(&ctx->guard);
    const void *key = VEC_POP(&search.needed);
    const Keys *receivers =
        ptr_map_get(&program->given_up, key) ? ptr_map_get(&search.receivers, key) : NULL;
    *ptr_map_slot(&ctx->arena, &program->given_up, key) = NULL;
    for (uint32_t i = 0; receivers && i < receivers->count; i++)
      VEC_PUSH(&ctx->arena, &search.needed, receivers->items[i]);
  }
}
