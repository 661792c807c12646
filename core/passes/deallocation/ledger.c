// The calls of a ledger's function, which ledger_table.c writes.
#include "core/passes/deallocation/ledger.h"

#include "core/analysis/buffer_graph.h"
#include "core/passes/deallocation/runtime.h"

// No row has it, so a call that expects it changes nothing.
enum { NO_TICKET = -1 };

static Value *emit_own_address(Builder *builder, Value *buffer) {
  Value *address = emit_address(builder, buffer);
  op_set_attribute(builder->ctx, address->op, OWNED_ATTRIBUTE, attr_unit(builder->ctx));
  op_set_attribute(builder->ctx, address->op, LEDGER_ATTRIBUTE, attr_unit(builder->ctx));
  return address;
}

// A ticket or a size that is NULL is 0. Only a ledger with ranges gets the size.
static Op *emit_call(Builder *builder, const Ledger *ledger, Value *address, Value *expected,
                     Value *next, Value *size) {
  Value *zero = emit_index(builder, 0);
  Value *operands[] = {address, expected ? expected : zero, next ? next : zero, size ? size : zero};
  return emit_runtime_call(builder, ledger->update, operands, 3 + ledger->has_ranges);
}

// For the row of just this key.
static Value *emit_exact_call(Builder *builder, const Ledger *ledger, Value *key, Value *expected,
                              Value *next) {
  Value *size = ledger->has_ranges ? emit_index(builder, 1) : NULL;
  return emit_call(builder, ledger, key, expected, next, size)->results;
}

void emit_ledger_add(Builder *builder, const Ledger *ledger, Value *allocation, Value *ticket) {
  Value *address = emit_own_address(builder, allocation);
  if (!ledger->has_ranges || !type_is_bytes(allocation->type)) {
    emit_exact_call(builder, ledger, address, NULL, ticket);
    return;
  }
  Value *size = emit_index_value(builder, emit_element_count(builder, allocation));
  emit_call(builder, ledger, address, NULL, ticket,
            emit_with(builder, ledger->pads_bytes ? "arith.addi" : "arith.maxui", size, 1));
}

Value *emit_ledger_update(Builder *builder, const Ledger *ledger, Value *buffer, Value *expected,
                          Value *next) {
  return emit_call(builder, ledger, emit_own_address(builder, buffer), expected, next, NULL)
      ->results;
}

void emit_ledger_update_argument(Builder *builder, const Ledger *ledger, Value *argument,
                                 Value *expected, Value *next) {
  emit_exact_call(builder, ledger, emit_own_address(builder, argument), expected, next);
}

// A mark is a row with the ticket 1, under a key that is no allocation's address.
static Value *emit_mark_update(Builder *builder, const Ledger *ledger, Value *key, bool expected,
                               bool next) {
  if (ledger->has_ranges)
    key = &emit_call(builder, ledger, key, emit_index(builder, NO_TICKET), NULL, NULL)->results[1];
  key = emit_arith(builder, "arith.subi", emit_index(builder, NO_ADDRESS - 1), key);
  Value *one = expected || next ? emit_index(builder, 1) : NULL;
  return emit_exact_call(builder, ledger, key, expected ? one : NULL, next ? one : NULL);
}

void emit_ledger_mark(Builder *builder, const Ledger *ledger, Value *buffer, bool is_marked) {
  emit_mark_update(builder, ledger, emit_own_address(builder, buffer), false, is_marked);
}

Value *emit_ledger_is_marked(Builder *builder, const Ledger *ledger, Value *buffer) {
  return emit_mark_update(builder, ledger, emit_own_address(builder, buffer), true, true);
}

// An entry is larger than a byte, so the sum lies in the allocation of the entries.
Value *emit_ticket(Builder *builder, Value *entries, Value *slot) {
  return emit_arith(builder, "arith.addi", emit_own_address(builder, entries), slot);
}
