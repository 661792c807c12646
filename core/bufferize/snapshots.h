// A tensor that is made from a buffer is the contents that the buffer had then:
//
//   %t = bufferization.to_tensor %m
//   memref.store %x, %m[%i]
//   %y = tensor.extract %t[%i]        // the old element
//
// So the buffer can stand for the tensor only if nothing changes it while the tensor is in use.
// Bufferizing asks that before it leaves a tensor in its buffer, and canonicalize before it folds a
// pair of conversions.
#ifndef BUFD_CORE_BUFFERIZE_SNAPSHOTS_H
#define BUFD_CORE_BUFFERIZE_SNAPSHOTS_H

#include "core/analysis/lifetimes.h"

// For how long a buffer that is made from a tensor gives access to the tensor's memory.
typedef struct BufferHold {
  Position named_from; // Each cycle that starts after this may hand it to its next iteration.
  Position end;        // LAST_POSITION with FATE_ESCAPED.
  Fates fates;         // FATE_LENT, FATE_DETACHED and FATE_ESCAPED, as callers must count it.
} BufferHold;

BufferHold buffer_hold(const Lifetimes *lifetimes, const Value *buffer);

// The outermost cycle around the op that is over by `end`, or else the op. What lasts from the op
// until then is taken to last into each next iteration of that cycle, whatever hands it on.
Interval extent_until(const Order *order, const Op *op, Position end);

// What a tensor needs of the buffer that it was made from.
typedef struct Demand {
  Interval used;
  bool outlives_call; // It may be read after the function returns, and no caller will know.
  Aliases aliases;
  const Op *conversion; // Its own write does not count. May be NULL.
} Demand;

typedef struct Change {
  bool is_possible;
  const Op *write; // NULL if the buffer ends, or changes after the function returns.
} Change;

// Takes logarithmic time, and that of a walk to the function.
Change buffer_change(BufferGraph *graph, const BufferNode *buffer, Demand demand);

#endif
