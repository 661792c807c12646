// The function that updates a ledger.
//
// The table has a row for each address, with its ticket, and is probed linearly. A row that is
// struck off keeps its address, with the ticket 0, until the table is made anew. That happens after
// about as many new addresses as there were live rows, so an update takes amortised constant time.
//
// With ranges, the key of a row is the roundest address in its range: that with the most low zero
// bits. Any other address in the range gives it, if it is rounded down or up to some power of two.
#include "core/passes/deallocation/ledger.h"

#include "core/buffers/emit.h"
#include "core/passes/deallocation/pool_code.h"
#include "core/passes/deallocation/runtime.h"

// The columns. Only a table with ranges has the last two.
enum { ADDRESS, TICKET, FIRST, LAST };

// The counts. With no room for another address, the table may not exist. The last two are for
// ranges: the largest size so far, and the result of a search.
enum { LIVE, ROOM, LARGEST, FOUND };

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
  Value *place = emit_find(&kept, table, load_at(&kept, old, row, ADDRESS));
  for (int64_t column = 0; column < table->type->shape[1]; column++)
    store_at(&kept, load_at(&kept, old, row, column), table, place, column);
  emit_free(&moving, old);

  emit_store(builder, table, box, NULL);
  emit_write(builder, counts, ROOM, room);
}

// A null address must not make it go on for ever, as `>= first` would.
static Value *emit_roundest(Builder *builder, Value *first, Value *last) {
  Value *before = emit_with(builder, "arith.subi", first, 1);
  Builder test, body;
  Op *loop = emit_while(builder, last, &test, &body);
  Value *address = block_argument(test.block, 0);
  Value *rounder = emit_without_lowest_bit(&test, address);
  build_op(&test, "scf.condition",
           (Value *[]){emit_compare(&test, CMP_UGT, rounder, before), address}, 2, NULL);
  rounder = emit_without_lowest_bit(&body, block_argument(body.block, 0));
  build_op(&body, "scf.yield", &rounder, 1, NULL);
  return loop->results;
}

// Sets FOUND to the key of the live row whose range has the address. A row for just one address
// does not count: that of an argument may have outlasted its allocation.
static void emit_search(Builder *builder, Value *table, Value *counts, Value *address) {
  Builder test, body;
  emit_while(builder, emit_index(builder, 1), &test, &body);
  Value *unit = block_argument(test.block, 0), *up = NULL;
  Value *is_open = emit_is(&test, emit_read(&test, counts, FOUND), CMP_EQ, 0);
  Value *half = emit_with(&test, "arith.shrui", unit, 1);
  Value *may_fit = emit_compare(&test, CMP_ULE, half, emit_read(&test, counts, LARGEST));
  build_op(&test, "scf.condition", (Value *[]){emit_and(&test, is_open, may_fit), unit}, 2, NULL);

  unit = block_argument(body.block, 0);
  Value *below = emit_arith(&body, "arith.divui", address, unit);
  Builder each = emit_counted_loop(&body, emit_index(&body, 2), &up);
  Value *key = emit_arith(&each, "arith.muli", emit_arith(&each, "arith.addi", below, up), unit);
  Value *row = emit_find(&each, table, key);
  Builder live = emit_guarded(&each, emit_is(&each, load_at(&each, table, row, TICKET), CMP_NE, 0));
  Value *first = load_at(&live, table, row, FIRST), *last = load_at(&live, table, row, LAST);
  Value *has_begun = emit_compare(&live, CMP_ULE, first, address);
  Value *has_it = emit_and(&live, has_begun, emit_compare(&live, CMP_UGE, last, address));
  Builder hit =
      emit_guarded(&live, emit_and(&live, has_it, emit_compare(&live, CMP_NE, first, last)));
  emit_write(&hit, counts, FOUND, key);
  Value *next = emit_arith(&body, "arith.addi", unit, unit);
  build_op(&body, "scf.yield", &next, 1, NULL);
}

