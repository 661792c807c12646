// One-Shot Bufferize: decides which tensors can share a buffer, then rewrites ops onto buffers.
// docs/analysis.md explains the method.
#ifndef BUFD_CORE_BUFFERIZE_BUFFERIZE_H
#define BUFD_CORE_BUFFERIZE_BUFFERIZE_H

#include "core/ir/op.h"

typedef enum LayoutChoice { LAYOUT_INFER, LAYOUT_IDENTITY, LAYOUT_FULLY_DYNAMIC } LayoutChoice;

typedef struct BufferizeOptions {
  bool function_boundaries;
  bool allocs_from_loops;
  int boundary_layout; // A LayoutChoice.
  int unknown_layout;  // Likewise.
  int64_t alignment;
} BufferizeOptions;

// Bufferizes all that is in `roots`. Globals for constants go into the
// nearest symbol table, which may lie outside them.
void bufferize(Context *ctx, Op *const *roots, uint32_t count, const BufferizeOptions *options);

#endif
