// Erases the symbols that no public symbol, and no op outside a symbol, refers to.
#include "core/ir/references.h"
#include "core/ir/report.h"
#include "core/ir/walk.h"
#include "core/passes/pass.h"

typedef struct Search {
  Context *ctx;
  Op *root;
  bool *is_live; // By op, for those directly in a symbol table.
  OpVec pending;
  ReferenceSearch references;
} Search;

static bool is_in_table(const Search *search, const Op *op) {
  return op != search->root && op_has(op_parent(op), OP_SYMBOL_TABLE);
}

static void keep(Search *search, Op *symbol) {
  const Op *inside = symbol;
  while (inside && inside != search->root)
    inside = op_parent(inside);
  for (Op *op = symbol; inside && op != search->root; op = op_parent(op)) {
    if (!is_in_table(search, op) || search->is_live[op->id])
      continue;
    search->is_live[op->id] = true;
    VEC_PUSH(&search->ctx->scratch, &search->pending, op);
  }
}

static void keep_named(void *search, const Op *user, Op *symbol) {
  (void)user;
  keep(search, symbol);
}

// A `nested` symbol can be named from outside its table, unless nothing is there or the table is
// private.
static bool is_discardable(const Search *search, const Op *op) {
  if (!op_has(op, OP_SYMBOL) || !symbol_name(op) || symbol_is_public(op))
    return false;
  const Attr *nested = attr_string(search->ctx, str("nested"));
  if (op_property(op, "sym_visibility") != nested || !search->root->block)
    return true;
  return !symbol_is_public(search->root) && op_property(search->root, "sym_visibility") != nested;
}

static void enter_table(Search *search, const Op *table) {
  FOR_EACH_OP (op, op_body(table, 0)) {
    guard_poll(&search->ctx->guard);
    if (!is_discardable(search, op))
      keep(search, op);
    if (!op->prev)
      find_references(&search->references, table, op);
  }
}

static void scan(Search *search, Op *live) {
  for (Op *op = live; op;) {
    find_references(&search->references, op, op);
    if (op_has(op, OP_SYMBOL_TABLE))
      enter_table(search, op);
    op = (op_has(op, OP_SYMBOL_TABLE) ? walk_skip : walk_next)(search->ctx, live, op);
  }
}

static void run(Context *ctx, Op *root, const void *options) {
  (void)options;
  if (!op_has(root, OP_SYMBOL_TABLE))
    fail_op(ctx, DIAG_PIPELINE, root, "holds no symbol table, so 'symbol-dce' cannot run on it");
  Search search = {ctx, root, ARENA_ARRAY(&ctx->scratch, bool, ir_number(ctx, root).ops)};
  search.references = (ReferenceSearch){{ctx}, keep_named, &search};
  enter_table(&search, root);
  while (search.pending.count)
    scan(&search, VEC_POP(&search.pending));
  for (Op *op = walk_next(ctx, root, root), *next = NULL; op; op = next) {
    bool is_dead = is_in_table(&search, op) && !search.is_live[op->id];
    next = (is_dead ? walk_skip : walk_next)(ctx, root, op);
    if (is_dead)
      op_erase(op);
  }
}

const Pass symbol_dce_pass = {
    .name = "symbol-dce",
    .summary = "Erase private functions and globals that nothing needs",
    .run = run,
};
