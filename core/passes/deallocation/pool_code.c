#include "core/passes/deallocation/pool_code.h"

#include "core/analysis/summaries.h"
#include "core/buffers/emit.h"
#include "core/ir/cause.h"
#include "core/ir/report.h"
#include "core/ir/spelling.h"

const Type *pool_entry_type(Context *ctx, const Value *buffer) {
  const Type *type = buffer->type;
  if (!type_is_memref(type))
    fail_at(ctx, DIAG_BUFFERIZE, value_loc(buffer),
            "this buffer outlives its region, and no list can hold a %s until then; free it in the "
            "program, or mark it " MANUAL_ATTRIBUTE,
            type_text(ctx, type));
  const Type *bare = type_memref(ctx, 0, NULL, type->element, NULL, type->memory_space);
  return are_freed_alike(ctx, value_loc(buffer), type, bare) ? bare : type;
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

static Value *emit_word(Builder *builder, int64_t value) {
  return emit_constant(builder, attr_integer(builder->ctx, type_integer(builder->ctx, 32), value));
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

Value *emit_list_entry(Builder *builder, Value *buffer, const Type *entry) {
  return buffer->type == entry ? buffer
                               : emit_reinterpreted(builder, buffer, entry, (Index){0}, NULL, NULL);
}

static Value *emit_resized(Builder *builder, Value *entries, Value *size) {
  return emit_reinterpreted(builder, entries, entries->type, (Index){0}, &(Index){DYNAMIC, size},
                            &(Index){1});
}

Pool emit_pool(Builder *builder, const Type *entry, bool is_locked) {
  Context *ctx = builder->ctx;
  Pool pool = {entry, emit_room(*builder, pool_list_type(ctx, entry), NULL)};
  Value *entries = emit_room(*builder, entries_type(ctx, entry), emit_index(builder, 1));
  emit_store(builder, emit_resized(builder, entries, emit_index(builder, 0)), pool.list, NULL);
  if (is_locked) {
    pool.lock = emit_room(*builder, pool_lock_type(ctx), NULL);
    emit_store(builder, emit_word(builder, 0), pool.lock, NULL);
  }
  return pool;
}

// Gives what the lock held.
static Value *emit_exchange(Builder *builder, Value *lock, int64_t value) {
  enum { ATOMIC_ASSIGN = 3 };
  Op *op = build_op(builder, "memref.atomic_rmw", (Value *[]){emit_word(builder, value), lock}, 2,
                    lock->type->element);
  op_set_property(builder->ctx, op, "kind", attr_i64(builder->ctx, ATOMIC_ASSIGN));
  return op->results;
}

static void emit_acquire(Builder *builder, Value *lock) {
  Context *ctx = builder->ctx;
  Builder test = {ctx, block_new(ctx), NULL, builder->loc},
          body = {ctx, block_new(ctx), NULL, builder->loc};
  Value *old = emit_exchange(&test, lock, 1);
  Value *is_taken = emit_compare(&test, CMP_NE, old, emit_word(&test, 0));
  build_op(&test, "scf.condition", &is_taken, 1, NULL);
  build_op(&body, "scf.yield", NULL, 0, NULL);
  OpState state;
  build_begin(builder, &state, "scf.while");
  state_add_group(&state, NULL, 0);
  for (int i = 0; i < 2; i++) {
    state_add_region(&state, region_new(ctx));
    block_insert(VEC_LAST(&state.regions), NULL, i ? body.block : test.block);
  }
  build_end(builder, &state);
}

static Value *emit_arith(Builder *builder, const char *name, Value *a, Value *b) {
  return build_op(builder, name, (Value *[]){a, b}, 2, a->type)->results;
}

// The entries move to twice the room whenever their number reaches a power of two.
static void emit_growth(Builder *builder, Pool pool, Value *entries, Value *count, Value *one) {
  Value *lower_bits =
      emit_arith(builder, "arith.andi", count, emit_arith(builder, "arith.subi", count, one));
  Builder full =
      emit_guarded(builder, emit_compare(builder, CMP_EQ, lower_bits, emit_index(builder, 0)));
  Value *room = emit_arith(&full, "arith.addi", emit_arith(&full, "arith.addi", count, count), one);
  Value *grown = emit_resized(&full, emit_room(full, entries->type, room), count);
  Value *index = NULL;
  Builder each = emit_counted_loop(&full, count, &index);
  emit_store(&each, emit_load(&each, entries, &index), grown, &index);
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
  entries = emit_resized(&builder, emit_load(&builder, pool.list, NULL),
                         emit_arith(&builder, "arith.addi", count, one));
  Value *entry = emit_list_entry(&builder, buffer, pool.entry);
  op_set_attribute(builder.ctx, emit_store(&builder, entry, entries, &count), POOL_ATTRIBUTE,
                   attr_unit(builder.ctx));
  emit_store(&builder, entries, pool.list, NULL);
  if (pool.lock)
    emit_exchange(&builder, pool.lock, 0);
}

void emit_pool_end(Builder *builder, Pool pool, bool frees_entries) {
  Value *entries = emit_load(builder, pool.list, NULL), *index = NULL;
  if (frees_entries) {
    Builder each = emit_counted_loop(builder, emit_size(builder, entries, 0).value, &index);
    emit_free(&each, emit_load(&each, entries, &index));
  }
  emit_free(builder, entries);
  emit_free(builder, pool.list);
  if (pool.lock)
    emit_free(builder, pool.lock);
}
