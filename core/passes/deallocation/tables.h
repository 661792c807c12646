// Frees for buffers that can die on many edges. With a list of frees on each edge, N buffers and N
// early exits would take N * N ops. So each such buffer has a slot in a table of its region, and an
// edge has one loop, a sweep, that frees what is in the slots whose blocks it leaves:
//
//   %a = memref.alloc()                     %a = memref.alloc()
//                                           entries[0] = %a, ends[0] = the last block that holds %a
//   cf.cond_br %p, ^exit, ^next             cf.cond_br %p, ^sweep, ^next
//                                         ^sweep:
//                                           for each slot with ends[i] < ^exit: free and empty it
//                                           cf.br ^exit
//
// Where a buffer is handed on, and in its last block, its slot is emptied and it is treated like
// any other. Blocks are numbered by their ranks.
#ifndef BUFD_CORE_PASSES_DEALLOCATION_TABLES_H
#define BUFD_CORE_PASSES_DEALLOCATION_TABLES_H

#include "core/ir/build.h"
#include "core/passes/deallocation/exits.h"

// The slots of a table that hold one type.
typedef struct Column {
  const Type *entry;
  IndexVec homes; // For each slot, the first block that holds its buffer. In order.
  Value *entries, *ends;
} Column;

typedef struct Table {
  Region *region;
  bool is_wanted;
  uint32_t candidates; // The buffers that would have a slot if it were.
  Position lent_until; // The latest of its buffers.
  VEC(Column *) columns;
  PtrMap by_type;
  Op *made; // The last op that sets it up.
} Table;

typedef struct Slot {
  Table *table;
  Column *column;
  uint32_t index;
} Slot;

// Slots must be added in the order of their homes.
Slot table_add_slot(Context *ctx, Table *table, const Value *buffer, uint32_t home);

// Allocates the table at the start of its region, with all slots empty.
void emit_table(Context *ctx, Table *table);
void emit_table_end(Builder *builder, const Table *table);

// `is_owned` may be NULL, which stands for true.
void emit_slot_fill(Builder *builder, Slot slot, Value *buffer, uint32_t last, Value *is_owned);
void emit_slot_empty(Builder *builder, Slot slot);

// For the edge between two blocks. `to` may be RANK_OUTSIDE. An allocation that one of `retained`
// lies in is not freed; gives for each of them whether that happened, where NULL stands for false.
Value **emit_sweep(Builder *builder, const Table *table, uint32_t from, uint32_t to,
                   ValueVec retained);

#endif
