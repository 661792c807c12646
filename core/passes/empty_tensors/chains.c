#include "core/passes/empty_tensors/chains.h"

#include "core/ir/call_graph.h"
#include "core/ir/destination.h"
#include "core/ir/handoff.h"
#include "core/ir/signature.h"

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

// The operand that the result is a new version of, or NULL.
static Use *updated_operand(Use *const *starts, const Value *result) {
  Op *op = result->op;
  Span inits = op_marked_operands(op, MARK_INIT);
  if (!op_is_sequential_loop(op) || inits.count != op->result_count)
    return tensor_destination(result);
  for (uint32_t region = 0; region < op->region_count; region++)
    if (!passes_through(starts, op_body(op, region), inits.count, result->index))
      return NULL;
  return &op->operands[inits.first + result->index];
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
  const Op *callee = call_callee(finder->symbols, call);
  const Block *body = callee && op_has(callee, OP_FUNCTION) ? op_body(callee, 0) : NULL;
  for (uint32_t i = 0; body && !body->next && i < call->result_count; i++) {
    const Value *origin = yielded_origin(finder->starts, body, i);
    if (origin && !origin->op && value_block(origin) == body && type_is_tensor_like(origin->type))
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
  for (uint32_t i = 0; i < op->result_count; i++) {
    const Value *result = &op->results[i];
    Use *updated = type_is_tensor_like(result->type) ? updated_operand(starts, result) : NULL;
    if (updated && updated->value->type == result->type)
      starts[result->id] = chain_start(starts, updated);
  }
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
