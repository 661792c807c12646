// The ops that allocate, copy, cast and free buffers. Every one that a pass adds is made here,
// as the job's hooks choose.
#ifndef BUFD_CORE_BUFFERS_EMIT_H
#define BUFD_CORE_BUFFERS_EMIT_H

#include "core/buffers/emit_scalar.h"
#include "core/buffers/hooks.h"
#include "core/ir/symbols.h"

Index emit_size(Builder *builder, Value *buffer, int32_t dim);
Index emit_element_count(Builder *builder, Value *buffer);

// `sizes` has one value for each dynamic dimension, and an `alignment` of 0 asks for none. A
// strided layout gives a view of a flat allocation.
Value *emit_new_buffer(Builder *builder, const Type *type, Value *const *sizes, int64_t alignment);

// A new buffer with the sizes of `like`. An unranked one is the result of a memref.reshape, whose
// first operand is the same memory with one dimension.
Value *emit_buffer_like(Builder *builder, Value *like, const Type *type, int64_t alignment);

// Whether `op` is memref.alloc, or what the hooks put in its place if that gives no contents. Its
// first operands are then the dynamic sizes.
bool op_is_allocation(Context *ctx, const Op *op);

// What malloc gives when nothing more is asked for.
enum { HEAP_ALIGNMENT = 16 };

// What the heap allocation `like` gives, on the stack, with at least this alignment. NULL if that
// op has no such form.
Value *emit_stack_buffer(Builder *builder, const Op *like, int64_t alignment);

// What the stack allocation `like` gives, on the heap. NULL if that op has no such form.
Value *emit_heap_buffer(Builder *builder, const Op *like);

// This many elements in one dimension, by the op and with the attributes of the allocation `like`.
Value *emit_flat_buffer(Builder *builder, const Op *like, Index count);

// One element on the stack, as a buffer of rank 0. `space` may be NULL.
Value *emit_stack_slot(Builder *builder, const Type *element, const Attr *space);

// The buffer of the memref.global that `symbol` names.
Value *emit_get_global(Builder *builder, const Attr *symbol, const Type *type);

// For an allocation that has moved to where it runs more often. A size may be negative where the op
// would not have run, as n - 1 is in a loop up to n.
void clamp_sizes(Context *ctx, Op *allocation);

// A new buffer with the type and contents of `buffer`.
Value *emit_clone(Builder *builder, Value *buffer);

void emit_copy(Builder *builder, Value *source, Value *target);

// `indices` has one for each dimension.
Value *emit_load(Builder *builder, Value *buffer, Value *const *indices);
Op *emit_store(Builder *builder, Value *element, Value *buffer, Value *const *indices);

// An scf.if that loads the element if `condition` holds. The caller fills in the else block.
Op *emit_load_if(Builder *builder, Value *condition, Value *buffer, Value *const *indices);

// `element` is an integer or a float. Gives the target if it is a buffer, or else the new tensor.
Value *emit_linalg_fill(Builder *builder, Value *target, Value *element);

// Frees the allocation that `buffer` lies in.
void emit_free(Builder *builder, Value *buffer);

// Whether the hooks choose one op for both types. The action is on a single buffer.
bool have_same_op(Context *ctx, Loc loc, BufferAction action, const Type *a, const Type *b);

// An index that is equal for two buffers exactly if they are one allocation.
Value *emit_address(Builder *builder, Value *buffer);

// Whether emit_address can be asked of this value.
bool can_compare_addresses(Context *ctx, const Value *value);

// Whether the op is what a pass would make for that action on a buffer of this type.
bool op_is_usual(Context *ctx, const Op *op, BufferAction action, const Type *type);

// A value that a free may name for the allocation that `buffer` lies in.
Value *emit_base_buffer(Builder *builder, Value *buffer);

// The buffer itself if it has that type.
Value *emit_cast(Builder *builder, Value *buffer, const Type *type);

// The memory of `buffer`, from its start, as a `type` that has the identity layout and these
// dynamic sizes.
Value *emit_contiguous_view(Builder *builder, Value *buffer, const Type *type, Value *const *sizes);

// Adds the groups and the properties of offsets, sizes and strides.
void state_add_slice(OpState *state, const Slice *slice);

// `shape` may leave out unit dimensions of the slice, and may be NULL.
Value *emit_subview(Builder *builder, Value *buffer, const Slice *slice, const Type *shape);

// Another view of the same allocation, with a size and a stride for each dimension of `type`.
Value *emit_reinterpreted(Builder *builder, Value *buffer, const Type *type, Index offset,
                          const Index *sizes, const Index *strides);

// A memref.global with an unused name like `wanted`. The builder is in a symbol table.
Op *emit_private_global(Builder *builder, SymbolTables *symbols, Str wanted, const Type *type,
                        const Attr *initial);
Value *emit_global_buffer(Builder *builder, const Op *global);

#endif
