// Some of a program's own frees have to stay, though they are not shown to be enough:
//
//   %a = memref.alloc()
//   memref.store %a, %box[]
//   scf.if %c { func.call @destroy(%box) }     // Frees what it loads from %box.
//
// Only the run can tell whether %a is still allocated afterwards. So %a goes into a pool, and a
// ledger says which entries of pools are live. The program's free strikes its buffer off first, and
// a pool frees only what is still listed.
//
// A symbol table has one ledger: a hash table in private globals, under a spin lock, that gives a
// ticket for an address. A ticket names a slot of a pool, so an entry whose address has been given
// out again is not taken for the new allocation. An empty ledger holds no memory.
//
// A view with a byte shift has an address somewhere in its allocation, and no op tells which that
// is. A ledger that follows shifts also keeps the range of each allocation, and finds it from any
// address in that, in time logarithmic in the size of the largest. An empty view may lie just
// behind its bytes, where the next allocation could start. If a module has such views, all its
// allocations of bytes get one more.
#ifndef BUFD_CORE_PASSES_DEALLOCATION_LEDGER_H
#define BUFD_CORE_PASSES_DEALLOCATION_LEDGER_H

#include "core/ir/build.h"
#include "core/ir/symbols.h"

// The key of an empty row.
enum { NO_ADDRESS = -1 };

typedef struct Ledger {
  const Op *update;
  bool has_ranges;
  bool pads_bytes; // Each range has a byte more than its buffer shows.
} Ledger;

// Adds the globals and the function that updates them, before `neighbor`. Gives the function.
Op *emit_ledger(SymbolTables *symbols, Op *neighbor, bool has_ranges);

// Gives a new allocation its first ticket. With ranges, bytes must show all of it but the padding.
void emit_ledger_add(Builder *builder, const Ledger *ledger, Value *allocation, Value *ticket);

// Gives `buffer` the ticket `next`, or strikes it off if that is NULL. With `expected`, it does so
// only if the buffer has that ticket now. Gives whether it has done so. The buffer may be freed.
Value *emit_ledger_update(Builder *builder, const Ledger *ledger, Value *buffer, Value *expected,
                          Value *next);

// Likewise for a buffer whose allocation is not known, under just its own address.
void emit_ledger_update_argument(Builder *builder, const Ledger *ledger, Value *argument,
                                 Value *expected, Value *next);

// Any buffer can also be marked, whatever its ticket.
void emit_ledger_mark(Builder *builder, const Ledger *ledger, Value *buffer, bool is_marked);
Value *emit_ledger_is_marked(Builder *builder, const Ledger *ledger, Value *buffer);

// The ticket of a slot of a pool's entries. It is never 0.
Value *emit_ticket(Builder *builder, Value *entries, Value *slot);

#endif
