// The table has a row for each address, with its ticket, and is probed linearly. A row that is
// struck off keeps its address, with the ticket 0, until the table is made anew. That happens after
// about as many new addresses as there were live rows, so an update takes amortised constant time.
#include "core/passes/deallocation/ledger.h"

#include "core/analysis/summaries.h"
#include "core/buffers/emit.h"
#include "core/passes/deallocation/pool_code.h"
#include "core/passes/deallocation/runtime.h"

enum { ADDRESS, TICKET }; // The columns.
enum { LIVE, ROOM };      // The counts. With no room for another address, the table may not exist.
enum { NO_ADDRESS = -1 };

static Value *load_at(Builder *builder, Value *buffer, Value *row, int64_t column) {
  return emit_load(builder, buffer, (Value *[]){row, emit_index(builder, column)});
}

static void store_at(Builder *builder, Value *value, Value *buffer, Value *row, int64_t column) {
  emit_store(builder, value, buffer, (Value *[]){row, emit_index(builder, column)});
}

// The row that has the address, or else the empty one where it belongs.
static Value *emit_find(Builder *builder, Value *table, Value *address) {
  Value *rows = emit_size(builder, table, 0).value;
  Builder test, body;
  Op *loop = emit_while(builder, address, &test, &body);
  Value *row = emit_arith(&test, "arith.remui", block_argument(test.block, 0), rows);
  Value *found = load_at(&test, table, row, ADDRESS);
  Value *is_taken = emit_is(&test, found, CMP_NE, NO_ADDRESS);
  Value *goes_on = emit_and(&test, is_taken, emit_compare(&test, CMP_NE, found, address));
  build_op(&test, "scf.condition", (Value *[]){goes_on, row}, 2, NULL);
  Value *next = emit_with(&body, "arith.addi", block_argument(body.block, 0), 1);
  build_op(&body, "scf.yield", &next, 1, NULL);
  return loop->results;
}

static void emit_row(Builder *builder, Value *table, Value *row, Value *address, Value *ticket) {
  store_at(builder, address, table, row, ADDRESS);
  store_at(builder, ticket, table, row, TICKET);
}

// The new table is at most half full when its room is used up. Its size is odd, since addresses
// are multiples of a power of two.
static void emit_rehash(Builder *builder, Value *box, Value *counts, Value *live) {
  Value *room = emit_with(builder, "arith.addi", live, 3), *row = NULL;
  Value *rows = emit_with(builder, "arith.addi", emit_with(builder, "arith.muli", room, 4), 1);
  Value *table = emit_list_room(*builder, box->type->element, rows,
                                "it lists the buffers that the program has not freed itself");
  Builder each = emit_counted_loop(builder, rows, &row);
  Value *none = emit_index(&each, NO_ADDRESS);
  emit_row(&each, table, row, none, emit_index(&each, 0));

  Builder moving = emit_guarded(builder, emit_is(builder, live, CMP_NE, 0));
  Value *old = emit_load(&moving, box, NULL);
  each = emit_counted_loop(&moving, emit_size(&moving, old, 0).value, &row);
  Value *ticket = load_at(&each, old, row, TICKET);
  Builder kept = emit_guarded(&each, emit_is(&each, ticket, CMP_NE, 0));
  Value *address = load_at(&kept, old, row, ADDRESS);
  emit_row(&kept, table, emit_find(&kept, table, address), address, ticket);
  emit_free(&moving, old);

  emit_store(builder, table, box, NULL);
  emit_write(builder, counts, ROOM, room);
}

static Value *emit_one_if_listed(Builder *builder, Value *ticket) {
  return emit_with(builder, "arith.minui", ticket, 1);
}

// The block's arguments are the address and the two tickets. An expected ticket of 0 matches any.
static Value *emit_update(Builder *builder, Value *box, Value *counts) {
  Value *address = block_argument(builder->block, 0), *expected = block_argument(builder->block, 1);
  Value *live = emit_read(builder, counts, LIVE);
  Builder full =
      emit_guarded(builder, emit_is(builder, emit_read(builder, counts, ROOM), CMP_EQ, 0));
  emit_rehash(&full, box, counts, live);

  Value *table = emit_load(builder, box, NULL), *row = emit_find(builder, table, address);
  Value *old = load_at(builder, table, row, TICKET),
        *is_any = emit_is(builder, expected, CMP_EQ, 0);
  Value *matches =
      emit_arith(builder, "arith.ori", is_any, emit_compare(builder, CMP_EQ, expected, old));
  Value *ticket = emit_select(builder, matches, block_argument(builder->block, 2), old);
  Builder is_new = emit_guarded(
      builder, emit_is(builder, load_at(builder, table, row, ADDRESS), CMP_EQ, NO_ADDRESS));
  Value *room = emit_with(&is_new, "arith.subi", emit_read(&is_new, counts, ROOM), 1);
  emit_write(&is_new, counts, ROOM, room);
  emit_row(builder, table, row, address, ticket);
  live = emit_arith(builder, "arith.addi", live, emit_one_if_listed(builder, ticket));
  live = emit_arith(builder, "arith.subi", live, emit_one_if_listed(builder, old));
  emit_write(builder, counts, LIVE, live);

  Builder empty = emit_guarded(builder, emit_is(builder, live, CMP_EQ, 0));
  emit_free(&empty, table);
  emit_write(&empty, counts, ROOM, live);
  return matches;
}

Op *emit_ledger(SymbolTables *symbols, Op *neighbor) {
  Context *ctx = symbols->ctx;
  Builder outside = builder_before(ctx, neighbor), body = {ctx, block_new(ctx), NULL, outside.loc};
  for (int i = 0; i < 3; i++)
    block_add_argument(ctx, body.block, type_index(ctx), body.loc);
  Value *box = emit_global_buffer(
      &body, emit_runtime_global(symbols, &outside, "ledger_table", "memref<memref<?x2xindex>>"));
  Value *counts = emit_global_buffer(
      &body, emit_runtime_global(symbols, &outside, "ledger_counts", "memref<2xindex>"));
  Value *lock = emit_global_buffer(
      &body, emit_runtime_global(symbols, &outside, "ledger_lock", "memref<i32>"));
  emit_acquire(&body, lock);
  Value *matches = emit_update(&body, box, counts);
  emit_release(&body, lock);
  return emit_runtime_function(symbols, &outside, "ledger_update", &body, matches);
}

Value *emit_ledger_address(Builder *builder, Value *buffer) {
  Value *address = emit_address(builder, buffer);
  op_set_attribute(builder->ctx, address->op, OWNED_ATTRIBUTE, attr_unit(builder->ctx));
  op_set_attribute(builder->ctx, address->op, LEDGER_ATTRIBUTE, attr_unit(builder->ctx));
  return address;
}

Value *emit_ledger_update(Builder *builder, const Op *ledger, Value *buffer, Value *expected,
                          Value *next) {
  Value *zero = expected && next ? NULL : emit_index(builder, 0);
  Value *operands[] = {emit_ledger_address(builder, buffer), expected ? expected : zero,
                       next ? next : zero};
  return emit_runtime_call(builder, ledger, operands, 3)->results;
}

// An entry is larger than a byte, so the sum lies in the allocation of the entries.
Value *emit_ticket(Builder *builder, Value *entries, Value *slot) {
  return emit_arith(builder, "arith.addi", emit_ledger_address(builder, entries), slot);
}
