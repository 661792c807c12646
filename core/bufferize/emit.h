// The buffers that tensors become, as the options have them.
#ifndef BUFD_CORE_BUFFERIZE_EMIT_H
#define BUFD_CORE_BUFFERIZE_EMIT_H

#include "core/bufferize/unit.h"
#include "core/buffers/buffer_type.h"
#include "core/buffers/emit.h"
#include "core/buffers/hooks.h"

// The one way in which a tensor's type becomes a buffer's: the hooks decide, and then the options.
// The memory space is that of `near` if that is not NULL. Other types come back as they are.
const Type *buffer_type_for(const Program *program, Loc loc, const Type *tensor, bufd_place place,
                            const Type *near);
const Type *buffer_type_in_space(const Program *program, Loc loc, const Type *tensor,
                                 bufd_place place, const Attr *space);

// A model's `result_type` for a new buffer in the memory space of the operand that its elements
// come from: those with the result's element type, or else the first. If they disagree, it is in
// the space that a tensor.empty would be in.
const Type *result_type_near_operand(Unit *unit, const Tensor *result);

// What to allocate for a copy of a `given` buffer that will be cast to `wanted`, which may be NULL.
const Type *buffer_type_of_copy(const Unit *unit, Loc loc, const Type *tensor, const Type *given,
                                const Type *wanted);

// `sizes` has one value for each dynamic dimension.
Value *emit_alloc(Unit *unit, Builder *builder, const Type *type, Value *const *sizes);
Value *emit_alloc_sized_by(Unit *unit, Builder *builder, const Type *type, const Use *sizes);

// A new buffer of the same shape, ranked or not, and with the same contents if they are wanted.
Value *emit_copy_of(Unit *unit, Builder *builder, Value *buffer, const Type *type,
                    bool with_contents);

// The name of a constant global with these elements, which is made if there is none.
const Attr *emit_constant_global(Unit *unit, const Op *user, const Attr *elements,
                                 const Type *type);

// The same elements, typed as the plain tensor that a global's initial value must be.
const Attr *global_initial_value(Context *ctx, const Attr *elements);

// On tensors, for what is rearranged before it is bufferized.
Value *emit_insert_slice(Builder *builder, Value *source, Value *destination, const Slice *slice);

#endif