// The size is that of the range, or else 0 to search for one. An address that is in no range has a
// row of its own.
static Value *emit_key(Builder *builder, Value *table, Value *counts) {
  Value *address = block_argument(builder->block, 0), *size = block_argument(builder->block, 3);
  Value *one = emit_index(builder, 1);
  emit_write(builder, counts, FOUND, emit_index(builder, 0));
  Builder unknown = emit_guarded(builder, emit_is(builder, size, CMP_EQ, 0));
  emit_search(&unknown, table, counts, address);

  Builder own =
      emit_guarded(builder, emit_is(builder, emit_read(builder, counts, FOUND), CMP_EQ, 0));
  size = emit_arith(&own, "arith.maxui", size, one);
  Value *last = emit_arith(&own, "arith.subi", emit_arith(&own, "arith.addi", address, size), one);
  Value *key = emit_roundest(&own, address, last);
  // With an expected ticket, the row may be another's.
  Builder listing = emit_guarded(&own, emit_is(&own, block_argument(builder->block, 1), CMP_EQ, 0));
  Value *row = emit_find(&listing, table, key);
  store_at(&listing, address, table, row, FIRST);
  store_at(&listing, last, table, row, LAST);
  emit_write(&own, counts, FOUND, key);
  emit_write(&own, counts, LARGEST,
             emit_arith(&own, "arith.maxui", emit_read(&own, counts, LARGEST), size));
  return emit_read(builder, counts, FOUND);
}

static Value *emit_one_unless_zero(Builder *builder, Value *number) {
  return emit_with(builder, "arith.minui", number, 1);
}

// The block's arguments are the address, the two tickets and with ranges a size. An expected ticket
// of 0 matches any. The results are whether it has matched, and with ranges the key.
static void emit_update(Builder *builder, Value *box, Value *counts, Value *results[2]) {
  Value *address = block_argument(builder->block, 0), *expected = block_argument(builder->block, 1);
  Value *live = emit_read(builder, counts, LIVE);
  Builder full =
      emit_guarded(builder, emit_is(builder, emit_read(builder, counts, ROOM), CMP_EQ, 0));
  emit_rehash(&full, box, counts, live);

  Value *table = emit_load(builder, box, NULL);
  if (table->type->shape[1] > FIRST)
    results[1] = address = emit_key(builder, table, counts);
  Value *row = emit_find(builder, table, address);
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
  live = emit_arith(builder, "arith.addi", live, emit_one_unless_zero(builder, ticket));
  live = emit_arith(builder, "arith.subi", live, emit_one_unless_zero(builder, old));
  emit_write(builder, counts, LIVE, live);

  Builder empty = emit_guarded(builder, emit_is(builder, live, CMP_EQ, 0));
  emit_free(&empty, table);
  emit_write(&empty, counts, ROOM, live);
  results[0] = matches;
}

Op *emit_ledger(SymbolTables *symbols, Op *neighbor, bool has_ranges) {
  Context *ctx = symbols->ctx;
  Builder outside = builder_before(ctx, neighbor), body = {ctx, block_new(ctx), NULL, outside.loc};
  for (int i = 0; i < 3 + has_ranges; i++)
    block_add_argument(ctx, body.block, type_index(ctx), body.loc);
  Value *box =
      emit_global_buffer(&body, emit_runtime_global(symbols, &outside, "ledger_table",
                                                    has_ranges ? "memref<memref<?x4xindex>>"
                                                               : "memref<memref<?x2xindex>>"));
  Value *counts = emit_global_buffer(
      &body, emit_runtime_global(symbols, &outside, "ledger_counts",
                                 has_ranges ? "memref<4xindex>" : "memref<2xindex>"));
  Value *lock = emit_global_buffer(
      &body, emit_runtime_global(symbols, &outside, "ledger_lock", "memref<i32>"));
  emit_acquire(&body, lock);
  Value *results[2] = {0};
  emit_update(&body, box, counts, results);
  emit_release(&body, lock);
  return emit_runtime_function(symbols, &outside, "ledger_update", &body, results, 1 + has_ranges);
}
