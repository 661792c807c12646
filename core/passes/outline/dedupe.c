#include "core/passes/outline/dedupe.h"

#include "core/ir/walk.h"

static void add(Context *ctx, NodeSet *set, uintptr_t word) {
  VEC_PUSH(&ctx->scratch, &set->words, word);
}

static void describe_regions(Context *ctx, NodeSet *set, const Op *op) {
  add(ctx, set, op->region_count);
  for (uint32_t r = 0; r < op->region_count; r++) {
    FOR_EACH_BLOCK (block, op->regions[r]) {
      add(ctx, set, block->id);
      add(ctx, set, block->arguments.count);
      for (uint32_t i = 0; i < block->arguments.count; i++)
        add(ctx, set, (uintptr_t)block_argument(block, i)->type);
    }
    add(ctx, set, 0);
  }
}

// Types and attributes are interned, and ids count from the start of the function.
static void describe(Context *ctx, NodeSet *set, const Op *op) {
  add(ctx, set, op->block->id);
  add(ctx, set, (uintptr_t)op->info);
  add(ctx, set, (uintptr_t)op->properties);
  add(ctx, set, (uintptr_t)op->attributes);
  add(ctx, set, op->operand_count);
  for (uint32_t i = 0; i < op->operand_count; i++)
    add(ctx, set, op_operand(op, i)->id);
  add(ctx, set, op->result_count);
  for (uint32_t i = 0; i < op->result_count; i++)
    add(ctx, set, (uintptr_t)op->results[i].type);
  add(ctx, set, op->successor_count);
  for (uint32_t i = 0; i < op->successor_count; i++)
    add(ctx, set, op->successors[i]->id);
  describe_regions(ctx, set, op);
}

const Op *node_set_add(Context *ctx, NodeSet *set, Op *function) {
  ir_number(ctx, function);
  set->words.count = 0;
  add(ctx, set, (uintptr_t)function->block);
  describe_regions(ctx, set, function);
  WALK_OPS (op, ctx, function)
    if (op != function)
      describe(ctx, set, op);
  Str description = {(const char *)set->words.items, set->words.count * sizeof(uintptr_t)};
  const Op *first = str_map_get(&set->by_description, description);
  if (!first)
    *str_map_slot(&ctx->scratch, &set->by_description, str_copy(&ctx->scratch, description)) =
        function;
  return first ? first : function;
}
