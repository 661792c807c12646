// No value and no pool can own a buffer that a global holds, and nothing says when it is the last
// to:
//
//   %slot = memref.get_global @latest
//   %a = memref.alloc()
//   memref.store %a, %slot[]        // What was there before may now be garbage.
//
// So such allocations go into pools that are globals too. Each function that may have one of them
// tells a collector when it starts and when it returns. While none is running, only the globals can
// hold those buffers: the collector marks the addresses that it finds there, and frees the rest.
// It goes on in the buffers of buffers that stay, which their types put in order.
// clients.c shows beforehand that this is true of the module.
//
// Once a function has given one of them to a caller outside the module, the collector forgets all
// entries from then on, but for those of its sheltered pools, which no such function can reach.
#ifndef BUFD_CORE_PASSES_DEALLOCATION_COLLECTOR_H
#define BUFD_CORE_PASSES_DEALLOCATION_COLLECTOR_H

#include "core/ir/symbols.h"
#include "core/passes/deallocation/pool_code.h"

// Of one symbol table, on the main arena.
typedef struct Collector {
  SymbolTables *symbols;
  OpVec globals;   // Those that it scans.
  OpVec filled;    // Those and others, which it starts with placeholders.
  uint32_t levels; // The most that a scanned one has.
  const Ledger *ledger;
  bool may_give_out;
  bool forgets_all;   // After that, even the sheltered pools.
  Op *lock;           // NULL until it has a pool.
  OpVec lists;        // The globals of its pools.
  PtrMap by_entry[2]; // The same, by whether they are sheltered and then by type.
  Op *enter, *leave;
} Collector;

// The pool for entries of this type. The builder is in a function of the symbol table.
Pool emit_collector_pool(Builder *builder, Collector *collector, const Ledger *ledger,
                         const Type *entry, bool is_sheltered);

// Whether it has a layout, and an allocation of it a size that its type gives.
static inline bool has_static_gaps(Context *ctx, const Type *box) {
  return !type_shows_extent(box) && memref_extent(ctx, box) != DYNAMIC;
}

// A scan of an element that was never set would be undefined. So this sets each to a placeholder,
// which it makes with `entry`.
bool takes_placeholders(Context *ctx, const Type *box);
void emit_placeholders(Builder builder, Builder entry, Value *box);

// These add the calls at the start and at each return, in this order. The last pool must have been
// asked for, and all frees and clones be in place. Only `makes_garbage` pays for a scan.
// `gives_out` needs `may_give_out`.
void emit_collector_enter(Collector *collector, Op *function);
void emit_collector_leave(const Collector *collector, Op *function, bool makes_garbage,
                          bool gives_out);

#endif
