// func-outline-computation-leaf. See docs/passes/func-outline-computation-leaf.md.
#include "core/passes/pass.h"

#include "core/ir/report.h"
#include "core/ir/signature.h"
#include "core/passes/function_filter.h"
#include "core/passes/outline/dedupe.h"
#include "core/passes/outline/extract.h"
#include "core/passes/outline/root.h"
#include "core/passes/rename.h"

typedef struct Options {
  FunctionFilter filter;
  Str root_attr;
  bool dedupe, keep_name, named_ops;
} Options;

static Str suffixed_name(Context *ctx, const Op *function, const char *suffix) {
  Str name = symbol_name(function)->text;
  size_t length = name.length + strlen(suffix);
  char *wanted = ARENA_ARRAY(&ctx->scratch, char, length + 1);
  memcpy(wanted, name.data, name.length);
  memcpy(wanted + name.length, suffix, strlen(suffix) + 1);
  return (Str){wanted, length};
}

// Nodes are extracted in an order of dominance, but numbered and placed as the text has them.
// `distinct` is NULL if equal nodes are not to be merged.
static void outline_nodes(const Body *body, SymbolTables *tables, Op *parent, NodeSet *distinct) {
  Context *ctx = body->ctx;
  Outlined *nodes = ARENA_ARRAY(&ctx->scratch, Outlined, body->nodes.count);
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
      nodes[facts->number] = extract_node(body, op);
      declare_outlined(tables, nodes[facts->number].function, suffixed_name(ctx, parent, suffix));
    }
  }
  for (uint32_t i = 0; i < body->nodes.count; i++) {
    Op *function = nodes[i].function;
    const Op *first = distinct ? node_set_add(ctx, distinct, function) : function;
    set_callee(ctx, nodes[i].call, first);
    if (first == function) {
      op_move(parent->block, parent, function);
    } else {
      symbol_remove(tables, function);
      op_erase(function);
    }
  }
}

static void outline_function(Renaming *renaming, NodeSet *distinct, Op *function,
                             const Options *options) {
  Context *ctx = renaming->tables.ctx;
  Body body;
  if (!body_analyze(&body, ctx, function, options->named_ops))
    return;
  body_erase_dead_producers(&body); // So that they do not count as uses of a node.
  outline_nodes(&body, &renaming->tables, function, options->dedupe ? distinct : NULL);
  body_erase_dead_producers(&body);
  body_warn_of_clones(&body);
  if (!options->keep_name)
    rename_symbol(renaming, function,
                  symbol_unused_name(&renaming->tables, op_parent(function),
                                     suffixed_name(ctx, function, "_top")));
  if (options->root_attr.length)
    function->attributes = dict_with(ctx, function->attributes, options->root_attr, attr_unit(ctx));
}

static void run(Context *ctx, Op *const *functions, uint32_t count, const void *chosen) {
  const Options *options = chosen;
  if (op_info_has_property(op_info(ctx, str("func.func")), options->root_attr))
    fail_at(ctx, DIAG_PIPELINE, (Loc){0},
            "Invalid option: 'root-attr' names '%.*s', which is a property of every function",
            STR_ARG(options->root_attr));
  Renaming renaming = {.tables = {.ctx = ctx}};
  NodeSet distinct = {0};
  for (uint32_t i = 0; i < count; i++)
    if (function_is_selected(ctx, "func-outline-computation-leaf", &options->filter, functions[i],
                             true))
      outline_function(&renaming, &distinct, functions[i], options);
  rename_references(&renaming);
}

#define FIELD(name) offsetof(Options, name)

static const PassOption option_rows[] = {
    {"dedupe", OPTION_BOOL, FIELD(dedupe), .summary = "Make one function of nodes that are equal"},
    EXCEPT_OPTION(FIELD(filter)),
    {"keep-name", OPTION_BOOL, FIELD(keep_name), .summary = "Do not add _top to the parent's name"},
    {"named-ops", OPTION_BOOL, FIELD(named_ops),
     .summary = "Make nodes of named linalg ops too, except fills and broadcasts"},
    ONLY_OPTION(FIELD(filter)),
    {"root-attr", OPTION_STRING, FIELD(root_attr), DEFAULT_ROOT_ATTRIBUTE,
     .summary = "The attribute that marks the parent; empty for none"},
};

const Pass func_outline_computation_leaf_pass = {
    .name = "func-outline-computation-leaf",
    .summary = "Move each linalg.generic and tensor.pad into a function of its own",
    .anchor = "func.func",
    PASS_OPTIONS(option_rows, Options),
    .run_together = run,
};
