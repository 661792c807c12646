// Making one buffer type from another. A dialect's own buffer type has no variants, and comes back
// as it is.
#ifndef BUFD_CORE_BUFFERS_BUFFER_TYPE_H
#define BUFD_CORE_BUFFERS_BUFFER_TYPE_H

#include "core/ir/attr.h"

// The shape of `shaped` with the identity layout, in the memory space of `buffer`.
const Type *buffer_type_like(Context *ctx, const Type *shaped, const Type *buffer);

// What casting `buffer` to the shape of `shaped` gives.
const Type *buffer_type_with_shape(Context *ctx, const Type *buffer, const Type *shaped);

const Type *buffer_type_fully_dynamic(Context *ctx, const Type *buffer);

// What to allocate for a copy of a `given` buffer that will be cast to `wanted`, which may be NULL.
const Type *buffer_type_to_copy_into(Context *ctx, const Type *given, const Type *wanted);

// Whether emit_new_buffer can make a ranked buffer with this layout.
bool buffer_type_can_be_allocated(Context *ctx, const Type *buffer);

// Whether the layout and memory space of `to` hold for every buffer of type `from`.
bool cast_is_certain(Context *ctx, const Type *from, const Type *to);

#endif
