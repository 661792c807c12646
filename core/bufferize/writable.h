// An update of a tensor changes one element, so it cannot work in a buffer that has two elements in
// one place, even if the conversion says `writable`.
#ifndef BUFD_CORE_BUFFERIZE_WRITABLE_H
#define BUFD_CORE_BUFFERIZE_WRITABLE_H

#include "core/ir/op.h"

// Whether the tensor of a to_tensor may be updated in its buffer.
bool conversion_is_writable(Context *ctx, const Op *conversion);

#endif
