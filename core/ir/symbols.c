#include "core/ir/symbols.h"

typedef struct SymbolTable {
  StrMap symbols;
  StrMap next_suffixes; // For each name that was wanted, where to go on looking.
} SymbolTable;

static Arena *arena_of(const SymbolTables *tables) {
  return tables->arena ? tables->arena : &tables->ctx->scratch;
}

static const Attr *string_entry(const Op *op, const char *name) {
  const Attr *entry = op_property(op, name);
  if (!entry)
    entry = op_attribute(op, name);
  return attr_is(entry, ATTR_STRING) ? entry : NULL;
}

const Attr *symbol_name(const Op *op) {
  return string_entry(op, "sym_name");
}

bool symbol_is_public(const Op *op) {
  const Attr *visibility = string_entry(op, "sym_visibility");
  return !visibility || str_is(visibility->text, "public");
}

// An op of an unknown dialect may hold symbols too, as gpu.module does.
static bool may_hold_symbols(const Op *op) {
  return op_has(op, OP_SYMBOL_TABLE) || (op_has(op, OP_UNKNOWN) && op->region_count == 1);
}

// A symbol can only lie directly in a table, which shows that an unknown op is one.
Op *symbol_table_around(const Op *op) {
  Op *parent = op_parent(op);
  for (; parent; op = parent, parent = op_parent(parent))
    if (op_has(parent, OP_SYMBOL_TABLE) || (may_hold_symbols(parent) && symbol_name(op)))
      break;
  return parent;
}

static void enter_symbol(Arena *arena, SymbolTable *table, Op *op) {
  const Attr *name = symbol_name(op);
  void **slot = name ? str_map_slot(arena, &table->symbols, name->text) : NULL;
  if (slot && !*slot)
    *slot = op;
}

static SymbolTable *table_of(SymbolTables *tables, Op *owner) {
  Arena *arena = arena_of(tables);
  void **slot = ptr_map_slot(arena, &tables->tables, owner);
  if (!*slot) {
    SymbolTable *table = ARENA_NEW(arena, SymbolTable);
    if (owner->region_count && op_body(owner, 0))
      FOR_EACH_OP (op, op_body(owner, 0))
        enter_symbol(arena, table, op);
    *slot = table;
  }
  return *slot;
}

Op *symbol_find(SymbolTables *tables, Op *table, Str name) {
  return str_map_get(&table_of(tables, table)->symbols, name);
}

Op *symbol_resolve(SymbolTables *tables, const Op *user, const Attr *reference) {
  Op *found = NULL;
  for (Op *table = op_parent(user); table && !found; table = op_parent(table)) {
    if (may_hold_symbols(table))
      found = symbol_find(tables, table, reference->text);
    if (op_has(table, OP_SYMBOL_TABLE))
      break;
  }
  for (uint32_t i = 0; found && i < reference->count; i++)
    found = may_hold_symbols(found) ? symbol_find(tables, found, reference->items[i]->text) : NULL;
  return found;
}

Op *symbol_global_of(SymbolTables *tables, const Op *user) {
  const Attr *reference = op_property(user, "global");
  for (; attr_is(reference, ATTR_SYMBOL) && user; user = symbol_table_around(user)) {
    Op *symbol = symbol_resolve(tables, user, reference);
    if (symbol && op_has(symbol, OP_GLOBAL))
      return symbol;
  }
  return NULL;
}

Str symbol_unused_name(SymbolTables *tables, Op *table, Str wanted) {
  if (!symbol_find(tables, table, wanted))
    return wanted;
  Arena *arena = arena_of(tables);
  void **slot =
      str_map_slot(arena, &table_of(tables, table)->next_suffixes, str_copy(arena, wanted));
  if (!*slot)
    *slot = ARENA_NEW(arena, uint32_t);
  for (uint32_t *suffix = *slot;; ++*suffix) {
    Str name = str_format(arena, "%.*s_%u", STR_ARG(wanted), *suffix);
    if (!symbol_find(tables, table, name))
      return name;
  }
}

void symbol_add(SymbolTables *tables, Op *symbol) {
  enter_symbol(arena_of(tables), table_of(tables, op_parent(symbol)), symbol);
}

void symbol_remove(SymbolTables *tables, Op *symbol) {
  SymbolTable *table = table_of(tables, op_parent(symbol));
  *str_map_slot(arena_of(tables), &table->symbols, symbol_name(symbol)->text) = NULL;
}
