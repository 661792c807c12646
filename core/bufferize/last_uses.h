// Freeing a tensor frees the buffer that it was made from only if the program has given that up:
//
//   %m = memref.alloc()                 func.func @consume(%m: memref<4xf32>) {
//   ...                                   %t = bufferization.to_tensor %m restrict writable
//   call @consume(%m)                     bufferization.dealloc_tensor %t
//
// The conversion is the last use of the argument, and each call is the last use of an allocation.
#ifndef BUFD_CORE_BUFFERIZE_LAST_USES_H
#define BUFD_CORE_BUFFERIZE_LAST_USES_H

#include "core/analysis/lifetimes.h"
#include "core/bufferize/program.h"

// By the index of its leader, where the last op starts that uses any buffer of a class. It is
// LAST_POSITION if that cannot be told.
const Position *last_uses_of_classes(const BufferGraph *graph);

// Whether the operand is the function's to free, and nothing can reach it afterwards but through
// the tensors that its op gives.
bool is_last_use(const Program *program, const Lifetimes *lifetimes, const Position *last_uses,
                 const Use *operand);

// Fills `given_up_arguments`, before any function is rewritten. `others` are the units that are no
// functions, and may have calls too.
void find_given_up_arguments(Program *program, Op *const *roots, uint32_t count, OpVec others);

#endif
