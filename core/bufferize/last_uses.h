// Freeing a tensor frees the buffer that it was made from only if the program has given that up:
//
//   %m = memref.alloc()                 func.func @consume(%m: memref<4xf32>) {
//   ...                                   %t = bufferization.to_tensor %m restrict writable
//   call @consume(%m)                     bufferization.dealloc_tensor %t
//
// The conversion is the last use of the argument, and each call is the last use of an allocation.
#ifndef BUFD_CORE_BUFFERIZE_LAST_USES_H
#define BUFD_CORE_BUFFERIZE_LAST_USES_H

#include "core/analysis/buffer_graph.h"
#include "core/bufferize/program.h"

typedef struct LastUses {
  PtrMap operands;     // No use of their class can follow these, but in a loop's next iteration.
  bool *is_kept_early; // By the index of the leader: it may be kept before one of those.
} LastUses;

LastUses last_uses_of_classes(const BufferGraph *graph);

// Whether the operand of a conversion is the function's to free, and nothing can reach it
// afterwards but through the tensor.
bool is_given_up(const Program *program, const BufferGraph *graph, const LastUses *last_uses,
                 const Use *operand);

// Fills `given_up`, before any function is rewritten. `others` are the units that are no functions,
// and may have calls too.
void find_given_up_buffers(Program *program, Op *const *roots, uint32_t count, OpVec others);

#endif
