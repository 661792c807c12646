// Buffer types, and the ops that allocate, copy and cast buffers. Every one that bufferization adds
// is made here.
#ifndef BUFD_CORE_BUFFERIZE_EMIT_H
#define BUFD_CORE_BUFFERIZE_EMIT_H

#include "core/bufferize/unit.h"
#include "core/ir/build.h"

// buffer_type.c

// With the identity layout.
const Type *buffer_type_in_space(Context *ctx, Loc loc, const Type *tensor, const Attr *space);

// For a tensor that no other buffer says anything about. Other types come back as they are.
const Type *buffer_type_in_layout(const Program *program, Loc loc, const Type *tensor,
                                  LayoutChoice layout);

// The shape of `shaped` with the identity layout, in the memory space of `buffer`.
const Type *buffer_type_like(Context *ctx, const Type *shaped, const Type *buffer);

// What casting `buffer` to the shape of `shaped` gives.
const Type *buffer_type_with_shape(Context *ctx, const Type *buffer, const Type *shaped);

const Type *buffer_type_fully_dynamic(Context *ctx, const Type *buffer);

// What to allocate for a copy of a `given` buffer that will be cast to `wanted`, which may be NULL.
const Type *buffer_type_to_copy_into(Context *ctx, const Type *given, const Type *wanted);

// Whether the layout and memory space of `to` hold for every buffer of type `from`.
bool cast_is_certain(Context *ctx, const Type *from, const Type *to);

// emit.c

Value *emit_index(Builder *builder, int64_t constant);
Index emit_size(Builder *builder, Value *buffer, int32_t dim);
Index emit_sum(Builder *builder, Index a, Index b);
Value *emit_index_value(Builder *builder, Index index);

// `sizes` has one value for each dynamic dimension.
Value *emit_alloc(Unit *unit, Builder *builder, const Type *type, Value *const *sizes);
Value *emit_alloc_sized_by(Unit *unit, Builder *builder, const Type *type, const Use *sizes);
void emit_copy(Builder *builder, Value *source, Value *target);

// A new buffer of the same shape, ranked or not, and with the same contents if they are wanted.
Value *emit_copy_of(Unit *unit, Builder *builder, Value *buffer, const Type *type,
                    bool with_contents);

// The buffer itself if it has that type.
Value *emit_cast(Builder *builder, Value *buffer, const Type *type);

// `shape` may leave out unit dimensions of the slice, and may be NULL.
Value *emit_subview(Builder *builder, Value *buffer, const Slice *slice, const Type *shape);
const Type *subview_type(Context *ctx, const Type *buffer, const Slice *slice, const Type *shape);

// The name of a constant global with these elements, which is made if there is none.
const Attr *emit_constant_global(Unit *unit, const Op *user, const Attr *elements,
                                 const Type *type);

// The same elements, typed as the plain tensor that a global's initial value must be.
const Attr *global_initial_value(Context *ctx, const Attr *elements);

#endif
