#include "core/passes/deallocation/marker.h"

#include "core/buffers/bytes.h"
#include "core/passes/deallocation/ledger.h"
#include "core/passes/deallocation/runtime.h"

// The widest block still fits an index of 32 bits.
enum { BITS_PER_WIDTH = 4, WIDTHS = 8 };

// A mark is a row with the ticket 1, under a key that is no allocation's address. The ledger keeps
// -1 for itself.
static Value *emit_row_update(Builder *builder, Marker marker, Value *number, bool expected,
                              bool next) {
  Value *operands[3] = {emit_arith(builder, "arith.subi", emit_index(builder, -2), number)};
  operands[1] = emit_index(builder, expected);
  operands[2] = emit_index(builder, next);
  return emit_runtime_call(builder, marker.ledger, operands, 3)->results;
}

static Value *emit_width(Builder *builder, Value *level) {
  Value *one = emit_index(builder, 1);
  return emit_arith(builder, "arith.shli", one,
                    emit_with(builder, "arith.muli", level, BITS_PER_WIDTH));
}

// Twice its middle, which no other block has.
static Value *emit_block_number(Builder *builder, Value *start, Value *width) {
  return emit_arith(builder, "arith.addi", emit_arith(builder, "arith.addi", start, start), width);
}

void emit_mark(Builder *builder, Marker marker, Value *buffer, bool is_marked) {
  Value *address = emit_ledger_address(builder, buffer), *level = NULL;
  if (!marker.by_range) {
    emit_row_update(builder, marker, address, false, is_marked);
    return;
  }
  Builder each = emit_counted_loop(builder, emit_index(builder, WIDTHS), &level);
  Value *width = emit_width(&each, level);
  Value *start =
      emit_arith(&each, "arith.subi", address, emit_arith(&each, "arith.remui", address, width));
  emit_row_update(&each, marker, emit_block_number(&each, start, width), false, is_marked);
}

// Of the blocks that begin at `start` and have at most `room` bytes.
static Value *emit_widest(Builder *builder, Value *start, Value *room) {
  Value *one = emit_index(builder, 1);
  Op *loop = emit_for(builder, (Value *[]){one, emit_index(builder, WIDTHS), one, one}, 4);
  Builder each = {builder->ctx, op_body(loop, 0), NULL, builder->loc};
  Value *width = emit_width(&each, block_argument(each.block, 0));
  Value *is_aligned = emit_is(&each, emit_arith(&each, "arith.remui", start, width), CMP_EQ, 0);
  Value *fits = emit_and(&each, is_aligned, emit_compare(&each, CMP_ULE, width, room));
  Value *widest = emit_select(&each, fits, width, block_argument(each.block, 1));
  build_op(&each, "scf.yield", &widest, 1, NULL);
  return loop->results;
}

// An empty view may lie just behind the last byte, so the range has one more.
static Value *emit_range_end(Builder *builder, Value *allocation, Value *address) {
  int64_t size = element_size(data_layout_at(builder->ctx, block_parent(builder->block)),
                              allocation->type->element);
  Index bytes =
      emit_product(builder, emit_element_count(builder, allocation), (Index){bytes_max(size, 0)});
  return emit_sum(builder, (Index){DYNAMIC, address}, emit_sum(builder, bytes, (Index){1})).value;
}

Value *emit_is_marked(Builder *builder, Marker marker, Value *allocation) {
  Value *address = emit_ledger_address(builder, allocation);
  if (!marker.by_range)
    return emit_row_update(builder, marker, address, true, true);
  // The loop stops at the start of a marked block, or at the end.
  Value *end = emit_range_end(builder, allocation, address);
  Builder test, body;
  Op *loop = emit_while(builder, address, &test, &body);
  Value *start = block_argument(test.block, 0);
  Value *width = emit_widest(&test, start, emit_arith(&test, "arith.subi", end, start));
  Value *is_marked =
      emit_row_update(&test, marker, emit_block_number(&test, start, width), true, true);
  Value *next = emit_select(&test, is_marked, start, emit_arith(&test, "arith.addi", start, width));
  Value *has_moved = emit_compare(&test, CMP_NE, next, start);
  Value *goes_on = emit_and(&test, has_moved, emit_compare(&test, CMP_NE, next, end));
  build_op(&test, "scf.condition", (Value *[]){goes_on, next}, 2, NULL);
  build_op(&body, "scf.yield", (Value *[]){block_argument(body.block, 0)}, 1, NULL);
  return emit_compare(builder, CMP_NE, loop->results, end);
}
