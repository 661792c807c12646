// Erases the symbols that no public symbol, and no op outside a symbol, refers to.
#include "core/ir/report.h"
#include "core/ir/symbols.h"
#include "core/ir/walk.h"
#include "core/passes/pass.h"

#include <ctype.h>

typedef struct Search {
  Context *ctx;
  Op *root;
  SymbolTables tables;
  bool *is_live; // By op, for those directly in a symbol table.
  OpVec pending;
  PtrMap seen; // For an attribute that holds others, the block of its latest user.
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

// Some ops, and any unknown one, may look past the nearest table.
static void follow(Search *search, const Op *user, const Attr *reference) {
  Op *symbol = NULL;
  for (; user && !symbol; user = symbol_table_around(user))
    symbol = symbol_resolve(&search->tables, user, reference);
  if (symbol)
    keep(search, symbol);
}

static bool is_name_character(char c) {
  return isalnum((unsigned char)c) || c == '_' || c == '$' || c == '.' || c == '-';
}

// An attribute of another dialect is text, in which each @name or @"name" may be a reference.
static void follow_text(Search *search, const Op *user, Str text) {
  AttrVec path = {0};
  for (str_split(&text, '@'); text.length; str_split(&text, '@')) {
    Str name = {text.data, 0};
    if (text.data[0] == '"') {
      text = str_drop(text, 1);
      name = str_split(&text, '"');
    } else {
      while (name.length < text.length && is_name_character(text.data[name.length]))
        name.length++;
      text = str_drop(text, name.length);
    }
    VEC_PUSH(&search->ctx->scratch, &path, attr_symbol(search->ctx, name));
    if (str_starts_with(text, "::@"))
      continue;
    follow(
        search, user,
        &(Attr){ATTR_SYMBOL, path.count - 1, .text = path.items[0]->text, .items = path.items + 1});
    path.count = 0;
  }
}

static void follow_attr(Search *search, const Op *user, const Attr *attr) {
  if (attr_is(attr, ATTR_SYMBOL))
    follow(search, user, attr);
  if (!attr_is(attr, ATTR_DICT) && !attr_is(attr, ATTR_ARRAY) && !attr_is(attr, ATTR_DISTINCT) &&
      !attr_is(attr, ATTR_DIALECT))
    return;
  void **seen = ptr_map_slot(&search->ctx->scratch, &search->seen, attr);
  if (*seen == user->block)
    return;
  *seen = user->block;
  if (attr->kind == ATTR_DIALECT)
    follow_text(search, user, attr->text);
  for (uint32_t i = 0; i < attr->count; i++)
    follow_attr(search, user, attr->kind == ATTR_DICT ? attr->entries[i].value : attr->items[i]);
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
    if (!is_discardable(search, op))
      keep(search, op);
    if (op->prev)
      continue;
    follow_attr(search, op, table->properties);
    follow_attr(search, op, table->attributes);
  }
}

static void scan(Search *search, Op *live) {
  for (Op *op = live; op;) {
    follow_attr(search, op, op->properties);
    follow_attr(search, op, op->attributes);
    if (op_has(op, OP_SYMBOL_TABLE))
      enter_table(search, op);
    op = (op_has(op, OP_SYMBOL_TABLE) ? walk_skip : walk_next)(search->ctx, live, op);
  }
}

static void run(Context *ctx, Op *root, const void *options) {
  (void)options;
  if (!op_has(root, OP_SYMBOL_TABLE))
    fail_op(ctx, DIAG_PIPELINE, root, "holds no symbol table, so 'symbol-dce' cannot run on it");
  Search search = {ctx, root, {ctx}, ARENA_ARRAY(&ctx->scratch, bool, ir_number(ctx, root).ops)};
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
