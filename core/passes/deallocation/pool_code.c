#include "core/passes/deallocation/pool_code.h"

#include "core/analysis/summaries.h"
#include "core/buffers/emit.h"
#include "core/ir/cause.h"
#include "core/ir/report.h"
#include "core/ir/spelling.h"
#include "core/passes/deallocation/conditions.h"
#include "core/passes/deallocation/ledger.h"
#include "core/passes/deallocation/runtime.h"

const Type *pool_entry_type(Context *ctx, const Value *buffer, bool is_sized) {
  const Type *type = buffer->type;
  if (!type_is_memref(type))
    fail_at(ctx, DIAG_BUFFERIZE, value_loc(buffer),
            "this buffer outlives its region, and no list can hold a %s until then; free it in the "
            "program, or mark it " MANUAL_ATTRIBUTE,
            type_text(ctx, type));
  const Type *bare =
      type_memref(ctx, is_sized, (int64_t[]){DYNAMIC}, type->element, NULL, type->memory_space);
  Loc loc = value_loc(buffer);
  return have_same_op(ctx, loc, ACTION_FREE, type, bare) &&
                 have_same_op(ctx, loc, ACTION_ADDRESS, type, bare)
             ? bare
             : type;
}

static const Type *entries_type(Context *ctx, const Type *entry) {
  return type_memref(ctx, 1, (int64_t[]){DYNAMIC}, entry, NULL, NULL);
}

const Type *pool_list_type(Context *ctx, const Type *entry) {
  return type_memref(ctx, 0, NULL, entries_type(ctx, entry), NULL, NULL);
}

const Type *pool_lock_type(Context *ctx) {
  return type_memref(ctx, 0, NULL, type_integer(ctx, 32), NULL, NULL);
}

Value *emit_list_room(Builder builder, const Type *type, Value *size, const char *purpose) {
  builder.cause = cause_new(builder.ctx, CAUSE_POOL, "%s", purpose);
  Value *room = emit_new_buffer(&builder, type, &size, 0);
  op_set_attribute(builder.ctx, room->op, MANUAL_ATTRIBUTE, attr_unit(builder.ctx));
  return room;
}

static Value *emit_room(Builder builder, const Type *type, Value *size) {
  return emit_list_room(builder, type, size,
                        "it lists buffers that outlive their region, until they can be freed");
}

static Value *emit_extent(Builder *builder, Value *buffer) {
  if (type_shows_extent(buffer->type))
    return emit_index_value(builder, emit_element_count(builder, buffer));
  int64_t extent = memref_extent(builder->ctx, buffer->type);
  return emit_index(builder, extent == DYNAMIC ? 0 : extent);
}

Value *emit_list_entry(Builder *builder, Value *buffer, const Type *entry) {
  if (buffer->type == entry)
    return buffer;
  Value *size = entry->rank ? emit_extent(builder, buffer) : NULL;
  return emit_contiguous_view(builder, buffer, entry, &size);
}

static Value *emit_resized(Builder *builder, Value *entries, Value *size) {
  return emit_contiguous_view(builder, entries, entries->type, &size);
}

void emit_pool_start(Builder *builder, Pool pool) {
  Value *entries =
      emit_room(*builder, entries_type(builder->ctx, pool.entry), emit_index(builder, 1));
  emit_store(builder, emit_resized(builder, entries, emit_index(builder, 0)), pool.list, NULL);
}

Pool emit_pool(Builder *builder, const Type *entry, bool is_locked, const Ledger *ledger) {
  Context *ctx = builder->ctx;
  Pool pool = {entry, emit_room(*builder, pool_list_type(ctx, entry), NULL), .ledger = ledger};
  emit_pool_start(builder, pool);
  if (is_locked) {
    pool.lock = emit_room(*builder, pool_lock_type(ctx), NULL);
    emit_store(builder, emit_word(builder, 0), pool.lock, NULL);
  }
  return pool;
}

// Moves the entries that are still allocated to the front of `target`, which may be `entries`, and
// gives their number. With `frees_unmarked`, it first frees those that the ledger has not marked.
static Value *emit_compaction(Builder *builder, Pool pool, Value *entries, Value *target,
                              bool frees_unmarked) {
  Value *count = emit_size(builder, entries, 0).value;
  Value *zero = emit_index(builder, 0), *one = emit_index(builder, 1);
  Op *loop = emit_for(builder, (Value *[]){zero, count, one, zero}, 4);
  Builder each = {builder->ctx, op_body(loop, 0), NULL, builder->loc};
  Value *from = block_argument(each.block, 0), *to = block_argument(each.block, 1);
  Value *entry = emit_load(&each, entries, &from), *ticket = emit_ticket(&each, entries, from);
  Value *next = emit_ticket(&each, target, to);
  Value *is_marked = frees_unmarked ? emit_ledger_is_marked(&each, pool.ledger, entry) : NULL;
  if (is_marked)
    next = emit_select(&each, is_marked, next, zero);
  Value *is_live = emit_ledger_update(&each, pool.ledger, entry, ticket, next);
  emit_store(&each, entry, target, &to);
  if (is_marked) {
    Builder unmarked = emit_guarded(&each, condition_and_not(&each, is_live, is_marked));
    emit_free(&unmarked, entry);
  }
  Value *stays = emit_and(&each, is_marked, is_live);
  to = emit_select(&each, stays, emit_arith(&each, "arith.addi", to, one), to);
  build_op(&each, "scf.yield", &to, 1, NULL);
  return loop->results;
}

