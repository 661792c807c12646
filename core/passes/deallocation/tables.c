#include "core/passes/deallocation/tables.h"

#include "core/analysis/summaries.h"
#include "core/buffers/emit.h"
#include "core/passes/deallocation/conditions.h"
#include "core/passes/deallocation/lower.h"
#include "core/passes/deallocation/pool_code.h"

// Ends are compared without a sign, so no edge leaves an empty slot.
enum { EMPTY = -1 };

Slot table_add_slot(Context *ctx, Table *table, const Value *buffer, uint32_t home) {
  const Type *entry = pool_entry_type(ctx, buffer, false);
  void **known = ptr_map_slot(&ctx->scratch, &table->by_type, entry);
  if (!*known) {
    *known = arena_copy(&ctx->scratch, &(Column){entry}, sizeof(Column));
    VEC_PUSH(&ctx->scratch, &table->columns, *known);
  }
  Column *column = *known;
  VEC_PUSH(&ctx->scratch, &column->homes, home);
  return (Slot){table, column, column->homes.count - 1};
}

static Value *emit_array(Builder *builder, const Type *element, int64_t count) {
  return emit_list_room(*builder, type_memref(builder->ctx, 1, &count, element, NULL, NULL), NULL,
                        "it lists buffers that many branches may have to free");
}

void emit_table(Context *ctx, Table *table) {
  Builder builder = builder_before(ctx, table->region->first->first);
  for (uint32_t i = 0; i < table->columns.count; i++) {
    Column *column = table->columns.items[i];
    column->entries = emit_array(&builder, column->entry, column->homes.count);
    column->ends = emit_array(&builder, type_index(ctx), column->homes.count);
    Value *index = NULL;
    Builder each = emit_counted_loop(&builder, emit_index(&builder, column->homes.count), &index);
    emit_store(&each, emit_index(&each, EMPTY), column->ends, &index);
  }
  table->made = builder.before->prev;
}

void emit_table_end(Builder *builder, const Table *table) {
  for (uint32_t i = 0; i < table->columns.count; i++) {
    emit_free(builder, table->columns.items[i]->entries);
    emit_free(builder, table->columns.items[i]->ends);
  }
}

void emit_slot_fill(Builder *around, Slot slot, Value *buffer, uint32_t last, Value *is_owned) {
  Builder builder = is_owned ? emit_guarded(around, is_owned) : *around;
  Value *index = emit_index(&builder, slot.index);
  Value *entry = emit_list_entry(&builder, buffer, slot.column->entry);
  op_set_attribute(builder.ctx, emit_store(&builder, entry, slot.column->entries, &index),
                   OWNED_ATTRIBUTE, attr_unit(builder.ctx));
  emit_store(&builder, emit_index(&builder, last), slot.column->ends, &index);
}

void emit_slot_empty(Builder *builder, Slot slot) {
  Value *index = emit_index(builder, slot.index);
  emit_store(builder, emit_index(builder, EMPTY), slot.column->ends, &index);
}

static uint32_t slots_before(const Column *column, uint32_t rank) {
  uint32_t low = 0, high = column->homes.count;
  while (low < high) {
    uint32_t middle = low + (high - low) / 2;
    if (column->homes.items[middle] < rank)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

static Builder builder_in(const Builder *around, const Op *op, uint32_t region) {
  return (Builder){around->ctx, op_body(op, region), NULL, around->loc};
}

// Frees the entry unless it is retained, and yields for each retained value whether it or an
// earlier one was.
static void free_or_retain(Builder *builder, Value *entry, ValueVec retained, Value *const *found) {
  Value **same = emit_address_search(builder, retained, (ValueVec){&entry, 1, 1}, false);
  Value *is_retained = NULL;
  for (uint32_t i = 0; i < retained.count; i++) {
    is_retained = condition_or(builder, is_retained, same[i]);
    same[i] = condition_or(builder, found[i], same[i]);
  }
  Builder then = emit_free_guard(
      builder, condition_and_not(builder, emit_bool(builder, true), is_retained), true);
  emit_free(&then, entry);
  build_op(builder, "scf.yield", same, retained.count, NULL);
}

static void sweep_slot(Builder *body, const Column *column, Value *limit, ValueVec retained) {
  Context *ctx = body->ctx;
  Value *index = block_argument(body->block, 0), **found = body->block->arguments.items + 1;
  Value *dies = emit_compare(body, CMP_ULT, emit_load(body, column->ends, &index), limit);
  Op *branch = retained.count ? emit_if(body, dies, dies->type) : NULL;
  Builder then = branch ? builder_in(body, branch, 0) : emit_free_guard(body, dies, true);
  emit_store(&then, emit_index(&then, EMPTY), column->ends, &index);
  Value *entry = emit_load(&then, column->entries, &index);
  ValueVec results = {0};
  if (branch) {
    TypeVec more = {0};
    while (more.count + 1 < retained.count)
      VEC_PUSH(&ctx->scratch, &more, dies->type);
    op_append_results(ctx, branch, TYPES_OF(more));
    free_or_retain(&then, entry, retained, found);
    Builder otherwise = builder_in(body, branch, 1);
    build_op(&otherwise, "scf.yield", found, retained.count, NULL);
    for (uint32_t i = 0; i < retained.count; i++)
      VEC_PUSH(&ctx->scratch, &results, &branch->results[i]);
  } else {
    emit_free(&then, entry);
  }
  build_op(body, "scf.yield", results.items, results.count, NULL);
}

// A branch forwards leaves the slots that end before its target, and one backwards leaves all that
// start at or after its target.
Value **emit_sweep(Builder *builder, const Table *table, uint32_t from, uint32_t to,
                   ValueVec retained) {
  Value **operands = ARENA_ARRAY(&builder->ctx->scratch, Value *, 3 + (size_t)retained.count);
  Value **found = operands + 3;
  for (uint32_t i = 0; i < table->columns.count; i++) {
    const Column *column = table->columns.items[i];
    uint32_t first = to <= from ? slots_before(column, to) : 0,
             end = slots_before(column, from + 1);
    if (first == end)
      continue;
    operands[0] = emit_index(builder, first);
    operands[1] = emit_index(builder, end);
    operands[2] = emit_index(builder, 1);
    for (uint32_t j = 0; j < retained.count; j++)
      found[j] = found[j] ? found[j] : emit_bool(builder, false);
    Value *limit = emit_index(builder, to <= from || to == RANK_OUTSIDE ? EMPTY : (int64_t)to);
    Op *loop = emit_for(builder, operands, 3 + retained.count);
    Builder body = builder_in(builder, loop, 0);
    sweep_slot(&body, column, limit, retained);
    for (uint32_t j = 0; j < retained.count; j++)
      found[j] = &loop->results[j];
  }
  return found;
}
