#include "core/passes/empty_tensors/chains.h"

#include "core/ir/signature.h"
#include "core/ir/symbols.h"

bool is_insertion(const Op *op) {
  return op_is(op, "tensor.insert_slice") || op_is(op, "tensor.parallel_insert_slice") ||
         op_is(op, "bufferization.materialize_in_destination");
}

// Where the chain starts that a block hands on in this position, or NULL if there is none.
static const Value *yielded_origin(Use *const *starts, const Block *block, uint32_t position) {
  Span yielded = op_marked_operands(block->last, MARK_YIELD);
  return position < yielded.count
             ? chain_start(starts, &block->last->operands[yielded.first + position])->value
             : NULL;
}

static bool passes_through(Use *const *starts, const Block *block, uint32_t count, uint32_t i) {
  const Value *origin = yielded_origin(starts, block, i);
  if (!origin || block->arguments.count < count)
    return false;
  // The arms of a branch are not compared, so only the type can tell that the shape is kept.
  if (origin->op && origin->op->info->row->flow == FLOW_BRANCH)
    return type_has_static_shape(origin->type);
  return origin == block_argument(block, block->arguments.count - count + i);
}

static bool updates(Use *const *starts, const Op *op, Span inits, uint32_t i) {
  RegionFlow flow = op->info->row->flow;
  if (op->results[i].type != op_operand_type(op, inits.first + i))
    return false;
  if (flow == FLOW_FOR || flow == FLOW_WHILE)
    for (uint32_t region = 0; region < op->region_count; region++)
      if (!passes_through(starts, op_body(op, region), inits.count, i))
        return false;
  return true;
}

typedef struct Finder {
  Context *ctx;
  Use **starts;
  SymbolTables *symbols; // NULL if callees may lie outside the root, where nothing is numbered.
  bool saw_call;
} Finder;

// A result goes on with the chain of an operand if the callee updates and returns that argument.
static void find_starts_of_call(Finder *finder, Op *call) {
  finder->saw_call = true;
  const Op *callee = symbol_resolve(finder->symbols, call, op_property(call, "callee"));
  const Block *body = callee && op_has(callee, OP_FUNCTION) ? op_body(callee, 0) : NULL;
  for (uint32_t i = 0; body && !body->next && i < call->result_count; i++) {
    const Value *origin = yielded_origin(finder->starts, body, i);
    if (origin && !origin->op && value_block(origin) == body && type_is_tensor(origin->type))
      finder->starts[call->results[i].id] =
          chain_start(finder->starts, &call->operands[origin->index]);
  }
}

static void find_starts(Finder *finder, Op *op) {
  guard_poll(&finder->ctx->guard);
  for (uint32_t i = 0; i < op->region_count; i++)
    FOR_EACH_BLOCK (block, op->regions[i])
      FOR_EACH_OP (nested, block)
        find_starts(finder, nested);
  if (finder->symbols && op_has(op, OP_CALL))
    find_starts_of_call(finder, op);
  Use **starts = finder->starts;
  Span inits = op_marked_operands(op, MARK_INIT);
  for (uint32_t i = 0; inits.count == op->result_count && i < inits.count; i++)
    if (type_is_tensor(op->results[i].type) && updates(starts, op, inits, i))
      starts[op->results[i].id] = chain_start(starts, &op->operands[inits.first + i]);
}

Use **chain_starts(Context *ctx, Op *root, IrCounts counts) {
  SymbolTables symbols = {.ctx = ctx};
  Finder finder = {ctx, ARENA_ARRAY(&ctx->scratch, Use *, counts.values),
                   op_has(root, OP_SYMBOL_TABLE) ? &symbols : NULL};
  find_starts(&finder, root);
  // Once more, for the callees that stand after their callers.
  if (finder.saw_call)
    find_starts(&finder, root);
  return finder.starts;
}

// Disjoint sets of values, and after them of ops: an op stands for all that flows through it.
typedef struct Sharing {
  uint32_t *parents; // 0 for a root.
  uint32_t first_op;
} Sharing;

static uint32_t set_of(const Sharing *sharing, uint32_t node) {
  uint32_t *parents = sharing->parents;
  for (; parents[node]; node = parents[node])
    if (parents[parents[node]])
      parents[node] = parents[parents[node]];
  return node;
}

static void unite(const Sharing *sharing, uint32_t a, uint32_t b) {
  a = set_of(sharing, a);
  b = set_of(sharing, b);
  if (a != b)
    sharing->parents[a] = b;
}

static bool is_tracked(const Value *value) {
  return type_is_tensor(value->type) &&
         !(value->op ? op_is(value->op, "tensor.empty")
                     : !value_block(value)->prev &&
                           op_has(block_parent(value_block(value)), OP_FUNCTION));
}

static void share_within(const Sharing *sharing, const Op *op) {
  uint32_t node = sharing->first_op + op->id;
  if (op_has(op, OP_STRUCTURED)) {
    Span inits = op_marked_operands(op, MARK_INIT);
    for (uint32_t i = 0; i < op->result_count; i++)
      if (is_tracked(op_operand(op, inits.first + i)))
        unite(sharing, op->results[i].id, op_operand(op, inits.first + i)->id);
    return;
  }
  bool hands_on = op_has(op, OP_TERMINATOR | OP_IN_TERMINATOR) && op_parent(op);
  if (hands_on)
    unite(sharing, node, sharing->first_op + op_parent(op)->id);
  for (uint32_t i = 0; i < op->result_count; i++) {
    if (type_is_tensor(op->results[i].type)) {
      unite(sharing, op->results[i].id, node);
      hands_on = true;
    }
  }
  for (uint32_t i = 0; (hands_on || op->region_count) && i < op->operand_count; i++)
    if (is_tracked(op_operand(op, i)))
      unite(sharing, op_operand(op, i)->id, node);
  for (uint32_t i = 0; i < op->region_count; i++)
    FOR_EACH_BLOCK (block, op->regions[i])
      for (uint32_t j = 0; j < block->arguments.count; j++)
        if (is_tracked(block_argument(block, j)))
          unite(sharing, block_argument(block, j)->id, node);
}

uint32_t *last_uses_of_buffers(Context *ctx, Op *root, IrCounts counts) {
  size_t nodes = (size_t)counts.values + counts.ops;
  Sharing sharing = {ARENA_ARRAY(&ctx->scratch, uint32_t, nodes), counts.values};
  uint32_t *last_uses = ARENA_ARRAY(&ctx->scratch, uint32_t, nodes);
  WALK_OPS (op, ctx, root)
    share_within(&sharing, op);
  WALK_OPS (op, ctx, root) {
    // A buffer that gets out, or goes to another block, may be used at any time.
    bool escapes = op->successor_count || op_is(op, "bufferization.to_buffer");
    for (uint32_t i = 0; i < op->operand_count; i++) {
      if (!is_tracked(op_operand(op, i)))
        continue;
      uint32_t *last = &last_uses[set_of(&sharing, op_operand(op, i)->id)];
      *last = escapes || *last == UINT32_MAX ? UINT32_MAX : op->id;
    }
  }
  for (uint32_t value = 1; value < counts.values; value++)
    last_uses[value] = last_uses[set_of(&sharing, value)];
  return last_uses;
}
