// func-outline-computation-leaf. See docs/passes/func-outline-computation-leaf.md.
#include "core/passes/pass.h"

#include "core/passes/outline/extract.h"
#include "core/passes/rename.h"

#define ROOT_ATTRIBUTE "laksa.root"

static Str suffixed_name(SymbolTables *tables, const Op *function, const char *suffix) {
  Str name = symbol_name(function)->text;
  size_t length = name.length + strlen(suffix);
  char *wanted = ARENA_ARRAY(&tables->ctx->scratch, char, length + 1);
  memcpy(wanted, name.data, name.length);
  memcpy(wanted + name.length, suffix, strlen(suffix) + 1);
  return symbol_unused_name(tables, op_parent(function), (Str){wanted, length});
}

// Nodes are extracted in an order of dominance, but numbered and placed as the text has them.
static void outline_nodes(const Body *body, SymbolTables *tables, Op *parent) {
  Context *ctx = body->ctx;
  Op **functions = ARENA_ARRAY(&ctx->scratch, Op *, body->nodes.count);
  for (uint32_t i = 0; i < body->graph->count; i++) {
    const Block *block = body->graph->nodes[i]->block;
    // A node takes later ops with it, so only the op before it is sure to stay.
    for (Op *previous = NULL, *op; (op = previous ? previous->next : block->first);) {
      const OpFacts *facts = &body->facts[op->id];
      if (!facts->is_node) {
        previous = op;
        continue;
      }
      const char *suffix = str_format(&ctx->scratch, "_node_%u", facts->number).data;
      Str name = suffixed_name(tables, parent, suffix);
      Op *function = extract_node(body, op, name);
      op_insert(parent->block, parent, function);
      symbol_add(tables, function);
      functions[facts->number] = function;
    }
  }
  for (uint32_t i = 0; i < body->nodes.count; i++) {
    op_detach(functions[i]);
    op_insert(parent->block, parent, functions[i]);
  }
}

static void outline_function(Renaming *renaming, Op *function) {
  Context *ctx = renaming->tables.ctx;
  Body body;
  if (!body_analyze(&body, ctx, function))
    return;
  body_erase_dead_producers(&body); // So that they do not count as uses of a node.
  outline_nodes(&body, &renaming->tables, function);
  body_erase_dead_producers(&body);
  rename_symbol(renaming, function, suffixed_name(&renaming->tables, function, "_top"));
  op_set_attribute(ctx, function, ROOT_ATTRIBUTE, attr_unit(ctx));
}

static void run(Context *ctx, Op *const *functions, uint32_t count, const void *options) {
  (void)options;
  Renaming renaming = {.tables = {.ctx = ctx}};
  for (uint32_t i = 0; i < count; i++)
    outline_function(&renaming, functions[i]);
  rename_references(&renaming);
}

const Pass func_outline_computation_leaf_pass = {
    .name = "func-outline-computation-leaf",
    .summary = "Move each linalg.generic and tensor.pad into a function of its own",
    .anchor = "func.func",
    .run_together = run,
};