void emit_pool_sweep(Builder *builder, Pool pool) {
  Value *entries = emit_load(builder, pool.list, NULL);
  Value *count = emit_compaction(builder, pool, entries, entries, true);
  emit_store(builder, emit_resized(builder, entries, count), pool.list, NULL);
}

// The entries move to twice the room whenever their number reaches a power of two.
static void emit_growth(Builder *builder, Pool pool, Value *entries, Value *count, Value *one) {
  Builder full =
      emit_guarded(builder, emit_is(builder, emit_without_lowest_bit(builder, count), CMP_EQ, 0));
  Value *room = emit_arith(&full, "arith.addi", emit_arith(&full, "arith.addi", count, count), one);
  Value *grown = emit_resized(&full, emit_room(full, entries->type, room), count);
  Value *index = NULL;
  Builder each = emit_counted_loop(&full, count, &index);
  emit_store(&each, emit_load(&each, entries, &index), grown, &index);
  // Unless half are gone, all stay, since the next move must not come soon. Those behind the front
  // have no ticket then.
  if (pool.ledger) {
    Value *live = emit_compaction(&full, pool, entries, grown, false);
    Value *are_many =
        emit_compare(&full, CMP_UGT, emit_arith(&full, "arith.addi", live, live), count);
    grown = emit_resized(&full, grown, emit_select(&full, are_many, count, live));
  }
  emit_free(&full, entries);
  emit_store(&full, grown, pool.list, NULL);
}

void emit_pool_add(Builder *around, Pool pool, Value *buffer, Value *condition) {
  Builder builder = condition ? emit_guarded(around, condition) : *around;
  if (pool.lock)
    emit_acquire(&builder, pool.lock);
  Value *entries = emit_load(&builder, pool.list, NULL), *one = emit_index(&builder, 1);
  Value *count = emit_size(&builder, entries, 0).value;
  emit_growth(&builder, pool, entries, count, one);
  entries = emit_load(&builder, pool.list, NULL);
  count = pool.ledger ? emit_size(&builder, entries, 0).value : count;
  entries = emit_resized(&builder, entries, emit_arith(&builder, "arith.addi", count, one));
  Value *entry = emit_list_entry(&builder, buffer, pool.entry);
  op_set_attribute(builder.ctx, emit_store(&builder, entry, entries, &count), POOL_ATTRIBUTE,
                   attr_unit(builder.ctx));
  emit_store(&builder, entries, pool.list, NULL);
  if (pool.ledger)
    emit_ledger_add(&builder, pool.ledger, buffer, emit_ticket(&builder, entries, count));
  if (pool.lock)
    emit_release(&builder, pool.lock);
}

void emit_pool_take(Builder *builder, Pool pool, Value *buffer, Value *ticket) {
  Value *entries = emit_load(builder, pool.list, NULL), *index = NULL;
  Builder each = emit_counted_loop(builder, emit_size(builder, entries, 0).value, &index);
  emit_ledger_update(&each, pool.ledger, buffer, emit_ticket(&each, entries, index), ticket);
}

// Strikes each entry off, and with `frees` frees those that were still allocated.
static void emit_entries_end(Builder *builder, Pool pool, Value *entries, bool frees) {
  Value *index = NULL;
  Builder each = emit_counted_loop(builder, emit_size(builder, entries, 0).value, &index);
  Value *entry = emit_load(&each, entries, &index);
  Value *is_live = pool.ledger ? emit_ledger_update(&each, pool.ledger, entry,
                                                    emit_ticket(&each, entries, index), NULL)
                               : NULL;
  if (is_live && frees)
    each = emit_guarded(&each, is_live);
  if (frees)
    emit_free(&each, entry);
}

void emit_pool_forget(Builder *builder, Pool pool) {
  Value *entries = emit_load(builder, pool.list, NULL);
  emit_entries_end(builder, pool, entries, false);
  emit_store(builder, emit_resized(builder, entries, emit_index(builder, 0)), pool.list, NULL);
}

void emit_pool_end(Builder *builder, Pool pool, bool frees_entries) {
  Value *entries = emit_load(builder, pool.list, NULL);
  if (frees_entries || pool.ledger)
    emit_entries_end(builder, pool, entries, frees_entries);
  emit_free(builder, entries);
  emit_free(builder, pool.list);
  if (pool.lock)
    emit_free(builder, pool.lock);
}
