// The code of a pool: a list of allocations that grows at run time. The list is a buffer that holds
// a memref<?xENTRY>, whose size is the number of entries. Its allocation has room up to the next
// power of two.
#ifndef BUFD_CORE_PASSES_DEALLOCATION_POOL_CODE_H
#define BUFD_CORE_PASSES_DEALLOCATION_POOL_CODE_H

#include "core/ir/layout.h"
#include "core/passes/deallocation/ledger.h"

typedef struct Pool {
  const Type *entry;
  Value *list;
  Value *lock;          // NULL unless parallel iterations, tasks or callees add to it.
  const Ledger *ledger; // NULL unless the program may free entries itself.
} Pool;

typedef VEC(Pool) PoolVec;

// The type that stands for this allocation in a pool. Fails the job if no buffer can hold it.
// A sized entry has all of an allocation, with its gaps, or nothing if its type does not show that.
const Type *pool_entry_type(Context *ctx, const Value *buffer, bool is_sized);
const Type *pool_list_type(Context *ctx, const Type *entry);
const Type *pool_lock_type(Context *ctx);

static inline bool type_shows_extent(const Type *type) {
  return type_is_memref(type) && type->rank != UNRANKED && memref_has_identity_layout(type);
}

// An allocation for a list of buffers, which only the list's own code frees. `size` may be NULL.
Value *emit_list_room(Builder builder, const Type *type, Value *size, const char *purpose);

// The allocation of `buffer`, as its entry type.
Value *emit_list_entry(Builder *builder, Value *buffer, const Type *entry);

Pool emit_pool(Builder *builder, const Type *entry, bool is_locked, const Ledger *ledger);

// Gives a list that is not set its first room.
void emit_pool_start(Builder *builder, Pool pool);

// With a `condition`, only if that holds.
void emit_pool_add(Builder *builder, Pool pool, Value *buffer, Value *condition);

// For a pool with a ledger: if it has the buffer, that gets `ticket`, so the pool will not free it.
void emit_pool_take(Builder *builder, Pool pool, Value *buffer, Value *ticket);

// For a pool with a ledger: frees the entries that are not marked there, and drops them.
void emit_pool_sweep(Builder *builder, Pool pool);

// Drops all entries, and frees none.
void emit_pool_forget(Builder *builder, Pool pool);

// Frees the pool, and with `frees_entries` all that it has.
void emit_pool_end(Builder *builder, Pool pool, bool frees_entries);

#endif
