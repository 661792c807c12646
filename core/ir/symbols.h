// Looking up symbols. Tables are built on first use.
#ifndef BUFD_CORE_IR_SYMBOLS_H
#define BUFD_CORE_IR_SYMBOLS_H

#include "core/ir/op.h"

// Initialise with `ctx`, and with `arena` if the tables must outlive a rewind of the scratch arena.
// The rest starts as zero.
struct SymbolTables {
  Context *ctx;
  Arena *arena;
  PtrMap tables;
};

// The op's sym_name, as a property or an attribute: an ATTR_STRING, or NULL.
const Attr *symbol_name(const Op *op);
bool symbol_is_public(const Op *op);

// The nearest op around `op` that holds a symbol table, or NULL.
Op *symbol_table_around(const Op *op);

// A symbol directly in `table`, or NULL.
Op *symbol_find(SymbolTables *tables, Op *table, Str name);

// What an ATTR_SYMBOL that appears on `user` refers to, or NULL.
Op *symbol_resolve(SymbolTables *tables, const Op *user, const Attr *reference);

// The OP_GLOBAL op that the `global` property of `user` names, or NULL. Unlike other references,
// this one passes over other kinds of symbol, and may be in any table around. The nearest wins.
Op *symbol_global_of(SymbolTables *tables, const Op *user);

// `wanted` if `table` has no such symbol, and otherwise the first free one of wanted_0, wanted_1...
// Takes amortised constant time.
Str symbol_unused_name(SymbolTables *tables, Op *table, Str wanted);

// Tell the tables of a symbol that was inserted, or that is about to be renamed or erased.
void symbol_add(SymbolTables *tables, Op *symbol);
void symbol_remove(SymbolTables *tables, Op *symbol);

// Of an OP_FUNCTION op.
static inline const Type *function_type(const Op *function) {
  return op_property(function, "function_type")->type;
}

#endif
