// What a function of buffer IR allocates and copies. Measuring takes near-linear time, changes
// nothing but ids (see ir_number), and puts its results on the scratch arena.
//
// Figures describe the function's own text: an op counts once however often it runs, callees and
// arguments do not count, and an unknown size counts as 0. Sums stop at INT64_MAX.
#ifndef BUFD_CORE_ANALYSIS_USAGE_H
#define BUFD_CORE_ANALYSIS_USAGE_H

#include "core/buffers/bytes.h"
#include "core/ir/op.h"

// Positions grow along the function, from 1 to Usage.end. Ranges include both their ends.
typedef struct BufferUsage {
  Op *op;                   // Allocates it, or is its view of an arena.
  Value *value;             // A result of `op`.
  int64_t bytes;            // Or BYTES_UNKNOWN.
  const Attr *memory_space; // NULL for the default.
  bool in_loop, is_on_stack;
  bool escapes; // Returned or captured, so it is live to the end.

  uint32_t allocated, freed;    // `freed` is the end if the function is not seen to free it.
  uint32_t first_use, last_use; // Its live range. A use in an inner loop lasts for all that loop.

  Op *arena;      // The allocation that it was packed into, or NULL.
  int64_t offset; // In the arena.
} BufferUsage;

// An allocation that is used only through views at fixed offsets. Each view counts as a buffer.
typedef struct ArenaUsage {
  Op *op;
  int64_t bytes;
  const Attr *memory_space;
  uint32_t allocated, freed;
  bool in_loop;
} ArenaUsage;

typedef struct CopyUsage {
  Op *op;
  int64_t bytes; // Or BYTES_UNKNOWN.
  bool in_loop;
  uint32_t position;
} CopyUsage;

typedef struct Peak {
  int64_t bytes;
  uint32_t position; // The first at which it is reached, or 0 if `bytes` is.
  Op *op;            // At that position, or NULL.
} Peak;

typedef struct Usage {
  Op *function;
  uint32_t end;
  VEC(BufferUsage) buffers; // Each list is in the order of its ops.
  VEC(ArenaUsage) arenas;
  VEC(CopyUsage) copies;

  uint32_t allocations;   // On the heap. An arena is one, and its views are none.
  uint32_t unknown_sizes; // Buffers and copies that the sums leave out.
  int64_t bytes_copied;
  Peak peak;        // The most bytes that are allocated and not yet freed.
  Peak lower_bound; // The most bytes live at once. Packing buffers into arenas leaves it as it is.
} Usage;

typedef VEC(Usage) UsageVec;

// One for each function with a body in `root`, or that is `root`, in order. The time is that of the
// whole module, since callees matter, so call it once and not for each function.
UsageVec usage_of_functions(Context *ctx, Op *root);

static inline bool buffer_is_live_at(const BufferUsage *buffer, uint32_t position) {
  return buffer->first_use <= position && position <= buffer->last_use;
}

// Whether the value is an allocation that ArenaUsage would describe.
bool value_is_arena(const Value *value);

#endif
