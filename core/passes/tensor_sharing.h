// A pass that runs before bufferizing may treat tensors as values only until the program ties one
// to memory: it may come from a buffer, become one, be written in place or be freed. This finds the
// tensors that could come to lie in one buffer, and what the program does with that buffer.
#ifndef BUFD_CORE_PASSES_TENSOR_SHARING_H
#define BUFD_CORE_PASSES_TENSOR_SHARING_H

#include "core/ir/walk.h"

// Whether the op must copy operand 0 into the very buffer of its destination, operand 1.
bool op_materializes(const Op *op);

// Whether the op ends the life of the buffer of a tensor operand.
bool op_frees_tensor(const Op *op);

// Whether the op takes the one and gives the other, so that they may be the same memory.
bool op_gives_buffer_of_tensor(const Op *op);
bool op_gives_tensor_of_buffer(const Op *op);

// Whether bufferizing may let the op write the buffer of this tensor operand. An op that hands the
// tensor on counts too, unless it only takes a view.
bool op_may_write_tensor(const Op *op, uint32_t operand);

// Whether the op's one result is a view of operand 0, a tensor.
bool op_views_tensor(const Op *op);

typedef struct SharedBuffer {
  uint32_t id;       // Below the number of values and ops together. 0 if no op uses it.
  uint32_t last_use; // The id of the last op that uses a tensor in it; UINT32_MAX if it escapes.
  bool is_freed;
  bool may_change; // An op can write it although a tensor in it is still needed.
  bool is_argument, is_returned;
  bool may_have_layout; // A tensor in it, if in place, may have another layout than a new buffer.
} SharedBuffer;

// Whether an inferred layout of a function's result may depend on which ops write the buffer in
// place. A change to the reads or the writes of its tensors could then change a signature.
static inline bool buffer_decides_layout(const SharedBuffer *buffer) {
  return buffer->is_returned && buffer->may_have_layout;
}

// The row of a pass that can leave such buffers alone. `offset` is that of a bool.
#define KEEP_LAYOUTS_OPTION(offset)                                                                \
  {                                                                                                \
    "keep-result-layouts", OPTION_BOOL, offset,                                                    \
        .summary =                                                                                 \
            "Leave what could change the layouts that one-shot-bufferize infers for results"       \
  }

typedef enum SharingMode {
  SHARING_AS_WRITTEN,
  // Leaves out empty tensors, each use of which can get another buffer, and the arguments of
  // functions.
  SHARING_AFTER_ELIMINATION,
  // Leaves out constants, and empty tensors that have no views, and keeps a function's results
  // apart. What is left together are the tensors whose order of reads and writes decides whether
  // one is copied.
  SHARING_IN_PLACE,
} SharingMode;

// By value id, on the scratch arena, in near-linear time. `root` is isolated from above and has
// just been numbered. The entry of a value that is no tensor, or was made later, is zero.
const SharedBuffer *tensor_sharing(Context *ctx, Op *root, IrCounts counts, SharingMode mode);

#endif
